"""Times `weft solve`, with no options, against the best of eleven peers on each system.

All run on one thread, and a time is set-up plus solve. A ratio is the peer's time over Weft's, and
their mean is geometric. The exit status is 1 if Weft gets a system wrong.
"""

import os

# These must be set before the libraries load.
for _name in ("WEFT", "OMP", "MKL", "OPENBLAS"):
    os.environ[f"{_name}_NUM_THREADS"] = "1"
for _name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # They would slow the peers.
    os.environ.pop(_name, None)

import argparse
import json
import multiprocessing
import shlex
import statistics
import subprocess
import sys
import time
import warnings
from math import inf
from multiprocessing.connection import Connection
from pathlib import Path

from scipy.io import mmread

from systems import SETS, TOLERANCE, System

LIMIT_SECONDS = 300
# A run that takes longer is not repeated.
LONG_SECONDS = 3
# Those that may never converge come first, briefly.
BRIEF_PEERS = ["petsc:incomplete", "petsc:jacobi", "petsc:hypre", "petsc:schur"]
OTHER_PEERS = [
    "mkl:pardiso",
    "petsc:mumps",
    "petsc:gamg",
    "scipy:splu_symmetric",
    "scipy:splu",
    "scipy:pyamg_sa",
    "scipy:pyamg_rs",
]


def time_weft(command: list[str], system: System, runs: int) -> tuple[float, str]:
    """The best time, or infinity, and what happened."""
    output = system.file(f"_weft{os.getpid()}.mtx")
    files = [system.file(".mtx"), "--rhs", system.file("_b.mtx"), "-o", output, "--json"]
    seconds = inf
    for _ in range(runs):
        try:
            done = subprocess.run(
                [*command, *map(str, files)],
                capture_output=True,
                timeout=LIMIT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return inf, "TIMED OUT"
        if done.returncode:
            return inf, f"FAILED with status {done.returncode}"
        report = json.loads(done.stdout)
        seconds = min(seconds, report["setup_seconds"] + report["solve_seconds"])
        if seconds > LONG_SECONDS:
            break
    error = system.error_of(mmread(output))
    output.unlink()
    if not error <= TOLERANCE:
        return inf, f"WRONG by {error:.0e}"
    return seconds, ", ".join(
        f"{attempt['method']}+{attempt['preconditioner']} {attempt['iterations']}".replace(
            "+none", ""
        )
        for attempt in report["attempts"]
    )


def serve_peer(name: str, system: System, parent: Connection) -> None:
    import peers

    warnings.simplefilter("ignore")
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    A, b = system.load()
    for _ in range(2 if peers.suits(name, A, system.kind) else 0):
        set_up = peers.PEERS[name](A.copy(), system.kind)
        parent.send("started")
        start = time.perf_counter()
        x = set_up()(b)
        seconds = time.perf_counter() - start
        parent.send(seconds if system.error_of(x) <= TOLERANCE else inf)


def time_peer(name: str, system: System, limit: float) -> float:
    """The better of two times; infinity for a wrong answer, a failure or a time over the limit."""
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.Process(target=serve_peer, args=(name, system, theirs))
    child.start()
    theirs.close()
    times = [inf]
    try:
        while ours.recv() and ours.poll(limit):
            times.append(ours.recv())
            if times[-1] > LONG_SECONDS:
                break
    except EOFError:  # It has ended.
        pass
    child.kill()
    child.join()
    return min(times)


def best_peer(system: System, weft_seconds: float, may_reuse: bool) -> tuple[float, str]:
    """Each peer gets a little more than the best time so far. The first get several times Weft's."""
    record = system.file("_peers.json")
    if not (may_reuse and record.exists()):
        times: dict[str, float] = {}
        for name in BRIEF_PEERS + OTHER_PEERS:
            limit = (5 if name in BRIEF_PEERS else 20) * weft_seconds + 1
            limit = min([limit, LIMIT_SECONDS, *(1.3 * t + 0.3 for t in times.values())])
            times[name] = time_peer(name, system, limit)
        record.write_text(json.dumps(times))
    return min((seconds, name) for name, seconds in json.loads(record.read_text()).items())


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", required=True, help="the command, up to and with 'solve'")
    parser.add_argument("--folder", required=True, type=Path, help="where the systems are kept")
    parser.add_argument("--peers", choices=["time", "reuse", "none"], default="time")
    parser.add_argument(
        "systems", nargs="*", default=["usual"], help=f"NAME[:SIZE], or one of {', '.join(SETS)}"
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    names = [name for word in arguments.systems for name in SETS.get(word, [word])]
    has_peers = arguments.peers != "none"
    ratios, solved = [], 0
    print(f"{'system':24}{'rows':>8}{'weft':>8}{'peer':>8}{'ratio':>7}  {'best peer':22}attempts")
    for name in names:
        system = System(name, arguments.folder)
        system.prepare()
        seconds, how = time_weft(shlex.split(arguments.weft), system, 2 if has_peers else 1)
        solved += seconds < inf
        best, peer = (
            best_peer(system, seconds, arguments.peers == "reuse") if has_peers else (inf, "")
        )
        figures = f"{best:8.3f}{best / seconds:7.2f}  {peer:22}" if best < inf else " " * 39
        if max(seconds, best) < inf:
            ratios.append(best / seconds)
        print(f"{name:24}{len(system.load()[1]):8}{seconds:8.3f}{figures}{how}", flush=True)
    print(f"solved {solved} of {len(names)}")
    if ratios:
        print(f"mean ratio {statistics.geometric_mean(ratios):.2f}; worst {min(ratios):.2f}")
    return int(solved < len(names))


if __name__ == "__main__":
    sys.exit(main())
