"""top_models, select and credible_sets."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse, special

import bayesreg as br
from bayesreg import _result


def result_of(included, terms=None, forced=(), blocks=None):
    """A result with these draws of the features 0, 1, …, which are correlated within blocks."""
    included = np.asarray(included, np.int8)[np.newaxis]
    p = included.shape[2]
    stats = {
        "term": np.arange(p) if terms is None else np.array(terms),
        "pip": included.mean(axis=(0, 1)),
        "prior_pip": np.where(np.isin(np.arange(p), forced), 1, 0.2),
    }
    blocks = np.arange(p) if blocks is None else np.array(blocks)
    first, second = np.nonzero(np.triu(blocks[:, None] == blocks, 1))
    pairs = _result.dataset({"first": (("pair",), first), "second": (("pair",), second)}, {})
    posterior = {"beta": included * 1.0, "included": included}
    return _result.assemble(posterior, stats, range(p), {}, extra={"correlated": pairs})


def with_pips(pips, **options):
    return result_of(np.arange(100)[:, np.newaxis] < np.round(100 * np.array(pips)), **options)


def test_top_models_counts_whole_models():
    idata = result_of([[1, 1, 0]] * 5 + [[0, 0, 0]] * 3 + [[1, 1, 1]] * 2, terms=["g", "g", "z"])
    table = br.top_models(idata)
    assert table["features"].tolist() == [(0, 1), (), (0, 1, 2)]
    assert table["probability"].tolist() == [0.5, 0.3, 0.2]
    assert len(br.top_models(idata, k=2)) == 2


@pytest.mark.parametrize(
    ("fdr", "expected"),
    [
        (None, [0, 1, 3]),
        (0, []),
        (0.02, [1]),
        (0.06, [1, 3]),
        (0.2, [0, 1, 3]),
        (0.9, [0, 1, 2, 3]),
    ],
)
def test_select_takes_the_largest_set_within_the_rate(fdr, expected):
    assert br.select(with_pips([0.6, 0.99, 0.2, 0.9, 0]), fdr=fdr) == expected


def test_neither_a_groups_width_nor_forced_terms_dilute_the_rate():
    pips = [1, 1, 1, 0.7]
    assert br.select(with_pips(pips), fdr=0.1) == [0, 1, 2, 3]
    assert br.select(with_pips(pips, terms=["g", "g", "g", "z"]), fdr=0.1) == [0, 1, 2]
    assert br.select(with_pips(pips, forced=[0, 1, 2]), fdr=0.1) == [0, 1, 2]


@pytest.mark.parametrize("size", [2, 5, 20, 50])
def test_sets_are_the_blocks_that_take_turns(rng, size):
    included = rng.random((4000, 3 * size + 300)) < 0.01
    for block in range(3):
        included[np.arange(4000), block * size + rng.integers(size, size=4000)] = True
    table = br.credible_sets(result_of(included, blocks=np.arange(3 * size + 300) // size))
    blocks = [{feature // size for feature in features} for features in table["features"]]
    assert sorted(map(sorted, blocks)) == [[0], [1], [2]]
    for features, probability in table.itertuples(index=False):
        assert probability == included[:, list(features)].any(axis=1).mean() >= 0.95
        assert included[:, list(features)].sum(axis=1).mean() < 1.6


@pytest.mark.parametrize("pips", [[0.9, 0.8, 0.7], [0.3] * 40, [0.93] + [0.002] * 2000])
def test_unrelated_features_make_no_set_though_one_is_surely_in(rng, pips):
    included = rng.random((4000, len(pips))) < pips
    assert included.any(axis=1).mean() > 0.95
    table = br.credible_sets(result_of(included))
    assert table.empty
    assert list(table.columns) == ["features", "probability"]


def test_sets_keep_groups_whole_and_leave_out_forced_terms():
    draws = [[1, 1, 1, 0, 1]] * 60 + [[1, 0, 0, 1, 1]] * 40
    idata = result_of(draws, terms=["a", "g", "g", "b", "c"], forced=[0], blocks=[0, 1, 2, 2, 3])
    assert br.credible_sets(idata)["features"].tolist() == [(4,), (1, 2, 3)]


@pytest.mark.parametrize("prior", [br.SpikeSlab(), br.SSVS()], ids=["SpikeSlab", "SSVS"])
def test_sets_find_near_copies_that_the_median_model_misses(rng, prior):
    X = np.repeat(rng.normal(size=(200, 10)), 6, axis=1) + 0.005 * rng.normal(size=(200, 60))
    y = X[:, 0] - X[:, 18] + X[:, 42] + rng.normal(size=200)
    idata = br.fit(X, y, prior=prior, random_seed=0)
    assert br.select(idata) == []
    sets = br.credible_sets(idata)["features"]
    assert sorted(sorted({int(name[1:]) // 6 for name in s}) for s in sets) == [[0], [3], [7]]


def test_every_two_members_are_correlated():
    turns = np.eye(3)[np.arange(99) % 3]
    assert br.credible_sets(result_of(turns, blocks=[0, 0, 0]))["features"].tolist() == [(0, 1, 2)]
    chain = result_of(turns, blocks=[0, 0, 0])
    chain = _result.with_groups(chain, correlated=chain.correlated.isel(pair=[0, 1]))
    assert br.credible_sets(chain).empty


@pytest.mark.parametrize("form", ["dense", "sparse", "moments"])
def test_a_result_knows_which_doubtful_columns_are_correlated(rng, form):
    X = rng.normal(size=(1500, 5)) + 9
    X[:, 3], X[:, 4] = X[:, 3] - 2 * X[:, 0], X[:, 4] + 0.3 * X[:, 1]
    y = rng.normal(size=1500)
    given = {
        "dense": (X, y),
        "sparse": (sparse.csr_array(X), y),
        "moments": (br.Moments.from_data(X, y),),
    }
    pairs = br.fit(*given[form], prior=br.SpikeSlab(inclusion=0.5), random_seed=0).correlated
    assert (pairs["first"].values.tolist(), pairs["second"].values.tolist()) == ([0], [3])


def test_enumerated_models_have_their_exact_probabilities(rng):
    n, X = 30, rng.normal(size=(30, 15))
    X[:, 1], y = 1, X[:, 0] + X[:, 5] / 2 + rng.normal(size=30)
    slab = br.Normal(weight=1, diagonal_shrinkage=0)
    prior = br.SpikeSlab(inclusion=0.5, slab=slab, always=[2], groups=[[3, 14]])
    with pytest.warns(br.DataWarning, match="constant"):
        found = br.top_models(br.fit(X, y, prior=prior, method="exact", draws=1), k=2000)

    X, y, terms = X - X.mean(axis=0), y - y.mean(), [[0], [3, 14], *([j] for j in range(4, 14))]
    evidence = {}
    for choice in product(*([[], term] for term in terms)):
        columns = sorted([2, *(j for term in choice for j in term)])
        unexplained = np.linalg.lstsq(X[:, columns], y)[1][0] / (y @ y)
        evidence[tuple(f"x{j}" for j in columns)] = (  # of Zellner's prior, with g = n
            (n - 1 - len(columns)) * np.log1p(n) - (n - 1) * np.log1p(n * unexplained)
        ) / 2
    best = sorted(evidence, key=evidence.get, reverse=True)[:1000]
    assert found["features"].tolist() == best
    expected = np.array([evidence[model] for model in best]) - special.logsumexp(
        [*evidence.values()]
    )
    np.testing.assert_allclose(found["probability"], np.exp(expected), rtol=1e-8)


def test_bad_arguments_name_their_cause():
    idata = with_pips([0.5])
    with pytest.raises(ValueError, match="fdr must be"):
        br.select(idata, fdr=5)
    with pytest.raises(ValueError, match="k must be"):
        br.top_models(idata, k=0)
    with pytest.raises(ValueError, match="prob must lie"):
        br.credible_sets(idata, prob=float("nan"))


def test_rare_columns_share_a_set_only_if_they_are_correlated(rng):
    X = 1.0 * (rng.random((20_000, 60)) < 0.0005)
    X[:, 1] = X[:, 0]
    X[np.flatnonzero(X[:, 0])[0], 1] = 0
    y = rng.normal(size=20_000) + 2 * X[:, 0] + X[:, 2:20].sum(axis=1)
    sources = (X, y), (sparse.csr_array(X), y), (br.Moments.from_data(X, y),)
    for idata in (br.fit(*source, random_seed=0) for source in sources):
        assert [list(idata.correlated[end].data) for end in ("first", "second")] == [[0], [1]]
        assert all(
            len(found) == 1 or found == ("x0", "x1") for found in br.credible_sets(idata).features
        )


@pytest.mark.parametrize("copies", [150, 700])
def test_a_large_block_of_near_copies_is_one_set(rng, copies):
    causal = rng.binomial(2, 0.3, (500, 1))
    X = np.c_[causal + 0.005 * rng.normal(size=(500, copies)), rng.binomial(2, 0.3, (500, 100))]
    idata = br.fit(X, causal[:, 0] + rng.normal(size=500), random_seed=0)
    (features,) = br.credible_sets(idata).features
    assert copies / 2 < len(features)
    assert set(features) <= {f"x{j}" for j in range(copies)}
