// Y = alpha A X + beta Y, by the plugin's own code and by Weft's generic kernels. All numbers are
// small and whole, so every order of summation gives the same result.

#include <limits>

#include "areas.hpp"
#include "entries.hpp"
#include "weft/runtime/counters.hpp"
#include "weft/sparse/multiply.hpp"

namespace weft::conformance {
namespace {

struct Pattern {
  const char* name;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t (*length)(std::int64_t row);
};

constexpr Pattern small_patterns[] = {
    {"short rows", 301, 290, [](std::int64_t row) { return 3 + row % 2; }},
    {"middling rows", 70, 90, [](std::int64_t row) { return 17 + row % 9; }},
    {"long rows", 11, 400, [](std::int64_t row) { return 130 + 13 * row; }},
    {"empty rows and a full one", 200, 333,
     [](std::int64_t row) { return row == 77      ? 333
                                   : row % 3 == 1 ? 0
                                                  : row % 5; }},
    {"no entries", 3, 2, [](std::int64_t) { return std::int64_t{0}; }},
    {"3 by 0", 3, 0, [](std::int64_t) { return std::int64_t{0}; }},
    {"0 by 3", 0, 3, nullptr},
    {"0 by 0", 0, 0, nullptr}};

// Enough for several threads, and with columns further apart than 16 bits reach.
constexpr Pattern large_pattern = {"many rows", 60'001, 150'000, [](std::int64_t row) {
                                     return row % 997 == 0 ? 200 : 5 + row % 3;
                                   }};

template <class T>
Entries<T> entries_of(const Pattern& pattern) {
  Entries<T> entries{pattern.rows, pattern.cols};
  for (std::int64_t row = 0; row < pattern.rows; ++row) {
    const std::int64_t length = pattern.length(row);
    for (std::int64_t k = 0; k < length; ++k) {
      const std::int64_t gap = pattern.cols / length;
      entries.add(row, k * gap + row % gap, 0);
    }
  }
  entries.values = small_numbers<T>(std::ssize(entries.values));
  return entries;
}

template <class T, class Index>
class Products {
 public:
  Products(Trial& trial, MultiplyOptions options, std::int64_t columns, const std::string& name,
           Entries<T> entries)
      : trial_(trial),
        options_(options),
        columns_(columns),
        name_(name + ", " + std::to_string(8 * sizeof(Index)) + "-bit indices, "),
        entries_(std::move(entries)),
        matrix_(entries_.template on_device<Index>()) {}

  // Each column of X and Y comes after `margin` elements that are not its own.
  void expect(const std::string& what, T alpha, const std::vector<T>& x, T beta, std::vector<T> y,
              std::int64_t margin = 0) {
    const auto from = to_device(padded(x, margin));
    auto to = to_device(padded(y, margin));
    multiply(alpha, matrix_, block_in(from.view(), entries_.cols, margin), beta,
             block_in(to.view(), entries_.rows, margin), options_);
    for (std::int64_t j = 0; j < columns_; ++j) {
      const auto column = x.begin() + j * entries_.cols;
      auto element = y.begin() + j * entries_.rows;
      for (const long double sum : entries_.times({column, column + entries_.cols})) {
        *element = static_cast<T>(alpha * sum + (beta == 0 ? 0 : beta * *element)) + T(0);
        ++element;
      }
    }
    std::vector<T> got = to_host(to);
    for (T& element : got) element += T(0);  // The sign of a zero is free.
    trial_.expect_equal(name_ + what, got, padded(y, margin));
  }

  // Repeats, since a plugin may prepare its fastest form only for values that keep coming back.
  void expect_series() {
    constexpr T nan = std::numeric_limits<T>::quiet_NaN();
    const std::vector<T> y = small_numbers<T>(entries_.rows * columns_, 1);
    const std::vector<T> unread(y.size(), nan);
    for (const std::uint64_t round : {1, 2}) {
      std::vector<T> x = small_numbers<T>(entries_.cols * columns_, round);
      expect(round == 1 ? "the first product" : "changed values", 1, x, 0, unread);
      for (int k = 0; k < 3; ++k) expect("2 A x - 3 y", 2, x, -3, y);
      expect("beta 0 over NaN", -1, x, 0, unread);
      expect("slices", 1, x, 1, y, 1);
      if (!x.empty()) x.front() = x.back() = nan;
      expect("NaN in x", 1, x, 0, y);
      entries_.values = small_numbers<T>(matrix_.nnz(), round);
      weft::copy(entries_.values, matrix_.values());
    }
  }

 private:
  [[nodiscard]] std::vector<T> padded(const std::vector<T>& block, std::int64_t margin) const {
    const std::int64_t rows = std::ssize(block) / columns_;
    std::vector<T> elements;
    for (std::int64_t j = 0; j < columns_; ++j) {
      elements.insert(elements.end(), margin, T(99));
      elements.insert(elements.end(), block.begin() + j * rows, block.begin() + (j + 1) * rows);
    }
    elements.push_back(T(99));
    return elements;
  }

