import re

import numpy as np
import pytest
from scipy import stats

import lmcourse as lc
from lmcourse.explore import random_estimates

AIRFLOW = lc.datasets.load("stackloss")["airflow"].to_numpy()
SXX = len(AIRFLOW) * AIRFLOW.var()


def number_after(words, widget):
    return float(re.search(re.escape(words) + r" (-?\d+(\.\d+)?)", widget.readout)[1])


def test_the_latest_slope_fits_the_points_drawn():
    widget = random_estimates.repeated_lines(AIRFLOW)
    x, y = widget.figure.axes[0].lines[-1].get_data()
    assert f"Latest slope {np.polyfit(x, y, 1)[0]:.3f}." in widget.readout


@pytest.mark.parametrize(("sigma", "spread"), [(4, 1), (8, 0.5), (2, 2)])
def test_the_slopes_spread_as_theory_says(sigma, spread):
    widget = random_estimates.repeated_lines(AIRFLOW)
    widget.set(count=3000, sigma=sigma, spread=spread)
    sd = sigma / (spread * np.sqrt(SXX))
    assert number_after("standard deviation", widget) == pytest.approx(sd, rel=0.06)


@pytest.mark.parametrize("mean", [-60, 0, 10])
def test_the_cloud_has_the_correlation_of_theory(mean):
    widget = random_estimates.joint_cloud(AIRFLOW)
    widget.set(mean=mean)
    cov = lc.simulate(AIRFLOW - AIRFLOW.mean() + mean, [0, 0], reps=1).theory_cov.to_numpy()
    correlation = cov[0, 1] / np.sqrt(cov[0, 0] * cov[1, 1])
    assert number_after("theory", widget) == pytest.approx(correlation, abs=0.005)
    assert number_after("data sets:", widget) == pytest.approx(correlation, abs=0.1)


@pytest.mark.parametrize(("n", "less"), [(4, 0), (6, 2), (21, 3)])
def test_each_divisor_has_its_bias(n, less):
    widget = random_estimates.divisor()
    widget.set(n=n, less=less)
    assert number_after("averages", widget) == pytest.approx(16 * (n - 2) / (n - less), rel=0.02)
    below = 100 * stats.chi2.cdf(n - less, n - 2)
    assert number_after("below 16 in", widget) == pytest.approx(below, abs=1.5)
