"""The systems of the field, as files with a reference solution."""

import multiprocessing
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.io import mmwrite
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

import problems

Kind = Literal["definite", "singular", "symmetric", "general", "complex"]
Columns: TypeAlias = NDArray[Any]
Solve: TypeAlias = Callable[[Columns], Columns]

# An answer counts if it is this near the reference, in the relative 2-norm.
TOLERANCE = 1e-5

# Each problem's kind, and a size at which it has some thousands of rows.
PROBLEMS: dict[str, tuple[Kind, int]] = {
    "poisson_p1": ("definite", 16),
    "poisson_p1_penalty": ("definite", 14),
    "poisson_p2": ("definite", 8),
    "spe10": ("definite", 18),
    "anisotropic": ("definite", 60),
    "elasticity": ("definite", 6),
    "incompressible": ("definite", 3),
    "biharmonic": ("definite", 30),
    "curl_curl": ("definite", 8),
    "graph_laplacian": ("definite", 3000),
    "many_rhs": ("definite", 50),
    "penalty_1e30": ("definite", 60),
    "tiny_conductances": ("definite", 60),
    "neumann": ("singular", 14),
    "disconnected": ("singular", 50),
    "stokes_2d": ("symmetric", 20),
    "stokes_3d": ("symmetric", 6),
    "darcy_mixed": ("symmetric", 25),
    "kkt": ("symmetric", 35),
    "helmholtz_real": ("symmetric", 60),
    "poisson_p1_enforce": ("general", 14),
    "convection_upwind": ("general", 60),
    "convection_supg": ("general", 60),
    "stiff_with_unit_rows": ("general", 60),
    "helmholtz_complex": ("complex", 60),
    "heat_step": ("definite", 14),
    "inclusions": ("definite", 16),
    "negative_laplace": ("general", 60),
    "plane_strain": ("general", 20),
    "convection_3d": ("general", 16),
    "oseen_3d": ("general", 6),
    "darcy_3d": ("symmetric", 6),
    "circuit": ("symmetric", 4000),
    "induction": ("complex", 14),
}

# The costs in `auto` were fitted to the first set. The second has other kinds and sizes.
SETS = {
    "usual": [*list(PROBLEMS)[:25], "poisson_p1:66", "spe10:80", "elasticity:22", "stokes_2d:145"],
    "others": [
        *list(PROBLEMS)[25:-1],
        "induction:36",
        "poisson_p1:22",
        "poisson_p2:32",
        "anisotropic:700",
        "elasticity:8",
        "biharmonic:250",
        "curl_curl:28",
        "convection_upwind:700",
        "stokes_3d:7",
        "helmholtz_real:110",
    ],
    "large": ["inclusions:150", "convection_3d:126", "stokes_3d:24", "elasticity:40"],
    "small": [f"{name}:{size}" for name, (_, size) in PROBLEMS.items()],
}


@dataclass(frozen=True)
class System:
    """A problem, with its size after a colon unless that is the default."""

    name: str
    folder: Path

    @property
    def kind(self) -> Kind:
        return PROBLEMS[self.name.partition(":")[0]][0]

    def file(self, ending: str) -> Path:
        return self.folder / (self.name.replace(":", "-") + ending)

    def load(self) -> tuple[sp.csr_matrix, Columns]:
        return sp.load_npz(self.file(".npz")), np.load(self.file("_b.npy"))

    def prepare(self) -> None:
        """Writes the files, unless they are there."""
        if self.file("_x.npy").exists():
            return
        # The peers' libraries stay out of this process.
        child = multiprocessing.Process(target=self._write)
        child.start()
        child.join()
        if child.exitcode:
            raise RuntimeError(f"{self.name} has no reference solution")

    def error_of(self, x: Columns) -> float:
        exact = np.load(self.file("_x.npy"))
        x = x.reshape(exact.shape)
        if self.kind == "singular":
            labels = connected_components(self.load()[0])[1]
            x, exact = (
                v - (np.bincount(labels, v[:, 0]) / np.bincount(labels))[labels, None]
                for v in (x, exact)
            )
        return float(np.linalg.norm(x - exact) / np.linalg.norm(exact))

    def _write(self) -> None:
        problem, _, size = self.name.partition(":")
        A, b = getattr(problems, problem)(*([int(size)] if size else []))
        A, b = sp.csr_matrix(A).sorted_indices(), b.reshape(A.shape[0], -1)
        mmwrite(self.file(".mtx"), A, symmetry="general")
        mmwrite(self.file("_b.mtx"), b, symmetry="general")
        sp.save_npz(self.file(".npz"), A, compressed=False)
        np.save(self.file("_b.npy"), b)
        np.save(self.file("_x.npy"), self._reference(A, b))

    def _reference(self, A: sp.csr_matrix, b: Columns) -> Columns:
        """A peer's solution, refined with residuals in long double until it stops changing."""
        if self.kind == "singular":  # Ground one node of each component.
            first = np.unique(connected_components(A)[1], return_index=True)[1]
            A = A + sp.csr_matrix((np.ones(first.size), (first, first)), A.shape)
        largest = abs(A).max(axis=1).toarray().ravel()
        scale = sp.diags(1 / largest if self.kind == "general" else np.ones(largest.size))
        solve = self._reference_solver((scale @ A).tocsr().sorted_indices())
        wide = np.clongdouble if self.kind == "complex" else np.longdouble
        x = np.zeros(b.shape, wide)
        for _ in range(8):
            step = solve(scale @ (b - A.astype(wide) @ x).astype(b.dtype))
            x += step
            if np.linalg.norm(step) < 1e-3 * TOLERANCE * np.linalg.norm(x):
                return x.astype(b.dtype)
        raise RuntimeError("refinement does not converge")

    def _reference_solver(self, A: sp.csr_matrix) -> Solve:
        rows = A.shape[0]
        if self.kind == "complex" or rows < 10_000:
            return splu(A.tocsc()).solve
        import peers

        # Beyond these sizes the factors of a solid take minutes, and those of a network fill in.
        is_flat = A.nnz < 6 * rows
        if np.diff(A.indptr).max() > 500 or (rows > 500_000 and not is_flat):
            peer = "petsc:incomplete" if A.nnz > 30 * rows else "petsc:hypre"
        else:
            peer = "petsc:schur" if A.nnz > 10**7 and not A.diagonal().all() else "petsc:mumps"
        return peers.PEERS[peer](A, "definite" if self.kind == "singular" else self.kind)()
