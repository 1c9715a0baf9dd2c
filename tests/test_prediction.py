"""Predictions and log likelihoods, against the same sums made by hand."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats
from scipy.special import expit

import bayesreg as br

N = 150
FAMILIES = ["gaussian", "student_t", "bernoulli", "binomial", "negative_binomial"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    columns = {"a": rng.normal(size=N), "b": rng.normal(size=N), "g": rng.choice(list("uvw"), N)}
    table = pd.DataFrame(columns, index=[f"r{i}" for i in range(N)])
    return table.assign(y=table.a + (table.g == "v") + rng.normal(size=N))


@pytest.fixture(scope="module")
def idata(table):
    return br.fit(table.drop(columns="y"), table.y, random_seed=0)


class Case:
    """A fit with weights, an offset and any trials, and SciPy's law of each (draw, row)."""

    def __init__(self, family):
        rng = np.random.default_rng(1)
        self.family, self.X = family, rng.normal(size=(N, 3))
        self.values = {"weights": rng.uniform(0.5, 2, N), "offset": rng.normal(size=N) / 2}
        if family == "binomial":
            self.values["trials"] = rng.integers(1, 30, N)
        truth = {"sigma": 0.7, "nu": 4, "dispersion": 3}
        self.y = self._law(1 + self.X[:, 0] + self.values["offset"], truth).rvs(random_state=rng)
        self.idata = br.fit(
            self.X, self.y, family=family, log_likelihood=True, random_seed=0, **self.values
        )
        flat = {k: v.to_numpy().reshape(4000, -1) for k, v in self.idata.posterior.items()}
        self.law = self._law(
            flat["intercept"] + flat["beta"] @ self.X.T + self.values["offset"], flat
        )

    def _law(self, eta, scalars):
        if self.family == "negative_binomial":
            return stats.nbinom(
                scalars["dispersion"], 1 / (1 + np.exp(eta) / scalars["dispersion"])
            )
        if self.family in ("bernoulli", "binomial"):
            return stats.binom(self.values.get("trials", 1), expit(eta))
        scale = scalars["sigma"] / np.sqrt(self.values["weights"])
        return (
            stats.norm(eta, scale)
            if self.family == "gaussian"
            else stats.t(scalars["nu"], eta, scale)
        )


@pytest.fixture(scope="module", params=FAMILIES)
def case(request):
    return Case(request.param)


def test_mean_and_its_interval(case):
    found = br.predict(case.idata, case.X, "mean", prob=0.8, **case.values)
    means = case.law.mean()
    expected = [means.mean(axis=0), *np.quantile(means, [0.1, 0.9], axis=0)]
    np.testing.assert_allclose(found.to_numpy().T, expected, rtol=1e-7, atol=1e-12)


@pytest.mark.parametrize("rows", [5, N])
def test_draws_that_are_mostly_zeros_predict_as_any_others(rng, rows):
    X = rng.normal(size=(N, 2000))
    idata = br.fit(X, X[:, 7] + rng.normal(size=N), keep="included", random_seed=0)
    beta = idata.posterior["beta"].values.reshape(4000, -1)
    assert beta.shape[1] > 200 > 40 * np.count_nonzero(beta, axis=1).mean()
    stored = br.inclusion(idata).index.get_indexer(idata.posterior["feature"].values)
    means = idata.posterior["intercept"].values.reshape(4000, 1) + beta @ X[:rows, stored].T
    expected = [means.mean(axis=0), *np.quantile(means, [0.025, 0.975], axis=0)]
    np.testing.assert_allclose(br.predict(idata, X[:rows], "mean").T, expected, atol=1e-12)


def test_the_response_interval_holds_its_probability(case):
    found = br.predict(case.idata, case.X, prob=0.8, random_seed=0, **case.values)
    step = 0 if case.family in ("gaussian", "student_t") else 1
    error = 4.5 * np.sqrt(0.1 * 0.9 / 4000)
    for bound, level in [(found["lower"].to_numpy(), 0.1), (found["upper"].to_numpy(), 0.9)]:
        assert (case.law.cdf(bound).mean(axis=0) > level - error).all()
        assert (case.law.cdf(bound - step).mean(axis=0) < level + error).all()


