// The mistakes that are refused when a kernel is first launched, on every device.

#include <weft/weft.hpp>

#include "support/refusal.hpp"

namespace {

using weft::range;
using weft::when;
using weft::test::error_of;

template <class Kernel>
std::string refusal(Kernel kernel) {
  auto data = weft::zeros<int>(8);
  std::string text = error_of([&] { weft::parallel_for(8, kernel, data); });
  CHECK(weft::to_host(data) == std::vector<int>(8));
  return text;
}

template <class Kernel>
std::string group_refusal(Kernel kernel) {
  auto data = weft::zeros<int>(12);
  return error_of(
      [&] { weft::launch(weft::launch_config().size(12).group_size(12), kernel, data); });
}

}  // namespace

TEST_CASE("a refusal has its code and the line of the launch, each time") {
  auto y = weft::zeros<int>(1);
  for (int attempt = 0; attempt < 2; ++attempt) {
    const int line = __LINE__ + 1;
    const auto launch = [&] { weft::parallel_for(1, [](auto i, auto) { when(i > 0, [] {}); }, y); };
    CHECK_CONTAINS(weft::test::refusal(weft::ErrorCode::invalid_kernel, launch),
                   "hazards.cpp:" + std::to_string(line) + ": ");
  }
}

TEST_CASE("a plain variable that changes in a body is refused") {
  const std::string cure = "plain C++ variable changes inside";
  // Skipping both bodies shows this one; skipping either alone does not.
  const std::string twice_set = refusal([](auto i, auto y) {
    int c = 0;
    when(i < 1, [&] { c = 1; });
    when(i > 4, [&] { c = 1; });
    y[i] = c;
  });
  CHECK_CONTAINS(twice_set, cure);
  CHECK_CONTAINS(twice_set, "weft::var");

  // Skipping one body shows this one; skipping both does not.
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   int c = 0;
                   when(i < 1, [&] { y[i] = 1, c = 1; });
                   when(i > 4, [&] { y[i] = 2, c = 0; });
                   y[i] += c;
                 }),
                 cure);

  // Only running the body twice shows these.
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   int n = 0;
                   for (auto k : range(0, i)) y[i] += k * n++;
                 }),
                 cure);
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   int n = 0;
                   weft::while_loop([&] { return y[i] < ++n; }, [&] { y[i] += 2; });
                 }),
                 cure);
  CHECK_CONTAINS(group_refusal([](auto group, auto y) {
                   int n = 0;
                   group.for_items([&](auto item) { y[item.index()] = n++; });
                 }),
                 cure);
}

TEST_CASE("leaving a traced loop or a when early is refused") {
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   for (auto k : range(0, i)) {
                     y[i] = k;
                     break;
                   }
                 }),
                 "write `if (weft::when(condition)) break;`");
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   when(i > 1, [&] {
                     for (auto k : range(0, i)) {
                       y[i] = k;
                       return;
                     }
                   });
                 }),
                 "write `if (weft::when(condition)) break;`");
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   // NOLINTNEXTLINE(readability-redundant-control-flow): that is the mistake.
                   when(i > 3, [] { return; });
                   y[i] = 1;
                 }),
                 "`return` leaves only the lambda");
}

TEST_CASE("a right operand of && or || that could fault is refused") {
  const std::string cure = "make it a lambda";
  CHECK_CONTAINS(refusal([](auto i, auto y) { y[0] = i < 4 && y[i + 4] > 0; }), cure);
  CHECK_CONTAINS(refusal([](auto i, auto y) { y[i] = i == 0 || 8 / i > 1; }), cure);
  CHECK_CONTAINS(refusal([](auto i, auto y) { y[i] = i > 0 && i < 7 && 8 % i == 0; }), cure);
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): that is the mistake.
  CHECK_CONTAINS(refusal([](auto i, auto y) { y[0] = i < 4 && ++i > 2; }), cure);
}

TEST_CASE("a plain left operand does not guard a load either") {
  const auto guarded = [](auto i, auto y) {
    for (int d = 0; d < 2; ++d) y[i] = d > 0 && y[d - 1] > 0;
  };
  CHECK_CONTAINS(refusal(guarded), "test the plain condition with `if`");
}

