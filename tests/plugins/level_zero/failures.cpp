#include <functional>

#include "level_zero_test.hpp"
#include "weft/parallel/parallel_for.hpp"

namespace weft::test {

TEST_SUITE("failures") {
  TEST_CASE_FIXTURE(TestGpus, "memory may run out at any call, and nothing is lost") {
    const auto earlier = to_device(large, counting(50));
    const auto work = [&] {
      const Stream stream(large);
      auto values = to_device(stream, counting(30'000));
      increment(stream, values);
      default_stream(large).wait(stream.record());
      increment(large, values);
      CHECK(to_host(values) == counting(30'000, 2));
    };
    int spared = 0;
    for (bool failed = true; failed; ++spared) {
      simulated::inject("out_of_memory 0 " + std::to_string(spared));
      try {
        work();
        failed = false;
      } catch (const Error& error) {
        CHECK(error.code() == ErrorCode::out_of_memory);
        CHECK_CONTAINS(error.what(), "out of memory: free some arrays");
      }
      simulated::inject("");
      CHECK(to_host(earlier) == counting(50));
    }
    CHECK(spared > 10);
    work();
  }

  TEST_CASE_FIXTURE(TestGpus, "a full device is an error that names the sizes") {
    const auto most = uninitialized<char>(without_fp64, 900 << 20);
    CHECK_CONTAINS(
        refusal(ErrorCode::out_of_memory, [&] { uninitialized<char>(without_fp64, 200 << 20); }),
        "cannot allocate 209715200 of the device's 1073741824 bytes");
    CHECK(works(without_fp64));
  }

  TEST_CASE_FIXTURE(TestGpus, "a compile failure gives the place, the log and the IR") {
    auto values = to_device(large, counting(3));
    const auto square = [&] { parallel_for(3, [](auto i, auto x) { x[i] *= x[i]; }, values); };
    simulated::inject("compile_error");
    const std::string text = refusal(ErrorCode::compile_failed, square);
    CHECK_CONTAINS(text, "failures.cpp:");
    CHECK_CONTAINS(text, "did not compile:\nerror: injected failure\n");
    CHECK_CONTAINS(text, "multiply.i32");
    simulated::inject("");
    square();
    CHECK(to_host(values) == std::vector{0, 1, 4});
  }

  // It comes last, since the device stays lost.
  TEST_CASE_FIXTURE(TestGpus,
                    "a lost device is an error at each later call, and spares the others") {
    const Stream stream(of_second_driver);
    auto values = to_device(stream, counting(10));
    increment(stream, values);
    simulated::inject("lost_device 2");
    const auto check_lost = [](const std::function<void()>& work) {
      const std::string text = refusal(ErrorCode::device_failed, work);
      CHECK_CONTAINS(text, "level_zero:2");
      CHECK_CONTAINS(text, "the device is lost");
    };
    check_lost([&] { stream.synchronize(); });
    simulated::inject("");
    check_lost([&] { stream.synchronize(); });
    check_lost([&] { to_host(values); });
    check_lost([&] { increment(stream, values); });
    check_lost([&] { uninitialized<int>(of_second_driver, 1 << 20); });
    CHECK(works(large));
  }
}

}  // namespace weft::test
