"""The default `fit` on the largest inputs, on every core."""

import os
from functools import partial

import numpy as np

import bayesreg as br
from bench import workloads
from bench.default_fit import converged, default_fit, diagnostics
from bench.isolation import isolated
from bench.markdown import duration, keyed_table, times, verdict
from bench.meter import Meter, median_seconds
from bench.section import Jobs, Options, Row, Section
from bench.sections.kernels import numpy_gram_seconds

SIGNALS = 10


def _wide(name: str) -> Row:
    X, y = workloads.load("mice") if name == "mice" else workloads.gaussian(1_000, 100_000)
    idata, row = default_fit(X, y, "spikeslab", keep="included", random_seed=1)
    row["allowed"] = 0.5 * X.nbytes / 1e6 + row["draws_mb"]  # X itself is resident already
    return row if name == "mice" else row | {"found": _found(idata), "most_seconds": 60}


def _sparse() -> Row:
    X, y = workloads.sparse_gaussian(500_000, 20_000, per_row=5)
    idata, row = default_fit(X, y, "spikeslab", keep="included", random_seed=1)
    with Meter() as meter:
        br.predict(idata, X[:50_000])
    return row | {"found": _found(idata), "predict": meter.wall}


def _found(idata: object) -> int:
    pip = br.inclusion(idata).to_numpy()
    return int(np.sum(pip[workloads.signal_columns(len(pip), SIGNALS)] > 0.5))


def _tall(order: str) -> Row:
    rng = np.random.default_rng(0)
    n, p = 2_000_000, 200
    X = rng.random((n, p)) if order == "C" else rng.random((p, n)).T
    y = workloads.response(X, SIGNALS, rng)
    _, row = default_fit(X, y, "spikeslab", random_seed=1)
    row["wall"] = median_seconds(lambda: br.fit(X, y, progressbar=False), 2)
    gram = numpy_gram_seconds(X, os.cpu_count() or 1)
    return row | {"gram": gram, "allowed": 0.1 * X.nbytes / 1e6}


def _frame() -> Row:
    frame, X, y = workloads.mixed_frame(2_000_000, numbers=180, categories=5)
    _, row = default_fit(frame, y, "spikeslab", random_seed=1)
    return row | {"allowed": 0.1 * X.nbytes / 1e6}


def _jobs(options: Options) -> Jobs:
    job = partial(partial, isolated, limit=36 * options.seconds)
    return {
        "mice": job(_wide, "mice"),
        "1000x100000": job(_wide, "simulated"),
        "500000x20000-sparse": job(_sparse),
        "2000000x200-C": job(_tall, "C"),
        "2000000x200-F": job(_tall, "F"),
        "2000000x200-frame": job(_frame),
    }


def _checks(row: Row) -> dict[str, bool]:
    checks = {"converges": converged(row)}
    if "allowed" in row:
        checks[f"≤ {row['allowed']:,.0f} MB"] = row["peak"] <= row["allowed"]
    if "found" in row:
        checks[f"finds {SIGNALS} signals ({row['found']})"] = row["found"] == SIGNALS
    if "most_seconds" in row:
        checks[f"≤ {row['most_seconds']} s"] = row["wall"] <= row["most_seconds"]
    if "predict" in row:
        checks[f"predicts (50,000 rows in {duration(row['predict'])})"] = True
    if "gram" in row:
        ratio = row["wall"] / row["gram"]
        checks[f"≤ 1.5× `X.T @ X` ({times(ratio)} of {duration(row['gram'])})"] = ratio <= 1.5
    return checks


def _cells(row: Row) -> list[str]:
    targets = "<br>".join(f"{name}: {verdict(met)}" for name, met in _checks(row).items())
    return [duration(row["wall"]), f"{row['peak']:,.0f}", *diagnostics(row), targets]


HEADING = "Input", "Time", "Peak MB beyond X", "R-hat", "ESS", "Warned", "Targets"
SECTION = Section("large", _jobs, lambda rows: keyed_table(HEADING, rows, _cells), wall_clock=True)
