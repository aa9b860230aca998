"""Reading what R and statsmodels print, with entries blanked."""

from math import exp

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from lmcourse.exercises.drills import printouts
from lmcourse.exercises.drills.problems import (
    Choice,
    Kind,
    Number,
    Problem,
    Rng,
    decision,
    pick,
    shuffled,
    signed,
    whole,
)
from lmcourse.exercises.drills.tables import f_point, f_table, t_point, t_table

_BLANKS = " Letters and question marks stand for entries that have been removed."


def r_summary_of_a_line(rng: Rng) -> Problem:
    fit = printouts.simulate(rng, whole(rng, 10, 28), 1)
    shown = printouts.r_entries(fit)
    b0, t0, b1, se1 = (float(shown[key]) for key in ["coef0", "t0", "coef1", "se1"])
    t, critical = b1 / se1, t_point(fit.df, 0.025)
    error = {
        "t is the estimate over its standard error, so divide the estimate by t.": b0 * t0,
        "This is upside down. Divide the estimate by t.": t0 / b0,
    }
    count = {
        "These are the residual degrees of freedom, n − 2.": fit.df,
        "A line has two coefficients, not one.": fit.df + 1,
    }
    blanks = {"se0": "(a)", "t1": "(b)", "p1": "?", "stars1": "", "f": "?", "f_p": "?"}
    return Problem(
        "This is R's summary of a line fitted to simulated data from the normal linear model."
        + _BLANKS,
        {},
        [
            Number("(a) Standard error of the intercept", b0 / t0, error, 2, [fit.se[0]]),
            _statistic("(b) t value of the slope", b1, se1, fit.t[1]),
            Number("Number of observations", fit.n, count, 0),
            _t_decision("the slope", t, critical),
        ],
        [
            r"Each t value is the estimate over its standard error, so (a) is "
            r"$\frac{@b0}{@t0} = @se0$, and (b) is $\frac{@b1}{@se1} = @t$.",
            r"The residual degrees of freedom are $n - 2 = @df$, so $n = @n$.",
            _t_step(t, critical),
        ],
        {"b0": b0, "t0": t0, "se0": b0 / t0, "b1": b1, "se1": se1, "t": t}
        | {"df": fit.df, "n": fit.n, "critical": critical},
        output=printouts.r_summary(fit, shown | blanks),
        tables=t_table(fit.df),
        is_clear=_is_ordinary(fit) and abs(abs(t) - critical) > 0.05,
    )


def statsmodels_summary(rng: Rng) -> Problem:
    fit = printouts.simulate(rng, whole(rng, 14, 32), 3)
    shown = printouts.statsmodels_entries(fit)
    i, j, k = map(int, rng.permutation([1, 2, 3]))
    b, se, tj, sej, bk, sek = (
        float(shown[key]) for key in [f"coef{i}", f"se{i}", f"t{j}", f"se{j}", f"coef{k}", f"se{k}"]
    )
    critical = t_point(fit.df, 0.025)
    high = bk + critical * sek
    freedom = {
        "Df Model leaves out the intercept, which uses up one too.": fit.df + 1,
        "n − 2 is for a line. Take off one for each coefficient.": fit.n - 2,
    }
    estimate = {"Multiply t by the standard error. This divides by it.": tj / sej}
    end = {
        "This uses 1.96. With σ estimated, use t.": bk + 1.96 * sek,
        "This goes out by one standard error. Multiply it by t*.": bk + sek,
        "This is the lower end.": bk - critical * sek,
    }
    hidden = [f"p{i}", f"low{i}", f"high{i}", f"low{k}"]
    blanks = {"df": "(a)", f"t{i}": "(b)", f"coef{j}": "(c)", f"high{k}": "(d)"}
    midpoint = (float(shown[f"low{j}"]) + float(shown[f"high{j}"])) / 2
    exact = fit.coef[k] + stdtrit(fit.df, 0.975) * fit.se[k]
    return Problem(
        "This is part of a statsmodels summary, for simulated data from the normal linear model."
        + _BLANKS,
        {},
        [
            Number("(a) Df Residuals", fit.df, freedom, 0),
            _statistic(f"(b) t for x{i}", b, se, fit.t[i]),
            Number(f"(c) Coefficient of x{j}", tj * sej, estimate, 2, [fit.coef[j], midpoint]),
            Number(f"(d) Upper end of the interval for x{k}", high, end, 2, [exact]),
            _t_decision(f"the coefficient of x{i}", b / se, critical),
        ],
        [
            r"With the intercept there are $p = 4$ coefficients, so (a) is $@n - 4 = @df$.",
            r"t is the coefficient over its standard error, so (b) is $\frac{@b}{@se} = @t$, and "
            r"(c) is $@tj \times @sej = @bj$.",
            r"The interval is the coefficient plus or minus $t^*$ standard errors, so (d) is "
            r"$@bk + @critical \times @sek = @high$.",
            _t_step(b / se, critical),
        ],
        {"n": fit.n, "df": fit.df, "b": b, "se": se, "t": b / se, "tj": tj, "sej": sej}
        | {"bj": tj * sej, "bk": bk, "sek": sek, "critical": critical, "high": high},
        output=printouts.statsmodels_summary(fit, shown | blanks | dict.fromkeys(hidden, "?")),
        tables=t_table(fit.df),
        is_clear=_is_ordinary(fit) and abs(abs(b / se) - critical) > 0.05,
    )