TEST_CASE("what would differ on a device is refused on the CPU too") {
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   for (auto k : range(weft::cast<std::size_t>(i), -1, -1)) y[i] = k;
                 }),
                 "cannot end below 0");
  CHECK_CONTAINS(group_refusal([](auto group, auto) {
                   auto calls = weft::var(group, 0);
                   auto values = weft::per_item(group, 1);
                   group.inclusive_scan(values, [&](auto a, auto b) { return ++calls + a + b; });
                 }),
                 "changes something outside itself");
}

TEST_CASE("a value that escapes its body is refused") {
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   std::optional<decltype(i)> kept;
                   when(i > 0, [&] { y[i] = kept.emplace(i); });
                   if (kept) y[i] = *kept;
                 }),
                 "declared outside");
}

TEST_CASE("limits on a kernel's size name the cure") {
  const auto unrolled = [](auto i, auto y) {
    // clang would not finish probing so long a loop, and so would refuse it when compiling.
    for (int k = 0; k < (std::is_constant_evaluated() ? 1 : 13000); ++k) y[i] += k;
  };
  CHECK_CONTAINS(refusal(unrolled),
                 "more than 50000 operations, since plain loops are unrolled: use weft::range");
  CHECK_CONTAINS(refusal([](auto i, auto y) { y[i] = weft::local<20000>(i, 0)[i]; }),
                 "65536 bytes at most");
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   for (auto k : range(0, i, 0)) y[i] = k;
                 }),
                 "never ends");
  CHECK_CONTAINS(refusal([](auto i, auto) { weft::print("{} {}", i); }), "one {} for each value");
}

TEST_CASE("a group's body keeps to its phases") {
  CHECK_CONTAINS(group_refusal([](auto group, auto y) {
                   auto sum = weft::var(group, 0);
                   group.for_items([&](auto item) { sum += y[item.index()]; });
                   group.single([&] { y[0] = sum; });
                 }),
                 "use weft::per_item and group.reduce");
  CHECK_CONTAINS(group_refusal([](auto group, auto y) {
                   auto counts = weft::local<2>(group, 0);
                   group.for_items([&](auto item) { counts[0] = y[item.index()]; });
                 }),
                 "or weft::shared");
  CHECK_CONTAINS(group_refusal([](auto group, auto y) { y[group.index()] = 1; }), "group.single");
  CHECK_CONTAINS(group_refusal([](auto, auto y) { weft::atomic_add(y, 0, 1); }), "group.single");
  CHECK_CONTAINS(group_refusal([](auto group, auto y) {
                   group.for_items([&](auto) { group.single([&] { y[0] = 1; }); });
                 }),
                 "inside a phase");
  CHECK_CONTAINS(group_refusal([](auto group, auto) {
                   auto values = weft::per_item(group, 1);
                   group.reduce_lanes(values, weft::plus, 8);
                 }),
                 "8 lanes must be a power of 2 that divides the group's 12 items");
  CHECK_CONTAINS(group_refusal([](auto group, auto y) {
                   group.for_items([&](auto item) { y[item.index(1)] = 1; });
                 }),
                 "a dimension that its launch does not have");
}

TEST_CASE("an impossible configuration is refused with the limit") {
  const weft::Device device = weft::default_device();
  auto y = weft::zeros<int>(1);
  const auto attempt = [&](auto config) {
    return error_of([&] { weft::launch(config, [](auto, auto) {}, y); });
  };
  const auto config = weft::launch_config();
  CHECK_CONTAINS(attempt(config.size(1).group_size(device.max_group_size() + 1)),
                 "limit of " + std::to_string(device.max_group_size()) + " on " + device.id());
  CHECK_CONTAINS(attempt(config.size(1).group_size(0)), "at least one item");
  CHECK_CONTAINS(attempt(config.group_count(2)), "needs its size");
  CHECK_CONTAINS(attempt(config.size(9).group_size(4).group_count(2)), "do not cover a size of 9");
  CHECK_CONTAINS(group_refusal([](auto group, auto out) {
                   auto tile = weft::shared<100'000'000>(group, 0);
                   group.single([&] { out[0] = tile[0]; });
                 }),
                 "400000000 bytes of shared memory, but " + device.id() + " has " +
                     std::to_string(device.shared_memory_bytes()));
}
