"""Times two sides in turns, as paired.hpp does."""

import os
import statistics
import time
from collections.abc import Callable
from typing import Any, TypeAlias

# Makes so many calls, and gives the seconds of one.
Side: TypeAlias = Callable[[int], float]

ROUNDS = int(os.environ.get("WEFT_BENCHMARK_ROUNDS", "7"))
TURN_SECONDS = 0.02
# In which the other side's threads stop spinning.
REST_SECONDS = 0.03


def side_of(call: Callable[[], Any]) -> Side:
    def side(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return (time.perf_counter() - start) / calls

    return side


def compare(ours: Side, peers: dict[str, Side]) -> tuple[float, float, str]:
    """Weft's seconds, the median of the rounds' ratios against the best peer, and that peer."""
    sides = {"Weft": ours, **peers}
    calls = {name: 1 + int(TURN_SECONDS / min(side(1), side(1))) for name, side in sides.items()}
    times: dict[str, list[float]] = {name: [] for name in sides}
    for turn in range(ROUNDS):
        for name in sorted(sides, reverse=turn % 2 == 1):
            time.sleep(REST_SECONDS)
            times[name].append(sides[name](calls[name]))
    ratio, best = min(
        (
            statistics.median(t / own for t, own in zip(times[name], times["Weft"], strict=True)),
            name,
        )
        for name in peers
    )
    return statistics.median(times["Weft"]), ratio, best
