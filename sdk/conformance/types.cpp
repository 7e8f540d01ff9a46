// Each type as an argument, an element, a variable and a constant.

#include "areas.hpp"
#include "every_type.hpp"
#include "weft/kernel/launch.hpp"
#include "weft/parallel/parallel_for.hpp"
#include "weft/parallel/transfer.hpp"

namespace weft::conformance {
namespace {

constexpr std::int64_t carriers = 32;
constexpr const char* routes[] = {"a scalar argument", "a variable", "select", "a local array",
                                  "shared memory"};

template <class T>
struct Cargo {
  T scalar;
  Array<T> in;
  Array<T> out;  // A row for each route.
  WEFT_FIELDS(scalar, in, out)
};

constexpr void carry(const auto& cargo, auto i, const auto& tile) {
  cargo.out[i] = cargo.scalar;
  auto variable = var(cargo.scalar);
  when(i % 4 != 0, [&] { variable = cargo.in[i]; });
  cargo.out[carriers + i] = variable;
  cargo.out[2 * carriers + i] = select(i % 3 == 0, cargo.scalar, cargo.in[i]);
  auto own = local<3>(i, cargo.scalar);
  own[i % 3] = cargo.in[i];
  cargo.out[3 * carriers + i] = own[i * i % 3];
  cargo.out[4 * carriers + i] = tile[carriers - 1 - i];
}

constexpr auto carry_all = [](auto group, auto... cargo) {
  [&](auto&&... tile) {
    group.for_items([&](auto item) { ((tile[item.index()] = cargo.in[item.index()]), ...); });
    group.for_items([&](auto item) { (carry(cargo, item.index(), tile), ...); });
  }(shared<carriers>(group, cargo.scalar)...);
};

template <class T>
T sample(std::int64_t k) {
  const std::vector<Number> edges = edge_values(ir::type_of<T>());
  return edges[k % edges.size()].as<T>();
}

template <class T>
Cargo<T> load_cargo() {
  // With its highest bit set, where a wrong extension shows.
  const auto scalar = std::is_floating_point_v<T> ? static_cast<T>(-1 / 3.0) : static_cast<T>(-77);
  return {scalar, to_device(tabulate<T>(carriers, sample<T>)),
          zeros<T>(carriers * std::ssize(routes))};
}

template <class T>
void expect_cargo(Trial& trial, const Cargo<T>& cargo) {
  const std::vector<T> got = to_host(cargo.out);
  for (std::int64_t route = 0; route < std::ssize(routes); ++route) {
    const auto expected = [&](std::int64_t i) {
      const bool is_scalar[] = {true, i % 4 == 0, i % 3 == 0, i * i % 3 != i % 3, false};
      return is_scalar[route] ? cargo.scalar : sample<T>(route == 4 ? carriers - 1 - i : i);
    };
    trial.expect_equal(
        std::string(ir::name_of(ir::type_of<T>())) + " through " + routes[route],
        tabulate<T>(carriers, [&](std::int64_t i) { return got[route * carriers + i]; }),
        tabulate<T>(carriers, expected));
  }
}

template <class... T>
struct Storage {
  static void check(Trial& trial) {
    trial.require_group_size(carriers);
    [&](Cargo<T>... cargo) {
      launch(launch_config().size(carriers).group_size(carriers), carry_all, cargo...);
      (expect_cargo(trial, cargo), ...);
    }(load_cargo<T>()...);
  }
};

template <class T>
constexpr auto constants_of() {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return std::array{T(0),
                      -T(0),
                      T(1234.5),
                      T(0.1),
                      T(-1) / 3,
                      T(16777216),
                      1 + Limits::epsilon(),
                      Limits::denorm_min(),
                      Limits::min(),
                      Limits::max(),
                      Limits::lowest(),
                      Limits::infinity(),
                      -Limits::infinity(),
                      Limits::quiet_NaN(),
                      -Limits::quiet_NaN()};
  } else {
    return std::array{T(0), T(1), T(-1), Limits::min(), Limits::max()};
  }
}

constexpr void store_constants(auto out) {
  int k = 0;
  for (const auto constant : constants_of<scalar_t<decltype(out)>>()) out[k++] = constant;
}

template <class T>
void expect_constants(Trial& trial, const Array<T>& array) {
  const std::vector<T> got = to_host(array);
  std::size_t k = 0;
  for (const Number constant : constants_of<T>()) {
    trial.expect_equal(
        std::string("the bits of the ") + ir::name_of(constant.type) + ' ' + constant.text(),
        Number(got[k++]).bits, constant.bits);
  }
}

template <class... T>
struct Constants {
  static void check(Trial& trial) {
    [&](Array<T>... arrays) {
      parallel_for(1, [](auto /*i*/, auto... out) { (store_constants(out), ...); }, arrays...);
      (expect_constants(trial, arrays), ...);
    }(to_device(std::vector<T>(constants_of<T>().size(), T(42)))...);
  }
};

}  // namespace

Checks type_checks() {
  return {{"types.integers_and_float", WithAllButDouble<Storage>::check},
          {"types.double", Storage<double>::check, needs_fp64},
          {"constants.integers_and_float", WithAllButDouble<Constants>::check},
          {"constants.double", Constants<double>::check, needs_fp64}};
}

}  // namespace weft::conformance