def r_summary_of_a_fit(rng: Rng) -> Problem:
    q = whole(rng, 2, 4)
    fit = printouts.simulate(rng, whole(rng, 12, 30), q)
    shown = printouts.r_entries(fit)
    n, df, r2 = fit.n, fit.df, float(shown["r2"])
    adjusted, f = 1 - (1 - r2) * (n - 1) / df, r2 / q / ((1 - r2) / df)
    critical = f_point(q, df)
    count = {"Count the intercept among the coefficients.": n - 1, "These are n − p. Add p.": df}
    penalised = {
        "The ratio of the degrees of freedom is upside down.": 1 - (1 - r2) * df / (n - 1),
        "The ratio multiplies 1 − R², not R².": r2 * (n - 1) / df,
    }
    statistic = {
        "Divide each share by its degrees of freedom.": r2 / (1 - r2),
        "The numerator has p − 1 degrees of freedom, not p.": f * q / (q + 1),
    }
    rule = "Reject when F is above the critical value for p − 1 and n − p degrees of freedom."
    blanks = {"adjusted": "(a)", "f": "(b)", "slopes": "?", "f_p": "?"}
    return Problem(
        "This is R's summary of a fit to simulated data from the normal linear model." + _BLANKS,
        {},
        [
            Number("Number of observations", n, count, 0),
            Number("(a) Adjusted R²", adjusted, penalised, 3, [fit.adjusted]),
            Number("(b) F statistic", f, statistic, 2, [fit.f]),
            decision("At the 5% level, test that all the slopes are zero", f >= critical, rule),
        ],
        [
            r"There are $p = @p$ coefficients, and $n - p = @df$, so $n = @n$.",
            r"SSE is the share $1 - R^2$ of SST, so (a) is "
            r"$1 - (1 - @r2) \times \frac{@n - 1}{@df} = @adjusted$.",
            r"SST cancels from $F$ too, so (b) is $\frac{R^2/(p - 1)}{(1 - R^2)/(n - p)} "
            r"= \frac{@r2/@q}{(1 - @r2)/@df} = @f$.",
            r"The critical value of $F(@q, @df)$ is $@critical$. "
            + (
                "$F$ is above it, so reject." if f > critical else "$F$ is below it: do not reject."
            ),
        ],
        {"n": n, "p": q + 1, "q": q, "df": df, "r2": r2, "adjusted": adjusted, "f": f}
        | {"critical": critical},
        output=printouts.r_summary(fit, shown | blanks),
        tables=f_table(df),
        is_clear=_is_ordinary(fit) and abs(f - critical) > 0.05,
    )


