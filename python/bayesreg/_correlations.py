"""Note which of the doubtful columns are correlated: `credible_sets` asks, and has no X."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from bayesreg import _native, _result
from bayesreg._data.matrices import is_sparse

MIN_CORRELATION = 0.5  # in size; the purity that SuSiE asks of its sets (Wang et al. 2020)
MIN_PIP = 0.002
MAX_COLUMNS = 1000  # the most probable
MAX_ROWS = 1000  # of a dense X, which gives a correlation of 0.5 to about ± 0.025


def correlation_groups(data: _native.Data, pip: NDArray[np.float64]) -> dict[str, xr.Dataset]:
    """Return the group `correlated`, which lists pairs of columns by position, if there are any."""
    doubtful = np.flatnonzero((pip >= MIN_PIP) & (pip < 1))
    columns = np.sort(doubtful[np.argsort(-pip[doubtful], kind="stable")[:MAX_COLUMNS]])
    if len(columns) < 2:
        return {}
    products = _centred_products(data, columns)
    sizes = np.sqrt(products.diagonal().clip(min=0))
    # A rare indicator may not vary in a sample of the rows. It is given the benefit of the doubt.
    correlated = np.abs(products) >= MIN_CORRELATION * np.outer(sizes, sizes)
    first, second = columns.astype(np.int32)[np.array(np.nonzero(np.triu(correlated, 1)))]
    if not len(first):
        return {}
    pairs = {"first": (("pair",), first), "second": (("pair",), second)}
    return {"correlated": _result.dataset(pairs, {})}


def _centred_products(data: _native.Data, columns: NDArray[np.intp]) -> NDArray[np.float64]:
    X: Any = data.X
    if isinstance(X, _native.MomentArrays):
        return X.cross[np.ix_(columns, columns)]
    rows = np.arange(X.shape[0]) if data.weights is None else np.flatnonzero(data.weights)
    if is_sparse(X):
        chosen = X[:, columns][rows].astype(np.float64)
        sums = np.ravel(chosen.sum(axis=0))
        return np.asarray((chosen.T @ chosen).toarray() - np.outer(sums, sums) / len(rows))
    if len(rows) > MAX_ROWS:
        # Every k-th row could fall in step with a pattern in the rows' order.
        rows = np.sort(np.random.default_rng(0).choice(rows, MAX_ROWS, replace=False))
    sample = X[np.ix_(rows, columns)]
    sample -= sample.mean(axis=0)
    return np.asarray(sample.T @ sample)