def test_predictive_draws_follow_the_likelihood(case, rng):
    result = br.sample_posterior_predictive(case.idata, case.X, random_seed=0)
    draws = result.posterior_predictive["y"]
    assert draws.dims == ("chain", "draw", "obs")
    assert not hasattr(case.idata, "posterior_predictive")
    flat = draws.to_numpy().reshape(4000, N)
    step = 0 if case.family in ("gaussian", "student_t") else 1
    levels = rng.uniform(case.law.cdf(flat - step), case.law.cdf(flat))
    assert stats.kstest(levels.ravel(), "uniform").pvalue > 1e-3


def test_log_likelihood_is_scipys(case):
    if case.family in ("gaussian", "student_t"):
        expected = case.law.logpdf(case.y)
    else:
        expected = case.values["weights"] * case.law.logpmf(case.y)
    flipped = {role: values[::-1] for role, values in case.values.items()}
    others = br.compute_log_likelihood(case.idata, case.X[::-1], case.y[::-1], **flipped)
    for found in (
        case.idata.log_likelihood["y"],
        br.compute_log_likelihood(case.idata, case.X).log_likelihood["y"],
        others.log_likelihood["y"][..., ::-1],
    ):
        np.testing.assert_allclose(found.to_numpy().reshape(4000, N), expected, atol=1e-7)


def test_new_rows_need_what_the_fit_had(case):
    for role in case.values:
        if role != "weights" or case.family in ("gaussian", "student_t"):
            others = {name: 1 for name in case.values if name != role}
            with pytest.raises(ValueError, match=f"The fit had {role}.*Pass {role}="):
                br.predict(case.idata, case.X[::-1], **others)
    with pytest.raises(ValueError, match="pass their y"):
        br.compute_log_likelihood(case.idata, case.X[::-1], **case.values)


@pytest.mark.parametrize("form", [np.asfortranarray, sparse.csr_array, pd.DataFrame])
def test_the_fits_own_rows_are_told_from_any_others(form, rng):
    X = rng.integers(3, size=(N, 2)) * 1.0
    X[1:3, 0] = 0, 1
    y, offset = X[:, 0] + rng.normal(size=N), rng.normal(size=N)
    idata = br.fit(X, y, offset=offset, prior=br.Normal(weight=1), draws=10)
    np.testing.assert_allclose(
        br.predict(idata, form(X), "mean"), br.predict(idata, X, "mean", offset=offset)
    )
    nudged, swapped = X.copy(), X[[0, 2, 1, *range(3, N)]]
    nudged[2, 0] += 1e-12
    for others in (nudged, swapped):
        with pytest.raises(ValueError, match="The fit had offset"):
            br.predict(idata, form(others))
        with pytest.raises(ValueError, match="pass their y"):
            br.compute_log_likelihood(idata, form(others), offset=0)


def test_a_large_x_is_never_taken_for_the_fits_own(rng):
    X, y = rng.random((100_001, 20)), rng.normal(size=100_001)
    idata = br.fit(X, y, prior=br.Normal(weight=1), draws=1, chains=1)
    with pytest.raises(ValueError, match="pass their y"):
        br.compute_log_likelihood(idata, X)


def test_a_row_of_weight_zero_has_a_mean_but_unbounded_noise(idata, table):
    found = br.predict(idata, table[:2], weights=[1, 0], random_seed=0)
    expected = br.predict(idata, table[:2], random_seed=0).to_numpy(copy=True)
    expected[1, 1:] = -np.inf, np.inf
    np.testing.assert_array_equal(found, expected)
    drawn = br.sample_posterior_predictive(idata, table[:3], weights=[1, 0, 2])
    assert drawn.posterior_predictive["obs"].values.tolist() == [0, 2]


