"""Which fits, and which of their features, a plot shows."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .._arguments import check_count
from .._result import Result, features, flat_draws, settings, stored_positions
from .._terms import feature_stats, require_features

Fits: TypeAlias = Result | Sequence[Result] | Mapping[Hashable, Result]


def named_fits(fits: Fits) -> dict[Hashable, Result]:
    """Name one result or several: by a dict's keys, or else by their priors."""
    if not isinstance(fits, dict):
        results = fits if isinstance(fits, list | tuple) else [fits]
        names = [prior_name(result) for result in results]
        if len(set(names)) < len(names):
            names = [f"{name} {number}" for number, name in enumerate(names, start=1)]
        fits = dict(zip(names, results, strict=True))
    if not fits:
        raise ValueError("There are no fits to plot.")
    return fits


def prior_name(idata: Result) -> str:
    """Return the name of the prior's class."""
    return str(settings(idata)["prior"]["name"])


def shown_features(results: Collection[Result], wanted: Any, top: int) -> tuple[pd.Index, int]:
    """Return the features to draw, and how many there are in all.

    These are `wanted`, or else all of them, or else the `top` that lie furthest from zero in
    any fit, counted in posterior standard deviations so that units do not matter.
    """
    check_count("top", top)
    terms = pd.concat([feature_stats(idata)["term"] for idata in results])
    known = terms.index.unique()
    for idata in results:
        require_features(idata)
    if wanted is not None:
        return named_features(terms, wanted), len(known)
    if len(known) <= top:
        return known, len(known)
    distances = pd.concat([_distance_from_zero(idata) for idata in results], axis=1, sort=False)
    return distances.max(axis=1).nlargest(top).index, len(known)


def named_features(terms: "pd.Series[Any]", wanted: Any) -> pd.Index:
    """Return the features that a name or a list of names means. A term means its columns."""
    found: list[Hashable] = []
    for name in wanted if pd.api.types.is_list_like(wanted) else [wanted]:
        columns = [name] if name in terms.index else terms.index[terms == name].tolist()
        if not columns:
            first = terms.index[:5].tolist()
            raise ValueError(f"There is no feature {name!r}. The features begin {first}.")
        found += columns
    if not found:
        raise ValueError("There are no features to plot.")
    return pd.Index(found).unique()


def _distance_from_zero(idata: Result) -> "pd.Series[float]":
    beta = flat_draws(idata, "beta")
    # mean² / E[β²] rises with |mean| / sd, and needs no copy of the draws.
    squares = len(beta) * np.einsum("ij,ij->j", beta, beta)
    distance = np.zeros(len(features(idata)))
    distance[stored_positions(idata)] = beta.sum(axis=0) ** 2 / np.where(squares > 0, squares, 1)
    return pd.Series(distance, features(idata))
