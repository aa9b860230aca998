"""The quiz and the exercises of lecture 14, on choosing a model."""

from itertools import combinations

import numpy as np
import pandas as pd

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import lm
from lmcourse.stats.selection import cross_validate

QUIZ = [
    Item(
        "You add a column of pure noise to a model. On average…",
        {
            "training and test error both fall": "New rows do not share the noise that it fits.",
            "training error falls and test error rises": (
                "If the model was right, each moves by about σ²/n."
            ),
            "neither changes": "Its true slope is zero, but its estimated slope is not.",
        },
        right="training error falls and test error rises",
    ),
    Item(
        "You keep the 10 of 5,000 genes most correlated with y, then cross-validate a fit to those "
        "10. The estimated error is…",
        {
            "too low": "The rows left out helped to choose the genes. Choose again in each fold.",
            "about right": "Only the fit was cross-validated. The search saw every row.",
            "too high": "Fewer rows raise the error a little, but the search lowers it more.",
        },
        right="too low",
    ),
    Item(
        "Which pair of fits can you compare by their AIC?",
        {
            "Fits to y and to ln y": "Their SSEs are in different units.",
            "A fit to 50 rows, and one to the 46 with no missing value": (
                "−2 ln L is a sum over the rows, so the rows must be the same."
            ),
            "Fits of y to x₁ and of y to x₂, on the same rows": (
                "Unlike the F test, AIC does not need nested models."
            ),
        },
        right="Fits of y to x₁ and of y to x₂, on the same rows",
    ),
    Item(
        "Ridge can have a smaller mean squared error than least squares. Why does Gauss–Markov "
        "allow that?",
        {
            "Ridge is not linear in y": "At a fixed penalty it is a matrix times y.",
            "The errors are not normal": "The theorem does not need normal errors.",
            "Ridge is biased": "The theorem compares least squares only with unbiased rivals.",
        },
        right="Ridge is biased",
    ),
    Item(
        "Which method can set some slopes to exactly zero while it shrinks the others?",
        {
            "Ridge regression": "A tiny slope's square costs almost nothing, so ridge keeps it.",
            "The lasso": "An absolute value keeps its full cost per unit, right down to zero.",
            "Forward selection": "It leaves predictors out, but fits the rest by least squares.",
        },
        right="The lasso",
    ),
    Item(
        "Stepwise selection keeps 5 of 40 candidates, and each of the 5 has a p-value below 0.05. "
        "What does that show?",
        {
            "All five true slopes are probably not zero": (
                "The five were kept because they looked good, so their p-values are too small."
            ),
            "The other 35 are unrelated to the response": (
                "A useful predictor can be left out by chance, or because a similar one is in."
            ),
            "Little, until the five are tested on new rows": (
                "A search among 40 useless candidates often finds a few such p-values."
            ),
        },
        right="Little, until the five are tested on new rows",
    ),
]


def corrected_error(q: Question) -> None:
    def corrected(X: Array, y: Array, times: int = 2, lost: int | None = None) -> float:
        n, p = X.shape
        sse = np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2)
        return float(sse / n + times * p * sse / (n - (p if lost is None else lost)) / n)

    def draw(rng: np.random.Generator) -> tuple[Array, Array]:
        n = rng.integers(10, 30)
        return np.column_stack([np.ones(n), rng.normal(size=(n, 3))]), rng.normal(size=n)

    q.example([[1, 0], [1, 1], [1, 2]], [0, 3, 0], gives=10)
    q.function(
        draw=draw,
        right=corrected,
        mistakes={
            "Each column counts twice: a factor of 2 is missing.": lambda X, y: corrected(X, y, 1),
            "The estimate of σ² divides SSE by n − p.": lambda X, y: corrected(X, y, lost=0),
            "This is the training error. Add the optimism.": lambda X, y: corrected(X, y, 0),
        },
    )


def changes(q: Question) -> None:
    gain, prices = 200 * np.log(475 / 500), np.array([2, np.log(200)])
    q.has_shape(2)
    q.value(
        gain + 3 * prices,
        {
            "Subtract the smaller model's score from the larger model's.": -gain - 3 * prices,
            "There are three new columns to pay for.": gain + prices,
            "The order is (AIC, BIC).": gain + 3 * prices[::-1],
            "Use natural logarithms.": 200 * np.log10(0.95) + 3 * np.array([2, np.log10(200)]),
        },
        rtol=2e-3,
    )


def small_cp(q: Question) -> None:
    q.is_number()
    q.value(
        6,
        {
            "Use the full model's estimate of σ², and count the intercept in p.": 4,
            "Each column is charged 2, not 1.": 2,
            "Estimate σ² from the full model, by its SSE/(n − p).": 152 / 3 + 8 - 40,
            "Subtract n at the end.": 46,
        },
    )


def error_ratio(q: Question) -> None:
    q.is_number()
    q.value(
        0.36,
        {
            "This is ridge's error. Divide it by that of least squares.": 0.0576,
            "This counts only the variance. Add the squared bias.": 0.1296,
            "The variance of the slope is σ²/n, not σ/n.": 9 / 17,
            "This is upside down: ridge's error goes on top.": 1 / 0.36,
        },
    )


def lasso_slope(q: Question) -> None:
    def slope(sxy: float, sxx: float, penalty: float) -> float:
        return float(np.sign(sxy) * max(abs(sxy) - penalty / 2, 0) / sxx)

    def draw(rng: np.random.Generator) -> tuple[float, float, float]:
        return rng.uniform(-30, 30), rng.uniform(5, 20), rng.uniform(5, 40)

    q.example(30, 10, 20, gives=2)
    q.example(-8, 10, 6, gives=-0.5)
    q.example(-8, 10, 20, gives=0)
    q.example(8, 10, 20, gives=0)
    q.function(
        draw=draw,
        right=slope,
        mistakes={
            "Move Sxy towards 0 by half the penalty.": lambda a, b, c: slope(a, b, 2 * c),
            "This is the ridge slope.": lambda a, b, c: a / (b + c),
            "The slope stops at 0. It does not change sign.": (
                lambda a, b, c: (a - np.sign(a) * c / 2) / b
            ),
        },
    )


def least_loo_with_dc(q: Question) -> None:
    crime = datasets.load("statecrime")
    names = ["poverty", "single", "hs_grad", "white", "urban"]
    models = [" + ".join(("1", *chosen)) for k in range(6) for chosen in combinations(names, k)]

    def loo(terms: str, rows: pd.DataFrame = crime) -> float:
        return cross_validate(lm(f"murder ~ {terms}", rows), "loo").mse

    least = min(map(loo, models))
    q.is_number()
    q.value(
        least,
        {
            "This is the old winner's new score. Search all 32 again.": loo("poverty + single"),
            "This is still for the 50 states.": (
                loo("poverty + single", crime[crime["state"] != "District of Columbia"])
            ),
            "This is the root. Give the mean squared error.": least**0.5,
        },
        rtol=2e-3,
    )


def new_firm_miss(q: Question) -> None:
    fit = lm("invest ~ value + capital", datasets.load("grunfeld"))
    by_firm = cross_validate(fit, "firm")
    q.is_number()
    q.value(
        by_firm.rmse,
        {
            "This is the mean square. Take its root.": by_firm.mse,
            "This leaves out single rows, not firms.": cross_validate(fit, "loo").rmse,
            "This leaves out years, not firms.": cross_validate(fit, "year").rmse,
        },
    )


EXERCISES = [
    corrected_error,
    changes,
    small_cp,
    error_ratio,
    lasso_slope,
    least_loo_with_dc,
    new_firm_miss,
]
