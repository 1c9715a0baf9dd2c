"""A factor's values on some rows, and the columns that stand for them in a design."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesreg._data.columns import Column, Labels, Level, as_labels, plain_level
from bayesreg._warnings import listing, quote


@dataclass(frozen=True)
class Numbers:
    """One numeric column, or a basis of several such as a spline's."""

    columns: list[NDArray[Any]]
    fields: list[Any] | None = None  # what tells a basis's columns apart
    spans_intercept: bool = False

    def names(self, name: str, reduced: bool) -> list[str]:
        """Name the columns. `reduced` leaves out one that the intercept makes redundant."""
        if self.fields is None:
            return [name]
        return [f"{name}[{field}]" for field in self.fields[int(reduced) :]]

    def column(self, k: int, reduced: bool) -> NDArray[Any]:
        """Return the column that `names` lists at k."""
        return self.columns[k + reduced]


@dataclass(frozen=True)
class Categories:
    """Labels that are to be coded, as `C(labels, contrasts, levels=…)` declares."""

    labels: Labels
    contrasts: Any = None  # one of formulaic's, or None for dummies against the first level
    levels: list[Level] | None = None

    @classmethod
    def declare(cls, data: Column, contrasts: Any = None, *, levels: Any = None) -> Self:
        """Do what C does in a formula."""
        if not isinstance(data, np.ndarray | Labels):
            raise ValueError("C needs a column.")
        if contrasts is not None and not hasattr(contrasts, "get_coding_matrix"):
            raise ValueError("C takes contrasts such as Treatment('a'), Sum or contr.helmert.")
        named = None if levels is None else [plain_level(level) for level in levels]
        return cls(as_labels(data), contrasts, named)


class Dummies:
    """Categories coded against the levels of the fit."""

    spans_intercept = True

    def __init__(self, name: str, values: Categories, levels: list[Level], index: pd.Index) -> None:
        self._levels = levels
        self._contrasts: Any = values.contrasts if len(levels) > 1 else None
        self._codings: dict[bool, pd.DataFrame] = {}
        self._codes = values.labels.positions(levels)
        if (unseen := self._codes < 0).any():
            row = int(unseen.argmax())
            raise ValueError(
                f"{quote(name)} has the unseen category "
                f"{quote(values.labels.levels[values.labels.codes[row]])} in row "
                f"{quote(index[row])}. The model knows {listing(levels)}. "
                "Recode or drop such rows, or fit again on data that has them."
            )

    def names(self, name: str, reduced: bool) -> list[str]:
        """Name the columns. A lone level keeps its column, which is then reported as constant."""
        if self._contrasts is not None:
            form = self._contrasts.get_factor_format(self._levels, reduced_rank=reduced)
            return [form.format(name=name, field=field) for field in self._coding(reduced).columns]
        if reduced and len(self._levels) > 1:
            return [f"{name}[T.{level}]" for level in self._levels[1:]]
        return [f"{name}[{level}]" for level in self._levels]

    def column(self, k: int, reduced: bool) -> NDArray[Any]:
        """Return the column that `names` lists at k."""
        if self._contrasts is not None:
            return np.take(self._coding(reduced).to_numpy()[:, k], self._codes)
        return np.asarray(self._codes == k + reduced)

    def _coding(self, reduced: bool) -> pd.DataFrame:
        if reduced not in self._codings:
            self._codings[reduced] = self._contrasts.get_coding_matrix(self._levels, reduced)
        return self._codings[reduced]


def as_factor(value: Any, rows: int) -> Numbers | Categories | Labels:
    """Sort what an expression gave: numbers, a basis from a transform, or text."""
    if isinstance(value, Categories | Labels):
        return value
    about = getattr(value, "__formulaic_metadata__", None)
    if isinstance(value, dict) and about:
        return Numbers(list(value.values()), list(value), about.spans_intercept)
    array = np.asarray(getattr(value, "__wrapped__", value))
    if array.ndim not in (1, 2) or len(array) != rows:
        raise ValueError("It does not give a value for each row.")
    if array.ndim == 2:
        return Numbers(list(array.T), list(about.column_names if about else range(array.shape[1])))
    return Numbers([array]) if array.dtype.kind in "biuf" else as_labels(array)
