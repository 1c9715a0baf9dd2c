"""Read arrays and sparse matrices, and find and report their missing values."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesreg import _native
from bayesreg._data.tables import Table, as_array
from bayesreg._warnings import quote

# Work on rows in blocks of about this many cells, so that temporaries stay small.
_BLOCK_CELLS = 1 << 22


def is_sparse(X: Any) -> bool:
    """Recognise a SciPy sparse matrix or array without importing SciPy."""
    return type(X).__module__.startswith("scipy.sparse")


def as_dense(X: Any) -> NDArray[Any]:
    """Return an array as it is, and a sparse matrix as an array."""
    return np.asarray(X.toarray() if is_sparse(X) else X)


def read_matrix(X: Any) -> Any:
    """Return a real 2-D array or a CSC or CSR matrix: X itself wherever it already is one."""
    matrix: Any = X if is_sparse(X) else as_array("X", X)
    if matrix.ndim == 0:
        raise TypeError(
            "X must be an array, a data frame, a sparse matrix or a formula, "
            f"not {type(X).__name__}."
        )
    if matrix.dtype.kind == "c":
        raise TypeError("X holds complex numbers. Use their real parts or moduli.")
    if matrix.ndim > 2:
        raise ValueError(f"X has shape {matrix.shape}, but must be rows × columns.")
    if matrix.ndim == 1:
        matrix = matrix.reshape(-1, 1)
    if is_sparse(matrix):
        return matrix if matrix.format in ("csc", "csr") else matrix.tocsc()
    if matrix.dtype.kind in "biuf" or matrix.size == 0:
        return matrix
    names = [f"x{j}" for j in range(matrix.shape[1])]
    return Table(pd.DataFrame(matrix, columns=names), indexed=False).numbers(names)


def row_blocks(rows: int, width: int, cells: int = _BLOCK_CELLS) -> Iterator[slice]:
    """Split rows into slices of about `cells` cells each."""
    step = max(1, cells // max(width, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def missing_cells(X: Any) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Yield the rows and columns of values that are not finite, a block at a time."""
    if X.dtype.kind != "f":
        return
    if isinstance(X, _native.Frame):
        for j, column in enumerate(X.columns):
            rows = np.flatnonzero(~np.isfinite(column))
            yield rows, np.full(len(rows), j)
        return
    if is_sparse(X):
        if not np.isfinite(X.data).all():
            entries = X.tocoo()
            bad = ~np.isfinite(entries.data)
            yield entries.row[bad], entries.col[bad]
        return
    for block in row_blocks(*X.shape):
        if not (finite := np.isfinite(X[block])).all():
            rows, columns = np.nonzero(~finite)
            yield rows + block.start, columns


def missing_by_column(
    X: Any, names: Sequence[Hashable] | None = None
) -> Iterator[tuple[Hashable, NDArray[Any]]]:
    """Yield the name and the missing rows of each column that has any."""
    found = np.zeros(X.shape[1], dtype=bool)
    for _, columns in missing_cells(X):
        found[columns] = True
    columnar = X.tocsc() if is_sparse(X) and found.any() else X
    for j in np.flatnonzero(found).tolist():
        values = as_dense(columnar[:, [j]])[:, 0]
        yield f"x{j}" if names is None else names[j], ~np.isfinite(values)


def missing_error(
    name: Hashable, missing: NDArray[np.bool_], index: pd.Index, advice: str, *, whole: bool = True
) -> ValueError:
    """Return the error for a column's missing values, naming the first by its row's label.

    Unless `missing` covers the `whole` column, the others are not counted.
    """
    count = int(missing.sum()) if whole else 1
    if count == len(missing) > 1:
        return ValueError(f"{quote(name)} is missing or infinite in every row. Drop or fill it.")
    more = f" and {count - 1:,} more" if count > 1 else ""
    return ValueError(
        f"{quote(name)} has a missing (NaN) or infinite value in row "
        f"{quote(index[int(missing.argmax())])}{more}. {advice}"
    )
