// Matrices large enough for the paths that their structure chooses. Values are small whole numbers,
// so every result is exact.

#include <map>
#include <weft/runtime/counters.hpp>
#include <weft/sparse/multiply.hpp>
#include <weft/sparse/sparse_product.hpp>

#include "sparse/dense_reference.hpp"

namespace weft::test {
namespace {

struct SparseRows {
  /// `column(row, k)` gives each of `length(row)` entries. Those outside are left out.
  SparseRows(Dice& dice, int count, int width, auto length, auto column)
      : cols(width), rows(count) {
    for (int i = 0; i < count; ++i) {
      for (int k = length(i); k-- > 0;) {
        if (const int j = column(i, k); j >= 0 && j < cols) rows[i][j] = dice.number();
      }
    }
  }

  [[nodiscard]] HostMatrix::Arrays arrays() const {
    HostMatrix::Arrays all{{0}};
    for (const auto& row : rows) {
      for (const auto& [column, value] : row) {
        all.columns.push_back(column);
        all.values.push_back(value);
      }
      all.offsets.push_back(std::ssize(all.columns));
    }
    return all;
  }

  template <class M>
  [[nodiscard]] M on_device() const {
    return arrays().on_device<M>(cols);
  }

  [[nodiscard]] Numbers times(const Numbers& x) const {
    Numbers y(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const auto& [j, value] : rows[i]) y[i] += value * x[j];
    }
    return y;
  }

  [[nodiscard]] SparseRows times(const SparseRows& other) const {
    SparseRows product = *this;
    product.cols = other.cols;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      product.rows[i].clear();
      for (const auto& [k, left] : rows[i]) {
        for (const auto& [j, right] : other.rows[k]) product.rows[i][j] += left * right;
      }
    }
    return product;
  }

  int cols;
  std::vector<std::map<int, Number>> rows;
};

auto always(int value) {
  return [value](int /*row*/) { return value; };
}

/// Y = 2 A X - Y. Or else Y = A X over NaNs, with some in the last column of X.
template <class M>
void check_product(Dice& dice, const M& matrix, const SparseRows& host, int columns,
                   bool has_nans) {
  using T = typename M::value_type;
  CAPTURE(columns);
  const std::int64_t rows = matrix.rows();
  const Numbers old =
      has_nans ? Numbers(rows * columns, NAN) : dice.numbers(static_cast<int>(rows) * columns);
  const Numbers drawn = dice.numbers(host.cols);
  Numbers x;
  Numbers expected;
  for (int j = 0; j < columns; ++j) {
    // Drawing each column anew would take most of the test's time.
    Numbers column(host.cols);
    std::ranges::rotate_copy(drawn, drawn.begin() + j, column.begin());
    if (has_nans && j + 1 == columns) {
      for (int i = 0; i < host.cols; i += 29) column[i] = NAN;
      column.back() = NAN;
    }
    x.insert(x.end(), column.begin(), column.end());
    for (const Number sum : host.times(column)) {
      expected.push_back(has_nans ? sum : 2.0 * sum - old[expected.size()]);
    }
  }
  Dense<T> y(rows, columns, upload<T>(old));
  multiply(has_nans ? 1 : 2, matrix, Dense<T>(host.cols, columns, upload<T>(x)), has_nans ? 0 : -1,
           y);
  CHECK(std::ranges::equal(download(y.values()), expected, [](Number a, Number b) {
    return a == b || (std::isnan(a.real()) && std::isnan(b.real()));
  }));
}

}  // namespace

TEST_CASE_TEMPLATE("reused values take a plan that sees changes and spreads no NaN", M, Float32,
                   Double32, Double64, Complex32) {
  using T = typename M::value_type;
  Dice dice(3, detail::is_complex<T>);
  const int n = 64 * default_device().compute_units() + 77;
  const SparseRows stencil(dice, n, n + 3, always(5), [&](int i, int k) {
    return dice.below(20) == 0 ? -1 : i + std::array{-17, -1, 0, 1, 17}[k];
  });
  const SparseRows band(dice, n, 70'000, always(20),
                        [&](int /*i*/, int /*k*/) { return 4000 + dice.below(65'536); });
  for (SparseRows host : {stencil, band}) {
    M matrix = host.on_device<M>();
    const std::int64_t plugin_products = counters().plugin_products;
    for (int round = 0; round < 2; ++round) {
      // The third product is the first from a copy.
      for (const int columns : {1, 2, 1, 9}) check_product(dice, matrix, host, columns, false);
      for (const int columns : {1, 3}) check_product(dice, matrix, host, columns, true);

      for (auto& row : host.rows) {
        for (auto& entry : row) entry.second = dice.number();
      }
      copy(upload<T>(host.arrays().values), matrix.values());
    }
    // On a GPU these are Weft's own slices.
    if (default_device().kind() == DeviceKind::gpu) {
      CHECK(counters().plugin_products == plugin_products);
    }
  }
}

TEST_CASE_TEMPLATE("sparse times sparse sorts rows of any length and spread" *
                       doctest::test_suite("large"),
                   M, Double32, Complex64) {
  Dice dice(4, detail::is_complex<typename M::value_type>);
  const auto check = [](const SparseRows& a, const SparseRows& b) {
    const M c = multiply(a.on_device<M>(), b.on_device<M>());
    CHECK(arrays_of(c.row_offsets(), c.columns(), c.values()) == a.times(b).arrays());
  };
  const auto anywhere = [&](int width) {
    return [&dice, width](int /*i*/, int /*k*/) { return dice.below(width); };
  };
  // From no entry to thousands, with more in all than the first pass has room to keep.
  check({dice, 300, 200, [](int i) { return i % 30; }, anywhere(200)},
        {dice, 200, 9000, [](int i) { return i; }, anywhere(9000)});
  // A few dozen entries, too far apart for a sort by bits. A's entries pay for the wide tables.
  check({dice, 4400, 300, [](int i) { return i < 300 ? 1 : 200; },
         [](int i, int k) { return i < 300 ? i : 100 + k; }},
        {dice, 300, 1'500'000, [](int i) { return i < 100 ? 41 : 0; }, anywhere(1'500'000)});
}

}  // namespace weft::test
