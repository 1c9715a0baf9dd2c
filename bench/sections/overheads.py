"""What surrounds the sampler: the call itself, threads, summaries, prediction and data frames."""

import statistics
from functools import partial

import arviz as az
import numpy as np
import pandas as pd
import polars as pl

import bayesreg as br
from bench import contest, workloads
from bench.efficiency import Size
from bench.isolation import isolated
from bench.meter import median_seconds, wall_seconds
from bench.pairs import Pair, paired_section
from bench.peers.roster import boom
from bench.subject import Case

_isolated = partial(isolated, limit=180)


def _default_diabetes() -> float:
    X, y = workloads.load("diabetes")
    return median_seconds(lambda: br.fit(X, y))


def _against_boom() -> tuple[float, float]:
    with contest.entered(Case("spikeslab", "diabetes"), [boom("sweep")]) as (entry,):
        runs = [entry.worker.run(Size(3_600), seed) for seed in range(1, 10)]  # and 400 of warm-up
    return _isolated(_default_diabetes), statistics.median(run.cpu for run in runs)


def _thinning_for(seconds: float, X: np.ndarray, y: np.ndarray, **options: object) -> int:
    """Find the `thin` at which a fit lasts at least this long."""
    thin = 1
    while (took := wall_seconds(partial(br.fit, X, y, thin=thin, **options))) < seconds:
        thin = int(thin * min(10, 1.2 * seconds / took)) + 1
    return thin


def _two_cores() -> tuple[float, float]:
    X, y = workloads.load("diabetes64")
    options = {"prior": br.Horseshoe(), "tune": 500, "random_seed": 1, "progressbar": False}
    fit = partial(br.fit, X, y, thin=_thinning_for(1, X, y, cores=1, **options), **options)
    return median_seconds(partial(fit, cores=2), 2), median_seconds(partial(fit, cores=1), 3)


def _summary() -> tuple[float, float]:
    X, y = workloads.gaussian(100, 10_000)
    idata = br.fit(X, y, prior=br.Horseshoe(), tune=100, thin=1, progressbar=False)
    return median_seconds(lambda: br.summary(idata)), median_seconds(lambda: az.summary(idata))


def _predict() -> tuple[float, float]:
    X, y = workloads.gaussian(10_000, 100)
    idata = br.fit(X, y, prior=br.Horseshoe(), progressbar=False)
    beta = idata.posterior["beta"].to_numpy().reshape(-1, X.shape[1])
    intercept = idata.posterior["intercept"].to_numpy().ravel()

    def by_hand() -> None:
        for block in np.array_split(X, 20):
            means = block @ beta.T + intercept
            means.mean(axis=1)
            np.quantile(means, [0.025, 0.975], axis=1)

    return median_seconds(lambda: br.predict(idata, X, kind="mean"), 2), median_seconds(by_hand, 2)


def _table_input(as_formula: bool) -> tuple[float, float]:
    X, y = workloads.gaussian(50_000, 50)
    frame = pd.DataFrame(X).add_prefix("x")
    options = {"prior": br.Horseshoe(), "tune": 500, "random_seed": 1, "progressbar": False}
    fit = partial(br.fit, thin=_thinning_for(1, X, y, **options), **options)
    if as_formula:
        from_table = partial(fit, "y ~ " + " + ".join(frame), data=frame.assign(y=y))
    else:
        from_table = partial(fit, frame, y)
    return median_seconds(from_table, 3), median_seconds(partial(fit, X, y), 3)


def _tall_frame(library: str) -> tuple[float, float]:
    """Time the default fit, in which the pass over the rows is nearly all the work."""
    frame, X, y = workloads.mixed_frame(2_000_000, numbers=180, categories=5)
    table = pl.from_pandas(frame) if library == "Polars" else frame
    fit = partial(br.fit, y=y, random_seed=1, progressbar=False)
    return median_seconds(partial(fit, table), 3), median_seconds(partial(fit, X), 3)


SECTION = paired_section(
    "overheads",
    {
        "diabetes": Pair(
            "The default `fit` on diabetes", "4,000 iterations of BoomSpikeSlab", 1, _against_boom
        ),
        "cores": Pair("Four chains on two cores", "one core", 1.8, partial(_isolated, _two_cores)),
        "summary": Pair("`summary`, p = 10,000", "`az.summary`", 20, partial(_isolated, _summary)),
        "predict": Pair(
            '`predict(kind="mean")`, 10,000 × 100',
            "NumPy's product and quantiles",
            1 / 1.2,
            partial(_isolated, _predict),
        ),
        "frame": Pair(
            "`fit` on a 50,000 × 50 data frame",
            "an array",
            1 / 1.2,
            partial(_isolated, _table_input, False),
        ),
        "formula": Pair(
            "`fit` on a formula of 50 terms",
            "an array",
            1 / 1.2,
            partial(_isolated, _table_input, True),
        ),
    }
    | {
        f"tall-{library.lower()}": Pair(
            f"`fit` on 2,000,000 rows in {library}: 180 numbers and 5 categories",
            "its 200 columns as an array",
            1 / 1.2,
            partial(_isolated, _tall_frame, library),
        )
        for library in ("pandas", "Polars")
    },
)