def glm_summary(rng: Rng) -> Problem:
    is_logistic = pick(rng, True, False)
    shown: printouts.Entries = {}
    for j in range(3):
        coef = signed(rng, 1) * rng.uniform(0.3, 1.2)
        z = rng.uniform(1.3, 4)
        shown |= printouts.statsmodels_row(j, coef, abs(coef) / z, 2 * ndtr(-z), ndtri(0.975))
    j = whole(rng, 1, 2)
    b, se = float(shown[f"coef{j}"]), float(shown[f"se{j}"])
    high = b + 1.96 * se
    change = f"With x{3 - j} held fixed, one more unit of x{j}"
    meanings = {
        "multiplies the odds that y = 1 by exp(β)": "That is for a logit link.",
        "multiplies the mean of y by exp(β)": "That is for a log link.",
        "adds exp(β) to the mean of y": "The link turns a sum into a product: exp(β) is a factor.",
        "adds β to the mean of y": "That is for a linear model, with no link function.",
    }
    end = {
        "This is the upper end for β. Take its exponential.": high,
        "Find the interval for β first, and then take exponentials.": exp(b) + 1.96 * se,
        "This is the lower end.": exp(b - 1.96 * se),
    }
    meaning = list(meanings)[0 if is_logistic else 1]
    blanks = dict.fromkeys([f"p{j}", f"low{j}", f"high{j}"], "?") | {f"t{j}": "(a)"}
    return Problem(
        "This made-up table has the layout of statsmodels. It is for a "
        + ("logistic regression of a 0 or 1" if is_logistic else "Poisson regression of a count")
        + rf" response $y$. Let $\beta$ be the coefficient of x{j}, and take $z^* = 1.96$."
        + _BLANKS,
        {},
        [
            _statistic("(a) z", b, se, float(shown[f"t{j}"])),
            Number(
                "Upper end of the 95% interval for exp(β)",
                exp(high),
                end,
                2,
                [exp(float(shown[f"high{j}"]))],
            ),
            Choice(change, meaning, shuffled(rng, meanings)),
        ],
        [
            r"The Wald statistic is $z = \frac{@b}{@se} = @z$.",
            r"The interval for $\beta$ ends at $@b + 1.96 \times @se = @high$, so that for "
            r"$\exp(\beta)$ ends at $\exp(@high) = @top$.",
            f"The model is linear in the {'log-odds' if is_logistic else 'logarithm of the mean'}. "
            f"{change} {meaning}.",
        ],
        {"b": b, "se": se, "z": b / se, "high": high, "top": exp(high)},
        output=printouts.statsmodels_coefficients(["x1", "x2"], shown | blanks, "z"),
    )


def _is_ordinary(fit: printouts.Sample) -> bool:
    """The programs change their layout for extreme values, and drop R's legend with no stars."""
    return bool(1e-12 < fit.p_values.min() < 0.05 and np.abs(fit.coef).min() > 0.1)


def _statistic(label: str, estimate: float, se: float, unrounded: float) -> Number:
    mistakes = {
        "This is upside down. The standard error goes below.": se / estimate,
        "Divide by the standard error, not by its square.": estimate / se**2,
        "Keep the sign of the estimate.": -estimate / se,
    }
    return Number(label, estimate / se, mistakes, 2, [unrounded])


def _t_decision(subject: str, t: float, critical: float) -> Choice:
    rule = "Compare |t| with the critical value, which has an area of 0.025 above it."
    label = f"At the 5% level, two-sided, test that {subject} is zero"
    return decision(label, abs(t) >= critical, rule)


def _t_step(t: float, critical: float) -> str:
    return r"With $@df$ degrees of freedom, $t^* = @critical$. In size, (b) is " + (
        "larger, so reject the null hypothesis." if abs(t) > critical else "smaller: do not reject."
    )


KINDS = [
    Kind("R's summary of a line", 4, r_summary_of_a_line, 6),
    Kind("A statsmodels summary", 6, statsmodels_summary, 7),
    Kind("R² and F in R's summary", 7, r_summary_of_a_fit, 7),
    Kind("A logistic or Poisson summary", 15, glm_summary),
]