  template <class Element>
  [[nodiscard]] DenseView<Element> block_in(View<Element> padded_block, std::int64_t rows,
                                            std::int64_t margin) const {
    return {rows, columns_, padded_block.slice(margin, padded_block.size() - 1), rows + margin};
  }

  Trial& trial_;
  MultiplyOptions options_;
  std::int64_t columns_;
  std::string name_;
  Entries<T> entries_;
  Csr<T, Index> matrix_;
};

template <class T, class Index>
void expect_products(Trial& trial, MultiplyOptions options, std::int64_t columns,
                     std::span<const Pattern> patterns) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> unread(2 * columns, Limits::quiet_NaN());
  unread.back() = Limits::infinity();
  Products<T, Index>(trial, options, columns, "an empty last row", {2, 2, {0}, {0}, {2}})
      .expect("beta 0 over NaN and infinity", 1, std::vector<T>(2 * columns, 1), 0, unread);
  for (const Pattern& pattern : patterns) {
    if (!trial.failures().empty()) return;
    Products<T, Index>(trial, options, columns, pattern.name, entries_of<T>(pattern))
        .expect_series();
  }
}

// Where the plugin declines everything, the generic kernels have done the work, and have their own
// checks.
template <class T, bool generic, bool is_large = false, int columns = 1>
void check_products(Trial& trial) {
  const std::span<const Pattern> patterns =
      is_large ? std::span<const Pattern>(&large_pattern, 1) : small_patterns;
  const std::int64_t before = counters().plugin_products;
  expect_products<T, std::int32_t>(trial, {.generic = generic}, columns, patterns);
  expect_products<T, std::int64_t>(trial, {.generic = generic}, columns, patterns);
  const std::int64_t by_plugin = counters().plugin_products - before;
  if (generic) {
    trial.expect_equal("products by the plugin", by_plugin, 0);
  } else if (by_plugin == 0) {
    throw Unsupported("the plugin declines these products, or WEFT_SPARSE is generic");
  }
}

// [[u, 2, 0], [0, 3, 5]], where u is the imaginary unit if there is one. A plugin may take each
// operation or decline it.
template <class T>
void check_operations(Trial& trial) {
  T u = 1;
  if constexpr (detail::is_complex<T>) u = {0, 1};
  const Csr<T> matrix(2, 3, to_device(std::vector{0, 2, 4}), to_device(std::vector{0, 1, 1, 2}),
                      to_device(std::vector<T>{u, 2, 3, 5}));
  const auto expect = [&](const std::string& what, Operation operation, const std::vector<T>& x,
                          const std::vector<T>& product) {
    auto y = to_device(std::vector<T>(product.size(), 1));
    multiply(u, matrix, to_device(x), 2, y, {.operation = operation});
    const std::vector<T> got = to_host(y);
    for (std::size_t i = 0; i < got.size(); ++i) {
      const T wanted = u * product[i] + T(2);
      trial.expect_between(what + ", the error of element " + std::to_string(i),
                           std::abs(got[i] - wanted), 0, 0);
    }
  };
  expect("plain", Operation::plain, {1, 10, 100}, {u + T(20), 530});
  expect("transposed", Operation::transpose, {1, 10}, {u, 32, 50});
  expect("conjugate transposed", Operation::conjugate_transpose, {1, 10}, {T(1) / u, 32, 50});
}

void check_triplets(Trial& trial) {
  const auto matrix = Entries<float>{2, 2, {1, 0, 1, 0}, {0, 1, 0, 0}, {5, 2, -1, 1}}.on_device();
  trial.expect_equal("the row offsets", to_host(matrix.row_offsets()), {0, 2, 3});
  trial.expect_equal("the columns", to_host(matrix.columns()), {0, 1, 0});
  trial.expect_equal("the values", to_host(matrix.values()), {1, 2, 4});
}

}  // namespace

Checks spmv_checks() {
  return {{"sparse.triplets", check_triplets},
          {"spmv.operations_float", check_operations<float>},
          {"spmv.operations_complex_float", check_operations<std::complex<float>>},
          {"spmv.operations_complex_double", check_operations<std::complex<double>>, needs_fp64},
          {"spmv.generic_float", check_products<float, true>},
          {"spmv.generic_double", check_products<double, true>, needs_fp64},
          {"spmv.generic_large", check_products<float, true, true>, large},
          {"spmv.plugin_float", check_products<float, false>},
          {"spmv.plugin_double", check_products<double, false>, needs_fp64},
          {"spmv.plugin_large", check_products<float, false, true>, large},
          {"spmv.generic_block", check_products<float, true, false, 11>},
          {"spmv.plugin_block", check_products<float, false, false, 11>},
          {"spmv.plugin_block_large", check_products<float, false, true, 3>, large}};
}

}  // namespace weft::conformance
