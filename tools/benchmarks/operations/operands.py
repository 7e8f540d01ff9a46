"""Seeded inputs that no operation was tuned to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.io import mmwrite
from scipy.spatial import Delaunay

TYPES = {
    "double": (np.float64, np.int32),
    "float": (np.float32, np.int32),
    "complex": (np.complex128, np.int32),
    "wide": (np.float64, np.int64),
}
PATTERNS = ["mesh", "hubs"]


def mesh_positions(rng: np.random.Generator, count: int) -> tuple[int, Any, Any]:
    """The triplets of linear triangles, element by element, with the nodes numbered in strips."""
    n = max(count // 18, 8)
    points = rng.random((n, 2))
    points = points[np.lexsort((points[:, 0], (points[:, 1] * np.sqrt(n)).astype(int)))]
    triangles = Delaunay(points).simplices
    return n, np.repeat(triangles, 3, axis=1).ravel(), np.tile(triangles, 3).ravel()


def hub_positions(rng: np.random.Generator, count: int) -> tuple[int, Any, Any]:
    """Edges in no order, with power-law degrees. The largest hub has a few per cent of them."""
    n = max(count // 10, 8)
    rows, cols = rng.permutation(n)[(n * rng.random((2, count)) ** 4).astype(int)]
    return n, rows, cols


@dataclass
class Operands:
    """Vectors of `size` elements, and matrices from about as many triplets."""

    folder: Path
    size: int
    type_name: str
    pattern: str

    def __post_init__(self) -> None:
        rng = np.random.default_rng(self.size)
        value, index = TYPES[self.type_name]

        def normal(count: int) -> Any:
            parts = rng.standard_normal((2, count))
            return (parts[0] + 1j * parts[1] if self.type_name == "complex" else parts[0]).astype(
                value
            )

        def triplets(count: int) -> Any:
            own, rows, cols = (mesh_positions if self.pattern == "mesh" else hub_positions)(
                rng, count
            )
            return sp.coo_array(
                (normal(rows.size), (rows.astype(index), cols.astype(index))), (own, own)
            )

        self.x, self.y = normal(self.size), np.abs(normal(self.size)).astype(value)
        self.keys, self.out = self.x.real.copy(), self.x.copy()
        self.order = rng.permutation(self.size).astype(index)
        self.listed = triplets(self.size)
        self.a, self.b = self.listed.tocsr(), triplets(self.size).tocsr()
        self.n = n = self.a.shape[0]
        # A hub makes A A nearly dense, so there the second factor has short rows.
        near = (np.arange(n).repeat(3), rng.integers(0, n, 3 * n))
        self.thin = (
            self.a if self.pattern == "mesh" else sp.csr_array((normal(3 * n), near), (n, n))
        )
        for matrix in self.a, self.b, self.thin:
            matrix.indices, matrix.indptr = (
                matrix.indices.astype(index),
                matrix.indptr.astype(index),
            )

        for name in "x", "y", "keys", "order":
            np.save(self.folder / name, getattr(self, name))
        for name, part in zip(
            ("rows", "cols", "values"), (*self.listed.coords, self.listed.data), strict=True
        ):
            np.save(self.folder / name, part)
        for name in "a", "b", "thin":
            sp.save_npz(self.folder / name, getattr(self, name), compressed=False)
        sp.save_npz(self.folder / "deflated", self.a)
        mmwrite(self.folder / "a.mtx", self.a, symmetry="general")
