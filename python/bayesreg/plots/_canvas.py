"""The look that the plots share. Users' text passes through here, and is never read as maths."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay distinct under colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
BLUE, ORANGE = PALETTE[:2]
INK, GREY, FAINT = "#222222", "#777777", "#E8E8E8"

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
MAX_LABEL, LEGEND_WIDTH = 36, 70  # characters


def prepare(ax: Axes | None, height: float = 3.8) -> Axes:
    """Return `ax`, or the axes of a new figure that is `height` inches tall, in our style."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7, height), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY)
    ax.set_axisbelow(True)
    return ax


def prepare_rows(ax: Axes | None, names: Iterable[Hashable], row_height: float = 0.26) -> Axes:
    """Return axes with a labelled row for each name, at y = 0, 1, … from the top."""
    labels = [shorten(name) for name in names]
    ax = prepare(ax, 1.2 + row_height * len(labels))
    ax.set_yticks(range(len(labels)), labels, **LITERAL)
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return ax


def shorten(name: Hashable) -> str:
    """Fit a name on one line. The middle goes, since names often differ at their ends."""
    text = " ".join(str(name).splitlines()).expandtabs(1)
    if len(text) <= MAX_LABEL:
        return text
    tail = MAX_LABEL // 2 - 1
    return f"{text[: MAX_LABEL - tail - 1]}…{text[-tail:]}"


def legend(ax: Axes, entries: Sequence[tuple[Artist | tuple[Artist, ...], Hashable]]) -> None:
    """Put a key below the axis label, where it hides neither the data nor a title."""
    labels = [shorten(label) for _, label in entries]
    widths = [len(label) + 6 for label in labels]
    columns = len(labels) if sum(widths) <= LEGEND_WIDTH else LEGEND_WIDTH // max(widths)
    box = ax.legend(
        [handle for handle, _ in entries],
        ["label"] * len(labels),  # set below, since Matplotlib drops those that start with "_"
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=columns,
        frameon=False,
        borderaxespad=4.6,
        borderpad=0,
        columnspacing=1.4,
        handletextpad=0.5,
        fontsize="small",
    )
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, **LITERAL)


def subset_note(shown: int, total: int, noun: str) -> str:
    """Return the words that tell a reader that rows were left out, if any were."""
    return f" ({shown:,} of {total:,} {noun})" if shown < total else ""
