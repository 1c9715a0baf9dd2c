"""The causal impact sampler against quadrature over the scales and enumeration of the controls."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import bayesreg as br
from bayesreg import _native
from bench.impact_calibration import SCENARIOS

PRE, GAP, POST = 24, 2, 6
MISSING = [0, 7, 8, 23]


def simulate(controls, seasons):
    rng = np.random.default_rng(controls + seasons)
    n = PRE + GAP + POST
    x = rng.normal(size=(n, controls)) + 0.4 * rng.normal(size=(n, controls)).cumsum(axis=0)
    x[:, 1:] += 0.7 * x[:, :1]
    y = 0.6 * x[:, :1].sum(axis=1) + 0.3 * rng.normal(size=n).cumsum() + rng.normal(size=n)
    y += np.resize(rng.normal(size=seasons), n) if seasons else 0
    y[[*MISSING, n - 2]] = np.nan
    return pd.DataFrame(np.column_stack([5 + 3 * y, 2 * x - 1]))


def season_covariances(n, seasons):
    """Return the covariance of the seasonal dummies that is due to their start, and to drift."""
    if not seasons:
        return np.zeros((2, n, n))
    shocks = np.eye(seasons + n - 2)
    rows = list(shocks[: seasons - 1])
    for shock in shocks[seasons - 1 :]:
        rows.append(shock - sum(rows[1 - seasons :]))
    start, drift = np.split(np.array(rows[-n:]), [seasons - 1], axis=1)
    return start @ start.T, drift @ drift.T


def log_nodes(low, high, count):
    """Return Gauss-Legendre nodes in the logarithm, with their weights for d(log x)."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    half = np.log(high / low) / 2
    return low * np.exp(half * (nodes + 1)), half * weights


def product(*axes):
    values = np.meshgrid(*(nodes for nodes, _ in axes), indexing="ij")
    weights = np.prod(np.meshgrid(*(weights for _, weights in axes), indexing="ij"), axis=0)
    return [value.ravel() for value in values], weights.ravel()


NO_SEASON = np.zeros(1), np.ones(1)


class RPriors:
    name, start = "causalimpact", 1
    level_nodes = 0.005, 0.03, 16

    def __init__(self, y, x, seasons):
        def axis(shape, guess, low, high, count):
            sigma, weights = log_nodes(low, high, count)
            density = stats.gamma.pdf(sigma**-2, shape, scale=1 / (shape * guess**2))
            return sigma, weights * density * sigma**-2

        self.x, self.origin = x, y[0]
        noise = axis(25, 0.2**0.5, 0.25, 1.2, 30) if x.size else axis(0.005, 1, 0.2, 1.2, 30)
        season = axis(0.005, 0.01, 1e-4, 1, 40) if seasons else NO_SEASON
        self.scales, self.weights = product(noise, axis(16, 0.01, *self.level_nodes), season)

    def slabs(self, model):
        """Yield the prior probability and the precision of each slab that the model may have."""
        chance = min(1, 3 / max(len(model), 1))
        gram = self.x[:, model].T @ self.x[:, model]
        precision = 0.01 / len(self.x) * (gram + np.diag(np.diag(gram))) / 2
        yield (
            np.where(model, chance, 1 - chance).prod(),
            precision / self.scales[0][:, None, None] ** 2,
        )


class WideRPriors(RPriors):
    level_nodes = 0.005, 0.2, 30


class CalibratedPriors:
    name, start, origin = "calibrated", 5, 0
    error_nodes = 0.15, 3, 26

    def __init__(self, y, x, seasons):
        scale = min(0.5, 50 / len(y))
        ratio, weights = log_nodes(0.3 * scale, 1e4, 30)
        weights *= ratio * stats.halfcauchy.pdf(ratio, scale=scale)
        drift = np.append(0, ratio), np.append(0.6, 0.4 * weights / weights.sum())
        v, weights = log_nodes(*self.error_nodes)
        axes = (v, weights / (1 + v**2 / 4)), drift, drift if seasons else NO_SEASON
        (v, level, season), self.weights = product(*axes)
        noise = v / np.sqrt(1 + level * (level + np.sqrt(level**2 + 4)) / 2)
        self.scales = noise, level * noise, season * v

    def slabs(self, model):
        size, count = model.sum(), len(model)
        chance = special.beta(1 + size, max(count**1.5 + count - size, 1))
        if not size:
            yield chance, np.zeros((0, 0))
            return
        for weight, step in zip(*log_nodes(1e-4, 100, 20), strict=True):
            density = stats.gamma.pdf(weight, 0.5, scale=2 * size)
            yield chance * step * weight * density, weight * np.eye(size)


class NarrowCalibratedPriors(CalibratedPriors):
    error_nodes = 0.7, 1.4, 16


