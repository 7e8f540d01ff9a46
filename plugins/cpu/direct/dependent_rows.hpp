#pragma once

#include <complex>
#include <functional>

#include "direct/pattern.hpp"

namespace weft::cpu {

/// Whether some rows in one of a few small neighbourhoods depend on each other, to rounding.
/// `value(row, position)` gives an entry of the balanced matrix.
///
/// A matrix with many null vectors has them everywhere. A multifrontal method cannot stop at the
/// first, and would carry them all into its last front.
bool has_dependent_rows(const Pattern& rows,
                        const std::function<std::complex<double>(Node, Position)>& value);

}  // namespace weft::cpu
