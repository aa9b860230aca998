"""Homework 7 with loops, the library's fitters, and the standard library's statistics."""

import itertools
import statistics

small_resamples = "C"
which_bootstrap = "(d)"


def theta(x, y):
    line = statistics.linear_regression(x.tolist(), y.tolist())
    return (line.intercept + 20 * line.slope) / (line.intercept + 5 * line.slope)


def ratio_bootstrap(x, y, rows, level):
    ratios = [theta(x[each], y[each]) for each in rows]
    ranks = (len(rows) + 1) * (0.5 + np.array([-level, level]) / 2)
    return ratios, tuple(np.interp(ranks, range(1, len(rows) + 1), sorted(ratios)))


def family_bootstrap(x, y, family, signs):
    line, slopes = lc.fit_line(x, y), []
    for tosses in signs:
        sign = dict(zip(sorted(set(family)), tosses, strict=True))
        flipped = line.residuals * [sign[label] for label in family]
        slopes.append(lc.fit_line(x, line.fitted + flipped).slope)
    return slopes, statistics.stdev(slopes)


def paired_shuffles(free, paying, swaps):
    shuffled = np.mean(np.where(swaps, paying, free) - np.where(swaps, free, paying), axis=1)
    return shuffled, np.mean([True, *(abs(shuffled) >= abs(np.mean(free - paying)))])


def backward_path(X, y):
    columns, order = {f"x{j}": x for j, x in enumerate(X.T)}, []
    fits = [lc.lm(" + ".join(["y ~ 1", *columns]), {"y": y, **columns})]
    while columns:
        weakest = fits[-1].tidy()["p_value"].drop("Intercept").idxmax()
        order.append(int(weakest[1:]))
        del columns[weakest]
        fits.append(lc.lm(" + ".join(["y ~ 1", *columns]), {"y": y, **columns}))
    return order, [fit.sse / fits[0].sigma2 + len(y) - 2 * fit.df_resid for fit in fits]


def honest_error(X, y, folds):
    total = 0
    for fold in set(folds):
        lines = [lc.fit_line(x[folds != fold], y[folds != fold]) for x in X.T]
        line, x = min(zip(lines, X.T, strict=True), key=lambda pair: pair[0].sse)
        total += sum((y[folds == fold] - line.predict(x[folds == fold])) ** 2)
    return total / len(y)


def first_penalty(X, y):
    return 2 * len(y) * max(abs(np.cov(x, y, ddof=0)[0, 1]) / statistics.pstdev(x) for x in X.T)


whole = lc.ols(records.assign(one=1)[["one", *candidates]], records["mdvis"])
full_errors = (
    round(np.var(whole.residuals), 3),
    round((unseen["mdvis"] - unseen.assign(one=1)[whole.X.columns] @ whole.coef).pow(2).sum()),
)


def winning_model(X, y, X_new, y_new):
    X, X_new = (np.insert(x, 0, 1, axis=1) for x in [X, X_new])
    scored = []
    for wanted in itertools.product([False, True], repeat=X.shape[1] - 1):
        fit = lc.ols(X[:, [True, *wanted]], y)
        errors = y_new - X_new[:, [True, *wanted]] @ np.asarray(fit.coef)
        scored.append((sum(wanted), lc.cross_validate(fit, "loo").mse, np.mean(errors**2)))
    return min(scored, key=lambda row: row[1])


reduced, full = lc.lm("mdvis ~ unwell + physlm + disea", records), whole
plan_changes = (full.glance()[["aic", "bic"]] - reduced.glance()[["aic", "bic"]]).tolist()
