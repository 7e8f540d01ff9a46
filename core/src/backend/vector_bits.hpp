#pragma once

#include "backend/text.hpp"
#include "weft/error.hpp"

namespace weft::backend {

/// The widest vectors with a fused multiply-add that this processor has; 0 for none.
inline int processor_vector_bits() {
#if defined(__GNUC__) && defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 0;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return has_avx512 ? 512 : 256;
#elif defined(__aarch64__)
  return 128;
#else
  return 0;
#endif
}

/// The width for kernels. WEFT_CPU_VECTOR_BITS may set another, also a wider one, to test it.
inline int kernel_vector_bits() {
  const std::string given = detail::setting("WEFT_CPU_VECTOR_BITS");
  if (given.empty()) return processor_vector_bits();
  const int bits = detail::parse_number<int>(given).value_or(0);
  if (bits == 128 || bits == 256 || bits == 512) return bits;
  throw Error(ErrorCode::invalid_argument,
              "WEFT_CPU_VECTOR_BITS is '" + given + "', but it takes 128, 256 or 512");
}

}  // namespace weft::backend
