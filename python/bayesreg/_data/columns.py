"""Read one column as numbers or as labels, and refuse text that is neither."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesreg._warnings import listing, quote

Level: TypeAlias = str | int | float | bool

_NUMERIC_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}
_DATE_OBJECTS = {"date", "datetime", "datetime64", "time", "timedelta", "timedelta64", "period"}
_NUMBER = r"[-+−(]?[$€£¥]?\s?[-+]?[.,]?\d[\d.,'\s]*(?:[eE][-+]?\d+)?\s?[%$€£)]?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"\d{4}[-/](?:0[1-9]|1[0-2])|\d\d?:\d\d(?::\d\d)?|\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[ T].*)?"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}.*|{_MONTH} \d\d?,? \d{{4}}.*"
)
# What people write for a missing value.
_PLACEHOLDER = r"\W+|n\W?a\.?|nan|null|none|missing|unknown"
# Text with more levels than this is suspected of being a measurement or an identifier.
_MANY_LEVELS = 20
# These often show every level, which spares a pass over the rest.
_FIRST_ROWS = 10_000


@dataclass(frozen=True)
class Labels:
    """A column that is not numeric. Row i holds `levels[codes[i]]`, or is missing if -1."""

    codes: NDArray[np.integer[Any]]
    levels: list[Level]
    origin: Literal["category", "text", "date"]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, codes=self.codes[rows])

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """The number of rows at each level."""
        return np.bincount(np.add(self.codes, 1, dtype=np.intp), minlength=len(self.levels) + 1)[1:]

    def used_levels(self) -> list[Level]:
        """Return the levels that some row holds, in order."""
        if len(self) > _FIRST_ROWS and self[:_FIRST_ROWS].counts.all():
            return list(self.levels)
        return [level for level, count in zip(self.levels, self.counts, strict=True) if count]

    def positions(self, levels: list[Level]) -> NDArray[np.integer[Any]]:
        """Return each row's position in `levels`, or -1. 2, "2" and "2 " can all match."""
        if levels == self.levels:
            return self.codes
        known: dict[Level, int] = {_stripped(level): k for k, level in enumerate(levels)}
        known |= {level: k for k, level in enumerate(levels)}
        found = [known.get(level, known.get(_stripped(level), -1)) for level in self.levels]
        return np.array([*found, -1], np.min_scalar_type(-len(levels) - 1)).take(self.codes)


# Numbers are float64, with NaN for missing, or bool.
Column: TypeAlias = NDArray[Any] | Labels


def read_column(name: Hashable, values: "pd.Series[Any]") -> Column:
    """Return a column's numbers, or else its labels."""
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = [plain_level(level) for level in dtype.categories]
        return Labels(values.cat.codes.to_numpy(), levels, "category")
    if dtype == np.bool_ or dtype == np.float64:
        return values.to_numpy()
    held = pd.api.types.infer_dtype(values, skipna=True)
    if held == "complex":
        raise TypeError(f"{quote(name)} holds complex numbers. Use their real parts or moduli.")
    if held in _DATE_OBJECTS or dtype.kind in "mM":
        return _text(name, values, "date")
    if dtype.kind in "biuf" or held in _NUMERIC_OBJECTS or _holds_numbers(values, held):
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    return _text(name, values, "text")


def _holds_numbers(values: "pd.Series[Any]", held: str) -> bool:
    kinds = bool | int | float | np.bool_ | np.integer | np.floating
    return held.startswith("mixed") and all(isinstance(v, kinds) for v in values.dropna())


def _text(name: Hashable, values: "pd.Series[Any]", origin: Literal["text", "date"]) -> Labels:
    """Sort the distinct values, stripped of stray spaces. Blank text is missing."""
    try:
        codes, distinct = pd.factorize(values)
    except (TypeError, NotImplementedError) as error:
        raise TypeError(f"{quote(name)} holds nested values. Give it one value a row.") from error
    texts = [(v.decode(errors="replace") if isinstance(v, bytes) else str(v)) for v in distinct]
    levels = sorted({text.strip() for text in texts} - {""})
    position = {level: k for k, level in enumerate(levels)}
    recoded = np.array([*(position.get(text.strip(), -1) for text in texts), -1])
    return Labels(recoded[codes], list(levels), origin)


def plain_level(level: Any) -> Level:
    """Return a level as a value that JSON keeps. Whole numbers are integers however stored."""
    if isinstance(level, np.number | np.bool_):
        level = level.item()
    if isinstance(level, float) and level.is_integer():
        return int(level)
    return level if isinstance(level, int | float) else str(level)


def _stripped(level: Level) -> str:
    return str(level).strip()


def as_labels(column: Column) -> Labels:
    """Treat any column as categories."""
    if isinstance(column, Labels):
        return column
    codes, distinct = pd.factorize(column, sort=True)
    return Labels(codes, [plain_level(level) for level in distinct], "category")


