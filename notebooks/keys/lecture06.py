"""The quiz and the exercises of lecture 06, on what least squares promises."""

import numpy as np

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.diagnostics import vif
from lmcourse.stats.fit import ols

QUIZ = [
    Item(
        "Which of these needs normal errors?",
        {
            "The estimates are unbiased": "That needs only errors of mean zero.",
            "The Gauss–Markov theorem": "Its proof uses only means and covariances.",
            "The t intervals are exact at every n": "Otherwise they are at best approximate.",
        },
        right="The t intervals are exact at every n",
    ),
    Item(
        "The errors are uncorrelated, with equal variances. A friend's unbiased estimator has a "
        "smaller variance than least squares. What follows?",
        {
            "It is not linear, and the errors are not independent normal": (
                "Gauss–Markov rules out a linear winner, and normal errors rule out any."
            ),
            "Your friend has made a mistake": "With heavy tails, a median of slopes can win.",
            "The predictors are collinear": "Gauss–Markov holds for any X of full rank.",
        },
        right="It is not linear, and the errors are not independent normal",
    ),
    Item(
        "Two predictors have correlation 0.95, and both are in the model. Their slopes are…",
        {
            "biased towards zero": "The proof of no bias holds for any X of full rank.",
            "unbiased, and negatively correlated": (
                "When one estimate is too high, the other tends to be too low."
            ),
            "unbiased, and positively correlated": "The slopes' correlation is −r.",
        },
        right="unbiased, and negatively correlated",
    ),
    Item(
        "A predictor has a VIF of 9. Compared with an uncorrelated design, its interval is…",
        {
            "9 times as wide": "That is the variance. The width grows by its square root.",
            "3 times as wide": "The standard error grows by the square root of the VIF.",
            "as wide, but covers less often": "It widens, and so keeps its coverage.",
        },
        right="3 times as wide",
    ),
    Item(
        "A balanced experiment grows without limit. Which interval keeps a width well above zero?",
        {
            "The confidence interval for a slope": "The slope's variance, 4σ²/n, tends to zero.",
            "The confidence interval for a mean response": "x₀′(X′X)⁻¹x₀ tends to zero.",
            "The prediction interval for a new response": (
                "The new response has its own error, of variance σ², however well we know β."
            ),
        },
        right="The prediction interval for a new response",
    ),
    Item(
        "The errors are skewed. In which study is the treatment's estimate furthest from normal?",
        {
            "20 treated and 20 untreated": "With equal groups the two skews cancel exactly.",
            "2 treated and 998 untreated": (
                "Two errors supply nearly all of the variance, and each has leverage 1/2."
            ),
            "100 treated and 900 untreated": "Even the smaller group averages 100 errors.",
        },
        right="2 treated and 998 untreated",
    ),
]


def standard_errors(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array]:
        n = rng.integers(10, 20)
        X = np.column_stack([np.ones(n), rng.normal(1, 1, size=(n, rng.integers(2, 5)))])
        return X, rng.normal(0, 3, n)

    def right(X: Array, y: Array) -> Array:
        return np.asarray(ols(X, y).se)

    q.function(
        draw=draw,
        right=right,
        mistakes={
            "These are variances. Take their square roots.": lambda X, y: right(X, y) ** 2,
            "This divides SSE by n. Divide by n − p.": (
                lambda X, y: right(X, y) * np.sqrt(1 - X.shape[1] / len(y))
            ),
            "n − 2 is for a line. Divide SSE by n − p.": (
                lambda X, y: right(X, y) * np.sqrt((len(y) - X.shape[1]) / (len(y) - 2))
            ),
            "This inverts only the diagonal of X′X. Invert the whole matrix first.": (
                lambda X, y: ols(X, y).sigma / np.linalg.norm(X, axis=0)
            ),
            "This leaves out σ̂.": lambda X, y: right(X, y) / ols(X, y).sigma,
        },
    )


