#include "table_context.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

#include <atomic>
#include <utility>

namespace weft::backend {
namespace {

thread_local ThreadCalls thread_calls;

weft_sink sink_into(std::string& text) {
  return {&text, [](void* data, const char* bytes, std::uint64_t count) {
            static_cast<std::string*>(data)->append(bytes, count);
          }};
}

class TableContext final : public Context {
 public:
  TableContext(const weft_plugin& table, std::uint32_t device, std::string prefix, int generation)
      : table_(table), prefix_(std::move(prefix)), generation_(generation) {
    require_own_process();
    if (!check_status(table_, table_.open(device, &self_), prefix_)) missing();
  }

  ~TableContext() override { release(table_.close); }

  weft_buffer* allocate(weft_stream* stream, std::uint64_t bytes) override {
    return result<weft_buffer*>(table_.allocate, stream, bytes);
  }
  void free(weft_stream* stream, weft_buffer* buffer) noexcept override {
    release(table_.free, stream, buffer);
  }
  void write(weft_stream* stream, weft_address to, const void* from, std::uint64_t bytes) override {
    call(table_.write, stream, to, from, bytes);
  }
  void read(weft_stream* stream, void* to, weft_address from, std::uint64_t bytes) override {
    call(table_.read, stream, to, from, bytes);
  }
  void copy(weft_stream* stream, weft_address to, weft_address from, std::uint64_t bytes) override {
    call(table_.copy, stream, to, from, bytes);
  }
  void fill(weft_stream* stream, weft_address to, std::uint8_t byte, std::uint64_t bytes) override {
    call(table_.fill, stream, to, byte, bytes);
  }

  weft_stream* create_stream() override { return result<weft_stream*>(table_.create_stream); }
  void destroy_stream(weft_stream* stream) noexcept override {
    release(table_.destroy_stream, stream);
  }
  void synchronize_stream(weft_stream* stream) override { call(table_.synchronize_stream, stream); }

  weft_event* record_event(weft_stream* stream) override {
    return result<weft_event*>(table_.record_event, stream);
  }
  void destroy_event(weft_event* event) noexcept override { release(table_.destroy_event, event); }
  void wait_event(weft_stream* stream, weft_event* event) override {
    call(table_.wait_event, stream, event);
  }
  void synchronize_event(weft_event* event) override { call(table_.synchronize_event, event); }
  double elapsed_seconds(weft_event* from, weft_event* to) override {
    return result<double>(table_.elapsed_seconds, from, to);
  }

  void* host_pointer(weft_buffer* buffer) override {
    return result<void*>(table_.host_pointer, buffer);
  }
  void run_native(weft_stream* stream, const weft_task& task) override {
    call(table_.run_native, stream, &task);
  }

  BuiltKernel build_kernel(const weft_source& source) override {
    BuiltKernel built;
    call(table_.build_kernel, &source, &built.kernel, &built.max_group_size);
    return built;
  }
  void destroy_kernel(weft_kernel* kernel) noexcept override {
    release(table_.destroy_kernel, kernel);
  }
  void launch(weft_stream* stream, weft_kernel* kernel, const weft_launch& launch) override {
    call(table_.launch, stream, kernel, &launch);
  }

  std::optional<std::string> compiler_identity() override {
    return offered_text(table_.compiler_identity);
  }
  std::optional<std::string> save_kernel(weft_kernel* kernel) override {
    return offered_text(table_.save_kernel, kernel);
  }
  BuiltKernel load_kernel(const weft_source& source, std::string_view binary) override {
    BuiltKernel built;
    const bool loaded = offer(table_.load_kernel, &source, binary.data(), binary.size(),
                              &built.kernel, &built.max_group_size);
    return loaded ? built : BuiltKernel{};
  }
  std::optional<std::string> generated_source(const weft_source& source) override {
    return offered_text(table_.generated_source, &source);
  }

  bool copy_peer(weft_stream* stream, weft_address to, Context& source, weft_address from,
                 std::uint64_t bytes) override {
    return offer(table_.copy_peer, stream, to, static_cast<TableContext&>(source).self_, from,
                 bytes);
  }

