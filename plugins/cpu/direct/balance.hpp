#pragma once

#include <functional>
#include <vector>

#include "direct/pattern.hpp"

namespace weft::cpu {

/// Powers of 2.
struct Scales {
  std::vector<double> rows;
  std::vector<double> columns;
};

/// y = |A| x, or y = |A|ᵀ x, where y comes as zeros.
using MagnitudeProduct = std::function<void(bool is_transposed, const double* x, double* y)>;

/// Scales with which the magnitudes in each row and each column add up to about 1, by Sinkhorn and
/// Knopp's iteration (1967). The choice of pivots then depends neither on the units of the
/// equations nor on those of the unknowns, and a dense row does not outweigh the others.
Scales balance(Node size, bool is_symmetric, const MagnitudeProduct& multiply);

}  // namespace weft::cpu
