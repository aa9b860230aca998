"""The quiz and the exercises of lecture 12, on curves."""

from typing import Any

import numpy as np
from scipy import stats

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import lm

QUIZ = [
    Item(
        "You replace x, x² and x³ by orthogonal polynomials. What changes?",
        {
            "The fitted values": "The columns span the same space, so the projection is the same.",
            "The t test for degree 1": (
                "It now asks what a line adds to a constant, not what x adds to x² and x³."
            ),
            "The t test for degree 3": "In both bases it asks what a cubic adds to a parabola.",
        },
        right="The t test for degree 1",
    ),
    Item(
        "How many columns, with the intercept, has a cubic spline with 5 knots inside the data?",
        {
            "6": "That counts the pieces. The first piece alone needs four columns.",
            "9": "Four for the first cubic, and one for each knot.",
            "24": "That is six unrelated cubics. Smooth joins take away three at each knot.",
        },
        right="9",
    ),
    Item(
        "You fit a line to a truly curved mean. With 100 times the data, over the same range…",
        {
            "bias and variance both shrink": "More data cannot make a line bend.",
            "the variance shrinks and the bias stays": (
                "So the confidence band narrows around the wrong curve, and covers less often."
            ),
            "the bias shrinks and the variance stays": "The variance is pσ²/n, which falls with n.",
        },
        right="the variance shrinks and the bias stays",
    ),
    Item(
        "You fit a quadratic in u = x − x̄. What is the coefficient of u?",
        {
            "The curve's slope at x = 0": "That is the coefficient of x, before centring.",
            "The curve's slope at the mean of x": "The slope is β₁ + 2β₂u, and there u is 0.",
            "The curve's height at the mean of x": "That is the intercept.",
        },
        right="The curve's slope at the mean of x",
    ),
    Item(
        "The model is correct. What does a pointwise 95% confidence band cover in 95% of samples?",
        {
            "The whole true curve": "It covers all of the curve at once less often than that.",
            "The true mean at any one chosen x": "The 95% applies at each x separately.",
            "A new observation": "That needs the wider prediction band.",
        },
        right="The true mean at any one chosen x",
    ),
    Item(
        "A cubic fits a lake's weekly depth better than a line, with p < 0.001. What should you "
        "check first?",
        {
            "Whether neighbouring errors are correlated": (
                "Errors that wander look like a curve, and the F test then rejects far too often."
            ),
            "Whether another basis gives another p-value": "Every basis gives the same F.",
            "Whether the cubic has the higher R²": "It must: the line is nested in it.",
        },
        right="Whether neighbouring errors are correlated",
    ),
]


def _coefficients(y: Array, *columns: Any) -> Array:
    X = np.column_stack([np.ones(len(y)), *columns])
    return np.asarray(np.linalg.lstsq(X, y)[0], dtype=float)


def broken_line(q: Question) -> None:
    def slope_and_change(x: Array, y: Array, knot: float) -> Array:
        return _coefficients(y, x, np.maximum(x - knot, 0))[1:]

    q.example([0, 1, 2, 3, 4], [0, 1, 2, 5, 8], 2, gives=(1, 3))
    q.function(
        draw=lambda rng: (np.linspace(0, 10, 25), rng.normal(size=25), rng.uniform(3, 7)),
        right=lambda x, y, knot: np.cumsum(slope_and_change(x, y, knot)),
        mistakes={
            "The second number is the change in slope. Add the first to it.": slope_and_change,
            "These are two separate lines, which need not meet at the knot.": lambda x, y, knot: [
                _coefficients(y[side], x[side])[1] for side in (x <= knot, x > knot)
            ],
            "The new column must be zero at the knot: use x − knot beyond it, not x.": (
                lambda x, y, knot: np.cumsum(_coefficients(y, x, x * (x > knot))[1:])
            ),
        },
    )


def f_for_bend(q: Question) -> None:
    q.is_number()
    q.value(
        (20 / 2) / (36 / 20),
        {
            "Divide the fall in SSE by the number of columns tested.": 20 / (36 / 20),
            "The estimate of σ² comes from the big model, the cubic.": (20 / 2) / (56 / 22),
            "The cubic has four columns: count the intercept.": (20 / 2) / (36 / 21),
            "This compares the cubic with a constant, not with a line.": (164 / 3) / (36 / 20),
        },
    )


