#include <map>

#include <weft/sparse/convert.hpp>
#include <weft/sparse/multiply.hpp>
#include <weft/sparse/sparse_product.hpp>

#include "sparse/dense_reference.hpp"

namespace weft::test {
namespace {

constexpr Operation operations[] = {Operation::plain, Operation::transpose,
                                    Operation::conjugate_transpose};

HostMatrix applied(Operation operation, const HostMatrix& matrix) {
  return operation == Operation::plain
             ? matrix
             : matrix.transposed(operation == Operation::conjugate_transpose);
}

/// alpha A X + beta Y, with X and Y drawn.
struct DenseProduct {
  DenseProduct(Dice& dice, const HostMatrix& a, int columns)
      : alpha(dice.number()),
        beta(dice.below(3) == 0 ? 0 : dice.number()),
        x(dice.matrix({"", a.cols, columns, 100})),
        y(dice.numbers(a.rows * columns)),
        expected(a.times(x).values) {
    for (std::size_t k = 0; k < y.size(); ++k) expected[k] = alpha * expected[k] + beta * y[k];
    if (beta == 0.0) std::ranges::fill(y, NAN);
  }

  Number alpha;
  Number beta;
  HostMatrix x;
  Numbers y;
  Numbers expected;
};

template <class Matrix>
void check_vector_products(Dice& dice, const Matrix& matrix, const HostMatrix& host) {
  using T = typename Matrix::value_type;
  for (const Operation operation : operations) {
    for (const bool generic : {false, true}) {
      INFO("operation ", static_cast<int>(operation), ", generic ", generic);
      const DenseProduct product(dice, applied(operation, host), 1);
      auto y = upload<T>(product.y);
      multiply(narrowed<T>(product.alpha), matrix, upload<T>(product.x.values),
               narrowed<T>(product.beta), y, {.operation = operation, .generic = generic});
      CHECK(download(y) == product.expected);
    }
  }
}

/// The columns of `values`, each followed by two that must be neither read nor written.
Numbers padded(const Numbers& values, int rows, int cols, Number padding) {
  Numbers result;
  for (std::ptrdiff_t j = 0; j < cols; ++j) {
    result.insert(result.end(), values.begin() + j * rows, values.begin() + (j + 1) * rows);
    result.insert(result.end(), 2, padding);
  }
  return result;
}

template <class Matrix>
void check_dense_product(Dice& dice, const Matrix& matrix, const HostMatrix& host, int k,
                         const MultiplyOptions& options) {
  using T = typename Matrix::value_type;
  const HostMatrix a = applied(options.operation, host);
  const DenseProduct product(dice, a, k);
  const Dense<T> x(a.cols, k, upload<T>(padded(product.x.values, a.cols, k, NAN)), a.cols + 2);
  Dense<T> y(a.rows, k, upload<T>(padded(product.y, a.rows, k, 99)), a.rows + 2);
  multiply(narrowed<T>(product.alpha), matrix, x, narrowed<T>(product.beta), y, options);
  CHECK(download(y.values()) == padded(product.expected, a.rows, k, 99));
}

// More than one group of packed columns, the least, and a group with a gap.
template <class Matrix>
void check_dense_products(Dice& dice, const Matrix& matrix, const HostMatrix& host, bool generic) {
  check_dense_product(dice, matrix, host, 9, {Operation::plain, generic});
  check_dense_product(dice, matrix, host, 2, {Operation::transpose, generic});
  check_dense_product(dice, matrix, host, 5, {Operation::conjugate_transpose, generic});
}

}  // namespace

TEST_CASE_TEMPLATE("each format times a vector or a dense matrix", M, EVERY_MATRIX) {
  using T = typename M::value_type;
  for_each_shape<M>([](Dice& dice, const Shape& shape) {
    const HostMatrix host = dice.matrix(shape);
    const M csr = host.on_device<M>();
    check_vector_products(dice, csr, host);
    check_vector_products(dice, to_csc(csr), host);
    check_vector_products(dice, to_coo(csr), host);
    check_vector_products(
        dice,
        Dense<T>(host.rows, host.cols, upload<T>(padded(host.values, host.rows, host.cols, NAN)),
                 host.rows + 2),
        host);
    for (const bool generic : {false, true}) {
      check_dense_products(dice, csr, host, generic);
      check_dense_products(dice, to_csc(csr), host, generic);
    }
  });
}

// Long enough to be cut into pieces on any device, and into parts as a dense matrix.
TEST_CASE_TEMPLATE("long rows among short ones" * doctest::test_suite("large"), M, EVERY_MATRIX) {
  constexpr int rows = 4;
  constexpr int cols = 2 * 8192 + 5;
  Dice dice(2, detail::is_complex<typename M::value_type>);
  HostMatrix host(rows, cols);
  for (int j = 0; j < cols; ++j) {
    host.add(1, j, dice.number());
    if (j <= 8192) host.add(3, j, dice.number());
  }
  host.add(2, 5, 3);
  const M csr = host.on_device<M>();
  const auto check = [&](const auto& matrix, Operation operation) {
    const DenseProduct product(dice, host, 1);
    using T = typename M::value_type;
    auto y = upload<T>(product.y);
    multiply(narrowed<T>(product.alpha), matrix, upload<T>(product.x.values),
             narrowed<T>(product.beta), y, {.operation = operation, .generic = true});
    CHECK(download(y) == product.expected);
  };
  check(csr, Operation::plain);
  check_dense_product(dice, csr, host, 3, {.generic = true});
  check(to_dense(csr), Operation::plain);
  check(transpose(to_dense(csr)), Operation::transpose);
}

TEST_CASE("X and Y may be blocks of one matrix that share no element") {
  const auto a = Csr<double>::from_triplets(2, 2, {0, 0, 1}, {0, 1, 1}, {1, 2, 3});
  Dense both(4, 2, to_device(std::vector<double>{1, 2, 9, 9, 3, 4, 9, 9}));
  multiply(1.0, a, both.view().slice_rows(0, 2), 0.0, both.view().slice_rows(2, 4));
  CHECK(to_host(both.values()) == std::vector<double>{1, 2, 5, 6, 3, 4, 11, 12});
  CHECK_CONTAINS(error_of([&] {
                   multiply(1.0, a, both.view().slice_rows(0, 2), 0.0,
                            both.view().slice_rows(1, 3));
                 }),
                 "overlaps");
}

TEST_CASE("a matrix that reads little of X takes no copy of it") {
  constexpr int cols = 20000;
  const auto a = Csr<double>::from_triplets(1, cols, {0}, {7}, {2});
  const Dense x(cols, 3, full(3 * cols, 1.5));
  auto y = Dense<double>::zeros(1, 3);
  const std::int64_t before = counters().bytes_allocated;
  multiply(1.0, a, x, 0.0, y, {.generic = true});
  CHECK(counters().bytes_allocated - before < 8 * cols);
  CHECK(to_host(y.values()) == std::vector<double>{3, 3, 3});
}

TEST_CASE_TEMPLATE("sparse times sparse, and its numeric phase again", M, EVERY_MATRIX) {
  using T = typename M::value_type;
  for_each_shape<M>([](Dice& dice, const Shape& shape) {
    const HostMatrix left = dice.matrix(shape);
    const HostMatrix right = dice.matrix({"", shape.cols, 50, shape.percent, shape.full_row});
    M a = left.on_device<M>();
    const M b = right.on_device<M>();
    CHECK(same(multiply(a, transpose(a)), left.times(left.transposed())));

    const SparseProduct product(a, b);
    M c = product.matrix(a, b);
    CHECK(same(c, left.times(right)));
    HostMatrix changed(left.rows, left.cols);
    left.for_each([&](int i, int j, Number /*z*/) { changed.add(i, j, dice.number()); });
    copy(upload<T>(changed.arrays().values), a.values());
    product.refill(c, a, b);
    CHECK(same(c, changed.times(right)));
  });
}

TEST_CASE_TEMPLATE("products of rows that repeat the row before, or nearly", M, Csr<double>) {
  constexpr int n = 900;
  Dice dice(5, false);
  // Each row moves its columns on by 0, 1 or 2, and now and then gains or changes one.
  const auto banded = [&] {
    HostMatrix matrix(n, n);
    for (int row = 0, start = 0; row < n; ++row) {
      start += dice.below(6) > 0 ? 1 : dice.below(3);
      for (const int offset : {0, 1, dice.below(12) > 0 ? 9 : 7, dice.below(12) > 0 ? 0 : 30}) {
        matrix.add(row, (start + offset) % n, dice.number());
      }
    }
    return matrix;
  };
  const HostMatrix left = banded();
  const HostMatrix right = banded();
  CHECK(same(multiply(left.on_device<M>(), right.on_device<M>()), left.times(right)));
}

// On a GPU such rows get a group each, which goes through the columns in windows of 4096.
TEST_CASE_TEMPLATE("long rows times long rows, with gaps of many columns", M, Csr<double>) {
  constexpr int inner = 40;
  constexpr int cols = 90000;
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<double> values;
  const auto matrix = [&](int height, int width) {
    return M::from_triplets(height, width, std::exchange(rows, {}), std::exchange(columns, {}),
                            std::exchange(values, {}));
  };
  const auto add = [&](int row, int column, double value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  };
  // Row 0 takes in every row of B, row 1 none, row 2 two and row 3 a short one. Row 4 is too
  // sparse for a group.
  const auto takes = [](int row, int k) {
    return row == 0 || (row == 2 && k % 30 == 7) || (row == 3 && k == 1) || (row == 4 && k == 15);
  };
  for (int entry = 0; entry < 5 * inner; ++entry) {
    if (takes(entry / inner, entry % inner)) add(entry / inner, entry % inner, 1 + entry % inner);
  }
  const M a = matrix(5, inner);
  std::map<std::pair<int, int>, double> expected;
  for (int k = 0; k < inner; ++k) {
    for (int m = 0; m < 11 * k; ++m) {
      const int column = m % 2 == 0 ? 4000 + k + m : cols - 1 - 17 * m;
      add(k, column, m + 1);
      for (int row = 0; row < 5; ++row) {
        if (takes(row, k)) expected[{row, column}] += (1.0 + k) * (m + 1);
      }
    }
  }
  const auto c = to_host(multiply(a, matrix(inner, cols)));
  REQUIRE(c.values.size() == expected.size());
  std::int64_t at = 0;
  CHECK(std::ranges::all_of(expected, [&](const auto& entry) {
    const auto [row, column] = entry.first;
    const bool is_in_row = at >= c.row_offsets[row] && at < c.row_offsets[row + 1];
    const bool is_right = is_in_row && c.columns[at] == column && c.values[at] == entry.second;
    ++at;
    return is_right;
  }));
}

}  // namespace weft::test
