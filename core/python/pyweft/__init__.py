"""Sparse solvers, multigrid and eigenvalues on any processor.

>>> import pyweft as weft
>>> x = weft.solve(A, b)  # any SciPy sparse format, or a NumPy matrix
"""

from ._arrays import Array, from_dlpack, to_device
from ._files import read, write
from ._matrices import Matrix
from ._operators import Operator
from ._solvers import (
    Factorization,
    NotConverged,
    Preconditioner,
    Result,
    Solver,
    eigenpairs,
    least_squares,
    solve,
)
from ._weft import Device, default_device, devices
from ._weft import version as __version__

__all__ = [
    "Array",
    "Device",
    "Factorization",
    "Matrix",
    "NotConverged",
    "Operator",
    "Preconditioner",
    "Result",
    "Solver",
    "__version__",
    "default_device",
    "devices",
    "eigenpairs",
    "from_dlpack",
    "least_squares",
    "read",
    "solve",
    "to_device",
    "write",
]
