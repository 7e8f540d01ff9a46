"""Linear systems, least squares and eigenvalues."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp
from numpy.typing import DTypeLike, NDArray

from . import _weft
from ._arrays import Array, DeviceLike, as_numpy, as_operand, device_of, held_as, like, value_type
from ._matrices import Matrix, held_matrix
from ._operators import Operator, dtype_of, held_operator


@dataclass(frozen=True)
class Result:
    """How a solve ended. Over several columns: the first failure, and the largest numbers."""

    converged: bool
    reason: str
    iterations: int
    residual: float
    """‖b − Ax‖/‖b‖, computed afresh from x."""
    scaled_residual: float
    """The same with each equation scaled to unit size."""
    method: str
    preconditioner: str


class NotConverged(ArithmeticError):
    """The tolerance was not met. `best` is what the call would have returned."""

    def __init__(self, reason: str, best: Any = None) -> None:
        super().__init__(reason)
        self.best = best


def _overall(results: list[_weft.Result]) -> Result:
    if not results:
        return Result(True, "converged", 0, 0.0, 0.0, "", "")
    first = next((one for one in results if not one.converged), results[0])
    numbers = first.iterations, first.residual, first.scaled_residual
    if len(results) > 1:
        most = np.max(
            [(one.iterations, one.residual, one.scaled_residual) for one in results], axis=0
        )
        numbers = int(most[0]), float(most[1]), float(most[2])
    return Result(first.converged, first.reason, *numbers, *first.road)


def _settings(options: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in options.items():
        if isinstance(value, dict):
            yield from _settings(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, str(value)


def _options(options: dict[str, Any]) -> _weft.Options:
    def on_host(vectors: Any) -> _weft.Array | None:
        if vectors is None:
            return None
        return held_as(as_operand(vectors), np.dtype(np.float64), _weft.device("cpu"))

    nodes = options.pop("coordinates", None)
    dimensions = 0 if nodes is None else np.shape(nodes)[-1]
    null_space = on_host(options.pop("null_space", None))
    near_null_space = on_host(options.pop("near_null_space", None))
    coordinates = None if nodes is None else on_host(np.asarray(nodes).ravel())
    return _weft.options(
        list(_settings(options)), null_space, near_null_space, coordinates, dimensions
    )


def _common_type(dtype: DTypeLike | None, *operands: Any) -> np.dtype[Any]:
    if dtype is not None:
        return value_type(dtype)
    return value_type(*(dtype_of(operand) for operand in operands if operand is not None))


class _Inverse(Operator):
    _held: _weft.Solver | _weft.Preconditioner | _weft.Factorization

    def update(self, A: Any) -> None:
        """Takes the values of a sparse matrix with the same pattern, and keeps the analysis."""
        if isinstance(A, Matrix):
            matrix = A._as(self.dtype, self.device)
        elif sp.issparse(A):
            matrix = held_matrix(A, self.dtype, self.device)
        else:
            raise TypeError(f"update takes a sparse matrix: make a new {type(self).__name__}")
        with self._turn:
            self._held.update(matrix)


class Solver(_Inverse):
    """Solves A x = b for many b. With no options, it chooses its method.

    A is a SciPy sparse matrix, a NumPy matrix, a Matrix, an Operator or a SciPy LinearOperator.
    `preconditioner` is a name such as "amg", or an operator or a function of your own.

    The options have the names that they have in C++: `method`, `rtol`, `atol`, `max_iterations`,
    `restart` and so on. Nested ones are dictionaries, as in `multigrid={"block_size": 3}`.
    `null_space` and `near_null_space` are arrays with a column for each vector. For elasticity,
    `coordinates` has a row for each node.
    """

    _held: _weft.Solver

    def __init__(
        self,
        A: Any,
        *,
        preconditioner: Any = None,
        dtype: DTypeLike | None = None,
        device: DeviceLike = None,
        **options: Any,
    ) -> None:
        values, where = _common_type(dtype, A), device_of(device, A)
        matrix, is_new = held_operator(A, values, where)
        own = None
        if isinstance(preconditioner, str):
            options["preconditioner"] = preconditioner
        elif preconditioner is not None:
            own, _ = held_operator(preconditioner, values, where, matrix.shape[0])
        self._hold(_weft.solver(matrix, is_new, _options(options), own), matrix, own)

    def solve(self, b: Any, x0: Any = None) -> tuple[Any, Result]:
        """x and how the solve ended. b is a vector, or has a column for each system."""
        given = as_operand(b)
        if given.dtype.kind == "c" and self.dtype.kind != "c":
            raise TypeError("b is complex, but the solver is real: make it with dtype=complex")
        guess = None if x0 is None else self._operand(as_operand(x0))
        with self._turn:
            x, results = self._held.solve(self._operand(given), guess)
        return like(x, given), _overall(results)

    @property
    def choice(self) -> str:
        """Why it uses the method that it does."""
        with self._turn:
            return self._held.choice()[2]

    def __repr__(self) -> str:
        with self._turn:
            method, preconditioner, _ = self._held.choice()
        return f"{super().__repr__()[:-1]}: {method}, preconditioner {preconditioner}>"


class Preconditioner(_Inverse):
    """One of Weft's preconditioners by itself, such as "amg", "ilu0" or "jacobi".

    It serves as `M=` in `scipy.sparse.linalg`. The options are those of Solver.
    """

    def __init__(
        self,
        A: Any,
        name: str = "amg",
        *,
        dtype: DTypeLike | None = None,
        device: DeviceLike = None,
        **options: Any,
    ) -> None:
        matrix, is_new = held_operator(A, _common_type(dtype, A), device_of(device, A))
        self._hold(
            _weft.preconditioner(matrix, is_new, _options({**options, "preconditioner": name})),
            matrix,
        )


class Factorization(_Inverse):
    """The Cholesky, LDLᵀ or LU factors of a square matrix, whichever it allows."""

    _held: _weft.Factorization

    def __init__(
        self, A: Any, *, dtype: DTypeLike | None = None, device: DeviceLike = None
    ) -> None:
        matrix, is_new = held_operator(A, _common_type(dtype, A), device_of(device, A))
        self._hold(_weft.factorization(matrix, is_new), matrix)

    def solve(self, b: Any, *, adjoint: bool = False) -> Any:
        """Solves A x = b, or with the conjugate transpose of A."""
        return self.rmatvec(b) if adjoint else self @ b

    def inertia(self) -> tuple[int, int]:
        """How many eigenvalues of a Hermitian matrix are positive, and how many negative."""
        with self._turn:
            return self._held.inertia()


def solve(A: Any, b: Any, *, x0: Any = None, device: DeviceLike = None, **options: Any) -> Any:
    """The x with A x = b. Raises NotConverged otherwise.

    A and the options are as for Solver, and A may also be a bare function.
    """
    given = as_operand(b)
    values, where = _common_type(options.pop("dtype", None), A, given), device_of(device, A, given)
    if callable(A) and not hasattr(A, "shape"):
        A = Operator(A, (given.shape[0], given.shape[0]), values, device=where)
    if len(given.shape) == 2:
        options.setdefault("expected_solves", max(given.shape[1], 1))
    x, result = Solver(A, dtype=values, device=where, **options).solve(given, x0)
    if not result.converged:
        raise NotConverged(result.reason, x)
    return x


def least_squares(
    A: Any,
    b: Any,
    *,
    damping: float = 0,
    method: str = "auto",
    rtol: float | None = None,
    max_iterations: int | None = None,
    device: DeviceLike = None,
) -> Any:
    """The shortest x that minimises ‖b − Ax‖² + damping² ‖x‖². Raises NotConverged otherwise.

    A may have any shape and rank. An operator needs an adjoint.
    """
    given = as_operand(b)
    values, where = _common_type(None, A, given), device_of(device, A, given)
    matrix, _ = held_operator(A, values, where)
    x, results = _weft.least_squares(
        matrix, held_as(given, values, where), damping, method, rtol, max_iterations
    )
    result = _overall(results)
    if not result.converged:
        raise NotConverged(result.reason, like(x, given))
    return like(x, given)


def eigenpairs(
    K: Any,
    M: Any = None,
    *,
    count: int = 6,
    which: Literal["smallest", "largest", "nearest"] | None = None,
    shift: float | None = None,
    method: str = "auto",
    rtol: float | None = None,
    max_iterations: int | None = None,
    preconditioner: Any = None,
    start: Any = None,
    constraints: Any = None,
    device: DeviceLike = None,
) -> tuple[NDArray[np.float64], Any]:
    """Ascending eigenvalues of K x = λ M x, and a column for each. Raises NotConverged otherwise.

    K is symmetric or Hermitian, and M is positive definite. Without `which` they are the smallest,
    or those nearest to the `shift` if there is one. `start` has columns near the wanted vectors, and
    `constraints` those to which they must be M-orthogonal.
    """
    choices = ["smallest", "largest", "nearest"]
    which = which or ("smallest" if shift is None else "nearest")
    if which not in choices:
        raise ValueError(f"which is one of {', '.join(choices)}, not {which!r}")
    values, where = _common_type(None, K, M), device_of(device, K, M)
    stiffness, _ = held_operator(K, values, where)

    def operator(given: Any) -> _weft.Operator | None:
        return None if given is None else held_operator(given, values, where, stiffness.shape[0])[0]

    def columns(given: Any) -> _weft.Array | None:
        return None if given is None else held_as(as_operand(given), values, where)

    found, vectors, converged, reason = _weft.eigenpairs(
        stiffness, operator(M), count, choices.index(which), shift or 0, method, rtol, max_iterations,
        operator(preconditioner), columns(start), columns(constraints),
    )  # fmt: skip
    pairs = np.array(found), Array(vectors) if isinstance(K, Matrix) else as_numpy(vectors)
    if not converged:
        raise NotConverged(reason, pairs)
    return pairs