def sum_and_difference(q: Question) -> None:
    variances = np.array([0.05, 0.95])
    q.has_shape(2)
    q.value(
        np.sqrt(variances),
        {
            "These are variances. Take their square roots.": variances,
            "Check the order, and the sign of the covariance.": np.sqrt(variances[::-1]),
            "This leaves out the covariance.": np.sqrt([0.5, 0.5]),
            "The covariance enters twice, once from each side of the diagonal.": (
                np.sqrt([0.275, 0.725])
            ),
        },
        rtol=0.003,
    )


def vif_of_pop(q: Question) -> None:
    longley = datasets.load("longley")

    def beside(*others: str) -> float:
        return float(vif(ols(longley[["pop", *others]], longley["totemp"]))["pop"])

    right = beside("gnp", "year")
    q.is_number()
    q.value(
        right,
        {
            "Regress pop on year as well as on gnp.": beside("gnp"),
            "Regress pop on gnp as well as on year.": beside("year"),
            "This is R². The VIF is 1 / (1 − R²).": 1 - 1 / right,
            "This is the factor for the standard error. The VIF is its square.": np.sqrt(right),
        },
    )


def rows_needed(q: Question) -> None:
    q.is_number()
    q.value(
        278,
        {
            "That would do for uncorrelated predictors. Multiply by the VIF.": 100,
            "The VIF is 1 / (1 − r²), not 1 / (1 − r).": 500,
            "The rows grow with the VIF itself, not with its square root.": 167,
            "S₁₁ is n times the variance of the predictor, which is 4².": 1111,
        },
        rtol=0,
        atol=1,
    )


def variance_ratio(q: Question) -> None:
    def right(x: Array) -> float:
        return float(np.mean(x**2) / np.mean(x) ** 2)

    q.function(
        draw=lambda rng: (rng.uniform(0.5, 5, rng.integers(5, 20)),),
        right=right,
        mistakes={
            "This is upside down: the rival's variance goes on top.": lambda x: 1 / right(x),
            "This compares standard deviations. Square it.": lambda x: np.sqrt(right(x)),
            "σ²/Sxx is for a line with an intercept. Here least squares has σ²/Σx².": (
                lambda x: right(x) - 1
            ),
            "The rival has n equal weights. Add up all n squares.": lambda x: right(x) / len(x),
        },
    )


def se_at_new_row(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, float, Array]:
        n = rng.integers(10, 20)
        rows = np.column_stack([np.ones(n), rng.normal(1, 1, size=(n, rng.integers(2, 5)))])
        return rows[1:], rng.uniform(2, 5), rows[0]

    def h0(X: Array, x0: Array) -> float:
        return float(x0 @ np.linalg.solve(X.T @ X, x0))

    def right(X: Array, sigma: float, x0: Array) -> Array:
        return np.asarray(sigma * np.sqrt([h0(X, x0), 1 + h0(X, x0)]))

    q.function(
        draw=draw,
        right=right,
        mistakes={
            "These are variances. Take their square roots.": (
                lambda X, sigma, x0: right(X, sigma, x0) ** 2
            ),
            "Give the one for the mean response first.": (
                lambda X, sigma, x0: right(X, sigma, x0)[::-1]
            ),
            "Variances add, but standard deviations do not. The 1 goes under the root.": (
                lambda X, sigma, x0: sigma * (np.sqrt(h0(X, x0)) + np.array([0, 1]))
            ),
            "1 − h is for the residual of a row in the fit. A new row has 1 + h₀.": (
                lambda X, sigma, x0: sigma * np.sqrt([h0(X, x0), abs(1 - h0(X, x0))])
            ),
            "This leaves out σ̂.": lambda X, sigma, x0: right(X, 1, x0),
        },
    )


EXERCISES = [
    standard_errors,
    sum_and_difference,
    vif_of_pop,
    rows_needed,
    variance_ratio,
    se_at_new_row,
]
