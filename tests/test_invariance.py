"""A model's answer does not depend on how it is written."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayesreg as br
from bayesreg._data.inputs import read_inputs

PRIORS = [br.SpikeSlab(), br.SSVS(), br.Normal(), br.Lasso(), br.Horseshoe()]
every_prior = pytest.mark.parametrize("prior", PRIORS, ids=lambda prior: type(prior).__name__)
Z = 5  # standard errors: about one false alarm in 500 runs of this file
pytestmark = pytest.mark.filterwarnings("ignore::bayesreg.DataWarning")


def simulate(seed, n=150):
    """Return a frame with an empty cell, whose weak effects leave the prior much to say."""
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"x": rng.normal(size=n), "z": rng.exponential(size=n)})
    d["g"], d["h"] = rng.choice(list("abc"), n, p=[0.6, 0.3, 0.1]), rng.choice(list("uvw"), n)
    d.loc[(d.g == "c") & (d.h == "w"), "h"] = "v"
    d["w"] = (d.g == "b") + rng.normal(size=n)
    effects = [d.x, d.z, d.x * d.z, d.x**2, d.g == "b", d.h == "v", d.x * (d.g == "b"), d.w]
    d["y"] = sum(rng.normal(0, 0.25) * effect for effect in effects) + rng.normal(size=n)
    return d


PRODUCTS = [p for size in (1, 2, 3) for p in itertools.combinations("xzgh", size)]


@st.composite
def formulas(draw):
    """Draw the terms of a model whose span does not depend on an origin, and two spellings."""
    terms = set()
    for product in draw(st.lists(st.sampled_from(PRODUCTS), min_size=1, max_size=3)):
        terms |= {p for p in PRODUCTS if set(p) <= set(product)}
    terms = sorted(terms, key=PRODUCTS.index)
    power = draw(st.sampled_from([None, "I(x**2)", "I(x * x) + np.power(x, 3)"]))

    def spelling():
        names = {"x": "x", "z": draw(st.sampled_from(["z", "center(z)", "I(3 - 2 * z)"]))}
        for factor, levels in {"g": "abc", "h": "uvw"}.items():
            contrasts = ["Sum", "Helmert", "Poly", *(f"Treatment('{level}')" for level in levels)]
            names[factor] = f"C({factor}, {draw(st.sampled_from(contrasts))})"
        right = [":".join(names[name] for name in term) for term in terms] + ["w"]
        right += [power] if power and ("x",) in terms else []
        start = draw(st.sampled_from(["", "0 + one + ", *["0 + "] * (("g",) in terms)]))
        shifts = {name: draw(st.sampled_from([0, 7.5, -273.15, 2000])) for name in "xz"}
        return "y ~ " + start + " + ".join(right), shifts

    return spelling(), spelling()


def answer(d, spelling, prior, **options):
    """Return the draws of the fitted values of a few rows, and each term's probability."""
    formula, shifts = spelling
    d = d.assign(one=1.0, **{name: d[name] + shift for name, shift in shifts.items()})
    idata = br.fit(formula, d, prior=prior, random_seed=0, **options)
    rows = np.asarray(read_inputs(formula, data=d).data.X)[:8]
    fitted = idata.posterior["beta"].to_numpy() @ rows.T
    fitted += np.asarray(idata.posterior.get("intercept", 0))[..., None]
    table = br.summary(idata).iloc[: rows.shape[1]].assign(term=idata.feature_stats["term"].data)
    pips = table.query("term != 'one'").groupby("term", sort=False).max()
    return fitted, pips.reindex(columns=["pip", "pip_mcse"]).fillna(0).to_numpy().T


def assert_alike(first, second):
    (a, (pip_a, error_a)), (b, (pip_b, error_b)) = first, second
    np.testing.assert_array_less(np.abs(pip_a - pip_b), Z * np.hypot(error_a, error_b) + 1e-3)
    centre = a.mean(axis=(0, 1))
    for power in (1, 2):
        found = [br._native.summarize((x - centre) ** power, ess_mean=True) for x in (a, b)]
        error = np.sqrt(sum(x.sd**2 / x.ess_mean for x in found))
        np.testing.assert_array_less(np.abs(found[0].mean - found[1].mean), Z * error)


