#pragma once

#include <string_view>

#include "weft/kernel/group.hpp"
#include "weft/kernel/language.hpp"
#include "weft/kernel/launch_config.hpp"

namespace weft {
namespace detail {

template <class K, int Rank, class... A>
struct GroupKernel {
  WEFT_DETAIL_COLD static void trace() {
    Bindings<A...>::template bind<Traced>(
        nullptr, 0, [](auto... args) { K()(Group<Traced, Rank>(), std::move(args)...); });
  }

  static void run(const NativeCall& call, std::int64_t begin, std::int64_t end) {
    GroupPlace<Rank> place{};
    for (int d = 0; d < Rank; ++d) {
      place.count[d] = call.group_count[d];
      place.size[d] = call.group_size[d];
      place.extent[d] = call.extents[d];
    }
    Bindings<A...>::template bind<Native>(call.slots, 0, [&]<class... B>(const B&... args) {
      for (std::int64_t group = begin; group < end; ++group) {
        std::int64_t rest = group;
        for (int d = Rank - 1; d > 0; --d) {
          place.index[d] = rest % place.count[d];
          rest /= place.count[d];
        }
        place.index[0] = rest;
        K()(Group<Native, Rank>(place), B(args)...);
      }
    });
  }
};

struct ExternalState;

WEFT_API void run_external(const ExternalState& kernel, std::span<Slot> slots, Place place,
                           const GridRequest& request);

template <class A>
Slot external_slot(const A& argument) {
  static_assert(
      Scalar<A> || requires { argument.strides; },
      "Weft: an existing kernel takes real numbers and arrays");
  Slot slots[Binding<A>::slots];
  Binding<A>::flatten(argument, slots);
  return slots[0];
}

}  // namespace detail

/// A kernel written in a backend's own language, compiled for one device and cached like any other.
/// `launch` passes it an array as one pointer, and a number as it is.
class WEFT_API ExternalKernel {
 public:
  /// The language is "cuda" or "ptx" on CUDA, "hip" on HIP, "opencl-c" on OpenCL, and "spirv" on
  /// Level Zero.
  ExternalKernel(Device device, std::string_view language, std::string_view code,
                 std::string_view name);

  [[nodiscard]] const detail::ExternalState& weft_state() const;

 private:
  std::shared_ptr<const detail::ExternalState> state_;
};

/// Runs `kernel(group, args...)` for each group of a configuration, or an ExternalKernel over its
/// groups. One that the device cannot run is refused, with the limit in the message.
template <int Rank, class K, class... Args>
void launch(NamedPlace place, const LaunchConfig<Rank>& config, [[maybe_unused]] const K& kernel,
            Args&&... args) {
  using namespace detail;
  static_assert(Rank > 0, "Weft: give the launch_config a size");
  if constexpr (std::is_same_v<K, ExternalKernel>) {
    std::array<Slot, sizeof...(Args)> slots{external_slot(to_argument(args))...};
    run_external(kernel.weft_state(), slots, place, config.weft_request());
  } else if constexpr (is_kernel<K, Group<Probe, Rank>, Bound<ArgumentOf<Args>, Probe>...>()) {
    using All = Bindings<ArgumentOf<Args>...>;
    std::array<Slot, All::slots> slots;
    All::flatten(to_argument(args)..., slots.data());
    run_groups({code_of<GroupKernel<K, Rank, ArgumentOf<Args>...>>, slots, place,
                config.weft_request().site, place.name},
               config.weft_request());
  }
}

template <int Rank, class K, class... Args>
void launch(const LaunchConfig<Rank>& config, const K& kernel, Args&&... args) {
  weft::launch(Place(), config, kernel, args...);
}

}  // namespace weft
