"""Data with the fitted mean and its bands."""

from collections.abc import Hashable
from itertools import cycle
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from .._fitted import Fitted
from .._prediction import predict
from .._result import Result, group, settings
from ._canvas import INK, LITERAL, PALETTE, legend, prepare, shorten
from ._fits import Fits, named_fits

KINDS: tuple[Literal["response", "mean"], ...] = ("response", "mean")
MAX_ROWS = 2000  # drawn, evenly spaced along the axis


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
    random_seed: int | np.random.Generator | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw the predicted mean at the rows of `X`, the band for new data, and `y` as points.

    `idata` is one result, or several in a list or a dict by name. One result also gets the
    mean's own band, which is the only band for a binary response.

    `x` and `y` are each a column of `X`, or a value for each row. Without `x`, the horizontal
    axis ranks the rows by their predicted mean. `y` may have gaps, and may be left out if `X`
    is the fit's own. The other arguments are those of `predict`.
    """
    fits = named_fits(idata)
    given = {"offset": offset, "trials": trials, "weights": weights}
    bands = []
    for fit in fits.values():
        kinds = KINDS[1:] if settings(fit)["family"] == "bernoulli" else KINDS
        kinds = kinds if len(fits) == 1 else kinds[:1]
        bands.append({kind: predict(fit, X, kind, prob, random_seed, **given) for kind in kinds})

    first = next(iter(bands[0].values()))["mean"]
    if x is None:
        position, x_label = first.rank(method="first").to_numpy(), "Rows, ranked by predicted mean"
    else:
        position, x_label = _per_row("x", x, X, first.index)
    rows = np.argsort(position, kind="stable")[:: max(1, -(-len(position) // MAX_ROWS))]
    observed, y_label = _observed(next(iter(fits.values())), X, y, first.index)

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
    ax.set_xlabel(x_label, **LITERAL)
    ax.set_ylabel(y_label, **LITERAL)
    legend(ax, key)
    return ax


def _observed(idata: Result, X: Any, y: Any, index: pd.Index) -> tuple[NDArray[np.float64], str]:
    """Return the response of each row, NaN where it is not known, and its label."""
    fitted = Fitted(idata)
    if y is not None:
        values, label = _per_row("y", y, X, index)
        codes = {level: code for code, level in enumerate(fitted.settings["classes"] or ())}
        observed = pd.to_numeric(pd.Series(values).map(codes) if codes else pd.Series(values))
        return observed.to_numpy(np.float64, na_value=np.nan), label
    values = np.full(len(index), np.nan)
    if (kept := fitted.positions_in_fit(fitted.rows(X))) is not None:
        values[kept] = group(idata, "observed_data")["y"]
    return values, shorten((fitted.settings["response"] or ["y"])[0])


def _per_row(role: str, given: Any, X: Any, index: pd.Index) -> tuple[NDArray[Any], str]:
    """Return a value for each row, from a column of X or as given, and a label for them."""
    if np.ndim(given) == 0:
        columns = getattr(X, "column_names", getattr(X, "columns", None))
        if columns is not None and given in list(columns):
            return np.asarray(X[given]), shorten(given)
        if columns is None and isinstance(given, int):
            column = (
                X.tocsc()[:, [given]].toarray() if sparse.issparse(X) else np.asarray(X)[:, given]
            )
            return np.ravel(column), f"x{given}"
        raise ValueError(f"X has no column {given!r}. Give {role} as a column, or as values.")
    values = np.ravel(np.asarray(given))
    if len(values) != len(index):
        raise ValueError(f"{role} has {len(values):,} values, but X has {len(index):,} rows.")
    if isinstance(given, pd.Series) and isinstance(X, pd.DataFrame) and any(given.index != index):
        raise ValueError(f"X and {role} have different indexes. Align them first.")
    name = getattr(given, "name", None)
    return values, role if name in (None, "") else shorten(name)
