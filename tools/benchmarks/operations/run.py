"""Times each operation on vectors, matrices and files beside NumPy, SciPy and GraphBLAS.

A ratio is the best peer's time over Weft's. The exit status is 1 if a result is wrong.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyweft
import scipy.sparse as sp

from commands import commands_of
from operands import PATTERNS, TYPES, Operands
from paired import Side, compare, side_of
from peers import peers_of


class Program:
    """weft_benchmark_operations, with the operands loaded."""

    def __init__(self, folder: Path, operands: Operands) -> None:
        self.folder = operands.folder
        command = [str(folder / "weft_benchmark_operations"), str(self.folder), operands.type_name]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def time(self, operation: str, calls: int) -> float:
        assert self.process.stdin and self.process.stdout
        print(operation, calls, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())

    def result(self, operation: str, is_sparse: bool) -> Any:
        self.time(operation, 0)
        return (
            sp.load_npz(self.folder / "result.npz")
            if is_sparse
            else np.load(self.folder / "result.npy")
        )


def agrees(operation: str, found: Any, expected: Any, o: Operands) -> bool:
    if operation == "sort_by_key":  # The peer's is not stable.
        expected = o.order[np.argsort(o.keys, kind="stable")]
    elif operation == "scan":  # The peer's rounding grows with the size.
        expected = np.cumsum(o.y, dtype=np.complex128)
    if not sp.issparse(expected):
        found, expected = np.ravel(found, "F"), np.ravel(expected, "F")
    is_rough = o.type_name == "float" and not operation.startswith("sort")
    return bool(abs(found - expected).max() <= (1e-3 if is_rough else 1e-11) * abs(expected).max())


def python_calls(o: Operands) -> dict[str, Any]:
    a, b, thin = map(pyweft.Matrix, (o.a, o.b, o.thin))
    return {
        "from_triplets": lambda: pyweft.Matrix(o.listed),
        "transpose": lambda: a.T,
        "add": lambda: a + b,
        "diagonal": a.diagonal,
        "spmv": lambda: a @ o.x[: o.n],
        "spgemm": lambda: a @ thin,
        "read_mtx": lambda: pyweft.read(o.folder / "a.mtx"),
    }


def measure(
    programs: Path, o: Operands, wanted: list[str]
) -> Iterator[tuple[str, str, bool, Side, dict[str, Side]]]:
    """Each operation, its interface, whether it is right, and the sides to time."""
    program, in_python = Program(programs, o), python_calls(o)
    with program.process:
        for operation, calls in peers_of(o).items():
            if wanted and operation not in wanted:
                continue
            expected = next(iter(calls.values()))().copy()
            peers = {name: side_of(call) for name, call in calls.items()}
            found = program.result(operation, sp.issparse(expected))
            yield (
                operation,
                "C++",
                agrees(operation, found, expected, o),
                partial(program.time, operation),
                peers,
            )
            if call := in_python.get(operation):
                found = call()
                found = found.to_scipy() if isinstance(found, pyweft.Matrix) else found
                yield (
                    operation,
                    "Python",
                    agrees(operation, found, expected, o),
                    side_of(call),
                    peers,
                )
    for name, ours, peer, found, expected in commands_of(programs / "weft", o, wanted):
        yield name, "CLI", agrees(name, found, expected, o), side_of(ours), {"SciPy": side_of(peer)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the build's bin folder")
    parser.add_argument("--sizes", type=float, nargs="+", default=[1e4, 6e5, 6e6])
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument("--patterns", nargs="+", choices=PATTERNS, default=PATTERNS)
    parser.add_argument("--only", nargs="+", default=[], metavar="OPERATION")
    given = parser.parse_args()
    all_agree = True
    for size, type_name, pattern in itertools.product(given.sizes, given.types, given.patterns):
        with tempfile.TemporaryDirectory() as folder:
            operands = Operands(Path(folder), int(size), type_name, pattern)
            for operation, interface, is_right, ours, peers in measure(
                given.programs.resolve(), operands, given.only
            ):
                seconds, ratio, peer = compare(ours, peers)
                all_agree &= is_right
                print(
                    f"{operation:16}{interface:7}{size:6.0e} {type_name:8}{pattern:5}{1e3 * seconds:10.4f} ms"
                    f"{ratio:7.2f} {peer}{'' if is_right else ' WRONG'}",
                    flush=True,
                )
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
