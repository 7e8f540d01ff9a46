#include <nanobind/operators.h>

#include "held.hpp"
#include "weft/version.hpp"

namespace weft::python {
namespace {

PyObject* exception_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
    case ErrorCode::bad_input: return PyExc_ValueError;
    case ErrorCode::unsupported: return PyExc_NotImplementedError;
    case ErrorCode::overflow: return PyExc_OverflowError;
    case ErrorCode::out_of_memory: return PyExc_MemoryError;
    case ErrorCode::system_failed: return PyExc_OSError;
    default: return PyExc_RuntimeError;
  }
}

void bind_devices(nb::module_& module) {
  nb::class_<Device>(module, "Device", "One processor of one backend.")
      .def_prop_ro("id", &Device::id, "Such as 'cuda:0'.")
      .def_prop_ro("backend", &Device::backend)
      .def_prop_ro("name", &Device::name)
      .def_prop_ro("kind", [](const Device& self) { return to_string(self.kind()); })
      .def_prop_ro("fp64", &Device::fp64)
      .def_prop_ro("memory_bytes", &Device::memory_bytes)
      .def_prop_ro("_stream",
                   [](const Device& self) {
                     return reinterpret_cast<std::uintptr_t>(default_stream(self).native_handle());
                   })
      .def(
          "__eq__", [](const Device& a, const Device& b) { return a == b; }, nb::is_operator())
      .def("__hash__", [](const Device& self) { return std::hash<std::string>()(self.id()) >> 1; })
      .def("__repr__",
           [](const Device& self) { return "<Device " + self.id() + ", " + self.name() + '>'; });
  module.def("devices", devices, WithoutGil(),
             "Every device that works, the most preferred first.");
  module.def("device", [](const std::string& id) { return device(id); }, WithoutGil());
  module.def("default_device", default_device, WithoutGil(),
             "Where work goes if no device is named.");
}

}  // namespace
}  // namespace weft::python

NB_MODULE(_weft, module) {
  using namespace weft::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const weft::Error& error) {
      // A file's name need not be UTF-8.
      PyErr_Format(exception_for(error.code()), "%s", error.what());
    }
  });
  module.attr("version") = weft::version();
  bind_devices(module);
  bind_arrays(module);
  bind_matrices(module);
  bind_operators(module);
  bind_solvers(module);
  bind_files(module);
}
