"""The quiz and the exercises of lecture 10, on diagnostics."""

import numpy as np
from scipy.special import stdtr

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import lm, ols

QUIZ = [
    Item(
        "You change one row's y, and nothing else. What stays the same for that row?",
        {
            "Its Cook's distance": "That depends on the residual as well as on the leverage.",
            "Its leverage": "P is built from X alone.",
            "Its residual": "The fitted value follows by only a share h of the change.",
        },
        right="Its leverage",
    ),
    Item(
        "A row has leverage 0.9 and a small residual. What can you conclude?",
        {
            "Little, until you divide by 1 − h": "Its deleted residual is ten times as large.",
            "It agrees with the other rows": "It may have pulled the fit towards itself.",
            "It should be deleted": "Leverage is no fault. A sound row far out adds precision.",
        },
        right="Little, until you divide by 1 − h",
    ),
    Item(
        "Among 1,000 rows, the largest studentised residual is 3.2. This is…",
        {
            "strong evidence of an outlier": "It would be, for a row named before you looked.",
            "proof that the errors are normal": "No single number can show that.",
            "about what normal errors would give": "One or two in 1,000 lie that far from zero.",
        },
        right="about what normal errors would give",
    ),
    Item(
        "In a fit of ln y on x, the slope is 0.7. One more unit of x goes with a y that is…",
        {
            "70% higher": "Reading the slope as a percentage works only for small slopes.",
            "about twice as high": "It is multiplied by exp(0.7) = 2.01.",
            "0.7 higher": "It is ln y that is 0.7 higher.",
        },
        right="about twice as high",
    ),
    Item(
        "All four diagnostic plots look fine. Which fault could still be there?",
        {
            "A missing confounder": "Its effect goes into the slopes, and need leave no pattern.",
            "One row that decides the fit": "That row would stand out on the leverage plot.",
            "Strongly skewed errors": "They would bend the Q–Q plot.",
        },
        right="A missing confounder",
    ),
    Item(
        "The Box–Cox method gives λ = 0.42, with a 95% interval from 0.2 to 0.7. You would use…",
        {
            "the logarithm of y": "That is λ = 0, which is outside the interval.",
            "the square root of y": "That is λ = 0.5, a simple power inside the interval.",
            "y itself": "That is λ = 1, which is outside the interval.",
        },
        right="the square root of y",
    ),
]


def others_predict(q: Question) -> None:
    q.is_number()
    q.value(
        15,
        {
            "This is the deleted residual. Subtract it from y to get the prediction.": 10,
            "Subtract the deleted residual from y. You added it.": 35,
            "Subtract the deleted residual from y = 25, not from the fitted value.": 13,
            "Divide the residual by 1 − h, not by h.": 22.5,
            "Divide the residual by 1 − h itself, with no square root.": 25 - 2 / np.sqrt(0.2),
            "Divide the residual by 1 − h. You multiplied.": 24.6,
        },
    )


def cooks_distances(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array]:
        n, slopes = rng.integers(10, 20), rng.integers(1, 4)
        return np.column_stack([np.ones(n), rng.normal(size=(n, slopes))]), rng.normal(size=n)

    def cook(X: Array, y: Array, residual: str = "std_resid", power: int = 1) -> Array:
        table = ols(X, y).augment()
        h = table["hat"]
        return np.asarray(table[residual] ** 2 / X.shape[1] * h / (1 - h) ** power)

    q.from_scratch()
    q.example([[1], [1], [1]], [0, 0, 3], gives=[0.25, 0.25, 1])
    q.function(
        draw=draw,
        right=cook,
        mistakes={
            "Divide by p, the number of columns.": lambda X, y: cook(X, y) * X.shape[1],
            "One factor of 1 − h is missing: r² has one of its own.": (
                lambda X, y: cook(X, y, power=0)
            ),
            "Use the standardised residual, with the σ̂ of the whole fit.": (
                lambda X, y: cook(X, y, "student_resid")
            ),
            "σ̂² divides SSE by n − p, not by n.": (
                lambda X, y: cook(X, y) * len(y) / (len(y) - X.shape[1])
            ),
        },
    )


def outlier_p_value(q: Question) -> None:
    table = lm("stackloss ~ airflow + watertemp + acidconc", datasets.load("stackloss")).augment()
    t, r = table["student_resid"].abs().max(), table["std_resid"].abs().max()
    q.is_number()
    q.value(
        42 * stdtr(16, -t),
        {
            "This is for a row named in advance. You searched 21.": 2 * stdtr(16, -t),
            "This is one tail. An outlier could lie on either side.": 21 * stdtr(16, -t),
            "The fit without the row has n − p − 1 degrees of freedom.": 42 * stdtr(17, -t),
            "This uses the standardised residual. Take the studentised one.": 42 * stdtr(16, -r),
        },
        rtol=5e-3,
    )


def food_at_1000(q: Question) -> None:
    logs = lm("log(foodexp) ~ log(income)", datasets.load("engel"))
    centre = logs.predict({"income": [1000]})["fit"].iloc[0]
    pair = np.array([centre, centre + logs.sigma2 / 2])
    q.has_shape(2)
    q.value(
        np.exp(pair),
        {
            "These are still logarithms. Turn them into francs with np.exp.": pair,
            "The order is (median, mean), and the mean is the larger.": np.exp(pair[::-1]),
            "Add half of σ̂², not half of σ̂.": np.exp([centre, centre + logs.sigma / 2]),
            "Add only half of σ̂².": np.exp([centre, centre + logs.sigma2]),
        },
    )


def distrust(q: Question) -> None:
    q.is_one_of("abcd")
    q.choice(
        "c",
        {
            "a": "The slope is unbiased whatever the shape of the errors.",
            "b": "With 5,000 rows and little leverage, the slope is very nearly normal.",
            "d": "A large n helps averages. Is every result here about an average?",
        },
    )


def house_dfbetas(q: Question) -> None:
    sales = datasets.load("ames").query(
        "neighbourhood == 'Edwards' and building_type == 'house' and sale_condition == 'normal'"
    )
    sales = sales.assign(age=sales["year_sold"] - sales["year_built"])
    full, rest = (
        lm("log(price) ~ log(living_area) + age", rows) for rows in (sales, sales.drop(index=2737))
    )
    change, se = full.coef.iloc[1] - rest.coef.iloc[1], full.se.iloc[1]
    dfbetas = change / (se * rest.sigma / full.sigma)
    q.is_number()
    q.value(
        dfbetas,
        {
            "This is the change in the coefficient. Divide it by the standard error.": change,
            "Subtract the estimate without the row from the estimate with it.": -dfbetas,
            "In the standard error, use the σ̂ of the fit without the row.": change / se,
            "Take c from the fit to all the rows, and only σ̂ from the fit without the row.": (
                change / rest.se.iloc[1]
            ),
        },
        rtol=5e-3,
    )


EXERCISES = [
    others_predict,
    cooks_distances,
    outlier_p_value,
    food_at_1000,
    distrust,
    house_dfbetas,
]
