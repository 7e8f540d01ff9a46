#pragma once

// Runs a work item's part of a program through the kernel language, natively or into a trace.

#include <deque>
#include <tuple>
#include <variant>

#include "random/program.hpp"
#include "weft/kernel/launch.hpp"

namespace weft::test {

using Fields = std::array<std::uint32_t, 3>;

template <template <class...> class Each>
using ForAllTypes = Each<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                         std::uint32_t, std::int64_t, std::uint64_t, float, double>;

/// The kernel's parameters. Each has a type of its own, by which it is found.
template <class Mode>
struct Parameters {
  template <class... T>
  using Each = std::tuple<detail::Span<T, Mode>..., Value<T, Mode>..., detail::Span<Fields, Mode>,
                          detail::Span<std::uint64_t, Mode, 2>, detail::Span<double, Mode, 3>>;

  ForAllTypes<Each> all;
};

template <class Mode>
class ItemExecutor {
  template <class T>
  using V = Value<T, Mode>;
  template <class... T>
  using AnyOf = std::variant<V<T>...>;
  template <std::int64_t N, ir::Op kind>
  using Fixed = detail::FixedArray<std::uint32_t, N, Mode, kind>;

 public:
  using Shared = Fixed<shared_size, ir::Op::shared>;

  ItemExecutor(const Parameters<Mode>& parameters, std::size_t program, const V<std::int64_t>& item,
               const V<std::int64_t>& lane = {}, Shared* shared = nullptr)
      : parameters_(parameters), program_(program), item_(item), lane_(lane), shared_(shared) {}

  /// Runs a block, and mixes what it observes into the item's hash in memory.
  void run(const Node& block);

  template <class T>
  void declare(const V<T>& initial) {
    variables_.emplace_back(std::in_place_type<V<T>>, initial);
  }
  template <class T>
  V<T>& variable(std::size_t number) {
    return std::get<V<T>>(variables_[number]);
  }

 private:
  template <class P>
  [[nodiscard]] const P& parameter() const {
    return std::get<P>(parameters_.all);
  }

  template <class T>
  V<T> evaluate(const Node& node);
  template <class T>
  V<T> operate(const Node& node);
  template <class T>
  V<T> update(const Node& node);
  template <class T, class Use>
  auto with_element(const Node& node, Use use);
  template <class T>
  void consume(const Node& node);
  V<bool> compare(const Node& node);
  /// An exit is passed up to the loop or the lambda that it leaves.
  Exit execute(const Node& node);
  Exit execute_range(const Node& node, const auto& step);

  const Parameters<Mode>& parameters_;
  std::size_t program_;
  V<std::int64_t> item_;
  V<std::int64_t> lane_;
  V<std::uint64_t> hash_;
  Shared* shared_;
  Fixed<local_size, ir::Op::local>* local_ = nullptr;
  std::deque<ForAllTypes<AnyOf>> variables_;  ///< A vector's moves would show in the trace.
};

/// Changes a hash for every change of the value.
template <class T, class Mode>
void mix(Value<std::uint64_t, Mode>& hash, const Value<T, Mode>& value) {
  if constexpr (std::is_floating_point_v<T>) {
    mix(hash, bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value));
  } else {
    hash = (hash + cast<std::uint64_t>(value)) * std::uint64_t{0x9e3779b97f4a7c15};
  }
}

}  // namespace weft::test
