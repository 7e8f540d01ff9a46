#pragma once

// What the module's objects hold. The package's Python code has given each the right dtype and
// layout, and the library checks sizes and devices.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <variant>

#include "weft/error.hpp"
#include "weft/solvers/linear_operator.hpp"

namespace weft::python {

namespace nb = nanobind;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using Shape = std::pair<std::int64_t, std::int64_t>;

template <template <class> class Of, class... More>
using OfAnyValue =
    std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>, More...>;

template <class T>
using Flat = Array<T>;
template <class T>
using Narrow = Csr<T>;
template <class T>
using Wide = Csr<T, std::int64_t>;

template <class T>
inline constexpr bool is_value = !std::is_integral_v<T>;

template <class T>
constexpr const char* dtype_name() {
  if constexpr (std::is_integral_v<T>) return sizeof(T) == 4 ? "int32" : "int64";
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "float32" : "float64";
  return sizeof(T) == 8 ? "complex64" : "complex128";
}

/// Calls `use` with a zero of the value type of that name.
template <class Use>
auto with_value_type(const std::string& dtype, const Use& use) {
  if (dtype == "float32") return use(float{});
  if (dtype == "float64") return use(double{});
  if (dtype == "complex64") return use(std::complex<float>{});
  if (dtype == "complex128") return use(std::complex<double>{});
  throw nb::type_error("the dtype must be float32, float64, complex64 or complex128");
}

/// Elements that never change, column after column unless `is_by_rows`.
struct HeldArray {
  template <class T>
  [[nodiscard]] const Array<T>& as() const {
    if (const auto* found = std::get_if<Array<T>>(elements.get())) return *found;
    throw nb::type_error((std::string("an array of ") + dtype_name<T>() + " is needed").c_str());
  }

  /// Of one or two dimensions. `copy` takes the elements where they lie by rows.
  template <class T>
  [[nodiscard]] DenseView<const T> columns(Dense<T>& copy) const {
    if (shape.empty() || shape.size() > 2) throw nb::value_error("a vector or a matrix is needed");
    if (shape.size() == 1) return DenseView(as<T>().view());
    if (!is_by_rows || shape[1] == 1) return {shape[0], shape[1], as<T>()};
    return copy = transpose(Dense<T>(shape[1], shape[0], as<T>().clone()));
  }

  using Elements = OfAnyValue<Flat, Array<std::int32_t>, Array<std::int64_t>>;
  std::shared_ptr<Elements> elements;
  std::vector<std::int64_t> shape;
  bool is_by_rows = false;
};

template <class T>
HeldArray held(Array<T> elements, std::vector<std::int64_t> shape = {}) {
  if (shape.empty()) shape = {elements.size()};
  // What the work reads may be borrowed, and its owner may change it as soon as the call returns.
  default_stream(elements.device()).synchronize();
  return {std::make_shared<HeldArray::Elements>(std::move(elements)), std::move(shape)};
}

/// The result of `work(x, y)`, where y has `rows` rows and the columns of x.
template <class T, class Work>
HeldArray mapped(const HeldArray& given, Device device, std::int64_t rows, const Work& work) {
  Dense<T> copy;
  const DenseView<const T> x = given.columns(copy);
  std::int64_t size = 0;
  if (__builtin_mul_overflow(rows, x.cols(), &size)) throw std::bad_alloc();
  auto flat = uninitialized<T>(device, size);
  work(x, DenseView<T>(rows, x.cols(), flat));
  std::vector<std::int64_t> shape = given.shape;
  shape[0] = rows;
  return held(std::move(flat), std::move(shape));
}

struct HeldMatrix {
  OfAnyValue<Narrow, Wide<float>, Wide<double>, Wide<std::complex<float>>,
             Wide<std::complex<double>>>
      csr;
};

struct HeldOperator {
  template <class T>
  [[nodiscard]] const LinearOperator<T>& as() const {
    if (const auto* found = std::get_if<LinearOperator<T>>(&map)) return *found;
    throw nb::type_error((std::string("an operator of ") + dtype_name<T>() + " is needed").c_str());
  }

  OfAnyValue<LinearOperator> map;
};

/// A copy on the host, as an array of NumPy's.
nb::object to_numpy(const HeldArray& array);

void bind_arrays(nb::module_& module);
void bind_matrices(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_files(nb::module_& module);

}  // namespace weft::python
