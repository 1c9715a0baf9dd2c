"""Terms that are always in are not shrunk, and do not shrink the others."""

import numpy as np
import pytest
from scipy import sparse, stats

import bayesreg as br

sm = pytest.importorskip("statsmodels.api")
every_prior = pytest.mark.parametrize(
    "prior", [br.SpikeSlab, br.SSVS, br.Normal, br.Lasso, br.Horseshoe]
)
Z = 4.5  # standard errors


def assert_mean(draws, expected, slack=0):
    found = br._native.summarize(np.ascontiguousarray(draws), ess_mean=True)
    error = found.sd / np.sqrt(found.ess_mean)
    np.testing.assert_array_less(np.abs(found.mean - expected), Z * error + slack)


@every_prior
def test_with_every_term_forced_the_posterior_is_that_of_least_squares(rng, prior):
    X, weights = rng.normal(size=(15, 6)).cumsum(axis=1), rng.uniform(0.5, 2, 15)
    y = 0.3 * X[:, 0] + rng.normal(size=15)
    ols = sm.WLS(y, sm.add_constant(X), weights).fit()
    posterior = br.fit(X, y, weights=weights, prior=prior(always=range(6)), random_seed=0).posterior
    draws = np.c_[posterior["intercept"].data.ravel(), posterior["beta"].data.reshape(-1, 6)]
    uniform = stats.t.cdf((draws - ols.params) / ols.bse, ols.df_resid)
    assert stats.ks_1samp(uniform, stats.uniform.cdf).pvalue.min() > 1e-4


@pytest.mark.parametrize("layout", [np.asarray, sparse.csc_array, "moments"])
def test_the_other_terms_are_judged_on_residuals(rng, layout):
    X = rng.normal(size=(30, 9)).cumsum(axis=1)
    y = 50 * X[:, 0] + 0.3 * X[:, 5] + rng.normal(size=30)
    given = (br.Moments.from_data(X, y),) if layout == "moments" else (layout(X), y)
    slab = br.Normal(weight=br.Gamma(1, 1), diagonal_shrinkage=1)
    found = br.fit(*given, prior=br.SpikeSlab(always=[0, 1, 2], slab=slab), method="exact")
    # The 26 rows that are left are each worth 30/26 of a row of the data.
    rest = np.linalg.qr(np.c_[np.ones(30), X[:, :3]], mode="complete")[0][:, 4:].T
    slab = br.Normal(weight=br.Gamma(1, 30 / 26), diagonal_shrinkage=1)
    prior = br.SpikeSlab(slab=slab)
    expected = br.fit(rest @ X[:, 3:], rest @ y, prior=prior, intercept=False, method="exact")
    np.testing.assert_allclose(br.inclusion(found), [1, 1, 1, *br.inclusion(expected)], atol=1e-7)


@every_prior
@pytest.mark.parametrize("p", [30, 400])
def test_a_forced_treatment_is_not_shrunk(rng, prior, p):
    X = rng.normal(size=(200, p))
    X[:, 0] = rng.integers(0, 2, 200)
    y = 0.6 * X[:, 0] + rng.normal(size=200)
    ols = sm.OLS(y, sm.add_constant(X[:, :21])).fit()
    table = br.summary(br.fit(X, y, prior=prior(always=range(21)), random_seed=0))
    assert table.loc["x0", "mean"] == pytest.approx(ols.params[1], abs=0.3 * ols.bse[1])
    assert table.loc["x0", "sd"] == pytest.approx(ols.bse[1], rel=0.15)


