#pragma once

// One run of a kernel as it was recorded, before `simplify` makes valid IR of it.

#include <string>
#include <vector>

#include "weft/ir/kernel.hpp"
#include "weft/kernel/trace.hpp"

namespace weft::detail {

/// Marks in a raw trace, which `simplify` removes.
inline constexpr std::uint64_t per_item_mark = 1;  // on a variable
inline constexpr std::uint64_t counter_mark = 2;   // on a variable
inline constexpr std::uint64_t exit_mark = 1;      // on an exit_unless, with the opposite condition
inline constexpr std::uint64_t phase_entry_mark = 1;  // on a barrier
inline constexpr ir::Id collective_scratch_mark = 1;  // in operand 0 of shared memory

struct BodyRange {
  [[nodiscard]] bool repeats() const {
    return kind == trace::Body::range || kind == trace::Body::pass;
  }

  ir::Id begin;
  ir::Id end;
  trace::Body kind;
  trace::Author author;
  std::size_t next_body = 0;  ///< The first later one that does not lie inside this one.
  // Of a counted loop: its passes, and the value that numbers them across all such loops around it.
  std::uint64_t passes = 0;
  ir::Id pass = 0;
};

/// A `break`, `continue` or `return` under a condition: a jump forwards.
struct Exit {
  ir::Id mark;
  ir::Id target = 0;
};

/// Constants that a kernel reads from a buffer. In a raw trace, operand 0 of that is 1 + its
/// number.
struct Table {
  ir::Type type;
  std::uint32_t element_bytes;
  std::string bytes;
  const void* source = nullptr;
};

/// What all traces of a kernel name by number.
struct Literals {
  std::vector<std::string> strings;
  std::vector<Table> tables;
};

struct RawTrace {
  std::vector<ir::Instruction> code;
  std::vector<BodyRange> bodies;  ///< In the order of their beginnings.
  std::vector<Exit> exits;
  ir::Id parameters = 0;
  /// For a constant in a counted loop, its bits in each pass. Past the end they are the first's.
  std::vector<std::vector<std::uint64_t>> by_pass;
  bool group_loads = false;  ///< A group's own code reads memory that its items can reach.
};

}  // namespace weft::detail
