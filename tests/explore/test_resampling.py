import re

import numpy as np
import pytest

import lmcourse as lc
from lmcourse.explore import resampling

RNG = np.random.default_rng(1)
X = np.linspace(1, 5, 12)
Y = X + X * RNG.normal(size=12)


def test_the_slope_is_that_of_the_rows_listed():
    explorer = resampling.step_by_step(X, Y)
    explorer.set(number=3)
    rows = np.array(explorer.readout.split(".")[0].split(": ")[1].split(", "), dtype=int) - 1
    assert f"Slope {lc.fit_line(X[rows], Y[rows]).slope:.3f}" in explorer.readout
    explorer.set(drawn=11)
    assert "Slope" not in explorer.readout
    assert "Finished resamples: 2." in explorer.readout


@pytest.mark.parametrize("method", ["case", "residual", "wild"])
def test_the_spread_is_the_librarys(method):
    explorer = resampling.step_by_step(X, Y)
    explorer.set(method=method, number=2000)
    expected = lc.bootstrap(lc.ols(X, Y), method, 20_000, seed=1).se["x"]
    assert float(explorer.readout.split()[-1].rstrip(".")) == pytest.approx(expected, rel=0.06)


def test_only_the_residual_bootstrap_misses_unequal_variances():
    predictors = RNG.normal(size=(100, 2))
    weights = np.linalg.pinv(np.column_stack([np.ones(100), predictors]))[1]
    true_width = 2 * 1.96 * np.linalg.norm(weights * predictors[:, 0])
    explorer = resampling.against_the_truth(predictors)
    for method in ["case", "residual", "wild"]:
        readouts = [explorer.update("unequal", method, sample) for sample in range(20)]
        ours, truth = np.mean([[*map(float, re.findall(r"\d\.\d\d", r))] for r in readouts], axis=0)
        assert truth == pytest.approx(true_width, rel=0.04)
        assert (ours < 0.8 * truth) == (method == "residual")
