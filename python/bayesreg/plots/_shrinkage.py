"""Shrinkage factors as a ridge for the prior and one for each feature."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from .._result import Result
from .._selection import check_count
from .._terms import feature_draws, feature_stats
from ._canvas import BLUE, FAINT, INK, ORANGE, legend, prepare_rows
from ._shrinkage_factor import Floats, ShrinkageFactor

EDGES = np.linspace(0, 1, 51)
BASE, HEIGHT = 0.35, 0.85  # of a ridge, in rows


def plot_shrinkage(idata: Result, *, top: int = 15, ax: Axes | None = None) -> Axes:
    """Draw the density of the shrinkage factor κ under the prior, and for each feature.

    For `Lasso` and `Horseshoe`. The prior is taken at the global scale that the fit learnt.
    The `top` least shrunk features get a row each, and the others' means share the last row.
    """
    check_count("top", top)
    factor = ShrinkageFactor(idata)
    stats = feature_stats(idata).query("column_squares > 0").sort_values("shrinkage", kind="stable")
    shown, others = stats.iloc[:top], stats["shrinkage"].iloc[top:]
    beta = feature_draws(idata, "beta", shown.index) * shown["column_scale"].to_numpy()

    last_row = [f"{len(others):,} more"] if len(others) else []
    ax = prepare_rows(ax, ["prior", *shown.index, *last_row], row_height=0.32)
    ax.get_yticklabels()[0].set_color(ORANGE)
    prior = _ridge(ax, 0, factor.probabilities(EDGES, stats["column_squares"].median()), ORANGE)
    ridges = [
        _ridge(ax, row, factor.probabilities(EDGES, squares, draws), BLUE)
        for row, (squares, draws) in enumerate(zip(shown["column_squares"], beta.T, strict=True), 1)
    ]
    rows = np.arange(1, len(shown) + 1) + BASE
    (means,) = ax.plot(shown["shrinkage"], rows, "o", color=INK, markersize=4, clip_on=False)
    if len(others):
        ax.plot(others, np.full(len(others), len(shown) + 1), "|", color=INK, alpha=0.4)

    ax.set_xlim(-0.01, 1.01)
    ax.grid(axis="x", color=FAINT)
    ax.set_xlabel("Shrinkage factor κ (0: left alone, 1: removed)")
    legend(ax, [(prior, "prior"), (ridges[0], "posterior"), (means, "posterior mean")])
    return ax


def _ridge(ax: Axes, row: int, probabilities: Floats, colour: str) -> Artist:
    kappa = np.r_[0, (EDGES[:-1] + EDGES[1:]) / 2, 1]
    outline = row + BASE - HEIGHT * np.pad(probabilities, 1, "edge") / probabilities.max()
    ax.plot(kappa, outline, color=colour, linewidth=1)
    return ax.fill_between(kappa, row + BASE, outline, color=colour, alpha=0.3, linewidth=0)