def expected_error(q: Question) -> None:
    def bias2(X: Array, mu: Array) -> float:
        return float(np.mean((X @ np.linalg.lstsq(X, mu)[0] - mu) ** 2))

    def draw(rng: np.random.Generator) -> tuple[Array, Array, float]:
        x = rng.uniform(-2, 2, size=rng.integers(10, 30))
        X = np.vander(x, int(rng.integers(2, 5)), increasing=True)
        return X, np.exp(x), rng.uniform(1.5, 3)

    q.example([[1, 0], [1, 1], [1, 2]], [0, 3, 0], 3, gives=8)
    q.function(
        draw=draw,
        right=lambda X, mu, sigma: bias2(X, mu) + X.shape[1] * sigma**2 / len(X),
        mistakes={
            "The variance has σ², not σ.": (
                lambda X, mu, sigma: bias2(X, mu) + X.shape[1] * sigma / len(X)
            ),
            "Average the squared biases over the rows: this sums them.": (
                lambda X, mu, sigma: len(X) * bias2(X, mu) + X.shape[1] * sigma**2 / len(X)
            ),
            "σ² is the variance of one observation. The fit's is p/n times that.": (
                lambda X, mu, sigma: bias2(X, mu) + sigma**2
            ),
        },
    )


def peak_income(q: Question) -> None:
    engel = datasets.load("engel")
    b0, b1, b2 = lm("foodexp ~ income + I(income**2)", engel).coef
    peak = -b1 / (2 * b2)
    _, g1, g2 = lm("foodexp ~ poly(income, 2)", engel).coef
    q.is_number()
    q.value(
        peak,
        {
            "The derivative of x² is 2x: a factor of 2 is missing.": 2 * peak,
            "Check the sign when you solve for x.": -peak,
            "This is the height of the peak. Give the income there.": b0 + b1 * peak / 2,
            "These are the coefficients of `poly`, not those of x and x².": -g1 / (2 * g2),
        },
    )


def forecast_2020(q: Question) -> None:
    weeks = datasets.load("co2").dropna()
    waves = "sin(2*pi*year) + cos(2*pi*year) + sin(4*pi*year) + cos(4*pi*year)"
    seasonal = lm(f"co2 ~ year + {waves}", weeks)
    weeks["co2"] -= seasonal.X.iloc[:, 2:] @ seasonal.coef.iloc[2:]
    yearly = weeks.groupby(weeks["date"].dt.year)[["year", "co2"]].mean()

    def forecast(terms: str, year: float = 2020.5) -> float:
        return float(lm(f"co2 ~ {terms}", yearly).predict({"year": [year]})["fit"].iloc[0])

    natural = "ns(year, knots=[1970, 1980, 1990])"
    q.is_number()
    q.value(
        forecast(natural),
        {
            "This is the start of 2020. Its middle is 2020.5.": forecast(natural, 2020),
            "This is the `bs` spline, whose last cubic carries on. Use the natural one.": (
                forecast("bs(year, knots=[1970, 1980, 1990])")
            ),
        },
        rtol=5e-4,
    )


def band_half_width(q: Question) -> None:
    def h0(X: Array, x0: Array) -> float:
        return float(x0 @ np.linalg.solve(X.T @ X, x0))

    def t_star(X: Array) -> float:
        return float(stats.t.ppf(0.975, X.shape[0] - X.shape[1]))

    def draw(rng: np.random.Generator) -> tuple[Array, float, Array]:
        x = rng.uniform(-2, 2, size=rng.integers(9, 15))
        rows = np.vander(x, int(rng.integers(3, 5)), increasing=True)
        return rows[1:], rng.uniform(1.5, 3), rows[0]

    q.function(
        draw=draw,
        right=lambda X, sigma_hat, x0: t_star(X) * sigma_hat * h0(X, x0) ** 0.5,
        mistakes={
            "This is for a new observation. For the mean response, use h₀ and not 1 + h₀.": (
                lambda X, sigma_hat, x0: t_star(X) * sigma_hat * (1 + h0(X, x0)) ** 0.5
            ),
            "Take the square root of h₀.": (
                lambda X, sigma_hat, x0: t_star(X) * sigma_hat * h0(X, x0)
            ),
            "This is the standard error. Multiply it by t*.": (
                lambda X, sigma_hat, x0: sigma_hat * h0(X, x0) ** 0.5
            ),
            "The degrees of freedom are n − p. They are n − 2 only for a line.": (
                lambda X, sigma_hat, x0: t_star(X[:, :2]) * sigma_hat * h0(X, x0) ** 0.5
            ),
        },
    )


EXERCISES = [broken_line, f_for_bend, expected_error, peak_income, forecast_2020, band_half_width]
