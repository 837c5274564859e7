"""Times Python calls in turns, so that a busy machine slows them alike."""

import statistics
import time
from collections.abc import Callable


def median_microseconds(*calls: Callable[[], object], rounds: int = 15, repeats: int = 5) -> list[float]:
    """Each turn repeats its call, so that most calls find the caches as a loop would leave them."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, taken in zip(calls, times, strict=True):
            for _ in range(repeats):
                start = time.perf_counter()
                call()
                taken.append(time.perf_counter() - start)
    return [statistics.median(taken) * 1e6 for taken in times]