def as_numbers(name: Hashable, column: Column) -> NDArray[np.float64]:
    """Return a column that has to be numeric, or say why it is not."""
    if not isinstance(column, Labels):
        return np.asarray(column, dtype=np.float64)
    if column.origin == "category" and not any(isinstance(v, str) for v in column.levels):
        return np.take(np.array([*column.levels, np.nan], dtype=np.float64), column.codes)
    if not (levels := column.used_levels()):
        return np.full(len(column), np.nan)
    _refuse_dates(name, column)
    odd = [level for level in levels if not re.fullmatch(r"[-+]?[\d.]+", str(level))]
    raise ValueError(
        f"{quote(name)} must be numeric, but holds text such as {listing((odd or levels)[:3])}. "
        "Convert it to numbers first, for example with pandas.to_numeric."
    )


def is_missing(column: Column) -> NDArray[np.bool_]:
    """Flag the rows that are missing or infinite."""
    return column.codes < 0 if isinstance(column, Labels) else ~np.isfinite(column)


def check_categories(name: Hashable, column: Labels, *, whole: bool = True) -> None:
    """Refuse labels that were probably not meant as categories. A part may have very few rows."""
    levels, rows = column.used_levels(), len(column)
    if column.origin != "category":
        _refuse_dates(name, column)
        _refuse_numbers(name, column)
    check_spelling(name, column)
    per_row = len(levels) == rows > (3 if whole and column.origin == "text" else _MANY_LEVELS)
    if per_row or (column.origin == "text" and len(levels) > max(_MANY_LEVELS, rows / 2)):
        raise ValueError(
            f"{quote(name)} has {len(levels):,} different values in {rows:,} rows, so it looks "
            "like an identifier. Drop it or make it the index. If it names groups of rows, pass it "
            f"as varying=. For a coefficient on each value, write C({name}) in a formula."
        )


def _refuse_dates(name: Hashable, column: Labels) -> None:
    if column.origin == "date" or _mostly(_DATE, column):
        raise ValueError(
            f"{quote(name)} holds dates or times, such as {quote(column.used_levels()[0])}. Drop "
            "it, or derive what matters from it, such as days since the start or the weekday. "
            'For a coefficient on each value, use .astype("category") or C().'
        )


def _refuse_numbers(name: Hashable, column: Labels) -> None:
    levels = column.used_levels()
    pattern = _NUMBER + (r"\s?[^\W\d]{0,5}" if len(levels) > _MANY_LEVELS else "")
    if _mostly(pattern, column):
        odd = [level for level in levels if not re.fullmatch(pattern, str(level))]
        raise ValueError(
            f"{quote(name)} holds numbers as text, such as {listing(_matches(pattern, levels)[:3])}"
            + (f", beside {listing(odd, 3)}" if odd else "")
            + ". Convert it with pandas.to_numeric (or read_csv's decimal=, thousands= and "
            'na_values=). If the values are categories, use .astype("category") or C().'
        )


def plain_spelling(text: str) -> str:
    """Return text without the differences of case, spacing and Unicode form that typists make."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def check_spelling(name: Hashable, column: Labels) -> None:
    """Refuse levels that are probably one level, spelt in two ways."""
    levels = column.used_levels()
    if column.origin != "category":
        _refuse_variants(name, [str(level) for level in levels])
    elif len(set(map(_stripped, levels))) < len(levels):
        raise ValueError(
            f"{quote(name)} has categories that differ only by stray spaces, among "
            f"{listing(levels)}. Merge them with .str.strip()."
        )


def _refuse_variants(name: Hashable, levels: list[str]) -> None:
    seen: dict[str, str] = {}
    for level in levels:
        other = seen.setdefault(plain_spelling(level), level)
        if other != level:
            raise ValueError(
                f"{quote(name)} holds both {other!r} and {level!r}. If they are one category, "
                'spell them alike, as .str.lower() or .str.normalize("NFKC") does. If not, use '
                '.astype("category") or C().'
            )


def _mostly(pattern: str, column: Labels) -> bool:
    """Say whether most rows, or most levels, of a sample match. Placeholders do not count."""
    rows = column.codes[:: max(1, len(column) // 1000)]
    texts = [column.levels[code] for code in rows[rows >= 0]]
    placeholders = set(_matches(_PLACEHOLDER, set(texts)))
    texts = [text for text in texts if text not in placeholders]
    matching = set(_matches(pattern, set(texts)))
    return 2 * len(matching) > len(set(texts)) or 2 * sum(t in matching for t in texts) > len(texts)


def _matches(pattern: str, levels: Iterable[Level]) -> list[Level]:
    return [level for level in levels if re.fullmatch(pattern, str(level)[:60], re.IGNORECASE)]
