"""How a table becomes a design matrix, in a form that JSON can keep."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayesreg import _native
from bayesreg._data.columns import Column, Labels, Level, as_labels, as_numbers
from bayesreg._data.factors import Categories, Dummies, Numbers, as_factor
from bayesreg._data.tables import Table
from bayesreg._warnings import DAMAGED, quote


class Factor(NamedTuple):
    """A column's name, or else an expression."""

    text: str
    is_expression: bool = False


@dataclass(frozen=True)
class Model:
    """What a formula says, or a frame implies."""

    terms: Sequence[Sequence[Factor]]
    columns: list[str]  # that the terms read
    intercept: bool = True
    response: Factor | None = None
    response_columns: list[str] = field(default_factory=list)
    constants: dict[str, Any] = field(default_factory=dict)
    groupings: list["Grouping"] = field(default_factory=list)

    @classmethod
    def of_columns(cls, columns: list[str]) -> Self:
        """Return the model in which each column is a term."""
        return cls([(Factor(name),) for name in columns], columns)

    @property
    def is_additive(self) -> bool:
        """Say whether every term is a column, with no transform or interaction."""
        return all(len(term) == 1 and not term[0].is_expression for term in self.terms)


class Grouping(NamedTuple):
    """Effects that vary by group, as in (1 + x | a:b)."""

    by: list[str]  # each combination of these variables is a group
    effects: Model
    independent: bool = False  # a group's effects are uncorrelated
    covariance: Any = None  # between groups, as the user gave it


# A product of factors, by position, each with whether it leaves out one redundant column.
Product: TypeAlias = tuple[tuple[int, bool], ...]


