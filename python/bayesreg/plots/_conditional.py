"""One coefficient's posterior, split by whether its feature is in the model."""

from collections.abc import Hashable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.stats import gaussian_kde

from .._result import Result
from .._terms import feature_draws, require_features, selection_stats
from .._warnings import listing
from ._canvas import BLUE, LITERAL, ORANGE, legend, prepare, shorten
from ._fits import named_features


def plot_conditional(
    idata: Result, feature: Hashable | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw a coefficient's density when its feature is in the model, and when it is out.

    Each density is scaled to peak at the probability of its case, so that a slab and a spike
    can share an axis. A point mass is a stem. The default feature is the most probable.
    """
    require_features(idata)
    stats = selection_stats(idata)
    pip = stats["pip"]
    name = named_features(stats["term"], [pip.idxmax() if feature is None else feature])
    if len(name) > 1:
        raise ValueError(f"{feature!r} has several coefficients. Pick one of {listing(name)}.")
    beta = feature_draws(idata, "beta", name)[:, 0]
    is_in = feature_draws(idata, "included", name)[:, 0] == 1
    chance = float(pip[name].iloc[0])

    ax = prepare(ax, 3.4)
    cases = [("in", beta[is_in], chance, BLUE), ("out", beta[~is_in], 1 - chance, ORANGE)]
    key = [
        (_draw_case(ax, draws, probability, colour), f"{case}: {probability:.2f}")
        for case, draws, probability, colour in cases
        if len(draws)
    ]
    ax.update_datalim([(0, 0)])
    ax.autoscale(axis="x")
    ax.set_ylim(0, 1.05)
    ax.set_xlabel(f"Coefficient of {shorten(name[0])}", **LITERAL)
    ax.set_ylabel("Probability of each case")
    legend(ax, key)
    return ax


def _draw_case(ax: Axes, draws: NDArray[np.float64], height: float, colour: str) -> Artist:
    if np.ptp(draws) == 0:
        (stem,) = ax.plot(
            [draws[0]] * 2, [0, height], "-o", color=colour, linewidth=2, markevery=[1], zorder=3
        )
        stem.set_clip_on(False)
        return stem
    density = gaussian_kde(draws)
    reach = 3 * density.factor * draws.std(ddof=1)
    low, high = np.quantile(draws, [0.001, 0.999])
    grid = np.linspace(low - reach, high + reach, 200)
    curve = density(grid)
    curve *= height / curve.max()
    ax.plot(grid, curve, color=colour, linewidth=1.5)
    return ax.fill_between(grid, curve, color=colour, alpha=0.3, linewidth=0)
