"""Matrices and vectors in files."""

import os
from typing import Any

import scipy.sparse as sp

from . import _weft
from ._arrays import Array, DeviceLike, as_operand, device_of, held_as, value_type
from ._matrices import Matrix


def read(path: str | os.PathLike[str], *, vector: bool = False, device: DeviceLike = None) -> Any:
    """Reads Matrix Market, .npy, .npz, PETSc's binary format or plain text, gzipped or not.

    It gives a SciPy `csr_array` or a NumPy array, in double precision. With a device, it gives a
    Matrix or an Array there. `vector` picks the right-hand side from a PETSc file that has both.
    """
    os.stat(path)  # For the exception that Python has for a missing file.
    held = _weft.read(os.fsencode(path), vector, device_of(device or "cpu"))
    if isinstance(held, _weft.Matrix):
        return Matrix(held) if device else Matrix(held).to_scipy()
    return Array(held) if device else held.shared_numpy()


def write(path: str | os.PathLike[str], data: Any) -> None:
    """Writes a matrix or a vector, whole or not at all.

    The name's ending gives the format: .npy, .npz, .petsc, .txt, or else Matrix Market.
    """
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("the path has a null byte")
    if isinstance(data, Matrix) or sp.issparse(data):
        matrix = data if isinstance(data, Matrix) else Matrix(data, device="cpu")
        _weft.write_matrix(name, matrix._held)
    else:
        array = as_operand(data)
        dtype = value_type(array.dtype)
        _weft.write_array(name, held_as(array, dtype, _weft.device("cpu")), dtype.name)
