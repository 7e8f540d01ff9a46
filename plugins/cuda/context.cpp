#include "context.hpp"

#include "common/context.hpp"
#include "direct/factors.hpp"
#include "direct/site.hpp"
#include "vendor.hpp"

namespace weft::cuda {
namespace {

class CudaContext final : public gpu::Context<Vendor> {
 public:
  using Context::Context;

  bool copy_peer(weft_stream* stream, weft_address to, backend::Context& source, weft_address from,
                 std::uint64_t bytes) override {
    auto& peer = static_cast<CudaContext&>(source);
    {
      const Current current(peer.device_);
      peer.allocator_.share_with(device_);
    }
    call("copy between devices", &Driver::cuMemcpyPeerAsync, pointer(to), device_.context,
         pointer(from), peer.device_.context, bytes, native(stream));
    return true;
  }

  weft_stream* import_stream(void* handle) override {
    auto* const stream = static_cast<CUstream>(handle);
    if (stream == CU_STREAM_PER_THREAD) {
      throw Error(ErrorCode::invalid_argument,
                  "cannot borrow cudaStreamPerThread, which is another stream in each thread "
                  "(create a stream, or borrow the null stream)");
    }
    CUcontext context = nullptr;
    call("look up the stream", &Driver::cuStreamGetCtx, stream, &context);
    if (context != device_.context) {
      throw Error(ErrorCode::invalid_argument,
                  "cannot borrow a stream of another device or context (create it in this "
                  "device's primary context)");
    }
    return new weft_stream{stream, false};
  }

  std::optional<void*> export_context() override { return device_.context; }

  weft_buffer* allocate_exportable(weft_stream* stream, std::uint64_t bytes) override {
    const Current current(device_);
    return new weft_buffer{allocator_.allocate(native(stream), bytes, false), true};
  }

  // As the CUDA runtime does at a thread's first call.
  void attach_thread() override {
    CUcontext current = nullptr;
    driver_.check(driver_.cuCtxGetCurrent(&current), "look up the thread's context");
    if (current != nullptr) return;
    driver_.check(driver_.cuCtxPushCurrent(device_.context), "use the device's context");
  }

  weft_analysis analyze_csr(weft_stream* stream, const weft_csr& matrix,
                            std::uint32_t kind) override {
    const Current current(device_);
    return analyze_by_cudss({device_, allocator_, native(stream)}, matrix, kind);
  }

  weft_analysis analyze_dense(weft_stream* stream, const weft_dense& matrix,
                              std::uint32_t kind) override {
    const Current current(device_);
    return analyze_by_cusolver({device_, allocator_, native(stream)}, matrix, kind);
  }

  void destroy_factors(weft_stream* /*stream*/, weft_factors* factors) noexcept override {
    const Current current(device_, std::nothrow);
    delete factors;
  }

  std::optional<std::uint32_t> factor(weft_stream* /*stream*/, weft_factors* factors) override {
    const Current current(device_);
    return factors->factor();
  }

  void solve(weft_stream* /*stream*/, weft_factors* factors, weft_address x,
             weft_address b) override {
    const Current current(device_);
    factors->solve(x, b);
  }

  std::optional<weft_factor_report> factor_with_shortcuts(
      weft_stream* /*stream*/, weft_factors* factors, std::uint32_t allowed_shortcuts) override {
    const Current current(device_);
    return factors->factor_with_shortcuts(allowed_shortcuts);
  }

  bool solve_columns(weft_stream* /*stream*/, weft_factors* factors, std::uint32_t operation,
                     const weft_dense& x, const weft_dense& b) override {
    const Current current(device_);
    return factors->solve_columns(operation, x, b);
  }

  weft_graph* create_graph(std::span<const weft_graph_node> nodes) override {
    if (driver_.cuGraphAddKernelNode == nullptr) return nullptr;
    const Current current(device_);
    CUgraph graph = nullptr;
    driver_.check(driver_.cuGraphCreate(&graph, 0), "create a graph");
    const std::unique_ptr<CUgraph_st, decltype(Driver::cuGraphDestroy)> owner(
        graph, driver_.cuGraphDestroy);
    CUgraphNode last = nullptr;
    for (const auto& [kernel, launch] : nodes)
      last = as_kernel(kernel)->add_to(graph, last, *launch);
    CUgraphExec ready = nullptr;
    driver_.check(driver_.cuGraphInstantiateWithFlags(&ready, graph, 0), "prepare a graph");
    return reinterpret_cast<weft_graph*>(ready);
  }

  void destroy_graph(weft_stream* /*stream*/, weft_graph* graph) noexcept override {
    release([&] { attempt(&Driver::cuGraphExecDestroy, reinterpret_cast<CUgraphExec>(graph)); });
  }

  void launch_graph(weft_stream* stream, weft_graph* graph) override {
    call("launch a graph", &Driver::cuGraphLaunch, reinterpret_cast<CUgraphExec>(graph),
         native(stream));
  }
};

}  // namespace

std::unique_ptr<backend::Context> open_context(const Driver& driver, const Nvrtc& nvrtc,
                                               int ordinal) {
  return std::make_unique<CudaContext>(driver, Compiler(nvrtc, architecture_of(driver, ordinal)),
                                       ordinal);
}

}  // namespace weft::cuda
