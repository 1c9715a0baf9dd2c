"""The estimators keep scikit-learn's contract."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import bayesreg as br
from bayesreg.sklearn import BayesianClassifier, BayesianRegressor


@pytest.fixture
def data(rng):
    X = pd.DataFrame(rng.normal(size=(200, 5)), columns=list("abcde"))
    return X, 2 * X.b - 2 * X.d + rng.normal(size=200)


@pytest.mark.filterwarnings("ignore::bayesreg.BayesregWarning", "ignore:No features were selected")
@parametrize_with_checks(
    [cls(draws=20, chains=1, random_state=0) for cls in (BayesianRegressor, BayesianClassifier)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("family", ["gaussian", "negative_binomial"])
def test_the_regressor_predicts_the_posterior_mean(data, family):
    X, y = data[0], np.round(np.exp(data[1] / 3))
    model = BayesianRegressor(family=family, random_state=0).fit(X, y)
    expected = br.predict(br.fit(X, y, family=family, random_seed=0), X)["mean"]
    np.testing.assert_allclose(model.predict(X), expected)


def test_the_classifier_gives_posterior_probabilities(data):
    X, labels = data[0], np.where(data[1] > 0, "up", "down")
    model = BayesianClassifier(random_state=0).fit(X, labels)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], br.predict(model.idata_, X)["mean"])
    assert model.classes_[1] == "up"
    assert model.coef_[0, 1] > 0
    assert model.score(X, labels) > 0.8


@pytest.mark.parametrize("prior", [None, br.Horseshoe()])
def test_it_selects_features_in_a_pipeline(data, prior):
    pipeline = make_pipeline(BayesianRegressor(prior, random_state=0), LinearRegression()).fit(
        *data
    )
    assert list(pipeline[0].get_feature_names_out()) == ["b", "d"]
    np.testing.assert_allclose(pipeline[1].coef_, [2, -2], atol=0.3)


def test_grid_search_in_two_processes(data):
    priors = [br.Normal(weight=1e6), br.SpikeSlab()]
    pipeline = make_pipeline(StandardScaler(), BayesianRegressor(random_state=0))
    grid = {"bayesianregressor__prior": priors}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(*data)
    assert search.best_params_ == {"bayesianregressor__prior": br.SpikeSlab()}
