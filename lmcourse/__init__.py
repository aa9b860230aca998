"""A one-term course on linear models."""

from lmcourse import datasets
from lmcourse.stats.line import Line, fit_line

__all__ = [
    "Line",
    "datasets",
    "fit_line",
]
