"""The continuous spike in PyMC: NUTS for the coefficients, Gibbs for the indicators."""

import time

import numpy as np
import pymc as pm
from pymc.step_methods import CompoundStep
from serve import Chain, Problem, Request, serve

WARM_UP = 500


def compile_chain(problem: Problem) -> Chain:
    """Compile the step methods. Driving them directly spares PyMC all its bookkeeping."""
    n, p = problem.X.shape
    with pm.Model() as model:
        precision = pm.Gamma("precision", 0.005, 0.0025 * problem.y.var(ddof=1), initval=1.0)
        included = pm.Bernoulli("included", min(0.5, 5 / p), shape=p)
        ratio = pm.math.switch(included, 1.0, float(max(n**2, 20 * p)))
        beta = pm.Normal("beta", tau=precision * ratio, shape=p)
        intercept = pm.Flat("intercept")
        pm.Normal("y", intercept + problem.X @ beta, tau=precision, observed=problem.y)
        methods = [pm.NUTS([precision, beta, intercept]), pm.BinaryGibbsMetropolis([included])]
    step, start = CompoundStep(methods), model.initial_point()
    untuned = step.sampling_state

    def chain(request: Request) -> dict[str, np.ndarray]:
        deadline = time.process_time() + request.seconds
        step.sampling_state = untuned
        step.set_rng(np.random.default_rng(request.seed))
        points = [start]
        while time.process_time() < deadline:
            if len(points) == WARM_UP:
                step.stop_tuning()
            points.append(step.step(points[-1])[0])
        traces = {name: np.array([point[name] for point in points])[WARM_UP:] for name in start}
        return {
            "beta": traces["beta"],
            "sigma": np.exp(-traces["precision_log__"] / 2),
            "model_size": traces["included"].sum(axis=1),
        }

    return chain


if __name__ == "__main__":
    serve(compile_chain)
