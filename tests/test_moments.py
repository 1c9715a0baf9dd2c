"""Moments merge to those of all the rows, and fit as the rows do."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from same_fits import EXACT, assert_same_draws, assert_same_posterior

import bayesreg as br


@pytest.fixture
def frame(rng):
    n = 120
    frame = pd.DataFrame({"price": rng.normal(size=n), "time": 1e9 + rng.integers(100, size=n)})
    frame["region"] = pd.Categorical(np.repeat(["north", "east", "south"], n // 3))
    frame["w"] = rng.exponential(size=n) * (rng.random(n) > 0.1)
    frame["sales"] = 2 * frame.price + (frame.region == "east") + rng.normal(size=n)
    return frame


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("formula", ["sales ~ price + region", "sales ~ price * C(region)"])
def test_parts_that_lack_categories_sum_to_the_whole(frame, formula, intercept):
    options = {"weights": "w", "intercept": intercept}
    parts = [frame[:0], frame[:1], frame[1:50], frame[50:50], frame[50:]]
    total = sum(br.Moments.from_data(formula, data=part, **options) for part in parts)
    total = pickle.loads(pickle.dumps(total))
    assert total.rows == (frame.w > 0).sum()
    merged, whole = br.fit(total, **EXACT), br.fit(formula, data=frame, **options, **EXACT)
    assert_same_draws(merged, whole)
    predicted = (br.predict(fit, frame, kind="mean") for fit in (merged, whole))
    pd.testing.assert_frame_equal(*predicted)


@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, scipy.sparse.csr_array])
def test_a_column_near_1e9_loses_nothing(frame, convert):
    X, y = frame[["price", "time"]].to_numpy(), frame.sales.to_numpy()
    total = br.Moments.from_data(convert(X[:70]), y[:70]) + br.Moments.from_data(X[70:], y[70:])
    far, near = br.fit(total, **EXACT).posterior, br.fit(X - [0, 1e9], y, **EXACT).posterior
    np.testing.assert_allclose(far["beta"], near["beta"], atol=1e-8)
    np.testing.assert_allclose(far["sigma"], near["sigma"], rtol=1e-8)


@pytest.mark.parametrize("prior", [br.SpikeSlab, br.SSVS, br.Horseshoe, br.Lasso, br.Normal])
def test_every_prior_fits_moments(frame, prior):
    X = frame.drop(columns="w")
    moments = br.Moments.from_data(X, "sales")
    assert_same_posterior(
        br.fit(moments, prior=prior(), random_seed=1),
        br.fit(X, "sales", prior=prior(), random_seed=2),
    )


def test_an_offset_is_subtracted_and_still_needed_to_predict(frame):
    X, offset = frame[["price"]], frame.w.to_numpy()
    fit = br.fit(br.Moments.from_data(X, frame.sales, offset=offset), **EXACT)
    assert_same_draws(fit, br.fit(X, frame.sales - offset, **EXACT))
    with pytest.raises((TypeError, ValueError), match="offset"):
        br.predict(fit, X)


def test_dropped_rows_are_counted_once(frame):
    frame.loc[[3, 100], "price"] = np.nan
    with pytest.raises(ValueError, match=r"'price'.* row 3"):
        br.Moments.from_data(frame, "sales")
    parts = [
        br.Moments.from_data(part, "sales", missing="drop") for part in (frame[:60], frame[60:])
    ]
    with pytest.warns(br.DataWarning, match="Dropped 2 rows"):
        assert_same_draws(br.fit(sum(parts), **EXACT), br.fit(frame.dropna(), "sales", **EXACT))


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("sales ~ price + w", "sales ~ w + price", "another order"),
        ("sales ~ price", "sales ~ price + w", "different columns"),
        ("sales ~ price", "w ~ price", "different responses"),
        ("sales ~ scale(price)", "sales ~ scale(price)", "learns from the rows"),
        ("sales ~ region", "sales ~ region", "CategoricalDtype"),
    ],
)
def test_unlike_parts_do_not_merge(frame, first, second, message):
    frame["region"] = frame.region.astype(str)
    a = br.Moments.from_data(first, data=frame[:60])
    b = br.Moments.from_data(second, data=frame[60:])
    with pytest.raises(ValueError, match=message):
        a + b


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "student_t"}, "gaussian"),
        ({"y": np.ones(120)}, "from_data"),
        ({"weights": np.ones(120)}, "from_data"),
        ({"log_likelihood": True}, "rows in memory"),
        ({"intercept": False}, "intercept=False"),
    ],
)
def test_what_moments_cannot_serve_is_refused(frame, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        br.fit(br.Moments.from_data(frame, "sales"), **options)


def test_empty_constant_and_too_wide_moments_are_refused(frame):
    with pytest.raises(ValueError, match="no complete rows"):
        br.fit(br.Moments.from_data(frame[:0], "sales"))
    with pytest.raises(ValueError, match="constant"):
        br.fit(br.Moments.from_data(frame.assign(sales=0.1), "sales"))
    with pytest.raises(ValueError, match="20,000 columns"):
        br.Moments.from_data(np.ones((2, 20_001)), np.ones(2))
