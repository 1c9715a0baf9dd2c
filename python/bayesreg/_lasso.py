"""The lasso's point estimate."""

from typing import Any

import numpy as np
import pandas as pd

from bayesreg import _native
from bayesreg._data.inputs import read_inputs


def lasso_map(
    X: Any, y: Any, penalty: Any, intercept: bool = True, standardize: bool = True
) -> "pd.Series[float] | pd.DataFrame":
    """Minimise ½‖y − α − Xβ‖² + penalty · ‖β‖₁, which is the Bayesian lasso's mode at σ = 1.

    Parameters
    ----------
    X, y
        An array, data frame or sparse matrix, and the response, as in `fit`.
    penalty
        One penalty, or several for a path. scikit-learn's `alpha` is `penalty / n`.
    intercept
        Fit α, which is not penalised.
    standardize
        Penalise the coefficients of columns scaled to unit variance. The result is in your
        units either way.

    Returns
    -------
    A Series of the coefficients, with `intercept` first, or a frame with a row for each penalty.
    """
    penalties = np.asarray(penalty, dtype=np.float64)
    if (
        penalties.ndim > 1
        or not penalties.size
        or not np.all(penalties >= 0)
        or np.inf in penalties
    ):
        raise ValueError(f"penalty must be one or more finite numbers ≥ 0, not {penalty!r}.")
    inputs = read_inputs(X, y, intercept=intercept)
    names = inputs.features.names
    if intercept and "intercept" in names:
        raise ValueError("A column is named 'intercept'. Rename it, or pass intercept=False.")
    with inputs.naming_missing_values():
        beta, intercepts = _native.lasso_path(
            inputs.data, penalties, intercept=inputs.intercept, standardize=bool(standardize)
        )
    if intercept:
        beta, names = np.column_stack([intercepts, beta]), ["intercept", *names]
    columns = pd.Index(names, name="feature", tupleize_cols=False)
    if penalties.ndim == 0:
        return pd.Series(beta[0], index=columns, name="coefficient")
    return pd.DataFrame(beta, index=pd.Index(penalties, name="penalty"), columns=columns)
