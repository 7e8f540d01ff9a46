"""The CLI's commands, each with the lines of SciPy that do the same from the same files."""

import json
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.io import mmread, mmwrite
from scipy.sparse.linalg import eigsh

from operands import Operands

MODES = 4
NORMS = "frobenius", "one", "infinity"


def commands_of(weft: Path, o: Operands, wanted: list[str]) -> Iterator[tuple[Any, ...]]:
    """Each name, Weft's call and the peer's, and then the result of each."""

    def run(*words: str) -> str:
        command = [str(weft), *words]
        return subprocess.run(
            command, cwd=o.folder, check=True, capture_output=True, text=True
        ).stdout

    def read(name: str) -> Any:
        return mmread(o.folder / name).tocsr()

    def save(matrix: Any) -> Any:
        sp.save_npz(o.folder / "peer.npz", matrix, compressed=False)
        return matrix

    def inspect() -> Any:
        a = read("a.mtx")
        lengths, sizes = np.diff(a.indptr), abs(a)
        norms = np.linalg.norm(a.data), sizes.sum(axis=0).max(), sizes.sum(axis=1).max()
        rows = lengths.min(), np.median(lengths), lengths.max(), lengths.std()
        return np.array(norms), rows, (a != a.T).nnz == 0, (a.diagonal() == 0).sum()

    def saved(_: str) -> Any:
        return sp.load_npz(o.folder / "ours.npz")

    cases: dict[str, tuple[list[str], Any, Any]] = {
        "convert": (["a.mtx", "ours.npz"], lambda: save(read("a.mtx")), saved),
        "multiply": (
            ["a.mtx", "thin.mtx", "-o", "ours.npz"],
            lambda: save(read("a.mtx") @ read("thin.mtx")),
            saved,
        ),
        "inspect": (
            ["a.mtx", "--json"],
            lambda: inspect()[0],
            lambda report: np.array([json.loads(report)[f"{kind}_norm"] for kind in NORMS]),
        ),
        "eigen": (
            ["hermitian.mtx", "--largest", "--count", str(MODES), "--json"],
            lambda: np.sort(eigsh(read("hermitian.mtx"), MODES, which="LA", tol=1e-8)[0]),
            lambda report: np.array(json.loads(report)["eigenvalues"]),
        ),
    }
    for name, (words, peer, result_of) in cases.items():
        if wanted and name not in wanted:
            continue
        if name == "multiply":
            mmwrite(o.folder / "thin.mtx", o.thin, symmetry="general")
        elif name == "eigen":
            mmwrite(o.folder / "hermitian.mtx", o.a + o.a.T.conj(), symmetry="general")
        ours = partial(run, name, *words)
        yield name, ours, peer, result_of(ours()), peer()
