import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, LassoCV

import lmcourse as lc
from lmcourse.explore import choosing

NAMED = ["living_area", "first_floor", "year_built", "month_sold"]


@pytest.fixture(scope="module")
def full():
    """Lecture 14's model of 50 homes."""
    homes = lc.datasets.load("ames").query("sale_condition == 'normal' and living_area <= 4000")
    logs = {name: np.log(homes[name]) for name in ["living_area", "first_floor", "lot_area"]}
    homes = homes.assign(log_price=100 * np.log(homes["price"]), **logs)
    names = homes.select_dtypes("number").columns
    names = names.drop(["price", "log_price", "kitchens", "central_air"])
    rows = np.random.default_rng(14).permutation(len(homes))[:50]
    return lc.lm("log_price ~ " + " + ".join(names), homes.iloc[rows])


def number_after(label, explorer, **values):
    explorer.set(**values)
    return float(explorer.readout.rpartition(f"{label} ")[2].split()[0].rstrip(".,"))


@pytest.mark.parametrize("size", [1, 6, 15])
def test_the_errors_are_those_of_a_real_fit(size):
    X, y = choosing.draw_sample(50, 2)
    fit = lc.ols(X[:, : size + 1], y)
    explorer = choosing.training_and_test()
    explorer.set(size=size, loo=True, sample=2)
    assert f"training {fit.sse / 50:.2f}," in explorer.readout
    assert f"leave-one-out {lc.cross_validate(fit, 'loo').mse:.2f}." in explorer.readout

    new_X, new_y = choosing.draw_sample(100_000, 3)
    test = np.mean((new_y - new_X[:, : size + 1] @ fit.coef.to_numpy()) ** 2)
    shown = float(explorer.readout.split("test ")[1].split(",")[0])
    assert shown == pytest.approx(test, rel=0.02)


def test_the_ridge_slopes_solve_the_penalised_equations():
    fit = lc.lm("murder ~ poverty + single", lc.datasets.load("statecrime"))
    X = fit.X.to_numpy()[:, 1:]
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    slopes = np.linalg.solve(Z.T @ Z + 20 * np.eye(2), Z.T @ fit.y.to_numpy())
    explorer = choosing.shrinking(fit)
    explorer.set(penalty=20)
    assert f"51 rows, λ = 20: poverty {slopes[0]:.2f}, single {slopes[1]:.2f}." in explorer.readout
    assert f"error {lc.ridge(fit, 20).loo_mse:.2f}" in explorer.readout
    explorer.set(sample=1)
    assert explorer.readout.startswith("40 rows")


def test_it_opens_before_the_test_error_turns():
    assert choosing.training_and_test().readout.endswith("so far: training 2, test 2.")


def test_the_first_samples_are_as_the_lecture_says():
    explorer = choosing.training_and_test()
    explorer.set(size=6)
    assert "test 1.04." in explorer.readout
    explorer.set(size=15)
    assert "training 0.51, test 1.35." in explorer.readout
    assert [number_after("test", explorer, sample=k) for k in range(5)] == [6, 7, 7, 8, 5]
    for sample in range(5):
        small, large = (choosing.nested_errors(*choosing.draw_sample(n, sample)) for n in (50, 400))
        assert np.all(np.diff(small[0]) <= 0)
        assert round(large[1][-1], 2) <= 1.11
        assert abs(large[1][-1] - large[0][-1]) < small[1][-1] - small[0][-1]


def test_the_quick_ridge_fits_are_the_librarys(full):
    X = full.X.to_numpy()[:, 1:]
    slopes, loo, df = choosing.ridge_fits(X, full.y.to_numpy())
    path = lc.ridge_path(full, choosing.shrinking(full).controls["penalty"].options)
    np.testing.assert_allclose(slopes, path.coef.to_numpy()[:, 1:] * X.std(axis=0), atol=1e-8)
    np.testing.assert_allclose(loo, path.loo_mse)
    np.testing.assert_allclose(df, path.df)


def test_the_ridge_path_is_as_the_lecture_says(full):
    explorer = choosing.shrinking(full, NAMED)
    penalties = explorer.controls["penalty"].options
    floor = [number_after("first_floor", explorer, penalty=x) for x in penalties]
    assert (floor[0], max(floor)) == pytest.approx((-5.7, 3.8), abs=0.051)
    assert 0 < floor[-1] < 1
    loo = [number_after("error", explorer, penalty=x) for x in penalties]
    assert (round(loo[0]), round(min(loo)), penalties[np.argmin(loo)]) == (229, 223, 1)
    assert loo[-1] > 1000
    for penalty, ends in {0.01: (-2.1, 14.8), 10: (4.1, 5.9)}.items():
        area = [
            number_after("living_area", explorer, penalty=penalty, sample=k) for k in range(1, 6)
        ]
        assert (min(area), max(area)) == pytest.approx(ends, abs=0.051)


def test_the_lasso_path_is_as_the_lecture_says(full):
    X = full.X.iloc[:, 1:]
    Z = (X - X.mean()) / X.std(ddof=0)
    penalties = np.array([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000])
    exact = {"tol": 1e-8, "max_iter": 100_000}
    slopes = [Lasso(x / 100, **exact).fit(Z, full.y).coef_ for x in penalties]
    path = pd.DataFrame(slopes, penalties, X.columns)
    search = LassoCV(alphas=penalties / 100, cv=10, **exact).fit(Z, full.y)
    errors = search.mse_path_.mean(axis=1)[::-1]

    assert (path[NAMED] == 0).idxmax().tolist() == [5000, 50, 2000, 200]
    assert path.loc[50:500, "living_area"].is_monotonic_increasing
    assert penalties[errors.argmin()] == 10
    assert np.ptp(errors[:5]) < 3
    explorer = choosing.lasso_path(path, errors, NAMED)
    for penalty, left in {10: 18, 2000: 2, 5000: 0}.items():
        explorer.set(penalty=penalty)
        assert f"\n{left} of the 18 slopes are not zero" in explorer.readout
    assert number_after("error", explorer, penalty=10) == round(errors.min(), 2)
    shown = {x: number_after("error", explorer, penalty=x) for x in penalties}
    assert [x for x in penalties if shown[x] == min(shown.values())] == [10]
