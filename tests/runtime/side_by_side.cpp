#include <thread>
#include <weft/weft.hpp>

#include "support/support.hpp"

namespace {

constexpr auto double_each = [](auto i, auto y) { y[i] *= 2; };

}  // namespace

TEST_CASE("work runs where its arrays are, and data moves between backends") {
  const weft::Device cpu = weft::device("cpu");
  const weft::Device other = weft::default_device();
  REQUIRE(cpu != other);
  auto here = weft::to_device(cpu, std::vector{1, 2, 3});
  weft::parallel_for(3, double_each, here);
  auto there = weft::to_device(here);
  CHECK(there.device() == other);
  weft::parallel_for(3, double_each, there);
  weft::copy(there.slice(1, 3), here.slice(0, 2));
  CHECK(weft::to_host(here) == std::vector{8, 12, 6});

  const std::string mixed = weft::test::error_of(
      [&] { weft::parallel_for(3, [](auto i, auto x, auto y) { y[i] = x[i]; }, here, there); });
  CHECK_CONTAINS(mixed, "a call on cpu:0 was given an array on " + other.id());
  CHECK_CONTAINS(weft::test::error_of([&] { weft::parallel_for(other, 3, double_each, here); }),
                 "weft::to_device");
  CHECK_CONTAINS(
      weft::test::error_of([&] {
        (void)weft::default_stream(cpu).record().seconds_since(weft::default_stream().record());
      }),
      "record both on one device");
}

TEST_CASE("threads use both backends at once") {
  std::vector<std::thread> threads;
  std::vector<int> sums(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      const weft::DeviceScope scope(t % 2 == 0 ? weft::device("cpu") : weft::default_device());
      for (int round = 0; round < 20; ++round) {
        auto y = weft::to_device(std::vector<int>(1000, t + 1));
        CHECK((y.device().backend() == "cpu") == (t % 2 == 0));
        weft::parallel_for(1000, double_each, y);
        sums[t] +=
            weft::parallel_reduce(1000, weft::plus, 0, [](auto i, auto x) { return x[i]; }, y);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(sums == std::vector{40'000, 80'000, 120'000, 160'000});
}

TEST_CASE("an array outlives the stream that made it") {
  weft::Array<int> y;
  {
    const weft::Stream stream;
    y = weft::to_device(stream, std::vector{1, 2, 3});
    weft::parallel_for(stream, 3, double_each, y);
  }
  weft::parallel_for(3, double_each, y);
  CHECK(weft::to_host(y) == std::vector{4, 8, 12});
}
