"""Whether the default `fit` converges on hard problems."""

from functools import partial

import bayesreg as br
from bench import workloads
from bench.default_fit import ALL_PRIORS, PRIORS, converged, default_fit, diagnostics
from bench.isolation import isolated
from bench.markdown import duration, keyed_table, verdict
from bench.section import Jobs, Options, Row, Section

LINEAR = ("wheat", "riboflavin", "wide")
FAMILIES = {
    "rare-events": "bernoulli",
    "large-counts": "negative_binomial",
    "binary-5000": "bernoulli",
}


def _fit(prior: str, workload: str) -> Row:
    X, y = workloads.load(workload)
    options = {"family": FAMILIES.get(workload, "gaussian"), "cores": 1}
    idata, row = default_fit(X, y, prior, random_seed=1, **options)
    table = br.summary(idata)
    row["r_hat"] = max(row["r_hat"], table["r_hat"].max())
    row["ess"] = min(row["ess"], table["ess"].min())
    if prior == "spikeslab" and workload in LINEAR:
        other = br.fit(X, y, random_seed=2, progressbar=False, **options)
        row["pip_gap"] = float((br.inclusion(idata) - br.inclusion(other)).abs().max())
    return row


def _jobs(options: Options) -> Jobs:
    cases = [(prior, name) for prior in PRIORS for name in LINEAR]
    cases += [("spikeslab", "rare-events"), ("spikeslab", "large-counts")]
    cases += [(prior, "binary-5000") for prior in ALL_PRIORS]
    limit = 150 * options.seconds
    return {"/".join(case): partial(isolated, _fit, *case, limit=limit) for case in cases}


def _render(rows: dict[str, Row]) -> str:
    def cells(row: Row) -> list[str]:
        gap = f"{row['pip_gap']:.3f}" if "pip_gap" in row else ""
        met = converged(row) and row.get("pip_gap", 0) <= 0.05
        return [duration(row["cpu"]), f"{row['peak']:,.0f}", *diagnostics(row), gap, verdict(met)]

    heading = "Prior", "Workload", "CPU", "Peak MB", "R-hat (< 1.01)", "ESS (> 400)", "Warned"
    return keyed_table([*heading, "Gap in inclusion, two seeds (≤ 0.05)", ""], rows, cells)


SECTION = Section("defaults", _jobs, _render)
