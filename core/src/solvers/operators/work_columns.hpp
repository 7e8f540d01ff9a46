#pragma once

#include "kernel/grid.hpp"
#include "weft/dense/dense_view.hpp"
#include "weft/parallel/algorithm.hpp"
#include "weft/parallel/array.hpp"

namespace weft::detail {

/// A leading dimension at which each column starts a cache line, and no two columns start in the
/// same set of a cache, as they would a power of 2 apart.
inline std::int64_t padded_rows(std::int64_t rows) {
  constexpr std::int64_t line = 16;
  constexpr std::int64_t short_rows = 1024;
  if (rows < short_rows) return divide_up(rows, line) * line;
  return (divide_up(rows, line) | 1) * line;
}

/// Work vectors: one from the start, and as many more as have been asked for.
template <class T>
class WorkColumns {
 public:
  WorkColumns(Device device, std::int64_t rows)
      : rows_(rows), stride_(padded_rows(rows)), values_(uninitialized<T>(device, rows)) {}

  /// Asking for more than before loses what they held, and voids earlier views.
  DenseView<T> first(std::int64_t count) {
    const std::int64_t span = dense_span(rows_, count, stride_);
    if (span > values_.size()) values_ = uninitialized<T>(values_.device(), span);
    return {rows_, count, values_.slice(0, span), stride_};
  }

  View<T> vector() { return values_.slice(0, rows_); }

 private:
  std::int64_t rows_;
  std::int64_t stride_;
  Array<T> values_;
};

}  // namespace weft::detail
