import re

import numpy as np
import pytest
from scipy.stats import theilslopes

from lmcourse.explore import promises


def numbers_after(words, explorer):
    return [float(text) for text in re.findall(rf"{words} (-?\d+\.\d+)", explorer.readout)]


@pytest.mark.parametrize(
    ("design", "variance", "leverage"),
    [("half of the rows", 4 / 100, 3 / 100), ("one row only", 1 + 1 / 49, 1)],
)
def test_sample_size_matches_theory(design, variance, leverage):
    explorer = promises.sample_size()
    explorer.set(n=100, design=design, kind="skewed")
    assert f"(theory: {variance:.4f}). The largest leverage is {leverage:.3f}" in explorer.readout
    assert numbers_after("variance", explorer) == pytest.approx([variance], rel=0.15)


def test_only_a_nonlinear_rival_wins_and_only_with_heavy_tails():
    explorer = promises.rivals()
    for rival in explorer.controls["rival"].options:
        for kind in explorer.controls["kind"].options:
            explorer.set(rival=rival, kind=kind)
            assert numbers_after("mean", explorer) == pytest.approx([2, 2], abs=0.04)
            (ratio,) = numbers_after("variance is", explorer)
            assert (ratio < 1) == ("median" in rival and kind != "normal")


def test_the_median_rival_is_theil_and_sens():
    y = np.random.default_rng(1).normal(size=(1, 20))
    slope = theilslopes(y[0], np.linspace(-1, 1, 20)).slope
    assert promises.rival_slopes("median of all pairs' slopes", y) == pytest.approx([slope])


@pytest.mark.parametrize("rho", [-0.9, 0, 0.99])
def test_collinearity_matches_theory(rho):
    explorer = promises.collinearity()
    explorer.set(rho=rho)
    variances = np.array([1, 2 - 2 * rho]) / (96 * (1 - rho**2))  # of one slope, and of the sum
    assert numbers_after("sd", explorer) == pytest.approx(np.sqrt(variances), rel=0.1)
    assert numbers_after("slopes:", explorer) == pytest.approx([-rho], abs=0.08)
