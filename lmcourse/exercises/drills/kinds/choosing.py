"""Drills on resampling and on choosing a model: lectures 13 and 14."""

from math import log

import numpy as np

from lmcourse.exercises.drills.problems import (
    Choice,
    Kind,
    Number,
    Problem,
    Rng,
    decision,
    pick,
    signed,
    whole,
)
from lmcourse.stats import Array


def bootstrap_error(rng: Rng) -> Problem:
    estimate = whole(rng, 8, 40)
    slopes = [estimate + whole(rng, -5, 5) for _ in range(5)]
    mean = float(np.mean(slopes))
    squares = sum((slope - mean) ** 2 for slope in slopes)
    se = (squares / 4) ** 0.5
    bias = {
        "Check the sign: it is the resamples' mean minus the estimate.": estimate - mean,
        "This is the resamples' mean. Subtract the estimate.": mean,
    }
    error = {
        "Do not divide by √B. The spread of the resampled slopes is the standard error.": (
            se / 5**0.5
        ),
        "This is the variance. Take its square root.": se**2,
        "This divides by B. Divide by B − 1.": (squares / 5) ** 0.5,
    }
    return Problem(
        r"A fitted slope is $@estimate$. Real work needs thousands of resamples, but suppose that "
        r"$B = 5$ bootstrap resamples give the slopes $@slopes$. Estimate the slope's bias, and "
        r"its standard error with divisor $B - 1$.",
        {"estimate": estimate, "slopes": slopes},
        [Number("Bias", mean - estimate, bias), Number("Standard error", se, error)],
        [
            r"The resampled slopes have mean $@mean$. The estimate stands for the true slope, so "
            r"the bias is $@mean - @estimate = @bias$.",
            r"Their squared distances from their own mean add up to $@squares$.",
            r"The standard error is their standard deviation, $\sqrt{@squares / 4} = @se$.",
        ],
        {"mean": mean, "bias": mean - estimate, "squares": squares, "se": se},
    )


def leave_one_out(rng: Rng) -> Problem:
    h, e = pick(rng, 0.2, 0.25, 0.4, 0.6, 0.75, 0.8), signed(rng, 1.2, 1.8, 2.4, 3, 3.6, 4.8)
    y = whole(rng, 20, 60)
    d = e / (1 - h)
    error = {
        "This is the ordinary residual, which the point itself has made small.": e,
        "Divide by 1 − h. This multiplies by it.": e * (1 - h),
        "Divide by 1 − h, not by its square root.": e / (1 - h) ** 0.5,
        "Check the sign: a prediction error is observed minus predicted.": -d,
    }
    prediction = {
        "Subtract the prediction error from y. This adds it.": y + d,
        "Subtract from the observed y, not from the fitted value.": y - e - d,
    }
    return Problem(
        r"In a least-squares fit, one point has $y = @y$, fitted value $@fitted$ and leverage "
        r"$h = @h$. The model is fitted again without that point, and used to predict it.",
        {"y": y, "fitted": y - e, "h": h},
        [
            Number("Prediction error (observed minus predicted)", d, error),
            Number("The prediction", y - d, prediction),
        ],
        [
            r"The ordinary residual is $e = @y - @fitted = @e$.",
            "No second fit is needed. The prediction error is "
            r"$\frac{e}{1 - h} = \frac{@e}{1 - @h} = @d$.",
            r"So the prediction is $@y - @(d) = @predicted$.",
        ],
        {"e": e, "d": d, "predicted": y - d},
    )


def information_criteria(rng: Rng) -> Problem:
    n, q, full = pick(rng, 30, 40, 50, 80, 100), whole(rng, 2, 4), 10 * whole(rng, 10, 40)
    reduced = round(full * np.exp(q * rng.uniform(0.5, 6) / n))
    gain = n * log(full / reduced)
    aic, bic = gain + 2 * q, gain + q * log(n)
    by_hand = n * (round(log(full / reduced), 4) - log(full / reduced))

    def change(label: str, penalty: float, mixed_up: dict[str, float]) -> Number:
        mistakes = mixed_up | {
            "Add the penalty for the extra columns.": gain,
            "Add the penalty once for each extra column.": gain + penalty,
            "This is reduced minus full.": -(gain + q * penalty),
            "Use natural logarithms.": gain / log(10)
            + q * (penalty if penalty == 2 else np.log10(n)),
        }
        right = gain + q * penalty
        return Number(label, right, mistakes, carried=[right + by_hand])

    lower = "The lower value is the better one, so a negative change favours the full model."
    verdicts = ["Both prefer the full model", "Both prefer the reduced model", "They disagree"]
    verdict = verdicts[0 if bic < 0 else 1 if aic > 0 else 2]
    return Problem(
        r"Two nested models are fitted to the same $n = @n$ rows. The reduced model has "
        r"$\text{SSE} = @reduced$. The full model has $@q$ more columns and $\text{SSE} = @full$. "
        "Find each criterion for the full model minus that for the reduced model.",
        {"n": n, "q": q, "reduced": reduced, "full": full},
        [
            change("Change in AIC", 2, {"This is BIC's penalty. AIC's is 2 per column.": bic}),
            change("Change in BIC", log(n), {"This is AIC's penalty. BIC's is ln n.": aic}),
            Choice("The verdict", verdict, dict.fromkeys(verdicts, lower)),
        ],
        [
            r"Constants cancel, so ${-2}\,\ln\,L$ changes by "
            r"$@n\,\ln\,\frac{@full}{@reduced} = @gain$.",
            r"AIC's penalty is 2 per column: $@gain + 2 \times @q = @aic$.",
            r"BIC's penalty is $\ln\,n$ per column: $@gain + @q \times @cost = @bic$.",
            f"{lower} {verdict}.",
        ],
        {"gain": gain, "aic": aic, "bic": bic, "cost": log(n)},
    )


