"""Check an analysis by repeating it where nothing happened."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bayesreg._arguments import check_count
from bayesreg._warnings import ConvergenceWarning, warn

from ._effect import Effect, Settings
from ._study import Study


@dataclass(frozen=True, repr=False)
class Placebo:
    """Analyses at fake dates.

    `runs` has a row for each fake post-period, by its `start`: its `end`, the average `effect`
    with `effect_low` and `effect_high`, the `p_value`, and whether that is a `false_alarm`.
    """

    runs: pd.DataFrame
    prob: float

    @property
    def false_alarm_rate(self) -> float:
        """The share of the runs that found an effect."""
        return float(self.runs["false_alarm"].mean())

    def __repr__(self) -> str:
        return (
            f"{self.runs['false_alarm'].sum()} of {len(self.runs)} placebo runs raised a false "
            f"alarm ({self.false_alarm_rate:.0%}). A model that suits the data raises about "
            f"{100 * (1 - self.prob):.3g}%, and runs that overlap tend to raise them together."
        )


def run_placebos(study: Study, settings: Settings, runs: int, horizon: int | None) -> Placebo:
    check_count("runs", runs)
    if horizon is None:
        horizon = max(1, min(len(study.y) - study.post_start, study.pre_rows // 4))
    check_count("horizon", horizon)
    # A real gap between the periods lengthens the forecast, so the fake ones have it too.
    gap = min(study.post_start - study.pre_rows, study.pre_rows // 8)
    seeds = np.random.default_rng(settings.seed)
    rows, unconverged = [], 0
    for end in _fake_ends(study, settings.seasons, gap + horizon, runs):
        fake = study.cut(end, end + gap, end + gap + horizon)
        if not fake.counted.any():
            continue
        draws = replace(settings, seed=int(seeds.integers(2**63))).sample(fake)
        unconverged += not draws.verdict.converged
        effect = Effect.of(fake, draws)
        average = np.array([effect.effect, effect.effect_low, effect.effect_high]) / effect.count
        rows.append([*fake.times[[fake.post_start, -1]], *average, effect.p_value, effect.detected])
    if not rows:
        raise ValueError(
            f"The pre-period's {study.pre_rows} rows leave no room for a placebo with a horizon "
            f"of {horizon}. Use a longer pre-period or a shorter horizon."
        )
    if unconverged:
        message = f"{unconverged} of {len(rows)} placebo runs did not converge. Raise draws."
        warn(message, ConvergenceWarning)
    columns = ["start", "end", "effect", "effect_low", "effect_high", "p_value", "false_alarm"]
    return Placebo(pd.DataFrame(rows, columns=columns).set_index("start"), settings.prob)


def _fake_ends(study: Study, seasons: int | None, after: int, runs: int) -> list[int]:
    """Return evenly spread lengths of fake pre-periods, each with enough data to learn from."""
    y = study.y[: study.pre_rows]
    seen = np.cumsum(~np.isnan(y))
    enough = seen >= max(8, (seasons or 0) + 2, seen[-1] / 3)
    varied = np.fmax.accumulate(y) > np.fmin.accumulate(y)
    ends = np.flatnonzero(enough & varied) + 1
    ends = ends[ends + after <= study.pre_rows]
    places = np.linspace(len(ends) - 1, 0, min(runs, len(ends))).round().astype(int)
    return sorted(ends[places].tolist())
