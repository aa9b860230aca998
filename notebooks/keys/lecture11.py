"""The quiz and the exercises of lecture 11, on unequal and dependent errors."""

import numpy as np
from numpy.typing import ArrayLike

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import lm, ols

QUIZ = [
    Item(
        "The errors have mean zero but unequal variances. The least-squares slope is…",
        {
            "biased towards the noisy points": "They make it vary more, but in both directions.",
            "unbiased, and still the best": "Gauss–Markov needs equal variances.",
            "unbiased, but its classical se may mislead": "Only the mean of ε matters for bias.",
        },
        right="unbiased, but its classical se may mislead",
    ),
    Item(
        "You switch from classical to HC3 standard errors. What happens to the estimates?",
        {
            "Nothing": "The sandwich changes only what we say about their precision.",
            "They become more precise": "That takes weights, which give a different estimator.",
            "They resist outliers": "'Robust' describes the standard errors, not the fit.",
        },
        right="Nothing",
    ),
    Item(
        "One row's error has three times the standard deviation of the rest. Its weight is…",
        {
            "a third of theirs": "The row is multiplied by a third, so its square by a ninth.",
            "a ninth of theirs": "A weight is one over a variance.",
            "nine times theirs": "A noisy row should count for less.",
        },
        right="a ninth of theirs",
    ),
    Item(
        "You paste in every row four times. Which standard error stays about the same?",
        {
            "The classical one": "It halves, as it takes the copies for new information.",
            "HC3": "It about halves too: it assumes that the rows are uncorrelated.",
            "The one clustered by original row": "Copies share an error, and clusters allow that.",
        },
        right="The one clustered by original row",
    ),
    Item(
        "Residuals in time order come in long runs. What should you do first?",
        {
            "Ask whether the mean has the wrong shape": "A missed bend or step also makes runs.",
            "Use HC3": "It allows for unequal variances, not for correlation.",
            "Shuffle the rows": "That hides the runs, and changes nothing in the fit.",
        },
        right="Ask whether the mean has the wrong shape",
    ),
    Item(
        "A fit to 200 months in time order has a Durbin–Watson statistic of 3.4. This suggests…",
        {
            "positive autocorrelation": "Similar neighbours make small steps, and a DW below 2.",
            "negative autocorrelation": "The estimate of ρ is about 1 − 3.4/2 = −0.7.",
            "no autocorrelation": "Uncorrelated errors give a DW near 2.",
        },
        right="negative autocorrelation",
    ),
]


def sd_of_slope(q: Question) -> None:
    q.is_number()
    q.value(
        np.sqrt(1 / 90 + 9 / 10),
        {
            "This is the variance. Take its square root.": 1 / 90 + 9 / 10,
            "Add the variances of the means, not their standard deviations.": 90**-0.5 + 0.9**0.5,
            "Square the 3: the variance of a mean is σ²/n.": np.sqrt(1 / 90 + 3 / 10),
            "This pools the variances, as the classical formula does.": np.sqrt(170 / 98 / 9),
            "The spreads are swapped: the ten treated are the noisy ones.": np.sqrt(0.2),
        },
        rtol=5e-3,
    )


def hc3_errors(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array]:
        n, slopes = rng.integers(10, 20), rng.integers(1, 4)
        return np.column_stack([np.ones(n), rng.normal(size=(n, slopes))]), rng.normal(size=n)

    def se(X: Array, y: Array, cov: str | None = "HC3") -> Array:
        return np.asarray(ols(X, y).tidy(cov=cov)["std_error"])

    q.from_scratch()
    q.example([[1, 0], [1, 0], [1, 1], [1, 1]], [0, 2, 4, 6], gives=[np.sqrt(2), 2])
    q.function(
        draw=draw,
        right=se,
        mistakes={
            "This is HC0. Divide each residual by 1 − h.": lambda X, y: se(X, y, "HC0"),
            "This is HC2. Square 1 − h along with the residual.": lambda X, y: se(X, y, "HC2"),
            "These are the classical standard errors.": lambda X, y: se(X, y, None),
            "These are variances. Take their square roots.": lambda X, y: se(X, y) ** 2,
        },
    )


def clinic_slope(q: Question) -> None:
    patients = np.array([50, 40, 30, 2])

    def slope(weights: ArrayLike | None) -> float:
        return float(ols([1, 2, 3, 4], [3, 5, 6, 12], weights=weights).coef["x"])

    q.is_number()
    q.value(
        slope(patients),
        {
            "This treats the four means as equally precise. Weight them.": slope(None),
            "Upside down: a large clinic has a small variance, so a large weight.": (
                slope(1 / patients)
            ),
            "A weight is one over the variance, not the standard deviation.": slope(patients**0.5),
            "The variance of a mean is σ²/m, so there is no need to square m.": slope(patients**2),
        },
        rtol=5e-3,
    )


def gm_rho(q: Question) -> None:
    grunfeld = datasets.load("grunfeld")
    is_gm = (grunfeld["firm"] == "General Motors").to_numpy()
    e, pooled = (
        np.asarray(lm("invest ~ value + capital", rows).residuals, dtype=np.float64)
        for rows in (grunfeld[is_gm], grunfeld)
    )

    def rho(series: Array) -> float:
        return float(series[1:] @ series[:-1] / (series @ series))

    q.is_number()
    q.value(
        rho(e),
        {
            "This uses all eleven firms. Keep only General Motors.": rho(pooled),
            "These residuals are from the fit to all firms. Fit this one alone.": (
                rho(pooled[is_gm])
            ),
            "Close, but this is np.corrcoef's version. Use the formula of section 6.": (
                np.corrcoef(e[1:], e[:-1])[0, 1]
            ),
        },
        rtol=5e-3,
    )


def effective_n(q: Question) -> None:
    q.is_number()
    q.value(
        1000 / 4.6,
        {
            "This is the design effect. Divide the number of pupils by it.": 4.6,
            "m is the number of pupils in a school, not of schools.": 1000 / (1 + 39 * 0.15),
            "Each pupil has m − 1 schoolmates, not m.": 1000 / (1 + 25 * 0.15),
            "Correlation loses information: divide by the design effect.": 4600,
            "That factor is for errors in time. These are in clusters.": 1000 * 0.85 / 1.15,
        },
        rtol=3e-3,
    )


def logs_bp(q: Question) -> None:
    engel = datasets.load("engel")
    income = engel["income"]
    e = lm("log(foodexp) ~ log(income)", engel).residuals
    r_squared = ols(np.log(income), e**2).r_squared
    q.is_number()
    q.value(
        len(e) * r_squared,
        {
            "This is the auxiliary regression's R². Multiply it by n.": r_squared,
            "Regress on the logarithm of income, not on income itself.": (
                len(e) * ols(income, e**2).r_squared
            ),
            "Regress the squared residuals, not their absolute values.": (
                len(e) * ols(np.log(income), e.abs()).r_squared
            ),
        },
        rtol=5e-3,
    )


EXERCISES = [sd_of_slope, hc3_errors, clinic_slope, gm_rho, effective_n, logs_bp]
