#pragma once

// Direct solvers. Everything here needs the device's context to be current.

#include <cstdint>

#include "common/factors.hpp"

namespace weft::cuda {

struct Site;

// The caller owns the factors, which are null where the library is absent or declines.
weft_analysis analyze_by_cudss(const Site& site, const weft_csr& matrix, std::uint32_t kind);
weft_analysis analyze_by_cusolver(const Site& site, const weft_dense& matrix, std::uint32_t kind);

}  // namespace weft::cuda
