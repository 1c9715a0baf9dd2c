"""top_models, select and credible_sets."""

import numpy as np
import pytest

import bayesreg as br
from bayesreg import _result


def result_of(included, terms=None, forced=()):
    """A result with these draws (draw, feature), whose features are named 0, 1, …"""
    included = np.asarray(included, np.int8)[np.newaxis]
    p = included.shape[2]
    stats = {
        "term": np.arange(p) if terms is None else np.array(terms),
        "pip": included.mean(axis=(0, 1)),
        "prior_pip": np.where(np.isin(np.arange(p), forced), 1, 0.2),
    }
    return _result.assemble({"beta": included * 1.0, "included": included}, stats, range(p), {})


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
    table = br.credible_sets(result_of(included))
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
    idata = result_of(draws, terms=["a", "g", "g", "b", "c"], forced=[0])
    assert br.credible_sets(idata)["features"].tolist() == [(4,), (1, 2, 3)]


@pytest.mark.parametrize("prior", [br.SpikeSlab(), br.SSVS()], ids=["SpikeSlab", "SSVS"])
def test_sets_find_near_copies_that_the_median_model_misses(rng, prior):
    X = np.repeat(rng.normal(size=(200, 10)), 6, axis=1) + 0.005 * rng.normal(size=(200, 60))
    y = X[:, 0] - X[:, 18] + X[:, 42] + rng.normal(size=200)
    idata = br.fit(X, y, prior=prior, random_seed=0)
    assert br.select(idata) == []
    sets = br.credible_sets(idata)["features"]
    assert sorted(sorted({int(name[1:]) // 6 for name in s}) for s in sets) == [[0], [3], [7]]


def test_bad_arguments_name_their_cause():
    idata = with_pips([0.5])
    with pytest.raises(ValueError, match="fdr must be"):
        br.select(idata, fdr=5)
    with pytest.raises(ValueError, match="k must be"):
        br.top_models(idata, k=0)
    with pytest.raises(ValueError, match="prob must lie"):
        br.credible_sets(idata, prob=float("nan"))
