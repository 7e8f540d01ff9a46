"""Sparse systems as simulation codes produce them, for benchmarking solvers.

Each problem takes a size and returns (A, b). Matrices are left as the assembler gives them:
symmetric only up to rounding, with any stored zeros, and with Dirichlet rows treated as each
docstring says. All randomness is seeded.
"""

from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
import skfem as fem
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial import Delaunay
from skfem.helpers import curl, dd, ddot, div, dot, grad
from skfem.models.elasticity import lame_parameters, linear_elasticity
from skfem.models.poisson import laplace, mass, unit_load

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.integer]
System: TypeAlias = tuple[sp.csr_matrix, NDArray[np.inexact]]

# A trial function, a test function or the data of a quadrature point, as scikit-fem gives them.
Field: TypeAlias = Any

SEED = 2027


# Meshes and building blocks


def _rng() -> np.random.Generator:
    return np.random.default_rng(SEED)


def _jitter(points: Array, amount: float) -> Array:
    """Move each point of a box by up to `amount` along each axis, keeping the faces flat."""
    low, high = points.min(axis=1, keepdims=True), points.max(axis=1, keepdims=True)
    movable = (points > low) & (points < high)
    return points + movable * _rng().uniform(-amount, amount, points.shape)


def _triangles(n: int) -> fem.MeshTri:
    """A Delaunay mesh of (n + 1)^2 jittered points in the unit square."""
    axis = np.linspace(0, 1, n + 1)
    points = _jitter(np.array(np.meshgrid(axis, axis)).reshape(2, -1), 0.3 / n)
    return fem.MeshTri(points, np.ascontiguousarray(Delaunay(points.T).simplices.T))


def _tetrahedra(n: int, length: int = 1) -> fem.MeshTet:
    """A perturbed mesh of a length x 1 x 1 box, with n cells across."""
    axis = np.linspace(0, 1, n + 1)
    mesh = fem.MeshTet.init_tensor(np.linspace(0, length, length * n + 1), axis, axis)
    return fem.MeshTet(_jitter(mesh.p, 0.15 / n), mesh.t)


def _box_boundary(basis: fem.Basis) -> Indices:
    """The nodal unknowns on the surface of the unit square or cube."""
    x = basis.doflocs
    return np.flatnonzero((np.isclose(x, 0) | np.isclose(x, 1)).any(axis=0))


def _condense(A: sp.spmatrix, b: Array, fixed: Indices, x: Array | None = None) -> System:
    A, b = fem.condense(A, b, x=x, D=fixed)[:2]
    return A, b


def _enforce(A: sp.spmatrix, b: Array, fixed: Indices, x: Array | None = None) -> System:
    A, b = fem.enforce(A, b, x=x, D=fixed)
    return A, b


def _laplacian(n: int, i: Indices, j: Indices, weights: Array) -> sp.csr_matrix:
    """The Laplacian of the undirected graph with edges (i, j)."""
    W = sp.csr_matrix((weights, (i, j)), shape=(n, n))
    W = W + W.T
    return (sp.diags(np.asarray(W.sum(axis=1)).ravel()) - W).tocsr()


def _random_field(shape: tuple[int, ...], correlation: tuple[float, ...]) -> Array:
    """A correlated Gaussian field of unit variance; the lengths are in cells."""
    field = gaussian_filter(_rng().standard_normal(shape), correlation)
    return (field - field.mean()) / field.std()


@fem.LinearForm
def _hot_spot(v: Field, w: Field) -> Field:
    return np.exp(-50 * ((w.x - 0.4) ** 2).sum(axis=0)) * v


# Scalar diffusion


def _poisson(n: int, element: fem.Element) -> tuple[sp.csr_matrix, Array, Array, Indices]:
    """A hot spot in a cube whose walls are held at 1 + x: A, b, the wall values and their rows."""
    basis = fem.Basis(_tetrahedra(n), element, intorder=element.maxdeg)
    b = 100 * _hot_spot.assemble(basis)
    return laplace.assemble(basis), b, 1 + basis.doflocs[0], _box_boundary(basis)


