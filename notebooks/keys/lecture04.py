"""The quiz and the exercises of lecture 04, on tests and intervals."""

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import ols
from lmcourse.stats.inference import t_test
from lmcourse.stats.line import fit_line

QUIZ = [
    Item(
        "A test of β₁ = 0 gives a p-value of 0.03. If the model is right, this means that…",
        {
            "the slope is 0 with probability 0.03": (
                "A p-value assumes the null, so it cannot be the null's probability."
            ),
            "with a slope of 0, 3% of samples would give a |T| this large or larger": (
                "It is a probability for the data, worked out under the null."
            ),
            "the slope is large enough to matter": (
                "With enough data a tiny slope has a small p-value. Look at the interval."
            ),
        },
        right="with a slope of 0, 3% of samples would give a |T| this large or larger",
    ),
    Item(
        "The errors are normal, the null is true and n = 500. The exact distribution of T is…",
        {
            "t(498)": "With normal errors t is exact at every n > 2. N(0, 1) is just very near.",
            "N(0, 1)": "That is the limit. At any finite n, σ̂ still varies a little.",
            "t(499)": "A line has two coefficients, and each costs a degree of freedom.",
        },
        right="t(498)",
    ),
    Item(
        "A 95% interval for a slope runs from 0.2 to 0.9. "
        "Which null hypothesis does a two-sided 5% test reject?",
        {
            "β₁ = 0.25": "It is near the edge, but inside: its p-value is above 0.05.",
            "We need the data to tell": "The interval holds the null values that are not rejected.",
            "β₁ = 1": "The two-sided test rejects just the values outside the interval.",
        },
        right="β₁ = 1",
    ),
    Item(
        "With a million points and a correct model, which of these is still wide?",
        {
            "The confidence interval for the mean at x̄": "Its variance is σ²/n, which vanishes.",
            "The prediction interval at x̄": "A new observation brings its own error.",
            "Neither": "More data locate the line precisely, but do not reduce the errors.",
        },
        right="The prediction interval at x̄",
    ),
    Item(
        "You take four times as many points, at the same x values. A 95% interval for the slope…",
        {
            "is about half as wide, and misses less often": (
                "Its coverage is set by the confidence level, which is still 95%."
            ),
            "is about a quarter as wide": "The standard error depends on √Sxx, not on Sxx.",
            "is about half as wide, and misses as often": (
                "The standard error halves, and 5% of such intervals still miss."
            ),
        },
        right="is about half as wide, and misses as often",
    ),
    Item(
        "The errors are skewed, and n = 20. Which design most distorts a one-sided t test?",
        {
            "One x far from all the others": (
                "The slope then depends mostly on one error, and so is skewed like that error."
            ),
            "Evenly spaced x": "This design is symmetric, so the two tails of T are equal.",
            "Ten points at x = 0 and ten at x = 1": (
                "This design is symmetric, and no point holds more than 5% of Sxx."
            ),
        },
        right="One x far from all the others",
    ),
]


def slope_p_value(q: Question) -> None:
    def size(x: Array, y: Array, null: float) -> float:
        line = fit_line(x, y)
        return abs(line.slope - null) / line.se_slope

    q.example([1, 2, 3, 4, 5], [10, 9, 9, 7, 6], -0.5, gives=0.05491252)
    q.function(
        draw=lambda rng: (*rng.normal(size=(2, rng.integers(6, 15))), rng.uniform(-0.6, 0.6)),
        right=lambda x, y, null: 2 * stdtr(len(x) - 2, -size(x, y, null)),
        mistakes={
            "This is one tail. A two-sided test counts both.": (
                lambda x, y, null: stdtr(len(x) - 2, -size(x, y, null))
            ),
            "This tests a slope of 0. Subtract `null` from the estimate first.": (
                lambda x, y, null: 2 * stdtr(len(x) - 2, -size(x, y, 0))
            ),
            "This is the z rule. σ is estimated, so use the t distribution.": (
                lambda x, y, null: 2 * ndtr(-size(x, y, null))
            ),
            "A line uses up two degrees of freedom, not one.": (
                lambda x, y, null: 2 * stdtr(len(x) - 1, -size(x, y, null))
            ),
        },
    )


def towns_interval(q: Question) -> None:
    def ends(sigma: float = 2, df: float = 6, quantile: float = 0.975) -> tuple[float, float]:
        margin = float(stdtrit(df, quantile)) * sigma / 6
        return 0.6 - margin, 0.6 + margin

    q.has_shape(2)
    q.value(
        ends(),
        {
            "1.96 is for large samples. Take the critical value from t.": ends(df=np.inf),
            "SSE/(n − 2) is σ̂². Take its square root.": ends(sigma=4),
            "Divide SSE by n − 2, not by n.": ends(sigma=np.sqrt(3)),
            "This leaves 5% in each tail. A 95% interval leaves 2.5%.": ends(quantile=0.95),
            "The critical value has n − 2 degrees of freedom too.": ends(df=7),
        },
    )


def towns_needed(q: Question) -> None:
    q.is_number()
    q.value(
        351,
        {
            "This is the large-sample guess. Estimating σ costs a little more.": 349,
            "Nearly: at this n the power is just under 80%.": 350,
            "This is for a one-sided test.": 277,
        },
    )


def dc_interval(q: Question) -> None:
    crime = datasets.load("statecrime")
    states = crime[crime["state"] != "District of Columbia"]

    def ends(kind: str, level: float, with_dc: bool = False) -> Array:
        rows = crime if with_dc else states
        table = ols(rows["poverty"], rows["murder"]).predict([18.4], kind, level)
        return np.asarray(table[["lower", "upper"]].iloc[0])

    q.has_shape(2)
    q.value(
        ends("prediction", 0.99),
        {
            "This is for the mean. One place also has its own error.": ends("confidence", 0.99),
            "This is the 95% interval. Set the level.": ends("prediction", 0.95),
            "This fit includes the very row that is being judged.": ends("prediction", 0.99, True),
        },
    )


def school_p_value(q: Question) -> None:
    crime = datasets.load("statecrime")
    p = t_test(ols(crime["hs_grad"], crime["murder"]), "hs_grad", alternative="less").p_value
    q.is_number()
    q.value(
        p,
        {
            "This is the two-sided p-value.": 2 * p,
            "This is the wrong tail: a negative T is evidence for less murder.": 1 - p,
        },
    )


EXERCISES = [slope_p_value, towns_interval, towns_needed, dc_interval, school_p_value]
