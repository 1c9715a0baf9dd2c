"""Put a result into plain language."""

import math
import textwrap

import numpy as np

from bayesreg._native.impact import ImpactDraws
from bayesreg._warnings import listing, quote

from ._effect import Effect, Settings
from ._study import Study
from ._timeline import label


def write_report(study: Study, settings: Settings, effect: Effect, draws: ImpactDraws) -> str:
    paragraphs = [_verdict(study, settings, effect), _size(settings, effect), _basis(study, draws)]
    if not draws.verdict.converged:
        paragraphs.append("The chains did not converge, so these figures are rough. Raise draws.")
    return "\n\n".join(textwrap.fill(text, 88, break_on_hyphens=False) for text in paragraphs)


def _verdict(study: Study, settings: Settings, effect: Effect) -> str:
    span = f"From {label(study.times[study.post_start])} to {label(study.times[-1])}"
    threshold = round(1 - settings.prob, 12)
    # Rounding must not carry the p-value across the threshold.
    texts = (f"{effect.p_value:.{digits}g}" for digits in range(2, 18))
    p = next(text for text in texts if (float(text) < threshold) == (effect.p_value < threshold))
    if effect.detected:
        direction = "higher" if effect.effect_low > 0 else "lower"
        return (
            f"{span}, {quote(study.response)} was {direction} than it would have been without the "
            f"intervention. The effect is statistically significant (p = {p})."
        )
    return (
        f"{span}, {quote(study.response)} stayed within what was to be expected without the "
        f"intervention. The effect is not statistically significant (p = {p}). That does not "
        "show that there was none: the interval below says how large it may be."
    )


def _size(settings: Settings, e: Effect) -> str:
    n, width = e.count, e.effect_high - e.effect_low
    interval = f"{100 * settings.prob:.10g}% interval"

    def estimate(figures: tuple[float, float, float], factor: float, unit: str = "") -> str:
        mean, low, high = (factor * figure for figure in figures)
        first, second, third = (_number(v, high - low, "+") + unit for v in (mean, low, high))
        return f"{first} ({interval} {second} to {third})"

    amounts = e.effect, e.effect_low, e.effect_high
    text = (
        f"It averaged {_number(e.actual / n, width / n)} against a predicted "
        f"{_number(e.predicted / n, width / n)}, an effect of {estimate(amounts, 1 / n)}. "
        f"Summed over {n:,} time point{'s' * (n > 1)}, the effect is {estimate(amounts, 1)}. "
    )
    if math.isnan(e.relative):
        return text + "The prediction is too close to zero to state the effect as a percentage."
    relative = estimate((e.relative, e.relative_low, e.relative_high), 100, "%")
    return text + f"Relative to the size of the prediction, that is {relative}."


def _number(value: float, width: float, sign: str = "") -> str:
    """Show as many digits as an interval of that width supports, and never round to zero."""
    finest = min((size for size in (width / 10, abs(value)) if size > 0), default=1)
    decimals = -math.floor(math.log10(finest))
    if decimals > 8 or abs(value) >= 1e15:
        return f"{value:{sign}.4g}"
    return f"{value:{sign},.{max(decimals, 0)}f}"


def _basis(study: Study, draws: ImpactDraws) -> str:
    learnt = (
        f"The prediction was learnt from {label(study.times[0])} to "
        f"{label(study.times[study.pre_rows - 1])}"
    )
    if not study.controls:
        return (
            f"{learnt}, with no control series. The effect is the intervention's only if nothing "
            "else changed at the same time."
        )
    order = np.argsort(-draws.inclusion, kind="stable")
    likely = [study.controls[j] for j in order if draws.inclusion[j] > 0.5]
    leaning = f"it leans on {listing(likely, 5)}" if likely else "no one control stands out in it"
    return (
        f"{learnt}, and {leaning}. The effect is the intervention's only if that left the "
        "controls alone, their link to the response held, and nothing else changed the response "
        "at the same time."
    )
