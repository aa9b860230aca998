"""The quiz and the exercises of lecture 02, on least squares."""

import numpy as np

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats.line import fit_line

QUIZ = [
    Item(
        "Which distances does least squares square and add up?",
        {
            "The shortest distances from the points to the line": (
                "Those run at right angles to the line, and would change with the units of x."
            ),
            "The vertical distances from the points to the line": (
                "Each is the error in predicting y from x."
            ),
            "The distances from the points to the mean of y": (
                "Their squares add up to Syy, which is the same whatever line you draw."
            ),
        },
        right="The vertical distances from the points to the line",
    ),
    Item(
        "You restate income in hundreds of francs and leave food in francs. The slope is now…",
        {
            "100 times as large": "Sxy shrinks 100-fold and Sxx 10,000-fold. The fit is the same.",
            "100 times as small": "One unit of x is now a bigger step, so y moves more with it.",
            "the same": "That is true of the correlation. The slope has units: y per unit of x.",
        },
        right="100 times as large",
    ),
    Item(
        "The residuals of a fitted line sum to zero. What does that tell you?",
        {
            "A line is the right model": "They sum to zero even if the data lie on a parabola.",
            "The errors ε have mean zero": "Any common shift in the errors goes to the intercept.",
            "Nothing about the model": "It is the first normal equation, true for any data.",
        },
        right="Nothing about the model",
    ),
    Item(
        "With r = 0.5, x is two standard deviations above its mean. The line predicts that y is…",
        {
            "two standard deviations above its mean": "That would need r = 1.",
            "one standard deviation above its mean": "In standard units the slope is r.",
            "half a standard deviation above its mean": "Multiply by r once, not by r².",
        },
        right="one standard deviation above its mean",
    ),
]


def sse_of_line(q: Question) -> None:
    q.example([0, 1, 2], [1, 2, 5], 1, 1, gives=4)
    q.function(
        draw=lambda rng: (*rng.normal(size=(2, rng.integers(5, 20))), *rng.normal(size=2)),
        right=lambda x, y, b0, b1: np.sum((y - b0 - b1 * x) ** 2),
        mistakes={
            "This squares the sum. Square each residual, then add.": (
                lambda x, y, b0, b1: np.sum(y - b0 - b1 * x) ** 2
            ),
            "This is the mean of the squares. SSE is their sum.": (
                lambda x, y, b0, b1: np.mean((y - b0 - b1 * x) ** 2)
            ),
            "Check the signs: the whole of `intercept + slope * x` is taken from y.": (
                lambda x, y, b0, b1: np.sum((y - b0 + b1 * x) ** 2)
            ),
        },
    )


def line_from_summary(q: Question) -> None:
    q.has_shape(2)
    q.value(
        (150, 0.45),
        {
            "The order is (intercept, slope).": (0.45, 150),
            "The standard deviations are upside down: a slope is in y per unit of x.": (-1200, 1.8),
            "r is the slope only when x and y have the same standard deviation.": (-300, 0.9),
            "The slope is right. For the intercept, subtract slope × mean of x.": (1050, 0.45),
        },
    )


def slope_without_richest(q: Question) -> None:
    engel = datasets.load("engel")

    def slope_without(rows: list[object]) -> float:
        rest = engel[~engel.index.isin(rows)]
        return fit_line(rest["income"], rest["foodexp"]).slope

    q.is_number()
    q.value(
        slope_without([engel["income"].idxmax()]),
        {
            "This is the slope with every household. Is the richest still in?": slope_without([]),
            "This drops the household that spends most on food, which is not the richest.": (
                slope_without([engel["foodexp"].idxmax()])
            ),
        },
    )


def intercept_given_slope(q: Question) -> None:
    q.example([1, 2, 3], [4, 4, 7], 2, gives=1)
    q.function(
        draw=lambda rng: (*rng.normal(3, 1, size=(2, rng.integers(5, 20))), rng.normal()),
        right=lambda x, y, slope: np.mean(y - slope * x),
        mistakes={
            "This estimates the slope again. Use the one that you are given.": (
                lambda x, y, slope: fit_line(x, y).intercept
            ),
            "This is the mean of y. First take off the part that the slope accounts for.": (
                lambda x, y, slope: np.mean(y)
            ),
        },
    )


def elasticity(q: Question) -> None:
    engel = datasets.load("engel")
    x, y = engel["income"], engel["foodexp"]
    q.is_number()
    q.value(
        fit_line(np.log(x), np.log(y)).slope,
        {
            "This is the slope in francs. Take logarithms first.": fit_line(x, y).slope,
            "Take the logarithm of food as well.": fit_line(np.log(x), y).slope,
            "Take the logarithm of income as well.": fit_line(x, np.log(y)).slope,
            "x and y are swapped: income comes first.": fit_line(np.log(y), np.log(x)).slope,
        },
    )


EXERCISES = [
    sse_of_line,
    line_from_summary,
    slope_without_richest,
    intercept_given_slope,
    elasticity,
]
