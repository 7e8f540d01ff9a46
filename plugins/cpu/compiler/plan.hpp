#pragma once

// All that is decided about a kernel before LLVM sees it.

#include "compiler/bundles.hpp"

namespace weft::cpu::spmd {

struct Target {
  int vector_bits = 0;  ///< LLVM splits vectors that are wider than the processor's.
  /// AVX-512, whose masks, gathers and scatters are quick.
  [[nodiscard]] bool has_mask_registers() const { return vector_bits == 512; }
  [[nodiscard]] int registers() const { return vector_bits == 256 ? 16 : 32; }
};

/// One translation of a region.
struct Version {
  Tile tile;
  Shapes shapes;
  Bundles bundles;
};

struct RegionPlan {
  Region region;
  bool runs_once = false;  ///< Nothing in it differs between the items of a group.
  Version usual;
  /// For the tiles in which the usual one's assumptions fail. Its own tile divides theirs.
  std::optional<Version> general;
};

struct Plan {
  Plan(const ir::Kernel& kernel, Target for_target);

  /// A row of a group is padded to whole vectors.
  [[nodiscard]] int padded_width() const { return (group_size[0] + lanes - 1) / lanes * lanes; }
  [[nodiscard]] int padded_items() const { return padded_width() * group_size[1] * group_size[2]; }
  [[nodiscard]] int items() const { return group_size[0] * group_size[1] * group_size[2]; }

  [[nodiscard]] const RegionPlan& region_of(Id id) const;

  /// The memory that a group keeps for a shared array, or for what outlives its region. Otherwise
  /// 0.
  [[nodiscard]] std::int64_t home_bytes(Id id) const;
  /// What its arrays take of a thread's stack.
  [[nodiscard]] std::int64_t stack_bytes() const;

  Target target;
  Program program;
  Shapes of_group;
  int lanes = 1;
  std::array<int, 3> group_size{1, 1, 1};  ///< In the order of the program's dimensions.
  std::array<std::uint32_t, 3> launch_group_size;
  std::vector<RegionPlan> regions;
};

struct LoopBounds {
  Id first;
  Id last;
};

/// Those of a loop that counts upwards.
std::optional<LoopBounds> bounds_of(const Program& program, Id loop);

/// For a loop that counts between two constants, the passes that it takes at most.
std::optional<std::int64_t> known_passes(const Program& program, Id loop);

/// How a maths function is computed for a vector.
enum class MathsForm { instruction, written_out, vector_call, call_for_each_lane };
MathsForm maths_form(ir::Op op);

}  // namespace weft::cpu::spmd
