"""Note which of the doubtful columns are correlated: `credible_sets` asks, and has no X."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from bayesreg import _native, _result
from bayesreg._data.matrices import is_sparse, row_blocks

MIN_CORRELATION = 0.5  # in size; the purity that SuSiE asks of its sets (Wang et al. 2020)
MIN_PIP = 0.0002
MAX_COLUMNS = 2000  # the most probable
_BLOCK_CELLS = 1 << 22  # of X, copied at a time


def correlation_groups(data: _native.Data, pip: NDArray[np.float64]) -> dict[str, xr.Dataset]:
    """Return the group `correlated`, which lists pairs of columns by position, if there are any."""
    doubtful = np.flatnonzero((pip >= MIN_PIP) & (pip < 1))
    columns = np.sort(doubtful[np.argsort(-pip[doubtful], kind="stable")[:MAX_COLUMNS]])
    # No set can be more probable than all of these together, and `prob` is seldom below a half.
    if len(columns) < 2 or pip[columns].sum() < 0.25:
        return {}
    products = _centred_products(data, columns)
    sizes = np.sqrt(products.diagonal().clip(min=0))
    # Rounding differs with the layout of X, and must not decide a correlation of exactly 0.5.
    correlated = np.abs(products) > (MIN_CORRELATION - 1e-9) * np.outer(sizes, sizes)
    first, second = columns.astype(np.int32)[np.array(np.nonzero(np.triu(correlated, 1)))]
    if not len(first):
        return {}
    pairs = {"first": (("pair",), first), "second": (("pair",), second)}
    return {"correlated": _result.dataset(pairs, {})}


def _centred_products(data: _native.Data, columns: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return the weighted products of some columns about their means, over every row."""
    X: Any = data.X
    if isinstance(X, _native.MomentArrays):
        return X.cross[np.ix_(columns, columns)]
    y = np.zeros(X.shape[0])  # moments have a response, which is of no use here
    if is_sparse(X):
        moments = _native.accumulate([_native.Data(X[:, columns], y, data.weights)])
        return moments.cross[:-1, :-1]
    parts: list[_native.Data] = []
    for rows in row_blocks(len(y), len(columns), _BLOCK_CELLS):
        weights = None if data.weights is None else data.weights[rows]
        moments = _native.accumulate([*parts, _native.Data(X[rows, columns], y[rows], weights)])
        parts = [_native.Data(moments)]
    return moments.cross[:-1, :-1]
