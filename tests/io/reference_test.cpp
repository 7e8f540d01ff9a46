// The files under WEFT_TEST_DATA, against values that SciPy computed.

#include <complex>

#include "io/host_reading.hpp"
#include "io/reference_table.hpp"

namespace weft::test {
namespace {

template <class T, class Index>
void check_against(const HostCsr<T, Index>& matrix, const Record& expected) {
  CHECK(matrix.rows == std::stoll(expected.at("rows")));
  CHECK(matrix.cols == std::stoll(expected.at("cols")));
  CHECK(std::ssize(matrix.values) == std::stoll(expected.at("entries")));
  double squares = 0;
  double product_squares = 0;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    T sum = 0;
    for (Index k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      squares += std::norm(matrix.values[k]);
      sum += matrix.values[k] * (1 + static_cast<double>(matrix.columns[k] % 7) / 8);
    }
    product_squares += std::norm(sum);
  }
  check_close(std::sqrt(squares), expected.at("norm_fro"));
  check_close(std::sqrt(product_squares), expected.at("norm_Ax"));
}

void check_file(const std::string& path, bool complex, const Record& expected) {
  CAPTURE(path);
  if (complex) {
    check_against(read_on_host<std::complex<double>, std::int64_t>(path), expected);
  } else {
    check_against(read_on_host(path), expected);
  }
}

}  // namespace

TEST_SUITE_BEGIN("reference");

// The refusals, and the archive, are checked through the CLI.
TEST_CASE("each form that should be read gives its sizes and norms") {
  for (const Record& form : reference_table("forms/expected.tsv")) {
    const std::string& file = form.at("file");
    if (form.at("verdict") != "read" || file.ends_with(".tar.gz")) continue;
    check_file(data_folder() / "forms" / file, file.starts_with("complex"), form);
  }
}

TEST_CASE("each matrix gives its sizes and norms") {
  for (const Record& matrix : reference_table("matrices/reference.tsv")) {
    check_file(matrix_file(matrix), matrix.at("field") == "complex", matrix);
  }
}

TEST_SUITE_END();

}  // namespace weft::test
