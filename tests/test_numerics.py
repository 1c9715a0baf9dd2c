"""Ill-conditioned data, against answers whose ill-conditioned part is done in exact arithmetic."""

import itertools
import math
from fractions import Fraction

import arviz as az
import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

import bayesreg as br

pytestmark = pytest.mark.filterwarnings("error::bayesreg.ConvergenceWarning")

PRIORS = ["Normal", "SpikeSlab", "SSVS", "Lasso", "Horseshoe"]
# Enumeration takes a normal slab.
RUNS = [*((name, "auto") for name in PRIORS), ("SpikeSlab", "exact")]
# Correct code fails one of this file's 3,000 comparisons with probability 0.001 at most.
Z = stats.norm.isf(0.001 / 3000 / 2)


def longley():
    table = pytest.importorskip("statsmodels.datasets.longley").load_pandas()
    return table.exog.to_numpy(), table.endog.to_numpy()


def polynomial():
    x = np.linspace(1, 3, 40)
    noise = np.random.default_rng(0).normal(size=40)
    return x[:, None] ** np.arange(1, 11), np.sin(2 * x) + 0.1 * noise


def near_copies():
    a, b, c, d, noise = np.random.default_rng(0).normal(size=(5, 30))
    return np.column_stack([a, a + 1e-8 * b, a + 1e-8 * c, d]), a + 0.2 * d + 0.3 * noise


def far_from_zero():
    X = np.random.default_rng(0).normal(size=(30, 4))
    return X[:, :3] * [1, 1e-6, 1e6] + [1e9, 1e3, 1e15], 1e9 + X @ [1, 0.3, 0, 1]


DATA = [longley, polynomial, near_copies, far_from_zero]


def products(X, y):
    """The centred products of [X y], as fractions."""
    table = np.vectorize(Fraction, otypes=[object])(np.column_stack([X, y]))
    table -= table.sum(axis=0) / len(table)
    return table.T @ table


def eliminate(matrix):
    """Factor a matrix of fractions as UᵀDU, with U unit triangular. Return D and U."""
    upper = matrix.copy()
    for j in range(len(upper) - 1):
        upper[j + 1 :] -= np.outer(upper[j + 1 :, j] / upper[j, j], upper[j])
    return upper.diagonal(), upper / upper.diagonal()[:, None]


def root(X, y):
    """R with RᵀR the centred products of [X y], each entry right to the last digit."""
    pivots, upper = eliminate(products(X, y))
    return np.sqrt(pivots.astype(float))[:, None] * upper.astype(float)


def conjugate(whole, n, members, weight, diagonal):
    """Return a model's log evidence, and the pivots and factor of [[A, Xᵀy], [yᵀX, s + yᵀy]]."""
    matrix = whole[np.ix_([*members, -1], [*members, -1])]
    gram, w = matrix[:-1, :-1], Fraction(diagonal)
    precision = Fraction(weight) / n * ((1 - w) * gram + w * np.diag(gram.diagonal()))
    matrix[:-1, :-1] += precision
    matrix[-1, -1] *= 1 + Fraction(1e-12)
    pivots, upper = eliminate(matrix)
    determinants = np.prod(eliminate(precision)[0] / pivots[:-1])
    return (math.log(determinants) - (n - 1) * math.log(pivots[-1])) / 2, pivots, upper


