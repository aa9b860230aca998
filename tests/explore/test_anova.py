import re

import numpy as np
import pytest

import lmcourse as lc
from lmcourse.explore import anova


def test_noise_columns_report_a_real_fit():
    penguins = lc.datasets.load("penguins").dropna(subset="body_mass_g")
    x, y = penguins["flipper_length_mm"].to_numpy(), penguins["body_mass_g"].to_numpy()
    explorer = anova.noise_columns(x, y)
    explorer.set(k=12, seed=3)
    X, y = anova.with_noise(x, y, seed=3)
    fit = lc.ols(X[:40, :14], y[:40])
    miss = np.sqrt(np.mean((y[40:] - X[40:, :14] @ fit.coef.to_numpy()) ** 2))
    adjusted = fit.glance()["adj_r_squared"]
    assert f"R² is {fit.r_squared:.3f}, and adjusted R² is {adjusted:.3f}" in explorer.readout
    assert f"by {np.sqrt(fit.sse / 40):,.0f} g, and the others by {miss:,.0f} g" in explorer.readout


def test_column_tests_are_those_of_a_fit():
    rng = np.random.default_rng(0)
    X, y = np.column_stack([np.ones(12), rng.normal(size=(12, 3))]), rng.normal(size=(1, 12))
    (f,), (t,) = anova.column_tests(X, y)
    fit = lc.ols(X, y[0])
    assert f == pytest.approx(fit.glance()["statistic"])
    assert t == pytest.approx(fit.tidy()["statistic"].to_numpy()[1:])


def test_f_rejects_five_percent_of_true_nulls():
    explorer = anova.f_under_the_null()
    for q, n in (1, 15), (10, 15), (10, 60):
        explorer.set(q=q, n=n)
        assert float(re.search(r"rejects in ([\d.]+)%", explorer.readout)[1]) == pytest.approx(
            5, abs=0.7
        )
