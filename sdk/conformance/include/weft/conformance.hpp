#pragma once

// The checks of `weft conformance`, for a program that links weft::conformance.

#include <string>
#include <string_view>
#include <vector>

#include "weft/runtime/device.hpp"

namespace weft::conformance {

/// The names of the checks that contain a text, the most basic first. `quick` leaves out the large
/// ones, which are too much for a device that is interpreted or watched by a sanitizer.
std::vector<std::string> check_names(std::string_view text = {}, bool quick = false);

enum class Outcome { passed, failed, unsupported };

const char* to_string(Outcome outcome);

struct Result {
  Outcome outcome = Outcome::passed;
  /// What was expected and what came, or why the check does not apply.
  std::vector<std::string> details;
};

/// Whatever the check throws becomes part of its result. A name that no check has throws
/// Error(invalid_argument).
Result run(std::string_view name, Device device);

}  // namespace weft::conformance
