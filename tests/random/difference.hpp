#pragma once

#include <optional>
#include <string>

#include "random/run.hpp"

namespace weft::test {

struct Difference {
  std::int64_t program;
  std::string text;
};

/// The first thing in which a device departs from the native mode.
std::optional<Difference> compare_results(const Results& native, const Results& other);

}  // namespace weft::test
