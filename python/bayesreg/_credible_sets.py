"""Sets of correlated features that stand in for each other.

Features that carry one signal take turns in the model: each is in when the others are out. A set
grows from a probable term, by whichever correlated term is in most of the draws that it misses.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ._arguments import check_probability
from ._result import Result, group, has_group
from ._terms import Terms


def credible_sets(idata: Result, prob: float = 0.95) -> pd.DataFrame:
    """Return small, disjoint sets of correlated features, each with at least one in the model.

    `features` is a tuple in the order of X, and `probability`, at least `prob`, is the posterior
    probability that one or more of them is in. A term that is likely enough alone is a set of
    one. In a larger set, every two terms have columns with a correlation of 0.5 or more in size.
    A group's columns stay together, and terms that are `always` in are left out.
    """
    check_probability("prob", prob)
    terms = Terms.of(idata)
    ranked = terms.ranked()
    ranked = ranked[~terms.forced[ranked]]
    sure = terms.pip[ranked] >= prob
    found = [(terms.columns([term]), terms.pip[term]) for term in ranked[sure]]

    if has_group(idata, "correlated"):
        candidates, correlated = _correlated_terms(idata, terms, ranked[~sure])
        holds = terms.models(idata)[:, candidates].T.toarray()
        for members, share in _sets(holds.astype(bool), correlated, prob):
            found.append((terms.columns(candidates[members]), share))
    table = pd.DataFrame(found, columns=["features", "probability"]).astype({"probability": float})
    return table.sort_values("probability", ascending=False, kind="stable", ignore_index=True)


def _correlated_terms(
    idata: Result, terms: Terms, among: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return those of the terms that are in some correlated pair, and a matrix of the pairs."""
    pairs, positions = group(idata, "correlated"), group(idata, "feature_stats")["position"]
    ends = np.array(
        [pd.Index(positions.data).get_indexer(pairs[end].data) for end in ("first", "second")]
    )
    first, second = terms.term_of[ends[:, (ends >= 0).all(axis=0)]]
    among = among[np.isin(among, [first, second])]
    entries = np.ones(len(first), bool), (first, second)
    matrix = sparse.csr_array(entries, shape=(len(terms.names),) * 2)[among][:, among].toarray()
    return among, (matrix | matrix.T) & ~np.eye(len(among), dtype=bool)


def _sets(
    holds: NDArray[np.bool_], correlated: NDArray[np.bool_], prob: float
) -> list[tuple[list[int], float]]:
    """Return sets, each with its share of the draws. `holds` is (term, draw), best first."""
    sets = []
    free, tried = np.ones(len(holds), bool), np.zeros(len(holds), bool)
    counts = holds.sum(axis=1)
    for lead in np.flatnonzero(counts):
        reachable = counts[lead] + counts[free & correlated[lead]].sum()
        if tried[lead] or reachable < prob * holds.shape[1]:
            continue
        members = _grow(holds, counts, correlated, int(lead), free, prob)
        tried[members] = True
        if _share(holds[members]) >= prob:
            members = _without_needless(holds, members, prob)
            sets.append((members, _share(holds[members])))
            free[members] = False
    return sets


def _without_needless(holds: NDArray[np.bool_], members: list[int], prob: float) -> list[int]:
    """Drop the members, latest first, that later ones have made needless."""
    hits, kept = holds[members].sum(axis=0), []
    for member in members[::-1]:
        if (hits > holds[member]).mean() >= prob:
            hits -= holds[member]
        else:
            kept.append(member)
    return kept[::-1]


def _grow(
    holds: NDArray[np.bool_],
    counts: NDArray[np.intp],
    correlated: NDArray[np.bool_],
    lead: int,
    free: NDArray[np.bool_],
    prob: float,
) -> list[int]:
    """Add terms that are correlated with every member, until the set is in enough draws."""
    members, hit = [lead], holds[lead].copy()
    others = np.flatnonzero(free & correlated[lead])
    gains = counts[others] - holds[np.ix_(others, hit)].sum(axis=1)
    while hit.mean() < prob and gains.any():
        best = int(others[gains.argmax()])
        members.append(best)
        gains -= holds[np.ix_(others, holds[best] & ~hit)].sum(axis=1)
        hit |= holds[best]
        others, gains = others[correlated[best, others]], gains[correlated[best, others]]
    return members


def _share(holds: NDArray[np.bool_]) -> float:
    return float(holds.any(axis=0).mean())
