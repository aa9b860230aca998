"""The quiz and the exercises of lecture 08, on a missing predictor."""

import numpy as np

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import lm
from lmcourse.stats.line import fit_line

QUIZ = [
    Item(
        "You fit y on x alone. A missing predictor lowers y, and is negatively correlated with x. "
        "The slope of x is…",
        {
            "too low on average": "The bias is a product, and both of its factors are negative.",
            "too high on average": "High x goes with little of the thing that lowers y.",
            "unbiased, but noisier": "That needs a missing predictor uncorrelated with x.",
        },
        right="too high on average",
    ),
    Item(
        "A confounder is missing, and you collect 100 times as much data. Your 95% interval…",
        {
            "covers the true coefficient more often": "There is no n in the bias formula.",
            "covers it 95% of the time, as always": "That promise needs an unbiased estimate.",
            "covers it less often": "It gets shorter, around the wrong number.",
        },
        right="covers it less often",
    ),
    Item(
        "All patients were measured in May, and all controls in June. What removes a batch effect?",
        {
            "Adding the month to the model": "Its column repeats the patient column.",
            "Measuring more genes": "Every gene has the same two columns, and the same problem.",
            "Measuring again, with both groups in each batch": "Only a new design separates them.",
        },
        right="Measuring again, with both groups in each batch",
    ),
    Item(
        "Adding z raises R² and changes the slope of x. So the new slope is…",
        {
            "nearer to the effect of x": "A collider also raises R², and it brings bias in.",
            "further from the effect of x": "A confounder also raises R², and belongs in the fit.",
            "the answer to another question": (
                "It compares cases with equal z. Whether you want that depends on what causes what."
            ),
        },
        right="the answer to another question",
    ),
    Item(
        "You fit y on x₁ and x₂, and leave out z, which affects y. Which fact is enough to show "
        "that this does not bias the slope of x₁?",
        {
            "z is uncorrelated with x₁": "Among rows with the same x₂, z may still vary with x₁.",
            "z is uncorrelated with both x₁ and x₂": "Both of its auxiliary slopes are then zero.",
            "The residual plot shows no pattern": "A biased fit can have perfect residuals.",
        },
        right="z is uncorrelated with both x₁ and x₂",
    ),
]


def slope_bias(q: Question) -> None:
    q.example(2, 0.7, 1, 1, gives=1.4)
    q.function(
        draw=lambda rng: (rng.normal(0, 3), rng.uniform(-0.9, 0.9), *rng.uniform(0.5, 5, size=2)),
        right=lambda beta2, rho, sd1, sd2: beta2 * rho * sd2 / sd1,
        mistakes={
            "β₂ρ is the bias only when the two predictors have the same spread.": (
                lambda beta2, rho, sd1, sd2: beta2 * rho
            ),
            "The standard deviations are upside down: δ is in x₂ per unit of x₁.": (
                lambda beta2, rho, sd1, sd2: beta2 * rho * sd1 / sd2
            ),
            "Use the ratio of standard deviations, not of variances.": (
                lambda beta2, rho, sd1, sd2: beta2 * rho * (sd2 / sd1) ** 2
            ),
        },
    )


def short_sigma(q: Question) -> None:
    q.is_number()
    q.value(
        np.sqrt(4 + 9 * 0.75),
        {
            "This is the variance. Take its square root.": 4 + 9 * 0.75,
            "Only the part of x₂ that x₁ cannot predict joins the error.": np.sqrt(13),
            "The share of x₂'s variance that is left is 1 − ρ², not 1 − ρ.": np.sqrt(8.5),
            "Add variances, not standard deviations.": 2 + 3 * np.sqrt(0.75),
        },
    )


def adjusted_slope(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, ...]:
        return tuple(rng.normal(1, 1, size=(3, rng.integers(10, 30))).cumsum(axis=0))

    def rest(values: Array, other: Array) -> Array:
        return np.asarray(fit_line(other, values).residuals)

    q.example([0, 1, 1, 2], [0, 0, 1, 1], [0, 2, 5, 7], gives=2)
    q.function(
        draw=draw,
        right=lambda x1, x2, y: fit_line(rest(x1, x2), y).slope,
        mistakes={
            "This is the short slope. First find the residuals of x₁ on x₂.": (
                lambda x1, x2, y: fit_line(x1, y).slope
            ),
            "You used the residuals of y only. You need the residuals of x₁ on x₂ too.": (
                lambda x1, x2, y: fit_line(x1, rest(y, x2)).slope
            ),
            "This is the coefficient of x₂. Swap the roles of the two predictors.": (
                lambda x1, x2, y: fit_line(rest(x2, x1), y).slope
            ),
        },
    )


def poverty_slopes(q: Question) -> None:
    crime = datasets.load("statecrime")
    states = crime[crime["state"] != "District of Columbia"]
    formulas = ["violent ~ poverty", "violent ~ poverty + urban"]
    short, long = (lm(formula, states).coef for formula in formulas)
    q.has_shape(2)
    q.value(
        (short["poverty"], long["poverty"]),
        {
            "The order is (without urban, with urban).": (long["poverty"], short["poverty"]),
            "The second number is the slope of urban. Take that of poverty.": (
                short["poverty"],
                long["urban"],
            ),
            "These include the District of Columbia. Use `states`.": [
                lm(formula, crime).coef["poverty"] for formula in formulas
            ],
        },
        rtol=3e-3,  # admits the rounded answer in the solution
    )


def adjust_for(q: Question) -> None:
    q.is_one_of("abcd")
    q.choice(
        "b",
        {
            "a": "Tutoring may work through homework. That is a mediator: it hides some effect.",
            "c": "The prize depends on the mark, and on tutoring too. That is a collider.",
            "d": "Two of the three come after the tutoring, and can be changed by it.",
        },
    )


def expected_slopes(q: Question) -> None:
    q.has_shape(2)
    q.value(
        (3 + 4 * -0.25, 2 + 4 * 0.5),
        {
            "Zero correlation with x₁ does not protect its slope. Use the auxiliary fit.": (3, 4),
            "These are the true slopes. Add the bias to each.": (3, 2),
            "These are the biases. Add the true slopes.": (-1, 2),
            "Multiply each auxiliary slope by the coefficient of z.": (2.75, 2.5),
            "Add each bias to its true slope. Do not subtract it.": (4, 0),
        },
    )


EXERCISES = [slope_bias, short_sigma, adjusted_slope, poverty_slopes, adjust_for, expected_slopes]
