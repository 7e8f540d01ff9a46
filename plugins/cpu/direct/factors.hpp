#pragma once

#include <cstdint>

#include "common/factors.hpp"

namespace weft::cpu {

/// The caller owns the factors, which are null for a case that is declined.
weft_analysis analyze(const weft_csr& matrix, std::uint32_t kind);
weft_analysis analyze(const weft_dense& matrix, std::uint32_t kind);

}  // namespace weft::cpu
