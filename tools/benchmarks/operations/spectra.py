"""Times eigenpairs and least squares, with no options, beside SciPy and PyAMG.

Both sides get SciPy's matrices, and are judged by their error. The exit status is 1 if Weft's is
too large.
"""

import sys
import warnings
from typing import Any

import numpy as np
import pyamg
import pyweft
import scipy.sparse as sp
import skfem as fem
from scipy.sparse.linalg import eigsh, lobpcg, lsmr, spsolve
from skfem.models.poisson import laplace, mass

from paired import compare, side_of

MODES = 10
RNG = np.random.default_rng(2027)


def clamped(mesh: Any, element: Any) -> tuple[Any, Any]:
    """Stiffness and mass on a box whose inner nodes are moved at random."""
    points, inner = mesh.p.copy(), mesh.interior_nodes()
    spacing = mesh.nvertices ** (-1 / mesh.dim())
    points[:, inner] += RNG.uniform(-0.15, 0.15, (mesh.dim(), inner.size)) * spacing
    basis = fem.Basis(type(mesh)(points, mesh.t), element)
    return laplace.assemble(basis)[inner][:, inner], mass.assemble(basis)[inner][:, inner]


def by_shift_and_invert(K: Any, M: Any) -> Any:
    return eigsh(K, MODES, M, sigma=0, tol=1e-8)[0]


def by_lobpcg(K: Any, M: Any) -> Any:
    start = RNG.standard_normal((K.shape[0], MODES + 2))
    cycle = pyamg.smoothed_aggregation_solver(K).aspreconditioner()
    # Its tolerance is absolute. This one gives the values to about 1e-8, and the vectors to less.
    tolerance = 1e-3 * np.sqrt(M.diagonal().mean())
    return lobpcg(K, start, M, cycle, tol=tolerance, maxiter=200, largest=False)[0][:MODES]


def report(name: str, ours: Any, peer: Any, error: float) -> bool:
    seconds, ratio, _ = compare(side_of(ours), {"peer": side_of(peer)})
    print(f"{name:44}{seconds:8.3f} s{ratio:7.2f}   error {error:.0e}", flush=True)
    return error < 1e-6


def modes(name: str, K: Any, M: Any, peer: Any) -> bool:
    def ours() -> Any:
        return pyweft.eigenpairs(K, M, count=MODES)[0]

    error = abs(ours() / np.sort(peer(K, M)) - 1).max()
    return report(f"{name}, {K.shape[0]} rows", ours, lambda: peer(K, M), error)


def surface_fit(n: int) -> bool:
    """Heights on an n x n grid from noisy samples at some nodes, with a penalty on curvature."""
    nodes = RNG.choice(n * n, n * n // 4, replace=False)
    bend, unit = (
        sp.diags_array([0.1, -0.2, 0.1], offsets=[0, 1, 2], shape=(n - 2, n)),
        sp.eye_array(n),
    )
    A = sp.vstack(
        [
            sp.eye_array(n * n, format="csr")[nodes],
            sp.kron(bend, unit, "csr"),
            sp.kron(unit, bend, "csr"),
        ],
        "csr",
    )
    b = np.zeros(A.shape[0])
    b[: nodes.size] = np.sin(nodes // n * 9 / n) + 0.05 * RNG.standard_normal(nodes.size)
    exact = spsolve((A.T @ A).tocsc(), A.T @ b)

    def error_of(x: Any) -> float:
        return float(np.linalg.norm(x - exact) / np.linalg.norm(exact))

    def peer(tolerance: float) -> Any:
        return lsmr(A, b, atol=tolerance, btol=tolerance, maxiter=100_000)[0]

    # The peer needs only 1e-8, even where Weft is better.
    error = error_of(pyweft.least_squares(A, b))
    enough = next(10.0**-k for k in range(6, 16) if error_of(peer(10.0**-k)) <= max(error, 1e-8))
    return report(
        f"surface fit against lsmr, {n * n} unknowns",
        lambda: pyweft.least_squares(A, b),
        lambda: peer(enough),
        error,
    )


def main() -> int:
    warnings.simplefilter("ignore")
    square = fem.MeshTri.init_tensor(*[np.linspace(0, 1, 201)] * 2)
    cube = fem.MeshTet.init_tensor(*[np.linspace(0, 1, 65)] * 3)
    are_right = [
        surface_fit(200),
        modes("membrane against eigsh", *clamped(square, fem.ElementTriP1()), by_shift_and_invert),
        # Here SuperLU would take many minutes.
        modes("solid against lobpcg", *clamped(cube, fem.ElementTetP1()), by_lobpcg),
    ]
    return 0 if all(are_right) else 1


if __name__ == "__main__":
    sys.exit(main())
