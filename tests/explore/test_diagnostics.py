import numpy as np
import pytest

import lmcourse as lc
from lmcourse.explore import diagnostics


@pytest.fixture
def fit():
    return lc.lm("murder ~ poverty + urban", lc.datasets.load("statecrime"))


def test_decoys_are_residuals_with_the_same_sse(fit):
    residuals, real = diagnostics.suspects(fit, [3])
    assert np.allclose(residuals @ fit.X.to_numpy(), 0)
    assert np.allclose(np.sum(residuals**2, axis=1), fit.sse)
    assert [i for i, row in enumerate(residuals) if np.allclose(row, fit.residuals)] == [real]


def test_line_up_judges_a_guess_and_forgets_it_for_the_next(fit):
    explorer = diagnostics.line_up({"murder": fit})
    answer = diagnostics.suspects(fit, [0, 0])[1] + 1
    explorer.set(guess=answer)
    assert explorer.readout.startswith("Yes")
    explorer.set(guess=answer % 20 + 1)
    assert explorer.readout.endswith(f"own is plot {answer}.")
    explorer.controls["seed"].click()
    assert explorer.readout.startswith("One of these")


@pytest.mark.parametrize("twin", [False, True])
def test_influence_is_that_of_a_fit(twin):
    explorer = diagnostics.drag_a_point()
    explorer.set(x=16, y=2, twin=twin)
    x, y = diagnostics.crowd(20)
    x, y = np.r_[x, [16] * (1 + twin)], np.r_[y, [2] * (1 + twin)]
    full, rest = lc.ols(x, y), lc.ols(x[:-1], y[:-1])
    row = full.augment().iloc[-1]
    assert f"{full.coef['x']:.2f} with the point, and {rest.coef['x']:.2f}" in explorer.readout
    assert f"Leverage {row['hat']:.2f}, residual {row['resid']:.1f}" in explorer.readout
    assert f"{row['std_resid']:.1f}, Cook's distance {row['cooks_d']:.2f}" in explorer.readout
