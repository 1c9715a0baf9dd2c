"""Shrinkage factors as a ridge for the prior and one for each feature."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._arguments import check_count
from .._result import Result, flat_draws, group, settings
from .._terms import feature_draws, feature_stats, require_features
from ._canvas import BLUE, FAINT, INK, ORANGE, legend, prepare_rows
from ._fits import prior_name
from ._shrinkage_factor import Floats, ShrinkageFactor

EDGES = np.linspace(0, 1, 51)
BASE, HEIGHT = 0.35, 0.85  # of a ridge, in rows


def plot_shrinkage(idata: Result, *, top: int = 15, ax: Axes | None = None) -> Axes:
    """Draw the density of the shrinkage factor κ under the prior, and for each feature.

    For `Lasso`, `Horseshoe` and `Normal`. The prior is taken at the global scale that the fit
    learnt. The `top` least shrunk features get a row each, and the others' means share the last.
    A factor, a spline or the lower term of an interaction shows its mean alone.
    """
    check_count("top", top)
    require_features(idata)
    stats, kind = feature_stats(idata), settings(idata)["prior"].get("kind")
    if "shrinkage" not in stats:
        raise ValueError(
            f"{prior_name(idata)} selects features, so it has no shrinkage factors. "
            "Try plot_inclusion, or fit with Lasso, Horseshoe or Normal."
        )
    stats = stats.query("column_squares > 0").sort_values("shrinkage", kind="stable")
    shown, others = stats.iloc[:top], stats["shrinkage"].iloc[top:]
    prior_density, densities = _DENSITIES.get(kind, _mean_factors)(idata, stats, shown)

    last_row = [f"{len(others):,} more"] if len(others) else []
    ax = prepare_rows(ax, ["prior", *shown.index, *last_row], row_height=0.32)
    ax.get_yticklabels()[0].set_color(ORANGE)
    prior = _ridge(ax, 0, prior_density, ORANGE)
    ridges = [_ridge(ax, row, density, BLUE) for row, density in enumerate(densities, 1)]
    rows = np.arange(1, len(shown) + 1) + BASE
    (means,) = ax.plot(shown["shrinkage"], rows, "o", color=INK, markersize=4, clip_on=False)
    if len(others):
        ax.plot(others, np.full(len(others), len(shown) + 1), "|", color=INK, alpha=0.4)

    ax.set_xlim(-0.01, 1.01)
    ax.grid(axis="x", color=FAINT)
    ax.set_xlabel("Shrinkage factor κ (0: left alone, 1: removed)")
    legend(ax, [(prior, "prior"), (ridges[0], "posterior"), (means, "posterior mean")])
    return ax


def _own_factors(
    idata: Result, stats: pd.DataFrame, shown: pd.DataFrame
) -> tuple[Floats, list[Floats]]:
    """Return the probabilities of κ's bins under the prior, and for each feature shown."""
    factor = ShrinkageFactor(idata)
    beta = feature_draws(idata, "beta", shown.index) * shown["column_scale"].to_numpy()
    # The prior is not stated for the coefficients of a recoded term, or of its lower terms.
    terms = settings(idata).get("terms", []) if not factor.prior.get("unstandardized") else []
    lower = {t for term in terms for t in term["lower"]}
    recoded = [own for t, term in enumerate(terms) if len(own := term["columns"]) > 1 or t in lower]
    plain = ~shown["position"].isin([*itertools.chain(*recoded)]) & (shown["shrinkage"] > 0)
    columns = zip(plain, shown["column_squares"], shown["shrinkage"], beta.T, strict=True)
    return factor.probabilities(EDGES, stats["column_squares"].median()), [
        factor.probabilities(EDGES, squares, draws) if known else _binned([kappa])
        for known, squares, kappa, draws in columns
    ]


def _shared_factor(
    idata: Result, stats: pd.DataFrame, shown: pd.DataFrame
) -> tuple[Floats, list[Floats]]:
    """Do the same for `Normal`, whose κ is weight / (weight + n) or else fixed by the prior."""
    if "weight" not in group(idata, "posterior"):
        return _mean_factors(idata, stats, shown)
    weight = flat_draws(idata, "weight")
    shared = _binned(weight / (weight + settings(idata)["n"]))
    return shared, [shared if kappa > 0 else _binned([0]) for kappa in shown["shrinkage"]]


def _mean_factors(
    idata: Result, stats: pd.DataFrame, shown: pd.DataFrame
) -> tuple[Floats, list[Floats]]:
    """Do the same from each κ's mean, which is all that every prior reports."""
    return _binned(stats["shrinkage"]), [_binned([kappa]) for kappa in shown["shrinkage"]]


def _binned(kappa: ArrayLike) -> Floats:
    return np.asarray(np.histogram(kappa, EDGES)[0] / np.size(kappa))


_DENSITIES = {"lasso": _own_factors, "horseshoe": _own_factors, "normal": _shared_factor}


def _ridge(ax: Axes, row: int, probabilities: Floats, colour: str) -> Artist:
    kappa = np.r_[0, (EDGES[:-1] + EDGES[1:]) / 2, 1]
    outline = row + BASE - HEIGHT * np.pad(probabilities, 1, "edge") / probabilities.max()
    ax.plot(kappa, outline, color=colour, linewidth=1)
    return ax.fill_between(kappa, row + BASE, outline, color=colour, alpha=0.3, linewidth=0)
