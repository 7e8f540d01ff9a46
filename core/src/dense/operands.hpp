#pragma once

// What every product y = alpha op(A) x + beta y shares.

#include "dense/instantiate.hpp"
#include "dense/shape.hpp"
#include "runtime/allocation.hpp"
#include "weft/dense/multiply.hpp"
#include "weft/parallel/parallel_for.hpp"

namespace weft::detail {

/// The value, with its imaginary part times a sign.
constexpr auto with_imaginary_sign(auto value, [[maybe_unused]] auto sign) {
  if constexpr (Complex<decltype(value)>) {
    return make_complex(value.real(), sign * value.imag());
  } else {
    return var(value);
  }
}

/// Never reads y where beta is 0, so that it may hold anything.
constexpr void store_product(auto y, auto i, auto product, auto beta) {
  when(beta == 0, [&] { y[i] = product; }).otherwise([&] { y[i] = product + beta * y[i]; });
}

/// The shape of op(A).
struct ProductShape {
  ProductShape(std::int64_t matrix_rows, std::int64_t matrix_cols, Operation operation)
      : transposed(operation != Operation::plain),
        rows(transposed ? matrix_cols : matrix_rows),
        cols(transposed ? matrix_rows : matrix_cols) {}

  [[noreturn]] void refuse(const std::string& operands) const {
    refuse_call("multiply", (transposed ? "the transpose of a " + shape_text(cols, rows)
                                        : "a " + shape_text(rows, cols)) +
                                " matrix does not fit " + operands);
  }

  void require_vectors(std::int64_t x, std::int64_t y) const {
    if (x == cols && y == rows) return;
    refuse("x of " + std::to_string(x) + " and y of " + std::to_string(y) + " elements");
  }

  template <class T>
  void require_operands(const DenseView<const T>& x, const DenseView<T>& y) const {
    if (x.cols() == 1 && y.cols() == 1) return require_vectors(x.rows(), y.rows());
    if (x.rows() == cols && y.rows() == rows && x.cols() == y.cols()) return;
    refuse("X of " + shape_text(x.rows(), x.cols()) + " and Y of " +
           shape_text(y.rows(), y.cols()));
  }

  bool transposed;
  std::int64_t rows;
  std::int64_t cols;
};

template <class A, class B>
bool views_overlap(View<A> a, View<B> b) {
  return overlap(a.weft_address(), bytes_of<A>(a.size()), b.weft_address(), bytes_of<B>(b.size()));
}

template <class T>
void require_own_result(View<const T> matrix, View<const T> x, View<T> y) {
  if (!views_overlap(x, y) && !views_overlap(matrix, y)) return;
  refuse_call("multiply", "y overlaps x or the matrix: give it an array of its own");
}

}  // namespace weft::detail
