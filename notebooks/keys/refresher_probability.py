"""The quiz and the exercises of the refresher on probability."""

import numpy as np
from scipy import stats

from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item

QUIZ = [
    Item(
        "Which of these is enough to make U and V independent?",
        {
            "They are uncorrelated": "Section 1 has an uncorrelated pair in which V = U².",
            "They are uncorrelated, and each is normal": (
                "The pair with a random sign in section 6 is like this, and is not independent."
            ),
            "They are uncorrelated, and jointly normal": "This is Result 10, in section 6.",
        },
        right="They are uncorrelated, and jointly normal",
    ),
    Item(
        "You draw more and more independent values from a skewed distribution with a finite "
        "variance. What becomes close to normal?",
        {
            "The histogram of the values": (
                "That comes closer to the skewed distribution from which they were drawn."
            ),
            "The distribution of their mean": "This is the central limit theorem, in section 5.",
            "Nothing, because the values are not normal": (
                "The central limit theorem does not need normal values. See section 5."
            ),
        },
        right="The distribution of their mean",
    ),
    Item(
        "A 95% confidence interval for a mean μ is 4 to 18. What does the 95% describe?",
        {
            "The share of observations that lie between 4 and 18": (
                "The interval is about the mean. Single observations vary more than a mean does."
            ),
            "The share of samples whose interval would contain μ": (
                "The interval changes from sample to sample, while μ stays fixed."
            ),
            "The share of samples whose mean would lie between 4 and 18": (
                "Sample means are centred on μ, which need not be the centre of this interval."
            ),
        },
        right="The share of samples whose interval would contain μ",
    ),
]


def variance_of_combination(q: Question) -> None:
    q.is_number()
    q.value(
        48,
        {
            "This leaves out the covariance term, 2ab Cov(U, V).": 72,
            "Check the sign of the covariance term: b is −2, so 2ab is negative.": 96,
            "The covariance term is 2ab Cov(U, V). Did you leave out the 2?": 60,
            "The whole of b = −2 is squared, so Var(V) is multiplied by +4.": -24,
            "Adding the constant 5 does not change a variance.": 53,
            "This is the standard deviation. We want its square.": np.sqrt(48),
        },
    )


def chebyshev_n(q: Question) -> None:
    q.is_number()
    q.value(
        720,
        {
            "The bound uses the variance, which is the square of the standard deviation.": 240,
            "The distance 0.5 is squared in the bound.": 360,
            "The bound is on the chance of being too far away, which is 0.05.": 38,
        },
    )


def combination_covariance(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        size = rng.integers(2, 5)
        root = rng.normal(size=(size, size))
        return rng.normal(size=(size, size)), root @ root.T

    q.example([[1, 1], [1, -1]], [[4, 1], [1, 2]], gives=[[8, 2], [2, 4]])
    q.example([[1, 2, 0]], [[1, 0, 0], [0, 1, 0], [0, 0, 1]], gives=[[5]])
    q.function(
        draw=draw,
        right=lambda a, sigma: a @ sigma @ a.T,
        mistakes={
            "The transpose belongs on the right.": lambda a, sigma: a.T @ sigma @ a,
            "The A on the right must be transposed.": lambda a, sigma: a @ sigma @ a,
            "A is needed on both sides, as a constant is squared in a variance.": (
                lambda a, sigma: a @ sigma
            ),
            "`*` multiplies entry by entry. The matrix product is `@`.": (
                lambda a, sigma: a * sigma * a.T
            ),
        },
    )


def mean_interval(q: Question) -> None:
    def interval(y: np.ndarray, multiplier: float, ddof: int = 1) -> tuple[float, float]:
        margin = multiplier * np.std(y, ddof=ddof) / np.sqrt(len(y))
        return y.mean() - margin, y.mean() + margin

    def t_star(y: np.ndarray) -> float:
        return float(stats.t.ppf(0.975, len(y) - 1))

    q.example([8, 4, 10, 16, 17], gives=(4.199, 17.801), atol=1e-3)
    q.function(
        draw=lambda rng: (rng.normal(10, 3, size=rng.integers(4, 12)),),
        right=lambda y: interval(y, t_star(y)),
        mistakes={
            "Give the lower end first.": lambda y: interval(y, -t_star(y)),
            "`np.std` divides by n unless you give it `ddof=1`.": (
                lambda y: interval(y, t_star(y), ddof=0)
            ),
            "This uses the normal quantile. As σ is estimated, use t(n − 1).": (
                lambda y: interval(y, float(stats.norm.ppf(0.975)))
            ),
            "This uses 1.96, from the normal distribution. As σ is estimated, use t(n − 1).": (
                lambda y: interval(y, 1.96)
            ),
            "Each tail holds 2.5%, so you need the 0.975 quantile.": (
                lambda y: interval(y, float(stats.t.ppf(0.95, len(y) - 1)))
            ),
            "The degrees of freedom are n − 1.": (
                lambda y: interval(y, float(stats.t.ppf(0.975, len(y))))
            ),
            "The standard error is s divided by the square root of n.": (
                lambda y: interval(y, t_star(y) * np.sqrt(len(y)))
            ),
        },
    )


EXERCISES = [variance_of_combination, chebyshev_n, combination_covariance, mean_interval]
