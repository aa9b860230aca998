"""Homework 6 with scipy's splines and filters, loops, and generalised least squares in full."""

from scipy import interpolate, linalg, signal

other_basis = "C"
why_rho_falls = "b)"
cluster_assumption = " a"
who_suffers = "D."


def spline_predict(x, y, knots, degree, x_new):
    padded = [min(x)] * (degree + 1) + list(knots) + [max(x)] * (degree + 1)
    bumps = interpolate.BSpline(padded, np.eye(len(knots) + degree + 1), degree)
    Q, R = np.linalg.qr(bumps(x))
    return list(bumps(x_new) @ np.linalg.inv(R) @ Q.T @ y)


def lag_one(residuals):
    return np.dot(residuals[1:], residuals[:-1]) / np.dot(residuals, residuals)


def mean_rho_hat(n, rho, degree, reps):
    shocks = np.random.RandomState(4).standard_normal((reps, n))
    shocks[:, 1:] *= (1 - rho * rho) ** 0.5
    series, times = signal.lfilter([1], [1, -rho], shocks), np.arange(n)
    curves = np.polynomial.polynomial.polyfit(times, series.T, degree)
    return sum(map(lag_one, series - np.polynomial.polynomial.polyval(times, curves))) / reps


def ar1_inflation(X, rho):
    root = np.linalg.cholesky(linalg.toeplitz([rho**k for k in range(len(X))]))
    return [np.linalg.norm(a @ root) / np.linalg.norm(a) for a in np.linalg.solve(X.T @ X, X.T)]


def weighted_slope(x, y, sd):
    R = np.linalg.qr(np.array([1 / sd, x / sd, y / sd]).T, mode="r")
    return R[1, 2] / R[1, 1], abs(R[2, 2] / R[1, 1]) / (len(x) - 2) ** 0.5


def forecast_error(x, mu, sigma, degree, x0, mu0):
    pulls = np.array([np.polyval(np.polyfit(x, unit, degree), x0) for unit in np.eye(len(x))])
    return [sum(pulls * mu) - mu0, np.linalg.norm(sigma * pulls)]


record = months.assign(growing=months["wave"] * months["t"])
stiff = lc.lm("co2 ~ growing + wave + t + I(t**2)", record)
loose = lc.lm("co2 ~ growing + wave + bs(t, knots=trend_knots)", record)
rho_hats = [round(lag_one(list(each.residuals)), 4) for each in (stiff, loose)]

ways = [{}, {"cov": "HC3"}, {"cluster": record["year"].astype(int)}]
growth = [loose.coef["growing"]] + [lc.t_test(loose, "growing", **way).std_error for way in ways]
growth = [float(f"{value:.4g}") for value in growth]

design, response = loose.X.to_numpy(), loose.y.to_numpy()
precision = np.linalg.inv(linalg.toeplitz(0.5 ** np.arange(360)))
unscaled = np.linalg.inv(design.T @ precision @ design)
estimates = unscaled @ design.T @ precision @ response
misses = response - design @ estimates
whitened_growth = estimates[1], np.sqrt(misses @ precision @ misses / (360 - 15) * unscaled[1, 1])
