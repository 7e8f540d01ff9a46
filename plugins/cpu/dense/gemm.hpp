#pragma once

#include "weft/backend/abi.h"

namespace weft::cpu {

/// Does a large dense product with the BLAS, on the pool. Returns false for a small one, for which
/// it loads nothing, and where there is no BLAS.
bool multiply_by_blas(const weft_gemm& product);

}  // namespace weft::cpu
