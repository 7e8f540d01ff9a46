#pragma once

#include <memory>

#include "direct/engine.hpp"

namespace weft::cpu {

/// Dense LU with partial pivoting, or Cholesky of the lower triangle, by the plugin's OpenBLAS.
template <class T>
std::unique_ptr<Engine<T>> lapack_engine(Node size, bool is_cholesky);

}  // namespace weft::cpu
