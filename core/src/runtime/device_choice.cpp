#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "backend/local_rank.hpp"
#include "runtime/environment.hpp"
#include "runtime/log.hpp"
#include "runtime/registry.hpp"
#include "runtime/settings_file.hpp"
#include "weft/runtime/backends.hpp"

namespace weft {
namespace {

thread_local detail::DeviceState* scoped_device = nullptr;

struct Choice {
  Device device;
  DeviceOrigin origin;
  std::string reason;
};

bool is_same_hardware(const weft_device_info& one, const weft_device_info& other) {
  return std::ranges::count(one.uuid, 0) < std::ssize(one.uuid) &&
         std::ranges::equal(one.uuid, other.uuid);
}

// One driver's word is enough, since not all of them tell.
bool is_integrated(const weft_device_info& info, const std::vector<Device>& all) {
  const auto says_so = [](const weft_device_info& one) {
    return one.priority == WEFT_PRIORITY_NATIVE_INTEGRATED_GPU ||
           one.priority == WEFT_PRIORITY_PORTABLE_INTEGRATED_GPU;
  };
  return says_so(info) || std::ranges::any_of(all, [&](Device other) {
           const weft_device_info& twin = other.weft_state().listed;
           return says_so(twin) && is_same_hardware(info, twin);
         });
}

// The best first. Most programs need doubles, and the CPU always has them.
enum class Tier { card, integrated, cpu, card_without_fp64, integrated_without_fp64, below_cpu };

Tier tier_of(const weft_device_info& info, const std::vector<Device>& all) {
  if (info.priority < WEFT_PRIORITY_NATIVE_CPU) return Tier::below_cpu;
  const bool integrated = is_integrated(info, all);
  if ((info.flags & WEFT_DEVICE_FP64) == 0) {
    return integrated ? Tier::integrated_without_fp64 : Tier::card_without_fp64;
  }
  if (info.priority == WEFT_PRIORITY_NATIVE_CPU) return Tier::cpu;
  return integrated ? Tier::integrated : Tier::card;
}

// Devices with the same standing are peers, among which ranks spread. The least is the best.
auto standing_of(Device device, const std::vector<Device>& all) {
  const detail::DeviceState& state = device.weft_state();
  return std::tuple(tier_of(state.listed, all), -std::int64_t{state.listed.priority},
                    std::string_view(state.backend_name));
}

std::vector<Device> by_preference(const std::vector<Device>& all) {
  std::vector<Device> sorted = all;
  std::ranges::sort(sorted, {}, [&](Device device) {
    return std::pair(standing_of(device, all), device.weft_state().index);
  });
  return sorted;
}

auto peers_of(Device device, const std::vector<Device>& all) {
  return [&all, standing = standing_of(device, all)](Device other) {
    return standing_of(other, all) == standing;
  };
}

// The best first, with each run of peers turned so that this rank's own device leads it.
std::vector<Device> for_this_rank(const std::vector<Device>& found) {
  std::vector<Device> all = by_preference(found);
  const auto rank = backend::local_rank();
  if (!rank) return all;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if_not(first, all.end(), peers_of(*first, found));
    std::rotate(first, first + rank->index % (last - first), last);
    first = last;
  }
  return all;
}

// The end of the reason for a choice, where the rank had a part in it.
std::string turn_of_rank(Device chosen) {
  const auto rank = backend::local_rank();
  if (!rank || rank->count == 1) return "";
  const BackendStatus& status = chosen.weft_state().plugin.status();
  const auto peers = std::ranges::count_if(status.devices, peers_of(chosen, status.devices));
  if (peers == 1) return "";
  return fmt::format("; local rank {} of {} takes its turn among {} devices", rank->index,
                     rank->count, peers);
}

// The list is read anew each time, since starting a driver can correct it.
std::optional<Device> best_untried(const std::vector<Device>& tried) {
  for (const Device& candidate : for_this_rank(devices())) {
    if (std::ranges::count(tried, candidate) == 0) return candidate;
  }
  return {};
}

Choice probe_for_best() {
  if (detail::plugins().empty()) {
    throw Error(ErrorCode::unavailable, "no plugin was found (" + detail::searched_folders() +
                                            "); install Weft whole, or set WEFT_PLUGIN_PATH");
  }
  detail::Plugin::list(detail::plugins());
  for (const auto& plugin : detail::plugins()) {
    // Passing over such a plugin would move the work to another device in silence.
    const BackendStatus& status = plugin->status();
    if (plugin->is_misconfigured())
      throw Error(ErrorCode::invalid_argument, status.name + ": " + status.reason);
  }
  std::string failures;
  std::vector<Device> tried;
  while (const std::optional<Device> candidate = best_untried(tried)) {
    tried.push_back(*candidate);
    try {
      detail::DeviceState& state = candidate->weft_state();
      state.plugin.try_opening(state);
      state.context();
      return {*candidate, DeviceOrigin::probing,
              "the best working device found by probing" + turn_of_rank(*candidate)};
    } catch (const Error& error) {
      detail::log(WEFT_LOG_WARNING, error.what());
      failures += std::string("\n  ") + error.what();
    }
  }
  for (const BackendStatus& status : backends()) {
    if (!status.available) failures += "\n  " + status.name + ": " + status.reason;
  }
  throw Error(ErrorCode::unavailable,
              "no plugin has a working device (" + detail::searched_folders() + "):" + failures);
}

Choice named_choice(const std::string& id, DeviceOrigin origin, const std::string& source) {
  try {
    const Device named = device(id);
    const bool in_full = id.find(':') != std::string::npos;
    return {named, origin, "set by " + source + (in_full ? "" : turn_of_rank(named))};
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{} asks for '{}', but {}", source, id, error.what()));
  }
}

Choice make_choice() {
  if (const std::string id = detail::setting("WEFT_BACKEND"); !id.empty()) {
    return named_choice(id, DeviceOrigin::environment, "WEFT_BACKEND");
  }
  if (const std::string id = detail::backend_in("weft.toml"); !id.empty()) {
    return named_choice(id, DeviceOrigin::project_file, "weft.toml in the working directory");
  }
  const std::string preference = preference_file();
  if (const std::string id = detail::backend_in(preference); !id.empty()) {
    return named_choice(id, DeviceOrigin::preference, "the preference in " + preference);
  }
  return probe_for_best();
}

// Made once it can be met, and then kept, so that arrays do not scatter over devices.
const Choice& process_choice() {
  return detail::made_once([] {
    Choice made = make_choice();
    detail::log(WEFT_LOG_INFO, "the default device is " + made.device.id() + ": " + made.reason);
    return made;
  });
}

}  // namespace

