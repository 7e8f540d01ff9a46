// A plugin that passes every call to the one that WRAPPED_PLUGIN names, unless the program that
// loaded it says that the call is to fail.

#include <cstdlib>

#include "faults/hooks.hpp"
#include "weft/backend/abi.h"
#include "weft/backend/shared_library.hpp"

namespace {

weft_plugin inner;
weft_plugin outer;
thread_local bool last_was_injected = false;

/// `made` is the number of objects that the call leaves behind.
template <auto member, int made = 0>
void may_fail() {
  if (inner.*member == nullptr) return;
  outer.*member = [](auto... arguments) -> weft_status {
    last_was_injected = weft_test_call_fails();
    if (last_was_injected) return WEFT_DEVICE_FAILED;
    const weft_status status = (inner.*member)(arguments...);
    if (status == WEFT_OK) weft_test_count_objects(made);
    return status;
  };
}

template <auto member>
void releases() {
  outer.*member = [](auto... arguments) {
    weft_test_count_objects(-1);
    (inner.*member)(arguments...);
  };
}

template <auto... members>
void all_may_fail() {
  (may_fail<members>(), ...);
}

template <auto make, auto release>
void makes_objects() {
  may_fail<make, 1>();
  releases<release>();
}

}  // namespace

const weft_plugin* weft_plugin_entry(const weft_host* host) {
  const char* file = std::getenv("WRAPPED_PLUGIN");
  if (file == nullptr) return nullptr;
  void* entry = weft::backend::SharedLibrary(file).find("weft_plugin_entry");
  outer = inner = *reinterpret_cast<decltype(&weft_plugin_entry)>(entry)(host);
  outer.last_error = [] { return last_was_injected ? "an injected failure" : inner.last_error(); };

  using P = weft_plugin;
  makes_objects<&P::allocate, &P::free>();
  makes_objects<&P::create_stream, &P::destroy_stream>();
  makes_objects<&P::record_event, &P::destroy_event>();
  makes_objects<&P::create_spmv_plan, &P::destroy_spmv_plan>();
  makes_objects<&P::create_graph, &P::destroy_graph>();
  makes_objects<&P::analyze_csr, &P::destroy_factors>();
  may_fail<&P::analyze_dense, 1>();
  all_may_fail<&P::write, &P::read, &P::copy, &P::fill, &P::synchronize_stream, &P::wait_event,
               &P::synchronize_event, &P::host_pointer, &P::run_native, &P::build_kernel,
               &P::load_kernel, &P::launch, &P::spmv, &P::spmv_and_run, &P::spmm, &P::launch_graph,
               &P::factor, &P::solve, &P::factor_with_shortcuts, &P::solve_columns, &P::gemm>();
  return &outer;
}
