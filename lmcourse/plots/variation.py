"""Figures for the analysis of variance: groups side by side, and how their variation splits."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lmcourse.plots.basic import finish
from lmcourse.plots.style import BLUE, COLOURS, GREY, INK, MARKERS, ORANGE, RED, axes_or_new, figure


def group_means(
    groups: ArrayLike, y: ArrayLike, *, xlabel: str, ylabel: str, ax: Axes | None = None
) -> Axes:
    """Each group's values, spread sideways so that they can be seen, and a bar at its mean."""
    ax = axes_or_new(ax)
    values = np.asarray(y, dtype=float)
    names, place = np.unique(np.asarray(groups), return_inverse=True)
    across = place + np.random.default_rng(0).uniform(-0.25, 0.25, len(values))
    for j, colour, marker in zip(range(len(names)), cycle(COLOURS), cycle(MARKERS)):
        ax.plot(across[place == j], values[place == j], marker, c=colour, ms=4, alpha=0.6, mew=0)
    means, centres = np.bincount(place, values) / np.bincount(place), np.arange(len(names))
    ax.hlines(means, centres - 0.35, centres + 0.35, color=INK, lw=2, label="group mean")
    ax.axhline(values.mean(), color=INK, ls=":", label="overall mean")
    ax.set_xticks(centres, names)
    return finish(ax, xlabel, ylabel)


def three_sums(y: ArrayLike, fitted: ArrayLike, *, xlabel: str, ylabel: str) -> Any:
    """Three panels, of the distances whose squares add up to SST, SSR and SSE."""
    values, fits = np.asarray(y, dtype=float), np.asarray(fitted, dtype=float)
    number, mean = np.arange(len(values)) + 1, np.full(len(values), values.mean())
    spans = {
        r"SST: $y_i - \bar y$": (mean, values),
        r"SSR: $\hat y_i - \bar y$": (mean, fits),
        r"SSE: $y_i - \hat y_i$": (fits, values),
    }
    axes = figure(3, size=(8.4, 3.2), sharey=True)[1]
    for ax, (title, (start, end)) in zip(axes, spans.items(), strict=True):
        ax.axhline(mean[0], color=INK, ls=":", lw=1)
        ax.vlines(number, start, end, color=RED, lw=2)
        ax.plot(number, fits, "_", color=INK, markersize=14, mew=1.5)
        ax.plot(number, values, "o", color=BLUE, markersize=5)
        ax.set_xticks([])
        finish(ax, xlabel, ylabel if ax is axes[0] else "", title)
    return axes


def shares(tables: Mapping[str, pd.DataFrame], *, ax: Axes | None = None) -> Axes:
    """One bar for each sequential ANOVA table of two terms, cut into its shares of SST."""
    ax = figure(size=(8.4, 2.6))[1] if ax is None else ax
    looks: dict[str, tuple[str, str]] = {"Residuals": (GREY, "")}
    unused = cycle([(BLUE, "//"), (ORANGE, "..")])
    for row, table in enumerate(tables.values()):
        percent = 100 * table["sum_sq"] / table["sum_sq"].sum()
        for term, width, right in zip(table.index, percent, percent.cumsum(), strict=True):
            if term not in looks:
                looks[term] = next(unused)
            colour, hatch = looks[term]
            label = term if row == 0 else None
            ax.barh(row, width, 0.5, right - width, color=colour, hatch=hatch, ec="w", label=label)
            ax.text(right - width / 2, row - 0.3, f"{width:.1f}%", ha="center")
    ax.set_yticks(range(len(tables)), list(tables))
    ax.set(xlim=(0, 100), ylim=(len(tables) - 0.6, -0.6), xlabel="share of SST (%)")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, edgecolor="none")
    return ax
