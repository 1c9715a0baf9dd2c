"""Published and independently computed posteriors, within Monte Carlo error."""

import json

import numpy as np
import pytest

import bayesreg as br
from bayesreg import _native

DRAWS = 5000
Z = 4.5  # standard errors: about one false alarm in 300 runs of this whole file
G_PRIOR = br.Normal(weight=1, diagonal_shrinkage=0)
WAVES = {"intercept": False, "noise": br.Noise()}
HALF = {"inclusion": 0.5, "slab": br.Normal(weight=1)}
EITHER = ("mcmc", "exact")

# In the order of the reference file: the arguments of each case, and the methods that apply.
COMPUTED = [
    ({"prior": br.Normal(weight=1, diagonal_shrinkage=0.5), **WAVES}, EITHER),
    ({"prior": br.SpikeSlab(**HALF), **WAVES}, EITHER),
    ({"prior": br.SSVS(**HALF), **WAVES}, EITHER),
    ({"prior": br.SpikeSlab(slab=br.Normal())}, ("auto", "mcmc")),
    ({"prior": br.Normal(weight=br.Gamma(0.5, 1 / 20))}, ("auto",)),
    ({"prior": br.SSVS(slab=br.Normal())}, ("auto",)),
    ({"prior": br.SpikeSlab(inclusion=0.5, slab=G_PRIOR)}, EITHER),
    ({"prior": br.Horseshoe(global_scale=1)}, ("auto",)),
    ({"prior": br.Horseshoe(global_scale=1)}, ("auto",)),
    ({"prior": br.Lasso(shape=1, rate=1.78, standardize=False)}, ("auto",)),
]


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference.json").read_text())


def assert_mean(draws, expected, reference_size=np.inf):
    """The reference has six digits, and a Monte Carlo error of its own if it was sampled."""
    found = _native.summarize(draws, ess_mean=True)
    error = found.sd * np.sqrt(1 / found.ess_mean + 1 / reference_size)
    np.testing.assert_array_less(np.abs(found.mean - expected), Z * error + 1e-5 * np.abs(expected))


def assert_inclusion(idata, expected, method, slack):
    """Averages over every sweep are at least as precise as the stored indicators."""
    expected = np.asarray(expected)
    ess = _native.summarize(idata.posterior["included"].to_numpy(), ess_mean=True).ess_mean
    error = Z * np.sqrt(expected * (1 - expected) / ess)
    stored = idata.posterior["included"].mean(["chain", "draw"])
    np.testing.assert_array_less(np.abs(stored - expected), error + slack)
    tolerance = slack + (0 if method == "exact" else error)
    np.testing.assert_array_less(np.abs(br.inclusion(idata) - expected), tolerance)


def test_every_case_is_covered(reference):
    assert (len(reference["computed"]), len(reference["published"])) == (len(COMPUTED), 2)


@pytest.mark.parametrize(
    ("number", "method"), [(k, m) for k, (_, methods) in enumerate(COMPUTED) for m in methods]
)
def test_computed(reference, dataset, number, method):
    case, arguments = reference["computed"][number], COMPUTED[number][0]
    idata = br.fit(*dataset(case["data"]), **arguments, method=method, draws=DRAWS, random_seed=0)
    size = float(case["method"].split()[-1]) if "effective size" in case["method"] else np.inf
    beta = idata.posterior["beta"].to_numpy()
    assert_mean(beta, case["mean"], size)
    assert_mean((beta - case["mean"]) ** 2, np.square(case["sd"]), size)
    assert_mean(idata.posterior["sigma"].to_numpy() ** 2, case["mean_sigma_squared"], size)
    if "included" in idata.posterior:
        assert_inclusion(idata, case["pip"], method, slack=1e-6)


@pytest.mark.parametrize("method", EITHER)
def test_growth_as_enumerated_by_bms(reference, dataset, method):
    X, y = dataset("growth.csv")
    pip = reference["published"][0]["pip"]
    always = [name for name in X if name not in pip]
    prior = br.SpikeSlab(inclusion=br.Beta(1, 13), slab=G_PRIOR, always=always)
    idata = br.fit(X, y, prior=prior, method=method, draws=DRAWS, random_seed=0)
    assert_inclusion(idata, [pip.get(name, 1) for name in X], method, slack=1e-6)


def test_crime_under_zellner_siow_as_approximated_by_bas(reference, dataset):
    X, y = dataset("uscrime.csv")
    slab = br.Normal(weight=br.Gamma(0.5, 0.5), diagonal_shrinkage=0)
    idata = br.fit(X, y, prior=br.SpikeSlab(inclusion=0.5, slab=slab), draws=DRAWS, random_seed=0)
    pip = reference["published"][1]["pip"]
    assert_inclusion(idata, [pip[name] for name in X], "mcmc", slack=0.007)
