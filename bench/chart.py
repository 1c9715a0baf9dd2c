"""The chart of the main table: bayesreg and the fastest peer, on one logarithmic axis."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bench import contest, workloads
from bench.markdown import times
from bench.section import Row

TITLES = {"spikeslab": "Spike-and-slab", "horseshoe": "Horseshoe", "lasso": "Lasso"}
OURS = {"marker": "o", "linestyle": "", "color": "#1f6fb2"}
PEER = {"marker": "s", "linestyle": "", "color": "#777777"}
STUCK = PEER | {"markerfacecolor": "white"}
LEGEND = {"bayesreg": OURS, "fastest peer": PEER, "fastest peer, not converged": STUCK}


def draw(rows: dict[str, Row], path: Path) -> None:
    """Save a panel for each prior."""
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    panels = figure.subplots(1, len(TITLES), sharex=True, sharey=True)
    for ax, (prior, title) in zip(panels, TITLES.items(), strict=True):
        for position, name in enumerate(workloads.GAUSSIAN):
            row = rows.get(f"{prior}/{name}", {})
            if "rate" in row.get("bayesreg", {}):
                _draw_case(ax, position, row)
        ax.set(title=title, xscale="log", ylim=(len(workloads.GAUSSIAN) - 0.5, -0.7))
        ax.set_yticks(range(len(workloads.GAUSSIAN)), workloads.GAUSSIAN)
        ax.grid(axis="x", color="#e5e5e5")
        ax.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("effective samples per CPU second", size="medium")
    handles = [Line2D([], [], label=label, **style) for label, style in LEGEND.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=130)


def _draw_case(ax: Axes, position: int, row: Row) -> None:
    ours = row["bayesreg"]["rate"]
    if peer := contest.fastest(row):
        ax.plot([peer["rate"], ours], [position] * 2, color="#bbbbbb")
        ax.plot(peer["rate"], position, **PEER)
        middle = (ours * peer["rate"]) ** 0.5
        ax.text(middle, position - 0.18, times(ours / peer["rate"]), ha="center", size="small")
    elif stuck := max(peer.get("rate", 0) for peer in row["peers"]):
        ax.plot(stuck, position, **STUCK)
    ax.plot(ours, position, **OURS)
