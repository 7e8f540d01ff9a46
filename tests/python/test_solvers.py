import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import pyweft as weft
import scipy.sparse as sp
import scipy.sparse.linalg as sla

x = np.sin(np.arange(144.0))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil", "dense"])
@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.float64, np.complex128])
def test_every_format_and_dtype(poisson, form, dtype):
    unsymmetric = (poisson + sp.eye_array(144, k=2)).astype(dtype)
    A = unsymmetric.toarray() if form == "dense" else sp.csr_matrix(unsymmetric).asformat(form)
    assert np.allclose(weft.solve(A, unsymmetric @ x), x, atol=1e-6)
    assert np.allclose(weft.Matrix(A) @ x, unsymmetric @ x)


def test_products_and_sums(poisson):
    other = sp.random_array((144, 144), density=0.05, rng=1) * 1j
    A = weft.Matrix(poisson)
    assert abs((A @ other).to_scipy() - poisson @ other).max() < 1e-14
    assert abs((A - weft.Matrix(other).T).to_scipy() - (poisson - other.T)).max() == 0
    assert A.diagonal().tolist() == [4] * 144


def test_unsorted_repeated_and_wide_indices():
    indices = np.array([1, 0, 0, 1], dtype=np.int64)
    A = sp.csr_array(([1.0, 2, 3, 4], indices, np.array([0, 3, 4], dtype=np.int64)))
    assert np.allclose(weft.solve(A, [7, 8]), [1, 2])
    assert A.indices.tolist() == [1, 0, 0, 1]


def test_a_solver_is_kept_and_updated(poisson):
    solver = weft.Solver(
        poisson, method="cg", preconditioner="amg", rtol=1e-12, multigrid={"coarsest_size": 20}
    )
    assert "cg, preconditioner amg" in repr(solver)
    columns = np.stack([x, x * x], axis=1)
    solver.update(2 * poisson)
    found, result = solver.solve(poisson @ columns)
    assert result.converged and result.residual < 1e-12 and np.allclose(2 * found, columns)
    assert solver.solve(2 * poisson @ x, x0=x)[1].iterations == 0


def test_factors(poisson):
    shifted = poisson - 1.01 * sp.eye_array(144)
    negative = np.sum(np.linalg.eigvalsh(shifted.toarray()) < 0)
    assert weft.Factorization(shifted).inertia() == (144 - negative, negative)
    A = poisson + sp.eye_array(144, k=3)
    assert np.allclose(weft.Factorization(A).solve(A.T @ (1j * x), adjoint=True), 1j * x)


def test_operators(poisson):
    for A in sla.aslinearoperator(poisson), lambda v: poisson @ v:
        assert np.allclose(weft.solve(A, poisson @ x), x, atol=1e-6)


def test_a_null_space():
    line = sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(143, 144))
    A = line.T @ line
    assert np.allclose(weft.solve(A, A @ x, null_space=np.ones(144), rtol=1e-12), x - x.mean())


def test_a_preconditioner_inside_scipy(poisson):
    M = weft.Preconditioner(poisson, "amg", multigrid={"coarsest_size": 20})
    found, info = sla.cg(poisson, poisson @ x, M=M, rtol=1e-10, maxiter=12)
    assert info == 0 and np.allclose(found, x)
    start = np.random.default_rng(0).random((144, 3))
    values, _ = sla.lobpcg(poisson, start, M=M, largest=False, tol=1e-7, maxiter=30)
    assert np.allclose(values, np.linalg.eigvalsh(poisson.toarray())[:3])


def test_failures_are_exceptions(poisson):
    with pytest.raises(weft.NotConverged, match="iteration limit") as caught:
        weft.solve(poisson, x, method="cg", preconditioner="none", max_iterations=2)
    assert caught.value.best.shape == (144,)
    for error, text, call in [
        (ValueError, "143", lambda: weft.solve(poisson, x[1:])),
        (ValueError, "square", lambda: weft.solve(poisson[:9], x[:9])),
        (ValueError, "vector or a matrix", lambda: weft.solve(poisson, x.reshape(144, 1, 1))),
        (ValueError, "two dimensions", lambda: weft.solve(x, x)),
        (ValueError, "shape of b", lambda: weft.solve(poisson, x, x0=x[1:])),
        (ValueError, "no option 'tol'", lambda: weft.solve(poisson, x, tol=1)),
        (ValueError, "gave 1 elements", lambda: weft.solve(lambda v: 1.0, x)),
        (ValueError, "singular", lambda: weft.Factorization(np.ones((3, 3)))),
        (TypeError, "numbers", lambda: weft.solve(poisson, ["a"] * 144)),
        (TypeError, "complex", lambda: weft.Solver(poisson).solve(1j * x)),
        (TypeError, "complex", lambda: weft.solve(lambda v: 1j * v, x)),
        (RuntimeError, "abacus", lambda: weft.solve(poisson, x, device="abacus")),
    ]:
        with pytest.raises(error, match=text):
            call()


@pytest.mark.parametrize("part", ["indices", "indptr"])
@pytest.mark.parametrize("index", [-1, 10**6, 2**32 + 1])
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_bad_indices(poisson, form, part, index):
    A = poisson.asformat(form, copy=True)
    setattr(A, part, getattr(A, part).astype(np.int64))
    getattr(A, part)[5] = index
    with pytest.raises(ValueError):
        weft.solve(A, x)


def test_an_exception_in_a_callback_passes_through(poisson):
    faults = [KeyError("mine")]

    def precondition(r):
        if faults:
            raise faults.pop()
        return r

    with pytest.raises(KeyError, match="mine"):
        weft.solve(poisson, x, preconditioner=precondition)
    solver = weft.Solver(poisson, preconditioner=precondition)
    faults.append(KeyError("again"))
    with pytest.raises(KeyError, match="again"):
        solver.solve(x)
    assert solver.solve(x)[1].converged


def test_ctrl_c_ends_a_solve():
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(10**6, 10**6), format="csr")
    solver = weft.Solver(line, method="cg", preconditioner="none", max_iterations=10**9)
    # The timer's thread can only run if the solve has released the GIL.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        solver.solve(np.ones(10**6))


def solve_scaled(A, factor):
    return np.allclose(weft.solve(A, factor * (A @ x)), factor * x, atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_fork(poisson):
    solver = weft.Solver(poisson, preconditioner=lambda r: r)
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda k: solver.solve(k * (poisson @ x))[0], range(40))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert all(pool.starmap(solve_scaled, [(poisson, k) for k in range(6)]))
        assert np.allclose(list(found), np.outer(range(40), x), atol=1e-4)


def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in "python_1.python", "python_2.python", "python_3.python", "python_4.python":
        exec((Path(os.environ["WEFT_DOCS_BLOCKS"]) / block).read_text(), names)
    assert names["u"].max() == pytest.approx(0.07367, rel=1e-3)  # From the series for a square.
    assert names["values"][0] == pytest.approx(2 * np.pi**2, rel=1e-3)
