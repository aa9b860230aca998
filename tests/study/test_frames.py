"""The settings that the book draws, and that its frames are the widget's own."""

import base64
import importlib
import io
import json

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import lmcourse as lc
from lmcourse.explore import diagnostics, least_squares
from lmcourse.explore.canvas import Explorer
from lmcourse.explore.controls import Counter, menu, slider
from lmcourse.plots.style import figure
from lmcourse.study.publish.live import frames
from lmcourse.study.publish.live.course_grids import GRIDS
from lmcourse.study.publish.live.grids import MOST_FRAMES, Settings, settings_of

X = np.linspace(1, 9, 12)
Y = X + np.sin(5 * X)
FIT = lc.ols(pd.DataFrame({"a": X, "b": np.cos(X)}), Y)
BIRDS = lc.datasets.load("penguins").rename(
    columns={"body_mass_g": "mass", "flipper_length_mm": "flipper"}
)[["mass", "flipper", "species", "sex"]]
MADE_UP_DATA = {
    "move_a_line": (200 * X, 100 * Y),
    "drag_points": (200 * X, 100 * Y),
    "repeated_lines": (X,),
    "joint_cloud": (X,),
    "noise_columns": (BIRDS.dropna()["flipper"], BIRDS.dropna()["mass"]),
    "type_a_formula": (BIRDS,),
    "line_up": ({"one": FIT, "two": FIT},),
    "basis_and_knots": (X, Y),
    "bias_and_variance": (np.linspace(0, 10, 80), np.zeros(80)),
    "against_the_truth": (np.column_stack([X, np.cos(X)]),),
    "shrinking": (FIT,),
}
EVERY = "every value"
# What each lecture's "Predict first" and its fold ask for. A control that is left out stays as it
# opened, and a list stands for each of its values.
ASKED = {
    "first_look.new_samples": [{"students": [5, 80], "sample": range(11)}],
    "noisy_line.draw_data": [
        {"slope": 3, "sigma": [0.8, 1.6]},
        {"slope": 0, "sigma": [0.8, 1.6], "seed": range(11)},
        {"slope": [0, 1.5], "sigma": [0.8, 1.6], "design": EVERY, "shape": EVERY},
    ],
    "noisy_line.overfit": [{"degree": range(12), "n": [12, 100], "seed": range(5)}],
    "least_squares.move_a_line": [{"intercept": 35, "slope": 0.62, "reveal": EVERY}],
    "least_squares.drag_points": [{"household": range(1, 13), "up": [0, 500]}],
    "correlation.cloud": [{"r": [0.5, 0.86, 0.87, -0.87, 1]}],
    "random_estimates.repeated_lines": [{"count": 3000, "sigma": [4, 8], "spread": [1, 2]}],
    "random_estimates.joint_cloud": [{"mean": [-20, 20]}],
    "intervals.hundred_intervals": [{"n": [7, 10, 160], "rule": EVERY, "seed": range(4)}],
    "intervals.bands": [{"n": 1000}],
    "t_tests.power": [
        {"n": [75, 100]},
        {"alpha": 0.01},
        {"alternative": "greater", "slope": [0.2, -0.2]},
    ],
    "projection.turn_the_projection": [
        {"b1": 0.92, "b2": -0.74, "project": EVERY},
        {"b1": 0.92, "b2": -0.74, "project": True, "turn": -171, "tilt": [42, 56]},
    ],
    "projection.residual_variances": [{"place": [8, 20], "reveal": True}],
    "promises.sample_size": [{"n": [8, 16, 200, 1000], "design": EVERY, "kind": "skewed"}],
    "promises.rivals": [{"rival": EVERY, "kind": EVERY, "reveal": True, "seed": range(3)}],
    "promises.collinearity": [{"rho": 0.99}],
    "anova.between_and_within": [{"gap": 2, "sigma": [1, 2]}, {"size": 40}],
    "anova.noise_columns": [{"k": [30, 38]}],
    "anova.f_under_the_null": [{"q": range(1, 11), "slope": [0, 0.3]}],
    "missing_predictor.omitted_variable": [{"beta2": -2, "spread": 2}, {"rho": 0.1, "n": EVERY}],
    "missing_predictor.batches": [{"together": [10, 16, 19, 20], "adjust": EVERY}],
    "groups.group_slopes": [{"size": 160, "where": EVERY, "model": EVERY}],
    "groups.type_a_formula": [
        {"formula": "mass ~ species * center(flipper)"},
        {"formula": ["mass ~ species:flipper", "mass ~ species * sex"]},
    ],
    "diagnostics.line_up": [{"name": EVERY, "guess": range(21), "reveal": EVERY}],
    "diagnostics.drag_a_point": [{"y": 12}, {"x": 16, "y": [10, 2], "twin": EVERY}],
    "robust.unequal_spread": [{"power": [0, 1], "n": [10, 50, 300], "shape": EVERY}],
    "robust.errors_in_time": [{"rho": [0.4, 0.8], "n": EVERY, "seed": range(5)}],
    "splines.basis_and_knots": [
        {"basis": EVERY, "first": 1, "second": 2, "third": 3},
        {"basis": EVERY, "first": 6, "second": 7, "third": 8, "degree": [1, 3]},
    ],
    "splines.bias_and_variance": [{"basis": EVERY, "p": range(2, 25), "sigma": [0.4, 1]}],
    "resampling.against_the_truth": [{"kind": EVERY, "method": EVERY, "sample": range(11)}],
    "choosing.training_and_test": [{"size": range(16), "n": [50, 400], "sample": range(5)}],
    "choosing.shrinking": [{"penalty": [0.01, 1, 10], "sample": range(6)}],
    "logistic.likelihood": [
        {"intercept": [1.2, 1.4, 1.6]},
        {"intercept": -0.4, "slope": 0.7},
        {"intercept": [-5, -6, -10], "slope": [2, 4], "first_failed": EVERY},
    ],
    "measurement_error.attenuation": [{"sd_y": 2, "seed": range(4)}, {"sd_x": 1, "n": EVERY}],
    "axes.turn_the_axes": [{"angle": [45, 72]}],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", GRIDS)
def test_the_book_draws_what_the_lecture_asks_for(name):
    module, function = name.split(".")
    make = getattr(importlib.import_module(f"lmcourse.explore.{module}"), function)
    explorer = make(*MADE_UP_DATA.get(function, ()))
    settings = settings_of(explorer, "")
    drawn = [settings.at(places) for places in settings.drawn]
    assert drawn[settings.opening] == explorer.values
    for grid in GRIDS[name]:
        assert set(grid) <= set(explorer.controls)
    for asked in ASKED[name]:
        wanted = [explorer.values]
        for control, values in asked.items():
            if values == EVERY:
                values = getattr(explorer.controls[control], "_options_values", [False, True])
            values = values if isinstance(values, list | tuple | range) else [values]
            wanted = [setting | {control: value} for setting in wanted for value in values]
        assert [setting for setting in wanted if setting not in drawn] == []


def own_widget(**controls):
    return Explorer(figure()[0], controls, lambda **values: str(values), "Nothing.")


def test_a_small_widget_is_drawn_at_every_setting():
    settings = settings_of(own_widget(a=slider("a", -1, 1, 0, 0.1), b=menu("b", "xyz")), "")
    assert settings.values == {"a": [x / 10 for x in range(-10, 11)], "b": ["x", "y", "z"]}
    assert len(settings.drawn) == 63


def test_a_large_widget_keeps_its_ends_its_choices_and_the_values_that_the_text_names():
    explorer = own_widget(
        a=slider("a", -5, 5, 0.33, 0.01), n=slider("n", 2, 5000, 20), m=menu("m", "xy"), s=Counter()
    )
    settings = settings_of(explorer, "Set a to −1.27, and then $n = 1{,}234$.")
    assert {-5, -1.27, 0.33, 5} < set(settings.values["a"])
    assert {2, 20, 1234, 5000} < set(settings.values["n"])
    assert settings.values["m"] == ["x", "y"]
    assert settings.values["s"][:3] == [0, 1, 2]
    assert MOST_FRAMES / 2 < len(settings.drawn) <= MOST_FRAMES


def test_a_box_for_typing_offers_the_code_that_the_text_names():
    settings = settings_of(own_widget(f=ipywidgets.Text("y ~ x")), "Try `y ~ 1` and `y ~ x`.")
    assert settings.values == {"f": ["y ~ x", "y ~ 1"]}


def every_setting(values):
    return Settings(values, list(np.ndindex(*map(len, values.values()))), 0)


def households():
    return least_squares.drag_points(*MADE_UP_DATA["drag_points"])


def line_up():
    return diagnostics.line_up(*MADE_UP_DATA["line_up"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "values", "resets"),
    [
        (
            households,
            {"household": [1, 12], "right": [0], "up": [0, 500], "reset": [0]},
            [[2], [], [], []],
        ),
        (
            line_up,
            {"name": ["one"], "guess": [0, 3], "reveal": [False, True], "seed": [0, 1]},
            [[], [], [], [1, 2]],
        ),
    ],
)
def test_a_frame_is_what_a_new_widget_shows_even_if_it_has_a_memory(tmp_path, make, values, resets):
    explorer, settings = make(), every_setting(values)
    opening = explorer.picture.frame
    frames.draw_frames(explorer, settings, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(frames.file_names(settings))
    assert frames.resets(explorer, settings) == resets
    assert explorer.picture.frame == opening

    drawn = json.loads((tmp_path / "0.js").read_text().partition("=")[2].rstrip(";\n"))
    for places, (readout, png) in zip(settings.drawn, drawn, strict=True):
        new = make()
        for _ in range(2):  # a new line-up puts the other controls back
            new.set(**settings.at(places))
        assert readout == new.readout
        picture = Image.open(tmp_path / "background.png").convert("RGBA")
        picture.alpha_composite(Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA"))
        true = np.asarray(Image.open(io.BytesIO(new.picture.frame)), dtype=int)
        assert np.abs(np.asarray(picture)[..., :3] - true).max() < 64


def test_a_setting_that_fails_is_named(tmp_path):
    explorer = Explorer(figure()[0], {"n": slider("n", 0, 2, 1)}, lambda n: str(1 / n), "Nothing.")
    with pytest.raises(RuntimeError, match="The widget fails at n = 0: division by zero"):
        frames.draw_frames(explorer, settings_of(explorer, ""), tmp_path)
