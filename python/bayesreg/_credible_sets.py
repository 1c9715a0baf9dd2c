"""Sets of features that stand in for each other, found from the draws alone.

Correlated features that carry one signal take turns in the model: each is in when the others
are out. A set is grown from a probable term by adding whichever term best fills the draws that
the set misses, and then pruned of members that do not take turns with the rest.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from ._result import Result
from ._summary import check_probability
from ._terms import Terms

MAX_TERMS = 100  # in one set
MAX_CANDIDATES = 2000  # the most probable terms, among which sets are sought
MAX_ROUNDS = 5  # of growing and pruning, for one set
MIN_ODDS_RATIO = 3  # of a member being in when the rest are out, against when they are not
FALSE_MEMBER_RATE = 0.01  # the chance that any unrelated candidate passes for a substitute


def credible_sets(idata: Result, prob: float = 0.95) -> pd.DataFrame:
    """Return small, disjoint sets of features, each of which has at least one in the model.

    `features` is a tuple in the order of X, and `probability`, at least `prob`, is the posterior
    probability that one or more of them is in. A feature that is likely enough alone is a set
    of one; the members of a larger set are substitutes, as near-copies are. A group's columns
    stay together, and terms that are `always` in are left out.
    """
    check_probability("prob", prob)
    terms = Terms.of(idata)
    ranked = terms.ranked()
    ranked = ranked[~terms.forced[ranked]]
    sure = terms.pip[ranked] >= prob
    found = [(terms.columns([term]), terms.pip[term]) for term in ranked[sure]]

    candidates = ranked[~sure][:MAX_CANDIDATES]
    search = _Search(terms.models(idata)[:, candidates].T.tocsr(), prob)
    for members in search.sets():
        found.append((terms.columns(candidates[members]), np.mean(search.hits(members) > 0)))
    table = pd.DataFrame(found, columns=["features", "probability"]).astype({"probability": float})
    return table.sort_values("probability", ascending=False, kind="stable", ignore_index=True)


class _Search:
    """A greedy search over `holds`, a 0/1 matrix (term, draw) with likelier terms first."""

    def __init__(self, holds: sparse.csr_array, prob: float) -> None:
        self.holds = holds.astype(np.float64)
        self.counts = self.holds.sum(axis=1)
        self.terms, self.draws = holds.shape
        self.needed = prob * self.draws
        self.free = self.counts > 0
        self.threshold = -special.ndtri(FALSE_MEMBER_RATE / max(self.terms, 1))

    def sets(self) -> list[list[int]]:
        sets = []
        tried = np.zeros(self.terms, bool)
        for lead in np.flatnonzero(self.counts * MAX_TERMS >= self.needed):
            if tried[lead]:
                continue
            members = [int(lead)]
            for _ in range(MAX_ROUNDS):
                grown = self._grow(members)
                tried[grown] = True
                members = self._prune(grown)
                if len(members) in (1, len(grown)):
                    break
            if len(members) > 1 and np.count_nonzero(self.hits(members)) >= self.needed:
                sets.append(members)
                self.free[members] = False
        return sets

    def hits(self, members: list[int]) -> NDArray[np.intp]:
        """Count the members in each draw."""
        return np.bincount(self.holds[members].indices, minlength=self.draws)

    def _grow(self, members: list[int]) -> list[int]:
        members = list(members)
        missed = self.hits(members) == 0
        while len(members) < MAX_TERMS:
            if len(members) > 1 and self.draws - missed.sum() >= self.needed:
                break
            evidence = self._evidence(self.holds @ missed, self.counts, missed.sum())
            best = int(np.argmax(evidence * self.free))
            # While a set holds few draws, even a substitute has little evidence to show.
            least = self.threshold if 2 * missed.sum() < self.draws else 0
            if evidence[best] <= least or not self.free[best]:
                break
            members.append(best)
            start, stop = self.holds.indptr[best : best + 2]
            missed[self.holds.indices[start:stop]] = False
        return members

    def _prune(self, members: list[int]) -> list[int]:
        """Drop the weakest member until all are substitutes for the rest."""
        members = list(members)
        while len(members) > 1:
            hits, counts = self.hits(members), self.counts[members]
            alone = self.holds[members] @ (hits == 1)
            empty = np.count_nonzero(hits == 0)
            evidence = self._evidence(alone, counts, alone + empty)
            rest_only = self.draws - counts - empty
            strong = alone * rest_only >= MIN_ODDS_RATIO * empty * (counts - alone)
            failing = ~strong | (evidence < self.threshold)
            if not failing.any():
                break
            del members[np.argmin(np.where(failing, evidence, np.inf))]
        return members

    def _evidence(
        self, filled: NDArray[np.float64], counts: NDArray[np.float64], missed: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Return z-scores for terms, in `counts` draws, favouring the draws that others miss.

        `filled` of those `missed` draws hold the term. The score is the signed root of the
        likelihood-ratio statistic for independence in that 2 × 2 table.
        """

        def entropy(*cells: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.asarray(sum(special.entr(cell / self.draws) for cell in cells))

        neither = missed - filled
        information = (
            entropy(counts, self.draws - counts)
            + entropy(missed, self.draws - missed)
            - entropy(filled, counts - filled, neither, self.draws - counts - neither)
        )
        sign = np.sign(filled * self.draws - counts * missed)
        return np.asarray(sign * np.sqrt(2 * self.draws * information.clip(min=0)))
