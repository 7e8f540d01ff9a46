// What the process looks like with MUMPS, METIS and LAPACK in it. The suite "alone" has cases that
// need a process of their own.

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <thread>

#include "solvers/direct/plugin_factors.hpp"
#include "support/forks.hpp"
#include "support/process_state.hpp"
#include "system.hpp"

namespace weft::test {
namespace {

/// Its rounding depends on the order of every sum.
template <class Matrix>
std::vector<double> solution_with(const Matrix& matrix) {
  auto x = uninitialized<double>(matrix.rows());
  Factorization(matrix).solve(to_device(std::vector<double>(matrix.rows(), 1)), x);
  return to_host(x);
}

/// With 26 neighbours, a small grid has so much fill that METIS is called.
Csr<double> dissected_matrix() {
  constexpr std::int64_t side = 26;
  System<double> system{side * side * side};
  for (std::int64_t i = 0; i < system.n; ++i) {
    for (std::int64_t k = 0; k < 27; ++k) {
      std::int64_t j = 0;
      for (std::int64_t step = 1, digit = 1; step < system.n; step *= side, digit *= 3) {
        j += (i / step + k / digit % 3 + side - 1) % side * step;
      }
      system.add(i, j, i == j ? 27 : -1);
    }
  }
  return system.csr();
}

std::int64_t peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

TEST_SUITE("process") {
  TEST_CASE("the libraries leave the process as it was") {
    check_alone("loading", {"WEFT_NUM_THREADS=2", "OPENBLAS_NUM_THREADS=4", "OMP_NUM_THREADS=4"});
    check_alone("beside the user's BLAS");
    check_alone("exit");
  }

  TEST_CASE("the bits do not depend on the number of threads") {
    const std::string expected = run_alone("print", {"WEFT_NUM_THREADS=1"}).out;
    CHECK_CONTAINS(expected, "0x1.");
    CHECK(run_alone("print", {"WEFT_NUM_THREADS=5"}).out == expected);
  }

  TEST_CASE("a bordered system takes memory in proportion to its rows") {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    check_alone("bordered");
    check_alone("bordered", {"WEFT_BLAS=none"});
#endif
  }

  TEST_CASE("threads factor at once, and so do the children that are forked meanwhile") {
    const auto matrix = Grid{10, 3}.system<double>(4.1).csr();
    check_in_threads_and_forks([&] { return solution_with(matrix); });
  }
}

TEST_SUITE("alone") {
  TEST_CASE("loading") {
    CHECK(solution_with(Grid{10, 2}.system<double>(4).csr())[0] > 0);
    CHECK_FALSE(is_mapped("libopenblas"));
    CHECK(solution_with(Grid{150, 2}.system<double>(4).csr())[0] > 0);
    CHECK(is_mapped("libdmumps"));

    const auto matrix = dissected_matrix();
    const auto handlers = signal_handlers();
    std::srand(5);
    const int next_random = std::rand();
    std::srand(5);
    const std::int64_t copies_of_metis = times_mapped("libmetis");
    // Each row adds up to 1.
    const auto [least, most] = std::ranges::minmax(solution_with(matrix));
    CHECK(std::max(1 - least, most - 1) < 1e-13);
    CHECK(times_mapped("libmetis") > copies_of_metis);
    CHECK(std::rand() == next_random);
    CHECK(signal_handlers() == handlers);
    CHECK(threads_of_process() <= 2);
    for (const char* name : {"dgemm_", "dmumps_c", "MPI_Init", "mpi_init_"})
      CHECK(dlsym(RTLD_DEFAULT, name) == nullptr);
  }

  TEST_CASE("beside the user's BLAS") {
    void* const users = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_GLOBAL);
    reinterpret_cast<void (*)(int)>(dlsym(users, "openblas_set_num_threads"))(3);
    const auto system = Grid{14, 3}.system<double>(7);
    system.check_solved_by(Factorization(system.csr()), 13);
    CHECK(reinterpret_cast<int (*)()>(dlsym(users, "openblas_get_num_threads"))() == 3);
  }

  TEST_CASE("exit") {
    static const auto* const matrix = new auto(Grid{14, 3}.system<double>(7).csr());
    static std::atomic<int> solves = 0;
    // This runs after the libraries have been closed, and still gets its solution.
    static const Factorization<double>* factors = nullptr;
    std::atexit([] {
      if (!(Grid{14, 3}.system<double>(7).error(*factors) < 1e-13)) _exit(1);
    });
    factors = new Factorization(*matrix);
    std::thread([] {
      while (!solution_with(*matrix).empty()) ++solves;
    }).detach();
    while (solves < 2) std::this_thread::yield();
    CHECK(is_mapped("libdmumps"));
  }

  TEST_CASE("print") {
    for (const auto& x : {solution_with(dissected_matrix()),
                          solution_with(hermitian<double>(500, 500, 0.3).dense())}) {
      for (const double element : x) std::printf("%a\n", element);
    }
  }

  TEST_CASE("bordered") {
    for (const double last_column : {1.0, 2.0}) {
      const auto system = bordered(200'000, last_column);
      CHECK(system.error(Factorization(system.csr())) < 1e-4);
    }
    CHECK(peak_megabytes() < 400);
  }
}

TEST_CASE("lack of memory is an error, after which the factors still work" *
          doctest::test_suite("no_memory")) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("a sanitizer cannot work under a limit on the address space");
#endif
  const auto matrix = Grid{100, 2}.system<double>(4).csr();
  rlimit unlimited{};
  REQUIRE(getrlimit(RLIMIT_AS, &unlimited) == 0);
  for (const std::uint32_t kind : {WEFT_CHOLESKY, WEFT_LU}) {
    detail::PluginFactors factors(matrix, {&kind, 1});
    const rlim_t used = std::stoull(read_file("/proc/self/statm")) * sysconf(_SC_PAGESIZE);
    // Ever more room, so that it runs out at each stage.
    int failures = 0;
    for (;; ++failures) {
      const rlimit tight{used + (rlim_t{1} << 19) * failures, unlimited.rlim_max};
      REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
      const std::string error = error_of([&] { factors.factor(); });
      REQUIRE(setrlimit(RLIMIT_AS, &unlimited) == 0);
      if (error == error_of([] {})) break;
      CHECK_CONTAINS(error, "out of memory: the factors of this matrix take about");
      REQUIRE(failures < 200);
    }
    CHECK(failures > 0);
    std::vector<double> b(matrix.rows());
    std::ranges::transform(system_of(matrix).times(std::vector<double>(b.size(), 1).data()),
                           b.begin(), narrowed<double>);
    const auto device_b = to_device(b);
    auto x = uninitialized<double>(matrix.rows());
    REQUIRE(factors.solve(DenseView(device_b.view()), DenseView(x.view())));
    const auto [least, most] = std::ranges::minmax(to_host(x));
    CHECK(std::max(1 - least, most - 1) < 1e-11);
  }
}

}  // namespace
}  // namespace weft::test
