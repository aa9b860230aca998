"""Drills on logistic and Poisson regression: lecture 15."""

from math import exp, log, log10, sqrt

from lmcourse.exercises.drills.problems import (
    Kind,
    Number,
    Problem,
    Rng,
    decision,
    pick,
    signed,
    table,
    whole,
)
from lmcourse.exercises.drills.tables import chi2_point, chi2_table


def logistic_prediction(rng: Rng) -> Problem:
    b0, b1 = signed(rng, 0.5, 1, 1.5, 2, 2.5, 3), signed(rng, 0.2, 0.3, 0.4, 0.5, 0.6)
    x0, rise = whole(rng, 2, 8), whole(rng, 2, 4)
    eta = b0 + b1 * x0
    odds, ratio = exp(eta), exp(b1 * rise)
    chance = odds / (1 + odds)
    probability = {
        "This is the log-odds. Turn it into odds, and then into a probability.": eta,
        "These are the odds. The probability is odds/(1 + odds).": odds,
        "This is the probability that y = 0.": 1 - chance,
    }
    factor = {
        "This is the change in the log-odds. Take exp of it.": b1 * rise,
        "This is for a rise of one unit.": exp(b1),
        "Odds ratios multiply. Multiply the slope by the rise before you take exp.": (
            rise * exp(b1)
        ),
    }
    return Problem(
        r"A logistic regression gives $\text{logit}(\hat\pi) = @b0 + @(b1)\,x$, where $\pi$ is the "
        r"probability that $y = 1$. Find the fitted probability at $x = @x0$, and the odds ratio "
        r"for a rise of $@rise$ in $x$.",
        {"b0": b0, "b1": b1, "x0": x0, "rise": rise},
        [
            Number("Fitted probability", chance, probability, 3),
            Number("Odds ratio", ratio, factor),
        ],
        [
            r"The log-odds are $@b0 + @(b1) \times @x0 = @eta$, so the odds are "
            r"$\text{exp}(@eta) = @odds$.",
            r"The probability is $\frac{@odds}{1 + @odds} = @chance$.",
            r"The rise adds $@rise \times @(b1) = @change$ to the log-odds, so it multiplies the "
            r"odds by $\text{exp}(@change) = @ratio$.",
        ],
        {"eta": eta, "odds": odds, "chance": chance, "change": b1 * rise, "ratio": ratio},
        is_clear=abs(eta) < 3,
    )


def odds_ratio_and_risk_ratio(rng: Rng) -> Problem:
    n0, n1 = pick(rng, 40, 50, 100, 200), pick(rng, 40, 50, 100, 200)
    yes0, yes1 = n0 * whole(rng, 1, 9) // 10, n1 * whole(rng, 1, 9) // 10
    risk0, risk1 = yes0 / n0, yes1 / n1
    odds0, odds1 = yes0 / (n0 - yes0), yes1 / (n1 - yes1)
    rr, ratio = risk1 / risk0, odds1 / odds0
    upside_down = "This is upside down. The treated group goes on top."
    risks = {
        "This is the odds ratio. A risk divides by the whole group.": ratio,
        "This is the risk difference. Divide the two risks.": risk1 - risk0,
        upside_down: 1 / rr,
    }
    odds = {"This is the risk ratio. Odds divide yes by no.": rr, upside_down: 1 / ratio}
    slope = {
        "This is the odds ratio. The slope is its natural logarithm.": ratio,
        "Take the logarithm of the odds ratio, not of the risk ratio.": log(rr),
        "Use natural logarithms.": log10(ratio),
    }
    return Problem(
        "A trial has a binary response. Compare the treated group with the control group. Then "
        r"find the slope of a logistic regression on a dummy variable $x$, which is 1 if treated."
        + table(["Group", "Yes", "No"], ["Control", "@yes0", "@no0"], ["Treated", "@yes1", "@no1"]),
        {"yes0": yes0, "no0": n0 - yes0, "yes1": yes1, "no1": n1 - yes1},
        [
            Number("Risk ratio", rr, risks),
            Number("Odds ratio", ratio, odds),
            Number("Slope", log(ratio), slope, 2, [log(round(ratio, 2))]),
        ],
        [
            r"The risks are $\frac{@yes1}{@n1} = @risk1$ and $\frac{@yes0}{@n0} = @risk0$, so the "
            r"risk ratio is $@rr$.",
            r"The odds are $\frac{@yes1}{@no1} = @odds1$ and $\frac{@yes0}{@no0} = @odds0$, so the "
            r"odds ratio is $@ratio$. It is further from 1 than the risk ratio is.",
            r"The slope is the difference of the two log-odds, $\ln\,@ratio = @slope$.",
        ],
        {"n0": n0, "n1": n1, "risk0": risk0, "risk1": risk1, "odds0": odds0, "odds1": odds1}
        | {"rr": rr, "ratio": ratio, "slope": log(ratio)},
    )


