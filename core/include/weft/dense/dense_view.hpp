#pragma once

#include "weft/dense/value_types.hpp"
#include "weft/kernel/facade.hpp"
#include "weft/parallel/view.hpp"

namespace weft {
namespace detail {

/// The elements that a dense matrix spans. Throws where they overflow, or the shape is impossible.
WEFT_API std::int64_t dense_span(std::int64_t rows, std::int64_t cols,
                                 std::int64_t leading_dimension);
WEFT_API void require_dense_values(std::int64_t rows, std::int64_t cols,
                                   std::int64_t leading_dimension, std::int64_t values);
WEFT_API void require_column(std::int64_t column, std::int64_t cols);
/// `lines` is "rows" or "columns".
WEFT_API void require_lines(const char* lines, std::int64_t begin, std::int64_t end,
                            std::int64_t count);

template <class T>
struct DenseFields {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t leading_dimension;
  View<T> values;
  WEFT_FIELDS(rows, cols, leading_dimension, values)
};

/// What a dense matrix is in a kernel.
template <class Fields>
class DenseSpan : public FacadeOf<Fields> {
 public:
  using FacadeOf<Fields>::FacadeOf;

  [[nodiscard]] constexpr auto rows() const { return this->fields_.rows; }
  [[nodiscard]] constexpr auto cols() const { return this->fields_.cols; }
  constexpr decltype(auto) operator()(auto i, auto j) const {
    return this->fields_.values[j * this->fields_.leading_dimension + i];
  }
};

}  // namespace detail

/// Some rows and columns of a Dense, or a vector taken as one column. It borrows, as a View does.
/// With a const T it is read-only. A kernel has `rows()`, `cols()` and `matrix(i, j)`.
template <class T>
class DenseView {
 public:
  using value_type = std::remove_const_t<T>;

  DenseView() = default;

  explicit DenseView(View<T> column) : fields_{column.size(), 1, column.size(), column} {}

  /// Element (i, j) is `values[j * leading_dimension + i]`.
  DenseView(Dim rows, Dim cols, View<T> values) : DenseView(rows, cols, values, rows) {}
  DenseView(Dim rows, Dim cols, View<T> values, Dim leading_dimension)
      : fields_{rows.value, cols.value, leading_dimension.value, values} {
    detail::require_dense_values(rows.value, cols.value, leading_dimension.value, values.size());
  }

  operator DenseView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return DenseView<const T>(
        detail::DenseFields<const T>{rows(), cols(), leading_dimension(), values()});
  }

  [[nodiscard]] std::int64_t rows() const { return fields_.rows; }
  [[nodiscard]] std::int64_t cols() const { return fields_.cols; }
  [[nodiscard]] std::int64_t leading_dimension() const { return fields_.leading_dimension; }
  [[nodiscard]] Device device() const { return fields_.values.device(); }

  /// From the first element to the last, with any that lie between the columns.
  [[nodiscard]] View<T> values() const { return fields_.values; }

  [[nodiscard]] View<T> column(Dim j) const {
    detail::require_column(j.value, cols());
    return part(0, j.value, rows(), 1).values();
  }

  /// The columns, or the rows, from `begin` up to `end`, which then count from 0.
  [[nodiscard]] DenseView slice_columns(Dim begin, Dim end) const {
    detail::require_lines("columns", begin.value, end.value, cols());
    return part(0, begin.value, rows(), end.value - begin.value);
  }
  [[nodiscard]] DenseView slice_rows(Dim begin, Dim end) const {
    detail::require_lines("rows", begin.value, end.value, rows());
    return part(begin.value, 0, end.value - begin.value, cols());
  }

  [[nodiscard]] DenseView view() const { return *this; }

  /// For the library's own use.
  explicit DenseView(const detail::DenseFields<T>& fields) : fields_(fields) {}
  [[nodiscard]] auto weft_argument() const { return detail::faced<detail::DenseSpan>(fields_); }

 private:
  [[nodiscard]] DenseView part(std::int64_t i, std::int64_t j, std::int64_t row_count,
                               std::int64_t column_count) const {
    const std::int64_t stride = leading_dimension();
    const bool is_empty = row_count == 0 || column_count == 0;
    const std::int64_t first = is_empty ? 0 : j * stride + i;
    const std::int64_t span = is_empty ? 0 : (column_count - 1) * stride + row_count;
    return DenseView(detail::DenseFields<T>{row_count, column_count, stride,
                                            fields_.values.slice(first, first + span)});
  }

  detail::DenseFields<T> fields_{};
};

}  // namespace weft
