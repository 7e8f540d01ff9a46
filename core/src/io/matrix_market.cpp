#include "weft/io/matrix_market.hpp"

#include "dense/instantiate.hpp"
#include "dense/shape.hpp"
#include "io/host_matrix.hpp"
#include "output_file.hpp"
#include "sparse/host_csr.hpp"

namespace weft {
namespace {

// The reader would refuse a value that is not finite.
template <class T>
void write_value(detail::Text& text, T value, std::int64_t row, std::int64_t col,
                 const std::string& path) {
  if (!detail::is_finite_value(value)) {
    throw Error(ErrorCode::invalid_argument, path + ": not written: the value at " +
                                                 detail::file_position(row, col) +
                                                 ", counting from 1, is not finite");
  }
  text << double{std::real(value)};
  if constexpr (detail::is_complex<T>) text << " " << double{value.imag()};
  text << "\n";
}

template <class T>
constexpr const char* field_name = detail::is_complex<T> ? "complex" : "real";

template <class T>
void write_array(const std::string& path, std::int64_t rows, std::int64_t cols,
                 std::int64_t leading_dimension, const std::vector<T>& values) {
  detail::OutputFile file(path);
  file << "%%MatrixMarket matrix array " << field_name<T> << " general\n"
       << rows << " " << cols << "\n";
  file.print_entries(rows * cols, [&](detail::Text& text, std::int64_t first, std::int64_t last) {
    for (std::int64_t k = first; k < last; ++k) {
      write_value(text, values[k / rows * leading_dimension + k % rows], k % rows, k / rows, path);
    }
  });
  file.commit();
}

template <class T, class Index>
void write_coordinates(const std::string& path, const HostCsr<T, Index>& matrix) {
  const std::vector<Index>& offsets = matrix.row_offsets;
  detail::OutputFile file(path);
  file << "%%MatrixMarket matrix coordinate " << field_name<T> << " general\n"
       << matrix.rows << " " << matrix.cols << " " << std::int64_t{offsets.back()} << "\n";
  file.print_entries(
      offsets.back(), [&](detail::Text& text, std::int64_t first, std::int64_t last) {
        std::int64_t row = std::ranges::upper_bound(offsets, first) - offsets.begin() - 1;
        for (std::int64_t k = first; k < last; ++k) {
          while (offsets[row + 1] <= k) ++row;
          const std::int64_t col = matrix.columns[k];
          text << row + 1 << " " << col + 1 << " ";
          write_value(text, matrix.values[k], row, col, path);
        }
      });
  file.commit();
}

}  // namespace

template <class T, class Index>
Csr<T, Index> read_matrix_market(Place place, const std::string& path, const ReadOptions& options) {
  return detail::upload(place, MatrixReader(path).read_csr<T, Index>(options));
}

template <class T>
Array<T> read_matrix_market_vector(Place place, const std::string& path,
                                   const ReadOptions& options) {
  MatrixReader reader(path, Wanted::vector);
  const MatrixMarketHeader& header = reader.header();
  if (header.cols != 1 && header.rows != 1) {
    throw Error(ErrorCode::bad_input, reader.size_line() +
                                          ": a vector has one column, but this is " +
                                          detail::shape_text(header.rows, header.cols));
  }
  return to_device(place, reader.read_dense<T>(options).values);
}

template <class T>
Dense<T> read_matrix_market_dense(Place place, const std::string& path,
                                  const ReadOptions& options) {
  return to_device(place, MatrixReader(path).read_dense<T>(options));
}

template <class T, class Index>
void write_matrix_market(const std::string& path, const Csr<T, Index>& matrix) {
  write_coordinates(path, to_host(matrix));
}

template <class T, class Index>
void write_matrix_market(const std::string& path, const HostCsr<T, Index>& matrix) {
  detail::check_host_csr("write_matrix_market", matrix);
  write_coordinates(path, matrix);
}

template <class T>
void write_matrix_market(const std::string& path, const HostDense<T>& matrix) {
  const Dim rows = matrix.rows;  // Refuses a negative size.
  const Dim cols = matrix.cols;
  detail::require_dense_values(rows.value, cols.value, rows.value, std::ssize(matrix.values));
  write_array(path, matrix.rows, matrix.cols, matrix.rows, matrix.values);
}

template <class T>
void write_matrix_market(const std::string& path, const Array<T>& vector) {
  write_array(path, vector.size(), 1, vector.size(), to_host(vector));
}

template <class T>
void write_matrix_market(const std::string& path, const Dense<T>& matrix) {
  write_array(path, matrix.rows(), matrix.cols(), matrix.leading_dimension(),
              to_host(matrix.values()));
}

#define INSTANTIATE(T, Index)                                                               \
  template Csr<T, Index> read_matrix_market(Place, const std::string&, const ReadOptions&); \
  template void write_matrix_market(const std::string&, const HostCsr<T, Index>&);          \
  template void write_matrix_market(const std::string&, const Csr<T, Index>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T)                                                                        \
  template Array<T> read_matrix_market_vector(Place, const std::string&, const ReadOptions&); \
  template Dense<T> read_matrix_market_dense(Place, const std::string&, const ReadOptions&);  \
  template void write_matrix_market(const std::string&, const HostDense<T>&);                 \
  template void write_matrix_market(const std::string&, const Dense<T>&);                     \
  template void write_matrix_market(const std::string&, const Array<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
