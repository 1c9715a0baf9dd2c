"""Which features, and which models, the posterior favours."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise

import numpy as np
import pandas as pd

from ._arguments import check_count
from ._result import Result, group, has_group
from ._terms import Terms, selection_stats


def inclusion(idata: Result) -> "pd.Series[float]":
    """Return each feature's posterior probability of being in the model, in the order of X.

    It is exact when the models were enumerated. Otherwise it is an average of conditional
    probabilities over every sweep, which is more precise than the mean of `included`.
    """
    return selection_stats(idata)["pip"].copy()


def top_models(idata: Result, k: int = 10) -> pd.DataFrame:
    """Return the `k` most probable models: their `features` and `probability`.

    If the models were enumerated, the probabilities are exact and the best 1,000 are known.
    Otherwise they are shares of the draws.
    """
    terms = Terms.of(idata)
    models = likeliest_models(idata, terms, k)
    return pd.DataFrame(
        {"features": [terms.columns(model) for model in models], "probability": [*models.values()]}
    )


def select(idata: Result, fdr: float | None = None) -> list[Hashable]:
    """Return the selected features, in the order of X.

    By default these are the median model: the terms more likely in than out. With `fdr`, they
    are the largest set of terms whose expected share of false discoveries is at most that.
    A group counts as one discovery. Terms that are `always` in are returned but not counted.
    """
    terms = Terms.of(idata)
    if fdr is None:
        return list(terms.columns(np.flatnonzero(terms.pip > 0.5)))
    if not 0 <= fdr < 1:
        raise ValueError(f"fdr must be at least 0 and below 1, not {fdr!r}.")
    # The expected rate of a set is the mean of 1 − pip over it (Newton et al. 2004).
    ranked = terms.ranked()
    ranked = ranked[~terms.forced[ranked] & (terms.pip[ranked] > 0)]
    rate = np.cumsum(1 - terms.pip[ranked]) / np.arange(1, len(ranked) + 1)
    return list(terms.columns([*np.flatnonzero(terms.forced), *ranked[rate <= fdr]]))


def likeliest_models(idata: Result, terms: Terms, k: int) -> dict[tuple[int, ...], float]:
    """Map the `k` most probable models, as positions of terms, to their probabilities."""
    check_count("k", k)
    enumerated = has_group(idata, "models")
    models = terms.models(idata, "models" if enumerated else "posterior")
    held = models.indices.tolist()
    rows = [tuple(held[start:stop]) for start, stop in pairwise(models.indptr.tolist())]
    masses = group(idata, "models")["probability"].to_numpy() if enumerated else np.ones(len(rows))
    totals: defaultdict[tuple[int, ...], float] = defaultdict(float)
    for row, mass in zip(rows, masses.tolist(), strict=True):
        totals[row] += mass
    best = sorted(totals, key=lambda model: -totals[model])[:k]
    return {model: totals[model] / (1 if enumerated else len(rows)) for model in best}
