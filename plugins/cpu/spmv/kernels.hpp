#pragma once

// The loops of a product with one vector, compiled for each instruction set.
//
// Within one set, a row is summed in the same order from slices, from panels and from CSR, so a
// product does not change when its plan does, nor with the number of threads.

#include <complex>
#include <cstdint>
#include <span>
#include <type_traits>

#include "spmv/panels.hpp"
#include "spmv/sliced_pattern.hpp"
#include "weft/backend/value_types.hpp"

namespace weft::cpu {

template <class T>
using RealOf = typename backend::ValueTraits<T>::Real;

template <class T>
inline constexpr bool is_real = std::is_same_v<T, RealOf<T>>;

/// `each` is a macro that takes a value type.
#define WEFT_CPU_EACH_REAL(each) each(float) each(double)
#define WEFT_CPU_EXPAND_VALUE(T, each) each(T)
#define WEFT_CPU_EACH_VALUE(each) WEFT_VALUE_TYPES(WEFT_CPU_EXPAND_VALUE, each)

enum class InstructionSet { baseline, avx2 };

/// Those that this processor has, the best last.
std::span<const InstructionSet> instruction_sets();

/// y = alpha A x + beta y
template <class T>
struct Product {
  T alpha;
  T beta;
  const T* x;
  T* y;
  /// Beta is 0, and y is aligned and will have left the cache before its next use.
  bool bypasses_cache = false;
};

template <class T, class Index>
void multiply_rows(InstructionSet set, const CsrView<T, Index>& matrix, const Product<T>& product,
                   std::int64_t begin, std::int64_t end);

template <class T>
struct SlicedView {
  const CsrView<T, std::int32_t>& csr;
  const SlicedPattern& pattern;
  const T* values;
};

template <class T>
void multiply_windows(InstructionSet set, const SlicedView<T>& matrix, const Product<T>& product,
                      std::span<const Window> windows);

template <class T>
struct PanelView {
  const CsrView<T, std::int32_t>& csr;
  const Panels& panels;
  const T* values;
};

/// `sums` are one more than the most that a stripe has, and zeros before and after.
template <class T>
void multiply_stripe(InstructionSet set, const PanelView<T>& matrix, const Product<T>& product,
                     const Stripe& stripe, T* sums);

}  // namespace weft::cpu
