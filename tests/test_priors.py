"""Priors name columns as users do, and reach the core as indices."""

import numpy as np
import pandas as pd
import pytest

import bayesreg as br
from bayesreg._features import Features

FEATURES = Features(["a", "g[T.u]", "g[T.v]", "b", "c"], ["a", "g", "g", "b", "c"])


@pytest.mark.parametrize(
    ("prior", "expected"),
    [
        (br.SpikeSlab(), {"groups": None, "always": None, "slab": None, "heredity": "strong"}),
        (br.Horseshoe(always=["c", "g"]), {"always": [1, 2, 4]}),
        (br.SpikeSlab(always="g"), {"always": [1, 2]}),
        (br.SSVS(always=["g[T.u]", np.int64(4)]), {"always": [1, 4]}),
        (br.SpikeSlab(groups=[["c", "g[T.v]"], [0, "b"]]), {"groups": [[0, 3], [1, 2, 4]]}),
        (
            br.SpikeSlab(inclusion={"c": 1, "g": 0.2, "a": 0, 3: 0.5}),
            {"inclusion": [0, 0.2, 0.2, 0.5, 1]},
        ),
        (br.Normal(mean=pd.Series({"c": 2, "a": 1})), {"mean": [1, 0, 0, 0, 2]}),
        (br.Normal(weight=br.Gamma(1, 2)), {"weight_prior": {"shape": 1, "rate": 2}}),
    ],
)
def test_names_become_indices(prior, expected):
    spec = prior.spec(FEATURES)
    assert {key: spec.get(key) for key in expected} == expected


def test_a_precision_frame_is_matched_by_name():
    precision = np.arange(25.0).reshape(5, 5)
    shuffled = pd.DataFrame(precision, FEATURES.names, FEATURES.names).iloc[::-1, [2, 0, 1, 4, 3]]
    assert br.Normal(precision=shuffled).spec(FEATURES)["precision"] == list(range(25))


def test_integer_names_are_never_read_as_positions():
    features = Features([2, 0, 7], [2, 0, 7])
    assert br.SpikeSlab(always=[0]).spec(features)["always"] == [1]
    with pytest.raises(ValueError, match="not a column"):
        br.SpikeSlab(always=[1]).spec(features)


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        (br.SpikeSlab(always=["z"]), "always names 'z'"),
        (br.SpikeSlab(always=[True, False]), "names or positions"),
        (br.SpikeSlab(groups=["x0", "x1"]), "lists of columns"),
        (br.SpikeSlab(groups=[[0, 1], [1, 2]]), "two groups"),
        (br.SpikeSlab(inclusion={"x0": 0.5}), "no value for 'x1', 'x2'"),
        (br.SpikeSlab(inclusion=[0.5, 0.5]), "there are 3 columns"),
        (br.SpikeSlab(inclusion=1.5), "inclusion"),
        (br.SpikeSlab(slab=br.Lasso()), "slab must be a Normal"),
        (br.SSVS(spike_ratio=-1), "spike_ratio"),
        (br.Normal(weight=0), "weight"),
        (br.Normal(weight=np.nan), "weight must be finite"),
        (br.Normal(diagonal_shrinkage=2), "diagonal_shrinkage"),
        (br.Lasso(penalty="high"), "penalty must be a number"),
        (br.Lasso(shape=0), "shape"),
        (br.Horseshoe(global_scale=0), "global_scale"),
    ],
)
def test_impossible_arguments_are_named(rng, prior, message):
    with pytest.raises((ValueError, TypeError), match=message):
        br.fit(rng.normal(size=(20, 3)), rng.normal(size=20), prior=prior)
