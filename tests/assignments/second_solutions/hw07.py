"""Homework 7 with loops, the library's fitters, and the standard library's random numbers."""

import itertools
import random
import statistics

small_resamples = "C"
which_bootstrap = "(d)"
lower_aic = "a "


def theta(x, y):
    line = statistics.linear_regression(x.tolist(), y.tolist())
    return (line.intercept + 20 * line.slope) / (line.intercept + 5 * line.slope)


def ratio_interval(x, y, rows, level):
    ordered = sorted(theta(x[each], y[each]) for each in rows)
    ranks = (len(rows) + 1) * (0.5 + np.array([-level, level]) / 2)
    return tuple(np.interp(ranks, range(1, len(rows) + 1), ordered))


def family_se(x, y, family, B):
    line, coin, slopes = lc.fit_line(x, y), random.Random(3), []
    to_slope = np.linalg.pinv(np.vander(x, 2))[0]
    for _ in range(B):
        signs = {label: coin.choice([-1, 1]) for label in set(family.tolist())}
        flipped = line.residuals * [signs[label] for label in family.tolist()]
        slopes.append(to_slope @ (line.fitted + flipped))
    return statistics.stdev(slopes)


def paired_p_value(free, paying, B):
    swap = np.random.RandomState(8).rand(B, len(free)) < 0.5
    shuffled = np.mean(np.where(swap, paying, free) - np.where(swap, free, paying), axis=1)
    return (sum(abs(shuffled) >= abs(np.mean(free - paying))) + 1) / (B + 1)


def honest_error(X, y, folds):
    total = 0
    for fold in set(folds):
        lines = [lc.fit_line(x[folds != fold], y[folds != fold]) for x in X.T]
        line, x = min(zip(lines, X.T, strict=True), key=lambda pair: pair[0].sse)
        total += sum((y[folds == fold] - line.predict(x[folds == fold])) ** 2)
    return total / len(y)


def ridge_predict(X, y, penalty, X_new):
    old, new = ((rows - np.mean(X, 0)) / np.std(X, 0) for rows in (X, X_new))
    dual = np.linalg.inv(old @ old.T + penalty * np.identity(len(y))) @ (y - np.mean(y))
    return list(new @ old.T @ dual + np.mean(y))


index, visits = records["disea"].to_numpy(), records["mdvis"].to_numpy()
left_out = np.array([theta(index[keep], visits[keep]) for keep in ~np.eye(300, dtype=bool)])
pulls = left_out.mean() - left_out
ratio_and_acceleration = [round(theta(index, visits), 3), sum(pulls**3) / sum(pulls**2) ** 1.5 / 6]

simple, source = lc.lm("mdvis ~ disea", records), np.random.default_rng(99)
enlarged = (simple.residuals / (1 - simple.leverage) ** 0.5).to_numpy()
slope_errors = [
    np.std(errors @ np.linalg.pinv(simple.X)[1], ddof=1)
    for errors in (
        source.choice(enlarged - enlarged.mean(), (5000, 300)),
        source.choice([-1, 1], (5000, 300)) * enlarged,
    )
]

fits = [
    lc.ols(records.assign(one=1)[["one", *itertools.compress(candidates, wanted)]], visits)
    for wanted in itertools.product([False, True], repeat=5)
]
best = min(fits, key=lambda fit: lc.cross_validate(fit, "loo").mse)
promised_and_real = (
    round(lc.cross_validate(best, "loo").mse, 3),
    round((unseen["mdvis"] - unseen.assign(one=1)[best.X.columns] @ best.coef).pow(2).mean(), 2),
)

smaller, bigger = lc.lm("mdvis ~ unwell + physlm + disea", records), fits[-1]
plan_changes = (bigger.glance()[["aic", "bic"]] - smaller.glance()[["aic", "bic"]]).tolist()
