#include <iostream>
#include <weft/weft.hpp>

#include "conformance/areas.hpp"
#include "support/support.hpp"
#include "weft/conformance.hpp"

namespace weft::conformance {
#include "contributing-testing_1.cpp"
}

namespace manual {

using Numbers = std::vector<double>;

#include "kernels_2.cpp"

TEST_SUITE_BEGIN("any_device");

TEST_CASE("kernels.md") {
  const int n = 3;
  const Numbers host_x{1, 2, 4};
#include "kernels_1.cpp"
  CHECK(result == Numbers{2.5, 5, 10});
#include "kernels_3.cpp"
  CHECK(weft::to_host(y)[0] == 7);
  const Cloud moved = advance({{{1, 4}}, 0.5});
  CHECK(moved.particles.at(0).x == 3);
}

TEST_CASE("algorithms.md") {
  const int n = 3;
  const auto x = weft::to_device(Numbers{1, -4, 2});
  auto y = weft::to_device(Numbers{3, 1, 5});
  SUBCASE("reductions") {
    const int k = 1;
    auto norms = weft::zeros<double>(2);
#include "algorithms_1.cpp"
    CHECK(Numbers{dot, total, squares} == Numbers{9, -1, 21});
    CHECK(weft::to_host(norms) == Numbers{0, 4});
  }
  SUBCASE("sorting and compacting") {
    auto keys = weft::to_device(std::vector{7, 2, 2});
    auto values = y.clone();
#include "algorithms_2.cpp"
#include "algorithms_3.cpp"
    CHECK(weft::to_host(keys) == std::vector{2, 2, 7});
    CHECK(weft::to_host(large) == Numbers{1, 2});
    CHECK(weft::to_host(firsts) == std::vector<std::int64_t>{0, 2});
  }
  SUBCASE("expressions") {
    const double a = 2;
    const auto z = weft::to_device(Numbers{4, 9, 16});
    const auto k = weft::to_device(std::vector{1, 2, 3});
#include "algorithms_4.cpp"
    CHECK(weft::to_host(y) == Numbers{5, -5, 6});
    CHECK(weft::to_host(w) == Numbers{4, 1, 4});
    CHECK(dot == 37);
  }
}

TEST_CASE("devices.md: streams") {
  auto x = weft::zeros<double>(2);
  auto y = weft::zeros<double>(2);
#include "devices_2.cpp"
  CHECK(weft::to_host(x) == Numbers{1, 1});
  CHECK(seconds >= 0);
}

TEST_CASE("devices.md: borrowing with an owner") {
#include "devices_3.cpp"
  CHECK(weft::sum(x) == 1000);
}

// CMakeLists.txt checks what it prints.
TEST_CASE("debugging.md" * doctest::test_suite("print")) {
  auto numbers = weft::full(5, 1.5);
  const auto kernel = [](auto i, auto x) {
#include "debugging_1.cpp"
  };
  weft::parallel_for(5, kernel, numbers);
  weft::synchronize();
}

TEST_CASE("conformance.md") {
  weft::conformance::Trial trial(weft::default_device());
  weft::conformance::example_checks().at(0).run(trial);
  CHECK(trial.failures().empty());
#include "conformance_1.cpp"
  CHECK(failures == 0);
  CHECK(weft::conformance::check_names("memory.large_read").size() == 1);
  CHECK(weft::conformance::check_names("memory.large_read", true).empty());
  CHECK_CONTAINS(
      weft::test::error_of([] { weft::conformance::run("memory", weft::default_device()); }),
      "no check is named 'memory'");
}

TEST_SUITE_END();

TEST_CASE("devices.md: two devices" * doctest::test_suite("opencl")) {
  const Numbers host_x{1, 2};
#include "devices_1.cpp"
  CHECK(back.device().id() == "cpu:0");
  CHECK(weft::to_host(back) == host_x);
}

TEST_CASE("cuda-and-hip.md: CUDA" * doctest::test_suite("cuda")) {
  const weft::Device device = weft::default_device();
  const char* language = "cuda";
  auto x = weft::full(1000, 2.0);
#include "cuda-and-hip_1.cpp"
  CHECK(weft::to_host(x) == Numbers(1000, 5));
}

TEST_CASE("cuda-and-hip.md: HIP" * doctest::test_suite("hip")) {
  const weft::Device device = weft::default_device();
  const char* language = "hip";
  auto x = weft::full(1000, 2.0);
#include "cuda-and-hip_1.cpp"  // NOLINT(readability-duplicate-include)
  CHECK(weft::to_host(x) == Numbers(1000, 5));
}

}  // namespace manual
