"""The quiz and the exercises of lecture 01, on the model."""

import numpy as np
from scipy.special import ndtr

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats.line import fit_line

QUIZ = [
    Item(
        "Is y = β₀ + β₁ sin x + β₂ cos x + ε a linear model?",
        {
            "Yes": "The curve is a wave, but each β multiplies a column that you can compute.",
            "No": "The curve may bend in x. Ask whether each β multiplies a known number.",
        },
        right="Yes",
    ),
    Item(
        "Is y = β₀ + β₁ sin(β₂x) + ε a linear model?",
        {
            "Yes": "Try to compute the column sin(β₂x) without knowing β₂.",
            "No": "β₂ is inside the sine, so that column cannot be computed before the fit.",
        },
        right="No",
    ),
    Item(
        "Is y = β₁(x₁ − x₂) + (β₁ + β₂)x₁x₂ + ε a linear model?",
        {
            "Yes": "Collecting the terms gives β₁(x₁ − x₂ + x₁x₂) + β₂x₁x₂.",
            "No": "A coefficient may appear twice. Multiply out, and collect the terms in each β.",
        },
        right="Yes",
    ),
    Item(
        "With fixed x's and β₁ ≠ 0, which of these is the same for every observation?",
        {
            "The mean of y": "That is β₀ + β₁x, which moves with x.",
            "The variance of y": "Adding a constant to ε moves its mean, and leaves σ² alone.",
            "The error ε": "The errors share a mean and a variance, but each is its own draw.",
        },
        right="The variance of y",
    ),
    Item(
        "A curve passes through every point of some noisy data. What does that show?",
        {
            "It will predict new data well": "It has followed errors that will not be repeated.",
            "σ is zero": "A flexible enough curve does this however large σ is.",
            "Only that it is flexible": "To judge its predictions, you need test data.",
        },
        right="Only that it is flexible",
    ),
    Item(
        "In y = β₀ + β₁x + ε, with fixed x, which quantity is both random and never observed?",
        {
            "The slope β₁": "We never observe it, but it is a fixed number.",
            "The response y": "It is random, but we do observe it.",
            "The error ε": "To compute it we would need the true line, which we do not know.",
        },
        right="The error ε",
    ),
    Item(
        "Errors are uncorrelated, with mean zero and constant variance. Must they be normal?",
        {
            "Yes": "Skewed and heavy-tailed errors can obey all three assumptions too.",
            "No": "The three assumptions concern only means, variances and covariances.",
        },
        right="No",
    ),
]


def difference(q: Question) -> None:
    q.has_shape(2)
    q.value(
        (1000, 400 * 2**0.5),
        {
            "The mean is right. Add the variances, not the standard deviations.": (1000, 800),
            "The mean is right, but the variances of a difference add: errors do not cancel.": (
                1000,
                0,
            ),
            "The mean is right, but each of the two birds has an error of its own.": (1000, 400),
            "The second number is the variance. Take its square root.": (1000, 320_000),
            "Subtract the other way round: longer minus shorter.": (-1000, 400 * 2**0.5),
        },
    )


def chance_of_upset(q: Question) -> None:
    q.is_number()
    q.value(
        ndtr(-1000 / (400 * 2**0.5)),
        {
            "This is the chance that the other bird is heavier.": ndtr(1000 / (400 * 2**0.5)),
            "This uses σ. The difference contains two errors.": ndtr(-1000 / 400),
            "This adds the standard deviations. Add the variances.": ndtr(-1000 / 800),
        },
        atol=5e-4,
    )


def signal_share(q: Question) -> None:
    q.example([0, 0, 1, 1], 4, 3, gives=4 / 13)
    q.function(
        draw=lambda rng: (rng.normal(size=rng.integers(5, 20)), *rng.uniform(1.5, 4, size=2)),
        right=lambda x, slope, sigma: slope**2 * np.var(x) / (slope**2 * np.var(x) + sigma**2),
        mistakes={
            "Multiplying x by the slope multiplies its variance by the slope squared.": (
                lambda x, slope, sigma: slope * np.var(x) / (slope * np.var(x) + sigma**2)
            ),
            "sigma is a standard deviation. The noise variance is its square.": (
                lambda x, slope, sigma: slope**2 * np.var(x) / (slope**2 * np.var(x) + sigma)
            ),
            "This is signal over noise. A share divides by their total.": (
                lambda x, slope, sigma: slope**2 * np.var(x) / sigma**2
            ),
        },
    )


def columns(q: Question) -> None:
    q.example(3, 2, gives=(7, 2))
    q.function(
        draw=lambda rng: tuple(rng.uniform(1, 5, size=2)),
        right=lambda x1, x2: (x1 + x2**2, 2 * x1 - x2**2),
        mistakes={
            "These multiply the brackets. Collect what multiplies β₁ alone, and β₂ alone.": (
                lambda x1, x2: (x1, x2**2)
            ),
            "Check the sign with which β₂ enters the second bracket.": (
                lambda x1, x2: (x1 + x2**2, 2 * x1 + x2**2)
            ),
            "The column of β₁ comes first.": lambda x1, x2: (2 * x1 - x2**2, x1 + x2**2),
        },
    )


def bill_miss(q: Question) -> None:
    birds = datasets.load("penguins").dropna(subset="body_mass_g")
    past, future = birds["year"] < 2009, birds["year"] == 2009

    def miss(column: str, fitted_to: object, judged_on: object) -> float:
        x, y = birds[column].to_numpy(), birds["body_mass_g"].to_numpy()
        old, new = np.asarray(fitted_to), np.asarray(judged_on)
        return float(np.sqrt(np.mean((y[new] - fit_line(x[old], y[old]).predict(x[new])) ** 2)))

    q.is_number()
    q.value(
        miss("bill_length_mm", past, future),
        {
            "This judges the line on the birds that it was fitted to.": (
                miss("bill_length_mm", past, past)
            ),
            "This fits the line to the birds of 2009. It must not see them.": (
                miss("bill_length_mm", future, future)
            ),
            "This is the mean squared error. Take its square root.": (
                miss("bill_length_mm", past, future) ** 2
            ),
            "This is the test RMSE for the flipper. Use the length of the bill.": (
                miss("flipper_length_mm", past, future)
            ),
        },
    )


EXERCISES = [difference, chance_of_upset, signal_share, columns, bill_miss]
