"""Describe effects that vary by group to the library, and make room for their draws."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._abi import ffi


@dataclass(frozen=True)
class Term:
    """The effects that vary by the levels of one factor."""

    factor: str
    codes: NDArray[np.integer[Any]]  # each row's level, from 0
    levels: int
    covariates: dict[str, NDArray[np.float64] | None]  # by effect; None for the intercept
    independent: bool = False
    covariance: NDArray[np.float64] | None = None  # between the levels

    def variables(self) -> dict[str, tuple[int, ...]]:
        """Return the shape of one draw of each of the term's variables, by the library's name."""
        pairs = () if self.independent else combinations(self.covariates, 2)
        scalars = [f"{effect}|{self.factor}_sigma" for effect in self.covariates]
        scalars += [f"{first},{second}|{self.factor}_corr" for first, second in pairs]
        effects = {f"{effect}|{self.factor}": (self.levels,) for effect in self.covariates}
        return {**dict.fromkeys(scalars, ()), **effects}

    def fields(self) -> tuple[dict[str, Any], list[object]]:
        """Return those of a ``bayesreg_varying``, and what else must stay alive beside them."""
        names = [text(effect) for effect in self.covariates]
        covariates = [_doubles(values) for values in self.covariates.values()]
        fields = {
            "factor": text(self.factor),
            "codes": ffi.from_buffer("int32_t[]", np.ascontiguousarray(self.codes, np.int32)),
            "levels": self.levels,
            "effects": len(names),
            "names": ffi.new("char *[]", names),
            "covariates": ffi.new("double *[]", covariates),
            "independent": self.independent,
            "covariance": _doubles(self.covariance),
        }
        return fields, [names, covariates]


def text(name: str) -> Any:
    """Return a C string."""
    return ffi.new("char[]", name.encode())


def _doubles(array: NDArray[np.float64] | None) -> Any:
    if array is None:
        return ffi.NULL
    return ffi.from_buffer("double[]", np.require(array, np.float64, ["C", "A"]))
