"""With nothing tuned, every prior's intervals hold and its estimates follow the data."""

import numpy as np
import pytest

import bayesreg as br

PRIORS = [br.SpikeSlab(), br.SSVS(), br.Normal(), br.Lasso(), br.Horseshoe()]
every_prior = pytest.mark.parametrize("prior", PRIORS, ids=lambda prior: type(prior).__name__)
REPEATS, NEW_ROWS = 12, 300


@pytest.mark.filterwarnings("ignore::bayesreg.ConvergenceWarning")
@every_prior
@pytest.mark.parametrize(("n", "p"), [(100, 20), (50, 100)])
@pytest.mark.parametrize("signal", ["noise", "sparse", "dense"])
def test_the_90_percent_band_covers_about_90_percent(rng, prior, n, p, signal):
    coverage = []
    for _ in range(REPEATS):
        beta = {
            "noise": np.zeros(p),
            "sparse": np.r_[1, -1, 1, np.zeros(p - 3)],
            "dense": rng.normal(size=p) * np.sqrt(3 / p),
        }[signal]
        X = rng.normal(size=(n + NEW_ROWS, p))
        y = X @ beta + rng.normal(size=len(X))
        short = {"draws": 400, "chains": 1, "tune": 300, "thin": 2}
        idata = br.fit(X[:n], y[:n], prior=prior, random_seed=rng, **short)
        band = br.predict(idata, X[n:], prob=0.9, random_seed=rng)
        coverage.append(np.mean((band["lower"] <= y[n:]) & (y[n:] <= band["upper"])))
    # Coverage is exact only for coefficients drawn from the prior: "about" allows two points.
    error = np.std(coverage, ddof=1) / np.sqrt(REPEATS)
    assert np.mean(coverage) == pytest.approx(0.9, abs=0.02 + 3 * error)


@every_prior
def test_a_huge_effect_does_not_hide_a_small_one(rng, prior):
    X = rng.normal(size=(100, 10))
    y = X[:, 0] + 0.02 * X[:, 1] + 0.01 * rng.normal(size=100)
    table = br.summary(br.fit(X, y, prior=prior, random_seed=0))
    assert table.loc["x1", "mean"] == pytest.approx(0.02, abs=0.004)
    assert table.loc["x1", "hdi_low"] > 0.01
    assert table.loc["sigma", "mean"] == pytest.approx(0.01, rel=0.3)


@pytest.mark.parametrize("always", [[], [0]], ids=["free", "forced"])
def test_a_large_effect_leaves_modest_ones_their_probability(rng, always):
    X, noise = rng.normal(size=(8, 300, 40)), rng.normal(size=(8, 300))

    def inclusion(large):
        y = large * X[..., 0] + 0.2 * X[..., 1:5].sum(axis=-1) + noise
        fits = (
            br.fit(*data, prior=br.SpikeSlab(always=always), random_seed=0)
            for data in zip(X, y, strict=True)
        )
        return np.mean([br.inclusion(idata)[1:5] for idata in fits])

    assert inclusion(100) == pytest.approx(inclusion(0), abs=0.05)