def test_columns_named_in_the_fit_are_read_from_new_rows(table):
    data = table.assign(base=table.b, z=np.exp(table.y))
    idata = br.fit(
        "np.log(z) ~ a + g", data=data, offset="base", log_likelihood=True, random_seed=0
    )
    moved = br.predict(idata, data.assign(base=data.base + 5), "mean")
    pd.testing.assert_frame_equal(moved, br.predict(idata, data, "mean") + 5)
    held_out = br.compute_log_likelihood(idata, data[10:20]).log_likelihood["y"]
    np.testing.assert_allclose(held_out, idata.log_likelihood["y"][..., 10:20])


def test_rows_that_the_fit_dropped_are_skipped(table):
    holes = table.assign(a=table.a.mask(table.b > 1), y=table.y.mask(table.b < -1))
    X, y = holes.drop(columns="y"), holes.y
    with pytest.warns(br.DataWarning, match="Dropped"):
        idata = br.fit(X, y, missing="drop", log_likelihood=True, random_seed=0)
    for again in [(X,), (X, y), (holes.dropna(),)]:
        found = br.compute_log_likelihood(idata, *again).log_likelihood["y"]
        np.testing.assert_allclose(found, idata.log_likelihood["y"])
    drawn = br.sample_posterior_predictive(idata, X).posterior_predictive
    np.testing.assert_array_equal(drawn["obs"], idata.observed_data["obs"])


def test_columns_are_matched_by_name(idata, table):
    expected = br.predict(idata, table[["a", "b", "g"]], random_seed=0)
    assert expected.index.equals(table.index)
    messy = table[["y", "g", "b", "a"]].assign(g=table.g + " ", when=pd.Timestamp("2024"), gap=None)
    pd.testing.assert_frame_equal(br.predict(idata, messy, random_seed=0), expected)
    np.testing.assert_array_equal(br.predict(idata, pl.from_pandas(table), random_seed=0), expected)


def test_one_row_alone_has_the_mean_that_it_has_in_a_batch(idata, table):
    expected = br.predict(idata, table)["mean"]["r7"]
    for row in (table.loc[["r7"]], table.loc["r7"], table.loc["r7"].to_dict()):
        assert br.predict(idata, row)["mean"].tolist() == [expected]
    assert br.predict(idata, table[:0]).shape == (0, 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="b"), "no column 'b'"),
        (lambda t: t.assign(g=t.g.mask(t.index == "r3", "z")), "unseen category 'z' in row 'r3'"),
        (lambda t: t.assign(b=t.b.mask(t.index == "r3")), "'b' has a missing .* row 'r3'"),
        (lambda t: t.assign(g=t.g.mask(t.index == "r3")), "'g' has a missing .* row 'r3'"),
        (lambda t: t.assign(a=t.a.astype(str)), "'a' must be numeric"),
        (lambda t: pd.concat([t, t.a], axis=1), "repeated: 'a'"),
        (lambda t: np.zeros((2, 4)), "must be a data frame"),
    ],
)
def test_bad_rows_are_named(idata, table, change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        br.predict(idata, change(table))


def test_matrices_are_matched_by_position(table):
    X = table[["a", "b"]].to_numpy()
    idata = br.fit(X, table.y, random_seed=0)
    expected = br.predict(idata, X, "mean").to_numpy()
    for rows in (
        sparse.csc_array(X),
        X.tolist(),
        table[["a", "b"]],
        {"x1": X[:, 1], "x0": X[:, 0]},
    ):
        np.testing.assert_allclose(br.predict(idata, rows, "mean"), expected)
    np.testing.assert_allclose(br.predict(idata, X[0], "mean"), expected[:1])
    with pytest.raises(ValueError, match="X has 3 columns, but the fit had 2"):
        br.predict(idata, np.ones((5, 3)))
    with pytest.raises(ValueError, match=r"'x1' has a missing .* row 0"):
        br.predict(idata, [[1, np.nan]])
    with pytest.raises(ValueError, match="indexes of X and y differ"):
        br.compute_log_likelihood(idata, table[["a", "b"]], table.y[::-1])


def test_many_rows_never_need_rows_by_draws_in_memory(idata, table):
    many = table.sample(20_000, replace=True, random_state=0)
    tracemalloc.start()
    found = br.predict(idata, many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 20_000 * 4000 / 20
    np.testing.assert_array_equal(found["mean"], br.predict(idata, table)["mean"][many.index])
