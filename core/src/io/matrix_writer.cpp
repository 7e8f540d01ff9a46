#include "backend/text.hpp"
#include "dense/instantiate.hpp"
#include "io/compress.hpp"
#include "io/host_memory.hpp"
#include "io/npy_array.hpp"
#include "io/output_file.hpp"
#include "io/petsc.hpp"
#include "io/stored_numbers.hpp"
#include "io/zip.hpp"
#include "sparse/host_csr.hpp"
#include "weft/io/matrix_market.hpp"

namespace weft {
namespace detail {
namespace {

[[noreturn]] void refuse_to_write(const std::string& path, const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, path + ": not written: " + cause);
}

// The reader would refuse them.
template <class T>
void require_finite_values(const std::string& path, const std::vector<T>& values) {
  if (!are_finite(values)) refuse_to_write(path, "a value is not finite");
}

void write_pieces(const std::string& path, std::initializer_list<std::string_view> pieces) {
  OutputFile file(path);
  for (const std::string_view piece : pieces) file.write(piece);
  file.commit();
}

template <class T>
std::string list_header(const std::vector<T>& list) {
  return npy_header(npy_type<T>, std::array{std::int64_t{std::ssize(list)}});
}

/// With PETSc's usual 32-bit indices, unless the sizes need more.
class PetscFile {
 public:
  PetscFile(const std::string& path, std::initializer_list<std::int64_t> header)
      : file_(path), is_wide_(std::max(header) > INT32_MAX) {
    for (const std::int64_t number : header) put_index(number);
  }

  void put_index(std::int64_t index) {
    is_wide_ ? put(index) : put(static_cast<std::int32_t>(index));
  }
  template <class T>
  void put_value(T value) {
    put(double{std::real(value)});
    if constexpr (is_complex<T>) put(double{value.imag()});
  }
  void commit() { file_.commit(); }

 private:
  void put(auto number) { file_ << bytes_in(bytes_to_store(number, std::endian::big)); }

  OutputFile file_;
  bool is_wide_;
};

template <class T, class Index>
HostDense<T> with_all_elements(const std::string& path, const HostCsr<T, Index>& matrix) {
  const std::string shortfall = memory_shortfall(static_cast<double>(matrix.rows) *
                                                 static_cast<double>(matrix.cols) * sizeof(T));
  if (!shortfall.empty())
    refuse_to_write(path, "this format is dense, which " + shortfall + " (write .npz or .mtx)");
  HostDense<T> dense{matrix.rows, matrix.cols, std::vector<T>(matrix.rows * matrix.cols)};
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (Index k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      dense.values[matrix.columns[k] * matrix.rows + row] += matrix.values[k];
    }
  }
  return dense;
}

}  // namespace

void write_npy_from(const std::string& path, NpyType type, std::span<const std::int64_t> extents,
                    std::string_view elements) {
  write_pieces(path, {npy_header(type, extents), elements});
}

}  // namespace detail

FileFormat format_for_name(const std::string& path) {
  std::string name = detail::lower_case(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".npy")) return FileFormat::npy;
  if (name.ends_with(".npz")) return FileFormat::npz;
  if (name.ends_with(".petsc")) return FileFormat::petsc;
  return name.ends_with(".txt") ? FileFormat::text : FileFormat::matrix_market;
}

template <class T, class Index>
void write_matrix(const std::string& path, const HostCsr<T, Index>& matrix) {
  using namespace detail;
  const FileFormat format = format_for_name(path);
  if (format == FileFormat::matrix_market) return write_matrix_market(path, matrix);
  if (!check_host_csr("write_matrix", matrix)) {
    HostCsr<T, Index> sorted = matrix;
    merge_repeats(sorted, [](T& sum, T value, auto, auto) { sum += value; });
    return write_matrix(path, sorted);
  }
  require_finite_values(path, matrix.values);
  const auto& [rows, cols, offsets, columns, values] = matrix;
  if (format == FileFormat::npz) {
    const std::vector shape{rows, cols};
    return write_pieces(path,
                        {zip(path, {{"format.npy", {npy_header({'S', 3}, {}), "csr"}},
                                    {"shape.npy", {list_header(shape), bytes_in(shape)}},
                                    {"indptr.npy", {list_header(offsets), bytes_in(offsets)}},
                                    {"indices.npy", {list_header(columns), bytes_in(columns)}},
                                    {"data.npy", {list_header(values), bytes_in(values)}}})});
  }
  if (format != FileFormat::petsc) return write_matrix(path, with_all_elements(path, matrix));
  PetscFile file(path, {petsc_matrix_class, rows, cols, offsets.back()});
  for (std::int64_t row = 0; row < rows; ++row) file.put_index(offsets[row + 1] - offsets[row]);
  for (const Index column : columns) file.put_index(column);
  for (const T& value : values) file.put_value(value);
  file.commit();
}

template <class T>
void write_matrix(const std::string& path, const HostDense<T>& matrix) {
  using namespace detail;
  const FileFormat format = format_for_name(path);
  if (format == FileFormat::matrix_market) return write_matrix_market(path, matrix);
  const auto& [rows, cols, values] = matrix;
  require_dense_values(Dim(rows).value, Dim(cols).value, rows, std::ssize(values));
  require_finite_values(path, values);
  if (format == FileFormat::npy || format == FileFormat::npz) {
    const std::array shape{rows, cols};
    const std::string header =
        npy_header(npy_type<T>, std::span(shape).first(cols == 1 ? 1 : 2), cols != 1);
    if (format == FileFormat::npy) return write_pieces(path, {header, bytes_in(values)});
    return write_pieces(path, {zip(path, {{"arr_0.npy", {header, bytes_in(values)}}})});
  }
  if (format == FileFormat::petsc) {
    PetscFile file = cols == 1 ? PetscFile(path, {petsc_vector_class, rows})
                               : PetscFile(path, {petsc_matrix_class, rows, cols, petsc_dense});
    for (std::int64_t k = 0; k < rows * cols; ++k)
      file.put_value(values[k % cols * rows + k / cols]);
    return file.commit();
  }
  if (is_complex<T>)
    refuse_to_write(path, "plain text holds only real numbers (write .mtx or .npy)");
  OutputFile file(path);
  for (std::int64_t k = 0; k < rows * cols; ++k) {
    file << double{std::real(values[k % cols * rows + k / cols])}
         << ((k + 1) % cols == 0 ? "\n" : " ");
  }
  file.commit();
}

#define INSTANTIATE(T, Index) \
  template void write_matrix(const std::string&, const HostCsr<T, Index>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T) template void write_matrix(const std::string&, const HostDense<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