def flat(idata, name):
    values = idata.posterior[name].values
    return values.reshape(-1, *values.shape[2:])


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(("weight", "diagonal"), [(1, 1), (1e-9, 1), (1e-9, 0.5)])
def test_normal_draws_whiten_under_the_exact_factor(data, weight, diagonal):
    X, y = data()
    (n, p), prior = X.shape, br.Normal(weight=weight, diagonal_shrinkage=diagonal)
    idata = br.fit(X, y, prior=prior, random_seed=0)
    _, pivots, upper = conjugate(products(X, y), n, range(p), weight, diagonal)
    pivots, upper = pivots.astype(float), upper.astype(float)
    beta, sigma = flat(idata, "beta"), flat(idata, "sigma")
    white = (beta @ upper[:p, :p].T - upper[:p, p]) * np.sqrt(pivots[:p]) / sigma[:, None]
    uniform = [*stats.norm.cdf(white.T), stats.chi2.cdf(pivots[p] / sigma**2, n - 1)]
    assert stats.ks_1samp(uniform, stats.uniform.cdf, axis=1).pvalue.min() > 2 * stats.norm.sf(Z)


@pytest.mark.parametrize(("n", "p"), [(250, 200), (200, 250)])
def test_a_ridge_of_many_panels_whitens_too(n, p, rng):
    X, y = rng.normal(size=(n, p)).cumsum(axis=1), rng.normal(size=n)
    idata = br.fit(X, y, prior=br.Normal(weight=1), intercept=False, random_seed=0)
    A = X.T @ X + np.diag((X**2).mean(axis=0))
    gaps = flat(idata, "beta") - np.linalg.solve(A, X.T @ y)
    white = gaps @ np.linalg.cholesky(A) / flat(idata, "sigma")[:, None]
    assert stats.kstest((white**2).sum(axis=1), stats.chi2(p).cdf).pvalue > 2 * stats.norm.sf(Z)


@pytest.mark.parametrize(
    ("data", "weight", "diagonal"),
    [*((data, 1e-4, 0.5) for data in DATA), (longley, 1, 0), (far_from_zero, 1, 0)],
)
def test_enumeration_gives_the_exact_inclusion_probabilities(data, weight, diagonal):
    X, y = data()
    X = X[:, -6:]
    whole, models = products(X, y), np.array(list(itertools.product([0, 1], repeat=X.shape[1])))
    evidence = [conjugate(whole, len(y), np.flatnonzero(m), weight, diagonal)[0] for m in models]
    prior = br.SpikeSlab(inclusion=0.5, slab=br.Normal(weight=weight, diagonal_shrinkage=diagonal))
    idata = br.fit(X, y, prior=prior, method="exact", draws=10, random_seed=0)
    np.testing.assert_allclose(idata.feature_stats["pip"], softmax(evidence) @ models, atol=1e-8)


def draw_prior(name, method, correlation, n, count, rng):
    """Draw roots L of a default prior's covariance σ²LLᵀ, on columns scaled to Gⱼⱼ = n."""
    p = len(correlation)
    identity = np.eye(p)
    if name == "Normal":
        return identity / np.sqrt(4 * p) * rng.standard_cauchy((count, 1, 1))
    if name == "Lasso":
        variances = rng.exponential(1 / (4 * p), (count, 1, p))
        return identity * np.sqrt(variances) * rng.standard_cauchy((count, 1, 1))
    if name == "Horseshoe":
        tau = rng.standard_cauchy((count, 1, 1)) / np.sqrt(n)
        return identity * tau * rng.standard_cauchy((count, 1, p))
    included = rng.random((count, 1, p)) < rng.beta(1, 3, (count, 1, 1))
    weight = rng.gamma(0.5, 2 * np.maximum(included.sum(axis=2, keepdims=True), 1))
    precision = np.where(included & included.swapaxes(1, 2), (correlation + identity) / 2, identity)
    slab = np.linalg.cholesky(np.linalg.inv(precision)) / np.sqrt(weight)
    if method != "exact":
        slab = identity / np.sqrt(4 * weight * rng.chisquare(1, (count, 1, p)))
    spike = 1 / np.sqrt(max(n * n, 20 * p)) if name == "SSVS" else 0
    return np.where(included, slab, spike * identity)


