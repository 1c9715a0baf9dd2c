"""Time one library on one series: `python impact_worker.py LIBRARY DRAWS SERIES OUTPUT`.

It runs in that library's environment, so it imports nothing from the benchmark.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

SEEDS = (1, 2, 3)

# The cumulative effect and the level's standard deviation, read once the clock has stopped.
Draws = Callable[[], tuple[Any, Any]]


def periods(data: pd.DataFrame) -> tuple[list[int], list[int]]:
    launch = 7 * len(data) // 10
    return [0, launch - 1], [launch, len(data) - 1]


def ours(priors: str, data: pd.DataFrame, draws: int, seed: int) -> Draws:
    import bayesreg as br

    impact = br.causal_impact(
        data, *periods(data), priors=priors, draws=draws, chains=1, random_seed=seed
    )
    impact.summary()

    def read() -> tuple[Any, Any]:
        posterior = impact.idata.posterior
        return posterior["cumulative_effect"][0], posterior["sigma_level"][0]

    return read


def peer(_: str, data: pd.DataFrame, draws: int, seed: int) -> Draws:
    from causal_impact import CausalImpact

    options = {"niter": draws, "seed": seed, "expected_model_size": 3}
    pre, post = periods(data)
    samples = CausalImpact(data, pre, post, model_args=options)._samples

    def read() -> tuple[Any, Any]:
        before, after = data["y"][: post[0]], data["y"][post[0] :]
        predicted = before.mean() + before.std() * np.array(samples.predictions)
        return (after.to_numpy() - predicted).sum(axis=1), samples.sigma_level

    return read


def main(library: str, draws: str, series: str, output: str) -> None:
    analyse = peer if library == "peer" else ours
    data = pd.DataFrame(np.load(series)).rename(columns=lambda j: f"x{j}" if j else "y")
    analyse(library, data[:100], 1000, 0)  # loads the library
    seconds, chains = 0.0, []
    for seed in SEEDS:
        start = time.process_time()
        read = analyse(library, data, int(draws), seed)
        seconds += time.process_time() - start
        chains.append(np.array(read()))
    effect, level = np.stack(chains, axis=1)
    np.savez(output, seconds=seconds, effect=effect, level=level)


if __name__ == "__main__":
    main(*sys.argv[1:])
