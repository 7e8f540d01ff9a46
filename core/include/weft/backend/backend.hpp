#pragma once

// The plugin ABI as C++ classes. A plugin derives from both; core calls plugins through both.
// Each method has the contract of the function with its name in abi.h, and fails by throwing Error.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/backend/abi.h"
#include "weft/error.hpp"

namespace weft::backend {

struct BuiltKernel {
  weft_kernel* kernel = nullptr;
  std::uint32_t max_group_size = 0;
};

/// One open device. The optional methods decline by default: null, false or no value.
class Context {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  virtual weft_buffer* allocate(weft_stream* stream, std::uint64_t bytes) = 0;
  virtual void free(weft_stream* stream, weft_buffer* buffer) noexcept = 0;
  virtual void write(weft_stream* stream, weft_address to, const void* from,
                     std::uint64_t bytes) = 0;
  virtual void read(weft_stream* stream, void* to, weft_address from, std::uint64_t bytes) = 0;
  virtual void copy(weft_stream* stream, weft_address to, weft_address from,
                    std::uint64_t bytes) = 0;
  virtual void fill(weft_stream* stream, weft_address to, std::uint8_t byte,
                    std::uint64_t bytes) = 0;

  virtual weft_stream* create_stream() = 0;
  virtual void destroy_stream(weft_stream* stream) noexcept = 0;
  virtual void synchronize_stream(weft_stream* stream) = 0;

  virtual weft_event* record_event(weft_stream* stream) = 0;
  virtual void destroy_event(weft_event* event) noexcept = 0;
  virtual void wait_event(weft_stream* stream, weft_event* event) = 0;
  virtual void synchronize_event(weft_event* event) = 0;
  virtual double elapsed_seconds(weft_event* from, weft_event* to) = 0;

  // Required of a native device.
  virtual void* host_pointer(weft_buffer* buffer);
  virtual void run_native(weft_stream* stream, const weft_task& task);

  // Required of any other device.
  virtual BuiltKernel build_kernel(const weft_source& source);
  virtual void destroy_kernel(weft_kernel* /*kernel*/) noexcept {}
  virtual void launch(weft_stream* stream, weft_kernel* kernel, const weft_launch& launch);

  // Optional: the disk cache, and showing the generated code.
  virtual std::optional<std::string> compiler_identity() { return {}; }
  virtual std::optional<std::string> save_kernel(weft_kernel* /*kernel*/) { return {}; }
  virtual BuiltKernel load_kernel(const weft_source& /*source*/, std::string_view /*binary*/) {
    return {};
  }
  virtual std::optional<std::string> generated_source(const weft_source& /*source*/) { return {}; }

  // Optional: `source` is a Context of the same Backend.
  virtual bool copy_peer(weft_stream* /*stream*/, weft_address /*to*/, Context& /*source*/,
                         weft_address /*from*/, std::uint64_t /*bytes*/) {
    return false;
  }

  // Optional: the vendor's own objects.
  virtual weft_buffer* import_buffer(void* /*native*/, std::uint64_t /*bytes*/) { return nullptr; }
  virtual std::optional<void*> export_buffer(weft_buffer* /*buffer*/) { return {}; }
  virtual weft_stream* import_stream(void* /*native*/) { return nullptr; }
  virtual std::optional<void*> export_stream(weft_stream* /*stream*/) { return {}; }
  virtual std::optional<void*> export_context() { return {}; }

  // Optional: sparse operations.
  virtual weft_spmv_plan* create_spmv_plan(weft_stream* /*stream*/, const weft_csr& /*matrix*/) {
    return nullptr;
  }
  virtual void destroy_spmv_plan(weft_stream* /*stream*/, weft_spmv_plan* /*plan*/) noexcept {}
  virtual bool spmv(weft_stream* /*stream*/, weft_spmv_plan* /*plan*/,
                    const weft_spmv& /*product*/) {
    return false;
  }

  // Optional: direct solvers. An analysis declines by giving no factors.
  virtual weft_analysis analyze_csr(weft_stream* /*stream*/, const weft_csr& /*matrix*/,
                                    std::uint32_t /*kind*/) {
    return {};
  }
  virtual weft_analysis analyze_dense(weft_stream* /*stream*/, const weft_dense& /*matrix*/,
                                      std::uint32_t /*kind*/) {
    return {};
  }
  virtual void destroy_factors(weft_stream* /*stream*/, weft_factors* /*factors*/) noexcept {}
  virtual std::optional<std::uint32_t> factor(weft_stream* /*stream*/, weft_factors* /*factors*/) {
    return {};
  }
  virtual void solve(weft_stream* stream, weft_factors* factors, weft_address x, weft_address b);

  // Optional: a product and host code in one pass.
  virtual bool spmv_and_run(weft_stream* /*stream*/, weft_spmv_plan* /*plan*/,
                            const weft_spmv& /*product*/, const weft_task& /*task*/,
                            std::int64_t /*unit_rows*/) {
    return false;
  }

  // Optional: graphs.
  virtual weft_graph* create_graph(std::span<const weft_graph_node> /*nodes*/) { return nullptr; }
  virtual void destroy_graph(weft_stream* /*stream*/, weft_graph* /*graph*/) noexcept {}
  virtual void launch_graph(weft_stream* stream, weft_graph* graph);

  // Optional: a product with several columns. The task may be null.
  virtual bool spmm(weft_stream* /*stream*/, weft_spmv_plan* /*plan*/, const weft_spmm& /*product*/,
                    const weft_task* /*task*/, std::int64_t /*unit_rows*/) {
    return false;
  }

  // Optional: dense products.
  virtual bool gemm(weft_stream* /*stream*/, const weft_gemm& /*product*/) { return false; }

  // Optional: more for direct solvers. By default they do what `factor` and `solve` can.
  virtual std::optional<weft_factor_report> factor_with_shortcuts(weft_stream* stream,
                                                                  weft_factors* factors,
                                                                  std::uint32_t allowed_shortcuts);
  virtual bool solve_columns(weft_stream* stream, weft_factors* factors, std::uint32_t operation,
                             const weft_dense& x, const weft_dense& b);

  // Optional: for a native device that also builds kernels.
  virtual std::optional<weft_kernel_worth> weigh_kernel(const weft_source& /*source*/,
                                                        std::uint32_t /*hints*/) {
    return {};
  }
  virtual bool run_compiled(weft_stream* /*stream*/, weft_kernel* /*kernel*/,
                            const weft_launch& /*launch*/) {
    return false;
  }

  // Optional: for libraries that are handed the device's memory.
  virtual weft_buffer* allocate_exportable(weft_stream* /*stream*/, std::uint64_t /*bytes*/) {
    return nullptr;
  }
  virtual void attach_thread() {}
};

/// One plugin. Its constructor touches no driver.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Starts the driver and describes its devices. Throws Error(unavailable) with the reason.
  virtual std::vector<weft_device_info> probe() = 0;

  virtual std::unique_ptr<Context> open(std::uint32_t device) = 0;
};

/// Sets the name of a device, cut to fit.
void set_name(weft_device_info& info, std::string_view name);

}  // namespace weft::backend