def likelihood_ratio_test(rng: Rng) -> Problem:
    groups, full = whole(rng, 3, 6), whole(rng, 2000, 6000) / 10
    q = groups - 1
    critical = chi2_point(q)
    g = round(critical * rng.uniform(0.3, 1.7), 1)
    statistic = {
        "Do not double it. A deviance already holds the factor of 2.": 2 * g,
        "This is full minus reduced. The reduced model has the larger deviance.": -g,
        "Do not divide by the degrees of freedom, as an F statistic would.": g / q,
    }
    freedom = {
        "The baseline group has no dummy variable.": groups,
        "Count the columns that are added, not the terms.": 1,
    }
    rule = "Reject when G is above the critical value for the number of columns added."
    return Problem(
        r"A logistic regression on a large sample has deviance $@reduced$. Adding a factor with "
        r"$@groups$ groups gives a full model with deviance $@full$. Test at the 5% level whether "
        r"the factor's coefficients are all zero.",
        {"reduced": round(full + g, 1), "groups": groups, "full": full},
        [
            Number("Likelihood-ratio statistic, G", g, statistic),
            Number("Degrees of freedom", q, freedom, 0),
            decision("Decision", g >= critical, rule),
        ],
        [
            r"The statistic is the fall in deviance, $G = @reduced - @full = @g$.",
            r"The factor adds $@groups - 1 = @q$ dummy variables, so the critical value is "
            r"$@critical$.",
            r"$G$ is above it, so reject the null hypothesis."
            if g > critical
            else r"$G$ is below it, so do not reject. The factor may still matter.",
        ],
        {"g": g, "q": q, "critical": critical},
        tables=chi2_table(),
        is_clear=abs(g - critical) > 0.1,
    )


def rates_and_offsets(rng: Rng) -> Problem:
    ta, tb, t0 = (pick(rng, 4, 5, 8, 10, 20, 25, 40) for _ in range(3))
    ya, yb = whole(rng, 10, 90), whole(rng, 10, 90)
    a, b = ya / ta, yb / tb
    ratio = {
        "This compares the counts. Divide each by its exposure first.": yb / ya,
        "This is upside down. A is the baseline, so it goes below.": a / b,
    }
    slope = {
        "This is the rate ratio. The slope is its natural logarithm.": b / a,
        "This is the slope without the offset. Compare the rates, not the counts.": log(yb / ya),
        "Use natural logarithms.": log10(b / a),
    }
    count = {
        "This is the rate for one year. Multiply it by the exposure.": b,
        "This uses the rate of A.": a * t0,
    }
    return Problem(
        "Accidents are counted on two roads. A Poisson regression has a dummy variable for road B, "
        r"and the logarithm of the years as its offset. Compare B with A, and find the expected "
        r"number of accidents on B in $@t0$ more years."
        + table(["Road", "Accidents", "Years"], ["A", "@ya", "@ta"], ["B", "@yb", "@tb"]),
        {"ya": ya, "ta": ta, "yb": yb, "tb": tb, "t0": t0},
        [
            Number("Rate ratio", b / a, ratio),
            Number("Slope", log(b / a), slope, 2, [log(max(round(b / a, 2), 0.01))]),
            Number("Expected accidents", b * t0, count),
        ],
        [
            r"The rates are $\frac{@ya}{@ta} = @a$ and $\frac{@yb}{@tb} = @b$ accidents a year.",
            r"The rate ratio is $\frac{@b}{@a} = @ratio$, and the slope is $\ln\,@ratio = @slope$.",
            r"The mean is the exposure times the rate, $@t0 \times @b = @count$.",
        ],
        {"a": a, "b": b, "ratio": b / a, "slope": log(b / a), "count": b * t0},
    )


def overdispersion(rng: Rng) -> Problem:
    p, df = whole(rng, 3, 6), 10 * whole(rng, 4, 12)
    phi, se = pick(rng, 2, 2.5, 3, 4, 5, 6, 8), whole(rng, 5, 30) / 100
    pearson = round(phi * df)
    dispersion = {
        "Divide by n − p, not by n.": pearson / (df + p),
        "This is its square root, which is the factor for the standard errors.": sqrt(phi),
    }
    error = {
        "The dispersion multiplies the variance, so its square root multiplies this.": se * phi,
        "More variation makes the standard error larger, not smaller.": se / sqrt(phi),
        "This is the Poisson standard error, which assumes a dispersion of 1.": se,
    }
    return Problem(
        r"A Poisson regression has $n = @n$ independent counts and $p = @p$ columns, the intercept "
        r"included. Its squared Pearson residuals add up to $@pearson$, and it reports a standard "
        r"error of $@se$ for one slope. Allow for overdispersion by the quasi-Poisson method.",
        {"n": df + p, "p": p, "pearson": pearson, "se": se},
        [
            Number("Estimated dispersion", phi, dispersion),
            Number("Corrected standard error", se * sqrt(phi), error, 3),
        ],
        [
            r"$\hat\phi = \frac{@pearson}{@n - @p} = @phi$. A Poisson response would give about 1.",
            r"The slope stays as it is, and its standard error becomes "
            r"$@se \times \sqrt{@phi} = @corrected$.",
        ],
        {"phi": phi, "corrected": se * sqrt(phi)},
    )


KINDS = [
    Kind("Reading a logistic regression", 15, logistic_prediction),
    Kind("Odds ratio against risk ratio", 15, odds_ratio_and_risk_ratio),
    Kind("A likelihood-ratio test", 15, likelihood_ratio_test),
    Kind("Rates and offsets", 15, rates_and_offsets),
    Kind("Allowing for overdispersion", 15, overdispersion),
]
