#include "conformance.hpp"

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
  if ((check.traits & needs_atomic64) != 0 && !device.weft_state().has(WEFT_DEVICE_ATOMIC64)) {
    throw Unsupported("the device has no 64-bit atomics");
  }
}

}  // namespace

const weft_device_info& Trial::limits() const { return device_.weft_state().info; }

Checks select_checks(std::string_view text, bool quick) {
  Checks chosen;
  bool matched = false;
  for (const auto area : areas) {
    for (const Check& check : area()) {
      if (std::string_view(check.name).find(text) == std::string_view::npos) continue;
      matched = true;
      if (!quick || (check.traits & large) == 0) chosen.push_back(check);
    }
  }
  if (!chosen.empty()) return chosen;
  const std::string quoted = '\'' + std::string(text) + '\'';
  throw Error(ErrorCode::invalid_argument,
              matched ? "only large checks have " + quoted + " in their name (leave out --quick)"
                      : "no check has " + quoted + " in its name (try an area, such as 'memory')");
}

const char* to_string(Outcome outcome) {
  constexpr const char* names[] = {"passed", "failed", "unsupported"};
  return names[static_cast<int>(outcome)];
}

Result run(const Check& check, Device device) {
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
