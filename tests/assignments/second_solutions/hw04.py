"""Homework 4 with scipy's tests, Gram–Schmidt, covariances and plain loops."""

import statistics

small_r_squared = "C"
removes_bias = "(a)"
dropping_zeros = "d."
four_towns = " B"

f = stats.f_oneway(*(group for _, group in people["visits"].groupby(people["rate"]))).statistic
plan_anova = [float(f"{number:.4g}") for number in (3 * f / (3 * f + 996), f)]

# A cubic passes through any four means.
cubic = lc.anova(lc.lm("visits ~ disease + rate + I(rate**2) + I(rate**3)", people))
f = cubic["statistic"].iloc[2:4].mean()
line_enough = np.array([f, 1 - stats.f.cdf(f, 2, cubic["df"].iloc[-1])])

model = lc.lm("visits ~ health + disease", people)
first = lc.anova(model)["p_value"].iloc[0] < 0.05
second = lc.f_test(model, "health").p_value < 0.05
health_matters = ("a" if second else "b") if first else ("c" if second else "d")

gaps = pd.Series(
    {
        name: round(people.groupby(name)["visits"].mean().diff().iloc[1], 4)
        - round(lc.ols(people[[name, "disease"]], people["visits"]).coef[name], 4)
        for name in ("unwell", "free")
    }
)


def anova_from_summary(sizes, means, sds):
    """Make up data that have these summaries."""
    groups = [
        mean + sd * stats.zscore(np.arange(size), ddof=1)
        for size, mean, sd in zip(sizes, means, sds, strict=True)
    ]
    return tuple(stats.f_oneway(*groups))


def sequential_sums(X, y):
    axes, falls = [], []
    for column in X.T:
        for axis in axes:
            column = column - (axis @ column) * axis
        axes.append(column / np.linalg.norm(column))
        falls.append((axes[-1] @ y) ** 2)
    return [*falls[1:], y @ y - sum(falls)]


def held_out_r_squared(X, y, X_new, y_new):
    Q, R = np.linalg.qr(X)
    predictions, guess = X_new @ np.linalg.inv(R) @ Q.T @ y, statistics.fmean(y)
    return 1 - (np.linalg.norm(y_new - predictions) / np.linalg.norm(y_new - guess)) ** 2


def gap_parts(x, Z, y):
    table = pd.DataFrame(Z).assign(x=x, y=y).cov()
    among, with_y = table.iloc[:-1, :-1], table["y"].iloc[:-1]
    gamma = np.linalg.inv(among) @ with_y.to_numpy()
    return (gamma * among["x"] / table.loc["x", "x"]).drop("x")


def leftover_slopes(n, effect, noise, reps):
    rng, alone, adjusted = np.random.default_rng(4), [], []
    for _ in range(reps):
        illness = rng.normal(size=n)
        feeling, index = rng.normal(illness, 1), rng.normal(illness, noise)
        visits = rng.normal(3 + effect * illness, 1)
        alone.append(lc.fit_line(feeling, visits).slope)
        adjusted.append(lc.fit_line(lc.fit_line(index, feeling).residuals, visits).slope)
    return [statistics.fmean(alone), statistics.fmean(adjusted)]
