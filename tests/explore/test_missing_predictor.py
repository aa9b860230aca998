import re

import numpy as np
import pytest

import lmcourse as lc
from lmcourse.explore import missing_predictor


def numbers(text):
    return [float(each) for each in re.findall(r"-?\d+\.\d+", text)]


@pytest.mark.parametrize(("rho", "beta2", "spread"), [(0, 2, 1), (0.7, 2, 1), (0.5, -2, 2)])
def test_the_short_fit_has_the_bias_and_noise_of_theory(rho, beta2, spread):
    explorer = missing_predictor.omitted_variable()
    explorer.set(rho=rho, beta2=beta2, spread=spread)
    bias, slope, sigma, coverage = numbers(explorer.readout)
    assert bias == pytest.approx(beta2 * rho * spread)
    assert slope == pytest.approx(2 + bias, abs=0.04)
    assert sigma == pytest.approx(np.sqrt(1 + (beta2 * spread) ** 2 * (1 - rho**2)), rel=0.02)
    assert coverage == pytest.approx(0 if rho else 95, abs=2)


@pytest.mark.parametrize("adjust", [False, True])
def test_genes_found_are_those_of_separate_fits(adjust):
    explorer = missing_predictor.batches()
    explorer.set(adjust=adjust)
    X, Y = missing_predictor.gene_study(16, 1)
    fits = [lc.ols(X[:, 1 : 2 + adjust], y) for y in Y.T[:200]]
    found = np.mean([fit.tidy()["p_value"].iloc[1] < 0.05 for fit in fits])
    false_alarms, _, shown = numbers(explorer.readout)
    assert shown == pytest.approx(100 * found)
    assert 3.5 < false_alarms < 6.5 if adjust else false_alarms > 35


def test_a_batch_that_equals_the_disease_cannot_be_adjusted_for():
    explorer = missing_predictor.batches()
    explorer.set(together=20, adjust=True)
    assert "no inverse" in explorer.readout
