#pragma once

#include "solvers/vector_steps.hpp"

namespace weft::detail {

/// A map of any shape, and the ranks over which each side's elements are spread.
template <class T>
struct LinearMap {
  using Function = std::function<void(View<const T>, View<T>)>;

  [[nodiscard]] LinearMap transposed() const { return {device, range, domain, adjoint, forward}; }

  Device device;
  Blocks domain;
  Blocks range;
  Function forward;
  Function adjoint;
};

struct LsmrLimits {
  double tolerance;
  /// Rounding makes up this share of the residual in Aᴴr, as the preconditioner measures it.
  double noise;
  /// The length of what x is a correction to, and of that one's right-hand side.
  double known_x = 0;
  double known_b = 0;
  /// Counts an iteration, given how far ‖Aᴴr‖ has fallen. False ends the solve.
  std::function<bool(double)> goes_on{};
};

/// Fong and Saunders's LSMR (2011), from x = 0. The preconditioner approximates (AᴴA)⁻¹, and may be
/// empty. It returns whether x has settled.
template <class T>
bool lsmr(const LinearMap<T>& a, const typename LinearMap<T>::Function& preconditioner,
          View<const T> b, View<T> x, const LsmrLimits& limits);

}  // namespace weft::detail
