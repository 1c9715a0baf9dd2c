"""Compare MCMC with enumeration on generated awkward designs: `python -m bench.awkward [count]`."""

import sys
import time
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import bayesreg as br

TOLERANCE = 0.05
MOST_TERMS = 16


class Design(NamedTuple):
    X: NDArray[np.float64]
    y: NDArray[np.float64]
    prior: br.SpikeSlab | br.SSVS


class Outcome(NamedTuple):
    error: float  # the largest in any pip
    converged: bool
    seconds: float


def generate(seed: int, most_terms: int = MOST_TERMS) -> Design:
    """Return sums, differences, near-copies and suppressors, often in very few rows."""
    rng = np.random.default_rng(seed)
    n, p = int(rng.choice([5, 8, 12, 20, 40, 100, 500])), int(rng.integers(2, most_terms + 1))
    X = rng.normal(size=(n, p))
    if rng.random() < 0.25:
        X += rng.uniform(0, 5) * rng.normal(size=(n, 1))
    y = rng.normal(size=n)
    for _ in range(rng.integers(1, 4)):
        target, *parts = rng.choice(p, min(p, rng.choice([2, 2, 3, 4])), replace=False)
        rest, gap = rng.normal(size=n), rng.choice([0, *10 ** rng.uniform(-4, -0.3, 5)])
        X[:, target] = X[:, parts] @ rng.choice([-1, 1], len(parts)) + gap * rest
        # Effects of 2 to 10 standard errors leave the modes comparable, which is the hard case.
        size = rng.choice([rng.uniform(2, 10), 10 ** rng.uniform(1, 2.5)], p=[0.7, 0.3]) / n**0.5
        y += size * [rest, X[:, target], X[:, parts[0]], rest + X[:, target]][rng.integers(4)]
    for j in rng.choice(p, rng.integers(0, 3)):
        y += rng.uniform(1, 6) / n**0.5 * X[:, j]
    return Design(X, y, _prior(rng, p))


def _prior(rng: np.random.Generator, p: int) -> br.SpikeSlab | br.SSVS:
    fixed = br.Normal(weight=10 ** rng.uniform(-3, 0))
    priors: list[br.SpikeSlab | br.SSVS] = [
        br.SpikeSlab(slab=br.Normal()),
        br.SpikeSlab(slab=br.Normal()),
        br.SpikeSlab(slab=br.Normal(), inclusion=0.5, groups=[[0, 1]]),
        br.SpikeSlab(slab=br.Normal(), always=[p - 1]),
        br.SpikeSlab(slab=fixed),
        br.SpikeSlab(slab=br.Normal(weight=1, diagonal_shrinkage=0), inclusion=0.5),
        br.SSVS(slab=fixed),
    ]
    return priors[rng.integers(len(priors))]


def compare(seed: int, most_terms: int = MOST_TERMS) -> Outcome:
    """Fit one design both ways."""
    X, y, prior = generate(seed, most_terms)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        exact = br.fit(X, y, prior=prior, method="exact", draws=1, progressbar=False)
        start = time.process_time()
        sampled = br.fit(X, y, prior=prior, method="mcmc", random_seed=seed, progressbar=False)
    error = (br.inclusion(exact) - br.inclusion(sampled)).abs().max()
    converged = not any(issubclass(w.category, br.ConvergenceWarning) for w in caught)
    return Outcome(error, converged, time.process_time() - start)


def main() -> None:
    count, first = (int(word) for word in [*sys.argv[1:], *["1000", "0"][len(sys.argv) - 1 :]])
    outcomes = []
    for seed in range(first, first + count):
        outcomes.append(outcome := compare(seed))
        if outcome.error > 0.7 * TOLERANCE or not outcome.converged or outcome.seconds > 5:
            X, _, prior = generate(seed)
            print(f"seed {seed}, {X.shape}, {prior}: {outcome}", flush=True)
    error, converged, seconds = np.array(outcomes).T
    wrong = int(np.sum((error >= TOLERANCE) & (converged > 0)))
    print(
        f"{count} designs: {wrong} wrong and converged, {count - int(converged.sum())} not "
        f"converged. Error in the worst pip: median {np.median(error):.3f}, largest "
        f"{error.max():.3f}. CPU seconds: median {np.median(seconds):.3f}, most {seconds.max():.1f}"
    )
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
