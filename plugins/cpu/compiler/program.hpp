#pragma once

#include <optional>
#include <vector>

#include "weft/ir/kernel.hpp"

namespace weft::cpu::spmd {

using ir::Id;

/// The instructions between two barriers. They run for all the items of a group before the next
/// region does. A branch or a loop with a barrier inside lies between regions.
struct Region {
  [[nodiscard]] bool holds(Id id) const { return begin <= id && id < end; }

  Id begin = 0;
  Id end = 0;
};

/// A kernel as the compiler wants it. Equal values have one instruction, and each region computes
/// its own indices. Dimensions of a group that have one item come last.
struct Program {
  static constexpr Id outermost = ~Id{0};

  explicit Program(const ir::Kernel& kernel);

  [[nodiscard]] const ir::Instruction& operator[](Id id) const { return code[id]; }
  [[nodiscard]] Region whole() const { return {0, static_cast<Id>(code.size())}; }

  /// The value of an integer constant, also behind casts that keep it.
  [[nodiscard]] std::optional<std::int64_t> constant(Id id) const;

  std::vector<ir::Instruction> code;
  std::vector<std::string> strings;
  std::array<std::uint32_t, 3> group_size{};  ///< All 0 where the compiler may choose.
  std::vector<Region> regions;

  // For each instruction.
  std::vector<Id> block;          ///< What opened the block that holds it.
  std::vector<Id> block_end;      ///< What closes the block that it opens.
  std::vector<bool> is_boundary;  ///< It lies between regions.
  std::vector<int> uses;
  std::vector<Id> last_read;
  std::vector<bool> outlives_region;
};

inline std::span<const Id> operands_of(const ir::Instruction& in) {
  return std::span(in.operands).first(ir::operand_count(in.op));
}

/// Of a shared or a local array.
inline std::int64_t array_bytes(const ir::Instruction& in) {
  return std::int64_t{ir::element_count(in)} * ir::element_bytes(in);
}

/// What exists once for a whole group, in no region.
inline bool is_global(ir::Op op) { return op <= ir::Op::shared; }

/// Its value follows from its operands and the item's place alone.
bool is_pure(ir::Op op);

}  // namespace weft::cpu::spmd
