#pragma once

#include "weft/dense/dense_view.hpp"
#include "weft/parallel/transfer.hpp"

namespace weft {

/// A column-major matrix on one device: element (i, j) is `values()[j * leading_dimension() + i]`.
/// It can be moved or cloned but not copied. A kernel has `rows()`, `cols()` and `matrix(i, j)`.
template <class T>
class Dense {
  static_assert(detail::check_matrix_value<T>());

 public:
  using value_type = T;

  Dense() = default;

  /// Takes over the array, which may be a borrowed one.
  Dense(Dim rows, Dim cols, Array<T> values) : Dense(rows, cols, std::move(values), rows) {}
  Dense(Dim rows, Dim cols, Array<T> values, Dim leading_dimension)
      : shape_{rows.value, cols.value, leading_dimension.value}, values_(std::move(values)) {
    detail::require_dense_values(rows.value, cols.value, leading_dimension.value, values_.size());
  }

  Dense(Dense&& other) noexcept
      : shape_(std::exchange(other.shape_, {})), values_(std::move(other.values_)) {}
  Dense& operator=(Dense&& other) noexcept {
    shape_ = std::exchange(other.shape_, {});
    values_ = std::move(other.values_);
    return *this;
  }
  ~Dense() = default;

  static Dense zeros(Place place, Dim rows, Dim cols) {
    const std::int64_t size = detail::dense_span(rows.value, cols.value, rows.value);
    return {rows, cols, weft::zeros<T>(place, size)};
  }
  static Dense zeros(Dim rows, Dim cols) { return zeros(Place(), rows, cols); }

  [[nodiscard]] std::int64_t rows() const { return shape_.rows; }
  [[nodiscard]] std::int64_t cols() const { return shape_.cols; }
  [[nodiscard]] std::int64_t leading_dimension() const { return shape_.leading_dimension; }
  [[nodiscard]] Device device() const { return values_.device(); }

  [[nodiscard]] View<const T> values() const& { return values_; }
  [[nodiscard]] View<T> values() & { return values_; }
  [[nodiscard]] View<const T> column(Dim j) const& { return view().column(j); }
  [[nodiscard]] View<T> column(Dim j) & { return view().column(j); }

  [[nodiscard]] DenseView<const T> view() const& { return shaped(values()); }
  [[nodiscard]] DenseView<T> view() & { return shaped(values()); }
  operator DenseView<const T>() const& { return view(); }
  operator DenseView<T>() & { return view(); }

  // A view of a temporary shares its memory.
  [[nodiscard]] DenseView<const T> view() const&& { return shaped(values().weft_owning()); }
  operator DenseView<const T>() const&& { return shaped(values().weft_owning()); }

  /// A copy, on the same device unless a place is given.
  [[nodiscard]] Dense clone(Place place = {}) const {
    return {rows(), cols(), values_.clone(place), leading_dimension()};
  }

  // A temporary gives copies of its parts.
  [[nodiscard]] Array<T> values() const&& { return detail::copy_of(values()); }
  [[nodiscard]] Array<T> column(Dim j) const&& { return detail::copy_of(column(j)); }

  /// For the library's own use.
  [[nodiscard]] auto weft_argument() { return view().weft_argument(); }
  [[nodiscard]] auto weft_argument() const { return view().weft_argument(); }

 private:
  template <class U>
  [[nodiscard]] DenseView<U> shaped(View<U> all) const {
    return DenseView<U>(detail::DenseFields<U>{rows(), cols(), leading_dimension(), all});
  }

  struct Shape {
    std::int64_t rows = 0;
    std::int64_t cols = 0;
    std::int64_t leading_dimension = 0;
  };

  Shape shape_;
  Array<T> values_;
};

}  // namespace weft
