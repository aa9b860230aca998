"""A one-term course on linear models."""

from lmcourse.stats.line import Line, fit_line

__all__ = [
    "Line",
    "fit_line",
]
