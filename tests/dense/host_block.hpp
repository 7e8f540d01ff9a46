#pragma once

// Dense matrices on the host, whose arithmetic is the tests' reference.

#include <complex>
#include <random>
#include <vector>

#include "support/support.hpp"
#include "weft/dense/multiply.hpp"

namespace weft::test {

using Wide = std::complex<long double>;

template <class T>
T narrow(Wide value) {
  if constexpr (detail::is_complex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

template <class T>
struct HostBlock {
  HostBlock(std::int64_t row_count, std::int64_t column_count, T value = 0)
      : rows(row_count), cols(column_count), values(rows * cols, value) {}

  /// Whole numbers from -3 to 3, whose sums are exact in any order.
  static HostBlock whole(std::int64_t rows, std::int64_t cols, unsigned seed) {
    HostBlock block(rows, cols);
    std::minstd_rand random(seed);
    const auto draw = [&] { return static_cast<long double>(random() % 7) - 3; };
    for (T& value : block.values) value = narrow<T>({draw(), draw()});
    return block;
  }

  /// Numbers from -1 to 1 that use all their digits.
  static HostBlock rough(std::int64_t rows, std::int64_t cols, unsigned seed) {
    HostBlock block(rows, cols);
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<double> draw(-1, 1);
    for (T& value : block.values) value = narrow<T>({draw(random), draw(random)});
    return block;
  }

  static HostBlock of(const Dense<T>& matrix) {
    HostBlock block(matrix.rows(), matrix.cols());
    block.values = to_host(matrix.values());
    return block;
  }

  [[nodiscard]] Dense<T> on_device() const { return {rows, cols, to_device(values)}; }

  T& operator()(std::int64_t i, std::int64_t j) { return values[j * rows + i]; }
  const T& operator()(std::int64_t i, std::int64_t j) const { return values[j * rows + i]; }

  /// Element (i, j) of op(this) times X.
  [[nodiscard]] Wide times(Operation operation, const HostBlock& x, std::int64_t i,
                           std::int64_t j) const {
    Wide sum = 0;
    for (std::int64_t k = 0; k < x.rows; ++k) {
      const Wide a = operation == Operation::plain ? (*this)(i, k) : (*this)(k, i);
      sum += (operation == Operation::conjugate_transpose ? std::conj(a) : a) * Wide(x(k, j));
    }
    return sum;
  }

  /// The largest element of Vᴴ V - I, in epsilons. A NaN gives infinity.
  [[nodiscard]] double distance_from_orthonormal() const {
    long double largest = 0;
    for (std::int64_t j = 0; j < cols; ++j) {
      for (std::int64_t i = 0; i <= j; ++i) {
        const long double error =
            std::abs(times(Operation::conjugate_transpose, *this, i, j) - Wide(i == j ? 1 : 0));
        largest = std::isnan(error) ? HUGE_VALL : std::max(largest, error);
      }
    }
    return static_cast<double>(largest / epsilon);
  }

  static constexpr auto epsilon = std::numeric_limits<detail::RealOf<T>>::epsilon();

  std::int64_t rows;
  std::int64_t cols;
  std::vector<T> values;
};

/// Y has `rows` and `cols`, and each of its elements is a sum of `terms`.
struct ProductSize {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t terms;
};

/// A block in the middle of a larger matrix, whose other elements are NaN.
template <class T>
class Framed {
 public:
  explicit Framed(const HostBlock<T>& block) : rows_(block.rows), cols_(block.cols) {
    HostBlock<T> all(rows_ + 3, cols_ + 2, std::numeric_limits<detail::RealOf<T>>::quiet_NaN());
    for (std::int64_t j = 0; j < cols_; ++j) {
      for (std::int64_t i = 0; i < rows_; ++i) all(i + 1, j + 1) = block(i, j);
    }
    all_ = all.on_device();
  }

  DenseView<T> view() { return all_.view().slice_rows(1, rows_ + 1).slice_columns(1, cols_ + 1); }

  /// Also checks that the frame is intact.
  [[nodiscard]] HostBlock<T> block() const {
    const auto all = HostBlock<T>::of(all_);
    HostBlock<T> inner(rows_, cols_);
    std::int64_t changed = 0;
    for (std::int64_t j = 0; j < all.cols; ++j) {
      for (std::int64_t i = 0; i < all.rows; ++i) {
        if (i >= 1 && i <= rows_ && j >= 1 && j <= cols_) {
          inner(i - 1, j - 1) = all(i, j);
        } else if (!std::isnan(std::real(all(i, j)))) {
          ++changed;
        }
      }
    }
    CHECK(changed == 0);
    return inner;
  }

 private:
  std::int64_t rows_;
  std::int64_t cols_;
  Dense<T> all_;
};

/// Checks a product of framed operands exactly, in every `step`th element and the last.
template <class T>
void check_product(ProductSize size, const MultiplyOptions& options, bool reads_y,
                   std::int64_t step = 1) {
  const bool is_plain = options.operation == Operation::plain;
  INFO(size.rows, " x ", size.cols, " with ", size.terms, " terms, operation ",
       static_cast<int>(options.operation), ", beta ", reads_y);
  const auto a =
      HostBlock<T>::whole(is_plain ? size.rows : size.terms, is_plain ? size.terms : size.rows, 1);
  const auto x = HostBlock<T>::whole(size.terms, size.cols, 2);
  const auto y = reads_y ? HostBlock<T>::whole(size.rows, size.cols, 3)
                         : HostBlock<T>(size.rows, size.cols, narrow<T>(std::nanl("")));
  const T alpha = narrow<T>({2, -1});
  const T beta = reads_y ? narrow<T>({-3, 1}) : 0;
  Framed framed_a(a);
  Framed framed_x(x);
  Framed framed_y(y);
  multiply(alpha, framed_a.view(), framed_x.view(), beta, framed_y.view(), options);

  const HostBlock<T> got = framed_y.block();
  std::int64_t wrong = 0;
  for (std::int64_t k = size.rows * size.cols - 1; k >= 0; k -= step) {
    const Wide product = Wide(alpha) * a.times(options.operation, x, k % size.rows, k / size.rows);
    const Wide expected = reads_y ? product + Wide(beta * y.values[k]) : product;
    if (Wide(got.values[k]) != expected) ++wrong;
  }
  CHECK(wrong == 0);
}

}  // namespace weft::test

TYPE_TO_STRING_AS("complex", std::complex<double>);