@every_prior
@settings(max_examples=8)
@given(formulas(), st.integers(0, 100), st.sampled_from([(), ("w",)]))
def test_origins_contrasts_and_the_intercept_change_nothing(prior, spellings, seed, always):
    d, prior = simulate(seed), type(prior)(always=always)
    assert_alike(*(answer(d, spelling, prior) for spelling in spellings))


@settings(max_examples=25)
@given(formulas(), st.integers(0, 100), st.sampled_from(["strong", "weak", None]), st.booleans())
def test_enumerated_probabilities_are_equal_to_rounding(spellings, seed, heredity, zellner):
    slab = br.Normal(weight=1, diagonal_shrinkage=0 if zellner else None)
    prior = br.SpikeSlab(slab=slab, heredity=heredity)
    first, second = (answer(simulate(seed), s, prior, method="exact") for s in spellings)
    np.testing.assert_allclose(first[1][0], second[1][0], atol=1e-4)
    assert_alike(first, second)


@pytest.mark.parametrize("family", ["student_t", "bernoulli", "negative_binomial"])
@pytest.mark.parametrize("prior", [br.SpikeSlab(), br.Horseshoe(always=["w"])])
def test_so_too_in_the_other_families(prior, family):
    d = simulate(0)
    d["y"] = {"bernoulli": d.y > 0, "negative_binomial": np.exp(d.y).round()}.get(family, d.y)
    plain = "y ~ x * g + w", {"x": 0}
    other = "y ~ 0 + x * C(g, Treatment('c')) + w", {"x": 2000}
    assert_alike(*(answer(d, spelling, prior, family=family) for spelling in (plain, other)))


def test_slopes_within_two_factors_do_not_depend_on_a_baseline():
    spellings = [(f"y ~ g + h + x:g + x:C(h, Treatment('{level}'))", {}) for level in "uw"]
    assert_alike(*(answer(simulate(0), s, br.SpikeSlab(), method="exact") for s in spellings))


@pytest.mark.parametrize("origin", [0, 1e4, 1e9])
def test_a_far_origin_keeps_an_interaction(origin):
    d = simulate(0).assign(t=lambda d: d.h == "u")
    d = d.assign(y=d.y + 2 * d.x * d.t, x=d.x + origin)
    assert br.inclusion(br.fit("y ~ x * t", d, random_seed=0)).min() > 0.999


def test_moments_are_recoded_as_rows_are():
    d, formula = simulate(0).eval("x = x + 2000"), "y ~ x * g + z"
    sources = {"X": formula, "data": d}, {"X": br.Moments.from_data(formula, data=d)}
    rows, moments = (br.inclusion(br.fit(**source, method="exact")) for source in sources)
    np.testing.assert_allclose(rows, moments, atol=1e-8)


def test_a_wide_frame_is_recoded_as_a_tall_one_is(rng):
    d = simulate(0, n=100)
    d = pd.concat([d, pd.DataFrame(rng.normal(size=(100, 2100))).add_prefix("n")], axis=1)
    formula, chances = "y ~ . - one + x:g", dict.fromkeys([*"xzghw", "x:g"], 0.5)
    wide = br.SpikeSlab(inclusion=chances | dict.fromkeys(d.filter(regex="^n"), 0))
    found = answer(d, (formula, {"x": 2000}), wide)
    pips = found[1][:, [*range(5), -1]]
    narrow = answer(d[[*"xzghwy"]], (formula, {}), br.SpikeSlab(inclusion=0.5))
    assert_alike((found[0], pips), narrow)


