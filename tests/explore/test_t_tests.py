import re

import numpy as np
import pytest
from scipy import stats

import lmcourse as lc
from lmcourse.explore import t_tests


def percentages(explorer):
    return [float(each) / 100 for each in re.findall(r"([\d.]+)%", explorer.readout)]


def test_statistics_are_those_of_a_fit():
    rng = np.random.default_rng(0)
    x, y = rng.normal(3, size=9), rng.normal(2, size=(9, 3))
    expected = [lc.t_test(lc.ols(x, each), "x").statistic for each in y.T]
    assert t_tests.slope_statistics(x, y) == pytest.approx(expected)


def test_rejection_rates_match_theory_for_normal_errors():
    explorer = t_tests.t_against_z()
    for n in 3, 10, 100:
        explorer.set(n=n)
        t_rule, _, _, z_rule, _, _ = percentages(explorer)
        assert t_rule == pytest.approx(0.05, abs=0.005)
        assert z_rule == pytest.approx(2 * stats.t.sf(1.96, n - 2), abs=0.01)


def test_power_and_its_shaded_area_match_a_simulation():
    explorer = t_tests.power()
    explorer.set(n=10, slope=0.4)
    simulated = lc.simulate([-3, 3] * 5, [0, 0.4], sigma=2, reps=20_000, seed=0).power()["x"]
    assert percentages(explorer) == pytest.approx([simulated], abs=0.01)
    across, up = explorer.figure.axes[0].patches[0].get_xy().T
    assert np.trapezoid(up, across) == pytest.approx(simulated, abs=0.02)
