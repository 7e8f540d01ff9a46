#include <weft/sparse/arithmetic.hpp>
#include <weft/sparse/broadcast.hpp>
#include <weft/sparse/convert.hpp>
#include <weft/sparse/filter.hpp>
#include <weft/sparse/norm.hpp>
#include <weft/sparse/reduce.hpp>

#include "sparse/dense_reference.hpp"

namespace weft::test {
namespace {

/// `f(i, j)` wherever one of the matrices stores an entry.
HostMatrix at_stored(auto f, const HostMatrix& first, const auto&... others) {
  HostMatrix result(first.rows, first.cols);
  for (int i = 0; i < first.rows; ++i) {
    for (int j = 0; j < first.cols; ++j) {
      if ((first.has(i, j) || ... || others.has(i, j))) result.add(i, j, f(i, j));
    }
  }
  return result;
}

HostMatrix kept_where(const HostMatrix& host, auto keep) {
  HostMatrix result(host.rows, host.cols);
  host.for_each([&](int i, int j, Number z) {
    if (keep(i, j, z)) result.add(i, j, z);
  });
  return result;
}

/// `f(element)` summed over each row, from `initial`.
Numbers row_sums(const HostMatrix& host, Number initial, auto f) {
  Numbers sums(host.rows, initial);
  for (int i = 0; i < host.rows; ++i) {
    for (int j = 0; j < host.cols; ++j) sums[i] += f(host(i, j));
  }
  return sums;
}

double largest_row_sum(const HostMatrix& host) {
  double largest = 0;
  for (const Number sum : row_sums(host, 0, [](Number z) { return std::abs(z); })) {
    largest = std::max(largest, sum.real());
  }
  return largest;
}

}  // namespace

TEST_CASE_TEMPLATE("sums, scaling, diagonals, triangles and norms", M, EVERY_MATRIX) {
  using T = typename M::value_type;
  for_each_shape<M>([](Dice& dice, const Shape& shape) {
    const HostMatrix a = dice.matrix(shape);
    const HostMatrix b = dice.matrix({"", shape.rows, shape.cols, 20});
    const M matrix = a.on_device<M>();
    const Number alpha = dice.number();
    CHECK(same(add(narrowed<T>(alpha), matrix, 3, b.on_device<M>()),
               at_stored([&](int i, int j) { return alpha * a(i, j) + 3.0 * b(i, j); }, a, b)));
    CHECK(
        same(add(1, matrix, 2, matrix), at_stored([&](int i, int j) { return 3.0 * a(i, j); }, a)));

    const Numbers r = dice.numbers(a.rows);
    const Numbers c = dice.numbers(a.cols);
    M scaled = matrix.clone();
    scale(scaled, narrowed<T>(alpha));
    scale_rows(scaled, upload<T>(r));
    scale_columns(scaled, upload<T>(c));
    CHECK(same(scaled, at_stored([&](int i, int j) { return alpha * r[i] * a(i, j) * c[j]; }, a)));

    Numbers elements;
    HostMatrix square(a.rows, a.rows);
    for (int i = 0; i < std::min(a.rows, a.cols); ++i) elements.push_back(a(i, i));
    for (int i = 0; i < a.rows; ++i) square.add(i, i, r[i]);
    CHECK(download(diagonal(matrix)) == elements);
    CHECK(same(diagonal_matrix<typename M::index_type>(upload<T>(r)), square));

    CHECK(same(lower_triangle(matrix), kept_where(a, [](int i, int j, Number) { return j <= i; })));
    CHECK(same(upper_triangle(matrix, 2),
               kept_where(a, [](int i, int j, Number) { return j >= i + 2; })));
    CHECK(same(drop_small(matrix), kept_where(a, [](int, int, Number z) { return z != 0.0; })));
    CHECK(same(drop_small(matrix, 2.5F),
               kept_where(a, [](int, int, Number z) { return std::abs(z) > 2.5; })));

    double squares = 0;
    double largest = 0;
    for (const Number z : a.values) {
      squares += std::norm(z);
      largest = std::max(largest, std::abs(z));
    }
    const auto close = [](double expected) {
      return doctest::Approx(expected).epsilon(sizeof(detail::RealOf<T>) == 4 ? 1e-6 : 1e-14);
    };
    CHECK(frobenius_norm(matrix) == close(std::sqrt(squares)));
    CHECK(max_norm(matrix) == close(largest));
    CHECK(infinity_norm(matrix) == close(largest_row_sum(a)));
    CHECK(one_norm(matrix) == close(largest_row_sum(a.transposed())));
    CHECK(infinity_norm(to_csc(matrix)) == close(largest_row_sum(a)));
  });
}

// These are compiled with the user's function, so fewer types show them at less cost.
TEST_CASE_TEMPLATE("a function is broadcast, or filters", M, Float32, Double32, Complex64) {
  using T = typename M::value_type;
  for_each_shape<M>([](Dice& dice, const Shape& shape) {
    const HostMatrix a = dice.matrix(shape);
    const HostMatrix b = dice.matrix({"", shape.rows, shape.cols, 20});
    const Numbers r = dice.numbers(a.rows);
    const Numbers c = dice.numbers(a.cols);
    const M matrix = a.on_device<M>();
    const auto by_row = upload<T>(r);
    const auto by_column = upload<T>(c);
    CHECK(same(
        broadcast([](auto s, auto x, auto y, auto v) { return s * x * x - v * y; }, T(2), matrix,
                  b.on_device<M>(), per_row(by_row)),
        at_stored([&](int i, int j) { return 2.0 * a(i, j) * a(i, j) - r[i] * b(i, j); }, a, b)));
    CHECK(same(broadcast_stored([](auto u, auto x, auto v) { return u * x + v; }, per_row(by_row),
                                matrix, per_column(by_column)),
               at_stored([&](int i, int j) { return r[i] * a(i, j) + c[j]; }, a)));
    CHECK(same(
        filter(
            matrix,
            [](auto i, auto j, auto x, auto step) { return (i + j) % step == 0 || real(x) > 2; },
            3),
        kept_where(a, [](int i, int j, Number z) { return (i + j) % 3 == 0 || z.real() > 2; })));
  });
}

TEST_CASE_TEMPLATE("magnitudes and quotients hold over the whole range", M, ComplexFloat32) {
  using T = typename M::value_type;
  // The squares leave the range at all of these. At the ends, so would a part of the dividend
  // times a number of unit size.
  for (const int exponent : {125, 80, -80, -126, -145}) {
    INFO("times 2^", exponent);
    const float unit = std::ldexp(1.0F, exponent);
    const auto matrix_of = [&](T value) {
      return M(1, 1, to_device(std::vector{0, 1}), to_device(std::vector{0}),
               to_device(std::vector{unit * value}));
    };
    const M a = matrix_of({3, -4});
    for (const float size : {frobenius_norm(a), max_norm(a), one_norm(a)}) {
      CHECK(size / unit == doctest::Approx(5).epsilon(1e-6));
    }
    CHECK(drop_small(a, 4 * unit).nnz() == 1);
    CHECK(drop_small(a, 6 * unit).nnz() == 0);

    const M quotient = broadcast_stored([](auto x, auto y) { return x / y; }, matrix_of({7, 7}),
                                        matrix_of({5, 2}));
    CHECK(std::abs(download(quotient.values()).at(0) - Number(49, 21) / 29.0) < 1e-6);
  }
}

TEST_CASE_TEMPLATE("reductions count the zeros, and scans follow the rows", M, Float32, Double32,
                   Complex64) {
  using T = typename M::value_type;
  for_each_shape<M>([](Dice& dice, const Shape& shape) {
    const HostMatrix a = dice.matrix(shape);
    const M matrix = a.on_device<M>();
    constexpr auto shifted = [](auto x, auto shift) { return x + shift; };
    const auto on_host = [](Number z) { return z + 2.0; };
    Number total = 5;
    for (const Number z : a.values) total += on_host(z);
    CHECK(Number(weft::reduce(matrix, plus, T(5), shifted, T(2))) == total);
    CHECK(download(reduce_rows(matrix, plus, T(5), shifted, T(2))) == row_sums(a, 5, on_host));
    CHECK(download(reduce_columns(matrix, plus, T(5), shifted, T(2))) ==
          row_sums(a.transposed(), 5, on_host));

    const auto sum_before = [&](int i, int end) {
      Number sum = 0;
      for (int j = 0; j < end; ++j) sum += a(i, j);
      return sum;
    };
    CHECK(same(inclusive_scan_rows(matrix, plus),
               at_stored([&](int i, int j) { return sum_before(i, j + 1); }, a)));
    CHECK(same(exclusive_scan_rows(matrix, plus, 7),
               at_stored([&](int i, int j) { return 7.0 + sum_before(i, j); }, a)));
  });
}

TEST_CASE("columns are reduced over many parts of the entries") {
  constexpr int n = 50'000;
  std::vector<int> rows, cols;
  std::vector<double> values, sums(5), largest{-1, 0, -1, 0, 0};  // two columns are full
  for (int k = 0; k < 3 * n; ++k) {
    rows.push_back(k / 3);
    cols.push_back(k % 3 == 0 ? 0 : k % 3 + (k > 2 * n + 1 ? 1 : 0));
    values.push_back(-1 - k % 7);
    sums[cols.back()] += values.back();
  }
  const auto a = Csr<double>::from_triplets(n, 5, rows, cols, values);
  CHECK(to_host(reduce_columns(a, plus, 0.0)) == sums);
  CHECK(to_host(reduce_columns(a, maximum, -99.0)) == largest);
}

}  // namespace weft::test
