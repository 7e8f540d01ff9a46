#pragma once

#include "compiler/llvm/memory.hpp"

namespace weft::cpu::spmd {

/// What the regions of a group share. Positions and counts are i64.
struct GroupState {
  /// Of a group's index, count or size, or of the index of the item at `item`.
  [[nodiscard]] Value* geometry(const ir::Instruction& in, const std::array<Value*, 3>& item) const;

  Builder& b;
  const Plan& plan;
  std::array<Value*, 3> index{};
  std::array<Value*, 3> count{};
  /// For each instruction: the address of an array, or of what outlives its region.
  std::vector<Value*> homes;
  /// For each instruction: a parameter, or what is uniform in the group as the region found it.
  std::vector<Value*> known;
};

/// Whether the assumptions of a region's usual version hold for the tile whose first item is given.
Value* assumptions_hold(const GroupState& group, const RegionPlan& planned,
                        const std::array<Value*, 3>& origin);

/// Emits one version of a region for one tile. A `part` counts the tile's vectors, row by row.
/// Wherever memory is touched, at least one lane of the tile is active.
class TileEmitter {
 public:
  TileEmitter(const GroupState& group, Region region, const Version& version,
              const std::array<Value*, 3>& origin);

  void run();

 private:
  // tile.cpp: values, variables and control flow.
  [[nodiscard]] int values_of(Shape shape) const;
  Value* scalar(Id id, int row);
  Value* vector(Id id, int part);
  Value* value_for(Shape shape, Id id, int k);
  Value* place_in_group(int part);
  void import_value(Id id);
  void export_value(Id id);
  void declare(Id variable, const Values& initial);
  void emit(Id begin, Id end);
  void emit(Id id);
  void emit_pure(Id id);
  void set(Id id);
  void branch(Id id);
  void masked_block(Id opener, const Values& masks);
  void loop_while_all_active(Id id);
  void loop(Id id);
  void exit_unless(Id id);
  void print(Id id);

  // accesses.cpp: memory.
  Value* index_in_lane(Id id, int part, int lane, int steps);
  Addresses addresses(Id access, int part);
  Value* row_pointer(Id access, int row);
  void by_contiguity(Id access, int part, llvm::function_ref<void(const Addresses&)> use);
  bool leave_to_bundle(Id access);
  void load(Id id);
  void store(Id id);
  void store_local(Id id, int part);
  void access_bundle(const Bundle& bundle);
  void update(Id id);
  void add_row_totals(Id id);

  const GroupState& group_;
  Builder& b_;
  const Program& program_;
  Region region_;
  const Version& version_;
  const Shapes& shapes_;
  Tile tile_;
  std::array<Value*, 3> origin_;

  /// For each instruction, as its shape needs: one number, one for each row, or a vector for each
  /// part. For a variable, as many slots.
  std::vector<Values> values_;
  Values masks_;
  std::vector<Values> masks_at_declaration_;  ///< Of local arrays.
};

}  // namespace weft::cpu::spmd
