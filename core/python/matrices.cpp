#include <nanobind/stl/tuple.h>

#include "held.hpp"
#include "weft/sparse/arithmetic.hpp"
#include "weft/sparse/multiply.hpp"
#include "weft/sparse/sparse_product.hpp"

namespace weft::python {
namespace {

/// `first` and `second` are the arrays that SciPy has for that format.
template <class T, class Index>
Csr<T, Index> matrix_from(const std::string& format, Shape shape, const Array<Index>& first,
                          const Array<Index>& second, const Array<T>& values) {
  const auto [rows, cols] = shape;
  if (format == "coo") return Csr<T, Index>::from_triplets(rows, cols, first, second, values);
  if (format == "csr") return {rows, cols, first.clone(), second.clone(), values.clone()};
  return to_csr(Csc<T, Index>(rows, cols, first.clone(), second.clone(), values.clone()));
}

HeldMatrix held_matrix(const std::string& format, Shape shape, const HeldArray& first,
                       const HeldArray& second, const HeldArray& values) {
  return std::visit(
      [&]<class T, class Index>(const Array<T>& entries,
                                const Array<Index>& indices) -> HeldMatrix {
        if constexpr (is_value<T> && std::is_integral_v<Index>) {
          return {matrix_from(format, shape, indices, second.as<Index>(), entries)};
        } else {
          throw nb::type_error("a matrix has whole indices, and real or complex values");
        }
      },
      *values.elements, *first.elements);
}

template <class Combine>
HeldMatrix combined(const HeldMatrix& a, const HeldMatrix& b, const Combine& combine) {
  if (a.csr.index() != b.csr.index()) throw nb::type_error("the matrices differ in their types");
  return std::visit(
      [&]<class M>(const M& left) {
        HeldMatrix result{combine(left, std::get<M>(b.csr))};
        default_stream(left.device()).synchronize();
        return result;
      },
      a.csr);
}

template <class Use>
auto on_matrix(Use use) {
  return [use](const HeldMatrix& self) { return std::visit(use, self.csr); };
}

}  // namespace

void bind_matrices(nb::module_& module) {
  nb::class_<HeldMatrix>(module, "Matrix")
      .def_prop_ro("shape", on_matrix([](const auto& a) { return Shape(a.rows(), a.cols()); }))
      .def_prop_ro("nnz", on_matrix([](const auto& a) { return a.nnz(); }))
      .def_prop_ro("device", on_matrix([](const auto& a) { return a.device(); }))
      .def_prop_ro("dtype",
                   on_matrix([]<class T, class I>(const Csr<T, I>&) { return dtype_name<T>(); }))
      .def_prop_ro("index_dtype",
                   on_matrix([]<class T, class I>(const Csr<T, I>&) { return dtype_name<I>(); }))
      .def("arrays", on_matrix([](const auto& a) {
             const auto copied = [&](auto part) { return held(to_device(a.device(), part)); };
             return std::tuple(copied(a.values()), copied(a.columns()), copied(a.row_offsets()));
           }),
           WithoutGil())
      .def("transpose", on_matrix([](const auto& a) { return HeldMatrix{transpose(a)}; }),
           WithoutGil())
      .def("diagonal", on_matrix([](const auto& a) { return held(diagonal(a)); }), WithoutGil())
      .def(
          "apply",
          [](const HeldMatrix& self, const HeldArray& given) {
            return std::visit(
                [&]<class T, class I>(const Csr<T, I>& a) {
                  return mapped<T>(given, a.device(), a.rows(),
                                   [&](auto x, auto y) { multiply(1, a, x, 0, y); });
                },
                self.csr);
          },
          WithoutGil())
      .def(
          "multiply",
          [](const HeldMatrix& self, const HeldMatrix& other) {
            return combined(self, other,
                            [](const auto& a, const auto& b) { return multiply(a, b); });
          },
          WithoutGil())
      .def(
          "add",
          [](const HeldMatrix& self, int sign, const HeldMatrix& other) {
            return combined(self, other, [&](const auto& a, const auto& b) {
              return add(1, a, sign > 0 ? 1.F : -1.F, b);
            });
          },
          WithoutGil());
  module.def("matrix", held_matrix, WithoutGil());
}

}  // namespace weft::python