  weft_buffer* import_buffer(void* native, std::uint64_t bytes) override {
    return offered<weft_buffer*>(table_.import_buffer, native, bytes).value_or(nullptr);
  }
  std::optional<void*> export_buffer(weft_buffer* buffer) override {
    return offered<void*>(table_.export_buffer, buffer);
  }
  weft_stream* import_stream(void* native) override {
    return offered<weft_stream*>(table_.import_stream, native).value_or(nullptr);
  }
  std::optional<void*> export_stream(weft_stream* stream) override {
    return offered<void*>(table_.export_stream, stream);
  }
  std::optional<void*> export_context() override { return offered<void*>(table_.export_context); }

  weft_spmv_plan* create_spmv_plan(weft_stream* stream, const weft_csr& matrix) override {
    return offered<weft_spmv_plan*>(table_.create_spmv_plan, stream, &matrix).value_or(nullptr);
  }
  void destroy_spmv_plan(weft_stream* stream, weft_spmv_plan* plan) noexcept override {
    release(table_.destroy_spmv_plan, stream, plan);
  }
  bool spmv(weft_stream* stream, weft_spmv_plan* plan, const weft_spmv& product) override {
    return offer(table_.spmv, stream, plan, &product);
  }

  weft_analysis analyze_csr(weft_stream* stream, const weft_csr& matrix,
                            std::uint32_t kind) override {
    return offered_analysis(table_.analyze_csr, stream, &matrix, kind);
  }
  weft_analysis analyze_dense(weft_stream* stream, const weft_dense& matrix,
                              std::uint32_t kind) override {
    return offered_analysis(table_.analyze_dense, stream, &matrix, kind);
  }
  void destroy_factors(weft_stream* stream, weft_factors* factors) noexcept override {
    release(table_.destroy_factors, stream, factors);
  }
  std::optional<std::uint32_t> factor(weft_stream* stream, weft_factors* factors) override {
    return offered<std::uint32_t>(table_.factor, stream, factors);
  }
  void solve(weft_stream* stream, weft_factors* factors, weft_address x, weft_address b) override {
    call(table_.solve, stream, factors, x, b);
  }

  bool spmv_and_run(weft_stream* stream, weft_spmv_plan* plan, const weft_spmv& product,
                    const weft_task& task, std::int64_t unit_rows) override {
    return offer(table_.spmv_and_run, stream, plan, &product, &task, unit_rows);
  }
  bool spmm(weft_stream* stream, weft_spmv_plan* plan, const weft_spmm& product,
            const weft_task* task, std::int64_t unit_rows) override {
    return offer(table_.spmm, stream, plan, &product, task, unit_rows);
  }

  weft_graph* create_graph(std::span<const weft_graph_node> nodes) override {
    return offered<weft_graph*>(table_.create_graph, nodes.data(),
                                static_cast<std::uint32_t>(nodes.size()))
        .value_or(nullptr);
  }
  void destroy_graph(weft_stream* stream, weft_graph* graph) noexcept override {
    release(table_.destroy_graph, stream, graph);
  }
  void launch_graph(weft_stream* stream, weft_graph* graph) override {
    call(table_.launch_graph, stream, graph);
  }

  bool gemm(weft_stream* stream, const weft_gemm& product) override {
    return offer(table_.gemm, stream, &product);
  }

  std::optional<weft_factor_report> factor_with_shortcuts(
      weft_stream* stream, weft_factors* factors, std::uint32_t allowed_shortcuts) override {
    if (table_.factor_with_shortcuts == nullptr)
      return Context::factor_with_shortcuts(stream, factors, allowed_shortcuts);
    weft_factor_report report{.size = sizeof(weft_factor_report)};
    if (!offer(table_.factor_with_shortcuts, stream, factors, allowed_shortcuts, &report))
      return {};
    return report;
  }
  bool solve_columns(weft_stream* stream, weft_factors* factors, std::uint32_t operation,
                     const weft_dense& x, const weft_dense& b) override {
    if (table_.solve_columns == nullptr)
      return Context::solve_columns(stream, factors, operation, x, b);
    return offer(table_.solve_columns, stream, factors, operation, &x, &b);
  }

