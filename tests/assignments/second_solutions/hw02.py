"""Homework 2 with formulas for the library, pandas, root-finding and plain loops."""

import math
import statistics

import pandas as pd
from scipy import optimize

best_plan = "D"
interval_meaning = "(b)"
why_exaggerated = "a."


def four_digits(numbers):
    return [float(f"{number:.4g}") for number in numbers]


moved = lc.lm("log_food ~ I(log(income) - log(1000))", households)
in_thousands = four_digits([moved.se.iloc[0], moved.cov.iloc[0, 1] / moved.se.prod()])

model = lc.lm("log(foodexp) ~ log(income)", households)
tested = lc.t_test(model, [0, 1])
slope_interval = four_digits(stats.t.interval(0.99, 10, tested.estimate, tested.std_error))

shift = np.array([0.15 / 0.14, 0.25 / 0.2]) * math.sqrt(
    11 * statistics.variance(households["log_income"])
)
my_power = four_digits(stats.nct(10, shift).sf(stats.t(10).ppf(0.95)))

band = model.predict({"income": [1800]}, interval="prediction", level=0.90)
food_prediction = band.loc[0, ["lower", "upper"]].map(math.exp).round(1)


def sigma_interval(x, y, level):
    fit = lc.ols(x, y)

    def solve(area):
        return optimize.brentq(
            lambda s: stats.chi2.sf(fit.sse / s**2, fit.df_resid) - area, 1e-6, 1e6
        )

    return [solve(0.5 - level / 2), solve(0.5 + level / 2)]


def by_hand(x, y):
    x, y = pd.Series(x), pd.Series(y)
    slope = x.cov(y) / x.var()
    intercept = y.mean() - slope * x.mean()
    return intercept, slope, x.var() * (x.size - 1), (y - intercept - slope * x).pow(2).sum()


def lower_tail_test(x, y, null):
    _, b, sxx, sse = by_hand(x, y - null * x)
    t = b / math.sqrt(sse / (x.size - 2) / sxx)
    return pd.Series({"T": t, "p": stats.t.sf(-t, x.size - 2)})


def street_interval(x, y, x0, m, level):
    a, b, sxx, sse = by_hand(x, y)
    n = len(x)
    of_line = (sum(x * x) / n - 2 * x0 * sum(x) / n + x0 * x0) / sxx
    return stats.t.interval(level, n - 2, a + b * x0, math.sqrt(sse / (n - 2) * (of_line + 1 / m)))


def simulate_journal(x, z, slope, sigma):
    slopes, ts, kept = [], [], []
    for row in z:
        y = 0.5 + slope * x + sigma * row
        t, p = lower_tail_test(x, y, 1)
        slopes.append(by_hand(x, y)[1])
        ts.append(t)
        if p < 0.05:
            kept.append(slopes[-1])
    return slopes, ts, len(kept) / len(z), statistics.fmean(kept)
