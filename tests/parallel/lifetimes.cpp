// Views of temporaries, borrowed memory, and objects that were moved from.

#include <weft/weft.hpp>

#include "support/support.hpp"

namespace {

using weft::test::error_of;
using Reals = std::vector<double>;

weft::Array<double> twos() { return weft::to_device(Reals(4, 2)); }

// A view must hold the one allocation that it was made from, and free it in the end.
template <class Make>
void check_keeps_memory(Make make, const Reals& expected) {
  make();  // The stream may allocate its workspace.
  const std::int64_t before = weft::counters().live_allocations;
  {
    const weft::View<const double> view = make();
    REQUIRE(weft::counters().live_allocations == before + 1);
    CHECK(weft::to_host(view) == expected);
  }
  CHECK(weft::counters().live_allocations == before);
}

// Gives the object after moving it into one that is dropped.
template <class T>
T& moved_from(T& object) {
  [[maybe_unused]] const T taken = std::move(object);
  return object;  // NOLINT(bugprone-use-after-move): that is the purpose.
}

}  // namespace

TEST_CASE("a view of a temporary keeps its memory") {
  using View = weft::View<double>;
  using ConstView = weft::View<const double>;
  check_keeps_memory([]() -> View { return twos(); }, Reals(4, 2));
  check_keeps_memory([]() -> ConstView { return twos(); }, Reals(4, 2));
  check_keeps_memory([] { return twos().view().slice(1, 3); }, Reals(2, 2));
  check_keeps_memory([]() -> ConstView { return weft::Dense<double>(2, 2, twos()).column(1); },
                     Reals(2, 2));
  check_keeps_memory(
      []() -> ConstView {
        return weft::Csr<double>(1, 1, weft::to_device(std::vector{0, 1}), weft::zeros<int>(1),
                                 weft::to_device(Reals{3}))
            .values();
      },
      {3});
  const auto partition = weft::Partition::uniform(weft::Communicator(), 3);
  check_keeps_memory([&]() -> ConstView { return weft::PartitionedVector<double>(partition); },
                     Reals(3));

  const std::int64_t before = weft::counters().live_allocations;
  const auto square = twos().view().reshape({2, 2});
  CHECK(weft::counters().live_allocations == before + 1);
  CHECK(square.extent(1) == 2);
}

TEST_CASE("borrowed memory keeps its owner for as long as anything holds it") {
  const auto memory = twos();
  auto owner = std::make_shared<int>();
  const std::weak_ptr<int> watch = owner;
  weft::View<double> view =
      weft::borrow<double>(memory.device(), memory.native_handle(), 4, std::move(owner));
  CHECK(!watch.expired());
  view = weft::View<double>();
  CHECK(watch.expired());

  const auto refused = std::make_shared<int>();
  CHECK_CONTAINS(error_of([&] { weft::borrow<double>(memory.device(), nullptr, 4, refused); }),
                 "null pointer");
  CHECK(refused.use_count() == 1);
}

TEST_CASE("an owner is released only after the work that is queued on its memory") {
  // No stream that works on the borrowed array is ordered before a read on `home`.
  const weft::Stream home;
  const weft::Stream side;
  const auto memory = weft::zeros<float>(home, 1);
  home.synchronize();
  std::vector<float> at_release = {-1};
  // It holds no pointer, as where a deleter alone frees a handle.
  std::shared_ptr<void> owner(nullptr, [&](void*) { weft::copy(home, memory, at_release); });

  // Far longer than the host takes to drop the array, and still counted exactly in a float. The CPU
  // queues nothing.
  const int steps = memory.device().backend() == "cpu" ? 9 : 1 << 24;
  const auto count_up = [](auto i, auto n, auto y) {
    auto total = weft::var(i, 0.0F);
    for ([[maybe_unused]] auto k : weft::range(0, n)) total += 1.0F;
    y[i] = total;
  };
  {
    auto borrowed =
        weft::borrow<float>(memory.device(), memory.native_handle(), 1, std::move(owner));
    weft::parallel_for(side, 1, count_up, 0, borrowed);  // A first launch may wait for its end.
    weft::parallel_for(side, 1, count_up, steps, borrowed);
  }
  CHECK(at_release[0] == steps);
}

TEST_CASE("a stream, an event or an array that was moved from is refused") {
  weft::Stream stream;
  weft::Event event = stream.record();
  const weft::Event sound = stream.record();
  auto array = twos();
  auto matrix = weft::Dense<double>::zeros(2, 2);
  moved_from(stream);
  moved_from(event);
  moved_from(array);
  moved_from(matrix);
  const std::function<void()> uses[] = {
      [&] { stream.synchronize(); },
      [&] { (void)stream.device(); },
      [&] { (void)stream.record(); },
      [&] { (void)stream.native_handle(); },
      [&] { stream.wait(sound); },
      [&] { weft::zeros<int>(stream, 1); },
      [&] { event.wait(); },
      [&] { weft::default_stream().wait(event); },
      [&] { (void)sound.seconds_since(event); },
      [&] { weft::parallel_for(4, [](auto i, auto y) { y[i] = 1; }, array); },
      [&] { weft::parallel_for(2, [](auto i, auto a) { a(i, i) = 1; }, matrix); },
  };
  for (const auto& use : uses) CHECK_CONTAINS(error_of(use), "after it was moved from");

  CHECK(weft::to_host(array).empty());
  array = twos();
  CHECK(weft::sum(array) == 8);
}

TEST_CASE("a view, an expression or a communicator that was moved from stays as it was") {
  weft::View<double> view = twos();
  auto expression = twos() + 1;
  CHECK(weft::to_host(moved_from(view)) == Reals(4, 2));
  CHECK(weft::sum(moved_from(expression)) == 12);
  weft::run_in_process(2, [](const weft::Communicator& ranks) {
    weft::Communicator copy = ranks;
    if (moved_from(copy).sum(1) != 2) throw std::logic_error("the ranks are no longer two");
  });
}
