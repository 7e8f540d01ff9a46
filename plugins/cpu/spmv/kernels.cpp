// Highway includes this file again for each instruction set.

#include "spmv/kernels.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "spmv/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spmv/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After the two above.
#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
#include "spmv/loops/sums.hpp"
// Each uses those above it.
#include "spmv/loops/rows.hpp"
#include "spmv/loops/slices.hpp"
#include "spmv/loops/stripes.hpp"
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::cpu {

bool has_avx2() {
#if HWY_TARGETS & HWY_AVX2
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

std::span<const InstructionSet> instruction_sets() {
  static constexpr std::array all = {InstructionSet::baseline, InstructionSet::avx2};
  return std::span(all).first(has_avx2() ? 2 : 1);
}

template <class T, class Index>
void multiply_rows(InstructionSet set, const CsrView<T, Index>& matrix, const Product<T>& product,
                   std::int64_t begin, std::int64_t end) {
  WEFT_CPU_LOOP(set, multiply_rows<T, Index>)(matrix, product, begin, end);
}

template <class T>
void multiply_windows(InstructionSet set, const SlicedView<T>& matrix, const Product<T>& product,
                      std::span<const Window> windows) {
  WEFT_CPU_LOOP(set, multiply_windows<T>)(matrix, product, windows);
}

template <class T>
void multiply_stripe(InstructionSet set, const PanelView<T>& matrix, const Product<T>& product,
                     const Stripe& stripe, T* sums) {
  WEFT_CPU_LOOP(set, multiply_stripe<T>)(matrix, product, stripe, sums);
}

#define INSTANTIATE(T)                                                              \
  template decltype(multiply_rows<T, std::int32_t>) multiply_rows<T, std::int32_t>; \
  template decltype(multiply_rows<T, std::int64_t>) multiply_rows<T, std::int64_t>;
WEFT_CPU_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T)                                        \
  template decltype(multiply_windows<T>) multiply_windows<T>; \
  template decltype(multiply_stripe<T>) multiply_stripe<T>;
WEFT_CPU_EACH_REAL(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::cpu
#endif
