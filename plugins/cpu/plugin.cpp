// The host's processor as a device. Every call has done its work when it returns, so a stream holds
// nothing and an event is the time at which it was recorded.

#include <chrono>

#include "backend/usable_memory.hpp"
#include "blas/gemm.hpp"
#include "compiler/kernels.hpp"
#include "direct/eigen.hpp"
#include "direct/factors.hpp"
#include "machine.hpp"
#include "memory.hpp"
#include "spmv/plan.hpp"
#include "thread_pool.hpp"
#include "weft/sdk/export.hpp"

struct weft_stream {};

struct weft_event {
  std::chrono::steady_clock::time_point time;
};

namespace weft::cpu {
namespace {

class CpuContext final : public backend::Context {
 public:
  weft_buffer* allocate(weft_stream* /*stream*/, std::uint64_t bytes) override {
    Block block(bytes);
    return new weft_buffer{block.as<std::byte>(), std::move(block)};
  }
  void free(weft_stream* /*stream*/, weft_buffer* buffer) noexcept override { delete buffer; }
  void write(weft_stream* /*stream*/, weft_address to, const void* from,
             std::uint64_t bytes) override {
    copy_bytes(pointer_to(to), from, bytes);
  }
  void read(weft_stream* /*stream*/, void* to, weft_address from, std::uint64_t bytes) override {
    copy_bytes(to, pointer_to(from), bytes);
  }
  void copy(weft_stream* /*stream*/, weft_address to, weft_address from,
            std::uint64_t bytes) override {
    copy_bytes(pointer_to(to), pointer_to(from), bytes);
  }
  void fill(weft_stream* /*stream*/, weft_address to, std::uint8_t byte,
            std::uint64_t bytes) override {
    fill_bytes(pointer_to(to), byte, bytes);
  }

  weft_stream* create_stream() override { return new weft_stream; }
  void destroy_stream(weft_stream* stream) noexcept override { delete stream; }
  void synchronize_stream(weft_stream* /*stream*/) override {}

  weft_event* record_event(weft_stream* /*stream*/) override {
    return new weft_event{std::chrono::steady_clock::now()};
  }
  void destroy_event(weft_event* event) noexcept override { delete event; }
  void wait_event(weft_stream* /*stream*/, weft_event* /*event*/) override {}
  void synchronize_event(weft_event* /*event*/) override {}
  double elapsed_seconds(weft_event* from, weft_event* to) override {
    return std::chrono::duration<double>(to->time - from->time).count();
  }

  void* host_pointer(weft_buffer* buffer) override { return buffer->data; }
  void run_native(weft_stream* /*stream*/, const weft_task& task) override { run_on_pool(task); }

  std::optional<weft_kernel_worth> weigh_kernel(const weft_source& source,
                                                std::uint32_t hints) override {
    return spmd::weigh_kernel(source, hints);
  }
  backend::BuiltKernel build_kernel(const weft_source& source) override {
    return {spmd::build_kernel(source), UINT32_MAX};
  }
  backend::BuiltKernel load_kernel(const weft_source& source, std::string_view binary) override {
    return {spmd::load_kernel(source, binary), UINT32_MAX};
  }
  void destroy_kernel(weft_kernel* kernel) noexcept override { delete kernel; }
  std::optional<std::string> compiler_identity() override { return spmd::compiler_identity(); }
  std::optional<std::string> save_kernel(weft_kernel* kernel) override { return kernel->object; }
  std::optional<std::string> generated_source(const weft_source& source) override {
    return spmd::generated_source(source);
  }
  bool run_compiled(weft_stream* /*stream*/, weft_kernel* kernel,
                    const weft_launch& launch) override {
    return spmd::run_compiled(*kernel, launch);
  }

