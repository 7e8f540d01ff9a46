// Large products on the CPU, and what the process looks like with a BLAS in it. The suite "alone"
// has cases that need a process of their own.

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <thread>

#include "host_block.hpp"
#include "support/forks.hpp"
#include "support/process_state.hpp"
#include "support/refusal.hpp"
#include "weft/runtime/counters.hpp"

namespace weft::test {
namespace {

/// A product that is just large enough for the BLAS, and whose rounding depends on its order.
struct LargeProduct {
  [[nodiscard]] std::vector<double> result(bool generic = false) const {
    auto y = Dense<double>::zeros(24, 24);
    multiply(1.0, a, a, 0.0, y, {Operation::transpose, generic});
    return to_host(y.values());
  }

  [[nodiscard]] bool goes_to_plugin(bool generic = false) const {
    const std::int64_t before = counters().plugin_products;
    CHECK(result(generic)[0] > 0);
    return counters().plugin_products > before;
  }

  Dense<double> a = HostBlock<double>::rough(8000, 24, 1).on_device();
};

TEST_SUITE("large") {
  TEST_CASE_TEMPLATE("large products match the host's", T, float, double, std::complex<float>,
                     std::complex<double>) {
    // Y is cut by rows and columns, and the sums into parts. 97 is prime to all of their sizes.
    const std::int64_t before = counters().plugin_products;
    check_product<T>({390, 401, 30}, {Operation::plain}, true, 97);
    check_product<T>({401, 390, 30}, {Operation::transpose}, false, 97);
    check_product<T>({25, 23, 7400}, {Operation::conjugate_transpose}, true, 97);
    check_product<T>({23, 25, 7400}, {Operation::plain}, false, 97);
    const bool has_blas = std::getenv("WEFT_BLAS") == nullptr;
    CHECK(counters().plugin_products - before == (has_blas ? 4 : 0));
  }

  TEST_CASE("large products with a vector match the host's") {
    check_product<float>({8201, 1, 515}, {Operation::plain}, true, 97);
    check_product<float>({41, 1, 103'000}, {Operation::transpose}, false, 20);
  }
}

TEST_SUITE("blas") {
  TEST_CASE("the BLAS leaves the process as it was") {
    check_alone("loading", {"WEFT_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=2"});
    check_alone("the user's first", {"OPENBLAS_NUM_THREADS"});
    check_alone("the user's later", {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"});
    check_alone("exit");
  }

  TEST_CASE("a BLAS that will not do is not used") {
    check_alone("limited address space");
    check_alone("named in vain", {"WEFT_BLAS=libm.so.6"});
  }

  TEST_CASE("the bits do not depend on the number of threads") {
    const std::string expected = run_alone("print", {"WEFT_NUM_THREADS=1"}).out;
    CHECK_CONTAINS(expected, "0x1.");
    CHECK(run_alone("print", {"WEFT_NUM_THREADS=5"}).out == expected);
  }

  TEST_CASE("threads multiply at once, and so do the children that are forked meanwhile") {
    const LargeProduct product;
    check_in_threads_and_forks([&] { return product.result(); });
  }
}

TEST_SUITE("alone") {
  TEST_CASE("loading") {
    const LargeProduct product;
    check_product<double>({100, 100, 100}, {}, true, 97);
    CHECK(!product.goes_to_plugin(true));
    CHECK(!is_mapped("libopenblas"));

    const auto handlers = signal_handlers();
    const std::int64_t threads = threads_of_process();
    CHECK(product.goes_to_plugin());
    CHECK(is_mapped("libopenblas"));
    CHECK(threads_of_process() == threads);
    CHECK(signal_handlers() == handlers);
    CHECK(std::string(std::getenv("OPENBLAS_NUM_THREADS")) == "2");
    CHECK(dlsym(RTLD_DEFAULT, "dgemm_") == nullptr);
  }

  struct UsersBlas {
    int call(const char* name) const { return reinterpret_cast<int (*)()>(dlsym(library, name))(); }
    void* library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_GLOBAL);
  };

  TEST_CASE("the user's first") {
    const UsersBlas users;
    reinterpret_cast<void (*)(int)>(dlsym(users.library, "openblas_set_num_threads"))(3);
    CHECK(LargeProduct().goes_to_plugin());
    CHECK(users.call("openblas_get_num_threads") == 3);
  }

  TEST_CASE("the user's later") {
    CHECK(LargeProduct().goes_to_plugin());
    const UsersBlas users;
    CHECK(users.call("openblas_get_num_threads") >=
          std::min(users.call("openblas_get_num_procs"), 2));
  }

  TEST_CASE("exit") {
    static const auto* const product = new LargeProduct;
    CHECK(product->goes_to_plugin());
    std::thread([] {
      while (!product->result().empty()) continue;
    }).detach();
    CHECK(product->goes_to_plugin());
  }

  TEST_CASE("limited address space") {
    constexpr rlim_t far_more_than_needed = rlim_t{1} << 46;
    const rlimit limit{far_more_than_needed, RLIM_INFINITY};
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
    CHECK(!LargeProduct().goes_to_plugin());
  }

  TEST_CASE("named in vain") {
    CHECK_CONTAINS(refusal(ErrorCode::unavailable, [] { return LargeProduct().result(); }),
                   "WEFT_BLAS is 'libm.so.6', but the library has no openblas_get_config");
  }

  TEST_CASE("print") {
    const LargeProduct product;
    for (const bool generic : {false, true}) {
      for (const double element : product.result(generic)) std::printf("%a\n", element);
    }
  }
}

}  // namespace
}  // namespace weft::test
