"""Chains find the modes that single flips cannot reach, and weigh them rightly."""

import numpy as np
import pytest
from scipy import sparse, special, stats

import bayesreg as br
from bench import awkward, modes

pytestmark = pytest.mark.filterwarnings("error::bayesreg.ConvergenceWarning")
PRIORS = modes.PRIORS | modes.DENSE_PRIORS
Z = 4.5  # standard errors


@pytest.mark.parametrize("seed", range(60))
def test_awkward_designs_match_enumeration(seed):
    outcome = awkward.compare(seed, most_terms=12)
    assert outcome.converged
    assert outcome.error < awkward.TOLERANCE


@pytest.mark.parametrize("family", modes.FAMILIES)
@pytest.mark.parametrize("prior", modes.PRIORS)
def test_a_duration_is_found_from_its_start_and_end(prior, family):
    assert modes.finds("duration", PRIORS[prior], family, seed=0) == (True, True)


@pytest.mark.parametrize(
    ("design", "prior"),
    [*((d, p) for d in ("total", "four") for p in modes.PRIORS), *(("few", p) for p in PRIORS)],
)
def test_other_near_dependences_are_found(design, prior):
    assert modes.finds(design, PRIORS[prior], "gaussian", seed=0) == (True, True)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("correlation", [0.9, 0.999, -0.99999])
def test_a_pair_is_found_among_thousands(rng, layout, correlation):
    X, gap = rng.normal(size=(300, 5000)), rng.normal(size=300)
    X[:, 4000] = correlation * X[:, 7] + np.sqrt(1 - correlation**2) * gap
    y = (X[:, 4000] - np.sign(correlation) * X[:, 7]) / np.sqrt(2 - 2 * abs(correlation))
    y += 3 * X[:, 9] + rng.normal(size=300)
    idata = br.fit(layout(X), y, keep="included", random_seed=0)
    assert br.select(idata) == ["x7", "x9", "x4000"]


def test_a_sum_is_found_among_too_many_columns_to_invert(rng):
    X = sparse.random_array((5000, 2400), density=0.01, rng=rng, format="csc").toarray()
    gap = rng.normal(size=5000)
    X[:, 0] = X[:, 1] + X[:, 2] - X[:, 3] + 1e-3 * gap
    idata = br.fit(sparse.csc_array(X), gap + rng.normal(size=5000), keep="included", random_seed=0)
    assert br.select(idata) == ["x0", "x1", "x2", "x3"]


def share_of(event, expected):
    """Check how often an event holds in the draws, (chain, draw), against its probability."""
    assert 0.1 < expected < 0.9, "the modes must be comparable"
    ess = br._native.summarize(1.0 * event[..., None], ess_mean=True).ess_mean[0]
    assert event.mean() == pytest.approx(expected, abs=Z * np.sqrt(expected * (1 - expected) / ess))


