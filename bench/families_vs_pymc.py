"""Compare each family's posterior with PyMC's, on real data, under the same lasso prior.

Run `python -m bench.families_vs_pymc [family ...]`. It exits with 1 if a mean or a standard
deviation differs by more than Monte Carlo error allows.
"""

import sys
from dataclasses import dataclass

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
from sklearn.datasets import load_breast_cancer
from statsmodels import datasets

import bayesreg as br

LIMIT = 4.5  # standard errors, over about 70 comparisons


@dataclass
class Case:
    """A data set that ships with scikit-learn or statsmodels."""

    source: str
    X: pd.DataFrame
    y: pd.Series
    trials: pd.Series | None = None


def cases() -> dict[str, Case]:
    """Return one data set for each family."""
    tumours, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    schools = datasets.star98.load_pandas().data
    visits = datasets.randhie.load_pandas().data[::20]
    plant = datasets.stackloss.load_pandas()
    return {
        "bernoulli": Case("breast cancer", tumours.iloc[:, [0, 1, 4, 5, 7, 8]], benign),
        "binomial": Case(
            "California STAR 1998",
            schools[["LOWINC", "PERASIAN", "PERBLACK", "PERHISP", "PTRATIO"]],
            schools["NABOVE"],
            schools["NABOVE"] + schools["NBELOW"],
        ),
        "negative_binomial": Case(
            "RAND health insurance", visits.drop(columns="mdvis"), visits["mdvis"]
        ),
        "student_t": Case("stack loss", plant.exog, plant.endog),
    }


def sample_pymc(family: str, X: np.ndarray, case: Case) -> az.InferenceData:
    """State the model of docs/families.md, on standardised columns."""
    y, p = case.y.to_numpy(), X.shape[1]
    with pm.Model():
        sigma = 1.0
        if family == "student_t":
            sigma = pm.Deterministic("sigma", pm.math.exp(pm.Flat("log_sigma")))
        penalty = pm.Deterministic("penalty", pm.Exponential("squared", 1 / (2 * p)) ** 0.5)
        eta = pm.Flat("intercept") + X @ pm.Laplace("beta", 0, sigma / penalty, shape=p)
        if family == "bernoulli":
            pm.Bernoulli("y", logit_p=eta, observed=y)
        elif family == "binomial":
            pm.Binomial("y", n=case.trials.to_numpy(), logit_p=eta, observed=y)
        elif family == "negative_binomial":
            dispersion = pm.Deterministic("dispersion", pm.Exponential("root", 1) ** -2)
            pm.NegativeBinomial("y", mu=pm.math.exp(eta), alpha=dispersion, observed=y)
        else:
            # A uniform on a wide range, reweighted, is the gamma cut at 1.
            nu = pm.Uniform("nu", 1, 500, initval=10)
            pm.Potential("nu_prior", pm.logp(pm.Gamma.dist(2, 0.1), nu))
            pm.StudentT("y", nu=nu, mu=eta, sigma=sigma, observed=y)
        return pm.sample(
            2000, chains=2, cores=1, target_accept=0.9, random_seed=1, progressbar=False
        )


def compare(family: str, case: Case) -> float:
    """Print both posteriors, and return their largest gap in standard errors."""
    X = ((case.X - case.X.mean()) / case.X.std(ddof=0)).to_numpy()
    trials = None if case.trials is None else case.trials.to_numpy()
    result = br.fit(
        X, case.y.to_numpy(), family=family, trials=trials, prior=br.Lasso(shape=1), random_seed=1
    )
    names = list(result.posterior.data_vars)
    ours, theirs = (
        az.summary(idata, var_names=names, round_to="none")
        for idata in (result, sample_pymc(family, X, case))
    )
    theirs.index = ours.index
    table = ours[["mean", "sd"]].assign(mean_pymc=theirs["mean"], sd_pymc=theirs["sd"])
    for name in ("mean", "sd"):
        error = np.hypot(ours[f"mcse_{name}"], theirs[f"mcse_{name}"])
        table[f"z_{name}"] = (ours[name] - theirs[name]) / error
    print(f"\n{family}: {case.source}\n{table.round(3).to_string()}", flush=True)
    return float(np.abs(table[["z_mean", "z_sd"]].to_numpy()).max())


def main() -> None:
    """Compare the families named on the command line, or all."""
    known = cases()
    worst = np.max([compare(family, known[family]) for family in sys.argv[1:] or known])
    print(f"\nThe largest gap is {worst:.1f} standard errors; the limit is {LIMIT}.")
    sys.exit(0 if worst < LIMIT else 1)


if __name__ == "__main__":
    main()
