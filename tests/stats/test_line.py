import dataclasses

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import lmcourse as lc

X = np.array([1.0, 2, 4, 5, 9, 11])
Y = np.array([10.0, 9, 9, 7, 6, 1])


def test_the_line_agrees_with_statsmodels():
    line, oracle = lc.fit_line(X, Y), sm.OLS(Y, sm.add_constant(X)).fit()
    cov = oracle.cov_params()
    assert [line.intercept, line.slope] == approx(oracle.params)
    assert [line.se_intercept, line.se_slope] == approx(oracle.bse)
    assert line.cov_estimates == approx(cov[0, 1])
    assert line.corr_estimates == approx(cov[0, 1] / oracle.bse.prod())
    assert line.fitted == approx(oracle.fittedvalues)
    assert line.residuals == approx(oracle.resid)
    assert line.predict(X) == approx(oracle.fittedvalues)
    assert (line.sigma2, line.sigma2_mle) == approx((oracle.scale, oracle.ssr / 6))
    assert line.correlation == approx(np.corrcoef(X, Y)[0, 1])
    assert line.sse == approx(line.syy - line.slope * line.sxy)


def test_a_known_intercept_costs_no_degree_of_freedom():
    line, oracle = lc.fit_line(X, Y, intercept=12), sm.OLS(Y - 12, X).fit()
    assert (line.intercept, line.var_intercept, line.df_resid) == (12, 0, 5)
    assert (line.slope, line.se_slope) == approx((oracle.params[0], oracle.bse[0]))


def test_a_known_slope_costs_no_degree_of_freedom():
    line, oracle = lc.fit_line(X, Y, slope=-1), sm.OLS(Y + X, np.ones(6)).fit()
    assert (line.slope, line.var_slope, line.df_resid) == (-1, 0, 5)
    assert (line.intercept, line.se_intercept) == approx((oracle.params[0], oracle.bse[0]))


def test_a_wholly_known_line_keeps_every_degree_of_freedom():
    assert lc.fit_line(X, Y, intercept=0, slope=1).sigma2 == approx(np.mean((Y - X) ** 2))


def test_two_points_give_a_line_but_no_sigma():
    line = lc.fit_line([0, 1], [1, 3])
    assert line.slope == 2
    assert np.isnan(line.sigma)
    assert "No residual degrees of freedom" in repr(line)


def test_missing_rows_are_dropped_and_counted():
    line = lc.fit_line(pd.array([1, 2, None, 3], dtype="Int64"), [2, 4, 5, None])
    assert (line.slope, line.nobs) == (2, 2)
    assert "2 rows with missing values dropped" in line._repr_html_()


def test_timestamps_and_dates():
    y = [10, 9, 9, 7, 6]
    assert lc.fit_line(1.7e12 + 86400e3 * np.arange(5), y).slope == approx(-1 / 86400e3, abs=0)
    line = lc.fit_line(pd.date_range("2024-01-01", periods=5), y)
    assert (line.slope, line.predict(pd.Timestamp("2024-01-03"))) == approx((-1, 8.2))


def test_a_line_never_changes():
    x = X.copy()
    line = lc.fit_line(x, Y)
    x[0] = 99
    assert line.x[0] == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        line.slope = 0
    with pytest.raises(ValueError, match="read-only"):
        line.residuals[0] = 0


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([0.1] * 3, [1, 2, 3], {}, "two different values"),
        ([0, 0], [1, 2], {"intercept": 0}, "two different values"),
        ([1, 2, 3], [1, 2], {}, "x has 3 and y has 2"),
        ([1, np.inf], [1, 2], {}, "x is infinite in row 1"),
        (["1", "2"], [1, 2], {}, "x must hold numbers"),
        ([], [], {}, "nothing to fit"),
        (X, Y, {"intercept": True}, "known value"),
        (pd.Series(X), pd.Series(Y)[::-1], {}, "same index"),
    ],
)
def test_bad_input_is_refused(x, y, options, message):
    with pytest.raises(ValueError, match=message):
        lc.fit_line(x, y, **options)
