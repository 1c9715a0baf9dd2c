"""The ways to name groups, and what a result with varying effects can do."""

import arviz as az
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats

import bayesreg as br

pytestmark = pytest.mark.arviz
QUICK = {"draws": 300, "random_seed": 0}


def partitioned(frame, count):
    return pytest.importorskip("dask.dataframe").from_pandas(frame, count)


@pytest.fixture(scope="module")
def d():
    rng, rows = np.random.default_rng(1), np.arange(120)
    table = pd.DataFrame({"a": rng.normal(size=120), "b": rng.normal(size=120)})
    table = table.assign(g=np.array(list("pqrstuvw"))[rows % 8], h=rows // 40)
    effects = 3 * np.sin(rows % 8) + np.cos(rows % 8) * table.a
    return table.assign(y=2 * table.a + effects + rng.normal(size=120) / 2)


@pytest.fixture(scope="module")
def idata(d):
    return br.fit("y ~ a + b + (1 + a | g)", d, log_likelihood=True, random_seed=0)


def test_every_way_to_name_groups_gives_one_fit(d, idata):
    X, d = d[["a", "b"]].to_numpy(), d.drop(columns="h")
    for other in [
        br.fit("y ~ (a|g) + .", d, random_seed=0),
        br.fit("y ~ . + (a | `g`)", pl.from_pandas(d.assign(g=d.g + " ")), random_seed=0),
        br.fit(d, "y", varying=br.Varying("g", "a"), random_seed=0),
        br.fit(d, "y", varying=[br.Varying(d.g, ["a"])], random_seed=0),
        br.fit(X, d.y, varying=br.Varying(list(d.g), [0]), random_seed=0),
    ]:
        np.testing.assert_allclose(br.varying_effects(other), br.varying_effects(idata), rtol=1e-6)


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("(a || g)", ["1|g", "a|g"]),
        ("(1 | h/g) - 1", ["1|h", "1|h:g"]),
        ("(1 | g) + (0 + I(a / 2) | g)", ["1|g", "I(a \N{DIVISION SLASH} 2)|g"]),
        ("(C(h) | g)", ["1|g", "C(h)[T.1]|g", "C(h)[T.2]|g"]),
        ("I((a > 0) | (b > 0)) + (1 | g:h)", ["1|g:h"]),
    ],
)
def test_formulas_survive_saving(d, terms, names, tmp_path):
    result = br.fit(f"y ~ a + {terms}", d, **QUICK)
    assert list(br.varying_effects(result).index.unique("effect")) == names
    result.to_netcdf(str(tmp_path / "fit.nc"))
    saved, new = az.from_netcdf(str(tmp_path / "fit.nc")), pd.concat([d[:5], d[:2].assign(g="new")])
    pd.testing.assert_frame_equal(br.predict(saved, new, "mean"), br.predict(result, new, "mean"))


def test_a_known_group_has_its_own_effects(d, idata):
    draws = az.extract(idata)
    own = draws.sel(g__factor_dim="r")
    eta = (
        own["intercept"] + own["1|g"] + d.a[2] * own["a|g"] + own["beta"].T.data @ [d.a[2], d.b[2]]
    )
    expected = [eta.mean(), *np.quantile(eta, [0.025, 0.975])]
    np.testing.assert_allclose(br.predict(idata, d, "mean").loc[2], expected)
    density = stats.norm.logpdf(d.y[2], eta, draws["sigma"])
    for result in (idata, br.compute_log_likelihood(idata, d)):
        np.testing.assert_allclose(result.log_likelihood["y"][..., 2].data.ravel(), density)
    row = br.varying_effects(idata, 0.5).loc["a|g", "r"]
    np.testing.assert_allclose(row, [own["a|g"].mean(), *np.quantile(own["a|g"], [0.25, 0.75])])


def test_a_new_group_is_drawn_from_the_distribution_of_groups(idata):
    new = pd.DataFrame({"a": 2.0, "b": 0.0, "g": ["new", "new", "other"]})
    y = br.sample_posterior_predictive(idata, new, 0).posterior_predictive["y"]
    p = idata.posterior
    s, t = p["1|g_sigma"], 2 * p["a|g_sigma"]
    variance = s**2 + t**2 + 2 * p["1,a|g_corr"] * s * t + p["sigma"] ** 2
    centre = p["intercept"] + 2 * p["beta"][..., 0]
    z = ((y - centre) / np.sqrt(variance)).data.reshape(-1, 3)
    assert stats.kstest(z[:, 0], "norm").pvalue > 1e-4
    assert np.corrcoef(z.T)[0, 1] > 0.9
    assert abs(np.corrcoef(z.T)[0, 2]) < 4.5 / np.sqrt(len(z))
    np.testing.assert_allclose(br.predict(idata, new)["mean"], centre.mean())


def test_batches_predict_alike(d, idata):
    new = d.assign(g=d.g.replace({"p": "new"}))
    parts = br.predict(idata, partitioned(new, 3), "mean")
    np.testing.assert_allclose(parts, br.predict(idata, new, "mean"))