def poisson_p1(n: int = 40) -> System:
    """P1 Poisson on tetrahedra, with the Dirichlet unknowns condensed."""
    A, b, walls, fixed = _poisson(n, fem.ElementTetP1())
    return _condense(A, b, fixed, walls)


def poisson_p1_enforce(n: int = 40) -> System:
    """The same with identity rows and the columns left in, so A is not symmetric."""
    A, b, walls, fixed = _poisson(n, fem.ElementTetP1())
    return _enforce(A, b, fixed, walls)


def poisson_p1_penalty(n: int = 40) -> System:
    """The same with scikit-fem's default penalty, which dominates the norm of b."""
    A, b, walls, fixed = _poisson(n, fem.ElementTetP1())
    A, b = fem.penalize(A, b, x=walls, D=fixed)
    return A, b


def poisson_p2(n: int = 20) -> System:
    """P2 Poisson on tetrahedra, condensed."""
    A, b, walls, fixed = _poisson(n, fem.ElementTetP2())
    return _condense(A, b, fixed, walls)


def neumann(n: int = 36) -> System:
    """A P1 pressure equation with walls all round: singular, with a compatible random b."""
    A = laplace.assemble(fem.Basis(_tetrahedra(n), fem.ElementTetP1(), intorder=1))
    b = _rng().standard_normal(A.shape[0])
    return A, b - b.mean()


