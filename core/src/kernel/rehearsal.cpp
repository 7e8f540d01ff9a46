#include "kernel/rehearsal.hpp"

#include <condition_variable>
#include <deque>
#include <thread>

#include "runtime/log.hpp"
#include "runtime/scoped_value.hpp"
#include "runtime/understudy.hpp"
#include "weft/runtime/backends.hpp"

namespace weft::detail {
namespace {

// Each compiler takes about 100 MB, and the script finds no more kernels at a time.
constexpr int most_compilers = 16;

}  // namespace

struct Rehearsal::State {
  State(DeviceState& where, std::function<void()> what) : device(where), script(std::move(what)) {}

  static State*& of_script() {
    thread_local State* state = nullptr;
    return state;
  }

  // The program's own thread mostly waits for a kernel that another is compiling.
  void start() noexcept {
    try {
      const int cores = std::min(weft::device("cpu").compute_units(), most_compilers);
      if (cores == 1) return;
      threads.emplace_back([this] { run_script(); });
      for (int k = 1; k < cores; ++k) threads.emplace_back([this] { compile(); });
    } catch (const std::exception& error) {
      log(WEFT_LOG_DEBUG, std::string("kernels are compiled in turn: ") + error.what());
    }
  }

  void run_script() {
    of_script() = this;
    try {
      const ScopedValue quiet(is_rehearsing(), true);
      const DeviceScope scope{Device(understudy_of(device))};
      script();
    } catch (const std::exception& error) {
      log(WEFT_LOG_DEBUG, std::string("the search for kernels ended early: ") + error.what());
    }
    change([&] { has_ended = true; });
    compile();
  }

  void compile() {
    while (const std::optional<KernelSource> source = next()) {
      try {
        cached_kernel(device, *source);
      } catch (const std::exception& error) {
        log(WEFT_LOG_DEBUG, source->label + ": " + error.what());  // Its launch will try again.
      }
    }
  }

  std::optional<KernelSource> next() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return has_ended || !waiting.empty(); });
    if (waiting.empty() || is_cancelled) return {};
    KernelSource source = std::move(waiting.front());
    waiting.pop_front();
    return source;
  }

  void change(const std::function<void()>& how) {
    const std::lock_guard lock(mutex);
    how();
    changed.notify_all();
  }

  DeviceState& device;
  std::function<void()> script;
  const int exceptions = std::uncaught_exceptions();
  bool has_started = false;
  std::vector<std::thread> threads;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<KernelSource> waiting;
  bool has_ended = false;
  bool is_cancelled = false;
};

Rehearsal::Rehearsal(Device device, std::function<void()> script) {
  DeviceState& state = device.weft_state();
  // A checked kernel has another trace.
  if (state.info.kind == WEFT_KIND_CPU || state.is_checked || is_rehearsing() || before_compiling())
    return;
  state_ = std::make_unique<State>(state, std::move(script));
  before_compiling() = [this](const DeviceState& compiler) {
    if (&compiler == &state_->device && !std::exchange(state_->has_started, true)) state_->start();
  };
}

Rehearsal::~Rehearsal() {
  if (!state_) return;
  before_compiling() = nullptr;
  if (std::uncaught_exceptions() > state_->exceptions)
    state_->change([&] { state_->is_cancelled = true; });
  for (std::thread& thread : state_->threads) thread.join();
}

void Rehearsal::compile_ahead(KernelSource source) {
  State& state = *State::of_script();
  source.is_ahead = true;
  state.change([&] { state.waiting.push_back(std::move(source)); });
}

}  // namespace weft::detail