def test_labels_that_are_no_column(d):
    X = sparse.csr_array(d[["a", "b"]].to_numpy())
    result = br.fit(X, d.y, varying=[br.Varying(d.g.to_numpy(), ["x0"]), d.h], **QUICK)
    own = br.predict(result, X, "mean")
    for varying in ([d.g[:5], d.h[:5]], {"h": d.h[:5].astype(str), "group": d.g[:5]}):
        np.testing.assert_allclose(br.predict(result, X[:5], "mean", varying=varying), own[:5])
    with pytest.raises(ValueError, match=r"vary by 'group'. Pass varying="):
        br.predict(result, X[:5])
    line = br.plot_predictive(result, X).lines[0]
    np.testing.assert_allclose(line.get_ydata(), np.sort(own["mean"]))


def test_derived_labels_are_not_taken_for_the_column_of_their_name(d):
    result = br.fit("y ~ a", d, varying=d.g.str.upper(), **QUICK)
    with pytest.raises(ValueError, match="Pass varying="):
        br.predict(result, d[:5])


def test_rows_without_a_group_are_gaps(d):
    gappy = d.assign(g=d.g.mask(d.index == 3, " "), b=d.b.mask(d.index == 7))
    with pytest.raises(ValueError, match=r"'g'.*row 3"):
        br.fit("y ~ a + (1 | g)", gappy)
    with pytest.warns(br.DataWarning, match="Dropped 2 of 120"):
        dropped = br.fit("y ~ a + (b | g)", gappy, missing="drop", **QUICK)
    clean = br.fit("y ~ a + (b | g)", d.drop([3, 7]), **QUICK)
    pd.testing.assert_frame_equal(br.summary(dropped), br.summary(clean))
    assert br.compute_log_likelihood(dropped, gappy).log_likelihood.sizes["obs"] == 118


def test_groups_that_swamp_the_noise_are_pointed_out(d):
    with pytest.warns(br.DataWarning, match="groups differ by"):
        br.fit("y ~ a + (1 | h)", d.assign(y=d.y + 1e8 * d.h), **QUICK)


def test_a_misspelt_group_is_pointed_out(d, idata):
    with pytest.warns(br.DataWarning, match="'P' is taken for a new group.*had 'p'"):
        br.predict(idata, d[:1].assign(g="P"))


def test_a_covariance_is_matched_by_label_and_predicts_relatives(d):
    names = [*"pqrstuvw", "twin"]
    kinship = pd.DataFrame(np.eye(9), names, names)
    kinship.loc["r", "twin"] = kinship.loc["twin", "r"] = 1
    varying = br.Varying("g", covariance=kinship.iloc[::-1, np.roll(range(9), 4)])
    effects = br.varying_effects(br.fit("y ~ a", d, varying=varying, **QUICK)).loc["1|g"]
    assert effects.loc["r", "lower"] > 0
    np.testing.assert_allclose(effects.loc["twin"], effects.loc["r"], atol=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: br.fit("y ~ a + (1 | gg)", d), "no column 'gg'"),
        (lambda d: br.fit("y ~ a + (1 | C(g))", d), "named by columns"),
        (lambda d: br.fit("y ~ a * (1 | g)", d), "term of its own"),
        (lambda d: br.fit("y ~ a + (1 | g) + (a | g)", d), "varies twice"),
        (lambda d: br.fit("y ~ a + (1 | g)", d, method="exact"), "with varying effects"),
        (lambda d: br.fit("y ~ a + (1 | b)", d), "level of its own"),
        (lambda d: br.fit("y ~ a + (1 | g)", d.assign(g="p")), "at least 2 levels"),
        (lambda d: br.fit("y ~ a + (b | g)", d.assign(b=3)), "adds nothing"),
        (lambda d: br.fit("y ~ a + (1 | h)", d.assign(h=d.h + 2**60)), "too long"),
        (lambda d: br.fit("y ~ a", d, varying=d.g.mask(d.index == 0, "P")), "both 'P' and 'p'"),
        (lambda d: br.fit("y ~ a", d, varying=d.g[::-1]), "indexes of X and"),
        (lambda d: br.fit("y ~ a", d, varying=list(d.h[:7])), "no column|lengths must match"),
        (lambda d: br.fit("y ~ a", d, varying=br.Varying("g", d.a)), "slopes must list columns"),
        (lambda d: br.fit("y ~ a", d[::-1], varying=br.Varying("g", (), np.eye(8))), "no labels"),
        (lambda d: br.fit("y ~ a", d, varying=br.Varying("h", (), 2 - np.eye(3))), "semi-definite"),
        (lambda d: br.fit("y ~ a + (1 | h)", partitioned(d, 2)), "every row"),
        (lambda d: br.Moments.from_data("y ~ a + (1 | g)", data=d), "every row"),
        (lambda d: br.lasso_map("y ~ a + (1 | g)", d, 1.0), "no varying effects"),
        (lambda d: br.varying_effects(br.fit("y ~ a", d)), "no varying effects"),
        (lambda d: br.predict(br.fit("y ~ a", d), d, varying="g"), "groupings"),
    ],
)
def test_refusals(d, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(d)