def spe10(n: int = 50) -> System:
    """Two-point fluxes on n x 2n x n/3 flat cells, log-normal permeability and five wells."""
    shape, h = (n, 2 * n, n // 3), np.array([20.0, 10.0, 2.0])
    k = np.exp(3 * _random_field(shape, (2, 4, 0.5))).ravel()
    cells = np.arange(k.size).reshape(shape)
    A = sp.csr_matrix((k.size, k.size))
    for axis, ratio in enumerate((1.0, 1.0, 0.1)):
        i, j = np.delete(cells, -1, axis).ravel(), np.delete(cells, 0, axis).ravel()
        harmonic_mean = 2 / (1 / k[i] + 1 / k[j])
        A += _laplacian(k.size, i, j, ratio * h.prod() / h[axis] ** 2 * harmonic_mean)
    well_index, b = np.zeros(k.size), np.zeros(k.size)
    wells = {(n // 2, n): 1e4, (0, 0): 4e3, (0, -1): 4e3, (-1, 0): 4e3, (-1, -1): 4e3}
    for position, pressure in wells.items():
        column = cells[position]
        well_index[column] = 2 * np.pi * h[2] * k[column] / np.log(0.14 * np.hypot(*h[:2]) / 0.5)
        b[column] = well_index[column] * pressure
    return (A + sp.diags(well_index)).tocsr(), b


def anisotropic(n: int = 300) -> System:
    """P1 diffusion, 1000 times stronger along a direction 30 degrees off the x axis; condensed."""
    c, s = np.cos(np.pi / 6), np.sin(np.pi / 6)

    @fem.BilinearForm
    def form(u: Field, v: Field, _: Field) -> Field:
        along = (c * u.grad[0] + s * u.grad[1]) * (c * v.grad[0] + s * v.grad[1])
        return 0.999 * along + 0.001 * dot(grad(u), grad(v))

    basis = fem.Basis(_triangles(n), fem.ElementTriP1())
    return _condense(form.assemble(basis), _hot_spot.assemble(basis), _box_boundary(basis))


def graph_laplacian(n: int = 100_000) -> System:
    """A preferential-attachment graph with four edges a node, plus 1e-6 I; random b."""
    edges = 4 * (n - 1)
    ends = [0]
    for edge, draw in enumerate(_rng().random(edges)):
        earlier = 1 + 8 * (edge // 4)
        ends += [1 + edge // 4, ends[int(draw * earlier)]]
    L = _laplacian(n, np.array(ends[1::2]), np.array(ends[2::2]), np.ones(edges))
    return (L + 1e-6 * sp.identity(n)).tocsr(), _rng().standard_normal(n)


def _grid_gradient(n: int, dimensions: int) -> sp.csr_matrix:
    """The differences between the neighbours of a grid with n points a side."""
    parts = []
    for axis in range(dimensions):
        before, after = sp.identity(n**axis), sp.identity(n ** (dimensions - 1 - axis))
        parts.append(sp.kron(sp.kron(before, _difference(n), "csr"), after, "csr"))
    return sp.vstack(parts, "csr")


def inclusions(n: int = 100) -> System:
    """Finite volumes for a cube with grains that conduct 1e4 times better, cooled on one face."""
    grains = np.where(_random_field((n, n, n), (2, 2, 2)) > 1, 1e4, 1.0).ravel()
    G = _grid_gradient(n, 3)
    A = G.T @ sp.diags(2 / (abs(G) @ (1 / grains))) @ G
    return (A + sp.diags(grains * (np.arange(n**3) < n * n))).tocsr(), np.ones(n**3)


def negative_laplace(n: int = 1500) -> System:
    """Finite differences for u_xx + u_yy = f, so with a negative diagonal, beside identity rows."""
    K, fixed, value = _plate(n, 1.0)
    return (sp.diags(fixed - 1) @ K + sp.diags(fixed)).tocsr(), value + (1 - fixed) / n**2


def induction(n: int = 64) -> System:
    """Complex symmetric diffusion, with a conductivity in the imaginary part of the diagonal."""
    G = _grid_gradient(n, 3)
    conductivity = 30 / n**2 * np.exp(_random_field((n, n, n), (4, 4, 4))).ravel()
    return (G.T @ G + sp.diags(1j * conductivity)).tocsr(), _rng().standard_normal(n**3) + 0j


def circuit(n: int = 200_000) -> System:
    """Modified nodal analysis of a tree of resistors, with short cuts and voltage sources."""
    rng, nodes = _rng(), np.arange(1, n)
    parents = (nodes * rng.random(n - 1) ** 0.05).astype(int)
    i, j = (
        np.append(nodes, nodes[4::5]),
        np.append(parents, parents[parents[4::5] - (parents[4::5] > 0)]),
    )
    G = _laplacian(n, i, j, 10 ** rng.uniform(-3, 1, i.size))
    sources = sp.identity(n, format="csr")[::1000]
    b = np.append(np.zeros(n), rng.uniform(0, 5, sources.shape[0]))
    return sp.bmat([[G, sources.T], [sources, None]], format="csr"), b


# Transport


def _vortex(x: Array) -> Array:
    """The recirculating wind of the double-glazing problem, on the unit square."""
    X, Y = 2 * x - 1
    return np.array([2 * Y * (1 - X**2), -2 * X * (1 - Y**2)])


def convection_upwind(n: int = 300, diffusion: float = 1e-5) -> System:
    """First-order upwind differences for a vortex with one hot wall; boundary eliminated."""
    h = 1 / (n + 1)
    axis = h * np.arange(1, n + 1)
    wind = _vortex(np.array(np.meshgrid(axis, axis, indexing="ij")).reshape(2, -1))
    eye = sp.identity(n, format="csr")
    A = sp.csr_matrix((n * n, n * n))
    for side in (-1, 1):
        step = eye - sp.eye(n, k=side)
        for speed, difference in zip(wind, (sp.kron(step, eye), sp.kron(eye, step)), strict=True):
            A += sp.diags(diffusion / h**2 + np.maximum(-side * speed, 0) / h) @ difference
    b = np.zeros(n * n)
    b[-n:] = diffusion / h**2 + np.maximum(-wind[0, -n:], 0) / h
    return A.tocsr(), b


def convection_3d(n: int = 64, diffusion: float = 1e-3) -> System:
    """Upwind differences for a heat source in a cube, whose flow turns about two axes."""
    h = 1 / (n + 1)
    x = np.array(np.meshgrid(*[h * np.arange(1, n + 1)] * 3, indexing="ij")).reshape(3, -1)
    wind = np.zeros(x.shape)
    wind[:2] += _vortex(x[:2])
    wind[1:] += 0.5 * _vortex(x[1:])
    A = sp.csr_matrix((n**3, n**3))
    for axis, side in np.ndindex(3, 2):
        step = sp.identity(n) - sp.eye(n, k=2 * side - 1)
        difference = sp.kron(
            sp.kron(sp.identity(n**axis), step, "csr"), sp.identity(n ** (2 - axis)), "csr"
        )
        A += (
            sp.diags(diffusion / h**2 + np.maximum((1 - 2 * side) * wind[axis], 0) / h) @ difference
        )
    return A, np.exp(-50 * ((x - 0.4) ** 2).sum(axis=0))


def convection_supg(n: int = 250, diffusion: float = 1e-5) -> System:
    """The same flow with P1 elements and SUPG; Dirichlet rows enforced."""

    @fem.BilinearForm
    def form(u: Field, v: Field, w: Field) -> Field:
        wind = _vortex(np.asarray(w.x))
        speed = np.sqrt(dot(wind, wind))
        tau = 1 / np.hypot(2 * speed / w.h, 12 * diffusion / w.h**2)
        test = v + tau * dot(wind, grad(v))
        return diffusion * dot(grad(u), grad(v)) + dot(wind, grad(u)) * test

    basis = fem.Basis(_triangles(n), fem.ElementTriP1())
    hot = np.isclose(basis.doflocs[0], 1).astype(float)
    return _enforce(form.assemble(basis), basis.zeros(), _box_boundary(basis), hot)


# Solids


def _beam(n: int, element: fem.Element) -> tuple[fem.Basis, Indices]:
    """A 4 x 1 x 1 cantilever and its clamped unknowns. A node's three unknowns are adjacent."""
    basis = fem.Basis(_tetrahedra(n, length=4), fem.ElementVector(element), intorder=2)
    return basis, np.flatnonzero(np.isclose(basis.doflocs[0], 0))


def _beam_system(n: int, element: fem.Element, young: float, poisson: float) -> System:
    basis, fixed = _beam(n, element)
    A = linear_elasticity(*lame_parameters(young, poisson)).assemble(basis)
    weight = fem.LinearForm(lambda v, _: -1e4 * v[2]).assemble(basis)
    return _condense(A, weight, fixed)


def elasticity(n: int = 14) -> System:
    """A steel cantilever under a body force, in SI units: P1 tetrahedra, condensed."""
    return _beam_system(n, fem.ElementTetP1(), 210e9, 0.3)


def incompressible(n: int = 7) -> System:
    """A rubber cantilever with a Poisson's ratio of 0.499: P2 tetrahedra, condensed."""
    return _beam_system(n, fem.ElementTetP2(), 1e7, 0.499)


def plane_strain(n: int = 150) -> System:
    """A square of steel that hangs from one side: P2 triangles, with enforced Dirichlet rows."""
    basis = fem.Basis(_triangles(n), fem.ElementVector(fem.ElementTriP2()))
    A = linear_elasticity(*lame_parameters(210.0, 0.3)).assemble(basis)
    weight = fem.LinearForm(lambda v, _: -v[1]).assemble(basis)
    return _enforce(A, weight, np.flatnonzero(np.isclose(basis.doflocs[0], 0)))


def biharmonic(n: int = 120) -> System:
    """A clamped Kirchhoff plate under a uniform load: Morley elements, condensed."""

    @fem.BilinearForm
    def bending(u: Field, v: Field, _: Field) -> Field:
        return 0.7 * ddot(dd(u), dd(v)) + 0.3 * np.trace(dd(u)) * np.trace(dd(v))

    basis = fem.Basis(_triangles(n), fem.ElementTriMorley(), intorder=2)
    return _condense(bending.assemble(basis), unit_load.assemble(basis), basis.get_dofs().all())


# Saddle points


def _cavity(
    mesh: fem.Mesh, velocity: fem.Element, pressure: fem.Element, wind: float = 0
) -> System:
    """Taylor-Hood Stokes flow under a moving lid, condensed, with one pressure pinned."""
    u = fem.Basis(mesh, velocity, intorder=2)
    p = u.with_element(pressure)
    scalar = laplace.assemble(u)
    if wind:
        along = fem.BilinearForm(
            lambda w, v, at: dot(_vortex(np.asarray(at.x[:2])), w.grad[:2]) * v
        )
        scalar = scalar + wind * along.assemble(u)
    K = sp.kron(scalar, sp.identity(mesh.dim()), format="csr")
    vector = u.with_element(fem.ElementVector(velocity))
    B = fem.BilinearForm(lambda w, q, _: -div(w) * q).assemble(vector, p)
    A = sp.bmat([[K, B.T], [B, None]], format="csr")
    x, walls = u.doflocs, _box_boundary(vector)
    values = np.zeros(A.shape[0])
    lid_speed = (4 * x[:-1] * (1 - x[:-1])).prod(axis=0)
    values[: vector.N : mesh.dim()] = np.isclose(x[-1], 1) * lid_speed
    return _condense(A, np.zeros(A.shape[0]), np.append(walls, vector.N), values)


def stokes_2d(n: int = 70) -> System:
    """The lid-driven cavity on triangles."""
    return _cavity(_triangles(n), fem.ElementTriP2(), fem.ElementTriP1())


def stokes_3d(n: int = 12) -> System:
    """The lid-driven cavity on tetrahedra."""
    return _cavity(_tetrahedra(n), fem.ElementTetP2(), fem.ElementTetP1())


def oseen_3d(n: int = 14) -> System:
    """A Picard step for that cavity at a Reynolds number of 20, with the pressures among the rest."""
    A, b = _cavity(_tetrahedra(n), fem.ElementTetP2(), fem.ElementTetP1(), wind=10)
    order = reverse_cuthill_mckee(A)
    return A[order][:, order], b[order]


def darcy_3d(n: int = 24) -> System:
    """RT0-P0 flow from a source on tetrahedra, with zero pressure on the boundary."""
    flux = fem.Basis(_tetrahedra(n), fem.ElementTetRT0())
    pressure = flux.with_element(fem.ElementTetP0())
    M = fem.BilinearForm(lambda u, v, _: dot(u, v)).assemble(flux)
    B = fem.BilinearForm(lambda u, q, _: -div(u) * q).assemble(flux, pressure)
    A = sp.bmat([[M, B.T], [B, None]], format="csr")
    return A, np.concatenate([flux.zeros(), -_hot_spot.assemble(pressure)])


def darcy_mixed(n: int = 120) -> System:
    """RT0-P0 flow from a source through log-normal rock, with zero pressure on the boundary."""
    flux = fem.Basis(_triangles(n), fem.ElementTriRT0())
    pressure = flux.with_element(fem.ElementTriP0())
    field = np.exp(2 * _random_field((n, n), (n / 30, n / 30)))

    @fem.BilinearForm
    def resistance(u: Field, v: Field, w: Field) -> Field:
        return dot(u, v) / field[tuple((n * np.asarray(w.x)).astype(int))]

    B = fem.BilinearForm(lambda u, q, _: -div(u) * q).assemble(flux, pressure)
    A = sp.bmat([[resistance.assemble(flux), B.T], [B, None]], format="csr")
    return A, np.concatenate([flux.zeros(), -_hot_spot.assemble(pressure)])


def kkt(n: int = 120) -> System:
    """A late interior-point step for Poisson control with bounds: state, control, multipliers.

    The barrier terms span twelve decades, and the dual block is regularised by -1e-8 I.
    """
    basis = fem.Basis(_triangles(n), fem.ElementTriP1())
    free = basis.complement_dofs(_box_boundary(basis))
    K, M = (form.assemble(basis)[free][:, free] for form in (laplace, mass))
    barrier = sp.diags(M.diagonal() * 10 ** _rng().uniform(-6, 6, free.size))
    dual = -1e-8 * sp.identity(free.size)
    A = sp.bmat([[M, None, K.T], [None, 1e-4 * M + barrier, -M.T], [K, -M, dual]], format="csr")
    return A, _rng().standard_normal(A.shape[0]) / n**2


# Waves


def _helmholtz(n: int) -> tuple[fem.Basis, sp.csr_matrix, Array, float]:
    """P1 elements with 15 points a wavelength and a point source: the basis, A, b and k."""
    basis, k = fem.Basis(_triangles(n), fem.ElementTriP1()), 2 * np.pi * n / 15
    b = basis.zeros()
    b[np.argmin(((basis.doflocs - 0.4) ** 2).sum(axis=0))] = 1
    return basis, laplace.assemble(basis) - k**2 * mass.assemble(basis), b, k


def helmholtz_real(n: int = 250) -> System:
    """A closed cavity: real, symmetric and indefinite, with a positive diagonal; condensed."""
    basis, A, b, _ = _helmholtz(n)
    return _condense(A, b, _box_boundary(basis))


def helmholtz_complex(n: int = 250) -> System:
    """First-order absorbing boundaries: complex symmetric, not Hermitian."""
    basis, A, b, k = _helmholtz(n)
    return A - 1j * k * mass.assemble(basis.boundary()), b.astype(complex)


def curl_curl(n: int = 18) -> System:
    """Eddy currents, curl curl E + E = J, with lowest-order Nedelec elements; condensed."""
    basis = fem.Basis(_tetrahedra(n), fem.ElementTetN0(), intorder=2)
    A = fem.BilinearForm(lambda u, v, _: dot(curl(u), curl(v)) + dot(u, v)).assemble(basis)
    current = fem.LinearForm(lambda v, w: (0.5 - w.x[1]) * v[0] + w.x[0] * v[1] + w.x[2] * v[2])
    return _condense(A, current.assemble(basis), basis.get_dofs().all())


# Badly scaled and singular systems


def _difference(n: int) -> sp.csr_matrix:
    return sp.diags([-1.0, 1.0], [0, 1], shape=(n - 1, n), format="csr")


def _plate(n: int, conductance: Array | float) -> tuple[sp.csr_matrix, Array, Array]:
    """An n x n network: its Laplacian, the mask of two opposite edges, and their values, 1 and 0."""
    d, eye = _difference(n), sp.identity(n)
    G = sp.vstack([sp.kron(d, eye, "csr"), sp.kron(eye, d, "csr")], "csr")
    fixed, value = np.zeros(n * n), np.zeros(n * n)
    fixed[:n] = fixed[-n:] = value[:n] = 1
    return (G.T @ sp.diags(conductance * np.ones(G.shape[0])) @ G).tocsr(), fixed, value


def penalty_1e30(n: int = 200) -> System:
    """The edges are held by a diagonal of 1e30. x falls linearly from 1 to 0."""
    K, fixed, value = _plate(n, 1.0)
    return (K + sp.diags(1e30 * fixed)).tocsr(), 1e30 * value


def tiny_conductances(n: int = 200) -> System:
    """A pore network in SI units, near 1e-14, beside boundary rows of the identity."""
    K, fixed, value = _plate(n, 1e-14 * 10 ** _rng().uniform(-1, 1, 2 * n * (n - 1)))
    free = sp.diags(1 - fixed)
    return (free @ K @ free + sp.diags(fixed)).tocsr(), value - free @ (K @ value)


def stiff_with_unit_rows(n: int = 200) -> System:
    """A stiffness of 2e11 beside rows of the identity: even the exact x has a large |b - Ax| / |b|."""
    K, fixed, value = _plate(n, 2e11)
    return (sp.diags(1 - fixed) @ K + sp.diags(fixed)).tocsr(), value


def disconnected(n: int = 200) -> System:
    """The Laplacian of a grid beside many short paths: singular, with a compatible b."""
    rng = _rng()
    paths = [_difference(k).T @ _difference(k) for k in rng.integers(2, 9, 6 * n)]
    A = sp.block_diag([_plate(n, 1.0)[0], *paths], "csr")
    return A, A @ rng.standard_normal(A.shape[0])


# Several right-hand sides


def many_rhs(n: int = 200) -> System:
    """2-D P1 Poisson with 32 random loads, as the columns of b."""
    basis = fem.Basis(_triangles(n), fem.ElementTriP1())
    A, _ = _condense(laplace.assemble(basis), basis.zeros(), _box_boundary(basis))
    return A, _rng().standard_normal((A.shape[0], 32))


def heat_step(n: int = 60) -> System:
    """One short step of backward Euler on tetrahedra, in which the mass matrix dominates."""
    basis = fem.Basis(_tetrahedra(n), fem.ElementTetP1())
    return mass.assemble(basis) + 0.5 / n**2 * laplace.assemble(basis), _hot_spot.assemble(basis)
