"""Eigenvalues and least squares against dense LAPACK."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import pyweft as weft
import scipy.io
import scipy.linalg
import scipy.sparse as sp

COMMAND = Path(weft.__file__).parent / "bin/weft"


@pytest.mark.parametrize(
    "name",
    [
        "1138_bus",
        "Journals",
        "bcsstk03",
        "bcsstk13",
        "gr_30_30",
        "hangGlider_2",
        "mhd1280b",
        "nos7",
    ],
)
def test_eigenvalues_of_real_matrices(matrices, name):
    A = scipy.io.mmread(matrices / f"{name}.mtx.gz")
    exact = np.linalg.eigvalsh(A.toarray())
    shift = exact[len(exact) // 2] * 1.001
    nearest = np.sort(exact[np.argsort(abs(exact - shift))[:8]])
    for options, expected in [
        ({}, exact[:8]),
        ({"which": "largest"}, exact[-8:]),
        ({"shift": shift}, nearest),
    ]:
        values, vectors = weft.eigenpairs(A, count=8, **options)
        assert np.allclose(values, expected, rtol=1e-8, atol=1e-14 * abs(exact).max()), options
        assert abs(vectors.conj().T @ vectors - np.eye(8)).max() < 1e-10


@pytest.mark.parametrize("method", ["auto", "lobpcg", "lanczos"])
@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_a_free_truss_has_three_rigid_modes(method, unit):
    rng = np.random.default_rng(3)
    nodes = rng.random((60, 2))
    bars = [(i, j) for i in range(60) for j in range(i) if np.hypot(*(nodes[i] - nodes[j])) < 0.4]
    stretch = np.zeros((len(bars), 60, 2))
    for k, (i, j) in enumerate(bars):
        stretch[k, i], stretch[k, j] = nodes[i] - nodes[j], nodes[j] - nodes[i]
    stretch = sp.csr_array(stretch.reshape(len(bars), -1))
    K, M = stretch.T @ stretch, sp.diags_array(rng.uniform(1, 50, 120))
    values, vectors = weft.eigenpairs(unit * K, M, count=7, method=method)
    assert np.allclose(
        values / unit, scipy.linalg.eigvalsh(K.toarray(), M.toarray())[:7], atol=1e-13
    )
    assert abs(vectors.T @ M @ vectors - np.eye(7)).max() < 1e-10


def distance(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("method", ["auto", "lsmr", "cholesky"])
def test_well1033(matrices, method):
    A = scipy.io.mmread(matrices / "well1033.mtx.gz")
    b = np.cos(np.arange(1033.0))
    for matrix, given in (A, b), (A.T, b[:320]):
        assert (
            distance(
                weft.least_squares(matrix, given, method=method),
                np.linalg.pinv(matrix.toarray()) @ given,
            )
            < 1e-7
        )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", ["auto", "lsmr", "cholesky"])
def test_deficient_and_badly_scaled_fits(seed, method):
    rng = np.random.default_rng(seed)
    A = sp.random_array((300, 80), density=0.08, rng=rng, dtype=complex if seed % 2 else float)
    b = rng.standard_normal(300)

    # The SVD cannot take the scales, but they change the answer in a known way.
    scales = 10 ** rng.uniform(-8, 8, 80)
    found = weft.least_squares(A @ sp.diags_array(scales), b, method=method)
    assert distance(found * scales, np.linalg.pinv(A.toarray()) @ b) < 1e-7

    deficient = sp.hstack([A, A @ sp.random_array((80, 30), density=0.05, rng=rng)])
    deficient = deficient @ sp.diags_array(10 ** rng.uniform(-1, 1, 110))
    for matrix, given in (deficient, b), (deficient.T, b[:110]):
        expected = np.linalg.pinv(matrix.toarray(), rcond=1e-11) @ given
        assert distance(weft.least_squares(matrix, given, method=method), expected) < 1e-6

    stacked = np.vstack([deficient.toarray(), 0.3 * np.eye(110)])
    found = weft.least_squares(deficient, b, damping=0.3, method=method)
    assert distance(found, np.linalg.pinv(stacked)[:, :300] @ b) < 1e-7


def test_a_fit_whose_normal_equations_would_lose_all_digits():
    A = np.vander(np.linspace(0, 1, 200), 12)
    assert np.linalg.cond(A) > 1e8
    assert distance(weft.least_squares(A, A @ np.ones(12)), np.ones(12)) < 1e-6


def run(*words, folder):
    return subprocess.run(
        [COMMAND, *words], cwd=folder, capture_output=True, text=True, check=False
    )


def test_the_commands(tmp_path, poisson):
    sp.save_npz(tmp_path / "K.npz", poisson)
    sp.save_npz(tmp_path / "M.npz", 2 * sp.eye_array(144))
    exact = np.linalg.eigvalsh(poisson.toarray()) / 2
    for flags, expected in (
        ([], exact[:3]),
        (["--largest"], exact[-3:]),
        (["--near", "-1"], exact[:3]),
    ):
        words = [
            "eigen",
            "K.npz",
            "--mass",
            "M.npz",
            "--count",
            "3",
            "--json",
            "-o",
            "x.npy",
            *flags,
        ]
        report = json.loads(run(*words, folder=tmp_path).stdout)
        assert report["converged"] and max(report["residuals"]) < 1e-8
        assert np.allclose(report["eigenvalues"], expected)
        vectors = np.load(tmp_path / "x.npy")
        assert np.allclose(poisson @ vectors, 2 * vectors * expected)
    stopped = run("eigen", "K.npz", "--max-iterations", "1", "-o", "none.npy", folder=tmp_path)
    assert stopped.returncode == 1 and not (tmp_path / "none.npy").exists()

    np.save(tmp_path / "A.npy", [[1.0, 0], [1, 1], [1, 2]])
    (tmp_path / "b.txt").write_text("1\n3\n2\n")
    words = ["solve", "A.npy", "--rhs", "b.txt", "-o", "x.txt"]
    assert "--least-squares" in run(*words, folder=tmp_path).stderr
    assert json.loads(run(*words, "--least-squares", "--json", folder=tmp_path).stdout)["converged"]
    assert np.allclose(np.loadtxt(tmp_path / "x.txt"), [1.5, 0.5])
