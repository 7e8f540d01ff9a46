// Turns a Backend into the C table. Each plugin has its own hidden copy of this file's state.

#include "weft/sdk/export.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <type_traits>

#include "weft/ir/kernel.hpp"

namespace weft::sdk {
namespace {

using backend::Context;

struct Probed {
  std::unique_ptr<backend::Backend> backend;
  std::vector<weft_device_info> devices;
};

const weft_host* the_host = nullptr;
std::unique_ptr<backend::Backend> (*make_backend)() = nullptr;
Probed* probed = nullptr;  // Never destroyed: arrays may be freed while the process exits.

// A plain pointer, since calls may come after the thread's destructors have run.
thread_local std::string* last_error = nullptr;

weft_status fail(weft_status status, const char* text) noexcept {
  struct Cleanup {
    ~Cleanup() {
      delete last_error;
      last_error = nullptr;
    }
  };
  thread_local const Cleanup cleanup;
  delete last_error;
  last_error = nullptr;
  try {
    last_error = new std::string(text);
  } catch (const std::bad_alloc&) {
    return WEFT_OUT_OF_MEMORY;
  }
  return status;
}

// Runs `work`, which returns nothing or whether it accepted, and lets no exception out.
template <class Work>
weft_status guarded(Work work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return WEFT_OK;
    } else {
      return work() ? WEFT_OK : WEFT_DECLINED;
    }
  } catch (const Error& error) {
    return fail(static_cast<weft_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return fail(WEFT_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return fail(WEFT_DEVICE_FAILED, error.what());
  } catch (...) {
    return fail(WEFT_DEVICE_FAILED, "the plugin threw an unknown exception");
  }
}

Context& self(weft_context* context) { return *reinterpret_cast<Context*>(context); }

// A sized struct from a host of any age, in this plugin's layout.
template <class Sized>
Sized current(const Sized* given) {
  if (given->size >= sizeof(Sized)) return *given;
  Sized whole{};
  std::memcpy(&whole, given, given->size);
  return whole;
}

// Fills as much of a sized struct as the host knows.
template <class Sized>
void fill_known(const Sized& value, Sized* out) {
  const std::uint32_t size = std::min<std::uint32_t>(out->size, sizeof(Sized));
  std::memcpy(out, &value, size);
  out->size = size;
}

template <class Handle>
bool give(Handle* value, Handle** out) {
  *out = value;
  return value != nullptr;
}

template <class T>
bool give(std::optional<T> value, T* out) {
  *out = value.value_or(T{});
  return value.has_value();
}

bool give(const std::optional<std::string>& text, weft_sink sink) {
  if (text) sink.write(sink.data, text->data(), text->size());
  return text.has_value();
}

bool give(backend::BuiltKernel built, weft_kernel** kernel, std::uint32_t* max_group_size) {
  *max_group_size = built.max_group_size;
  return give(built.kernel, kernel);
}

bool give(const weft_analysis& analysis, weft_analysis* out) {
  fill_known(analysis, out);
  return analysis.factors != nullptr;
}

// The table's entry for a method that takes the very same arguments.
template <auto method, class... Args>
weft_status forward(weft_context* context, Args... args) {
  return guarded([&] { return (self(context).*method)(args...); });
}

template <auto method, class... Args>
void release(weft_context* context, Args... args) {
  (self(context).*method)(args...);
}

void add_devices(weft_plugin& table) {
  table.last_error = [] { return last_error != nullptr ? last_error->c_str() : ""; };
  table.probe = [](std::uint32_t* count) {
    return guarded([&] {
      if (probed == nullptr) probed = new Probed{make_backend(), {}};
      probed->devices = probed->backend->probe();
      *count = static_cast<std::uint32_t>(probed->devices.size());
    });
  };
  table.describe = [](std::uint32_t device, weft_device_info* info) {
    return guarded([&] { fill_known(probed->devices.at(device), info); });
  };
  table.open = [](std::uint32_t device, weft_context** out) {
    return guarded(
        [&] { *out = reinterpret_cast<weft_context*>(probed->backend->open(device).release()); });
  };
  table.close = [](weft_context* c) { delete &self(c); };
}

void add_memory(weft_plugin& table) {
  table.allocate = [](weft_context* c, weft_stream* s, std::uint64_t bytes, weft_buffer** out) {
    return guarded([&] { *out = self(c).allocate(s, bytes); });
  };
  table.free = release<&Context::free>;
  table.write = forward<&Context::write>;
  table.read = forward<&Context::read>;
  table.copy = forward<&Context::copy>;
  table.fill = forward<&Context::fill>;
  table.copy_peer = [](weft_context* c, weft_stream* s, weft_address to, weft_context* source,
                       weft_address from, std::uint64_t bytes) {
    return guarded([&] { return self(c).copy_peer(s, to, self(source), from, bytes); });
  };
}

void add_ordering(weft_plugin& table) {
  table.create_stream = [](weft_context* c, weft_stream** out) {
    return guarded([&] { *out = self(c).create_stream(); });
  };
  table.destroy_stream = release<&Context::destroy_stream>;
  table.synchronize_stream = forward<&Context::synchronize_stream>;
  table.record_event = [](weft_context* c, weft_stream* s, weft_event** out) {
    return guarded([&] { *out = self(c).record_event(s); });
  };
  table.destroy_event = release<&Context::destroy_event>;
  table.wait_event = forward<&Context::wait_event>;
  table.synchronize_event = forward<&Context::synchronize_event>;
  table.elapsed_seconds = [](weft_context* c, weft_event* from, weft_event* to, double* out) {
    return guarded([&] { *out = self(c).elapsed_seconds(from, to); });
  };
}

void add_kernels(weft_plugin& table) {
  table.host_pointer = [](weft_context* c, weft_buffer* buffer, void** out) {
    return guarded([&] { *out = self(c).host_pointer(buffer); });
  };
  table.run_native = [](weft_context* c, weft_stream* s, const weft_task* task) {
    return guarded([&] { self(c).run_native(s, current(task)); });
  };
  table.build_kernel = [](weft_context* c, const weft_source* source, weft_kernel** out,
                          std::uint32_t* max_size) {
    return guarded([&] { return give(self(c).build_kernel(current(source)), out, max_size); });
  };
  table.destroy_kernel = release<&Context::destroy_kernel>;
  table.launch = [](weft_context* c, weft_stream* s, weft_kernel* kernel, const weft_launch* how) {
    return guarded([&] { self(c).launch(s, kernel, current(how)); });
  };
  table.compiler_identity = [](weft_context* c, weft_sink sink) {
    return guarded([&] { return give(self(c).compiler_identity(), sink); });
  };
  table.save_kernel = [](weft_context* c, weft_kernel* kernel, weft_sink sink) {
    return guarded([&] { return give(self(c).save_kernel(kernel), sink); });
  };
  table.load_kernel = [](weft_context* c, const weft_source* source, const char* binary,
                         std::uint64_t bytes, weft_kernel** out, std::uint32_t* max_size) {
    return guarded(
        [&] { return give(self(c).load_kernel(current(source), {binary, bytes}), out, max_size); });
  };
  table.generated_source = [](weft_context* c, const weft_source* source, weft_sink sink) {
    return guarded([&] { return give(self(c).generated_source(current(source)), sink); });
  };
  table.weigh_kernel = [](weft_context* c, const weft_source* source, std::uint32_t hints,
                          weft_kernel_worth* out) {
    return guarded([&] {
      const auto worth = self(c).weigh_kernel(current(source), hints);
      if (worth) fill_known(*worth, out);
      return worth.has_value();
    });
  };
  table.run_compiled = [](weft_context* c, weft_stream* s, weft_kernel* kernel,
                          const weft_launch* how) {
    return guarded([&] { return self(c).run_compiled(s, kernel, current(how)); });
  };
}

void add_native_handles(weft_plugin& table) {
  table.import_buffer = [](weft_context* c, void* native, std::uint64_t bytes, weft_buffer** out) {
    return guarded([&] { return give(self(c).import_buffer(native, bytes), out); });
  };
  table.export_buffer = [](weft_context* c, weft_buffer* buffer, void** out) {
    return guarded([&] { return give(self(c).export_buffer(buffer), out); });
  };
  table.import_stream = [](weft_context* c, void* native, weft_stream** out) {
    return guarded([&] { return give(self(c).import_stream(native), out); });
  };
  table.export_stream = [](weft_context* c, weft_stream* s, void** out) {
    return guarded([&] { return give(self(c).export_stream(s), out); });
  };
  table.export_context = [](weft_context* c, void** out) {
    return guarded([&] { return give(self(c).export_context(), out); });
  };
  table.allocate_exportable = [](weft_context* c, weft_stream* s, std::uint64_t bytes,
                                 weft_buffer** out) {
    return guarded([&] { return give(self(c).allocate_exportable(s, bytes), out); });
  };
  table.attach_thread = forward<&Context::attach_thread>;
}

void add_sparse(weft_plugin& table) {
  table.create_spmv_plan = [](weft_context* c, weft_stream* s, const weft_csr* matrix,
                              weft_spmv_plan** out) {
    return guarded([&] { return give(self(c).create_spmv_plan(s, current(matrix)), out); });
  };
  table.destroy_spmv_plan = release<&Context::destroy_spmv_plan>;
  table.spmv = [](weft_context* c, weft_stream* s, weft_spmv_plan* plan, const weft_spmv* product) {
    return guarded([&] { return self(c).spmv(s, plan, current(product)); });
  };
  table.spmv_and_run = [](weft_context* c, weft_stream* s, weft_spmv_plan* plan,
                          const weft_spmv* product, const weft_task* task, std::int64_t unit_rows) {
    return guarded(
        [&] { return self(c).spmv_and_run(s, plan, current(product), current(task), unit_rows); });
  };
  table.spmm = [](weft_context* c, weft_stream* s, weft_spmv_plan* plan, const weft_spmm* product,
                  const weft_task* task, std::int64_t unit_rows) {
    return guarded([&] {
      if (task == nullptr) return self(c).spmm(s, plan, current(product), nullptr, unit_rows);
      const weft_task whole_task = current(task);
      return self(c).spmm(s, plan, current(product), &whole_task, unit_rows);
    });
  };
}

void add_graphs(weft_plugin& table) {
  table.create_graph = [](weft_context* c, const weft_graph_node* given, std::uint32_t count,
                          weft_graph** out) {
    return guarded([&] {
      std::vector<weft_graph_node> nodes(given, given + count);
      std::vector<weft_launch> launches(count);
      for (std::uint32_t k = 0; k < count; ++k) {
        launches[k] = current(given[k].launch);
        nodes[k].launch = &launches[k];
      }
      return give(self(c).create_graph(nodes), out);
    });
  };
  table.destroy_graph = release<&Context::destroy_graph>;
  table.launch_graph = forward<&Context::launch_graph>;
}

void add_dense(weft_plugin& table) {
  table.gemm = [](weft_context* c, weft_stream* s, const weft_gemm* given) {
    return guarded([&] {
      weft_gemm product = current(given);
      const weft_dense a = current(product.a);
      const weft_dense x = current(product.x);
      const weft_dense y = current(product.y);
      product.a = &a;
      product.x = &x;
      product.y = &y;
      return self(c).gemm(s, product);
    });
  };
}

void add_direct_solvers(weft_plugin& table) {
  table.analyze_csr = [](weft_context* c, weft_stream* s, const weft_csr* matrix,
                         std::uint32_t kind, weft_analysis* out) {
    return guarded([&] { return give(self(c).analyze_csr(s, current(matrix), kind), out); });
  };
  table.analyze_dense = [](weft_context* c, weft_stream* s, const weft_dense* matrix,
                           std::uint32_t kind, weft_analysis* out) {
    return guarded([&] { return give(self(c).analyze_dense(s, current(matrix), kind), out); });
  };
  table.destroy_factors = release<&Context::destroy_factors>;
  table.factor = [](weft_context* c, weft_stream* s, weft_factors* factors, std::uint32_t* out) {
    return guarded([&] { return give(self(c).factor(s, factors), out); });
  };
  table.solve = forward<&Context::solve>;
  table.factor_with_shortcuts = [](weft_context* c, weft_stream* s, weft_factors* factors,
                                   std::uint32_t allowed, weft_factor_report* out) {
    return guarded([&] {
      const auto report = self(c).factor_with_shortcuts(s, factors, allowed);
      if (report) fill_known(*report, out);
      return report.has_value();
    });
  };
  table.solve_columns = [](weft_context* c, weft_stream* s, weft_factors* factors,
                           std::uint32_t operation, const weft_dense* x, const weft_dense* b) {
    return guarded(
        [&] { return self(c).solve_columns(s, factors, operation, current(x), current(b)); });
  };
}

}  // namespace

void log(int level, const std::string& message) {
  if (the_host != nullptr) the_host->log(level, message.c_str());
}

std::string cache_folder() {
  const auto ask = the_host != nullptr ? current(the_host).cache_folder : nullptr;
  return ask != nullptr ? ask() : "";
}

std::uint32_t thread_count() {
  const auto ask = the_host != nullptr ? current(the_host).thread_count : nullptr;
  return ask != nullptr ? ask() : 1;
}

const weft_plugin* detail::make_table(const weft_host* host,
                                      std::unique_ptr<backend::Backend> (*make)()) {
  the_host = host;
  make_backend = make;
  static const weft_plugin table = [] {
    weft_plugin filled{
        .size = sizeof(weft_plugin), .abi_version = WEFT_ABI_VERSION, .ir_version = ir::version};
    add_devices(filled);
    add_memory(filled);
    add_ordering(filled);
    add_kernels(filled);
    add_native_handles(filled);
    add_sparse(filled);
    add_direct_solvers(filled);
    add_graphs(filled);
    add_dense(filled);
    return filled;
  }();
  return &table;
}

}  // namespace weft::sdk
