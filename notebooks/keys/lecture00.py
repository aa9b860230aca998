"""The warm-up on the start page."""

import numpy as np

from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item

QUIZ = [
    Item(
        "U and V are uncorrelated, and each has variance 1. What is Var(2U − V)?",
        {
            "1": "Constant factors are squared: 2U has variance 4 and −V has 1.",
            "3": "The minus sign is squared too: subtracting noise still adds variance.",
            "5": "Var(2U − V) = 2² Var U + (−1)² Var V.",
        },
        right="5",
    ),
    Item(
        "You take four times as many independent observations. "
        "The standard deviation of their mean…",
        {
            "halves": "The standard deviation of the mean is σ/√n, and the square root of 4 is 2.",
            "falls to a quarter": "That is the variance of the mean, σ²/n. Take its square root.",
            "stays the same": "That is true of σ, the spread of one observation.",
        },
        right="halves",
    ),
    Item(
        "A test gives p = 0.03. What has probability 0.03?",
        {
            "That the null hypothesis is true": "A p-value is computed by assuming that it is.",
            "A result at least this extreme, if the null hypothesis is true": (
                "A p-value is a probability about data, computed as if the hypothesis were true."
            ),
            "That a repeat would not be significant": "That depends on the unknown true effect.",
        },
        right="A result at least this extreme, if the null hypothesis is true",
    ),
    Item(
        "X has 10 rows and 3 columns, and X′ is its transpose. What size is X′X?",
        {
            "10 × 10": "That is XX′.",
            "10 × 3": "A product has the rows of its first factor and the columns of its second.",
            "3 × 3": "It holds the dot product of each pair of columns of X.",
        },
        right="3 × 3",
    ),
]


def spread(q: Question) -> None:
    q.example([1, 2, 6], gives=14)
    q.function(
        draw=lambda rng: (rng.normal(5, 2, size=rng.integers(5, 20)),),
        right=lambda x: np.sum((x - x.mean()) ** 2),
        mistakes={
            "This is the sum of squares of x itself. Take off the mean first.": lambda x: x @ x,
            "This is the mean of the squared deviations. We want their sum.": np.var,
            "This is the sample variance. Leave out the division by n − 1.": (
                lambda x: np.var(x, ddof=1)
            ),
        },
    )


EXERCISES = [spread]