@every_prior
def test_forced_log_odds_are_those_of_maximum_likelihood(rng, prior):
    X = rng.normal(size=(3000, 8))
    X[:, 1] = X[:, 0] + 0.001 * X[:, 1]  # whose coefficients are in the hundreds
    y = rng.random(3000) < 1 / (1 + np.exp(-500 * (X[:, 1] - X[:, 0]) - 0.1 * X[:, 2]))
    mle = sm.Logit(y, sm.add_constant(X[:, :6])).fit(disp=False)
    idata = br.fit(X[:, :6], y, prior=prior(always=range(6)), family="bernoulli", random_seed=0)
    # At this n a posterior mean is within a tenth of a standard error of the mode.
    assert_mean(idata.posterior["beta"].data, mle.params[1:], slack=0.1 * mle.bse[1:])


def test_a_forced_column_that_separates_the_classes_has_a_posterior(rng):
    X = rng.normal(size=(60, 3))
    with pytest.warns(br.DataWarning, match="separated") as caught:
        idata = br.fit(X, X[:, 0] > 0, prior=br.SpikeSlab(always=[0]), family="bernoulli")
    assert len(caught) == 1
    assert 5 < br.summary(idata).loc["x0", "mean"] < 40


def test_forced_columns_do_not_count_toward_the_size_of_a_model(rng):
    n, levels = 4400, 2200
    dummies = sparse.csc_array((np.ones(n), (np.arange(n), np.arange(n) % levels)))[:, 1:]
    x = rng.normal(size=(n, 3))
    y = dummies @ rng.normal(0, 5, levels - 1) + x[:, 0] + rng.normal(size=n)
    prior = br.SpikeSlab(always=range(3, levels + 2))
    idata = br.fit(sparse.hstack([x, dummies]), y, prior=prior, draws=50, random_seed=0)
    table = br.summary(idata)
    assert table.loc["x0", "mean"] == pytest.approx(1, abs=0.1)
    assert table.loc["sigma", "mean"] == pytest.approx(1, abs=0.07)


@every_prior
def test_dependent_forced_columns_predict_as_least_squares_does(rng, prior):
    X = rng.normal(size=(40, 3))
    X[:, 2] = X[:, 0] - X[:, 1]
    y = 100 * X[:, 0] + rng.normal(size=40)
    posterior = br.fit(X, y, prior=prior(always=range(3)), random_seed=0).posterior
    fitted = posterior["beta"].data @ X[:5].T + posterior["intercept"].data[..., None]
    assert_mean(fitted, sm.OLS(y, sm.add_constant(X[:, :2])).fit().fittedvalues[:5])


def test_more_forced_columns_than_rows_leave_some_noise(rng):
    X, y = rng.normal(size=(20, 40)), rng.normal(size=20)
    with pytest.warns(br.DataWarning, match="could fit any y in 20 rows"):
        idata = br.fit(X, y, prior=br.SpikeSlab(always=range(30)), random_seed=0)
    assert 0.4 < br.summary(idata).loc["sigma", "mean"] / y.std() < 1


def test_a_column_that_the_forced_ones_span_is_left_out(rng):
    X, y = rng.normal(size=(50, 4)), rng.normal(size=50)
    X[:, 2] = X[:, 0] + X[:, 1]
    with pytest.warns(br.DataWarning, match="add nothing .* 'x2'"):
        idata = br.fit(X, y, prior=br.SpikeSlab(always=[0, 1]))
    assert br.inclusion(idata)["x2"] == 0


def test_a_fixed_slab_still_holds_the_forced_terms(rng):
    X = rng.normal(size=(50, 2))
    y, slab = X[:, 0] + rng.normal(size=50), br.Normal(weight=50, diagonal_shrinkage=0)
    idata = br.fit(X, y, prior=br.SpikeSlab(slab=slab, always=[0, 1]), random_seed=0)
    assert_mean(idata.posterior["beta"].data, sm.OLS(y, sm.add_constant(X)).fit().params[1:] / 2)


def test_a_slab_takes_no_forced_terms(rng):
    with pytest.raises(ValueError, match="not to its slab"):
        br.fit(np.eye(5), rng.normal(size=5), prior=br.SpikeSlab(slab=br.Normal(always=[0])))
