"""What Python needs of each likelihood: which responses it takes, and how it predicts.

Methods take the linear predictor η as (row, draw). The posterior's scalars, such as `sigma`, have
a value for each draw, and `weights` and `trials` one for each row, as a column.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from bayesreg._arguments import check_choice
from bayesreg._data.columns import Column, Labels, Level, as_labels, as_numbers
from bayesreg._data.rows import require, require_counts
from bayesreg._warnings import listing, quote

Floats: TypeAlias = NDArray[np.float64]
Values: TypeAlias = Mapping[str, Any]

# NumPy draws Poisson variables only below about this mean.
_LARGEST_RATE = 1e18


class Family(ABC):
    """A likelihood. Its weights are frequencies unless it has σ, when they are precisions."""

    name: ClassVar[str]
    has_sigma: ClassVar[bool] = False

    def check_arguments(self, given: Collection[str]) -> None:
        """Check which of the values that go with each row are given."""
        if "trials" in given:
            raise ValueError(f'trials goes with family="binomial", not {self.name!r}.')

    def classes(self, y: Column) -> list[Level] | None:
        """Return the two values of y that stand for 0 and 1, if it has such."""
        return None

    def response(
        self, y: Column, classes: list[Level] | None, trials: Floats | None, index: pd.Index
    ) -> Floats:
        """Return y as numbers that this likelihood can give."""
        if isinstance(y, Labels) and y.origin != "date" and len(y.used_levels()) == 2:
            raise ValueError(
                f"y has the two classes {listing(y.used_levels())}. "
                'Pass family="bernoulli", or convert it to numbers.'
            )
        return as_numbers("y", y)

    def check_varies(self, arrays: Mapping[str, Floats]) -> None:
        """Refuse a response that leaves nothing to explain."""
        y = arrays["y"]
        if y.min() == y.max() and np.ptp(arrays.get("offset", 0)) == 0:
            raise ValueError(f"y is constant (always {y[0]:.15g}), so there is nothing to explain.")

    def mean(self, eta: Floats, values: Values) -> Floats:
        """Return E[y]."""
        return eta

    @abstractmethod
    def draw(self, rng: np.random.Generator, eta: Floats, values: Values) -> NDArray[Any]:
        """Draw y, independently for every row and draw."""

    @abstractmethod
    def log_likelihood(self, y: Floats, eta: Floats, values: Values) -> Floats:
        """Return each row's term of the log likelihood."""


class Gaussian(Family):
    """y = η + σ ε / √w, with ε standard normal."""

    name = "gaussian"
    has_sigma = True

    def errors(self, levels: Floats, values: Values) -> Floats:
        """Return the quantiles of σε, one for each draw."""
        return np.asarray(values["sigma"] * special.ndtri(levels))

    def draw(self, rng: np.random.Generator, eta: Floats, values: Values) -> NDArray[Any]:
        return eta + _scale(values) * rng.standard_normal(eta.shape)

    def log_likelihood(self, y: Floats, eta: Floats, values: Values) -> Floats:
        scale = _scale(values)
        return np.asarray(-0.5 * ((y - eta) / scale) ** 2 - np.log(scale * np.sqrt(2 * np.pi)))


class StudentT(Gaussian):
    """y = η + σ ε / √w, with ε from Student's t on `nu` degrees of freedom."""

    name = "student_t"

    def errors(self, levels: Floats, values: Values) -> Floats:
        return np.asarray(values["sigma"] * special.stdtrit(values["nu"], levels))

    def draw(self, rng: np.random.Generator, eta: Floats, values: Values) -> NDArray[Any]:
        return eta + _scale(values) * rng.standard_t(values["nu"], eta.shape)

    def log_likelihood(self, y: Floats, eta: Floats, values: Values) -> Floats:
        nu, scale = values["nu"], _scale(values)
        kernel = -(nu + 1) / 2 * np.log1p(((y - eta) / scale) ** 2 / nu)
        return np.asarray(kernel - np.log(scale * np.sqrt(nu)) - special.betaln(nu / 2, 0.5))


