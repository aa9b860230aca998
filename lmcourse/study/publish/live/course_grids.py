"""The settings at which the book draws each of the course's own widgets.

A widget has a list of grids, and is drawn at every combination of each grid's values. A control
that a grid leaves out takes all its values. The grids hold every value that a lecture names.
"""

from collections.abc import Sequence
from typing import Any

Grid = dict[str, Sequence[Any]]


def _span(low: float, high: float, step: float) -> list[float]:
    return [low + count * step for count in range(round((high - low) / step) + 1)]


def _presses(count: int) -> range:
    return range(count + 1)


_FIRST_DESIGN: Grid = {"n": [20], "design": ["normal"], "shape": ["normal"]}
_VIEWS: Grid = {"turn": [-171, *range(-150, 181, 30)], "tilt": [-30, 0, 20, 42, 56, 90]}
_POINTS: Grid = {
    "b1": [0, 0.2, 0.4, 0.6, 0.8, 0.92, 1.05, 1.2],
    "b2": [-1, -0.85, -0.74, -0.6, -0.4, -0.2, 0, 0.25],
    "tilt": [42],
}
_FORMULAS = [
    "1",
    "flipper",
    "species",
    "0 + species",
    "species + flipper",
    "species * flipper",
    "species * center(flipper)",
    "species:flipper",
    "species + sex",
    "species * sex",
    "species + sex + flipper",
]

GRIDS: dict[str, list[Grid]] = {
    "first_look.new_samples": [{"sample": _presses(20)}],
    "noisy_line.draw_data": [
        {"slope": _span(-3, 3, 0.5), "sigma": [0.1, 0.4, 0.8, 1.2, 1.6, 2], "seed": _presses(1)}
        | _FIRST_DESIGN,
        {"slope": [-3, -1.5, 0, 1.5, 3], "sigma": [0.8, 1.6], "seed": _presses(10)} | _FIRST_DESIGN,
        {"slope": [0, 1.5, 3], "sigma": [0.8, 1.6], "seed": _presses(1)},
    ],
    "noisy_line.overfit": [{"seed": _presses(5)}],
    "least_squares.move_a_line": [
        {
            "intercept": [-400, -200, *range(-70, 141, 35), 200, 300, 400, 500, 650, 800],
            "slope": [*_span(-0.2, 0.5, 0.1), *_span(0.53, 0.68, 0.03), 0.75, 0.85, 1, 1.2],
        }
    ],
    "least_squares.drag_points": [
        {"right": [-500, 0, 500, 1000], "up": [-500, -250, 0, 250, 500, 1000], "reset": [0]}
    ],
    "correlation.cloud": [
        {
            "r": [*_span(-1, 1, 0.1), -0.95, -0.87, -0.86, -0.85, 0.85, 0.86, 0.87, 0.95],
            "seed": _presses(3),
        }
    ],
    "random_estimates.repeated_lines": [
        {"sigma": [2, 4, 6, 8], "spread": [1, 1.5, 2], "seed": _presses(2)}
    ],
    "random_estimates.joint_cloud": [{"seed": _presses(3)}],
    "intervals.hundred_intervals": [{"seed": _presses(5)}],
    "intervals.bands": [{"x0": range(4, 25, 2), "seed": _presses(3)}],
    "t_tests.power": [{"slope": _span(-0.4, 0.4, 0.1)}],
    "projection.turn_the_projection": [
        _VIEWS | {"b1": [0.4], "b2": [0.25]},
        _VIEWS | {"b1": [0.92], "b2": [-0.74]},
        _POINTS | {"turn": [-60]},
        _POINTS | {"turn": [-171, -120, 0, 90], "project": [False]},
    ],
    "projection.residual_variances": [{"place": range(4, 21), "seed": _presses(2)}],
    "promises.sample_size": [{"seed": _presses(2)}],
    "promises.rivals": [{"seed": _presses(3)}],
    "promises.collinearity": [
        {"rho": [-0.99, -0.95, *_span(-0.9, 0.9, 0.1), 0.95, 0.99], "seed": _presses(2)}
    ],
    "anova.between_and_within": [
        {"gap": _span(0, 2, 0.5), "sigma": _span(0.5, 2, 0.5), "seed": _presses(3)}
    ],
    "anova.noise_columns": [{"seed": _presses(3)}],
    "anova.f_under_the_null": [{"slope": _span(0, 0.5, 0.1)}],
    "missing_predictor.omitted_variable": [
        {
            "rho": [-0.9, -0.7, -0.4, -0.1, 0, 0.1, 0.4, 0.7, 0.9],
            "beta2": range(-2, 3),
            "spread": [0.5, 1, 2],
        }
    ],
    "missing_predictor.batches": [{"tau": _span(0, 1.5, 0.5)}],
    "groups.group_slopes": [{"slope": range(-1, 5)}],
    "groups.type_a_formula": [{"formula": [f"mass ~ {terms}" for terms in _FORMULAS]}],
    "diagnostics.line_up": [{"seed": _presses(2)}],
    "diagnostics.drag_a_point": [{"x": range(0, 17, 2), "y": range(-2, 15, 2)}],
    "robust.unequal_spread": [{"power": _span(-1, 1.5, 0.5), "seed": _presses(3)}],
    "robust.errors_in_time": [
        {"rho": [-0.5, *_span(-0.2, 0.8, 0.2), 0.9, 0.95], "seed": _presses(5)}
    ],
    "splines.basis_and_knots": [
        {"first": [1, 2.5, 4, 6], "second": [2, 3.5, 5, 7], "third": [3, 5.5, 7.5, 8]}
    ],
    "splines.bias_and_variance": [{"sigma": [0.1, 0.2, 0.4, 0.7, 1]}],
    "resampling.against_the_truth": [{"sample": _presses(10)}],
    "choosing.training_and_test": [{"sample": _presses(4)}],
    "choosing.shrinking": [{"sample": _presses(5)}],
    "logistic.likelihood": [
        {
            "intercept": [-10, -8, *range(-6, 1), -0.4, 0.5, 1, 1.2, 1.4, 1.6, 2, 3, 4],
            "slope": [-1, -0.5, 0, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4],
        }
    ],
    "measurement_error.attenuation": [
        {"sd_x": _span(0, 2, 0.5), "sd_y": _span(0, 2, 0.5), "seed": _presses(3)}
    ],
    "axes.turn_the_axes": [{"angle": range(0, 181, 3)}],
}
