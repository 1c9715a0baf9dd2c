"""bayesbridge. Its bridge prior has exponent 1 for the lasso, and 1/4 for the horseshoe."""

import numpy as np
from bayesbridge import BayesBridge, RegressionCoefPrior, RegressionModel
from serve import SLAB_SCALE, Chain, Problem, Request, serve


def compile_chain(problem: Problem) -> Chain:
    """Return the chain: there is nothing to compile."""
    gaussian = problem.family == "gaussian"
    y = (problem.y - problem.y.mean()) / problem.y.std() if gaussian else problem.y

    def chain(request: Request) -> dict[str, np.ndarray]:
        model = RegressionModel(y, problem.X, family="linear" if gaussian else "logit")
        prior = RegressionCoefPrior(
            bridge_exponent=1 if problem.prior == "lasso" else 0.25,
            regularizing_slab_size=np.inf if gaussian else SLAB_SCALE,
        )
        samples, _ = BayesBridge(model, prior).gibbs(
            n_iter=request.tune + request.draws * request.thin,
            n_burnin=request.tune,
            thin=request.thin,
            seed=request.seed,
            coef_sampler_type=problem.method,
            params_to_save=("coef", "global_scale", *["obs_prec"] * gaussian),
        )
        traces = {"beta": samples["coef"][1:].T, "tau": samples["global_scale"]}
        return traces | {"sigma": samples["obs_prec"] ** -0.5} if gaussian else traces

    return chain


if __name__ == "__main__":
    serve(compile_chain)
