#pragma once

#include "blas/blas.hpp"

namespace weft::cpu {

/// Has the libraries behind the shim use this BLAS, with their large calls shared among the pool's
/// threads.
void share_blas_calls(Blas& blas, weft_shim_table& shim);

}  // namespace weft::cpu
