"""Numbers, verdicts and tables as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any


def number(value: float) -> str:
    """Format to three significant digits, with thousands separators."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:g}"


def times(ratio: float) -> str:
    """Format a ratio."""
    return f"{number(ratio)}×"


def duration(seconds: float) -> str:
    """Format a time in seconds or milliseconds."""
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(1000 * seconds)} ms"


def rate(figures: dict[str, Any]) -> str:
    """Format ESS per second, with a star if the chain did not converge."""
    if "failed" in figures:
        return figures["failed"]
    if figures.get("slowest") == "warm-up":
        return "still warming up\\*"
    return number(figures["rate"]) + ("" if figures["converged"] else "\\*")


def verdict(met: bool) -> str:
    """Say whether a target was met."""
    return "met" if met else "**short**"


def table(heading: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """Lay out a table, padding short lines."""
    padded = ([*line, *[""] * (len(heading) - len(line))] for line in lines)
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in (heading, ["---"] * len(heading), *padded)
    )


def keyed_table(
    heading: Sequence[str],
    rows: dict[str, dict[str, Any]],
    cells: Callable[[dict[str, Any]], Sequence[str]],
) -> str:
    """Lay out a line for each job: the parts of its key, then its cells or its failure."""
    return table(
        heading,
        (
            [*key.split("/"), *([f"**{row['failed']}**"] if "failed" in row else cells(row))]
            for key, row in rows.items()
        ),
    )
