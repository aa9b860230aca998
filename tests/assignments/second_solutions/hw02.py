"""Homework 2 with formulas for the library, pandas, root-finding and plain loops."""

import math
import random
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

share = lc.lm("I(log_food - log_income) ~ log_income", households)
one_sided = lc.t_test(share, "log_income", alternative="less")
engel_test = four_digits([one_sided.statistic, one_sided.p_value])

model = lc.lm("log(foodexp) ~ log(income)", households)
first, second = (lc.t_test(model, [0, 1], null=b).p_value < 0.05 for b in (1, 0.75))
rejected_claims = ("c" if second else "a") if first else ("b" if second else "d")

shift = 0.12 / 0.14 * math.sqrt(29 * statistics.variance(households["log_income"]))
(my_power,) = four_digits([stats.nct(28, shift).sf(stats.t(28).ppf(0.95))])

band = model.predict({"income": [1200]}, interval="prediction", level=0.90)
food_interval = band.loc[0, ["lower", "upper"]].map(math.exp).round(1)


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


def compare_slopes(x1, y1, x2, y2):
    towns = pd.DataFrame([by_hand(x1, y1), by_hand(x2, y2)], columns=["a", "b", "sxx", "sse"])
    df = (x1.size - 2) + (x2.size - 2)
    t = (towns.b[0] - towns.b[1]) / math.sqrt(sum(towns.sse.sum() / df / towns.sxx))
    return pd.Series({"T": t, "p": 2 * (1 - stats.t.cdf(abs(t), df))})


def street_interval(x, y, x0, m, level):
    a, b, sxx, sse = by_hand(x, y)
    n = len(x)
    of_line = (sum(x * x) / n - 2 * x0 * sum(x) / n + x0 * x0) / sxx
    return stats.t.interval(level, n - 2, a + b * x0, math.sqrt(sse / (n - 2) * (of_line + 1 / m)))


def printed_surveys(x, slope, sigma, reps):
    source, cut_off, kept = random.Random(2), stats.t.isf(0.05, len(x) - 2), []
    for _ in range(reps):
        line = lc.fit_line(x, [source.gauss(0.5 + slope * value, sigma) for value in x])
        if line.slope + cut_off * line.se_slope < 1:
            kept.append(line.slope)
    return len(kept) / reps, statistics.fmean(kept)