  std::optional<weft_kernel_worth> weigh_kernel(const weft_source& source,
                                                std::uint32_t hints) override {
    weft_kernel_worth worth{.size = sizeof(weft_kernel_worth)};
    return offer(table_.weigh_kernel, &source, hints, &worth) ? std::optional(worth) : std::nullopt;
  }
  bool run_compiled(weft_stream* stream, weft_kernel* kernel, const weft_launch& launch) override {
    return offer(table_.run_compiled, stream, kernel, &launch);
  }

  weft_buffer* allocate_exportable(weft_stream* stream, std::uint64_t bytes) override {
    return offered<weft_buffer*>(table_.allocate_exportable, stream, bytes).value_or(nullptr);
  }
  void attach_thread() override { offer(table_.attach_thread); }

 private:
  [[nodiscard]] bool own_process() const {
    return generation_ < 0 || generation_ == fork_generation();
  }

  void require_own_process() const {
    if (own_process()) return;
    throw Error(ErrorCode::device_failed,
                prefix_ +
                    "its driver was started before a fork and cannot be used in the child "
                    "(fork first, exec a new program, or use the CPU)");
  }

  [[noreturn]] void missing() const {
    throw Error(ErrorCode::unsupported, prefix_ + "the plugin does not offer this operation");
  }

  // Calls a function that may be absent or decline.
  template <class Function, class... Args>
  bool offer(Function function, Args... args) {
    require_own_process();
    if (function == nullptr) return false;
    ThreadCalls& calls = thread_calls;
    if (calls.before_each != nullptr) calls.before_each();
    const weft_status status = function(self_, args...);
    if (status != WEFT_DECLINED) ++calls.accepted;
    return status == WEFT_OK || check_status(table_, status, prefix_);
  }

  template <class T, class Function, class... Args>
  std::optional<T> offered(Function function, Args... args) {
    T value{};
    return offer(function, args..., &value) ? std::optional<T>(value) : std::nullopt;
  }

  template <class Function, class... Args>
  std::optional<std::string> offered_text(Function function, Args... args) {
    std::string text;
    if (!offer(function, args..., sink_into(text))) return {};
    return text;
  }

  template <class Function, class... Args>
  weft_analysis offered_analysis(Function function, Args... args) {
    weft_analysis analysis{.size = sizeof(weft_analysis)};
    return offer(function, args..., &analysis) ? analysis : weft_analysis{};
  }

  template <class Function, class... Args>
  void call(Function function, Args... args) {
    if (!offer(function, args...)) missing();
  }

  template <class T, class Function, class... Args>
  T result(Function function, Args... args) {
    T value{};
    call(function, args..., &value);
    return value;
  }

  // After a fork the objects are the parent's, and so are left alone.
  template <class Function, class... Args>
  void release(Function function, Args... args) noexcept {
    ThreadCalls& calls = thread_calls;
    if (calls.before_each != nullptr) calls.before_each();
    if (function != nullptr && own_process()) function(self_, args...);
    ++calls.accepted;
  }

  const weft_plugin& table_;
  std::string prefix_;
  int generation_;
  weft_context* self_ = nullptr;
};

}  // namespace

int fork_generation() {
  static std::atomic<int> generation = 0;
#ifndef _WIN32
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
#endif
  return generation.load(std::memory_order_relaxed);
}

ThreadCalls& calls_of_this_thread() { return thread_calls; }

bool check_status(const weft_plugin& table, weft_status status, const std::string& prefix) {
  if (status <= WEFT_OK) return status == WEFT_OK;
  const char* text = table.last_error();
  const auto code =
      status <= WEFT_SYSTEM_FAILED ? static_cast<ErrorCode>(status) : ErrorCode::device_failed;
  throw Error(code, prefix + (text != nullptr && *text != '\0' ? text : "failed, with no reason"));
}

std::unique_ptr<Context> open_table_context(const weft_plugin& table, std::uint32_t device,
                                            std::string prefix, int generation) {
  return std::make_unique<TableContext>(table, device, std::move(prefix), generation);
}

}  // namespace weft::backend
