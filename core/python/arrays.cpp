#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include "held.hpp"

namespace weft::python {
namespace {

using AnyTensor = nb::ndarray<nb::ro>;

/// DLPack's numbers for a device. The kind is 0 for one that it cannot name.
std::pair<int, int> dlpack_device(const Device& where) {
  const std::string& backend = where.backend();
  const int kind = backend == "cpu"    ? nb::device::cpu::value
                   : backend == "cuda" ? nb::device::cuda::value
                   : backend == "hip"  ? nb::device::rocm::value
                                       : 0;
  return {kind, std::stoi(where.id().substr(backend.size() + 1))};
}

Device device_of(const HeldArray& array) {
  return std::visit([](const auto& elements) { return elements.device(); }, *array.elements);
}

std::vector<std::int64_t> strides_of(const HeldArray& array, bool is_by_rows) {
  std::vector<std::int64_t> strides(array.shape.size());
  std::int64_t stride = 1;
  for (std::size_t k = 0; k < strides.size(); ++k) {
    const std::size_t d = is_by_rows ? strides.size() - 1 - k : k;
    strides[d] = std::exchange(stride, stride * array.shape[d]);
  }
  return strides;
}

/// Shares a tensor's memory on `where`, or else copies one from the host.
HeldArray from_tensor(const AnyTensor& tensor, Device where, bool shares) {
  HeldArray array{nullptr, {tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim()}};
  const auto lies = [&](bool by_rows) {
    const std::vector<std::int64_t> strides = strides_of(array, by_rows);
    for (std::size_t d = 0; d < strides.size(); ++d) {
      if (array.shape[d] > 1 && tensor.stride(d) != strides[d]) return tensor.size() == 0;
    }
    return true;
  };
  array.is_by_rows = !lies(false);
  if (!lies(array.is_by_rows))
    throw nb::buffer_error("the array is not contiguous: make a copy that is");
  const std::pair<int, int> found(tensor.device_type(), tensor.device_id());
  if (found != (shares ? dlpack_device(where) : std::pair<int, int>(nb::device::cpu::value, 0))) {
    throw nb::buffer_error("the array is on another device");
  }
  const auto take = [&]<class T>(T) {
    if (tensor.dtype() != nb::dtype<T>()) return;
    if (reinterpret_cast<std::uintptr_t>(tensor.data()) % alignof(T) != 0) {
      throw nb::buffer_error("the array is not aligned: make a copy that is");
    }
    const auto owner = shares && tensor.size() > 0 ? std::make_shared<AnyTensor>(tensor) : nullptr;
    const nb::gil_scoped_release released;
    array.elements = std::make_shared<HeldArray::Elements>(
        owner ? borrow<T>(where, const_cast<void*>(tensor.data()), tensor.size(), owner)
              : to_device(where, std::span(static_cast<const T*>(tensor.data()), tensor.size())));
  };
  std::apply([&](auto... zero) { (take(zero), ...); },
             std::tuple<float, double, std::complex<float>, std::complex<double>, std::int32_t,
                        std::int64_t>());
  if (!array.elements) throw nb::type_error("the dtype must be a float, a complex, int32 or int64");
  return array;
}

/// Over `data`, which lasts as long as `owner`.
template <class Framework, class T, class Owner>
nb::object tensor_over(const HeldArray& array, T* data, Owner owner, std::pair<int, int> where) {
  const nb::capsule keeper(new Owner(std::move(owner)),
                           [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
  const std::vector<std::size_t> shape(array.shape.begin(), array.shape.end());
  return nb::ndarray<Framework>(data, shape.size(), shape.data(), keeper,
                                strides_of(array, array.is_by_rows).data(), nb::dtype<T>(),
                                where.first, where.second)
      .cast(nb::rv_policy::reference);
}

template <class Framework>
nb::object shared_tensor(const HeldArray& array) {
  const Device where = device_of(array);
  if (dlpack_device(where).first == 0) {
    throw nb::buffer_error(
        ("DLPack cannot share memory on " + where.id() + ": use numpy()").c_str());
  }
  return std::visit(
      [&]<class T>(const Array<T>& elements) {
        return tensor_over<Framework>(array, static_cast<T*>(elements.native_handle()),
                                      array.elements, dlpack_device(where));
      },
      *array.elements);
}

}  // namespace

nb::object to_numpy(const HeldArray& array) {
  return std::visit(
      [&]<class T>(const Array<T>& elements) {
        std::vector<T> on_host = [&] {
          const nb::gil_scoped_release released;
          return to_host(elements);
        }();
        T* const data = on_host.data();
        return tensor_over<nb::numpy>(array, data, std::move(on_host), {nb::device::cpu::value, 0});
      },
      *array.elements);
}

void bind_arrays(nb::module_& module) {
  nb::class_<HeldArray>(module, "Array")
      .def_ro("shape", &HeldArray::shape)
      .def_prop_ro("device", device_of)
      .def_prop_ro("dtype",
                   [](const HeldArray& self) {
                     return std::visit([]<class T>(const Array<T>&) { return dtype_name<T>(); },
                                       *self.elements);
                   })
      .def_prop_ro("dlpack_device",
                   [](const HeldArray& self) { return dlpack_device(device_of(self)); })
      .def("numpy", to_numpy)
      .def("shared_numpy", shared_tensor<nb::numpy>)
      .def("shared", shared_tensor<nb::array_api>)
      .def(
          "copy",
          [](const HeldArray& self, Device where) {
            HeldArray copied = std::visit(
                [&](const auto& elements) { return held(elements.clone(where)); }, *self.elements);
            return HeldArray{copied.elements, self.shape, self.is_by_rows};
          },
          WithoutGil());
  module.def("array", from_tensor);
}

}  // namespace weft::python
