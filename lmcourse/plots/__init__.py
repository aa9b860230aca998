"""Matplotlib figures. Each takes numbers or a result, draws on `ax` if given, and returns axes.

Figures that belong to one lecture are in a module named for its topic, such as `projection`.
"""

from lmcourse.plots.basic import curves, histograms, scatter
from lmcourse.plots.display import show
from lmcourse.plots.fit_plots import (
    coefficient_plot,
    diagnostic_plots,
    fit_bands,
    leverage_plot,
    qq_plot,
    residual_plot,
    scale_location_plot,
)
from lmcourse.plots.replicate_plots import interval_coverage, ridge_trace, sampling_distribution
from lmcourse.plots.style import figure

__all__ = [
    "coefficient_plot",
    "curves",
    "diagnostic_plots",
    "figure",
    "fit_bands",
    "histograms",
    "interval_coverage",
    "leverage_plot",
    "qq_plot",
    "residual_plot",
    "ridge_trace",
    "sampling_distribution",
    "scale_location_plot",
    "scatter",
    "show",
]
