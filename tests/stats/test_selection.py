import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import lmcourse as lc


@pytest.fixture
def data():
    rng = np.random.default_rng(2)
    x, z, w = rng.normal(3, 2, 23), rng.normal(size=23), rng.uniform(0.2, 5, 23)
    y = 1 + 2 * x + rng.normal(size=23)
    return pd.DataFrame({"x": x, "z": z, "w": w, "y": y, "g": (list("abc") * 8)[:23]})


@pytest.mark.parametrize("folds", [2, 5, 15, 23, "loo", "g"])
@pytest.mark.parametrize("formula", ["y ~ x + z", "y ~ 0 + x"])
def test_cross_validation_equals_refitting_by_statsmodels(data, formula, folds):
    fit = lc.lm(formula, data, weights="w")
    cv = lc.cross_validate(fit, folds, seed=1)
    errors = data["y"].copy()
    for fold in cv.folds.unique():
        out = cv.folds == fold
        trained = sm.WLS(data["y"][~out], fit.X[~out], data["w"][~out]).fit()
        errors[out] -= trained.predict(fit.X[out])
    assert_allclose(cv.residuals, errors)
    assert_allclose(cv.mse, np.average(errors**2, weights=data["w"]))
    assert np.ptp(cv.folds.value_counts()) <= 1
    assert "held out" in repr(cv)


def test_leave_one_out_is_right_for_a_leverage_of_nearly_one(data):
    data.loc[0, "x"] = 1e9
    line = lc.fit_line(data["x"][1:], data["y"][1:])
    cv = lc.cross_validate(lc.lm("y ~ x", data), "loo")
    assert_allclose(cv.residuals[0], data["y"][0] - line.predict(1e9))


def test_units_and_aliased_columns_leave_cross_validation_alone(data):
    plain = lc.cross_validate(lc.lm("y ~ x + z", data), seed=1)
    data = data.assign(time=1.7e12 + 864e5 * data["x"], twice=2 * data["z"])
    with pytest.warns(UserWarning, match="twice"):
        fit = lc.lm("y ~ time + z + twice", data)
    assert_allclose(lc.cross_validate(fit, seed=1).mse, plain.mse)


def test_fold_labels_follow_rows_that_were_dropped(data):
    data.loc[3, "x"] = np.nan
    fit = lc.lm("y ~ x", data)
    given = ["g", data["g"], list(data["g"]), fit.data["g"]]
    assert len({lc.cross_validate(fit, folds).mse for folds in given}) == 1


@pytest.mark.parametrize("folds", [5, "loo"])
def test_a_row_that_cannot_be_predicted_is_refused(data, folds):
    data.loc[4, "g"] = "d"
    with pytest.raises(ValueError, match=r"g\[T.d\] cannot be estimated"):
        lc.cross_validate(lc.lm("y ~ g", data), folds, seed=1)


@pytest.mark.filterwarnings("ignore:.*coefficient is NaN")
@pytest.mark.parametrize("standardise", [True, False])
@pytest.mark.parametrize("rows", [23, 4])
@pytest.mark.parametrize("formula", ["y ~ x + z + g", "y ~ 0 + x + z", "y ~ x + I(2*x) + z"])
def test_ridge_solves_the_penalised_normal_equations(data, formula, rows, standardise):
    fit = lc.lm(formula, data[:rows], weights="w")
    X, y, w = fit.X.to_numpy(), fit.y.to_numpy(), fit.weights.to_numpy()
    centre = np.average(X, axis=0, weights=w) * fit.has_intercept
    s2 = np.average((X - centre) ** 2, axis=0, weights=w) if standardise else 1
    penalty = 3 * np.diag(s2 * (fit.X.columns != "Intercept"))

    def smoother(w):
        return np.linalg.solve(X.T * w @ X + penalty, X.T * w)

    ridge = lc.ridge(fit, 3, standardise)
    assert_allclose(ridge.coef, smoother(w) @ y)
    assert_allclose(ridge.predict(data[:rows])["fit"], X @ smoother(w) @ y)
    assert_allclose(ridge.df, np.trace(X @ smoother(w)))
    left_out = [y[i] - X[i] @ smoother(w * (np.arange(rows) != i)) @ y for i in range(rows)]
    assert_allclose(ridge.loo_mse, np.average(np.square(left_out), weights=w))


def test_the_path_runs_from_least_squares_to_the_mean():
    fit = lc.lm("totemp ~ .", lc.datasets.load("longley"))
    assert_allclose(lc.ridge(fit, 0).coef, fit.coef, rtol=1e-9)
    assert_allclose(lc.ridge(fit, 0).loo_mse, lc.cross_validate(fit, "loo").mse)
    path = lc.ridge_path(fit)
    assert path.df.is_monotonic_decreasing
    assert_allclose(path.df.iloc[[0, -1]], [7, 1], atol=0.02)
    assert path.best.penalty == path.loo_mse.idxmin()
    assert "least at penalty" in repr(path)


def test_ridge_does_not_depend_on_units(data):
    plain = lc.ridge(lc.lm("y ~ x + z", data), 5)
    timed = lc.ridge(lc.lm("y ~ I(1.7e12 + 864e5*x) + z", data), 5)
    assert_allclose(timed.predict(), plain.predict())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: lc.cross_validate(fit, 1), "at least 2"),
        (lambda fit: lc.cross_validate(fit, 50), "cannot fill 50 folds"),
        (lambda fit: lc.cross_validate(fit, [0, 1]), "folds has 2"),
        (lambda fit: lc.cross_validate(fit, [0] * 23), "at least two folds"),
        (lambda fit: lc.cross_validate(fit, "LOOCV"), '"loo"'),
        (lambda fit: lc.ridge(fit, -1), "0 or more"),
        (lambda fit: lc.ridge(fit, [1, 2]), "use ridge_path"),
        (lambda fit: lc.ridge(lc.lm("y ~ 1", fit.data), 1), "nothing to shrink"),
    ],
)
def test_bad_input_is_explained(data, call, message):
    with pytest.raises(ValueError, match=message):
        call(lc.lm("y ~ x", data))