class Binomial(Family):
    """y successes in `trials`, each with probability expit(η)."""

    name = "binomial"

    def check_arguments(self, given: Collection[str]) -> None:
        if "trials" not in given:
            raise ValueError('family="binomial" needs trials. For 0/1 data use "bernoulli".')

    def response(
        self, y: Column, classes: list[Level] | None, trials: Floats | None, index: pd.Index
    ) -> Floats:
        successes = as_numbers("y", y)
        require_counts("y", successes, index)
        possible = successes <= (1 if trials is None else trials)
        require(possible, "y cannot have more successes than trials", successes, index)
        return successes

    def check_varies(self, arrays: Mapping[str, Floats]) -> None:
        if not arrays["y"].any() or np.all(arrays["y"] == arrays.get("trials", 1)):
            raise ValueError("y has only one class: it needs both successes and failures.")

    def mean(self, eta: Floats, values: Values) -> Floats:
        return np.asarray(values.get("trials", 1) * special.expit(eta))

    def draw(self, rng: np.random.Generator, eta: Floats, values: Values) -> NDArray[Any]:
        return np.asarray(rng.binomial(values["trials"].astype(np.int64), special.expit(eta)))

    def log_likelihood(self, y: Floats, eta: Floats, values: Values) -> Floats:
        trials = values.get("trials", 1)
        ways = -np.log1p(trials) - special.betaln(y + 1, trials - y + 1)
        term = ways + y * eta - trials * np.logaddexp(0, eta)
        return np.asarray(values.get("weights", 1) * term)


class Bernoulli(Binomial):
    """y is 1 with probability expit(η)."""

    name = "bernoulli"
    check_arguments = Family.check_arguments

    def classes(self, y: Column) -> list[Level]:
        levels = as_labels(y).used_levels()
        if len(levels) < 2:
            raise ValueError(f"y has only one class, {listing(levels)}; bernoulli needs two.")
        if len(levels) > 2:
            raise ValueError(
                f"y has {len(levels):,} classes ({listing(levels, 5)}), but bernoulli needs two. "
                'Merge some, fit one class against the rest, or use "binomial" for counts.'
            )
        return levels

    def response(
        self, y: Column, classes: list[Level] | None, trials: Floats | None, index: pd.Index
    ) -> Floats:
        positions = as_labels(y).positions(classes or [])
        if (positions < 0).any():
            row = quote(index[int(positions.argmin())])
            raise ValueError(f"y must be one of {listing(classes or [])}, but row {row} is not.")
        return positions.astype(np.float64)

    def draw(self, rng: np.random.Generator, eta: Floats, values: Values) -> NDArray[Any]:
        return np.asarray(rng.random(eta.shape) < special.expit(eta), dtype=np.int64)


class NegativeBinomial(Family):
    """A count with mean μ = exp(η) and variance μ + μ² / `dispersion`."""

    name = "negative_binomial"

    def response(
        self, y: Column, classes: list[Level] | None, trials: Floats | None, index: pd.Index
    ) -> Floats:
        counts = as_numbers("y", y)
        require_counts("y", counts, index)
        return counts

    def mean(self, eta: Floats, values: Values) -> Floats:
        return np.exp(eta)

    def draw(self, rng: np.random.Generator, eta: Floats, values: Values) -> NDArray[Any]:
        size = values["dispersion"]
        mean = np.exp(np.minimum(eta, np.log(_LARGEST_RATE)))
        rate = mean * rng.standard_gamma(size, eta.shape) / size
        return np.asarray(rng.poisson(np.minimum(rate, _LARGEST_RATE)))

    def log_likelihood(self, y: Floats, eta: Floats, values: Values) -> Floats:
        size = values["dispersion"]
        log_odds = eta - np.log(size)
        ways = -np.log(size + y) - special.betaln(size, y + 1)
        term = ways + y * log_odds - (size + y) * np.logaddexp(0, log_odds)
        return np.asarray(values.get("weights", 1) * term)


def _scale(values: Values) -> Floats:
    return np.asarray(values["sigma"] / np.sqrt(values.get("weights", 1)))


_FAMILIES = {
    f.name: f for f in (Gaussian(), StudentT(), Bernoulli(), Binomial(), NegativeBinomial())
}


def find_family(name: Any) -> Family:
    """Return the family of that name."""
    return _FAMILIES[check_choice("family", name, *_FAMILIES)]
