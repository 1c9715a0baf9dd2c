"""NumPyro's NUTS on the non-centred horseshoe, compiled before the clock starts."""

import time

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer.hmc import hmc
from numpyro.infer.util import initialize_model
from serve import Chain, Problem, Request, serve

WARM_UP = 500


def model(X: jax.Array, y: jax.Array) -> None:
    """State the model under bayesreg's priors, on y of mean 0 and variance 1."""
    flat = dist.ImproperUniform(dist.constraints.real, (), ())
    sigma = numpyro.deterministic("sigma", jnp.exp(numpyro.sample("log_sigma", flat)))
    tau = numpyro.sample("tau", dist.HalfCauchy(1))
    with numpyro.plate("feature", X.shape[1]):
        unit = numpyro.sample("z", dist.Normal()) * numpyro.sample("local", dist.HalfCauchy(1))
    beta = numpyro.deterministic("beta", sigma * tau * unit)
    numpyro.sample("y", dist.Normal(numpyro.sample("intercept", flat) + X @ beta, sigma), obs=y)


def compile_chain(problem: Problem) -> Chain:
    """Compile a batch of NUTS transitions, so that a chain can stop when its time is up."""
    numpyro.enable_x64()
    spread = problem.y.std()
    data = jnp.asarray(problem.X), jnp.asarray((problem.y - problem.y.mean()) / spread)
    info = initialize_model(jax.random.key(0), model, model_args=data, dynamic_args=True)
    initialise, transition = hmc(potential_fn_gen=info.potential_fn)
    start = initialise(info.param_info, WARM_UP, model_args=data, rng_key=jax.random.key(0))
    batch = 50 if problem.X.size < 100_000 else 1

    @jax.jit
    def advance(state: tuple, data: tuple) -> tuple:
        def step(state: tuple, _: None) -> tuple:
            state = transition(state, model_args=data)
            values = info.postprocess_fn(*data)(state.z)
            return state, {name: values[name] for name in ("beta", "sigma", "tau")}

        return jax.lax.scan(step, state, length=batch)

    compiled = advance.lower(start, data).compile()

    def chain(request: Request) -> dict[str, np.ndarray]:
        deadline = time.process_time() + request.seconds
        state, batches = start._replace(rng_key=jax.random.key(request.seed)), []
        while time.process_time() < deadline and len(batches) * batch < WARM_UP + request.draws:
            state, values = compiled(state, data)
            batches.append(jax.device_get(values))
        traces = {name: np.concatenate([b[name] for b in batches])[WARM_UP:] for name in values}
        return traces | {"beta": spread * traces["beta"]}

    return chain


if __name__ == "__main__":
    serve(compile_chain)
