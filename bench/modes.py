"""Count the seeds in which each prior and family finds a hidden signal: `python -m bench.modes`.

In each design y depends only on the small gap in a near-dependence, which no column shows alone.
"""

import itertools
import sys
import time
import warnings

import numpy as np
from numpy.typing import NDArray

import bayesreg as br
from bayesreg.priors import Prior

PRIORS = {"SpikeSlab": br.SpikeSlab(), "SSVS": br.SSVS(), "Horseshoe": br.Horseshoe()}
DENSE_PRIORS = {"Lasso": br.Lasso(), "Normal": br.Normal()}
FAMILIES = ("gaussian", "student_t", "bernoulli", "binomial", "negative_binomial")
TRIALS = 5
# Rows, columns, how many of them are nearly dependent, and the gap's share of a column's spread.
DESIGNS = {
    "duration": (500, 52, 2, 0.001),
    "total": (600, 12, 3, 0.02),
    "four": (400, 200, 4, 0.02),
    "few": (1000, 5, 3, 0.05),
    "pair": (300, 20_000, 2, 0.05),
}


def simulate(
    design: str, family: str, seed: int
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Return X, y and the true linear predictor."""
    n, p, size, share = DESIGNS[design]
    rng = np.random.default_rng(seed)
    X, gap = rng.normal(size=(n, p)), rng.normal(size=n)
    last, *parts = rng.choice(p, size, replace=False)
    X[:, last] = X[:, parts] @ rng.choice([-1, 1], size - 1) + share * gap
    eta = (3 if family == "bernoulli" else 1.5) * gap
    chance = 1 / (1 + np.exp(-eta))
    y = {
        "gaussian": lambda: eta + rng.normal(size=n),
        "student_t": lambda: eta + rng.standard_t(2, size=n),
        "bernoulli": lambda: rng.binomial(1, chance),
        "binomial": lambda: rng.binomial(TRIALS, chance),
        "negative_binomial": lambda: rng.negative_binomial(5, 5 / (5 + np.exp(eta))),
    }[family]()
    return X, y, eta


def finds(design: str, prior: Prior, family: str, seed: int) -> tuple[bool, bool]:
    """Say whether a default fit follows the true predictor, and whether it converged."""
    X, y, eta = simulate(design, family, seed)
    trials = TRIALS if family == "binomial" else None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        idata = br.fit(
            X, y, prior=prior, family=family, trials=trials, random_seed=seed, progressbar=False
        )
    fitted = X @ idata.posterior["beta"].mean(("chain", "draw")).to_numpy()
    converged = not any(issubclass(w.category, br.ConvergenceWarning) for w in caught)
    return bool(np.mean((fitted - fitted.mean() - eta) ** 2) < eta.var() / 4), converged


def main() -> None:
    """Take the number of seeds, and then any names of designs, priors and families to keep to."""
    seeds, *names = sys.argv[1:] or ["20"]
    axes = [DESIGNS, PRIORS | DENSE_PRIORS, FAMILIES]
    axes = [[name for name in axis if name in names] or list(axis) for axis in axes]
    for design, prior, family in itertools.product(*axes):
        if prior in DENSE_PRIORS and design != "few":
            continue  # with more columns, their posteriors do not favour the signal
        start = time.process_time()
        results = [
            finds(design, (PRIORS | DENSE_PRIORS)[prior], family, seed)
            for seed in range(int(seeds))
        ]
        found, converged = np.sum(results, axis=0)
        print(
            f"{design:9}{prior:10}{family:18} found {found:2}, converged {converged:2} of {seeds}; "
            f"{(time.process_time() - start) / int(seeds):6.2f} CPU s each",
            flush=True,
        )


if __name__ == "__main__":
    main()
