"""One view of every kind of data frame: columns by name, and rows by label."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesreg import _native
from bayesreg._data import foreign
from bayesreg._data.columns import Column, Labels, as_numbers, read_column
from bayesreg._features import check_distinct
from bayesreg._warnings import listing

_WIDE = 200


@dataclass(frozen=True)
class Table:
    """A data frame whose columns are found by the text of their names, and read on demand."""

    frame: pd.DataFrame
    indexed: bool  # the row labels are the user's, not positions
    _read: dict[str, Column] = field(default_factory=dict)

    @classmethod
    def read(cls, data: Any) -> Self | None:
        """Return `data` as a table, or None if its columns have no names."""
        if is_dask(data):
            data = data.compute()
        if isinstance(data, pd.Series):
            data = data.to_frame("x0" if data.name is None else data.name)
        if isinstance(data, pd.DataFrame):
            return cls(data, indexed=True)
        if isinstance(data, Mapping):
            return cls._of_columns(data)
        is_records = isinstance(data, list) and data and isinstance(data[0], Mapping)
        if is_records or (isinstance(data, np.ndarray) and data.dtype.names):
            return cls(pd.DataFrame(data), indexed=False)
        if isinstance(data, np.ndarray | list | tuple) or hasattr(data, "tocsr"):
            return None
        frame = foreign.as_pandas(data)
        return None if frame is None else cls(frame, indexed=False)

    @classmethod
    def _of_columns(cls, columns: Mapping[Any, Any]) -> Self:
        series = [values for values in columns.values() if isinstance(values, pd.Series)]
        if not all(values.index.equals(series[0].index) for values in series):
            raise ValueError("The columns have different indexes. Align them in one data frame.")
        one_row = all(np.ndim(values) == 0 for values in columns.values())
        return cls(pd.DataFrame([columns] if one_row else dict(columns)), indexed=bool(series))

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def labels(self) -> list[Hashable]:
        """The columns' names as the user gave them."""
        return list(self.frame.columns.tolist())

    @cached_property
    def names(self) -> list[str]:
        """The columns' names as text."""
        return [str(label) for label in self.labels]

    @cached_property
    def _positions(self) -> dict[str, int]:
        """Each name's position, or -1 if it is repeated."""
        positions: dict[str, int] = {}
        for j, name in enumerate(self.names):
            positions[name] = -1 if name in positions else j
        return positions

    @cached_property
    def _plain(self) -> NDArray[np.bool_]:
        """Which columns NumPy holds as real numbers, and so need no reading."""
        dtypes = self.frame.dtypes
        plain = {t: isinstance(t, np.dtype) and t.kind in "biuf" for t in set(dtypes)}
        return np.array([plain[t] for t in dtypes], dtype=bool)

    def __contains__(self, name: str) -> bool:
        return name in self._positions

    def locate(self, names: Iterable[str]) -> list[int]:
        """Return the positions of columns, each of which must be there once."""
        names = list(names)
        if absent := [name for name in names if name not in self._positions]:
            close = get_close_matches(absent[0], set(self.names[:2000]) - set(names), n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"It has {listing(self.names)}."
            if "~" in absent[0]:
                hint = "A formula goes first, as in fit('y ~ x', data=frame)."
            elif len(self.names) == 1 or "Unnamed: 1" in self:
                hint += " If it came from a file, check read_csv's sep=, decimal= and skiprows=."
            raise ValueError(f"The data has no column {listing(absent)}. {hint}")
        if repeated := {name for name in names if self._positions[name] < 0}:
            check_distinct(name for name in self.names if name in repeated)
        return [self._positions[name] for name in names]

    def is_plain(self, name: str) -> bool:
        """Say whether a column's type alone shows that it is numeric."""
        return name in self._positions and bool(self._plain[self._positions[name]])

    def column(self, name: str) -> Column:
        """Return a column's numbers or labels."""
        held = self.held(name)
        return held if isinstance(held, Labels) or held.dtype == bool else as_numbers(name, held)

    def held(self, name: str) -> Column:
        """Return a column as `column` does, but leave plain numbers in their own type."""
        if name not in self._read:
            series = self.frame.iloc[:, self.locate([name])[0]]
            self._read[name] = (
                series.to_numpy() if self.is_plain(name) else read_column(name, series)
            )
        return self._read[name]

    def read_ahead(self, names: list[str]) -> None:
        """Read a wide table's numbers in one step, which costs far less than a step a column."""
        if len(names) > _WIDE:
            kinds = [dtype.kind for dtype in self.frame.dtypes]
            plain = [n for n in names if self.is_plain(n) and kinds[self._positions[n]] != "b"]
            if plain and isinstance(matrix := self.in_place(plain), np.ndarray):
                self._read.update(zip(plain, matrix.T, strict=True))

    def numbers(self, names: list[str]) -> NDArray[Any]:
        """Return numeric columns as a matrix: a view, if the frame holds them as one block."""
        positions = self.locate(names)
        if positions and self._plain[positions].all():
            chosen = _as_slice(positions) or positions
            block = self.frame if names == self.names else self.frame.iloc[:, chosen]
            return block.to_numpy(dtype=np.float64)
        matrix = np.empty((len(self), len(names)), order="F")
        for j, name in enumerate(names):
            matrix[:, j] = self._held_numbers(name)
        return matrix

    def in_place(self, names: list[str]) -> NDArray[Any] | _native.Frame:
        """Return `numbers`, unless that would be a large copy: then the columns as they lie."""
        if not _native.Frame.suits(len(self), len(names)):
            return self.numbers(names)
        # Slicing many blocks is slow, and two columns give most such frames away.
        if self._is_one_block(self.locate(names[:2])) and self._is_one_block(self.locate(names)):
            return self.numbers(names)
        if 2 * len(names) > len(self.names):  # one walk is quicker than finding each column
            for name, (_, series) in zip(self.names, self.frame.items(), strict=True):
                if self.is_plain(name) and self._positions[name] >= 0:
                    self._read[name] = series.to_numpy()
        return _native.Frame(len(self), map(self._held_numbers, names))

    def _is_one_block(self, positions: list[int]) -> bool:
        """Say whether pandas gives these columns as a float64 matrix without copying them."""
        if (run := _as_slice(positions)) is None or not self._plain[positions].all():
            return False
        row = self.frame.iloc[:, run].iloc[:1]
        return np.may_share_memory(row.to_numpy(dtype=np.float64), row.iloc[:, 0].to_numpy())

    def _held_numbers(self, name: str) -> NDArray[Any]:
        column = self.held(name)
        return as_numbers(name, column) if isinstance(column, Labels) else column

    def take(self, rows: slice | NDArray[Any]) -> Self:
        """Return some of the rows, which keep their labels."""
        read = {name: column[rows] for name, column in self._read.items()}
        return type(self)(self.frame.iloc[rows], self.indexed, read)


def _as_slice(positions: list[int]) -> slice | None:
    """Return consecutive positions as a slice, by which pandas gives a view."""
    first, stop = positions[0], positions[0] + len(positions)
    return slice(first, stop) if positions == list(range(first, stop)) else None


def is_dask(value: object) -> bool:
    """Recognise a Dask collection without importing Dask."""
    return type(value).__module__.startswith("dask")


def read_vector(name: str, values: Any) -> Column:
    """Read y, weights, an offset or trials: anything with one value a row."""
    if isinstance(values, Labels):
        return values
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype == np.float64:
        return values
    if not isinstance(values, pd.Series):
        values = _as_series(name, values)
    return read_column(name, values)


def _as_series(name: str, values: Any) -> "pd.Series[Any]":
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    if type(values).__module__.startswith(("polars", "pyarrow")):
        import narwhals as nw

        series = nw.from_native(values, series_only=True, pass_through=True)
        if isinstance(series, nw.Series):
            return pd.Series(foreign.values(series))
    table = Table.read(values)
    held = as_array(name, values) if table is None else table.frame
    if held.ndim == 0 or held.shape[1:] not in [(), (1,)]:
        raise ValueError(
            f"{name} has shape {held.shape}, but must be one column with a value for each row."
        )
    return held.iloc[:, 0] if isinstance(held, pd.DataFrame) else pd.Series(held.ravel())


def as_array(name: str, values: Any) -> NDArray[Any]:
    """Return a plain array in the machine's byte order, with NaN where `values` is masked."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        wide = values.dtype.kind in "biuf"
        return np.asarray(np.ma.filled(values.astype(np.float64 if wide else object), np.nan))
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths.") from error
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)  # NumPy has turned any NaN into "nan"
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))
