"""Matplotlib figures. Each takes numbers or a result, draws on `ax` if given, and returns axes.

Figures that belong to one lecture are in a module named for its topic, such as `least_squares`.
"""

from lmcourse.plots.basic import curves, histograms, scatter
from lmcourse.plots.display import show
from lmcourse.plots.style import figure

__all__ = [
    "curves",
    "figure",
    "histograms",
    "scatter",
    "show",
]
