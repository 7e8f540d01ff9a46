// Shapes of keys that send the host's sort down each of its ways.

#include <numeric>
#include <random>
#include <weft/weft.hpp>

#include "support/support.hpp"

namespace {

template <class Key>
void check_sorts(std::vector<Key> keys) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  auto alone = weft::to_device(keys);
  auto moved = weft::to_device(order);
  weft::sort_by_key(alone.clone(), moved);
  weft::sort(alone);
  std::ranges::sort(order, {}, [&](int k) {
    const bool is_nan = std::isnan(keys[k]);
    return std::tuple(is_nan, is_nan ? Key() : keys[k], k);
  });
  CHECK(weft::to_host(moved) == order);
  const std::vector<Key> found = weft::to_host(alone);
  using Bits = std::array<char, sizeof(Key)>;
  CHECK(std::ranges::equal(found, order, [&](Key key, int from) {
    return std::bit_cast<Bits>(key) == std::bit_cast<Bits>(keys[from]);
  }));
}

}  // namespace

TEST_CASE_TEMPLATE("sorts are stable whatever the keys' spread", Key, double, float, std::int64_t,
                   std::uint32_t) {
  using Limits = std::numeric_limits<Key>;
  std::mt19937 random(5);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  const std::array special{Key(0),           Key(-Key(0)),       Limits::quiet_NaN(),
                           Limits::lowest(), Limits::infinity(), Key(-Limits::quiet_NaN())};
  const std::function<Key(int)> shapes[] = {
      [&](int) { return Key(below(2'000'000'000) - 1'000'000'000) / Key(3); },
      [&](int) { return Key(below(5)); },
      [&](int k) { return k == 7 ? Limits::max() : Key(below(1000)); },
      [&](int k) { return Key((std::int64_t{k / 20} << 16) + below(9)); },
      [&](int) { return Key(std::int64_t{below(1000)} << below(21)); },
      [&](int) { return below(3) == 0 ? special[below(6)] : Key(below(99) - 50); },
      [&](int) { return below(9) == 0 ? special[below(2)] : Key(below(99) - 50); },
      [&](int k) {
        return k % 2 == 0 ? Key(below(99) - 50) * Limits::denorm_min() : special[3 + below(2)];
      },
      [&](int k) { return Key(k % 32'768); }};
  // After the largest, keys without values go to VQSort where there is one.
  for (const int size : {33, 3000, 300'000, 2, 33, 3000, 32'769}) {
    for (const auto& shape : shapes) {
      CAPTURE(size);
      CAPTURE(&shape - shapes);
      std::vector<Key> keys(size);
      for (int k = 0; k < size; ++k) keys[k] = shape(k);
      check_sorts(keys);
    }
  }
}
