"""The dense kernels: the Gram matrix against NumPy's BLAS, and the Go BLAS against gonum's."""

import re
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import bayesreg as br
from bench import workloads
from bench.isolation import MeasurementError, isolated
from bench.meter import median_seconds
from bench.pairs import Pair, paired_section

ROOT = Path(__file__).resolve().parents[2]


def numpy_gram_seconds(X: np.ndarray, threads: int) -> float:
    """Time `X.T @ X` on its best number of threads, up to `threads`."""
    times = []
    for count in {1, threads}:
        with threadpool_limits(count):
            times.append(median_seconds(lambda: X.T @ X))
    return min(times)


def _gram(order: str, threads: int) -> tuple[float, float]:
    X, y = workloads.load("tall")
    X = np.asarray(X, order=order)
    ours = median_seconds(lambda: br.Moments.from_data(X, y, cores=threads))
    return ours, numpy_gram_seconds(X, threads)


def _go_benchmark(routine: str) -> tuple[float, float]:
    command = ["go", "test", "-run=^$", f"-bench=BLAS/{routine}", "-cpu=1", "./internal/linalg"]
    try:
        output = subprocess.check_output(command, cwd=ROOT, text=True, timeout=120)
    except subprocess.SubprocessError as error:
        raise MeasurementError("go test failed") from error
    stock, tuned = (float(ns) / 1e9 for ns in re.findall(r"([\d.]+) ns/op", output))
    return tuned, stock


SECTION = paired_section(
    "kernels",
    {
        f"gram/{order}/{threads}": Pair(
            f"`Moments.from_data` on tall, {order} order, threads: {threads}",
            "NumPy's `X.T @ X`",
            0.8,
            partial(isolated, _gram, order, threads, limit=60),
        )
        for order in "CF"
        for threads in (1, 2)
    }
    | {
        name: Pair(f"{name} at order 500", "stock gonum", 3, partial(_go_benchmark, routine))
        for name, routine in (("Dsyrk", "Dsyrk"), ("Dpotrf", "DpotrfU"))
    },
)