@dataclass(frozen=True)
class Encoding:
    """All that is needed to turn new rows into the columns of the fit."""

    columns: list[str] | None = None  # what is read from a table; None if the fit had no names
    factors: list[Factor] = field(default_factory=list)
    products: list[Product] | None = None  # None if the columns are used as they are
    levels: dict[str, list[Level]] = field(default_factory=dict)  # by factor
    constants: dict[str, Any] = field(default_factory=dict)  # the caller's variables, by name
    state: dict[str, Any] = field(default_factory=dict)  # knots, centres, …, by expression

    def to_json(self) -> dict[str, Any]:
        """Return the encoding as plain values."""
        return {name: value for name, value in vars(self).items() if value is not None}

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        """Read what `to_json` returned."""
        try:
            fields = dict(stored)
            fields["factors"] = [Factor(str(t), bool(e)) for t, e in fields.get("factors", [])]
            if "products" in fields:
                position = range(len(fields["factors"]))
                fields["products"] = [
                    tuple((position[f], bool(r)) for f, r in p) for p in fields["products"]
                ]
            return cls(**fields)
        except (TypeError, ValueError, IndexError) as error:
            raise ValueError(DAMAGED) from error

    def matrix(self, table: Table, width: int | None = None) -> NDArray[np.float64]:
        """Return the design matrix of complete rows. A stored encoding must give `width`."""
        table.read_ahead([factor.text for factor in self.factors])
        coded = [self.coded(factor, table) for factor in self.factors]
        found = len(self.columns or []) if self.products is None else self._width(coded)
        if width not in (None, found):
            raise ValueError(DAMAGED)
        if self.products is None:
            return table.numbers(self.columns or [])
        return np.asarray(self.expand(table, coded))

    def evaluate(self, factor: Factor, table: Table, *, learning: bool = False) -> Any:
        """Return a factor's `Numbers`, `Categories` or `Labels` on the table's rows."""
        if not factor.is_expression:
            column = table.held(factor.text)
            return column if isinstance(column, Labels) else Numbers([column])
        from bayesreg._data.expressions import Evaluator, parse

        evaluator = Evaluator(table, self.constants, self.state, learning)
        try:
            with np.errstate(all="ignore"):
                value = as_factor(evaluator(parse(factor.text)), len(table))
        except (MemoryError, Warning):
            raise
        except Exception as error:
            raise ValueError(f"Cannot evaluate {factor.text[:200]}: {error}") from error
        if len(rows := _undefined_rows(value)):
            raise ValueError(
                f"{factor.text} is undefined or infinite in row "
                f"{quote(table.frame.index[rows[0]])} ({len(rows):,} in all). "
                "Change the transform, or drop such rows."
            )
        return value

    def response(self, factor: Factor, table: Table, learning: bool = False) -> Column:
        """Return the values of the left side of a formula."""
        if not factor.is_expression:
            return table.column(factor.text)
        value = self.evaluate(factor, table, learning=learning)
        if isinstance(value, Numbers) and len(value.columns) > 1:
            raise ValueError(f"The response {factor.text} has several columns. Fit one at a time.")
        column: Column = value.columns[0] if isinstance(value, Numbers) else value
        return value.labels if isinstance(value, Categories) else column

    def coded(self, factor: Factor, table: Table, value: Any = None) -> Numbers | Dummies:
        """Return a factor, evaluated unless `value` is given, as numbers or as dummies."""
        value = self.evaluate(factor, table) if value is None else value
        if factor.text not in self.levels:
            if isinstance(value, Numbers):
                return value
            return Numbers([as_numbers(factor.text, getattr(value, "labels", value))])
        if not isinstance(value, Categories):
            value = Categories(as_labels(value if isinstance(value, Labels) else value.columns[0]))
        return Dummies(factor.text, value, self.levels[factor.text], table.frame.index)

    def names(self, product: Product, coded: Sequence[Numbers | Dummies]) -> list[list[str]]:
        """Name the columns of each factor of a product."""
        return [coded[f].names(self.factors[f].text, reduced) for f, reduced in product]

    def _width(self, coded: Sequence[Numbers | Dummies]) -> int:
        return sum(math.prod(map(len, self.names(p, coded))) for p in self.products or [])

    def expand(
        self, table: Table, coded: Sequence[Numbers | Dummies], in_place: bool = False
    ) -> Any:
        """Multiply the coded factors out: into a matrix, or `in_place` if that saves much."""
        rows, width = len(table), self._width(coded)
        in_place = in_place and _native.Frame.suits(rows, width)
        ready = sum(
            len(p) == 1 and isinstance(coded[p[0][0]], Numbers) for p in self.products or []
        )
        _native.require_memory(
            8 * rows * (width - ready * in_place),
            f"A design of {rows:,} rows and {width:,} columns",
            "Use fewer categories or interactions, or pass a SciPy sparse matrix.",
        )
        if in_place:
            return _native.Frame(rows, self._columns(coded))
        matrix = np.empty((rows, width), order="F")
        for target, column in zip(matrix.T, self._columns(coded), strict=True):
            target[:] = column
        return matrix

    def _columns(self, coded: Sequence[Numbers | Dummies]) -> Iterator[NDArray[Any]]:
        for product in self.products or []:
            for choice in combinations([range(len(n)) for n in self.names(product, coded)]):
                parts = [coded[f].column(k, r) for (f, r), k in zip(product, choice, strict=True)]
                yield functools.reduce(_multiply, parts)


def _multiply(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """Multiply in float64, in which integers cannot overflow. Indicators stay indicators."""
    return np.asarray(np.multiply(a, b, dtype=bool if a.dtype == b.dtype == bool else np.float64))


def _undefined_rows(value: Numbers | Categories | Labels) -> NDArray[np.intp]:
    if isinstance(value, Numbers):
        return np.flatnonzero(~np.all([np.isfinite(column) for column in value.columns], axis=0))
    labels = value.labels if isinstance(value, Categories) else value
    return np.flatnonzero(labels.codes < 0)


def combinations(choices: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    """Yield one choice from each, the first varying fastest, as R orders an interaction."""
    return (choice[::-1] for choice in itertools.product(*choices[::-1]))
