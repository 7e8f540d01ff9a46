// OpenBLAS has one number of threads for the whole process, and starts that many as it loads. So
// the plugin loads a private copy, in an environment that asks for one thread.

#include "blas/blas.hpp"

#ifdef __linux__
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <thread>

#include "blas/shared_calls.hpp"
#include "weft/sdk/export.hpp"

namespace weft::cpu {
namespace {

// What openblas_get_parallel gives for a build on POSIX threads. A serial build may lack its locks,
// and OpenMP's runtime does not survive a fork.
constexpr int built_on_pthreads = 1;

// A signal handler may call exit on the very thread that is in the library.
constexpr std::chrono::seconds longest_wait_at_exit{5};
// For work that has then been told to stop.
constexpr std::chrono::seconds longest_wait_for_stop{2};

// About as long as the shortest call takes.
constexpr std::chrono::microseconds blas_poll_time{100};

/// The threads in the libraries, and their process. The child of a fork that finds some of its
/// parent's would wait for their locks for ever.
struct alignas(8) BlasUsers {
  int process;
  int count;
};
constinit std::atomic<BlasUsers> blas_users{};
constinit std::atomic<bool> blas_is_closed = false;
constinit std::atomic<bool> blas_must_stop = false;

int this_process() {
#ifdef __linux__
  return getpid();
#else
  return 0;
#endif
}

bool change_blas_users(int change) {
  const int process = this_process();
  BlasUsers users = blas_users;
  do {
    if (users.count > 0 && users.process != process) return false;
  } while (!blas_users.compare_exchange_weak(users, {process, users.count + change}));
  return true;
}

std::string blas_setting() {
  const char* const given = std::getenv("WEFT_BLAS");
  return given != nullptr ? given : "";
}

// The user's choice of OpenBLAS's kernels holds here too.
std::vector<std::string> blas_environment() {
  std::vector<std::string> settings{"OPENBLAS_NUM_THREADS=1"};
  for (const std::string name : {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}) {
    if (const char* value = std::getenv(name.c_str())) settings.push_back(name + '=' + value);
  }
  return settings;
}

// OpenBLAS maps 128 MiB for each thread that calls it, and never returns where that is refused.
void require_unlimited_mappings() {
#ifdef __linux__
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY) continue;
    throw Error(ErrorCode::unavailable,
                "OpenBLAS may hang under a limit on address space (see ulimit -v and -d)");
  }
  constexpr char never_overcommits = '2';
  if (std::ifstream("/proc/sys/vm/overcommit_memory").get() == never_overcommits) {
    throw Error(ErrorCode::unavailable, "OpenBLAS may hang where vm.overcommit_memory is 2");
  }
#endif
}

// Never libblas.so.3, which may be the slow reference BLAS.
PrivateLibrary load_openblas(const PrivateLibraries& libraries) {
  const std::string named = blas_setting();
  if (!named.empty()) return libraries.load(named);
  try {
    return libraries.load("libopenblasp.so.0");  // Fedora's name for the build on POSIX threads.
  } catch (const Error&) {
    return libraries.load("libopenblas.so.0");
  }
}

// It has two for each thread that it was built for, and at least 50.
int buffers_of(const std::string& configuration) {
  constexpr std::string_view key = "MAX_THREADS=";
  const std::size_t at = configuration.find(key);
  const int threads =
      at == std::string::npos ? 0 : std::stoi(configuration.substr(at + key.size()));
  return std::max(2 * threads, 50);
}

void wait_for_blas_users(std::chrono::seconds longest) {
  const auto deadline = std::chrono::steady_clock::now() + longest;
  for (BlasUsers users = blas_users; users.count > 0 && users.process == this_process();
       users = blas_users) {
    if (std::chrono::steady_clock::now() > deadline) return;
    std::this_thread::sleep_for(blas_poll_time);
  }
}

void close_blas() {
  blas_is_closed = true;
  wait_for_blas_users(longest_wait_at_exit);
  blas_must_stop = true;
  wait_for_blas_users(longest_wait_for_stop);
}

struct LoadedBlas {
  Blas* blas = nullptr;
  std::string refusal;  // Of a library that the user named.
};

LoadedBlas load_blas() {
  const std::string named = blas_setting();
  if (named == "none") return {};
  try {
    require_unlimited_mappings();
    auto* const blas = new Blas;
    // This runs before the destructors of any library, which the oldest handler calls.
    std::atexit(close_blas);
    return {blas, ""};
  } catch (const Error& error) {
    const std::string reason = error.what();
    if (!named.empty()) {
      return {nullptr, "WEFT_BLAS is '" + named + "', but " + reason +
                           ": name an OpenBLAS that was built on POSIX threads, or none"};
    }
    sdk::log(WEFT_LOG_INFO, "dense products and factorisations go without a BLAS: " + reason);
    return {};
  }
}

// Core keeps a fork from coming while this static is made.
Blas* loaded_blas() {
  static const LoadedBlas* const loaded = new LoadedBlas(load_blas());
  if (!loaded->refusal.empty()) throw Error(ErrorCode::unavailable, loaded->refusal);
  return loaded->blas;
}

}  // namespace

Blas::Blas() : libraries_(blas_environment()) {
  const PrivateLibrary library = load_openblas(libraries_);
  const std::string configuration = library.require<const char*()>("openblas_get_config")();
  const auto has = [&](const char* word) { return configuration.find(word) != std::string::npos; };
  // With USE_TLS it keeps its buffers under a thread-specific key.
  if (library.require<int()>("openblas_get_parallel")() != built_on_pthreads ||
      has("USE64BITINT") || has("USE_TLS")) {
    throw Error(ErrorCode::unavailable, "this build does not suit Weft (" + configuration + ')');
  }

  for (std::size_t type = 0; type < type_letters.size(); ++type) {
    BlasRoutines& routines = routines_[type];
    const auto find = [&]<class Routine>(Routine*& routine, const std::string& name) {
      routine = library.require<Routine>(type_letters[type] + name + '_');
    };
    find(routines.gemv, "gemv");
    find(routines.gemm, "gemm");
    find(routines.trsm, "trsm");
    find(routines.trsv, "trsv");
    find(routines.getrf, "getrf");
    find(routines.getrs, "getrs");
    find(routines.laswp, "laswp");
    find(routines.potrf, "potrf");
  }
  if (weft_shim_table* shim = libraries_.shim()) share_blas_calls(*this, *shim);
  free_buffers_ = buffers_of(configuration);
  sdk::log(WEFT_LOG_INFO, "large dense products go to " + configuration);
}

void Blas::reserve_buffer() {
  while (free_buffers_.fetch_sub(1) <= 0) {
    ++free_buffers_;
    std::this_thread::sleep_for(blas_poll_time);
  }
}

BlasInUse::BlasInUse() : blas_(loaded_blas()) {
  if (blas_ == nullptr || !change_blas_users(1)) {
    blas_ = nullptr;
  } else if (blas_is_closed) {
    change_blas_users(-1);
    blas_ = nullptr;
  }
}

BlasInUse::~BlasInUse() {
  if (blas_ != nullptr) change_blas_users(-1);
}

bool BlasInUse::must_stop() { return blas_must_stop.load(std::memory_order_relaxed); }

}  // namespace weft::cpu
