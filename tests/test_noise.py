"""σ stays the size of the noise, whatever else the data hold."""

import numpy as np
import pytest
from scipy import sparse

import bayesreg as br

PRIORS = [br.SpikeSlab(), br.SSVS(), br.Normal(), br.Lasso(), br.Horseshoe()]
every_prior = pytest.mark.parametrize("prior", PRIORS, ids=lambda prior: type(prior).__name__)
pytestmark = pytest.mark.filterwarnings("error::bayesreg.DataWarning")


def summary(*data, **options):
    return br.summary(br.fit(*data, random_seed=0, **options))


@every_prior
@pytest.mark.parametrize("family", ["gaussian", "student_t"])
def test_a_bootstrap_sample_of_wide_data_is_no_perfect_fit(rng, prior, family):
    X = rng.normal(size=(40, 60))
    y, rows = 2 * X[:, 0] + rng.normal(size=40), rng.integers(40, size=40)
    with pytest.warns(br.DataWarning, match=f"{40 - len(set(rows))} of 40 rows repeat"):
        table = summary(X[rows], y[rows], prior=prior, family=family)
    assert 0.3 < table.loc["sigma", "mean"] < 3


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_rows_stacked_twice_give_the_fit_of_the_rows(rng, layout):
    X = rng.normal(size=(12, 9))
    y = X[:, 0] + rng.normal(size=12)
    with pytest.warns(br.DataWarning, match="12 of 24 rows repeat"):
        twice = br.fit(layout(np.r_[X, X]), np.r_[y, y], method="exact")
    np.testing.assert_allclose(br.inclusion(twice), br.inclusion(br.fit(X, y, method="exact")))


@pytest.mark.parametrize("y", ["likert", "exact"])
def test_rows_of_a_few_levels_are_replicates(rng, y):
    level = rng.integers(6, size=600)
    X = np.eye(6)[level, 1:]
    y = level + rng.integers(2, size=600) * (y == "likert")
    assert summary(X, y).loc["x0", "sd"] < 0.1


@every_prior
@pytest.mark.parametrize("family", ["gaussian", "student_t"])
@pytest.mark.parametrize("large", [1e5, 1e7, 1e10])
def test_an_overwhelming_effect_leaves_the_rest_as_it_is(rng, prior, family, large):
    X, noise = rng.normal(size=(300, 6)), rng.normal(size=300)
    table = summary(X, 5 + large * X[:, 0] + 0.5 * X[:, 1] + noise, prior=prior, family=family)
    for name, value in {"x0": large, "x1": 0.5, "intercept": 5, "sigma": 1}.items():
        assert table.loc[name, "mean"] == pytest.approx(value, abs=0.2)
        assert table.loc[name, "sd"] < 0.08


def test_an_overwhelming_effect_is_a_discovery_and_can_be_forced(rng):
    X = rng.normal(size=(300, 6))
    y = 1e7 * X[:, 0] + rng.normal(size=300)
    assert br.credible_sets(br.fit(X, y))["features"][0] == ("x0",)
    assert summary(X, y, prior=br.SpikeSlab(always=[0])).loc["sigma", "mean"] < 1.2


def test_moments_say_when_they_cannot_see_the_noise(rng):
    X = rng.normal(size=(300, 2))
    with pytest.warns(br.DataWarning, match="sigma is only an upper bound"):
        br.fit(br.Moments.from_data(X, 1e7 * X[:, 0] + rng.normal(size=300)), random_seed=0)


@every_prior
def test_student_t_ignores_one_wild_y(rng, prior):
    X = rng.normal(size=(200, 6))
    y = 2 * X[:, 0] - X[:, 1] + rng.normal(size=200)
    y[0] = 999_999_999
    table = summary(X, y, prior=prior, family="student_t")
    np.testing.assert_allclose(table["mean"][["x0", "x1", "sigma"]], [2, -1, 1], atol=0.3)


def test_student_t_refuses_rows_that_it_would_fit_exactly(rng):
    X, few = rng.normal(size=(300, 4)), np.arange(300) < 105
    with pytest.raises(ValueError, match="65% of the values of y are exactly 0"):
        br.fit(X, (X[:, 0] + rng.normal(size=300)) * few, family="student_t")
    with pytest.raises(ValueError, match="exact function of X"):
        br.fit(X, X[:, 0] + rng.normal(size=300) * few, family="student_t", random_seed=0)


@pytest.mark.filterwarnings("ignore::bayesreg.ConvergenceWarning")
@pytest.mark.parametrize("prior", [br.Normal(), br.Lasso()], ids=["Normal", "Lasso"])
def test_the_interval_of_sigma_covers_on_wide_noise(rng, prior):
    short = {"chains": 1, "draws": 500, "tune": 200, "thin": 2, "prior": prior}
    tables = [summary(rng.normal(size=(30, 600)), rng.normal(size=30), **short) for _ in range(40)]
    low, high = np.array([table.loc["sigma", ["hdi_low", "hdi_high"]] for table in tables]).T
    # If 85% cover, fewer than 28 of 40 do so once in 200 runs.
    assert np.sum((low < 1) & (high > 1)) >= 28
