import numpy as np
import pytest

import lmcourse as lc
from lmcourse.explore import intervals


@pytest.mark.parametrize(("rule", "test"), [("t", lc.t_test), ("z", lc.z_test)])
def test_counts_the_intervals_that_cover(rule, test):
    explorer = intervals.hundred_intervals()
    explorer.set(n=7, level=80, rule=rule, seed=2)
    x, ys = intervals.sample(7, seed=2, reps=100)
    tests = [test(lc.ols(x, y), "x", null=0.5, level=0.8) for y in ys]
    width = np.mean([each.conf_high - each.conf_low for each in tests])
    assert explorer.readout.startswith(f"{sum(each.p_value >= 0.2 for each in tests)} of")
    assert f"width is {width:.2f}" in explorer.readout


def test_bands_are_those_of_a_fit():
    explorer = intervals.bands()
    explorer.set(n=10, x0=23)
    x, (y,) = intervals.sample(10, seed=0)
    for kind, words in ("confidence", "mean is"), ("prediction", "y it is"):
        centre, _, upper = lc.ols(x, y).predict([23], kind).iloc[0]
        assert f"{words} {centre:.2f} ± {upper - centre:.2f}" in explorer.readout
