"""A figure for data in groups."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lmcourse.plots.basic import finish
from lmcourse.plots.style import COLOURS, MARKERS, axes_or_new


def group_lines(
    x: ArrayLike,
    y: ArrayLike,
    group: ArrayLike,
    fitted: ArrayLike,
    *,
    line_colour: str | None = None,
    xlabel: str = "x",
    ylabel: str = "y",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Each group's points, and a line through its fitted values, by default in its own colour.

    >>> ax = group_lines([1, 2, 1, 2], [1, 2, 3, 5], list("aabb"), [1, 2, 3, 5])
    >>> ax.get_legend_handles_labels()[1]
    ['a', 'b']
    """
    ax = axes_or_new(ax)
    order = np.argsort(np.asarray(x))
    x, y, group, fitted = (np.asarray(values)[order] for values in (x, y, group, fitted))
    looks = cycle(zip(COLOURS, MARKERS, strict=True))
    for name, (colour, marker) in zip(np.unique(group), looks, strict=False):
        rows = group == name
        ax.plot(x[rows], y[rows], marker, color=colour, ms=4.5, alpha=0.5, mew=0, label=str(name))
        ax.plot(x[rows], fitted[rows], color=line_colour or colour, lw=2, zorder=3)
    return finish(ax, xlabel, ylabel, title)
