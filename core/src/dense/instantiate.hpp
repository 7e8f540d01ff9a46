#pragma once

// The types for which the library holds its algorithms. `each` is a macro.

#include <cstdint>

#include "weft/backend/value_types.hpp"

#define WEFT_EACH_INDEX(each) each(std::int32_t) each(std::int64_t)

#define WEFT_EXPAND_VALUE(T, each) each(T)
#define WEFT_EACH_VALUE(each) WEFT_VALUE_TYPES(WEFT_EXPAND_VALUE, each)

#define WEFT_EACH_MATRIX(each) \
  WEFT_VALUE_TYPES(each, std::int32_t) WEFT_VALUE_TYPES(each, std::int64_t)