def exact_moments(data, seasons, priors, pre):
    """Return posterior means, by conditioning dense Gaussians at every node and in every model."""
    times = np.arange(len(data))
    seen = data[0].notna().to_numpy()
    before, after = seen & (times < pre), seen & (times >= pre + GAP)
    scale = data[before].std().to_numpy()
    z = (data - data[before].mean()).to_numpy() / scale
    prior = priors(z[before, 0], z[before, 1:], seasons)
    z[:, 0] -= prior.origin

    # Keep the values before, and the sum of those after.
    keep = np.vstack([np.eye(len(data))[before], after])
    start, drift = season_covariances(len(data), seasons)
    parts = np.array([np.eye(len(data)), np.minimum.outer(times, times), drift, 1 + start])
    variances = np.array([*prior.scales, np.full_like(prior.weights, prior.start)]) ** 2
    root = np.linalg.cholesky(np.einsum("kg,kij->gij", variances, keep @ parts @ keep.T))
    white = np.linalg.solve(root, (keep @ np.nan_to_num(z))[None])
    spread, ahead = root[:, -1, -1], root[:, -1, -1:] * white[:, -1]
    gram = white[:, :-1].transpose(0, 2, 1) @ white[:, :-1]
    log_base = -np.log(np.diagonal(root, axis1=1, axis2=2)[:, :-1]).sum(1) - gram[:, 0, 0] / 2

    totals = {}
    for flags in itertools.product([False, True], repeat=data.shape[1] - 1):
        model = np.array(flags, dtype=bool)
        columns = 1 + np.flatnonzero(model)
        for chance, precision in prior.slabs(model):
            cov = np.linalg.inv(gram[:, columns][:, :, columns] + precision)
            beta = np.einsum("gij,gj->gi", cov, gram[:, 0, columns])
            fit = (beta * gram[:, 0, columns]).sum(1) + np.linalg.slogdet(cov @ precision)[1]
            weight = chance * prior.weights * np.exp(log_base + fit / 2)
            lever = ahead[:, columns]
            effect = scale[0] * (ahead[:, 0] - (lever * beta).sum(1))
            sd = scale[0] * np.sqrt(spread**2 + np.einsum("gi,gij,gj->g", lever, cov, lever))
            values = {
                "total": 1,
                "effect": effect,
                "effect below 0": stats.norm.cdf(-effect / sd),
                "effect squared": effect**2 + sd**2,
                "still": prior.scales[1] == 0,
                ("model", flags): 1,
            }
            names = ["sigma", "sigma_level", "sigma_season"][: 3 if seasons else 2]
            values |= {name: scale[0] * prior.scales[k] for k, name in enumerate(names)}
            for k, j in enumerate(columns):
                values |= {("beta", j): beta[:, k] * scale[0] / scale[j], ("in", j): 1}
            for name, value in values.items():
                totals[name] = totals.get(name, 0) + (weight * value).sum()
    total = totals.pop("total")
    return {name: value / total for name, value in totals.items()}


def sampled(posterior, name):
    effect = posterior["cumulative_effect"]
    match name:
        case ("model", flags):
            return (posterior["included"] == np.array(flags)).all("feature") if flags else None
        case ("beta" | "in" as kind, j):
            return posterior["beta" if kind == "beta" else "included"].sel(feature=j)
    derived = {
        "effect": effect,
        "effect below 0": effect < 0,
        "effect squared": effect**2,
        "still": posterior["sigma_level"] == 0,
    }
    return derived[name] if name in derived else posterior[name]


@pytest.mark.parametrize(
    ("priors", "controls", "seasons"),
    [
        (CalibratedPriors, 0, 0),
        (CalibratedPriors, 2, 0),
        (CalibratedPriors, 1, 3),
        (RPriors, 0, 3),
        (RPriors, 2, 3),
        (RPriors, 4, 0),
    ],
)
def test_draws_follow_the_exact_posterior(priors, controls, seasons):
    compare(simulate(controls, seasons), seasons, priors, PRE)


def test_a_longer_series_admits_a_fainter_drift():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=160) + 0.04 * rng.normal(size=160).cumsum())
    posterior = compare(data, 0, NarrowCalibratedPriors, 150)
    assert 0.05 < (posterior["sigma_level"] == 0).mean() < 0.95


def test_chains_cross_between_much_noise_and_much_drift():
    """R's prior insists on little drift and these data on much, which makes two modes."""
    data = SCENARIOS["Drifting level"].simulate(np.random.default_rng([2027, 1, 142]))
    posterior = compare(data, 0, WideRPriors, 100)
    high = (posterior["sigma_level"] / data[0][:100].std() > 0.03).mean("draw")
    assert 0.3 < high.min() <= high.max() < 0.7


def compare(data, seasons, priors, pre):
    impact = br.causal_impact(
        data,
        (0, pre - 1),
        (pre + GAP, len(data) - 1),
        seasons=seasons or None,
        priors=priors.name,
        draws=25_000,
        random_seed=0,
    )
    for name, expected in exact_moments(data, seasons, priors, pre).items():
        if (draws := sampled(impact.idata.posterior, name)) is None:
            continue
        figures = _native.summarize(draws.to_numpy().astype(float), ess_mean=True)
        # An event too rare to be drawn has no spread of its own.
        error = max(figures.sd[0] / np.sqrt(figures.ess_mean[0]), 2 / draws.size)
        assert figures.mean[0] == pytest.approx(expected, abs=4.5 * error), name
        if name[0] == "in":
            assert br.inclusion(impact.idata)[name[1]] == pytest.approx(expected, abs=4.5 * error)
    return impact.idata.posterior
