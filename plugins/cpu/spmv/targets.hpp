#pragma once

// The instruction sets for which Highway compiles the loops. This comes before its headers.

// Wider vectors would not pay: the loops wait for memory, or for single loads from x.
#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_COMPILE_ONLY_STATIC
#endif

// The choice is made here, and not by Highway's library, which times the clock for milliseconds
// when it is loaded.
#define WEFT_CPU_LOOP(set, ...) \
  ((set) == InstructionSet::avx2 ? WEFT_CPU_AVX2::__VA_ARGS__ : HWY_NAMESPACE::__VA_ARGS__)

#include <hwy/detect_targets.h>

#if HWY_TARGETS & HWY_AVX2
#define WEFT_CPU_AVX2 N_AVX2
#else
#define WEFT_CPU_AVX2 HWY_NAMESPACE
#endif
