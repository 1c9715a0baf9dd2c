"""The time of every public Python function, on a small and a large input."""

from collections.abc import Callable
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import bayesreg as br
from bench import workloads
from bench.isolation import isolated
from bench.markdown import duration, table
from bench.meter import median_seconds
from bench.section import Jobs, Options, Row, Section

# Rows and columns of a regression, then time points and controls of a series.
SHAPES = {"small": ((150, 12), (120, 3)), "large": ((8_000, 700), (2_000, 40))}

Calls = dict[str, Callable[[], object]]


def _drawn(plot: Callable[[], object]) -> None:
    plot()
    plt.gcf().canvas.draw()
    plt.close("all")


def _regression_calls(n: int, p: int) -> Calls:
    from bayesreg.sklearn import BayesianClassifier, BayesianRegressor

    X, y = workloads.gaussian(n, p, rho=0.7, signals=6)
    fit = partial(br.fit, random_seed=1, progressbar=False)
    selected, shrunk = fit(X, y), fit(X, y, prior=br.Horseshoe())
    moments, positive = br.Moments.from_data(X, y), y > 0
    regressor, classifier = BayesianRegressor(), BayesianClassifier()
    priors = br.SpikeSlab, br.SSVS, br.Normal, br.Lasso, br.Horseshoe
    readers = br.summary, br.inclusion, br.top_models, br.select, br.credible_sets
    plots = br.plot_inclusion, br.plot_coefficients, br.plot_conditional, br.plot_models
    return {
        **{f"fit(prior={kind.__name__}())": partial(fit, X, y, prior=kind()) for kind in priors},
        "lasso_map, 50 penalties": lambda: br.lasso_map(X, y, n * np.geomspace(1, 1e-3, 50)),
        "Moments.from_data": lambda: br.Moments.from_data(X, y),
        "Moments + Moments": lambda: moments + moments,
        "fit(moments)": lambda: fit(moments),
        **{reader.__name__: partial(reader, selected) for reader in readers},
        "predict": lambda: br.predict(selected, X),
        "sample_posterior_predictive": lambda: br.sample_posterior_predictive(selected, X),
        "compute_log_likelihood": lambda: br.compute_log_likelihood(selected, X, y),
        **{plot.__name__: partial(_drawn, partial(plot, selected)) for plot in plots},
        "plot_shrinkage": partial(_drawn, lambda: br.plot_shrinkage(shrunk)),
        "plot_predictive": partial(_drawn, lambda: br.plot_predictive(selected, X, y)),
        "BayesianRegressor.fit": lambda: regressor.fit(X, y),
        "BayesianRegressor.predict": lambda: regressor.predict(X),
        "BayesianClassifier.fit": lambda: classifier.fit(X, positive),
        "BayesianClassifier.predict_proba": lambda: classifier.predict_proba(X),
    }


def _impact_calls(length: int, controls: int) -> Calls:
    X, y = workloads.gaussian(length, controls, signals=2)
    frame = pd.DataFrame(np.column_stack([100 + y, X])).add_prefix("series")
    launch = 3 * length // 4
    analyse = partial(br.causal_impact, frame, (0, launch - 1), (launch, length - 1), random_seed=1)
    impact = analyse()
    return {
        "causal_impact": analyse,
        "Impact.summary": impact.summary,
        "Impact.report": impact.report,
        "Impact.plot": partial(_drawn, impact.plot),
        "Impact.placebo": impact.placebo,
    }


def _time_all(size: str) -> Row:
    plt.switch_backend("agg")
    regression, series = SHAPES[size]
    calls = _regression_calls(*regression) | _impact_calls(*series)
    return {name: median_seconds(call, 0.3) for name, call in calls.items()}


def _jobs(options: Options) -> Jobs:
    return {size: partial(isolated, _time_all, size, limit=48 * options.seconds) for size in SHAPES}


def _render(rows: dict[str, Row]) -> str:
    heading = [
        "{:,} × {:,}; series {:,} × {:,}".format(*SHAPES[size][0], *SHAPES[size][1])
        for size in rows
    ]
    names = dict.fromkeys(name for row in rows.values() if "failed" not in row for name in row)
    lines = [
        [f"`{name}`", *(row.get("failed") or duration(row[name]) for row in rows.values())]
        for name in names
    ]
    return table(["Call", *heading], lines)


SECTION = Section("functions", _jobs, _render, wall_clock=True)
