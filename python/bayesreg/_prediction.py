"""Predictive means and intervals, for any number of rows."""

import copy
from typing import Any, Literal

import numpy as np
import pandas as pd

from bayesreg import _result
from bayesreg._arguments import check_choice, check_probability
from bayesreg._data.tables import is_dask
from bayesreg._families import Gaussian
from bayesreg._fitted import Fitted
from bayesreg._intervals import interval


def predict(
    idata: _result.Result,
    X: Any,
    kind: Literal["response", "mean"] = "response",
    prob: float = 0.95,
    random_seed: int | np.random.Generator | None = None,
    *,
    offset: Any = None,
    trials: Any = None,
    weights: Any = None,
    varying: Any = None,
) -> pd.DataFrame:
    """Predict y for new rows, a block at a time, so that any number of rows fits in memory.

    Parameters
    ----------
    idata
        A result of `fit`.
    X
        New rows, in the form that `fit` was given. Columns are matched by name. A Dask array or
        frame is predicted a partition at a time, on Dask's scheduler.
    kind
        "response" gives the interval for a new y, and "mean" the one for its expected value.
    prob
        The probability of the equal-tailed interval.
    random_seed
        Seeds the noise in the interval. `mean` does not depend on it.
    offset, trials, weights
        Those of the new rows, if the fit had them: a value for each row, one number, or a column's
        name. They may be left out if X has the column that the fit named, or is the fit's own X
        and has up to 2,000,000 values. Weights matter only to the noise of families with σ, which
        is infinite at weight 0.
    varying
        The new rows' groups, unless X has their columns or is the fit's own: labels, a list of
        them in the order of the fit, or a dict by name. A known group has its own effects. A new
        one has them drawn from the distribution of groups, which widens both kinds of interval.

    Returns
    -------
    A frame on X's index with `mean`, `lower` and `upper`. For "bernoulli" the mean is the
    probability of the positive class. A transformed response is predicted on that scale.
    """
    noisy = check_choice("kind", kind, "response", "mean") == "response"
    check_probability("prob", prob)
    fitted, rng = Fitted(idata), np.random.default_rng(random_seed)
    given = {"offset": offset, "trials": trials, "weights": weights} | fitted.labels(varying)
    if is_dask(X):
        from bayesreg._partitions import by_partition

        return by_partition(
            lambda rows, own: _predict(fitted, rows, own, noisy, prob, copy.deepcopy(rng)), X, given
        )
    return _predict(fitted, X, given, noisy, prob, rng)


def _predict(
    fitted: Fitted,
    X: Any,
    given: dict[str, Any],
    noisy: bool,
    prob: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    family, rows = fitted.family, fitted.rows(X)
    values = fitted.predictive_values(rows, given, noisy=noisy)
    if noisy and isinstance(family, Gaussian):
        # Intervals are marginal, so the rows can share one stratified sample of the noise.
        levels = (rng.permutation(fitted.draws) + 0.5) / fitted.draws
        errors = family.errors(levels, fitted.scalars)

    table = np.empty((3, len(rows)))
    for where, eta, eta_mean, own in fitted.predictors(rows, values):
        draws = family.mean(eta, own)
        table[0, where] = eta_mean if draws is eta else draws.mean(axis=1)
        if noisy and isinstance(family, Gaussian):
            weights = own.get("weights", 1)
            draws += errors / np.sqrt(np.where(weights > 0, weights, 1))
        elif noisy:
            draws = family.draw(rng, eta, own)
        table[1:, where] = interval(draws, prob)
    if noisy and family.has_sigma and "weights" in values:
        table[1:, values["weights"] == 0] = [[-np.inf], [np.inf]]
    return pd.DataFrame(table.T, index=rows.index, columns=["mean", "lower", "upper"])
