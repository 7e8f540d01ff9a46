#pragma once

// Vectors and matrices between double and single precision.

#include "solvers/operators/matrix_operator.hpp"
#include "solvers/operators/work_columns.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {

template <class To>
constexpr auto converted_to(auto value) {
  if constexpr (is_complex<To>) {
    return make_complex(cast<RealOf<To>>(real(value)), cast<RealOf<To>>(imag(value)));
  } else {
    return cast<To>(value);
  }
}

inline constexpr auto demote = [](auto i, auto size, auto x, auto lower) {
  lower[i] = converted_to<scalar_t<decltype(lower)>>(inverse_or_zero(size[0]) * x[i]);
};

inline constexpr auto promote = [](auto i, auto size, auto factor, auto lower, auto y) {
  y[i] = size[0] * (factor * converted_to<scalar_t<decltype(y)>>(var(lower[i])));
};

// Yields 1 for an entry that overflows.
inline constexpr auto demote_entry = [](auto k, auto factor, auto values, auto lower) {
  const auto entry = converted_to<scalar_t<decltype(lower)>>(factor * values[k]);
  lower[k] = entry;
  return cast<int>(is_finite(var(values[k])) & !is_finite(entry));
};

/// to = factor from. Says whether an element overflows.
template <class T>
bool demote_values(View<const T> from, double factor, View<LowerPrecision<T>> to) {
  return parallel_reduce(from.size(), maximum, 0, demote_entry, factor, from, to) != 0;
}

/// A matrix with the same pattern in single precision, and no values yet.
template <class T>
SplitMatrix<LowerPrecision<T>> lower_with_pattern(SplitView<T> matrix) {
  using Lower = LowerPrecision<T>;
  const auto unfilled = [](const Csr<T>& a) {
    return with_pattern<Lower>(a.device(), a.weft_pattern());
  };
  const Coupling<T>* const given = matrix.coupling;
  return {unfilled(matrix.own), given == nullptr
                                    ? nullptr
                                    : std::make_unique<Coupling<Lower>>(given->rows, given->columns,
                                                                        unfilled(given->matrix))};
}

/// Takes each column to a size near 1 before it rounds it, so that it stays in range.
template <class T>
class Conversion {
 public:
  using Lower = LowerPrecision<T>;

  explicit Conversion(const OperatorShape& shape)
      : sizes_(shape), x_(shape.device, shape.cols), y_(shape.device, shape.rows) {}

  /// Y = factor L X.
  void apply(Operator<Lower>& lower, RealOf<T> factor, DenseView<const T> x, DenseView<T> y) {
    const DenseView<Lower> lower_x = x_.first(x.cols());
    const DenseView<Lower> lower_y = y_.first(x.cols());
    const auto sizes = sizes_.find(x);
    for_rows(x, demote, sizes, x, lower_x);
    lower.apply(lower_x, lower_y);
    for_rows(y, promote, sizes, factor, lower_y, y);
  }

 private:
  ColumnSizes<T> sizes_;
  WorkColumns<Lower> x_;
  WorkColumns<Lower> y_;
};

}  // namespace weft::detail
