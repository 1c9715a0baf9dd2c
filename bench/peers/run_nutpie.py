"""PyMC with nutpie: the lasso, and the horseshoe in its non-centred form."""

import contextlib
import time

import numpy as np
import nutpie
import pymc as pm
from serve import SLAB_SCALE, Chain, Problem, Request, serve


def build(problem: Problem) -> pm.Model:
    """State the model under bayesreg's priors."""
    p, gaussian = problem.X.shape[1], problem.family == "gaussian"
    # A flat prior is the same at any shift, so this only starts the chain in the right place.
    centre, spread = (problem.y.mean(), problem.y.std()) if gaussian else (0.0, 1.0)
    with pm.Model() as model:
        sigma = 1.0
        if gaussian:
            sigma = pm.Deterministic("sigma", spread * pm.math.exp(pm.Flat("log_sigma")))
        if problem.prior == "lasso":
            penalty = pm.Deterministic("penalty", pm.Exponential("squared", 1 / (2 * p)) ** 0.5)
            unit = pm.Laplace("z", 0, 1, shape=p) / penalty
        else:
            scale = pm.HalfCauchy("tau", 1) * pm.HalfCauchy("local", 1, shape=p)
            if not gaussian:
                scale = (scale**-2 + SLAB_SCALE**-2) ** -0.5
            unit = pm.Normal("z", shape=p) * scale
        beta = pm.Deterministic("beta", sigma * unit)
        mean = centre + spread * pm.Flat("intercept") + pm.Data("X", problem.X) @ beta
        if gaussian:
            pm.Normal("y", mean, sigma, observed=problem.y)
        else:
            pm.Bernoulli("y", logit_p=mean, observed=problem.y)
    return model


def compile_chain(problem: Problem) -> Chain:
    """Compile the model with Numba."""
    model = build(problem)
    names = [name for name in ("beta", "sigma", "tau", "penalty") if name in model.named_vars]
    compiled = nutpie.compile_pymc_model(model, var_names=names)

    def chain(request: Request) -> dict[str, np.ndarray]:
        options = {"chains": 1, "cores": 1, "progress_bar": False, "blocking": False}
        deadline = time.process_time() + request.seconds
        sampler = nutpie.sample(compiled, draws=request.draws, seed=request.seed, **options)
        trace = None
        while trace is None:
            with contextlib.suppress(TimeoutError):
                in_time = time.process_time() < deadline
                trace = sampler.wait(timeout=0.05) if in_time else sampler.abort()
        return {name: trace.posterior[name].to_numpy()[0] for name in names}

    return chain


if __name__ == "__main__":
    serve(compile_chain)
