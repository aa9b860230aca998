"""The quiz and the exercises of lecture 13, on the bootstrap."""

from typing import Any

import numpy as np

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import lm, ols
from lmcourse.stats.resample import bootstrap

QUIZ = [
    Item(
        "You raise the number of resamples from 2,000 to 200,000. The standard error…",
        {
            "falls to a tenth": "That would take 100 times the data. Resamples are not data.",
            "stays about the same": "Only its Monte Carlo error shrinks.",
            "becomes the true one": "It still rests on one sample, which may be untypical.",
        },
        right="stays about the same",
    ),
    Item(
        "The residuals fan out as x grows. Which bootstrap should you avoid?",
        {
            "Case": "It keeps each y with its own x, so the fan survives.",
            "Residual": "It gives any residual to any row, so it assumes equal variances.",
            "Wild": "It keeps each residual in its own row, so the fan survives.",
        },
        right="Residual",
    ),
    Item(
        "A slope is biased because a confounder was left out. Its bootstrap interval…",
        {
            "widens to allow for the bias": "Every resample lacks the confounder too.",
            "moves to the true value": "The resamples centre near the estimate, not the truth.",
            "sits around the biased value": "It measures only the variation between samples.",
        },
        right="sits around the biased value",
    ),
    Item(
        "Resampled estimates have a long tail to the right. Which interval can show that?",
        {
            "The percentile interval": "Its ends are quantiles, so one can be farther out.",
            "The delta method's interval": "It is the estimate ± a margin, so it is symmetric.",
            "The estimate ± 1.96 bootstrap standard errors": "That is symmetric too.",
        },
        right="The percentile interval",
    ),
    Item(
        "None of 999 shuffles is as extreme as the data. The p-value is…",
        {
            "0": "The real order counts as one of the shuffles, so the p-value is never 0.",
            "0.001": "It is (1 + 0)/(1 + 999). More shuffles might give a smaller one.",
            "0.05": "That is a level to compare the p-value with.",
        },
        right="0.001",
    ),
]


def resampled_correlations(q: Question) -> None:
    def r(a: Array, b: Array) -> float:
        return float(np.corrcoef(a, b)[0, 1])

    q.function(
        draw=lambda rng: (*rng.normal(size=(2, 15)), rng.integers(15, size=(4, 15))),
        right=lambda x, y, rows: [r(x[i], y[i]) for i in rows],
        mistakes={
            "Only x is resampled, which breaks up the pairs. Index y too.": (
                lambda x, y, rows: [r(x[i], y) for i in rows]
            ),
            "Only y is resampled, which breaks up the pairs. Index x too.": (
                lambda x, y, rows: [r(x, y[i]) for i in rows]
            ),
            "A row that is drawn twice must count twice.": (
                lambda x, y, rows: [r(x[np.unique(i)], y[np.unique(i)]) for i in rows]
            ),
        },
    )


def wild_se(q: Question) -> None:
    def variance(x: Array, variances: Array) -> float:
        centred = x - x.mean()
        return float(centred**2 @ variances / (centred @ centred) ** 2)

    def draw(rng: np.random.Generator) -> tuple[Array, Array, Array]:
        x = rng.uniform(1, 5, size=rng.integers(8, 20))
        fit = ols(x, x * rng.normal(size=len(x)))
        return x, np.array(fit.residuals), np.array(fit.leverage)

    q.example([0, 1, 2], [1, -2, 1], [5 / 6, 1 / 3, 5 / 6], gives=3**0.5)
    q.function(
        draw=draw,
        right=lambda x, e, h: variance(x, e**2 / (1 - h)) ** 0.5,
        mistakes={
            "This is the variance. Take its root.": lambda x, e, h: variance(x, e**2 / (1 - h)),
            "This is HC0. Enlarge the residuals first.": lambda x, e, h: variance(x, e**2) ** 0.5,
            "This is HC3. Each residual is divided by the square root of 1 − h.": (
                lambda x, e, h: variance(x, (e / (1 - h)) ** 2) ** 0.5
            ),
        },
    )


def exact_p_value(q: Question) -> None:
    q.is_number()
    q.value(
        4 / 35,
        {
            "Count both directions, and every choice that ties with the real one.": 2 / 35,
            "The real choice is already among the 35, so add no 1.": 5 / 36,
            "The real choice counts too: it is as extreme as itself.": 3 / 35,
        },
        rtol=5e-3,
    )


def interval_at_70(q: Question) -> None:
    engel = datasets.load("engel")
    fit = ols(np.log(engel["income"]), np.log(engel["foodexp"] / engel["income"]))
    b0, b1 = bootstrap(fit, reps=20_000, seed=13).estimates.to_numpy().T

    def middle(share: float, tail: float) -> Any:
        return np.quantile(np.exp((np.log(share) - b0) / b1), [tail, 1 - tail])

    q.has_shape(2)
    q.value(
        middle(0.7, 0.05),
        {
            "This is the 95% interval. Leave 5% on each side.": middle(0.7, 0.025),
            "This is the 80% interval. Leave 5% on each side.": middle(0.7, 0.1),
            "This is for a share of 60%. Use 70%.": middle(0.6, 0.05),
            "These are logarithms. Turn them back into francs.": np.log(middle(0.7, 0.05)),
        },
        rtol=0.025,  # room for the Monte Carlo error of 9,999 resamples
    )


def firm_se(q: Question) -> None:
    grunfeld = datasets.load("grunfeld")
    fit = lm("invest ~ value + capital", grunfeld)
    blocks = np.array(list(grunfeld.groupby("firm").indices.values()))
    X, y = fit.X.to_numpy()[blocks], fit.y.to_numpy()[blocks, None]
    copies = np.random.default_rng(13).multinomial(11, np.full(11, 1 / 11), size=20_000)
    slopes = np.linalg.solve(np.tensordot(copies, X.mT @ X, 1), np.tensordot(copies, X.mT @ y, 1))
    q.is_number()
    q.value(
        slopes[:, 1].std(),
        {
            "This resamples single rows, as if a firm's years were independent.": (
                bootstrap(fit, seed=13).se["value"]
            ),
            "This is what the classical formula or the residual bootstrap gives.": fit.se["value"],
            "This is for the slope of capital.": slopes[:, 2].std(),
        },
        rtol=0.2,  # room for the Monte Carlo error of 1,000 resamples
    )


def turning_point_se(q: Question) -> None:
    gradient = np.array([1 / 4, 3 / 2])  # of −β₁/(2β₂), at β₁ = 12 and β₂ = −2
    cov = np.array([[4, -0.6], [-0.6, 0.16]])
    variance = gradient @ cov @ gradient
    q.is_number()
    q.value(
        variance**0.5,
        {
            "This is the variance. Take its square root.": variance,
            "Include the covariance of the two estimates.": (gradient**2 @ np.diag(cov)) ** 0.5,
            "The covariance term counts twice.": (variance + 0.6 * gradient.prod()) ** 0.5,
            "Check the signs of the derivatives and of the covariance.": (
                (gradient @ np.abs(cov) @ gradient) ** 0.5
            ),
        },
    )


EXERCISES = [
    resampled_correlations,
    wild_se,
    exact_p_value,
    interval_at_70,
    firm_se,
    turning_point_se,
]
