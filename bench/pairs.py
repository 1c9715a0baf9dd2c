"""Sections whose every row times bayesreg against one reference."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.markdown import duration, table, times, verdict
from bench.section import Row, Section


@dataclass(frozen=True)
class Pair:
    """Two timings, and the least speed that the first must have relative to the second."""

    what: str
    reference: str
    target: float
    measure: Callable[[], tuple[float, float]]

    def row(self) -> Row:
        """Take both timings."""
        return dict(zip(("seconds", "reference"), self.measure(), strict=True))

    def cells(self, row: Row) -> list[str]:
        """Write up the timings."""
        if "failed" in row:
            return [self.what, f"**{row['failed']}**"]
        speed = row["reference"] / row["seconds"]
        timings = duration(row["seconds"]), self.reference, duration(row["reference"])
        outcome = times(speed), f"≥ {times(self.target)}", verdict(speed >= self.target)
        return [self.what, *timings, *outcome]


def paired_section(name: str, pairs: dict[str, Pair]) -> Section:
    """Make a wall-clock section of these pairs."""
    heading = "What", "Time", "Against", "Its time", "Speed", "Target", ""
    return Section(
        name,
        lambda _: {key: pair.row for key, pair in pairs.items()},
        lambda rows: table(heading, (pairs[key].cells(row) for key, row in rows.items())),
        wall_clock=True,
    )
