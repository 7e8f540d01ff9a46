#include <nanobind/stl/variant.h>

#include "held.hpp"
#include "weft/io/matrix_file.hpp"

namespace weft::python {
namespace {

using FileContent = std::variant<HeldMatrix, HeldArray>;

template <class T>
FileContent read_as(MatrixReader& reader, Device where) {
  const MatrixMarketHeader header = reader.header();
  const ReadOptions options{[](const ReadProgress& /*progress*/) {
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }};
  if (header.format == MatrixMarketHeader::Format::array) {
    std::vector<std::int64_t> shape{header.rows, header.cols};
    if (header.cols == 1) shape.pop_back();
    return held(to_device(where, reader.read_dense<T>(options).values), shape);
  }
  // Symmetry may double the entries.
  if (std::max({header.rows, header.cols, header.entries_declared}) < INT32_MAX / 2) {
    return HeldMatrix{to_device(where, reader.read_csr<T>(options))};
  }
  return HeldMatrix{to_device(where, reader.read_csr<T, std::int64_t>(options))};
}

std::string path_of(const nb::bytes& encoded) { return {encoded.c_str(), encoded.size()}; }

}  // namespace

void bind_files(nb::module_& module) {
  module.def("read", [](const nb::bytes& encoded, bool wants_vector, Device where) {
    const std::string path = path_of(encoded);
    const nb::gil_scoped_release released;
    MatrixReader reader(path, wants_vector ? Wanted::vector : Wanted::matrix);
    return reader.header().field == MatrixMarketHeader::Field::complex
               ? read_as<std::complex<double>>(reader, where)
               : read_as<double>(reader, where);
  });
  module.def("write_matrix", [](const nb::bytes& encoded, const HeldMatrix& matrix) {
    const std::string path = path_of(encoded);
    const nb::gil_scoped_release released;
    std::visit([&](const auto& a) { write_matrix(path, a); }, matrix.csr);
  });
  module.def("write_array",
             [](const nb::bytes& encoded, const HeldArray& array, const std::string& dtype) {
               const std::string path = path_of(encoded);
               const nb::gil_scoped_release released;
               with_value_type(dtype, [&]<class T>(T) {
                 Dense<T> copy;
                 const DenseView<const T> a = array.columns(copy);
                 write_matrix(path, HostDense<T>{a.rows(), a.cols(), to_host(a.values())});
               });
             });
}

}  // namespace weft::python
