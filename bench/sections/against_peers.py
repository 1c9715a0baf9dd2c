"""Effective samples per second against other packages: linear, SSVS and logistic."""

import statistics
import threading
from functools import cache, partial

from bench import contest, contest_tables, published, workloads
from bench.markdown import times, verdict
from bench.peers.roster import boom
from bench.section import Jobs, Options, Row, Section
from bench.subject import Case

MAIN_PRIORS = ("spikeslab", "horseshoe", "lasso")
YARDSTICKS = ("waves", "diabetes64", "growth")
_measuring_yardstick = threading.Lock()


@cache
def _machine_speed(seconds: float) -> float:
    """Return the speed of BoomSpikeSlab's best method here, over its published speed."""
    ratios = []
    for name in YARDSTICKS:
        with contest.entered(Case("spikeslab", name), [boom("sweep"), boom("adaptive")]) as entries:
            best = max(entry.worker.run_for(seconds).rate for entry in entries)
        ratios.append(best / published.BOOM[name])
    return statistics.geometric_mean(ratios)


def _scaled_peers(case: Case, seconds: float) -> list[Row]:
    peers = published.UNPACKAGED.get(case.prior, {})
    rates = {name: row[case.workload] for name, row in peers.items() if case.workload in row}
    if not rates or not all(map(workloads.available, YARDSTICKS)):
        return []
    with _measuring_yardstick:
        speed = _machine_speed(seconds / 2)
    return [
        {
            "name": name,
            "method": f"scaled by {speed:.2f}",
            "posterior": "nearest" if name in published.APPROXIMATE_PRIOR else "same",
            "rate": speed * rate,
            "converged": True,
        }
        for name, rate in rates.items()
    ]


def _linear(case: Case, seconds: float) -> Row:
    return contest.contest(case, seconds, _scaled_peers(case, seconds))


def _linear_jobs(options: Options) -> Jobs:
    return {
        f"{prior}/{name}": partial(_linear, Case(prior, name), options.seconds)
        for prior in MAIN_PRIORS
        for name in workloads.GAUSSIAN
    }


def _ssvs_jobs(options: Options) -> Jobs:
    case = Case("ssvs-diagonal", "waves")
    return {"ssvs/waves": partial(contest.contest, case, 2 * options.seconds, [])}


def _logistic_jobs(options: Options) -> Jobs:
    return {
        f"{prior}/{name}": partial(
            contest.contest, Case(prior, name, "bernoulli"), options.seconds, []
        )
        for prior in ("spikeslab", "horseshoe")
        for name in ("binary-small", "binary-tall", "binary-wide")
    }


def _render(rows: dict[str, Row], target: float, overall: float | None = None) -> str:
    parts = [contest_tables.headline(rows, target)]
    rows = {key: row for key, row in rows.items() if "failed" not in row}
    if overall and (ratios := [ratio for row in rows.values() if (ratio := contest.ratio(row))]):
        mean = statistics.geometric_mean(ratios)
        parts.append(
            f"The geometric mean of these {len(ratios)} ratios is **{times(mean)}** "
            f"(target ≥ {times(overall)}: {verdict(mean >= overall)})."
        )
    parts.append(" ".join([contest_tables.agreement(rows), *contest_tables.failures(rows)]))
    return "\n\n".join([*parts, contest_tables.details(rows)])


LINEAR = Section("peers", _linear_jobs, partial(_render, target=10, overall=30))
SSVS = Section("ssvs", _ssvs_jobs, partial(_render, target=1000))
LOGISTIC = Section("logistic", _logistic_jobs, partial(_render, target=10))


def last_fastest(case: Case) -> tuple[float, str] | None:
    """Return the rate and name of a case's fastest peer in the saved results."""
    row = (LINEAR.saved() | LOGISTIC.saved()).get(f"{case.prior}/{case.workload}", {})
    peer = contest.fastest(row) if "peers" in row else None
    return (peer["rate"], f"{peer['name']}, here") if peer else None
