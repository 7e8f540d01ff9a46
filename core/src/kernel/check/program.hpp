#pragma once

#include <array>
#include <span>
#include <vector>

#include "weft/ir/kernel.hpp"
#include "weft/kernel/span.hpp"

namespace weft::detail::check {

/// What the interpreter needs to know of an instruction, beside itself.
struct Step {
  /// The register of its value. Values that are never alive together share one.
  std::uint32_t result = 0;
  /// For control flow, the `otherwise` or `end` that closes its block.
  ir::Id closer = 0;
  /// For an access, the index in each of `rank` dimensions.
  std::array<ir::Id, max_rank> indices{};
  int rank = 0;
};

struct Program {
  std::vector<Step> steps;
  std::uint32_t registers = 1;
};

/// `ranks` has the number of dimensions of each parameter.
Program plan_program(const ir::Kernel& kernel, std::span<const int> ranks);

}  // namespace weft::detail::check
