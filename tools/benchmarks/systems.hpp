#pragma once

// Symmetric positive definite systems, as simulation codes make them.

#include "matrices.hpp"

namespace weft::benchmark {

/// Two-point fluxes between n x 2n x n/3 flat cells of log-normal permeability, with a well in
/// each corner.
HostCsr<> porous_flow(int n);

/// Linear elements on a distorted mesh of triangles, with n cells across a square whose sides are
/// held. Each cell is cut along its shorter diagonal, so rows have 5 to 9 entries.
HostCsr<> triangular_poisson(int n);

/// Linear elements on a distorted mesh of tetrahedra, with n cells across a cube whose walls are
/// held.
HostCsr<> tetrahedral_poisson(int n);

/// Linear elasticity on the same kind of mesh: a 4 x 1 x 1 beam that is clamped at one end.
HostCsr<> tetrahedral_beam(int n);

}  // namespace weft::benchmark
