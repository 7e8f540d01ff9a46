"""The solvers that an expert would try.

A peer converts the matrix, which is not timed, and returns its set-up, which returns its solve.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyamg
import pypardiso
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from petsc4py import PETSc

from systems import Columns, Kind, Solve

RTOL = 1e-8


def splu(is_symmetric: bool, A: sp.csr_matrix, kind: Kind) -> Callable[[], Solve]:
    columns = A.tocsc()
    options: dict[str, Any] = {}
    if is_symmetric:
        threshold = 0 if kind == "definite" else 0.01
        options = {
            "permc_spec": "MMD_AT_PLUS_A",
            "diag_pivot_thresh": threshold,
            "options": {"SymmetricMode": True},
        }
    return lambda: sla.splu(columns, **options).solve


def pardiso(A: sp.csr_matrix, kind: Kind) -> Callable[[], Solve]:
    matrix_type = {"definite": 2, "symmetric": -2}.get(kind, 11)
    if matrix_type != 11:  # It takes the upper triangle, with every diagonal entry stored.
        upper, diagonal = sp.triu(A, format="coo"), np.arange(A.shape[0])
        positions = np.append(upper.row, diagonal), np.append(upper.col, diagonal)
        A = sp.csr_matrix((np.append(upper.data, 0.0 * diagonal), positions), A.shape)
    solver = pypardiso.PyPardisoSolver(mtype=matrix_type)
    if matrix_type == -2:
        # METIS, refinement, scaling and matching, as its manual advises for saddle points.
        for number, value in {1: 1, 2: 2, 8: 4, 10: 8, 11: 1, 13: 1, 21: 1}.items():
            solver.set_iparm(number, value)

    def set_up() -> Solve:
        solver.set_phase(12)
        solver._call_pardiso(A, np.zeros(A.shape[0]))
        solver.set_phase(33)
        return lambda b: solver._call_pardiso(A, np.asfortranarray(b))

    return set_up


def petsc(preconditioner: str, A: sp.csr_matrix, kind: Kind) -> Callable[[], Solve]:
    is_definite = kind in ("definite", "singular")
    matrix = PETSc.Mat().createAIJ(A.shape, csr=(A.indptr, A.indices, A.data))
    matrix.setOption(PETSc.Mat.Option.SYMMETRIC, kind != "general")
    matrix.setOption(PETSc.Mat.Option.SPD, kind == "definite")
    ksp = PETSc.KSP().create()
    ksp.setOperators(matrix)
    ksp.setType("cg" if is_definite else "gmres")
    ksp.setTolerances(rtol=RTOL, max_it=5000)
    settings = PETSc.Options()
    if preconditioner == "mumps":
        ksp.setType("preonly")
        settings["pc_type"] = "lu" if kind == "general" else "cholesky"
        settings["pc_factor_mat_solver_type"] = "mumps"
        settings["mat_mumps_icntl_14"] = 100
    elif preconditioner == "incomplete":
        settings["pc_type"] = "icc" if is_definite else "ilu"
    elif preconditioner == "schur":
        ksp.setType("fgmres")
        ksp.setGMRESRestart(100)
        for name, value in {
            "pc_type": "fieldsplit", "pc_fieldsplit_type": "schur", "pc_fieldsplit_detect_saddle_point": 1,
            "pc_fieldsplit_schur_fact_type": "upper", "pc_fieldsplit_schur_precondition": "selfp",
            "fieldsplit_0_ksp_type": "preonly", "fieldsplit_0_pc_type": "hypre",
            "fieldsplit_1_ksp_type": "preonly", "fieldsplit_1_pc_type": "jacobi",
        }.items():  # fmt: skip
            settings[name] = value
    else:
        settings["pc_type"] = preconditioner
    ksp.setFromOptions()

    def solve(b: Columns) -> Columns:
        x, columns = np.zeros(b.shape, order="F"), np.asfortranarray(b)
        for j in range(b.shape[1]):
            ksp.solve(
                PETSc.Vec().createWithArray(columns[:, j]), PETSc.Vec().createWithArray(x[:, j])
            )
        return x

    return lambda: solve


def multigrid(make: Callable[..., Any], A: sp.csr_matrix, kind: Kind) -> Callable[[], Solve]:
    method = sla.cg if kind in ("definite", "singular") else sla.bicgstab

    def set_up() -> Solve:
        M = make(A).aspreconditioner()
        return lambda b: np.column_stack(
            [method(A, c, rtol=RTOL, M=M, maxiter=2000)[0] for c in b.T]
        )

    return set_up


# The name before the colon is the library. Each entry prepares, and returns the set-up.
PEERS: dict[str, Callable[[sp.csr_matrix, Kind], Callable[[], Solve]]] = {
    "petsc:hypre": partial(petsc, "hypre"),
    "petsc:schur": partial(petsc, "schur"),
    "mkl:pardiso": pardiso,
    "petsc:mumps": partial(petsc, "mumps"),
    "petsc:gamg": partial(petsc, "gamg"),
    "petsc:incomplete": partial(petsc, "incomplete"),
    "petsc:jacobi": partial(petsc, "jacobi"),
    "scipy:splu_symmetric": partial(splu, True),
    "scipy:splu": partial(splu, False),
    "scipy:pyamg_sa": partial(multigrid, pyamg.smoothed_aggregation_solver),
    "scipy:pyamg_rs": partial(multigrid, pyamg.ruge_stuben_solver),
}


def suits(name: str, A: sp.csr_matrix, kind: Kind) -> bool:
    """These builds of PETSc and PARDISO's wrapper are real, and only a saddle point has a Schur complement."""
    if kind == "complex":
        return name.startswith("scipy:splu")
    return name != "petsc:schur" or not A.diagonal().all()
