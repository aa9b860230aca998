"""The quiz and the exercises of the refresher on linear algebra."""

import numpy as np

from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item

QUIZ = [
    Item(
        "A is 2 × 3 and B is 3 × 4. Which of these is the transpose of AB?",
        {
            "A′B′": "A′ is 3 × 2 and B′ is 4 × 3, so this product does not exist.",
            "B′A′": "Transposing a product reverses its order. The result is 4 × 2.",
            "BA": "B has 4 columns and A has 2 rows, so this product does not exist.",
        },
        right="B′A′",
    ),
    Item(
        "One column of X is a height in metres, and another is the same height in centimetres. "
        "Does X′X have an inverse?",
        {
            "Yes, because X′X is square": "A square matrix also needs independent columns.",
            "Yes, if X has enough rows": "In every row, one column is 100 times the other.",
            "No": "One column is 100 times the other, so X lacks full column rank (Result 2).",
        },
        right="No",
    ),
    Item(
        "A symmetric 2 × 2 matrix A has eigenvalues 5 and −1. Which statement is true?",
        {
            "A is positive semidefinite, because its trace is positive": (
                "Every eigenvalue must be at least zero. A positive sum is not enough."
            ),
            "A has no inverse": "That happens only when an eigenvalue is zero.",
            "v′Av is negative for some vector v": "Take an eigenvector whose eigenvalue is −1.",
        },
        right="v′Av is negative for some vector v",
    ),
]


def product_by_pencil(q: Question) -> None:
    q.has_shape(2, 2)
    q.value(
        [[2, 7], [4, 15]],
        {
            "This is BA. Take the rows from A and the columns from B.": [[3, 4], [10, 14]],
            "This multiplies entry by entry. Each entry of AB is a row of A times a column of B.": (
                [[0, 2], [3, 12]]
            ),
            "This is the transpose of AB. Each inner list should be a row.": [[2, 4], [7, 15]],
        },
    )


def rank_of_groups(q: Question) -> None:
    q.is_number()
    q.value(
        3,
        {
            "There are four columns, but one is a linear combination of the others.": 4,
            "That is the number of rows. The rank cannot exceed the number of columns.": 5,
            "The last column differs within a group, so the group columns cannot make it.": 2,
        },
    )


def coordinates(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        size = rng.integers(3, 6)
        return np.linalg.qr(rng.normal(size=(size, size))).Q, rng.normal(size=size)

    q.example([[0.6, -0.8], [0.8, 0.6]], [5, 10], gives=[11, 2])
    q.function(
        draw=draw,
        right=lambda basis, y: basis.T @ y,
        mistakes={
            "This uses the rows of Q. The basis vectors are its columns.": np.matmul,
            "`*` multiplies entry by entry. The matrix product is `@`.": (
                lambda basis, y: basis.T * y
            ),
        },
    )


def least_value(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[np.ndarray]:
        root = rng.normal(size=(8, rng.integers(2, 5)))
        return (root.T @ root,)

    q.example([[2, 1], [1, 2]], gives=1)
    q.function(
        draw=draw,
        right=lambda a: np.linalg.eigvalsh(a).min(),
        mistakes={
            "This is the largest value. We want the smallest.": (
                lambda a: np.linalg.eigvalsh(a).max()
            ),
            "These are all the eigenvalues. Return only the smallest.": np.linalg.eigvalsh,
            "The diagonal gives v′Av only for a v that lies along one of the usual axes.": (
                lambda a: np.diag(a).min()
            ),
        },
    )


EXERCISES = [product_by_pencil, rank_of_groups, coordinates, least_value]
