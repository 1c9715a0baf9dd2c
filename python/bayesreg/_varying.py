"""The varying effects of a result: as a table, and as part of the linear predictor."""

import zlib
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bayesreg import _result
from bayesreg._arguments import check_probability
from bayesreg._data.columns import Labels, plain_spelling
from bayesreg._data.encoding import Encoding
from bayesreg._data.grouping import crossed, role
from bayesreg._data.matrices import row_blocks
from bayesreg._data.tables import Table
from bayesreg._families import Floats
from bayesreg._intervals import interval
from bayesreg._warnings import DAMAGED, quote, warn


def varying_effects(idata: _result.Result, prob: float = 0.95) -> pd.DataFrame:
    """Tabulate each group's own intercept and slopes, as departures from the common ones.

    Returns a frame indexed by `effect`, such as "1|school", and `level`, with the posterior `mean`
    and the equal-tailed interval of mass `prob` (`lower`, `upper`).
    """
    check_probability("prob", prob)
    tables = {}
    for term in fitted_terms(idata):
        for name, draws in term.draws.items():
            table = np.empty((3, len(term.levels)))
            for block in row_blocks(len(term.levels), len(draws)):
                part = draws[:, block].T.copy()
                table[0, block], table[1:, block] = part.mean(axis=1), interval(part, prob)
            tables[name] = pd.DataFrame(table.T, term.levels, ["mean", "lower", "upper"])
    if not tables:
        raise ValueError(
            "This fit has no varying effects. Pass varying=, or (1 | group) in a formula."
        )
    return pd.concat(tables, names=["effect", "level"])


def fitted_terms(result: _result.Result) -> list["FittedTerm"]:
    """Return the varying terms of a result."""
    try:
        return [FittedTerm(result, **term) for term in _result.settings(result).get("varying", ())]
    except (KeyError, TypeError) as error:
        raise ValueError(
            f"Some varying effects are missing. Use the whole result. {DAMAGED}"
        ) from error


class FittedTerm:
    """The draws of the effects that vary by one factor."""

    def __init__(
        self,
        result: _result.Result,
        by: list[str],
        factor: str,
        levels: int,
        effects: list[str],
        slopes: Mapping[str, Any],
        variance: float,
    ) -> None:
        self.by, self.encoding = by, Encoding.from_json(slopes)
        self._result, self._factor, self._effects, self._variance = (
            result,
            factor,
            effects,
            variance,
        )
        self.levels = _result.group(result, "posterior").get_index(_result.level_dim(factor))
        self._whole = len(self.levels) == levels
        names = [f"{effect}|{factor}" for effect in effects]
        self.draws = {name: _result.flat_draws(result, name) for name in names}
        self._slopes = names[effects[0] == "1" :]

    def covariates(self, table: Table) -> dict[str, Floats]:
        """Return the values that each slope multiplies, on complete rows."""
        return dict(
            zip(self._slopes, self.encoding.matrix(table, len(self._slopes)).T, strict=True)
        )

    def on_rows(self, values: Mapping[str, Any]) -> Callable[[slice, Floats, Floats], None]:
        """Return a function that adds the term to a block of η, as (row, draw), and to its mean."""
        if not self._whole:
            raise ValueError(
                f"Some groups of {quote(self._factor)} were left out. Use the whole result."
            )
        labels = crossed([values[role(name)] for name in self.by])
        codes = labels.positions(self.levels.tolist())
        self._warn_of_misspelling(labels[codes < 0])

        def add(where: slice, eta: Floats, mean: Floats) -> None:
            known, new = codes[where], codes[where] < 0
            drawn = self._draw_new(labels[where][new]) if new.any() else None
            for k, (name, draws) in enumerate(self.draws.items()):
                effect = draws.take(known, axis=1).T
                if drawn is not None:
                    effect[new] = drawn[k]
                covariate = values[name][where] if name in values else np.ones(len(known))
                eta += np.multiply(effect, covariate[:, None], out=effect)
                mean += np.where(new, 0, self._means[k][known]) * covariate

        return add

    @cached_property
    def _means(self) -> list[Floats]:
        return [draws.mean(axis=0) for draws in self.draws.values()]

    def _draw_new(self, labels: Labels) -> Floats:
        """Draw from N(0, Σ), as (effect, row, draw).

        Each group shuffles the same normal quantiles, seeded by its label. So rows of one group
        share its effects, in whatever batch they come.
        """
        groups, rows = np.unique(labels.codes, return_inverse=True)
        normal = np.empty((len(groups), *self._quantiles.shape))
        for target, code in zip(normal, groups, strict=True):
            seed = zlib.crc32(f"{[*self.draws]}{labels.levels[code]}".encode())
            np.random.default_rng(seed).permuted(self._quantiles, axis=1, out=target)
        return np.asarray(np.einsum("dkl,gld->kgd", self._roots, normal)[:, rows])

    @cached_property
    def _quantiles(self) -> Floats:
        count = len(self._roots)
        return np.tile(ndtri((np.arange(count) + 0.5) / count), (len(self.draws), 1))

    @cached_property
    def _roots(self) -> Floats:
        """A square root of Σ for each draw."""
        posterior = _result.group(self._result, "posterior")
        sd = np.column_stack([_result.flat_draws(self._result, f"{n}_sigma") for n in self.draws])
        correlation = np.tile(np.eye(len(self.draws)), (len(sd), 1, 1))
        for (j, first), (k, second) in combinations(enumerate(self._effects), 2):
            if (name := f"{first},{second}|{self._factor}_corr") in posterior:
                correlation[:, k, j] = _result.flat_draws(self._result, name)
        values, vectors = np.linalg.eigh(correlation, UPLO="L")
        return np.asarray(
            sd[..., None] * vectors * np.sqrt(self._variance * values.clip(0))[:, None]
        )

    def _warn_of_misspelling(self, new: Labels) -> None:
        def key(level: object) -> str:
            return plain_spelling(str(level)).removesuffix(".0").lstrip("0")

        known = {key(level): level for level in self.levels.tolist()} if len(new) else {}
        if alike := [level for level in new.used_levels() if key(level) in known]:
            warn(
                f"{quote(alike[0])} is taken for a new group of {quote(self._factor)}, although "
                f"the fit had {quote(known[key(alike[0])])}. If they are one, spell them alike."
            )
