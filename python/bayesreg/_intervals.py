"""Equal-tailed intervals of many quantities at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def interval(draws: NDArray[Any], prob: float) -> NDArray[Any]:
    """Return both quantiles of each row. A sort in place is several times faster than NumPy's."""
    draws.sort(axis=1)
    positions = np.array([1 - prob, 1 + prob]) / 2 * (draws.shape[1] - 1)
    below = draws[:, np.floor(positions).astype(int)]
    above = draws[:, np.ceil(positions).astype(int)]
    if draws.dtype.kind == "i":
        return np.array([below[:, 0], above[:, 1]])
    return np.asarray(below + (above - below) * (positions % 1)).T
