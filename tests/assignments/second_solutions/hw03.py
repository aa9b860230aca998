"""Homework 3 with QR, residuals on residuals, formulas for the library, and plain loops."""

import math

redundant_column = "C"
new_basis = "a)"
why_sum_holds = " d"
lost_promise = "B."

# Measured from x = 4 the fourth point drops out of X'e = 0, and from x = 6 the fifth does.
smudged = [
    sum((x - 6) * e for x, e in enumerate(legible, 1)) / 2,
    sum((4 - x) * e for x, e in enumerate(legible, 1)) / 2,
]

model = lc.lm("mass ~ depth + length + flipper", weighed)


def se_factors(X, y, j):
    full, line = lc.ols(X[:, 1:], y), lc.fit_line(X[:, j], y)
    quieter = full.sigma / line.sigma
    return [full.se.iloc[j] / line.se_slope / quieter, quieter]


contrast = lc.t_test(model, {"flipper": 6, "length": 3, "depth": 1})
bigger_bird = np.round([contrast.estimate, contrast.std_error], 2)


def residual_correlations(X):
    outside = np.linalg.qr(X, mode="complete")[0][:, X.shape[1] :]
    return [[float(u @ v / math.sqrt((u @ u) * (v @ v))) for v in outside] for u in outside]


def own_spread(X, j):
    """The squared length of the part of column j that the other columns cannot predict."""
    return np.linalg.qr(np.column_stack([np.delete(X, j, axis=1), X[:, j]]))[1][-1, -1] ** 2


def averaging_cost(X, k):
    return [
        sum(0.25 * own_spread(X, j) / own_spread(part, j) for part in np.split(X, [k]))
        for j in range(X.shape[1])
    ]


def variance_left(X, candidates, j):
    return tuple(own_spread(X, j) / own_spread(np.array([*X, row]), j) for row in candidates)


def wrong_signs(z1, z2, z3, rho, slope, sigma):
    x2 = rho * z1 + math.sqrt(1 - rho**2) * z2
    ys = 5 + slope * (z1 + x2) + sigma * z3
    covariances = [np.cov(rows) for rows in zip(z1, x2, ys, strict=True)]
    b1, b2 = zip(*(np.linalg.solve(c[:2, :2], c[:2, 2]) for c in covariances), strict=True)
    return b1, b2, sum(b < 0 for b in b1) / len(ys), sum(np.add(b1, b2) < 0) / len(ys)
