"""The picture of a test: a statistic's distribution under the null, and where the data fell."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lmcourse.plots.basic import finish
from lmcourse.plots.style import BLUE, INK, RED, axes_or_new


def rejection_region(
    grid: ArrayLike,
    density: ArrayLike,
    rejected: ArrayLike,
    observed: float,
    *,
    xlabel: str = "T",
    ax: Axes | None = None,
) -> Axes:
    """A density, shaded wherever `rejected` is true, with a line at the observed statistic.

    >>> rejection_region([0, 1, 2], [0.6, 0.3, 0.1], [False, True, True], 1.5).get_xlabel()
    'T'
    """
    ax = axes_or_new(ax)
    ax.plot(grid, density, color=INK, label="if the null is true")
    ax.fill_between(grid, density, where=list(np.ravel(rejected)), color=RED, label="reject")
    ax.axvline(observed, ymax=0.6, color=BLUE, ls="--", lw=2, label=f"observed: {observed:.2f}")
    ax.set_ylim(bottom=0)
    return finish(ax, xlabel, "density")
