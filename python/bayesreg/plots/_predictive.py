"""Data with the fitted mean and its bands."""

from collections.abc import Hashable
from itertools import cycle
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._prediction import predict
from .._result import settings
from ._canvas import INK, LITERAL, PALETTE, legend, prepare, subset_note
from ._fits import Fits, named_fits
from ._sample import Sample

KINDS: tuple[Literal["response", "mean"], ...] = ("response", "mean")


def plot_predictive(
    idata: Fits,
    X: Any,
    y: Hashable | ArrayLike | None = None,
    *,
    x: Hashable | ArrayLike | None = None,
    prob: float = 0.95,
    offset: Any = None,
    trials: Any = None,
    weights: Any = None,
    varying: Any = None,
    random_seed: int | np.random.Generator | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw the predicted mean at the rows of `X`, the band for new data, and `y` as points.

    `idata` is one result, or several in a list or a dict by name. One result also gets the
    mean's own band, which is the only band for a binary response.

    `x` and `y` are each a column of `X`, or a value for each row. Without `x`, the horizontal
    axis ranks the rows by their predicted mean. `y` may have gaps, and may be left out if `X`
    is the fit's own, in which case rows that it dropped are skipped. At most 2,000 rows are
    drawn. The other arguments are those of `predict`.
    """
    fits = named_fits(idata)
    sample = Sample(next(iter(fits.values())), X)
    observed, y_label = sample.response(y)
    given = {"offset": offset, "trials": trials, "weights": weights}
    bands = []
    for fit in fits.values():
        kinds = KINDS[1:] if settings(fit).get("classes") else KINDS
        kinds = kinds if len(fits) == 1 else kinds[:1]
        values = sample.row_values(fit, given, varying)
        bands.append({k: predict(fit, sample.X, k, prob, random_seed, **values) for k in kinds})

    if x is None:
        rank = next(iter(bands[0].values()))["mean"].rank(method="first")
        position, x_label = rank.to_numpy(), "Rows, ranked by predicted mean"
    else:
        position, x_label = sample.per_row("x", x)
        if position.dtype.kind not in "biufM":
            raise ValueError(f"x must hold numbers or dates, and {x_label!r} does not.")
    rows = np.argsort(position, kind="stable")

    ax = prepare(ax, 4.2)
    key: list[tuple[Artist | tuple[Artist, ...], Hashable]] = []
    for name, tables, colour in zip(fits, bands, cycle(PALETTE)):
        for kind, table in tables.items():
            mean, lower, upper = table[["mean", "lower", "upper"]].to_numpy()[rows].T
            alpha = 0.35 if kind == "mean" and len(fits) == 1 else 0.16
            band = ax.fill_between(position[rows], lower, upper, color=colour, alpha=alpha, lw=0)
            if len(fits) > 1:  # Overlapping bands blend, so their edges tell them apart.
                ax.plot(position[rows], np.c_[lower, upper], color=colour, linewidth=0.5)
            else:
                key.append((band, f"{100 * prob:g}% for {'the mean' if kind == 'mean' else 'y'}"))
        (line,) = ax.plot(position[rows], mean, color=colour, linewidth=1.8, zorder=3)
        key.append((line, "mean") if len(fits) == 1 else ((band, line), name))
    if np.isfinite(observed).any():
        size = float(np.clip(40 / np.sqrt(1 + np.isfinite(observed[rows]).sum()), 2, 5))
        (points,) = ax.plot(position[rows], observed[rows], "o", color=INK, ms=size, mew=0)
        key.append((points, "data"))

    ax.margins(x=0.01)
    ax.set_xlabel(x_label + subset_note(len(rows), len(sample.index), "rows"), **LITERAL)
    ax.set_ylabel(y_label, **LITERAL)
    legend(ax, key)
    return ax
