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
            "100 times as large": "Sxy is divided by 100, and Sxx is divided by 100 squared.",
            "a hundredth as large": "One unit of x is now a bigger step, so y moves more with it.",
            "the same": "That is true of the correlation. The slope has units: y per unit of x.",
        },
        right="100 times as large",
    ),
    Item(
        "The residuals of a fitted line sum to zero. What does that tell you?",
        {
            "A line is the right model": "They sum to zero even if the data lie on a parabola.",
            "The errors ε have mean zero": (
                "Adding 5 to every error would add 5 to the fitted intercept, and would leave "
                "the residuals as they are."
            ),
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
    Item(
        "The correlation of x and y is 0. What follows?",
        {
            "x tells you nothing about y": "Points on a parabola can have a correlation of 0.",
            "The least-squares line is flat": "The slope is r times sy/sx, so it is 0 too.",
            "The residuals are all 0": "That happens when r is 1 or −1.",
        },
        right="The least-squares line is flat",
    ),
    Item(
        "With x = 0 for women and x = 1 for men, the fitted height in cm is 165 + 13x. What is 13?",
        {
            "The men's mean height": "That is the height of the line at x = 1, which is 178.",
            "The men's mean minus the women's mean": "The line joins the two group means.",
            "The correlation of height and x": "A correlation has no units, and is at most 1.",
        },
        right="The men's mean minus the women's mean",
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


def r_from_sums(q: Question) -> None:
    def r(x: np.ndarray, y: np.ndarray) -> float:
        return float(np.corrcoef(x, y)[0, 1])

    q.example([1, 2, 3], [1, 3, 2], gives=0.5)
    q.function(
        draw=lambda rng: tuple(rng.normal(3, 2, size=(2, rng.integers(5, 20)))),
        right=r,
        mistakes={
            "This is the slope. Divide Sxy by the square root of Sxx times Syy.": (
                lambda x, y: fit_line(x, y).slope
            ),
            "Take the square root of Sxx times Syy before you divide by it.": (
                lambda x, y: fit_line(x, y).slope / fit_line(x, y).syy
            ),
            "This is the square of the correlation.": lambda x, y: r(x, y) ** 2,
            "Subtract the means first: all three sums are made of deviations.": (
                lambda x, y: np.sum(x * y) / np.sqrt(np.sum(x**2) * np.sum(y**2))
            ),
        },
    )


def predicted_mass(q: Question) -> None:
    q.is_number()
    q.value(
        4200 + 0.87 * 2 * 800,
        {
            "This ignores regression to the mean. Multiply the standard units by r.": 5800,
            "Multiply by r, and not by its square.": 4200 + 0.87**2 * 2 * 800,
            "This is the prediction in standard units. Turn it back into grams.": 0.87 * 2,
            "This is how far the prediction is above the mean. Add the mean mass.": 0.87 * 2 * 800,
        },
    )


EXERCISES = [
    sse_of_line,
    line_from_summary,
    slope_without_richest,
    intercept_given_slope,
    elasticity,
    r_from_sums,
    predicted_mass,
]
