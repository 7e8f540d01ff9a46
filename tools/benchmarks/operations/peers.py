"""Each operation as its peers do it. The first peer's result is the reference."""

from collections.abc import Callable
from typing import Any, TypeAlias

import graphblas as gb
import numpy as np
import scipy.sparse as sp
from scipy.io import mmread, mmwrite
from scipy.sparse.linalg import norm

from operands import Operands

Call: TypeAlias = Callable[[], Any]


def vector_peers(o: Operands) -> dict[str, Call]:
    def into(code: Call) -> Call:
        return lambda: (code(), o.out)[1]

    return {
        "fill": into(lambda: o.out.fill(2)),
        "copy": into(lambda: np.copyto(o.out, o.x)),
        "axpy": lambda: np.add(np.multiply(o.x, 2, out=o.out), o.y, out=o.out),
        "functions": lambda: np.exp(o.x) + np.sqrt(o.y) * np.sin(o.x),
        "scan": lambda: np.cumsum(o.y, out=o.out),
        "gather": lambda: np.take(o.x, o.order, out=o.out, mode="clip"),
        "scatter": into(lambda: o.out.put(o.order, o.x, mode="clip")),
        "sum": o.y.sum,
        "dot": lambda: np.vdot(o.y, o.y),
        "norm": lambda: np.linalg.norm(o.x),
        "max": o.keys.max,
        "compact": lambda: o.keys.compress(o.keys > 0),
        "sort": lambda: np.sort(o.keys),
        "sort_integers": lambda: np.sort(o.order),
        "sort_by_key": lambda: o.order[np.argsort(o.keys)],
    }


def scipy_peers(o: Operands) -> dict[str, Call]:
    a, b, x = o.a, o.b, o.x[: o.n]
    block = np.ascontiguousarray(o.x[: 4 * o.n].reshape(4, o.n).T)
    places = np.unique(o.listed.row.astype(np.int64) * o.n + o.listed.col, return_inverse=True)[1]
    summing = sp.csr_array((np.ones_like(o.listed.data), (places, np.arange(places.size))))

    def drop_small() -> Any:
        kept = a.copy()
        kept.data *= abs(kept.data) > 0.5
        kept.eliminate_zeros()
        return kept

    def product() -> Any:
        made = a @ o.thin
        made.sort_indices()
        return made

    return {
        "from_triplets": lambda: sp.csr_array((o.listed.data, o.listed.coords), a.shape),
        "refill": lambda: summing @ o.listed.data,
        "transpose": lambda: a.T.tocsr(),
        "to_csc": a.tocsc,
        "to_coo": a.tocoo,
        "add": lambda: a + b,
        "broadcast": lambda: a + b,
        "scale_rows": lambda: sp.csr_array(
            (a.data * x.repeat(np.diff(a.indptr)), a.indices, a.indptr), a.shape
        ),
        "diagonal": a.diagonal,
        "lower_triangle": lambda: sp.tril(a, format="csr"),
        "drop_small": drop_small,
        "reduce_rows": lambda: a.sum(axis=1),
        "reduce_columns": lambda: a.sum(axis=0),
        "frobenius_norm": lambda: np.linalg.norm(a.data),
        "one_norm": lambda: norm(a, 1),
        "infinity_norm": lambda: norm(a, np.inf),
        "spmv": lambda: a @ x,
        "spmv_transposed": lambda: a.T @ x,
        "spmm": lambda: a @ block,
        "spgemm": product,
        "read_mtx": lambda: mmread(o.folder / "a.mtx").tocsr(),
        "read_npz": lambda: sp.load_npz(o.folder / "a.npz"),
        "read_deflated": lambda: sp.load_npz(o.folder / "deflated.npz"),
        "read_npy": lambda: np.load(o.folder / "x.npy"),
        "write_mtx": lambda: mmwrite(o.folder / "peer.mtx", a, symmetry="general") or a,
        "write_npz": lambda: sp.save_npz(o.folder / "peer.npz", a, compressed=False) or a,
    }


def graphblas_peers(o: Operands) -> dict[str, Call]:
    a, b, thin = (gb.io.from_scipy_sparse(matrix) for matrix in (o.a, o.b, o.thin))
    x = gb.Vector.from_dense(o.x[: o.n])
    rows, cols = (ids.astype(np.uint64) for ids in o.listed.coords)

    # GraphBLAS leaves rows unsorted until it is told to finish.
    def finished(expression: Call) -> Call:
        return lambda: expression().new().wait()

    return {
        "from_triplets": lambda: gb.Matrix.from_coo(
            rows, cols, o.listed.data, nrows=o.n, ncols=o.n, dup_op=gb.binary.plus
        ).wait(),
        "transpose": finished(lambda: a.T),
        "add": finished(lambda: a.ewise_add(b, gb.binary.plus)),
        "lower_triangle": finished(lambda: a.select("tril")),
        "reduce_rows": finished(a.reduce_rowwise),
        "reduce_columns": finished(a.reduce_columnwise),
        "spmv": finished(lambda: a.mxv(x)),
        "spgemm": finished(lambda: a.mxm(thin)),
    }


def peers_of(o: Operands) -> dict[str, dict[str, Call]]:
    """For each operation, its peers by name. The vectors go with one pattern only."""
    libraries = {"SciPy": scipy_peers(o), "GraphBLAS": graphblas_peers(o)}
    if o.pattern == "mesh":
        libraries = {"NumPy": vector_peers(o), **libraries}
    found: dict[str, dict[str, Call]] = {}
    for library, calls in libraries.items():
        for operation, call in calls.items():
            found.setdefault(operation, {})[library] = call
    return found
