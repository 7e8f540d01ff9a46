#pragma once

// Random programs: trees that the executor turns into calls of the kernel language.

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "kernel/check/cell.hpp"
#include "weft/ir/op.hpp"
#include "weft/ir/type.hpp"

namespace weft::test {

/// In the comments, (a, b) are children and # is the node's number.
enum class Kind {
  // Expressions.
  constant,     ///< # = the bits.
  scalar,       ///< The launch's argument of this type.
  item,         ///< The work item's number in the launch, as i64.
  lane,         ///< And in its group.
  variable,     ///< # counts those in scope, from the outermost.
  operation,    ///< The language's operator or function for `op`.
  lazy_select,  ///< (condition, a, b)
  lazy_and,
  lazy_or,
  load,    ///< (index). # = the Storage.
  atomic,  ///< (index, value[, desired]). # = the Storage. Also a statement.

  // Statements of a work item.
  block,        ///< (statement...). At its end, it observes the variables that it declared.
  declare,      ///< (value)
  assign,       ///< (value). # = the variable.
  observe,      ///< (value). Mixes it into the item's hash.
  store,        ///< (index, value). # = the Storage.
  approximate,  ///< (value). Keeps it as number #, to be compared up to rounding.
  print,        ///< (value)
  when,         ///< (condition, block[, block])
  range,        ///< (first, last, step, block). The index is a new variable.
  while_loop,   ///< (condition, block)
  with_local,   ///< (initial value, block)
  else_when,    ///< (condition, block, condition, block, block)
  exit,         ///< (condition). # = the Exit.

  // Statements of a group, which has one u64 of its own. A phase starts with a variable for each of
  // `carried_types`, which the item keeps, and one that copies the group's.
  group_block,
  for_items,  ///< (block)
  for_all_items,
  single,
  reduce,        ///< Of the carried value of this type, into the group's.
  reduce_lanes,  ///< # = the width.
  inclusive_scan,
  exclusive_scan,
  read_shared,  ///< Mixes element # into the group's value.
  group_when,   ///< (block, block). # = the bit of the group's value that decides.
  group_range,  ///< (block). The group's value from bit # on gives the count.
};

/// A `return` leaves the innermost lambda or the program, and the others a range within that.
enum class Exit { none, returns, breaks, continues };

/// `cells` is a buffer for each type. The others hold u32: `field` is in a buffer of structs.
enum class Storage { cells, field, local, shared };

struct Node {
  Kind kind{};
  ir::Type type{};
  std::vector<Node> children;
  std::uint64_t number = 0;
  ir::Op op{};
};

inline constexpr std::array carried_types{ir::Type::u64, ir::Type::i16, ir::Type::f32,
                                          ir::Type::f64};
inline constexpr std::int64_t local_size = 8;
inline constexpr std::int64_t shared_size = 128;  ///< No group has more items.
/// The first half are of floats, and the rest of doubles.
inline constexpr std::int64_t approximations = 8;

// A buffer starts with inputs, which nothing changes. Then each program has a counter for each of
// atomic_add, _min and _max, and some cells for each item.
inline constexpr std::int64_t input_cells = 64;
inline constexpr std::int64_t counter_cells = 3;
inline constexpr std::int64_t item_cells = 2;

/// The programs of one kernel, which runs them in turn, since compilers are slow to start.
struct Batch {
  std::uint64_t seed = 0;
  bool in_groups = false;  ///< Then it has two dimensions, and otherwise three.
  std::array<std::int64_t, 3> extents{1, 1, 1};
  std::array<std::int64_t, 3> group_size{1, 1, 1};
  std::int64_t items = 0;  ///< With those that fill up partial groups.
  std::vector<Node> programs;

  [[nodiscard]] std::int64_t cells_of_program() const { return counter_cells + item_cells * items; }
  [[nodiscard]] std::int64_t first_cell(std::size_t program) const {
    return input_cells + static_cast<std::int64_t>(program) * cells_of_program();
  }
};

/// Programs that are free of races and of undefined operations, and whose results are the same on
/// every device, except those of `approximate`. An odd seed gives programs for groups.
Batch generate(std::uint64_t seed);

std::string to_text(const Node& node, int depth = 0);

/// Calls `use` with a zero of the type.
template <class Use>
auto with_plain_type(ir::Type type, Use use) {
  switch (type) {
    case ir::Type::boolean: return use(bool{});
    case ir::Type::i8: return use(std::int8_t{});
    case ir::Type::u8: return use(std::uint8_t{});
    case ir::Type::i16: return use(std::int16_t{});
    case ir::Type::u16: return use(std::uint16_t{});
    default: return detail::check::with_type(type, use);
  }
}

/// The number whose bytes are the low ones of `bits`.
template <class T>
T from_bits(std::uint64_t bits) {
  T number;
  std::memcpy(&number, &bits, sizeof(T));
  return number;
}

std::string number_text(ir::Type type, std::uint64_t bits);

}  // namespace weft::test
