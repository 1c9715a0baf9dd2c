"""CPU time, wall time and peak memory of a block of code, on Linux."""

import gc
import re
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


class Meter:
    """Set `cpu` and `wall` in seconds, and `peak`: the rise of resident memory, in MB."""

    def __enter__(self) -> "Meter":
        gc.collect()
        Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
        self._start = time.process_time(), time.perf_counter(), _megabytes("VmRSS")
        return self

    def __exit__(self, *_: object) -> None:
        cpu, wall, resident = self._start
        self.cpu = time.process_time() - cpu
        self.wall = time.perf_counter() - wall
        self.peak = max(0.0, _megabytes("VmHWM") - resident)


def wall_seconds(call: Callable[[], object]) -> float:
    """Return the wall time of one call."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(call: Callable[[], object], budget: float = 1.0) -> float:
    """Return the median wall time of as many calls as start within the budget."""
    return median_timing(partial(wall_seconds, call), budget)


def median_timing(timer: Callable[[], float], budget: float) -> float:
    """Return the median of as many timings as start within the budget.

    The first pays for lazy imports, and counts only if it is too long to repeat.
    """
    if (first := timer()) > min(3, 4 * budget):
        return first
    times: list[float] = []
    while sum(times) < budget and len(times) < 100:
        times.append(timer())
    return statistics.median(times)
