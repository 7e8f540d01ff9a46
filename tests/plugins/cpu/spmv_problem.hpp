#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "host_pattern.hpp"
#include "memory.hpp"

namespace weft::test {

/// An array that lies at an odd offset into its buffer.
template <class T>
struct HostArray : std::vector<T> {
  weft_address address() {
    buffer.data = reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(this->data()) - 24);
    return {&buffer, 24};
  }

  weft_buffer buffer{};
};

/// The operands of y = alpha A x + beta y, with random values.
template <class T, class Index = std::int32_t>
struct SpmvProblem {
  SpmvProblem(const HostPattern& pattern, Random& random) {
    row_offsets.assign(pattern.row_offsets.begin(), pattern.row_offsets.end());
    columns.assign(pattern.columns.begin(), pattern.columns.end());
    values.resize(columns.size());
    x.resize(pattern.cols);
    old_y.resize(pattern.rows());
    for (auto* array : {&values, &x, &old_y}) {
      for (T& value : *array) value = std::uniform_real_distribution<T>(-1, 1)(random);
    }
  }

  weft_csr matrix() {
    return {.size = sizeof(weft_csr),
            .value_type = backend::ValueTraits<T>::number,
            .index_bytes = sizeof(Index),
            .rows = std::ssize(old_y),
            .cols = std::ssize(x),
            .entries = std::ssize(values),
            .row_offsets = row_offsets.address(),
            .columns = columns.address(),
            .values = values.address()};
  }

  /// Sets y to `old_y`, and describes the product.
  weft_spmv product(std::uint64_t version) {
    y.assign(old_y.begin(), old_y.end());
    return {.size = sizeof(weft_spmv),
            .values_version = version,
            .alpha = &alpha,
            .beta = &beta,
            .x = x.address(),
            .y = y.address()};
  }

  /// The rows of y that rounding cannot explain, against a product in long double.
  [[nodiscard]] int wrong_rows() const {
    int wrong = 0;
    for (std::size_t row = 0; row < y.size(); ++row) {
      long double exact = beta == 0 ? 0 : static_cast<long double>(beta) * old_y[row];
      long double magnitude = std::abs(exact);
      for (Index entry = row_offsets[row]; entry < row_offsets[row + 1]; ++entry) {
        const long double term =
            static_cast<long double>(alpha) * values[entry] * x[columns[entry]];
        exact += term;
        magnitude += std::abs(term);
      }
      // Errors of random sign grow with the root of the length; the worst case would hide faults.
      const long double roundings = 3 + std::sqrt(row_offsets[row + 1] - row_offsets[row]);
      const bool right = std::isfinite(exact)
                             ? std::abs(y[row] - exact) <=
                                   roundings * magnitude * std::numeric_limits<T>::epsilon()
                         : std::isnan(exact) ? std::isnan(y[row])
                                             : y[row] == exact;
      wrong += right ? 0 : 1;
    }
    return wrong;
  }

  HostArray<Index> row_offsets;
  HostArray<Index> columns;
  HostArray<T> values;
  HostArray<T> x;
  HostArray<T> old_y;
  HostArray<T> y;
  T alpha = 1.5;
  T beta = -0.75;
};

}  // namespace weft::test
