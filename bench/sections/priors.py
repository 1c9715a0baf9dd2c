"""bayesreg against itself: one prior against another, and inputs that it was not tuned on."""

from functools import partial

from bench import subject, workloads
from bench.markdown import keyed_table, rate, times, verdict
from bench.section import Jobs, Options, Row, Section, attempt
from bench.sections.against_peers import MAIN_PRIORS
from bench.subject import Case

# A prior, the prior it is held against, and the least ratio of their speeds.
COMPARISONS = (("ssvs", "horseshoe", 1), ("normal", "horseshoe", 1), ("learnt", "spikeslab", 0.5))


def _rates(priors: list[str], workload: str, seconds: float) -> Row:
    def figures(prior: str) -> Row:
        return subject.measure(Case(prior, workload), seconds / 10, seconds / 2).figures

    return {prior: attempt(partial(figures, prior)) for prior in priors}


def _comparison_jobs(options: Options) -> Jobs:
    priors = ["horseshoe", "ssvs", "normal", "spikeslab", "learnt"]
    return {name: partial(_rates, priors, name, options.seconds) for name in workloads.GAUSSIAN}


def _render_comparisons(rows: dict[str, Row]) -> str:
    def compared(figures: Row, base: Row, least: float) -> str:
        if "failed" in figures or "failed" in base:
            return rate(figures)
        ratio = figures["rate"] / base["rate"]
        return f"{rate(figures)} ({times(ratio)}, {verdict(ratio >= least)})"

    def cells(row: Row) -> list[str]:
        ssvs, normal, learnt = (compared(row[a], row[b], least) for a, b, least in COMPARISONS)
        return [rate(row["horseshoe"]), ssvs, normal, rate(row["spikeslab"]), learnt]

    heading = (
        "Workload",
        "`Horseshoe`",
        "`SSVS` (target ≥ 1× that)",
        "`Normal` (target ≥ 1× that)",
        "`SpikeSlab`, fixed weight",
        "Learnt weight (target ≥ 0.5× that)",
    )
    return keyed_table(heading, rows, cells)


def _off_tune_jobs(options: Options) -> Jobs:
    return {
        name: partial(_rates, MAIN_PRIORS, name, options.seconds) for name in workloads.OFF_TUNE
    }


def _render_off_tune(rows: dict[str, Row]) -> str:
    heading = "Input", "`SpikeSlab`", "`Horseshoe`", "`Lasso`"
    return keyed_table(heading, rows, lambda row: [rate(row[prior]) for prior in MAIN_PRIORS])


COMPARED = Section("priors", _comparison_jobs, _render_comparisons)
OFF_TUNE = Section("off-tune", _off_tune_jobs, _render_off_tune)
