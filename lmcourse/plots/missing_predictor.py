"""Figures for a missing predictor: the errors that samples share, and a third variable's roles."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from lmcourse.plots.basic import finish
from lmcourse.plots.style import BLUE, INK, axes_or_new, figure


def correlation_map(correlation: ArrayLike, *, label: str = "", ax: Axes | None = None) -> Axes:
    """A matrix of correlations as colours, with its rows and columns numbered from 1.

    >>> correlation_map([[1, 0.5], [0.5, 1]], label="sample").get_xlabel()
    'sample'
    """
    ax = axes_or_new(ax)
    matrix = np.asarray(correlation, dtype=float)
    end = len(matrix) + 0.5
    image = ax.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, extent=(0.5, end, end, 0.5))
    ax.figure.colorbar(image, ax=ax, label="correlation")
    return finish(ax, label, label)


def three_roles() -> Figure:
    """Arrows from cause to effect, for z as a confounder, a mediator and a collider.

    >>> [ax.get_title() for ax in three_roles().axes]
    ['confounder', 'mediator', 'collider']
    """
    places = {"x": (0, 0), "y": (2, 0), "z": (1, 1)}
    roles = {"confounder": ["zx", "zy"], "mediator": ["xz", "zy"], "collider": ["xz", "yz"]}
    fig, axes = figure(3, size=(8.4, 2.0))
    for ax, (role, arrows) in zip(axes, roles.items(), strict=True):
        for name, place in places.items():
            ax.text(*place, f"${name}$", ha="center", va="center", fontsize=16)
        for cause, effect in [(arrow[0], arrow[1]) for arrow in ["xy", *arrows]]:
            colour = BLUE if "z" in (cause, effect) else INK
            look = {"arrowstyle": "-|>", "color": colour, "lw": 2, "shrinkA": 13, "shrinkB": 13}
            ax.annotate("", places[effect], places[cause], arrowprops=look)
        ax.set(xlim=(-0.4, 2.4), ylim=(-0.2, 1.2), title=role)
        ax.set_axis_off()
    return fig
