import matplotlib.pyplot as plt
import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

import lmcourse as lc
from lmcourse import plots

plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def fit():
    return lc.lm("foodexp ~ income", lc.datasets.load("engel"))


@pytest.fixture(scope="module")
def sim():
    return lc.simulate(np.arange(10), [1, 2], seed=1)


def line(ax, label):
    return next(each for each in ax.lines if each.get_label() == label).get_xydata().T


def points(ax):
    return next(each for each in ax.lines if each.get_marker() == "o").get_xydata().T


def test_the_bands_are_those_of_statsmodels(fit):
    ax = plots.fit_bands(fit, ["confidence", "prediction"], 0.9, limits=(0, 6000))
    x, lower = line(ax, "90% prediction band")
    theirs = sm.OLS(fit.y, fit.X).fit().get_prediction(sm.add_constant(x)).summary_frame(0.1)
    assert (x[0], x[-1]) == (0, 6000)
    assert_allclose(lower, theirs["obs_ci_lower"])
    shaded = ax.collections[0].get_paths()[0].vertices
    assert_allclose(shaded[:, 1].max(), theirs["mean_ci_upper"].max())


@pytest.mark.parametrize("group", ["species", "C(year)"])
def test_groups_differ_in_more_than_colour(group):
    fit = lc.lm(f"body_mass_g ~ bill_depth_mm * {group}", lc.datasets.load("penguins"))
    curves = plots.fit_bands(fit, bands=None).get_legend_handles_labels()[0]
    assert len({each.get_marker() for each in curves}) == 3
    assert len({each.get_linestyle() for each in curves}) == 3


def test_dates_can_be_the_axis():
    fit = lc.lm("co2 ~ date", lc.datasets.load("co2"))
    assert_allclose(line(plots.fit_bands(fit), "fitted")[1, -1], fit.fitted.iloc[-1])
    assert len(plots.residual_plot(fit, "date").texts) == 3


def test_the_diagnostic_plots_show_what_statsmodels_computes():
    data = lc.datasets.load("statecrime").set_index("state")
    fit = lc.lm("murder ~ poverty + single", data)
    theirs = sm.OLS(fit.y, fit.X).fit().get_influence()
    r = theirs.resid_studentized_internal
    residual, qq, scale, leverage = plots.diagnostic_plots(fit).flat
    assert_allclose(points(residual)[1], theirs.resid)
    assert_allclose(points(qq), [stats.norm.ppf((np.arange(51) + 0.5) / 51), np.sort(r)])
    assert_allclose(points(scale)[1], np.sqrt(np.abs(r)))
    assert_allclose(points(leverage), [theirs.hat_matrix_diag, r])
    assert "District of Columbia" in [text.get_text() for text in leverage.texts]
    h, contour = leverage.lines[-1].get_xydata().T
    assert_allclose(contour**2 * h / (3 * (1 - h)), 1)


def test_weights_and_a_group_of_one_are_shown_honestly():
    data = {"y": [1, 3, 2, 5, 4, 7], "g": list("aaabbc"), "w": [4] * 6}
    fit = lc.lm("y ~ g", data, weights="w")
    assert_allclose(points(plots.residual_plot(fit, "g"))[1], 2 * fit.residuals)
    assert "1 row of leverage 1" in plots.diagnostic_plots(fit)[1, 1].get_title()


def test_the_coefficient_plot_draws_each_interval(fit):
    boot = lc.bootstrap(fit, reps=100, seed=1)
    ax = plots.coefficient_plot({"classical": fit, "bootstrap": boot}, level=0.8)
    for drawn, result in zip(ax.collections, [fit, boot], strict=True):
        ends = result.tidy(0.8).loc["income", ["conf_low", "conf_high"]]
        assert_allclose(drawn.get_segments()[0][:, 0], ends)


def test_the_theory_curves_are_the_exact_densities(sim):
    x, density = line(plots.sampling_distribution(sim), "normal, theory's sd")
    assert_allclose(density, stats.norm.pdf(x, 2, 82.5**-0.5))
    x, density = line(plots.sampling_distribution(sim, "sigma2"), "σ²χ²(8)/8")
    assert_allclose(density, stats.chi2.pdf(x, 8, scale=1 / 8))


def test_no_curve_is_drawn_where_there_is_no_theory():
    sim = lc.simulate(np.arange(10), [1, 2], errors=lc.errors.t(2), seed=1)
    labels = plots.sampling_distribution(sim).get_legend_handles_labels()[1]
    assert "off the scale" in labels[0]
    assert labels[1:] == ["true value"]
    assert not plots.sampling_distribution(sim, "sigma2").lines


def test_the_crosses_are_the_intervals_that_miss(sim):
    ax = plots.interval_coverage(sim, level=0.8)
    missed = np.flatnonzero(sim.p_values(sim.truth)["x"][:100] < 0.2) + 1
    assert_allclose(line(ax, f"miss ({len(missed)})")[0], missed)


def test_every_plot_draws_on_the_axes_given_and_labels_them(fit, sim):
    calls = [
        (plots.fit_bands, fit),
        (plots.coefficient_plot, fit),
        (plots.interval_coverage, sim),
        (plots.sampling_distribution, lc.bootstrap(fit, reps=100, seed=1)),
        (plots.sampling_distribution, lc.permutation_test(fit, reps=100, seed=1)),
        (plots.ridge_trace, lc.ridge_path(fit, [0, 1, 10])),
    ]
    figure, axes = plots.figure(3, 2)
    for (plot, result), ax in zip(calls, axes.flat, strict=True):
        assert plot(result, ax=ax) is ax
        assert ax.get_xlabel() and ax.get_ylabel()
    figure.canvas.draw()
    assert plt.get_fignums() == [figure.number]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit, sim: plots.sampling_distribution(sim, "x1"), "Did you mean 'x'"),
        (lambda fit, sim: plots.interval_coverage(fit), "lc.simulate"),
        (lambda fit, sim: plots.coefficient_plot(fit, "incme"), "Did you mean 'income'"),
        (lambda fit, sim: plots.fit_bands(lc.lm("income ~ 1", fit.data)), "one numeric predictor"),
        (lambda fit, sim: plots.qq_plot(lc.ols([1, 2, 3], [2, 4, 6])), "perfect fit"),
    ],
)
def test_bad_input_is_explained_and_leaves_no_empty_figure(fit, sim, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(fit, sim)
    assert not plt.get_fignums()
