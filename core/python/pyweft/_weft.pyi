from collections.abc import Callable
from typing import Any, TypeAlias

from numpy.typing import NDArray

version: str

class Device:
    id: str
    backend: str
    name: str
    kind: str
    fp64: bool
    memory_bytes: int
    _stream: int

class Array:
    shape: list[int]
    device: Device
    dtype: str
    dlpack_device: tuple[int, int]
    def numpy(self) -> NDArray[Any]: ...
    def shared_numpy(self) -> NDArray[Any]: ...
    def shared(self) -> Any: ...
    def copy(self, device: Device, /) -> Array: ...

class Matrix:
    shape: tuple[int, int]
    nnz: int
    device: Device
    dtype: str
    index_dtype: str
    def arrays(self) -> tuple[Array, Array, Array]: ...
    def transpose(self) -> Matrix: ...
    def diagonal(self) -> Array: ...
    def apply(self, x: Array, /) -> Array: ...
    def multiply(self, other: Matrix, /) -> Matrix: ...
    def add(self, sign: int, other: Matrix, /) -> Matrix: ...

class Operator:
    shape: tuple[int, int]
    device: Device
    dtype: str
    functions: list[object]
    def adjoint(self) -> Operator: ...
    def apply(self, x: Array, /) -> Array: ...

class Options: ...

class Result:
    converged: bool
    reason: str
    iterations: int
    residual: float
    scaled_residual: float
    road: tuple[str, str]

class Solver(Operator):
    def update(self, matrix: Matrix, /) -> None: ...
    def solve(self, b: Array, guess: Array | None, /) -> tuple[Array, list[Result]]: ...
    def choice(self) -> tuple[str, str, str]: ...

class Preconditioner(Operator):
    def update(self, matrix: Matrix, /) -> None: ...

class Factorization(Operator):
    def update(self, matrix: Matrix, /) -> None: ...
    def inertia(self) -> tuple[int, int]: ...

_Function: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]

def devices() -> list[Device]: ...
def device(id: str, /) -> Device: ...
def default_device() -> Device: ...
def array(tensor: Any, device: Device, shares: bool, /) -> Array: ...
def matrix(
    format: str, shape: tuple[int, int], first: Array, second: Array, values: Array, /
) -> Matrix: ...
def sparse_operator(matrix: Matrix, takes: bool, /) -> Operator: ...
def dense_operator(array: Array, dtype: str, /) -> Operator: ...
def function_operator(
    device: Device,
    shape: tuple[int, int],
    dtype: str,
    forward: _Function,
    adjoint: _Function | None,
    /,
) -> Operator: ...
def options(
    settings: list[tuple[str, str]],
    null_space: Array | None,
    near_null_space: Array | None,
    coordinates: Array | None,
    dimensions: int,
    /,
) -> Options: ...
def solver(matrix: Operator, takes: bool, options: Options, own: Operator | None, /) -> Solver: ...
def preconditioner(matrix: Operator, takes: bool, options: Options, /) -> Preconditioner: ...
def factorization(matrix: Operator, takes: bool, /) -> Factorization: ...
def eigenpairs(
    stiffness: Operator,
    mass: Operator | None,
    count: int,
    which: int,
    shift: float,
    method: str,
    rtol: float | None,
    max_iterations: int | None,
    preconditioner: Operator | None,
    start: Array | None,
    constraints: Array | None,
    /,
) -> tuple[list[float], Array, bool, str]: ...
def least_squares(
    matrix: Operator,
    b: Array,
    damping: float,
    method: str,
    rtol: float | None,
    max_iterations: int | None,
    /,
) -> tuple[Array, list[Result]]: ...
def read(path: bytes, wants_vector: bool, device: Device, /) -> Matrix | Array: ...
def write_matrix(path: bytes, matrix: Matrix, /) -> None: ...
def write_array(path: bytes, array: Array, dtype: str, /) -> None: ...
