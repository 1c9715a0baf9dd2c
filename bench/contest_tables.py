"""The tables that report contests."""

from bench import contest
from bench.markdown import duration, keyed_table, number, rate, table, times, verdict
from bench.section import Row

AGREEMENT_ERRORS = 4


def label(peer: Row) -> str:
    """Name a peer, with what sets its figure apart."""
    notes = [peer["method"], *["nearest prior"] * (peer["posterior"] == "nearest")]
    return f"{peer['name']} ({', '.join(notes)})"


def headline(rows: dict[str, Row], target: float) -> str:
    """Tabulate each case's ratio to the fastest peer that converged."""

    def cells(row: Row) -> list[str]:
        peer, ratio = contest.fastest(row), contest.ratio(row)
        if peer is None:
            return [rate(row["bayesreg"]), "none converged"]
        met = ratio is not None and ratio >= target and row["bayesreg"]["converged"]
        outcome = times(ratio) if ratio is not None else "", f"≥ {times(target)}", verdict(met)
        return [rate(row["bayesreg"]), label(peer), rate(peer), *outcome]

    heading = "Prior", "Workload", "bayesreg ESS/s", "Fastest peer", "Its ESS/s", "Ratio", "Target"
    return keyed_table([*heading, ""], rows, cells)


def details(rows: dict[str, Row]) -> str:
    """Tabulate every sampler's runs, folded away."""
    heading = "Prior", "Workload", "Sampler", "ESS/s", "ESS", "CPU", "Seeds", "Compiling"
    lines = [
        [*key.split("/"), label(figures) if "name" in figures else "**bayesreg**", *_cells(figures)]
        for key, row in rows.items()
        for figures in (row["bayesreg"], *row["peers"])
    ]
    body = table([*heading, "Peak MB", "Largest gap in means"], lines)
    return f"<details><summary>Every sampler</summary>\n\n{body}\n\n</details>"


def agreement(rows: dict[str, Row]) -> str:
    """Say how many peers with the same posterior found the same means."""
    compared = [
        (f"{peer['name']} on {key}", peer["gap_in_errors"] < AGREEMENT_ERRORS)
        for key, row in rows.items()
        for peer in row["peers"]
        if "gap" in peer and peer["posterior"] == "same"
    ]
    differing = [name for name, agrees in compared if not agrees]
    return (
        f"Posterior means agree within {AGREEMENT_ERRORS} Monte Carlo errors in "
        f"{len(compared) - len(differing)} of {len(compared)} comparisons on the same prior."
        + (f" They differ for {', '.join(differing)}." if differing else "")
    )


def failures(rows: dict[str, Row]) -> list[str]:
    """Name the peers that gave no figure, since the ratios leave them out."""
    return [
        f"{label(peer)} gave no figure on {key}: {peer['failed']}."
        for key, row in rows.items()
        for peer in row["peers"]
        if "failed" in peer
    ]


def _cells(figures: Row) -> list[str]:
    if "cpu" not in figures:
        return [rate(figures)]
    gap = "{gap:.3f} sd, {gap_in_errors:.1f} errors".format(**figures) if "gap" in figures else ""
    return [
        rate(figures),
        number(figures["ess"]),
        duration(figures["cpu"]),
        str(len(figures["rates"])),
        duration(figures["compile"]) if figures["compile"] > 0.1 else "",
        f"{figures['peak']:,.0f}",
        gap,
    ]
