"""Sparse matrices on devices."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import DTypeLike

from . import _weft
from ._arrays import DeviceLike, as_numpy, as_operand, device_of, held_as, like, value_type


def held_matrix(
    matrix: Any, dtype: np.dtype[Any], where: _weft.Device, index_dtype: DTypeLike | None = None
) -> _weft.Matrix:
    """From any of SciPy's formats. The library checks the indices of the three that it takes."""
    if len(matrix.shape) != 2:
        raise ValueError(f"a matrix has two dimensions, but this has the shape {matrix.shape}")
    if matrix.format not in ("csr", "csc", "coo"):
        if matrix.format == "bsr":
            matrix.check_format()
        matrix = matrix.tocsr()
    if matrix.format == "coo":
        first, second, values = matrix.row, matrix.col, matrix.data
    else:
        first, count = matrix.indptr, matrix.indptr[-1]
        second, values = matrix.indices[:count], matrix.data[:count]
    if index_dtype is None:
        # Multigrid and incomplete factors would narrow wide indices anyway.
        fits = all(
            part.dtype == np.int32 or part.size == 0 or (part.min() >= 0 and part.max() < 2**31)
            for part in (first, second)
        )
        index_dtype = np.int32 if fits and max(*matrix.shape, values.size) < 2**31 else np.int64
    indices = np.dtype(index_dtype)
    return _weft.matrix(
        matrix.format,
        matrix.shape,
        held_as(first, indices, where),
        held_as(second, indices, where),
        held_as(values, dtype, where),
    )


class Matrix:
    """A sparse matrix on one device, copied from any SciPy format or from a dense array.

    `A @ x`, `A @ B`, `A + B` and `A - B` run on that device.
    """

    __array_ufunc__ = None

    def __init__(
        self, matrix: Any, *, dtype: DTypeLike | None = None, device: DeviceLike = None
    ) -> None:
        if isinstance(matrix, _weft.Matrix):
            self._held: _weft.Matrix = matrix
            return
        where = device_of(device, matrix)
        if isinstance(matrix, Matrix):
            matrix = matrix.to_scipy()
        elif not sp.issparse(matrix):
            dense = np.asarray(as_operand(matrix))
            matrix = sp.coo_array(dense.astype(value_type(dense.dtype), copy=False))
        self._held = held_matrix(
            matrix, value_type(matrix.dtype if dtype is None else dtype), where
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self._held.shape

    @property
    def nnz(self) -> int:
        """The stored entries, zeros among them."""
        return self._held.nnz

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._held.dtype)

    @property
    def device(self) -> _weft.Device:
        return self._held.device

    @property
    def T(self) -> "Matrix":
        """The transpose, as a new matrix."""
        return Matrix(self._held.transpose())

    def diagonal(self) -> Any:
        return self._held.diagonal().numpy()

    def to_scipy(self) -> Any:
        """A copy, as a `scipy.sparse.csr_array`."""
        parts = tuple(as_numpy(part) for part in self._held.arrays())
        return sp.csr_array(parts, shape=self.shape)

    def _as(self, dtype: np.dtype[Any], where: _weft.Device, is_wide: bool = False) -> _weft.Matrix:
        if (
            self.dtype == dtype
            and self.device == where
            and (not is_wide or self._held.index_dtype == "int64")
        ):
            return self._held
        return held_matrix(self.to_scipy(), dtype, where, np.int64 if is_wide else None)

    def _alike(self, other: Any) -> tuple[_weft.Matrix, _weft.Matrix]:
        right = other if isinstance(other, Matrix) else Matrix(other, device=self.device)
        dtype = value_type(self.dtype, right.dtype)
        is_wide = "int64" in (self._held.index_dtype, right._held.index_dtype)
        return self._as(dtype, self.device, is_wide), right._as(dtype, self.device, is_wide)

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, Matrix) or sp.issparse(other):
            left, right = self._alike(other)
            return Matrix(left.multiply(right))
        x = as_operand(other)
        dtype = value_type(self.dtype, x.dtype)
        return like(self._as(dtype, self.device).apply(held_as(x, dtype, self.device)), x)

    matvec = matmat = __matmul__  # For scipy.sparse.linalg.

    def __add__(self, other: Any) -> "Matrix":
        left, right = self._alike(other)
        return Matrix(left.add(1, right))

    def __sub__(self, other: Any) -> "Matrix":
        left, right = self._alike(other)
        return Matrix(left.add(-1, right))

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<Matrix {rows} x {cols}, {self.nnz} entries, {self.dtype}, on {self.device.id}>"
