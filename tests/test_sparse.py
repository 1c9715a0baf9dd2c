"""A sparse X gives the posterior of the same X held densely."""

import numpy as np
import pytest
import scipy.sparse
from same_fits import EXACT, assert_same_draws, assert_same_posterior

import bayesreg as br

PRIORS = [br.SpikeSlab, br.SSVS, br.Horseshoe, br.Lasso, br.Normal]
FAMILIES = ["gaussian", "student_t", "bernoulli", "binomial", "negative_binomial"]


def mostly_zeros(rng, n, p):
    X = rng.normal(1, 1, (n, p)) * (rng.random((n, p)) < 0.3)
    X[:, 1] = 50 + rng.normal(size=n)
    return X


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("prior", PRIORS)
def test_sparse_equals_dense(rng, prior, family):
    X = mostly_zeros(rng, 60, 4)
    mean = X[:, 0] - 0.5 * X[:, 2]
    chance = 1 / (1 + np.exp(-mean))
    outcome = {
        "gaussian": {"y": mean + rng.normal(size=60), "weights": rng.exponential(size=60)},
        "student_t": {"y": mean + rng.standard_t(4, size=60)},
        "bernoulli": {"y": rng.random(60) < chance},
        "binomial": {"y": rng.binomial(3, chance), "trials": 3},
        "negative_binomial": {"y": rng.negative_binomial(4, 4 / (4 + np.exp(mean)))},
    }[family]
    sparse = scipy.sparse.csr_array(X) if PRIORS.index(prior) % 2 else scipy.sparse.csc_matrix(X)
    assert_same_posterior(
        br.fit(sparse, prior=prior(), family=family, random_seed=1, **outcome),
        br.fit(X, prior=prior(), family=family, random_seed=2, **outcome),
    )


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_unsorted_and_repeated_indices_are_read_and_left_alone(rng, index, intercept):
    X, y = mostly_zeros(rng, 40, 5), rng.normal(size=40)
    tidy = scipy.sparse.csr_array(X[:, ::-1])
    messy = scipy.sparse.csr_array(X)
    messy.data, messy.indptr = np.repeat(tidy.data / 2, 2), 2 * tidy.indptr.astype(index)
    messy.indices = np.repeat(4 - tidy.indices, 2).astype(index)
    for array in (messy.data, messy.indices, messy.indptr):
        array.flags.writeable = False
    fits = (br.fit(matrix, y, intercept=intercept, **EXACT) for matrix in (messy, X))
    assert_same_draws(*fits)


def test_a_corrupt_index_is_named(rng):
    X = scipy.sparse.csc_array(mostly_zeros(rng, 40, 5))
    X.indices[X.indptr[3]] = 40
    with pytest.raises(ValueError, match="column 3 has a value in row 40 of 40"):
        br.fit(X, rng.normal(size=40))
