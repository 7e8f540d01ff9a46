#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "memory.hpp"
#include "spmv/block_kernels.hpp"
#include "spmv/row_task.hpp"
#include "spmv/seats.hpp"

namespace weft::cpu {

/// What the products of one plan share, whichever format they take.
struct ProductState {
  InstructionSet set;
  RowTask task;
  Block packed;  ///< It only grows.
  std::int64_t packed_bytes = 0;
};

/// One for each of these ranges of rows. All are packed.
template <class Index>
std::vector<Stretch> stretches_of(const CsrPattern<Index>& matrix,
                                  const std::vector<RowRange>& ranges);

/// One for each window that slices would have.
template <class Index>
std::vector<Stretch> stretches_of(const CsrPattern<Index>& matrix) {
  std::vector<RowRange> windows;
  for (std::int64_t row = 0; row < matrix.rows; row = windows.back().end) {
    windows.push_back({row, row + rows_of_window(matrix, row)});
  }
  return stretches_of(matrix, windows);
}

/// Takes each stretch of a matrix through all columns of a block while it is in the cache, and
/// packs X on the way.
template <class T>
class BlockSchedule {
 public:
  /// A format's loops. Each takes the number of a stretch.
  using InPlaceLoop = std::function<void(std::int64_t, const BlockProduct<T>&)>;
  using PackedLoop = std::function<void(std::int64_t, const PackedProduct<T>&)>;

  BlockSchedule(std::vector<Stretch> stretches, std::int64_t x_rows, InPlaceLoop in_place,
                PackedLoop packed);

  [[nodiscard]] RowRange rows(std::int64_t stretch) const { return stretches_[stretch].rows; }

  void multiply(const BlockProduct<T>& product, ProductState& state);

 private:
  /// The columns that go through the matrix together.
  struct Pass {
    InstructionSet set;
    BlockProduct<T> product;
    T* packed;  ///< Null where nothing is.
    RowTask* task;
  };

  [[nodiscard]] std::int64_t groups_in_a_pass(std::int64_t columns) const;
  T* room_to_pack(std::int64_t groups, ProductState& state) const;
  [[nodiscard]] PackedProduct<T> group_of(const Pass& pass, std::int64_t first_column,
                                          std::int64_t seat) const;
  void pack_whole(const Pass& pass) const;
  void run_part(const Pass& pass, std::int64_t begin, std::int64_t end, std::int64_t seat);
  void run_packed(const Pass& pass, std::int64_t stretch, std::int64_t seat);

  std::vector<Stretch> stretches_;
  std::vector<std::int64_t> work_before_;  // Each stretch, and the end.
  InPlaceLoop in_place_loop_;
  PackedLoop packed_loop_;
  Packing packing_;
  Seats seats_;
  std::vector<Ring> rings_;  // One for each seat, or none.
};

}  // namespace weft::cpu
