#pragma once

// Random kernels that are mostly the arithmetic of indices, and the accesses that it leads to.
// Those of tests/random have every operation, but seldom what the CPU's compiler treats specially.

#include "weft/ir/kernel.hpp"

namespace weft::test {

struct IndexKernel {
  /// The parameters. `same_cells` is the memory of `cells` once more.
  enum : ir::Id { words, longs, records, cells, same_cells, hashes, counters, buffers };
  enum : ir::Id { width = buffers, height, divisor, offset, parameters };

  static constexpr std::int64_t input_count = 211;
  static constexpr std::int64_t counter_count = 8;

  ir::Kernel kernel;
  std::int64_t cells_of_item = 1;
};

/// It is free of races, but may overflow a signed integer.
IndexKernel generate_index_kernel(std::uint64_t seed);

}  // namespace weft::test