std::vector<Device> devices() {
  std::vector<Device> all;
  for (const BackendStatus& status : backends()) {
    all.insert(all.end(), status.devices.begin(), status.devices.end());
  }
  return by_preference(all);
}

std::optional<Device> same_device_as(Device device) {
  for (const Device& other : devices()) {
    if (other == device) break;
    if (is_same_hardware(device.weft_state().listed, other.weft_state().listed)) return other;
  }
  return {};
}

Device device(std::string_view id) {
  const std::string wanted = detail::normalised(id);
  const std::size_t colon = wanted.find(':');
  const BackendStatus& status = detail::require_plugin(wanted.substr(0, colon)).start();
  if (colon == std::string::npos) return for_this_rank(status.devices).front();
  std::vector<std::string> known;
  for (const Device& candidate : status.devices) {
    if (candidate.id() == wanted) return candidate;
    known.push_back(candidate.id());
  }
  throw Error(ErrorCode::unavailable, fmt::format("there is no device '{}' ({} has {})", wanted,
                                                  status.name, fmt::join(known, ", ")));
}

Device default_device() {
  return scoped_device != nullptr ? Device(*scoped_device) : process_choice().device;
}

std::string default_device_reason() {
  return scoped_device != nullptr ? "set by the program" : process_choice().reason;
}

DeviceOrigin default_device_origin() {
  return scoped_device != nullptr ? DeviceOrigin::scope : process_choice().origin;
}

DeviceScope::DeviceScope(Device device)
    : previous_(std::exchange(scoped_device, &device.weft_state())) {}

DeviceScope::~DeviceScope() { scoped_device = previous_; }

}  // namespace weft
