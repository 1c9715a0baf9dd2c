"""Compare two fits of one posterior."""

import numpy as np

import bayesreg as br

# Independent draws: one seed then gives the same draws from the same posterior.
EXACT = {
    "prior": br.SpikeSlab(inclusion=0.5, slab=br.Normal(weight=1.0)),
    "method": "exact",
    "draws": 200,
    "random_seed": 1,
}


def assert_same_draws(a, b):
    assert list(a.posterior["feature"].values) == list(b.posterior["feature"].values)
    assert set(a.posterior.data_vars) == set(b.posterior.data_vars)
    for name, draws in b.posterior.data_vars.items():
        spread = draws.std(("chain", "draw"))
        assert (abs(a.posterior[name] - draws) <= 1e-5 * spread).all(), name


def assert_same_posterior(a, b):
    """Compare independent runs: means and mean absolute deviations, to 4.5 Monte Carlo errors."""
    for name in {"beta", "intercept", "sigma"} & set(b.posterior.data_vars):
        draws = [np.atleast_3d(fit.posterior[name].values) for fit in (a, b)]
        centre = np.mean(draws, axis=(0, 1, 2))
        for values in (np.array(draws), abs(np.array(draws) - centre)):
            batches = values.reshape(2, 80, -1, len(centre)).mean(axis=2)
            error = np.sqrt(batches.var(axis=1, ddof=1).sum(axis=0) / 80)
            gap = np.subtract(*batches.mean(axis=1))
            assert (abs(gap) <= 4.5 * error).all(), (name, gap / error)