@pytest.mark.parametrize(
    ("name", "signal"),
    [("SpikeSlab", 6.0), ("SSVS", 6.0), ("Horseshoe", 6.0), ("Lasso", 5.5), ("Normal", 5.5)],
)
def test_a_pair_and_the_empty_model_get_their_exact_shares(rng, name, signal):
    """The two columns are x ± gap/300. Quadrature is over their two variances."""
    n = 200
    _, x, gap, noise = np.linalg.qr(np.c_[np.ones(n), rng.normal(size=(n, 3))])[0].T * np.sqrt(n)
    X, y = np.c_[x + gap / 300, x - gap / 300], signal / np.sqrt(n) * gap + noise
    logs, step = np.linspace(-32, 24, 225, retstep=True)
    v = np.exp(logs)
    scales = v[:, None]  # the common variance, by row

    def half_cauchy(square):
        return np.sqrt(square) / (1 + square) / np.pi

    def mixed(common, local):
        """Return the prior mass of each pair of variances, which share one scale."""
        masses = local(v / scales) * step
        return np.einsum("s,si,sj->ij", common * step, masses, masses)

    if name == "Normal":
        prior = np.diag(half_cauchy(8 * v))
    elif name == "Lasso":
        prior = mixed(half_cauchy(8 * v), lambda ratio: ratio * np.exp(-ratio))
    elif name == "Horseshoe":
        prior = mixed(half_cauchy(n * v), half_cauchy)
    else:

        def cauchy(ratio):
            return stats.chi2.pdf(1 / ratio, 1) / ratio

        prior = 0.1 * mixed(stats.gamma.pdf(1 / v, 0.5, scale=16) / v, cauchy)
        alone = stats.gamma.pdf(1 / v, 0.5, scale=8) / v @ cauchy(v / scales) * step**2
        prior[0] += 0.15 * alone
        prior[:, 0] += 0.15 * alone
        prior[0, 0] += 0.6

    X /= X.std(axis=0)
    rho, dot = X[:, 0] @ X[:, 1] / n, X[:, 0] @ y
    a, b = n * v[:, None], n * v
    determinant = 1 + a + b + a * b * (1 - rho**2)
    explained = dot**2 / n * (a + b + 2 * a * b * (1 + rho)) / determinant
    evidence = -np.log(determinant) / 2 - (n - 1) / 2 * np.log(y @ y - explained)
    posterior = special.softmax(evidence + np.log(prior + 1e-300))
    # Given the variances, β₁ − β₂ is a t. The event is that it passes half of its true value.
    mean = dot / n * (a + b + 2 * a * b * (1 + rho)) / determinant
    spread = (y @ y - explained) / (n - 1) * (a + b + 2 * a * b * (1 + rho)) / determinant / n
    cut = 150 * signal / np.sqrt(n)
    expected = np.sum(posterior * stats.t.sf((cut - mean) / np.sqrt(spread), n - 1))

    beta = br.fit(X, y, prior=PRIORS[name], random_seed=0).posterior["beta"].data
    share_of(beta[..., 0] - beta[..., 1] > cut, expected)


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("wild", [9999, 999_999_999])
def test_student_t_ignores_one_wild_x(rng, prior, wild):
    X = rng.normal(size=(300, 6))
    y = 2 * X[:, 0] + 0.3 * rng.normal(size=300)
    X[5, 0] = wild
    with pytest.warns(br.DataWarning, match="'x0' has a wild value in row 5"):
        idata = br.fit(X, y, prior=PRIORS[prior], family="student_t", random_seed=0)
    assert br.summary(idata).loc["x0", "mean"] == pytest.approx(2, abs=0.1)


@pytest.mark.filterwarnings("ignore::bayesreg.DataWarning")
def test_student_t_weighs_ignoring_a_wild_x_against_passing_through_it(rng):
    """Quadrature is over σ, ν and the slope, whose prior is flat. There is no intercept."""
    x = rng.normal(size=30)
    y = 1.95 * x + rng.normal(size=30)
    x[0] = 300
    slopes = np.sinh(np.linspace(-5, 7.5, 500)) / 300
    sigma, nu = np.exp(np.linspace(-1.5, 1.5, 40))[:, None], np.exp(np.arange(0.05, 5, 0.1))
    residuals = (y - slopes[:, None] * x)[:, :, None, None]
    log_mass = stats.t.logpdf(residuals / sigma, nu).sum(axis=1) - len(y) * np.log(sigma)
    log_mass += stats.gamma.logpdf(nu, 2, scale=10) + np.log(
        nu * np.gradient(slopes)[:, None, None]
    )
    expected = special.softmax(log_mass)[slopes > 0.2].sum()

    options = {"family": "student_t", "intercept": False, "prior": br.Normal(always=[0])}
    beta = br.fit(x[:, None], y, **options, random_seed=0).posterior["beta"].data
    share_of(beta[..., 0] > 0.2, expected)


@pytest.mark.parametrize("prior", ["SpikeSlab", "Horseshoe"])
def test_student_t_fits_the_huge_effect_of_a_rare_column(rng, prior):
    X = np.c_[np.arange(300) < 4, rng.normal(size=(300, 3))]
    y = 1e4 * X[:, 0] + rng.normal(size=300)
    idata = br.fit(X, y, prior=PRIORS[prior], family="student_t", random_seed=0)
    assert br.summary(idata).loc["x0", "mean"] == pytest.approx(1e4, abs=3)
