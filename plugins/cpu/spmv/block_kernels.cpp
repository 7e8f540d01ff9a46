// Highway includes this file again for each instruction set.

#include "spmv/block_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "spmv/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spmv/block_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After the two above.
#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
#include "spmv/loops/sums.hpp"
// Each uses those above it.
#include "spmv/loops/rows.hpp"
#include "spmv/loops/transposes.hpp"
// These use those too.
#include "spmv/loops/diagonal_blocks.hpp"
#include "spmv/loops/packed_blocks.hpp"
#include "spmv/loops/stripe_blocks.hpp"
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::cpu {

// A group of few columns packs into half a cache line.
#define LOOP_FOR_GROUP(set, product, name, ...)                  \
  ((product).columns > group_columns<T> / 2                      \
       ? WEFT_CPU_LOOP(set, name<group_columns<T>, __VA_ARGS__>) \
       : WEFT_CPU_LOOP(set, name<group_columns<T> / 2, __VA_ARGS__>))

template <class T>
void pack_rows(InstructionSet set, const PackedProduct<T>& product, RowRange rows) {
  LOOP_FOR_GROUP(set, product, pack_rows, T)(product, rows);
}

template <class T, class Index>
void multiply_packed_rows(InstructionSet set, const CsrView<T, Index>& matrix,
                          const PackedProduct<T>& product, RowRange rows) {
  LOOP_FOR_GROUP(set, product, multiply_packed_rows, T, Index)(matrix, product, rows);
}

template <class T>
void multiply_packed_window(InstructionSet set, const SlicedView<T>& matrix,
                            const PackedProduct<T>& product, const Window& window) {
  LOOP_FOR_GROUP(set, product, multiply_packed_window, T)(matrix, product, window);
}

template <class T>
void multiply_packed_stripe(InstructionSet set, const PanelView<T>& matrix,
                            const PackedProduct<T>& product, const Stripe& stripe, T* sums) {
  LOOP_FOR_GROUP(set, product, multiply_packed_stripe, T)(matrix, product, stripe, sums);
}

#undef LOOP_FOR_GROUP

template <class T>
void multiply_diagonals(InstructionSet set, const SlicedView<T>& matrix,
                        const BlockProduct<T>& product, const Window& window) {
  WEFT_CPU_LOOP(set, multiply_diagonals<T>)(matrix, product, window);
}

void finish_bypassing_stores() { hwy::FlushStream(); }

#define INSTANTIATE(T)                                                                            \
  template decltype(pack_rows<T>) pack_rows<T>;                                                   \
  template decltype(multiply_packed_rows<T, std::int32_t>) multiply_packed_rows<T, std::int32_t>; \
  template decltype(multiply_packed_rows<T, std::int64_t>) multiply_packed_rows<T, std::int64_t>;
WEFT_CPU_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T)                                                    \
  template decltype(multiply_packed_window<T>) multiply_packed_window<T>; \
  template decltype(multiply_packed_stripe<T>) multiply_packed_stripe<T>; \
  template decltype(multiply_diagonals<T>) multiply_diagonals<T>;
WEFT_CPU_EACH_REAL(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::cpu
#endif
