#pragma once

#include <complex>

#include "cli/cli.hpp"
#include "io/host_reading.hpp"
#include "io/reference_table.hpp"

namespace weft::test {

/// Adds the options that a reference matrix needs, and gives the residual that it must then reach.
inline double ask_for_reachable_tolerance(const Record& record, std::vector<std::string>& words) {
  if (record.at("name") != "nos7") return 1e-8;
  // A direct solver gets no further than 3e-8 with this one.
  words.insert(words.end(), {"--rtol", "1e-7"});
  return 1e-7;
}

/// |b - A x| / |b| for b = A 1 as doubles sum it, with A x in extended precision.
inline double residual_of(const Record& record, const std::string& solution) {
  using Wide = std::complex<long double>;
  const auto matrix = read_on_host<std::complex<double>>(matrix_file(record));
  const std::vector<double> numbers = solution_in(solution);
  const std::size_t parts = record.at("field") == "complex" ? 2 : 1;
  REQUIRE(numbers.size() == parts * matrix.rows);
  long double residual_squares = 0;
  long double b_squares = 0;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    std::complex<double> b;
    Wide product;
    for (int k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      const double* x = &numbers[parts * matrix.columns[k]];
      b += matrix.values[k];
      product += Wide(matrix.values[k]) * Wide(x[0], parts == 2 ? x[1] : 0);
    }
    b_squares += std::norm(b);
    residual_squares += std::norm(Wide(b) - product);
  }
  return static_cast<double>(std::sqrt(residual_squares / b_squares));
}

}  // namespace weft::test