def percentile_interval(rng: Rng) -> Problem:
    place, level = whole(rng, 2, 4), pick(rng, 90, 95)
    b = place * 200 // (100 - level) - 1
    start = whole(rng, 100, 400)
    low = (start + np.cumsum(rng.integers(4, 15, 8))) / 100
    high = (start + 250 + np.cumsum(rng.integers(4, 15, 8))) / 100

    def end(label: str, inwards: Array) -> Number:
        mistakes = {
            "This is the most extreme value. Count in to the quantile.": inwards[0],
            "This is one place too far in.": inwards[place],
            "Split the area that is left out between the two tails.": inwards[2 * place - 1],
        }
        return Number(label, inwards[place - 1], mistakes)

    return Problem(
        "A bootstrap gives $B = @b$ slopes, which are sorted. The eight smallest are $@low$. The "
        "eight largest are $@high$. Find the @level% percentile interval. Take the quantile $q$ to "
        "be the value in place $q(B + 1)$. A real study would use many more resamples.",
        {"b": b, "level": level, "low": low, "high": high},
        [end("Lower end", low), end("Upper end", high[::-1])],
        [
            r"Each tail holds $@tail$, so the lower end is in place "
            r"$@tail \times (@b + 1) = @place$. It is $@lower$.",
            "The upper end is in place $@top$, or $@place$ from the top. It is $@upper$.",
        ],
        {"tail": (100 - level) / 200, "place": place, "top": b + 1 - place}
        | {"lower": low[place - 1], "upper": high[-place]},
    )


def permutation_p_value(rng: Rng) -> Problem:
    b, slope = pick(rng, 99, 149, 199), whole(rng, 12, 48) / 10
    above, below = whole(rng, 1, 6), whole(rng, 1, 6)
    k = above + below
    p = (1 + k) / (1 + b)
    mistakes = {
        "A two-sided test counts both tails.": (1 + above) / (1 + b),
        "Count the real data too: add 1 above and below.": k / b,
    }
    rule = "Reject when the p-value is 0.05 or less."
    verdict = decision("Decision", p <= 0.05, rule)
    return Problem(
        "A fitted slope is $@slope$. The responses are shuffled $B = @b$ times, and the line is "
        "fitted again each time. The number of shuffled slopes that are $@slope$ or more is "
        "$@above$, and the number that are ${-@slope}$ or less is $@below$. Carry out a two-sided "
        "permutation test of no association, at the 5% level, with the size of the slope as its "
        "statistic.",
        {"b": b, "slope": slope, "above": above, "below": below},
        [Number("p-value", p, mistakes, 3), verdict],
        [
            "In all, $k = @above + @below = @k$ shuffles are at least as extreme as the data.",
            r"The p-value is $\frac{1 + k}{1 + B} = \frac{1 + @k}{1 + @b} = @p$.",
            f"{rule} {verdict.answer}.",
        ],
        {"k": k, "p": p},
        is_clear=abs(p - 0.05) > 0.002,
    )


def ridge_and_lasso(rng: Rng) -> Problem:
    sxx, sxy = pick(rng, 10, 20, 25, 40), 5 * whole(rng, 6, 18)
    penalty = 2 * whole(rng, 3, 14)
    ridge, lasso = sxy / (sxx + penalty), (sxy - penalty / 2) / sxx
    plain = {"This is the least-squares slope, with no penalty.": sxy / sxx}
    ridges = plain | {"This is the lasso's slope. Ridge adds λ to Sxx.": lasso}
    lassos = plain | {
        "Move Sxy towards 0 by λ/2, not by λ.": (sxy - penalty) / sxx,
        "This is the ridge slope. The lasso changes the numerator.": ridge,
    }
    return Problem(
        "One predictor and a response are both centred, with $S_{xx} = @sxx$ and $S_{xy} = @sxy$. "
        r"Ridge regression minimises $\sum (y_i - b x_i)^2 + \lambda b^2$, and the lasso minimises "
        r"$\sum (y_i - b x_i)^2 + \lambda |b|$. Find each slope when $\lambda = @penalty$.",
        {"sxx": sxx, "sxy": sxy, "penalty": penalty},
        [Number("Ridge slope", ridge, ridges), Number("Lasso slope", lasso, lassos)],
        [
            r"Ridge adds $\lambda$ to the denominator: $\frac{@sxy}{@sxx + @penalty} = @ridge$.",
            r"$S_{xy}$ is above $\lambda/2$, so the lasso moves it towards 0 by $\lambda/2$: "
            r"$\frac{@sxy - @penalty/2}{@sxx} = @lasso$.",
        ],
        {"ridge": ridge, "lasso": lasso},
    )


KINDS = [
    Kind("A bootstrap by hand", 13, bootstrap_error),
    Kind("Leave-one-out cross-validation", 14, leave_one_out, 3),
    Kind("AIC against BIC", 14, information_criteria, 6),
    Kind("A percentile interval", 13, percentile_interval, 3),
    Kind("A permutation test", 13, permutation_p_value, 3),
    Kind("Ridge and the lasso", 14, ridge_and_lasso),
]
