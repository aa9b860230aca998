"""Homework 1 with plain Python, the standard library, and rounding."""

import random
import statistics

not_linear = "C"
broken_assumption = " b "
why_flatter = "(c)"


def line_from_totals(n, sx, sy, sxx, sxy):
    return [top / (n * sxx - sx * sx) for top in (sy * sxx - sx * sxy, n * sxy - sx * sy)]


def error_variance(x, y, intercept, slope):
    return sum((b - intercept - slope * a) ** 2 for a, b in zip(x, y, strict=True)) / (x.size - 2)


def slope_given_intercept(x, y, b):
    return np.average((y - b) / x, weights=x * x)


def repeat_slope(n, noise):
    source = random.Random(5)
    birds = [source.gauss(4200, 800) for _ in range(n)]
    readings = [[source.gauss(bird, noise) for bird in birds] for _ in range(2)]
    return statistics.linear_regression(*readings).slope


def prediction_error(x, y, x_new, y_new, degree):
    misses = np.polynomial.Polynomial.fit(x, y, degree)(x_new) - y_new
    return misses @ misses / len(misses)


def coefficients(formula, rows=penguins):
    return lc.lm(formula, rows).coef


readable_line = coefficients("I(body_mass_g / 1000) ~ I(flipper_length_mm / 10 - 20)")
gentoos = penguins.query("species == 'Gentoo'")
gentoo_sigma = round(lc.lm("body_mass_g ~ flipper_length_mm", gentoos).sigma, 1)
means = penguins.query("species == 'Adelie'").groupby("sex")["body_mass_g"].mean()
sex_line = [means["female"], means["male"] - means["female"]]
flipper_guess = round(coefficients("flipper_length_mm ~ body_mass_g") @ [1, 6000], 1)
bill_slopes = np.array(
    [
        coefficients("bill_depth_mm ~ bill_length_mm", rows).iloc[1]
        for rows in [penguins, *(group for _, group in penguins.groupby("species"))]
    ]
)
