"""Homework 1 with plain Python, the standard library, and rounding."""

import statistics

not_linear = "C"
broken_assumption = " b "
why_flatter = "(c)"


def line_from_totals(n, sx, sy, sxx, sxy):
    return [top / (n * sxx - sx * sx) for top in (sy * sxx - sx * sxy, n * sxy - sx * sy)]


def error_variance(x, y, intercept, slope):
    return sum((b - intercept - slope * a) ** 2 for a, b in zip(x, y, strict=True)) / (x.size - 2)


def slope_given_intercept(x, y, b):
    kept = x != 0
    return np.average((y[kept] - b) / x[kept], weights=x[kept] ** 2)


def weigh_twice(z, noise):
    readings = [[4200 + 800 * row[0] + noise * row[k] for row in z] for k in (1, 2)]
    return *readings, statistics.linear_regression(*readings).slope


def prediction_error(x, y, x_new, y_new, degree):
    errors = np.polynomial.Polynomial.fit(x, y, degree)(x_new) - y_new
    return errors @ errors / len(errors)


def coefficients(formula, rows=penguins):
    return lc.lm(formula, rows).coef


readable_line = coefficients("I(body_mass_g / 1000) ~ I(flipper_length_mm / 10 - 22)")
gentoos = penguins.query("species == 'Gentoo'")
depth_sigma = round(lc.lm("bill_depth_mm ~ bill_length_mm", gentoos).sigma, 4)
means = penguins.query("species == 'Adelie'").groupby("sex")["body_mass_g"].mean()
sex_line = [means["female"], means["male"] - means["female"]]
reverse = lc.lm("flipper_length_mm ~ body_mass_g", penguins)
above = reverse.coef @ [1, 6000] - statistics.fmean(penguins["flipper_length_mm"])
flipper_from_mass = [round(above, 2), round(reverse.sigma, 3)]
pooled, *within = (
    coefficients("bill_depth_mm ~ bill_length_mm", rows).iloc[1]
    for rows in [penguins, *(group for _, group in penguins.groupby("species"))]
)
bill_slopes = np.array([pooled, *sorted(within)[::2]])
