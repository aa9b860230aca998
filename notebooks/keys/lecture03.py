"""The quiz and the exercises of lecture 03, on how the estimates vary."""

import numpy as np
from scipy.special import chdtr

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats.line import fit_line

QUIZ = [
    Item(
        "The fitted slope is unbiased. That means that…",
        {
            "it is close to the true slope": (
                "An unbiased estimate can be far from the truth, if its variance is large."
            ),
            "its mean over repeated samples is the true slope": (
                "Unbiasedness describes the estimator, and not the estimate from one data set."
            ),
            "it approaches the true slope as n grows": "That is consistency.",
        },
        right="its mean over repeated samples is the true slope",
    ),
    Item(
        "You observe every x four times as often. The standard deviation of the slope…",
        {
            "falls to a quarter": "The variance does. Take its square root.",
            "halves": "Sxx is four times as large, and the standard deviation is σ/√Sxx.",
            "stays the same": "σ stays the same, but Sxx is a sum, and grows with n.",
        },
        right="halves",
    ),
    Item(
        "Every x is negative. The fitted intercept and slope are…",
        {
            "positively correlated": "The covariance is −σ²x̄/Sxx, and x̄ is negative.",
            "negatively correlated": (
                "Here x = 0 lies to the right of the data, where a larger slope raises the line."
            ),
            "uncorrelated": "That needs x̄ = 0.",
        },
        right="positively correlated",
    ),
    Item(
        "For which of these did we need normal errors?",
        {
            "The slope has variance σ²/Sxx": "Equal variances and zero covariances were enough.",
            "SSE/(n − 2) is unbiased for σ²": "That proof used only means and covariances.",
            "SSE/σ² has a χ² distribution": (
                "Means and variances are not enough to determine a whole distribution."
            ),
        },
        right="SSE/σ² has a χ² distribution",
    ),
    Item(
        "You collect more and more data, repeating the same x values. Which tends to zero?",
        {
            "The residual standard error σ̂": "It tends to σ, the standard deviation of one error.",
            "The standard error of the slope": "It is σ̂/√Sxx, and Sxx grows without bound.",
            "The bias of the slope, which is large at first": "The bias is zero at every n.",
        },
        right="The standard error of the slope",
    ),
    Item(
        "A line is fitted to 12 points, and SSE = 60. The unbiased estimate of σ² is…",
        {
            "6": "Divide SSE by the n − 2 = 10 residual degrees of freedom.",
            "5": "SSE/n is the maximum likelihood estimate, which is too small on average.",
            "√6": "That is σ̂, which estimates σ and not σ².",
        },
        right="6",
    ),
]


def slope_sd(q: Question) -> None:
    q.example([0, 0, 3, 3], 6, gives=2)
    q.function(
        draw=lambda rng: (rng.normal(5, 2, size=rng.integers(5, 20)), rng.uniform(2, 5)),
        right=lambda x, sigma: sigma / np.sqrt(len(x) * np.var(x)),
        mistakes={
            "This is the variance. Take its square root.": (
                lambda x, sigma: sigma**2 / (len(x) * np.var(x))
            ),
            "Sxx is a sum of squares, not their mean.": lambda x, sigma: sigma / np.std(x),
            "Sxx measures x from its mean.": lambda x, sigma: sigma / np.sqrt(x @ x),
            "The square root covers Sxx as well as σ².": (
                lambda x, sigma: sigma / (len(x) * np.var(x))
            ),
        },
    )


def days_needed(q: Question) -> None:
    q.is_number()
    q.value(
        8,
        {
            "Each day is 15 from the mean air flow, not 30.": 2,
            "Count the days at both air flows.": 4,
            "Nearly: round up to an even number of days.": 1681.14 / 15**2,
            "Square each day's distance from the mean.": 114,
        },
    )


def height_se(q: Question) -> None:
    plant = datasets.load("stackloss")
    line = fit_line(plant["airflow"], plant["stackloss"])
    variances, covariance = line.var_intercept + 70**2 * line.var_slope, 70 * line.cov_estimates
    q.is_number()
    q.value(
        np.sqrt(variances + 2 * covariance),
        {
            "This leaves out the covariance of intercept and slope.": np.sqrt(variances),
            "The covariance counts twice in the variance of a sum.": np.sqrt(
                variances + covariance
            ),
            "This is the variance. Take its square root.": variances + 2 * covariance,
        },
    )


def chance_below_3(q: Question) -> None:
    q.is_number()
    q.value(
        chdtr(19, 19 * 9 / 16),
        {
            "Square both 3 and 4: the χ² result is about variances.": chdtr(19, 19 * 3 / 4),
            "There are n − 2 degrees of freedom, not n.": chdtr(21, 21 * 9 / 16),
            "There are n − 2 degrees of freedom, not n − 1.": chdtr(20, 20 * 9 / 16),
            "This is the chance of an estimate above 3.": 1 - chdtr(19, 19 * 9 / 16),
        },
        atol=5e-4,
    )


def without_last_day(q: Question) -> None:
    plant = datasets.load("stackloss")
    x, y = plant["airflow"].to_numpy(), plant["stackloss"].to_numpy()
    rest, every = fit_line(x[:-1], y[:-1]), fit_line(x, y)
    q.has_shape(2)
    q.value(
        (rest.slope, rest.se_slope),
        {
            "This uses all 21 days.": (every.slope, every.se_slope),
            "The second number is σ̂. Divide it by √Sxx.": (rest.slope, rest.sigma),
            "The second number is a variance. Take its square root.": (rest.slope, rest.var_slope),
        },
    )


EXERCISES = [slope_sd, days_needed, height_se, chance_below_3, without_last_day]
