"""Linear operators: matrices, functions, and what approximates their inverses."""

import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import DTypeLike, NDArray

from . import _weft
from ._arrays import Array, DeviceLike, as_operand, device_of, held_as, like, to_device, value_type
from ._matrices import Matrix, held_matrix

Function = Callable[[NDArray[Any]], Any]


def _checked(function: Function, size: int, dtype: np.dtype[Any]) -> Function:
    def call(x: NDArray[Any]) -> NDArray[Any]:
        y = np.asarray(function(x))
        if y.size != size:
            raise ValueError(f"the operator's function gave {y.size} elements, not {size}")
        return y.astype(dtype, order="C", casting="same_kind").reshape(size)

    return call


def dtype_of(operand: Any) -> np.dtype[Any]:
    """A bare function has none, and gives that which goes with any other."""
    if getattr(operand, "dtype", None) is not None and isinstance(operand.dtype, np.dtype):
        return operand.dtype
    return np.dtype(np.float32) if callable(operand) else as_operand(operand).dtype


def held_operator(
    operand: Any, dtype: np.dtype[Any], where: _weft.Device, size: int | None = None
) -> tuple[_weft.Operator, bool]:
    """Also whether it is new, so that a solver may take it over. `size` is for a bare function."""
    if isinstance(operand, Operator) and operand.dtype == dtype and operand.device == where:
        return operand._held, False
    if isinstance(operand, Matrix):
        return _weft.sparse_operator(operand._as(dtype, where), False), True
    if sp.issparse(operand):
        return _weft.sparse_operator(held_matrix(operand, dtype, where), True), True
    if hasattr(operand, "matvec"):
        adjoint = getattr(operand, "rmatvec", None)
        return Operator(
            operand.matvec, operand.shape, dtype, adjoint=adjoint, device=where
        )._held, True
    if callable(operand):
        if size is None:
            raise TypeError("a bare function has no shape: wrap it as Operator(function, shape)")
        return Operator(operand, (size, size), dtype, device=where)._held, True
    dense = as_operand(operand)
    if len(dense.shape) != 2:
        raise ValueError(f"a matrix has two dimensions, but this has the shape {dense.shape}")
    return _weft.dense_operator(held_as(dense, dtype, where), dtype.name), True


class Operator:
    """A linear map without a matrix. Its functions take and give NumPy vectors.

    Solvers, preconditioners and factorisations are operators too. `op @ x` applies one, and
    `scipy.sparse.linalg` takes each wherever it takes a LinearOperator.
    """

    __array_ufunc__ = None

    def __init__(
        self,
        function: Function,
        shape: tuple[int, int],
        dtype: DTypeLike = np.float64,
        *,
        adjoint: Function | None = None,
        device: DeviceLike = None,
    ) -> None:
        values = value_type(dtype)
        rows, cols = map(int, shape)
        forward = _checked(function, rows, values)
        backward = None if adjoint is None else _checked(adjoint, cols, values)
        # The collector cannot see into C++, so a cycle through a function held there would leak.
        held = _weft.function_operator(
            device_of(device),
            (rows, cols),
            values.name,
            weakref.proxy(forward),
            None if backward is None else weakref.proxy(backward),
        )
        held.functions = [forward, backward]
        self._hold(held, held)

    def _hold(self, held: _weft.Operator, *parts: _weft.Operator | None) -> None:
        """Keeps alive the functions of the parts from which `held` was made."""
        held.functions = [each for part in parts for each in getattr(part, "functions", ())]
        self._held = held
        self._turn = threading.RLock()
        self.shape = held.shape
        self.dtype: np.dtype[Any] = np.dtype(held.dtype)
        self.device = held.device

    def _apply(self, held: _weft.Operator, given: Any) -> Any:
        x = as_operand(given)
        if x.dtype.kind == "c" and self.dtype.kind != "c":
            parts = np.asarray(x)
            y = self._apply(held, parts.real) + 1j * self._apply(held, parts.imag)
            return to_device(y, self.device) if isinstance(x, Array) else y
        with self._turn:
            return like(held.apply(self._operand(x)), x)

    def _operand(self, x: Array | NDArray[Any]) -> _weft.Array:
        value_type(x.dtype)
        return held_as(x, self.dtype, self.device)

    def __matmul__(self, x: Any) -> Any:
        return self._apply(self._held, x)

    matvec = matmat = __call__ = __matmul__

    def rmatvec(self, x: Any) -> Any:
        """Applies the conjugate transpose."""
        return self._apply(self._held.adjoint(), x)

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<{type(self).__name__} {rows} x {cols}, {self.dtype}, on {self.device.id}>"
