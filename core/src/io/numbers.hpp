#pragma once

#include <string_view>

#include "backend/text.hpp"

namespace weft::detail {

/// `parse_number` that also takes Fortran's exponents (1.5D+03, 1.5-100), and reads what underflows
/// as zero.
NumberStatus parse_real(std::string_view word, double& value);

}  // namespace weft::detail
