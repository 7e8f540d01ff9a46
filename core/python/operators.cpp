#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include "held.hpp"

namespace weft::python {
namespace {

/// The function takes and gives NumPy's arrays. It may keep what it is given, so that is a copy.
template <class T>
typename LinearOperator<T>::Function calling(nb::object function) {
  if (function.is_none()) return nullptr;
  // The library copies and drops its functions without the GIL.
  const std::shared_ptr<nb::object> kept(new nb::object(std::move(function)),
                                         [](nb::object* object) {
                                           const nb::gil_scoped_acquire acquired;
                                           delete object;
                                         });
  return [kept](View<const T> x, View<T> y) {
    const HeldArray given = held(to_device(x.device(), x));
    const nb::gil_scoped_acquire acquired;
    const auto result = nb::cast<nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>>(
        (*kept)(to_numpy(given)));
    const nb::gil_scoped_release released;
    copy(std::span(result.data(), result.size()), y);
  };
}

template <class Use>
auto on_operator(Use use) {
  return [use](const HeldOperator& self) { return std::visit(use, self.map); };
}

}  // namespace

void bind_operators(nb::module_& module) {
  nb::class_<HeldOperator>(module, "Operator", nb::dynamic_attr())
      .def_prop_ro("shape", on_operator([](const auto& a) { return Shape(a.rows(), a.cols()); }))
      .def_prop_ro("device", on_operator([](const auto& a) { return a.device(); }))
      .def_prop_ro("dtype",
                   on_operator([]<class T>(const LinearOperator<T>&) { return dtype_name<T>(); }))
      .def("adjoint", on_operator([](const auto& a) { return HeldOperator{a.adjoint()}; }),
           WithoutGil())
      .def(
          "apply",
          [](const HeldOperator& self, const HeldArray& given) {
            return std::visit(
                [&]<class T>(const LinearOperator<T>& a) {
                  return mapped<T>(given, a.device(), a.rows(),
                                   [&](auto x, auto y) { a.apply(x, y); });
                },
                self.map);
          },
          WithoutGil());

  // With `takes`, the matrix is left empty.
  module.def(
      "sparse_operator",
      [](HeldMatrix& matrix, bool takes) {
        return std::visit(
            [&]<class T, class I>(Csr<T, I>& a) {
              return HeldOperator{takes ? LinearOperator<T>(std::move(a)) : LinearOperator<T>(a)};
            },
            matrix.csr);
      },
      WithoutGil());
  module.def(
      "dense_operator",
      [](const HeldArray& array, const std::string& dtype) {
        return with_value_type(dtype, [&]<class T>(T) {
          Dense<T> copy;
          const DenseView<const T> a = array.columns(copy);
          return HeldOperator{
              LinearOperator<T>(Dense<T>(a.rows(), a.cols(), to_device(a.device(), a.values())))};
        });
      },
      WithoutGil());
  module.def(
      "function_operator",
      [](Device where, Shape shape, const std::string& dtype, const nb::object& forward,
         const nb::object& adjoint) {
        return with_value_type(dtype, [&]<class T>(T) {
          return HeldOperator{LinearOperator<T>(where, shape.first, shape.second,
                                                calling<T>(forward), calling<T>(adjoint))};
        });
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace weft::python
