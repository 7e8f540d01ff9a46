#pragma once

// The types for which the library holds its sparse algorithms. `each` is a macro.

#include <complex>
#include <cstdint>

#define WEFT_EACH_INDEX(each) each(std::int32_t) each(std::int64_t)

#define WEFT_EACH_VALUE(each) each(float) each(double) each(std::complex<double>)

#define WEFT_EACH_MATRIX(each)                                                   \
  each(float, std::int32_t) each(float, std::int64_t) each(double, std::int32_t) \
      each(double, std::int64_t) each(std::complex<double>, std::int32_t)        \
          each(std::complex<double>, std::int64_t)