  weft_buffer* import_buffer(void* native, std::uint64_t /*bytes*/) override {
    return new weft_buffer{static_cast<std::byte*>(native), {}};
  }
  std::optional<void*> export_buffer(weft_buffer* buffer) override { return buffer->data; }
  weft_stream* import_stream(void* native) override {
    if (native == nullptr) return create_stream();
    throw Error(ErrorCode::invalid_argument,
                "the processor has no streams of its own to import (pass a null pointer)");
  }
  std::optional<void*> export_stream(weft_stream* /*stream*/) override { return nullptr; }
  std::optional<void*> export_context() override { return nullptr; }

  weft_spmv_plan* create_spmv_plan(weft_stream* /*stream*/, const weft_csr& matrix) override {
    return make_spmv_plan(matrix).release();
  }
  void destroy_spmv_plan(weft_stream* /*stream*/, weft_spmv_plan* plan) noexcept override {
    delete plan;
  }
  bool spmv(weft_stream* /*stream*/, weft_spmv_plan* plan, const weft_spmv& product) override {
    if (product.operation != WEFT_PLAIN) return false;
    plan->multiply(product);
    return true;
  }
  bool spmv_and_run(weft_stream* /*stream*/, weft_spmv_plan* plan, const weft_spmv& product,
                    const weft_task& task, std::int64_t unit_rows) override {
    if (product.operation != WEFT_PLAIN) return false;
    plan->multiply(product, &task, unit_rows);
    return true;
  }
  bool spmm(weft_stream* /*stream*/, weft_spmv_plan* plan, const weft_spmm& product,
            const weft_task* task, std::int64_t unit_rows) override {
    if (product.operation != WEFT_PLAIN) return false;
    plan->multiply(product, task, unit_rows);
    return true;
  }

  weft_analysis analyze_csr(weft_stream* /*stream*/, const weft_csr& matrix,
                            std::uint32_t kind) override {
    return analyze(matrix, kind);
  }
  weft_analysis analyze_dense(weft_stream* /*stream*/, const weft_dense& matrix,
                              std::uint32_t kind) override {
    return analyze(matrix, kind);
  }
  void destroy_factors(weft_stream* /*stream*/, weft_factors* factors) noexcept override {
    delete factors;
  }
  std::optional<std::uint32_t> factor(weft_stream* /*stream*/, weft_factors* factors) override {
    return factors->factor();
  }
  void solve(weft_stream* /*stream*/, weft_factors* factors, weft_address x,
             weft_address b) override {
    factors->solve(x, b);
  }
  std::optional<weft_factor_report> factor_with_shortcuts(
      weft_stream* /*stream*/, weft_factors* factors, std::uint32_t allowed_shortcuts) override {
    return factors->factor_with_shortcuts(allowed_shortcuts);
  }
  bool solve_columns(weft_stream* /*stream*/, weft_factors* factors, std::uint32_t operation,
                     const weft_dense& x, const weft_dense& b) override {
    return factors->solve_columns(operation, x, b);
  }

  bool gemm(weft_stream* /*stream*/, const weft_gemm& product) override {
    return multiply_by_blas(product);
  }
};

class CpuBackend final : public backend::Backend {
 public:
  std::vector<weft_device_info> probe() override {
    prepare_eigen();
    weft_device_info info{.size = sizeof(weft_device_info),
                          .kind = WEFT_KIND_CPU,
                          .priority = WEFT_PRIORITY_NATIVE_CPU,
                          .flags = WEFT_DEVICE_NATIVE | WEFT_DEVICE_FP64 | WEFT_DEVICE_ATOMIC64 |
                                   WEFT_DEVICE_FORK_SAFE,
                          .memory_bytes = backend::usable_memory_bytes(),
                          .max_allocation_bytes = backend::usable_memory_bytes(),
                          .compute_units = static_cast<std::uint32_t>(pool_size()),
                          .subgroup_width = 1};
    backend::set_name(info, processor_name());
    return {info};
  }

  std::unique_ptr<backend::Context> open(std::uint32_t /*device*/) override {
    return std::make_unique<CpuContext>();
  }
};

}  // namespace
}  // namespace weft::cpu

WEFT_EXPORT_BACKEND(weft::cpu::CpuBackend)
