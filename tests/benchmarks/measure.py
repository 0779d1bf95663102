"""What every benchmark shares."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    result: str
    target: str = ""


def best_of(work, repeats=5):
    """The shortest wall time, in seconds, of several calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