@every_prior
def test_a_dummy_for_every_level_is_an_intercept(prior):
    d = simulate(0)
    X, y = pd.get_dummies(d[["x", "z", "g"]], dtype=float), 1000 + d.y
    fits = [br.fit(X, y, prior=prior, intercept=given, random_seed=0) for given in (True, False)]
    usual, implied = (br.predict(idata, X, kind="mean") for idata in fits)
    np.testing.assert_allclose(usual, implied, atol=1e-6)


def test_a_redundant_column_costs_its_group_nothing():
    d = simulate(0)
    X, y = pd.get_dummies(d[["x", "g"]], dtype=float), d.y + 0.4 * (d.g == "a")
    slab = br.Normal(weight=1, diagonal_shrinkage=0)
    grouped = br.SpikeSlab(slab=slab, groups=[["g_a", "g_b", "g_c"]])
    found = br.inclusion(br.fit(X, y, prior=grouped))
    expected = br.inclusion(br.fit(d[["x", "g"]], y, prior=br.SpikeSlab(slab=slab)))
    np.testing.assert_allclose(found, expected.iloc[[0, 1, 1, 1]], atol=1e-9)


@pytest.mark.parametrize(
    ("formula", "lower"),
    [
        ("x * z", {"x:z": ["x", "z"]}),
        ("x + z + I(x * z) + I(x / z)", {"I(x * z)": ["x", "z"]}),
        ("x + I(2 * x) + np.log(z)", {}),
        ("x + I((x - 3)**2) + np.square(z)", {"I((x - 3) ** 2)": ["x"]}),
        ("np.log(z) + I(np.log(z)**2) + z", {"I(np.log(z) ** 2)": ["np.log(z)"]}),
        ("0 + g + h + x:C(g)", {"x:C(g)": ["g"]}),
        ("g + g:h", {"g:h": ["g"]}),
        ("bs(x, df=4) * g", {"bs(x, df=4):g": ["bs(x, df=4)", "g"]}),
    ],
)
def test_lower_terms(formula, lower):
    assert read_inputs(f"y ~ {formula}", data=simulate(0)).features.lower == lower


@pytest.mark.parametrize("method", ["mcmc", "exact"])
@pytest.mark.parametrize(("heredity", "fewest"), [("strong", 2), ("weak", 1), (None, 0)])
def test_an_interaction_enters_only_with_the_lower_terms_that_heredity_asks(
    rng, method, heredity, fewest
):
    d = pd.DataFrame(rng.normal(size=(200, 3)), columns=[*"aby"]).eval("y = y + a * b")
    prior = br.SpikeSlab(heredity=heredity)
    idata = br.fit("y ~ a * b", d, prior=prior, method=method, keep="included", random_seed=0)
    included = idata.posterior["included"].to_numpy()
    assert included[..., 2].all()
    assert included[..., :2].sum(axis=-1).min() == fewest
    whole = br.fit("y ~ a * b", d, prior=prior, method=method, random_seed=0)
    np.testing.assert_array_equal(idata.posterior["beta"], whole.posterior["beta"])


def test_forcing_an_interaction_forces_its_lower_terms():
    prior = br.SpikeSlab(always=["x:g"])
    stats = br.fit("y ~ x * g + z", simulate(0), prior=prior).feature_stats
    assert set(stats["term"].data[stats["prior_pip"].data == 1]) == {"x", "g", "x:g"}


def test_a_term_that_adds_nothing_is_named():
    d = simulate(0).assign(t=lambda d: 1.0 * (d.x > 0))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        pip = br.inclusion(br.fit("y ~ t + I(t**2)", d))
    assert pip["I(t ** 2)"] == 0
    assert any("add nothing" in str(warning.message) for warning in caught)


def test_heredity_is_checked():
    with pytest.raises(ValueError, match="heredity must be"):
        br.fit("y ~ x * z", simulate(0), prior=br.SpikeSlab(heredity="some"))
    cycle = br.SpikeSlab(groups=[["x", "z:w"], ["z", "x:g"]])
    with pytest.raises(ValueError, match="each of two groups"):
        br.fit("y ~ x * g + z * w", simulate(0), prior=cycle)
