"""The `causal_impact` call."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from bayesreg._arguments import check_count, check_probability
from bayesreg._native.impact import ImpactDraws
from bayesreg._warnings import ConvergenceWarning, listing, warn

from ._effect import Settings
from ._impact import Impact
from ._study import Study

_MAX_SEASONS = 366


def causal_impact(
    data: Any,
    pre_period: Sequence[Any],
    post_period: Sequence[Any],
    *,
    response: Hashable | None = None,
    seasons: int | None = None,
    priors: str = "calibrated",
    prob: float = 0.95,
    draws: int = 1000,
    chains: int = 4,
    random_seed: int | np.random.Generator | None = None,
) -> Impact:
    """Estimate what an intervention did to a time series.

    A drifting level, seasons and a spike-and-slab regression on control series are fitted to
    the pre-period. Their forecast is what would have happened in the post-period.

    Parameters
    ----------
    data
        A data frame, series or array with a row for each time. Time is the index, or else the
        one column of dates. Every column but the response is a control, which the
        intervention must not have affected.
    pre_period, post_period
        The first and last time of each, both included.
    response
        The name of the column to explain; by default the first. It may have missing values.
    seasons
        The number of time steps in a cycle, such as 7 for the weekdays of daily data.
    priors
        "calibrated" learns the drift and the noise. "causalimpact" has the fixed priors of R's
        CausalImpact, and gives its answers.
    prob
        The probability inside each equal-tailed interval.
    draws, chains
        How many draws to keep from each chain, and how many chains to run.
    random_seed
        An integer or a NumPy generator.
    """
    if priors not in ("calibrated", "causalimpact"):
        raise ValueError(f"priors must be 'calibrated' or 'causalimpact', not {priors!r}.")
    check_probability("prob", prob)
    settings = Settings(
        priors=priors,
        seasons=None if seasons is None else check_count("seasons", seasons, 2, _MAX_SEASONS),
        prob=float(prob),
        chains=check_count("chains", chains, 1, 2**10),
        draws=check_count("draws", draws, 1, 2**30),
        seed=int(np.random.default_rng(random_seed).integers(2**63)),
    )
    study = Study.read(data, pre_period, post_period, response, settings.seasons)
    found = settings.sample(study)
    _caution(study, found)
    return Impact(study, settings, found)


def _caution(study: Study, found: ImpactDraws) -> None:
    if constant := [study.controls[j] for j in np.flatnonzero(found.scale == 0)]:
        warn(f"Some controls are constant in the pre-period, and left out: {listing(constant)}.")
    if not (verdict := found.verdict).converged:
        names = [worst.scalar or study.controls[worst.column or 0] for worst in verdict.worst]
        warn(
            f"The chains have not converged for {listing(names)}: R-hat is up to "
            f"{verdict.r_hat:.3f} and ESS down to {verdict.ess:.0f}. Raise draws.",
            ConvergenceWarning,
        )
