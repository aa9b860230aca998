"""Plain figures of numbers: points with lines, curves, and histograms."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lmcourse.plots.style import BLUE, COLOURS, DASHES, INK, MARKERS, axes_or_new


def scatter(
    x: ArrayLike,
    y: ArrayLike,
    lines: Mapping[str, tuple[float, float]] | None = None,
    *,
    truth: tuple[float, float] | None = None,
    xlabel: str = "x",
    ylabel: str = "y",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Points, with labelled `lines` and a true line, each given as (intercept, slope).

    >>> scatter([1, 2, 3], [2, 3, 5], {"a guess": (0, 1.5)}).get_legend_handles_labels()[1]
    ['a guess']
    """
    ax = axes_or_new(ax)
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    ax.plot(x, y, "o", color=BLUE, markersize=5 if len(x) < 60 else 3.5, alpha=0.65, mew=0)
    ends = np.array([np.nanmin(x), np.nanmax(x)])
    if truth is not None:
        ax.plot(ends, truth[0] + truth[1] * ends, color=INK, linestyle=":", label="true line")
    looks = zip(cycle(COLOURS[1:]), cycle(DASHES))
    for (label, (intercept, slope)), (colour, dash) in zip(
        (lines or {}).items(), looks, strict=False
    ):
        ax.plot(ends, intercept + slope * ends, color=colour, linestyle=dash, lw=2, label=label)
    return finish(ax, xlabel, ylabel, title)


def curves(
    x: ArrayLike,
    heights: Mapping[str, ArrayLike],
    *,
    markers: bool = False,
    xlabel: str = "x",
    ylabel: str = "y",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """One labelled curve for each entry of `heights`.

    >>> len(curves([1, 2, 3], {"x": [1, 2, 3], "x²": [1, 4, 9]}).lines)
    2
    """
    ax = axes_or_new(ax)
    looks = cycle(zip(COLOURS, DASHES, MARKERS, strict=True))
    for (label, y), (colour, dash, marker) in zip(heights.items(), looks, strict=False):
        ax.plot(x, y, color=colour, linestyle=dash, marker=marker if markers else "", label=label)
    return finish(ax, xlabel, ylabel, title)


def histograms(
    samples: Mapping[str, ArrayLike],
    marks: Mapping[str, float] | None = None,
    *,
    limits: tuple[float, float] | None = None,
    xlabel: str = "x",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """The density of each sample on shared bins, with a labelled upright line at each mark.

    Values beyond `limits` are not drawn, but still count towards the total area of one.

    >>> histograms({"draws": [1, 2, 2, 3]}, {"truth": 2}).get_ylabel()
    'density'
    """
    ax = axes_or_new(ax)
    arrays = {label: np.ravel(sample) for label, sample in samples.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(arrays.values())), 50, limits)
    looks = cycle(zip(COLOURS, DASHES, strict=True))
    for (label, sample), (colour, dash) in zip(arrays.items(), looks, strict=False):
        density = np.histogram(sample, edges)[0] / (len(sample) * np.diff(edges))
        ax.stairs(density, edges, color=colour, fill=True, alpha=0.2)
        ax.stairs(density, edges, color=colour, linestyle=dash, linewidth=1.5, label=label)
    for (label, place), dash in zip((marks or {}).items(), cycle(DASHES), strict=False):
        ax.axvline(place, color=INK, linestyle=dash, linewidth=1.2, label=label)
    return finish(ax, xlabel, "density", title)


def finish(ax: Axes, xlabel: str, ylabel: str, title: str = "") -> Axes:
    """Label the axes, and add a legend if anything has a label."""
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.set_title(title, fontsize=11)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize=9, edgecolor="none")
    return ax
