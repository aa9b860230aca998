"""The quiz and the exercises of lecture 05, on matrices and projection."""

import numpy as np
import pandas as pd

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import ols
from lmcourse.stats.line import fit_line

QUIZ = [
    Item(
        "A model has an intercept, 3 predictors and 50 observations. How large is P?",
        {
            "4 × 4": "That is X′X. P turns the 50 responses into 50 fitted values.",
            "50 × 4": "That is X. P turns the 50 responses into 50 fitted values.",
            "50 × 50": "It turns 50 responses into 50 fitted values. Its diagonal adds up to 4.",
        },
        right="50 × 50",
    ),
    Item(
        "Which of these holds for every least-squares fit, with or without an intercept?",
        {
            "The residuals are orthogonal to the fitted values": "ŷ′e = β̂′X′e, and X′e = 0.",
            "The residuals sum to zero": "That needs a column of ones in the column space.",
            "The residuals are orthogonal to y": "y′e = ŷ′e + e′e, which is SSE.",
        },
        right="The residuals are orthogonal to the fitted values",
    ),
    Item(
        "The errors have variance 10. A point has leverage 0.9. Its residual has variance…",
        {
            "9": "That is σ²h, the variance of its fitted value.",
            "1": "It is σ²(1 − h). The fit follows this point closely.",
            "10": "That is the error's variance. The fit absorbs part of the error.",
        },
        right="1",
    ),
    Item(
        "X holds ones and a temperature in °C. You add the same temperature in °F. What happens?",
        {
            "SSE falls a little": "°F = 32 + 1.8 × °C is already in the column space.",
            "There is no longer a nearest point": "There is, and it has not moved.",
            "ŷ stays, but the coefficients are not unique": "Many linear combinations give that ŷ.",
        },
        right="ŷ stays, but the coefficients are not unique",
    ),
    Item(
        "A book fits an intercept and 4 predictors to 30 rows, and divides SSE by n − p − 1. "
        "What number does it divide by?",
        {
            "24": "That counts the intercept twice. In that book, p is 4 and leaves it out.",
            "25": "The book's p counts the 4 predictors. Ours counts all 5 columns: 30 − 5 = 25.",
            "26": "That forgets the intercept, which also uses a degree of freedom.",
        },
        right="25",
    ),
    Item(
        "A fitted model is: price = 40 + 3 × area − 5 × rooms. What does the −5 compare?",
        {
            "Any two homes that differ by one room": "That is the slope on rooms alone.",
            "Homes of the same area that differ by one room": (
                "Each slope compares rows that have the same values of the other predictors."
            ),
            "One home before and after a room is added": (
                "That is a claim about cause, which a fit to observed homes does not establish."
            ),
        },
        right="Homes of the same area that differ by one room",
    ),
]


def _general_motors() -> pd.DataFrame:
    firms = datasets.load("grunfeld")
    return firms[firms["firm"] == "General Motors"].set_index("year")


def _design(rng: np.random.Generator) -> Array:
    n = rng.integers(8, 20)
    return np.column_stack([np.ones(n), rng.normal(size=(n, rng.integers(2, 5)))])


def shadow(q: Question) -> None:
    q.has_shape(3)
    q.value(
        (0.5, 3, 5.5),
        {
            "These are the residuals. The projection is y minus these.": (0.5, -1, 0.5),
            "This projects onto x₁ alone. Use both columns.": (3, 3, 3),
            "This projects onto x₂ alone. Use both columns.": (0, 2.8, 5.6),
            "This adds the projections onto each column, which needs orthogonal columns.": (
                (3, 5.8, 8.6)
            ),
        },
    )


def sigma_hat(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array]:
        X = _design(rng)
        return X, rng.normal(0, 3, len(X))

    q.example([[1, 0], [1, 0], [1, 1], [1, 1]], [0, 2, 3, 5], gives=np.sqrt(2))
    q.function(
        draw=draw,
        right=lambda X, y: ols(X, y).sigma,
        mistakes={
            "This is σ̂². Take its square root.": lambda X, y: ols(X, y).sigma2,
            "This divides SSE by n. The fit used up p degrees of freedom.": (
                lambda X, y: np.sqrt(ols(X, y).sse / len(y))
            ),
            "n − 2 is for a line. Take off one for each column of X.": (
                lambda X, y: np.sqrt(ols(X, y).sse / (len(y) - 2))
            ),
            "This takes off p + 1. The ones are already among the columns of X.": (
                lambda X, y: np.sqrt(ols(X, y).sse / (len(y) - X.shape[1] - 1))
            ),
        },
    )


def leverages(q: Question) -> None:
    def right(X: Array) -> Array:
        return np.asarray(np.sum(np.linalg.qr(X).Q ** 2, axis=1))

    q.function(
        draw=lambda rng: (_design(rng),),
        right=right,
        mistakes={
            "This sums down the columns of Q. Sum along each row.": lambda X: np.ones(X.shape[1]),
            "These are the lengths of Q's rows. A leverage is the squared length.": (
                lambda X: np.sqrt(right(X))
            ),
            "This is 1 − h, the diagonal of I − P.": lambda X: 1 - right(X),
            "This is the diagonal of XX′. Use Q in place of X.": lambda X: np.sum(X**2, axis=1),
        },
    )


def standardised_1954(q: Question) -> None:
    gm = _general_motors()
    fit = ols(gm[["value", "capital"]], gm["invest"])
    scaled, h = fit.residuals[1954] / fit.sigma, fit.leverage[1954]
    q.is_number()
    q.value(
        scaled / np.sqrt(1 - h),
        {
            "σ̂ is for an error. A residual varies less, because of its leverage.": scaled,
            "1 − h multiplies the variance, so take its square root.": scaled / (1 - h),
            "σ²h is the variance of the fitted value. Use 1 − h.": scaled / np.sqrt(h),
        },
        rtol=0.003,
    )


def slope_on_leftover(q: Question) -> None:
    gm = _general_motors()
    invest, value, capital = gm["invest"], gm["value"], gm["capital"]
    q.is_number()
    q.value(
        fit_line(fit_line(capital, value).residuals, invest).slope,
        {
            "This is the slope on value itself. Use the residuals.": fit_line(value, invest).slope,
            "The first fit is the wrong way round: value is its response.": (
                fit_line(fit_line(value, capital).residuals, invest).slope
            ),
            "Take capital out of value, not out of investment.": (
                fit_line(value, fit_line(capital, invest).residuals).slope
            ),
        },
        rtol=0.003,
    )


def sse_gradient(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array, Array]:
        X = _design(rng)
        return X, rng.normal(0, 3, len(X)), rng.normal(size=len(X.T))

    def right(X: Array, y: Array, b: Array) -> Array:
        return -2 * X.T @ (y - X @ b)

    q.function(
        draw=draw,
        right=right,
        mistakes={
            "The sign is reversed. The term in X′y has the minus sign.": (
                lambda X, y, b: -right(X, y, b)
            ),
            "Both terms need a factor of 2.": lambda X, y, b: right(X, y, b) / 2,
            "The gradient of b′X′Xb is 2X′Xb, just as the derivative of ab² is 2ab.": (
                lambda X, y, b: right(X, y, b) - X.T @ X @ b
            ),
            "This is SSE itself. The gradient has one entry for each coefficient.": (
                lambda X, y, b: np.sum((y - X @ b) ** 2)
            ),
        },
    )


EXERCISES = [shadow, sigma_hat, leverages, standardised_1954, slope_on_leftover, sse_gradient]