def importance_sample(name, method, R, n, rng, count=20_000):
    """Return weighted posterior draws of β and σ. QR never squares the condition number."""
    p = len(R) - 1
    scale = np.linalg.norm(R[:, :p], axis=0) / np.sqrt(n)
    columns = R[:, :p] / scale
    roots = draw_prior(name, method, columns.T @ columns / n, n, count, rng)
    stacked = np.zeros((count, 2 * p + 1, p + 1))
    stacked[:, : p + 1, :p], stacked[:, : p + 1, p] = columns @ roots, R[:, p]
    stacked[:, p + 1 :, :p] = np.eye(p)
    factor = np.linalg.qr(stacked, mode="r")
    pivots = np.abs(factor.diagonal(axis1=1, axis2=2))
    weights = softmax(-np.log(pivots) @ np.r_[np.ones(p), n - 1])
    sigma = pivots[:, p] / np.sqrt(rng.chisquare(n - 1, count))
    target = factor[:, :p, p:] + sigma[:, None, None] * rng.normal(size=(count, p, 1))
    return weights, (roots @ np.linalg.solve(factor[:, :p, :p], target))[..., 0] / scale, sigma


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(("name", "method"), RUNS)
def test_default_priors_match_importance_sampling(data, name, method, rng):
    X, y = data()
    R, idata = root(X, y), br.fit(X, y, prior=getattr(br, name)(), method=method, random_seed=0)
    weights, beta, sigma = importance_sample(name, method, R, len(y), rng)
    effective = 1 / (weights @ weights)
    assert effective > 50, "the reference is too rough to judge by"

    def quantities(beta, sigma):
        """The coefficients, the fit in orthogonal directions, and σ."""
        return np.column_stack([beta, beta @ R[:-1, :-1].T, sigma]).T

    found = quantities(flat(idata, "beta"), flat(idata, "sigma"))
    for draws, reference in zip(found, quantities(beta, sigma), strict=True):
        for cut in np.quantile(draws, [0.2, 0.5, 0.8]):
            below = (draws <= cut).reshape(4, -1).astype(float)
            # The arcsine gives a share the same variance, 1/4 per draw, wherever it lies.
            gap = np.diff(np.arcsin(np.sqrt([below.mean(), min(weights @ (reference <= cut), 1)])))
            assert abs(gap) < Z / 2 * np.sqrt(1 / effective + 1 / az.ess(below, method="mean"))


def perfect(shape):
    """Whole numbers, so that y is exactly 7 + 2·x₀ − 3·x₁."""
    X = np.random.default_rng(0).integers(-20, 21, (25, 60 if shape == "wide" else 6)).astype(float)
    if shape == "deficient":
        X[:, 4], X[:, 5] = X[:, 0] + X[:, 2], X[:, 1] - X[:, 3]
    return X, 7 + 2 * X[:, 0] - 3 * X[:, 1]


@pytest.mark.parametrize("shape", ["full", "deficient", "wide"])
@pytest.mark.parametrize(("name", "method"), RUNS)
def test_a_perfect_fit_is_found(shape, name, method):
    X, y = perfect(shape)
    X = X[:, :12] if method == "exact" else X
    idata = br.fit(X, y, prior=getattr(br, name)(), method=method, random_seed=0)
    beta, sigma = flat(idata, "beta"), flat(idata, "sigma")
    residuals = y - flat(idata, "intercept")[:, None] - beta @ X.T
    # Whatever σ is, every draw's residuals are of its size.
    assert np.abs(residuals / sigma[:, None]).max() < 2 * Z
    if shape == "wide" and name in ("Normal", "Lasso"):
        return  # to a prior that is not sparse, every y is a perfect fit
    # Only the noise prior's floor, a millionth of y's length, and the least weight hold σ up.
    assert 0.1 < np.median(sigma) / (1e-6 * y.std()) < 30
    if shape != "deficient":
        truth = np.r_[2, -3, np.zeros(X.shape[1] - 2)]
        assert np.abs((beta - truth) * X.std(axis=0) / sigma[:, None]).mean() < 1
