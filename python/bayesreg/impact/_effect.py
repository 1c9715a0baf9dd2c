"""Run the sampler on a study, and state the effect that it found."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesreg._native.impact import ImpactDraws, impact

from ._study import Study

# A baseline within this many standard deviations of zero makes a ratio to it meaningless.
_NEAR_ZERO = 3


@dataclass(frozen=True)
class Settings:
    """Everything that decides a result, besides the study."""

    priors: str
    seasons: int | None
    prob: float
    chains: int
    draws: int
    seed: int

    def sample(self, study: Study) -> ImpactDraws:
        return impact(
            *study.on_grid(),
            pre_end=int(study.steps[study.pre_rows - 1]) + 1,
            post_start=int(study.steps[study.post_start]),
            chains=self.chains,
            draws=self.draws,
            settings={key: getattr(self, key) for key in ("priors", "seasons", "prob", "seed")},
        )


@dataclass(frozen=True)
class Effect:
    """The effect summed over the post-period. The relative effect is NaN if it is withheld."""

    count: int  # of the times in the sum
    actual: float
    predicted: float
    effect: float
    effect_low: float
    effect_high: float
    relative: float
    relative_low: float
    relative_high: float
    p_value: float

    @classmethod
    def of(cls, study: Study, draws: ImpactDraws) -> Self:
        def ends(values: NDArray[np.float64]) -> list[float]:
            return [float(end) for end in np.sort(values)[[draws.rank - 1, -draws.rank]]]

        observed, effects = study.y[study.counted], draws.effects.ravel()
        actual, effect, (low, high) = float(observed.sum()), float(effects.mean()), ends(effects)
        predicted, relative = actual - effect, [np.nan] * 3
        if abs(predicted) > _NEAR_ZERO * effects.std() and not low <= actual <= high:
            # Dividing by the baseline's size keeps the effect's sign, in every draw.
            relative = [effect / abs(predicted), *ends(effects / np.abs(actual - effects))]
        figures = actual, predicted, effect, low, high, *relative, draws.p_value
        return cls(len(observed), *figures)

    @property
    def detected(self) -> bool:
        """Whether the interval leaves out zero, which is when the p-value is below 1 − prob."""
        return self.effect_low > 0 or self.effect_high < 0

    def table(self) -> pd.DataFrame:
        amounts = ["actual", "predicted", "effect", "effect_low", "effect_high"]
        columns = [*amounts, "relative", "relative_low", "relative_high"]
        values = np.array([[getattr(self, name) for name in columns]] * 2)
        values[0, : len(amounts)] /= self.count
        return pd.DataFrame(values, index=["average", "cumulative"], columns=columns)
