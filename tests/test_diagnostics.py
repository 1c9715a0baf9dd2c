"""The core's diagnostics against ArviZ's."""

import arviz as az
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from bayesreg import _native

pytestmark = pytest.mark.arviz


def autoregression(rng, shape, rho):
    return lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=shape), axis=1)


def columns(shape):
    """Draws of every kind that takes its own route through the core."""
    rng = np.random.default_rng(shape)
    slow, noise = autoregression(rng, shape, 0.95), rng.normal(size=shape)
    rare = np.zeros(shape)
    rare[0, 1:3] = 1.5, -2.0
    return {
        "independent": noise,
        "slow": slow,
        "antithetic": autoregression(rng, shape, -0.8),
        "drifting": noise.cumsum(axis=1),
        "apart": noise + 3 * np.arange(shape[0])[:, None],
        "unequal spreads": noise * (1 + 3 * np.arange(shape[0])[:, None]),
        "heavy tails": noise * np.exp(12 * slow),
        "far from zero": 1e9 + slow,
        "counts": np.round(2 * slow),
        "rounded": np.round(noise, 1) + 0.25,
        "mostly zero": noise * (slow > np.quantile(slow, 0.93)),
        "half zero": (2 + noise) * (slow > np.quantile(slow, 0.45)),
        "rarely zero": (noise - 9) * (slow < np.quantile(slow, 0.99)),
        "two draws": rare,
    }


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("shape", [(4, 1000), (3, 101), (2, 9), (1, 400), (2, 3001)], ids=str)
def test_every_statistic_agrees_with_arviz(shape):
    kinds = columns(shape)
    draws = np.stack(list(kinds.values()), axis=-1)
    ours = _native.summarize(draws, prob=0.9, ess_tail=True, ess_mean=True)
    tails = {} if az.__version__.startswith("0.") else {"prob": (0.05, 0.95)}
    for j, (kind, x) in enumerate(kinds.items()):
        low, high = az.hdi(x.ravel(), 0.9)
        theirs = _native.Summary(
            mean=x.mean(),
            sd=x.std(ddof=1),
            hdi_low=low,
            hdi_high=high,
            r_hat=az.rhat(x) if shape[0] > 1 else np.nan,
            ess_bulk=az.ess(x, method="bulk"),
            ess_tail=az.ess(x, method="tail", **tails),
            # ArviZ 0.2x loses the variance of draws that are far from zero.
            ess_mean=az.ess(x - x.mean(), method="mean"),
        )
        for name, expected in theirs._asdict().items():
            # Near 1e9 the draws themselves have only seven digits to differ in.
            tolerance = 1e-4 if kind == "far from zero" else 1e-8
            assert_allclose(getattr(ours, name)[j], expected, tolerance, err_msg=f"{kind} {name}")


def test_flags_are_summarised_like_the_same_floats():
    flags = (
        autoregression(np.random.default_rng(1), (4, 500, 40), 0.7) > np.arange(40) / 8 - 2
    ).astype(np.int8)
    assert_array_equal(_native.summarize(flags), _native.summarize(flags.astype(float)))


def test_columns_do_not_depend_on_their_neighbours_or_on_cores():
    draws = autoregression(np.random.default_rng(2), (4, 300, 77), 0.5)
    draws[:, :, ::3] *= draws[:, :, ::3] > 1.5
    together = np.array(_native.summarize(draws, cores=2))
    alone = [np.array(_native.summarize(draws[:, :, j]))[:, 0] for j in range(77)]
    assert_array_equal(together.T, alone)


def test_degenerate_columns():
    draws = np.zeros((2, 50, 5))
    draws[:, :, 1] = 0.1
    draws[1, :, 2] = 1
    draws[0, 7, 3] = np.nan
    draws[0, 7, 4] = np.inf
    summary = _native.summarize(draws)
    assert_array_equal(summary.ess_bulk[[0, 1, 3, 4]], [100, 100, np.nan, np.nan])
    assert_array_equal(np.isnan(summary.r_hat), [True, True, False, True, True])
    assert summary.r_hat[2] > 100
    assert_array_equal(summary.sd[:2], 0)
    assert_array_equal(summary.mean[:2], [0, 0.1])


def test_chains_too_short_to_diagnose_still_have_a_mean():
    summary = _native.summarize(np.array([[1.0], [3.0]]))
    assert summary.mean == [2]
    assert np.isnan(summary.ess_bulk).all()
