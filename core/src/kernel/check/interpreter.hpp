#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "kernel/check/memory.hpp"
#include "weft/ir/kernel.hpp"
#include "weft/kernel/span.hpp"

namespace weft::detail::check {

/// An array as a kernel sees it. Arrays that overlap lie in one Memory.
struct ArrayView {
  Memory* memory = nullptr;
  std::int64_t start = 0;     ///< In bytes.
  std::int64_t elements = 0;  ///< From the first to the last, with the gaps between rows.
  int rank = 1;
  std::array<std::int64_t, max_rank> extents{};
  std::string name;
};

/// The value of one of the IR's parameters.
struct Argument {
  std::uint64_t bits = 0;
  ArrayView array;
};

struct Launch {
  std::vector<Argument> arguments;
  /// As in the IR, dimension 0 varies fastest.
  std::array<std::int64_t, 3> group_count{1, 1, 1};
  std::array<std::int64_t, 3> group_size{1, 1, 1};
  int subgroup_width = 1;

  /// Where another run may regroup floats, as in a sum, the longest chain of operations that it
  /// may form. Each rounding then counts this many times.
  double reordering = 1;

  /// Items are numbered group by group. With this there is one group instead, and each pass of a
  /// lane through the kernel's first loop is an item of its own, as in a reduction.
  bool items_in_first_loop = false;
  std::function<std::string(std::int64_t item)> name_item;

  /// Takes each line that the kernel prints.
  std::function<void(const std::string& line)> print;
};

/// Loads, stores and atomics, which tell how evenly the work is shared out.
struct Accesses {
  std::int64_t total = 0;
  std::int64_t most_of_an_item = 0;
};

/// Runs a verified kernel on the calling thread. Throws Error(invalid_kernel), naming the item, at
/// the first index out of range, race, undefined operation or endless wait.
Accesses interpret(const ir::Kernel& kernel, const Launch& launch);

/// "3" or "(3, 4)".
std::string tuple_text(std::span<const std::int64_t> numbers);

}  // namespace weft::detail::check
