"""Find columns that separate successes from failures, so that the likelihood has no maximum."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesreg import _native
from bayesreg._data.inputs import Inputs
from bayesreg._data.matrices import as_dense

# Any classes can be separated given enough columns, so only the few that the fit uses are tried.
_MOST_COLUMNS = 30
_ROWS_PER_COLUMN = 5
# This many draws are enough to rank the columns.
_DRAWS = 160
# The linear programme sees this many of the rows nearest the boundary.
_NEAREST_ROWS = 500


def separating_columns(found: _native.Fit, inputs: Inputs) -> list[int]:
    """Return columns that each separate the classes, ties allowed, or else that do so together."""
    data = inputs.data
    assert data.y is not None
    used = True if data.weights is None else data.weights > 0
    successes = (data.y > 0) & used
    failures = (data.y < (1 if data.trials is None else data.trials)) & used

    chains, count, _ = found.beta.shape
    draws = found.beta[:, :: max(1, min(chains * count // _DRAWS, count))]
    # Separation is a matter of direction, and leaves the size of the draws with heavy tails.
    size = np.sqrt(draws**2 @ found.squares[found.stored])[..., None]
    directions = draws / np.where(size > 0, size, 1)
    mean, sd = directions.mean(axis=(0, 1)), directions.std(axis=(0, 1))
    strength = np.abs(mean) / np.where(mean != 0, sd + 1e-3 * np.abs(mean), 1)
    count = min(_MOST_COLUMNS, max(1, found.rows // _ROWS_PER_COLUMN), np.count_nonzero(strength))
    strongest = np.argsort(-strength)[:count]
    columns, clear = found.stored[strongest], strength[strongest] > 0.5
    if not clear.any():
        return []

    design: Any = data.X
    X = as_dense(design[:, columns]) * mean[strongest]
    highest, lowest = X[failures].max(axis=0), X[successes].min(axis=0)
    alone = clear & ((highest <= lowest) if inputs.intercept else (highest <= 0) & (lowest >= 0))
    if alone.any():
        return list(columns[alone])
    together = _separable(X[successes], X[failures], inputs.intercept)
    return list(columns[clear]) if together else []


def _separable(ones: NDArray[Any], zeros: NDArray[Any], intercept: bool) -> bool:
    """Say whether a plane splits two sets of rows, whose sums are the fitted log odds."""
    high, low = ones.sum(axis=1), zeros.sum(axis=1)
    if high.min() > low.max():
        return True
    if np.median(high) < low.max() or np.median(low) > high.min():
        return False  # the fit mixes the classes thoroughly
    from scipy.optimize import linprog

    rows, signs = np.vstack([ones, zeros]), np.repeat([1.0, -1.0], [len(ones), len(zeros)])
    if intercept:
        rows = np.column_stack([rows - rows.mean(axis=0), np.ones(len(rows))])
    rows *= signs[:, None]
    margins = signs * (np.concatenate([high, low]) - (high.min() + low.max()) / 2)
    nearest = rows[np.argsort(margins)[:_NEAREST_ROWS]]
    plane = linprog(np.zeros(rows.shape[1]), -nearest, -np.ones(len(nearest)), bounds=(None, None))
    return bool(plane.success and (rows @ plane.x > 0).all())
