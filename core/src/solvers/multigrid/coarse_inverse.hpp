#pragma once

#include "dense/products.hpp"
#include "parallel/spans.hpp"
#include "partitioned/entries.hpp"
#include "partitioned/global_sums.hpp"
#include "partitioned/row_block.hpp"
#include "solvers/operators/work_columns.hpp"
#include "weft/sparse/convert.hpp"

namespace weft::detail {

// One step of Gauss-Jordan elimination, as the sweep operator (Goodnight, 1979), from one
// copy into another. Rounding is all that is left of a pivot in the null space. The diagonal takes
// its place, which gives a generalised inverse that is still definite.
inline constexpr auto sweep_column = [](auto j, auto part, auto height, auto k,
                                        auto inverse_diagonal, auto least, auto from, auto to) {
  const auto pivot = var(from(k, k));
  const auto inverse =
      select(abs(pivot * inverse_diagonal[k]) > least, 1 / pivot, inverse_diagonal[k]);
  const auto factor = inverse * select(j == k, 1, from(k, j));
  const auto kept = cast<scalar_t<decltype(least)>>(j != k);
  const auto first = part * height;
  for (auto i : range(first, first + height)) to(i, j) = kept * from(i, j) - from(i, k) * factor;
  when((k >= first) & (k < first + height), [&] { to(k, j) = factor; });
};

/// The inverse of the coarsest level, as a dense matrix: made and applied on the device, where a
/// product is far quicker than two triangular solves. Every rank has all of it.
template <class T>
class CoarseInverse {
 public:
  CoarseInverse(const RowBlock<T>& matrix, View<const T> inverse_diagonal)
      : rows_(matrix.rows),
        inverse_(whole_matrix(matrix)),
        parts_(dense_product_workspace<T>(inverse_.device(), rows_.total(), rows_.total())),
        b_(inverse_.device(), rows_.total()) {
    const std::int64_t n = rows_.total();
    using R = RealOf<T>;
    const R least = std::is_same_v<R, float> ? R(1e-4) : R(1e-11);
    const View<const T> diagonal = with_all_rows(DenseView(inverse_diagonal)).column(0);
    Dense<T> other = inverse_.clone();
    const std::int64_t parts = works_in_tiles(inverse_.device().weft_state()) ? n : 1;
    for (std::int64_t k = 0; k < n; ++k) {
      parallel_for({n, parts}, sweep_column, n / parts, k, diagonal, least, std::as_const(inverse_),
                   other);
      std::swap(inverse_, other);
    }
  }

  /// The diagonal of the inverse, for this rank's rows.
  [[nodiscard]] Array<T> diagonal() const {
    auto own = uninitialized<T>(inverse_.device(), rows_.size());
    parallel_for(
        own.size(),
        [](auto i, auto first, auto all, auto to) { to[i] = all(first + i, first + i); },
        rows_.first(), inverse_, own);
    return own;
  }

  void apply(DenseView<const T> b, DenseView<T> x) {
    const auto own_rows = inverse_.view().slice_rows(rows_.first(), rows_.first() + rows_.size());
    dense_product<T>(inverse_.device(), 1, own_rows, Operation::plain, with_all_rows(b), 0, x,
                     parts_);
  }

 private:
  // Each rank gives its own rows and zeros, so a sum puts them together.
  static Dense<T> whole_matrix(const RowBlock<T>& matrix) {
    if (!matrix.rows.is_split()) return to_dense(matrix.local);
    const std::int64_t n = matrix.rows.total();
    std::vector<T> all(n * n);
    for (const auto& [row, column, value] : entries_of(matrix.local)) {
      all[matrix.columns->number_of(column) * n + matrix.rows.first() + row] = value;
    }
    sum_over_ranks(matrix.rows.communicator(), std::span(all));
    return {n, n, to_device(matrix.local.device(), all)};
  }

  DenseView<const T> with_all_rows(DenseView<const T> own) {
    if (!rows_.is_split()) return own;
    const DenseView<T> whole = b_.first(own.cols());
    std::vector<T> all(whole.values().size());
    for (std::int64_t j = 0; j < own.cols(); ++j) {
      copy(own.column(j),
           std::span(all).subspan(j * whole.leading_dimension() + rows_.first(), rows_.size()));
    }
    sum_over_ranks(rows_.communicator(), std::span(all));
    copy(all, whole.values());
    return whole;
  }

  Blocks rows_;
  Dense<T> inverse_;
  Array<T> parts_;
  WorkColumns<T> b_;
};

}  // namespace weft::detail
