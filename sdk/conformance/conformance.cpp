#include "weft/conformance.hpp"

#include "areas.hpp"
#include "runtime/device_state.hpp"
#include "weft/runtime/stream.hpp"

namespace weft::conformance {
namespace {

// The most basic first, since a fault there explains those that follow.
constexpr Checks (*areas[])() = {
    memory_checks,    handle_checks,   ordering_checks, launch_checks,     argument_checks,
    type_checks,      operator_checks, maths_checks,    cast_checks,       control_checks,
    atomic_checks,    print_checks,    group_checks,    collective_checks, reduction_checks,
    algorithm_checks, gemm_checks,     spmv_checks,     solver_checks};

void require_capabilities(const Check& check, const Device& device) {
  if ((check.traits & needs_fp64) != 0 && !device.fp64()) {
    throw Unsupported("the device has no double precision");
  }
  const bool has_atomic64 = (detail::description_of(device).flags & WEFT_DEVICE_ATOMIC64) != 0;
  if ((check.traits & needs_atomic64) != 0 && !has_atomic64) {
    throw Unsupported("the device has no 64-bit atomics");
  }
}

Check check_named(std::string_view name) {
  for (const auto area : areas) {
    for (const Check& check : area()) {
      if (check.name == name) return check;
    }
  }
  throw Error(ErrorCode::invalid_argument, "no check is named '" + std::string(name) +
                                               "' (weft::conformance::check_names lists them)");
}

}  // namespace

const weft_device_info& Trial::limits() const { return detail::description_of(device_); }

std::vector<std::string> check_names(std::string_view text, bool quick) {
  std::vector<std::string> names;
  for (const auto area : areas) {
    for (const Check& check : area()) {
      if (std::string_view(check.name).find(text) == std::string_view::npos) continue;
      if (!quick || (check.traits & large) == 0) names.emplace_back(check.name);
    }
  }
  return names;
}

const char* to_string(Outcome outcome) {
  constexpr const char* names[] = {"passed", "failed", "unsupported"};
  return names[static_cast<int>(outcome)];
}

Result run(std::string_view name, Device device) {
  const Check check = check_named(name);
  const DeviceScope scope(device);
  Trial trial(device);
  try {
    require_capabilities(check, device);
    check.run(trial);
    synchronize(device);  // A late failure belongs to this check, not to the next.
  } catch (const Unsupported& reason) {
    if (trial.failures().empty()) return {Outcome::unsupported, {reason.what()}};
  } catch (const std::exception& error) {
    trial.fail(std::string("expected no error, got: ") + error.what());
  }
  return {trial.failures().empty() ? Outcome::passed : Outcome::failed, trial.failures()};
}

}  // namespace weft::conformance
