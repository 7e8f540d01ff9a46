// Which form of a kernel runs, and how the compiler gets on with the rest of a process.

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <fstream>
#include <thread>

#include "backend/vector_bits.hpp"
#include "support/forks.hpp"
#include "support/process_state.hpp"
#include "weft/runtime/backends.hpp"
#include "weft/weft.hpp"

namespace weft::test {
namespace {

constexpr std::int64_t many = 20'000;

// A new kernel for each `factor`, with a loop that gains from lanes.
template <int factor>
bool sums_are_right(Place place = device("cpu"), std::int64_t n = many) {
  auto sums = zeros<double>(place, n);
  parallel_for(
      n,
      [](auto i, auto terms, auto to) {
        auto sum = var(i, 0.0);
        for (auto k : range(0, terms)) sum += (factor * cast<double>(i) + k) / 2;
        to[i] = sum;
      },
      9, sums);
  const std::vector<double> found = to_host(sums);
  for (std::int64_t i = 0; i < n; ++i) {
    if (found[i] != 4.5 * factor * static_cast<double>(i) + 18) return false;
  }
  return true;
}

std::int64_t kernels_built() { return counters().kernels_compiled + counters().kernels_loaded; }

void forbid_executable_memory() {
  const std::uint32_t protection = offsetof(seccomp_data, args) + 2 * sizeof(std::uint64_t);
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
                         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, protection),
                         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(rules), rules};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

bool hiprtc_compiles(void* library) {
  const auto create =
      reinterpret_cast<int (*)(void**, const char*, const char*, int, void*, void*)>(
          dlsym(library, "hiprtcCreateProgram"));
  const auto compile =
      reinterpret_cast<int (*)(void*, int, const char**)>(dlsym(library, "hiprtcCompileProgram"));
  const auto destroy = reinterpret_cast<int (*)(void**)>(dlsym(library, "hiprtcDestroyProgram"));
  void* program = nullptr;
  const char* source = "extern \"C\" __global__ void twice(double* x) { *x *= 2; }";
  const char* option = "--offload-arch=gfx90a";
  return create(&program, source, "twice.cu", 0, nullptr, nullptr) == 0 &&
         compile(program, 1, &option) == 0 && destroy(&program) == 0;
}

std::string cache_in(const ScratchFolder& folder) {
  return "WEFT_CACHE_DIR=" + folder.path().string();
}

void check_with_empty_cache(const std::string& name, std::vector<std::string> environment = {}) {
  const ScratchFolder folder;
  environment.push_back(cache_in(folder));
  check_alone(name, environment);
}

}  // namespace

