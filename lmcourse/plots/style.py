"""One look for every figure. The colours are Okabe and Ito's, which suit colour-blind readers."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE = "#0072B2"  # data
RED = "#D55E00"  # what is fitted
INK = "#222222"  # the truth, or theory
GREEN = "#009E73"
ORANGE = "#E69F00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#999999"

# Series differ in dash or marker as well, so that colour never has to tell them apart.
COLOURS = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY)
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)))
MARKERS = ("o", "s", "^", "D", "v", "P")

_LOOK: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": plt.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "figure.facecolor": "white",
}


def figure(
    columns: int = 1, rows: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as `plt.subplots` gives them. `size` is in inches."""
    size = size or (6.0 if columns == 1 else 8.4, 3.6 if rows == 1 else 3.0 * rows)
    with plt.rc_context(_LOOK):
        return plt.subplots(rows, columns, figsize=size, dpi=100, layout="constrained", **options)


def axes_or_new(ax: Axes | None) -> Axes:
    """The axes that the caller gave, or those of a new figure."""
    return figure()[1] if ax is None else ax