TEST_SUITE("alone") {
  TEST_CASE("needs no compiler") {
    CHECK(sums_are_right<1>(device("cpu"), 100));
    auto x = full(1'000'000, 1.0);
    x += 2 * x;
    CHECK(sum(x) == 3e6);
    Solver solver(poisson3d<double>(40));
    auto solution = zeros<double>(64'000);
    CHECK(solver.solve(full(64'000, 1.0), solution).converged);
    // Lanes would only gather from rows of unequal length.
    const auto a = poisson3d<double>(40);
    const auto row_sum = [](auto row, auto matrix, auto to) {
      auto total = var(row, 0.0);
      for (auto k : matrix.row(row)) total += abs(matrix.values()[k]);
      to[row] = total;
    };
    parallel_for(a.rows(), row_sum, a, solution);
    CHECK(sum(solution) == 6 * 64'000 + 6 * 39 * 1600);
    CHECK(kernels_built() == 0);
    CHECK_FALSE(is_mapped("libweft-compiler"));
  }

  TEST_CASE("compiles") {
    const auto handlers = signal_handlers();
    for (int run = 0; run < 2; ++run) CHECK(sums_are_right<1>());
    CHECK(counters().kernels_compiled == 1);
    CHECK(signal_handlers() == handlers);
    CHECK(dlsym(RTLD_DEFAULT, "LLVMContextCreate") == nullptr);
  }

  TEST_CASE("loads") {
    CHECK(sums_are_right<1>());
    CHECK(counters().kernels_compiled == 0);
    CHECK(counters().kernels_loaded == 1);
  }

  TEST_CASE("stays native") {
    CHECK(sums_are_right<1>());
    CHECK(kernels_built() == 0);
  }

  TEST_CASE("has no executable memory") {
    forbid_executable_memory();
    CHECK(sums_are_right<1>());
    CHECK(kernels_built() == 0);
    CHECK_CONTAINS(compiler_status(device("cpu")).value_or(CompilerStatus()).text,
                   "forbids executable memory");
  }

  // Any inactive lane would divide by zero.
  TEST_CASE("traps exceptions") {
    auto x = zeros<double>(many);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    parallel_for(
        many, [](auto i, auto y) { when(i % 3 != 0, [&] { y[i] = exp(1.0 / (i % 3)); }); }, x);
    CHECK(to_host(x)[2] == std::exp(0.5));
  }

  TEST_CASE("compiles on many threads and in children") {
    const int children = can_fork_beside_threads() ? 6 : 0;
    std::atomic<int> wrong = 0;
    {
      std::vector<std::jthread> threads;
      [&]<int... k>(std::integer_sequence<int, k...>) {
        (threads.emplace_back(
             [&] { wrong += !sums_are_right<k / 2>() || !sums_are_right<4 + k % 2>(); }),
         ...);
      }(std::make_integer_sequence<int, 8>());
      for (int child = 0; child < children; ++child) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5 * child));
        if (fork() != 0) continue;
        alarm(100);
        _exit(sums_are_right<0>() && sums_are_right<7>() && kernels_built() >= 2 ? 0 : 1);
      }
    }
    for (int status = 0; wait(&status) > 0;) wrong += status != 0;
    CHECK(wrong == 0);
    CHECK(kernels_built() == 6);
  }

  TEST_CASE("compiles on a small stack") {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::max<std::size_t>(PTHREAD_STACK_MIN, 64 << 10));
    pthread_t thread{};
    const auto work = [](void* /*unused*/) -> void* {
      CHECK(sums_are_right<1>());
      return nullptr;
    };
    REQUIRE(pthread_create(&thread, &attributes, work, nullptr) == 0);
    pthread_join(thread, nullptr);
    CHECK(kernels_built() == 1);
  }

  TEST_CASE("compiles while it exits") {
    std::atexit([] {
      if (!sums_are_right<2>() || kernels_built() != 2) _exit(1);
    });
    CHECK(sums_are_right<1>());
  }

  TEST_CASE("takes turns with OpenCL") {
    CHECK(sums_are_right<1>());
    CHECK(sums_are_right<2>(device("opencl")));
    CHECK(sums_are_right<3>());
    CHECK(sums_are_right<4>(device("opencl")));
    CHECK(counters().kernels_compiled == 4);
  }

  TEST_CASE("takes turns with hipRTC") {
    void* library = dlopen(std::getenv("HIPRTC"), RTLD_NOW | RTLD_GLOBAL);
    REQUIRE(library != nullptr);
    CHECK(hiprtc_compiles(library));
    CHECK(sums_are_right<1>());
    CHECK(hiprtc_compiles(library));
    CHECK(sums_are_right<2>());
    CHECK(counters().kernels_compiled == 2);
  }
}

TEST_SUITE("process") {
  TEST_CASE("small launches, streams and solves never open the compiler") {
    check_with_empty_cache("needs no compiler");
  }

  TEST_CASE("a kernel is compiled once, and again where its entry in the cache is damaged") {
    const ScratchFolder folder;
    check_alone("compiles", {cache_in(folder)});
    check_alone("loads", {cache_in(folder)});
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      if (entry.path().extension() != ".kernel") continue;
      std::fstream(entry.path(), std::ios::in | std::ios::out).seekp(-600, std::ios::end)
          << "damage";
    }
    check_alone("compiles", {cache_in(folder)});
    check_alone("loads", {cache_in(folder)});
    const std::string other_width = backend::processor_vector_bits() == 512 ? "256" : "512";
    check_alone("compiles", {cache_in(folder), "WEFT_CPU_VECTOR_BITS=" + other_width});
  }

  TEST_CASE("the native form runs on request, and where compiled code cannot") {
    check_with_empty_cache("stays native", {"WEFT_CPU_CODE=native"});
    check_with_empty_cache("has no executable memory");
    check_with_empty_cache("traps exceptions");
    CHECK_CONTAINS(run_alone("has no executable memory", {"WEFT_CPU_CODE=compiled"}).out,
                   "WEFT_CPU_CODE is compiled, but");
  }

  TEST_CASE("a plugin without its compiler runs the native form") {
    const ScratchFolder folder;
    std::filesystem::create_directory(folder.path() / "plugins");
    std::filesystem::copy(WEFT_CPU_PLUGIN, folder.path() / "plugins");
    const std::string plugins = "WEFT_PLUGIN_PATH=" + (folder.path() / "plugins").string();
    check_with_empty_cache("stays native", {plugins});
    CHECK_CONTAINS(run({WEFT_PROGRAM, "backends"}, {plugins}).out, "Compiler for cpu:0: none");
    folder.write("libweft-compiler.so", "not a library");
    check_with_empty_cache("stays native", {plugins});
  }

  TEST_CASE("a wrong setting is named") {
    CHECK_CONTAINS(run_alone("compiles", {"WEFT_CPU_CODE=fast"}).out,
                   "takes native, compiled or auto");
    CHECK_CONTAINS(run_alone("compiles", {"WEFT_CPU_VECTOR_BITS=64"}).out, "takes 128, 256 or 512");
  }

  TEST_CASE("threads, forks and exit") {
    check_with_empty_cache("compiles on many threads and in children");
    check_with_empty_cache("compiles on a small stack");
    check_with_empty_cache("compiles while it exits");
  }

  TEST_CASE("the list of backends, the dump and the profile show the compiler") {
    CHECK_CONTAINS(run({WEFT_PROGRAM, "backends"}).out, "Compiler for cpu:0: LLVM 19");
    const ScratchFolder folder;
    const Outcome outcome =
        run_alone("compiles", {cache_in(folder), "WEFT_DUMP=source",
                               "WEFT_PROFILE=" + (folder.path() / "trace.json").string()});
    CHECK_CONTAINS(outcome.err, "define void @weft_kernel");
    CHECK_CONTAINS(read_file(folder.path() / "trace.json"), "(compiled)");
  }
}

TEST_CASE("beside PoCL") { check_with_empty_cache("takes turns with OpenCL"); }
TEST_CASE("beside hipRTC") { check_with_empty_cache("takes turns with hipRTC"); }

}  // namespace weft::test
