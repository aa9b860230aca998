"""The quiz and the exercises of the refresher on numpy and pandas."""

import numpy as np

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item

QUIZ = [
    Item(
        "y has shape (5,) and fitted has shape (5, 1). What is the shape of y - fitted?",
        {
            "(5,)": "It would be if both had shape (5,). Use fitted.ravel() to get that.",
            "(5, 5)": "Broadcasting pairs every y with every fitted value, and gives no warning.",
            "There is none, because numpy stops with an error": (
                "An axis of length 1 is repeated to fit, so numpy accepts these shapes."
            ),
        },
        right="(5, 5)",
    ),
    Item(
        "A simulation gives exactly the same result in all 1,000 replicates. What is the likely "
        "cause?",
        {
            "The generator is made, with its seed, inside the loop": (
                "Each replicate then starts the same sequence again. Make it once, before the loop."
            ),
            "The generator is made, with its seed, before the loop": (
                "That is the right place. Each replicate then takes the next numbers in turn."
            ),
            "The seed is too small": "A small seed is as good as a large one.",
        },
        right="The generator is made, with its seed, inside the loop",
    ),
    Item(
        "You run penguins.dropna() on a line of its own. What happens to penguins?",
        {
            "It loses its incomplete rows": "The method returns a new data frame.",
            "Its missing values become zero": "dropna removes rows. It never fills them in.",
            "Nothing": "To keep the result, give it a name: complete = penguins.dropna().",
        },
        right="Nothing",
    ),
]


def standardise(q: Question) -> None:
    q.example([1, 3, 5], gives=[-1, 0, 1])
    q.function(
        draw=lambda rng: (rng.normal(5, 2, size=rng.integers(5, 20)),),
        right=lambda x: (x - x.mean()) / x.std(ddof=1),
        mistakes={
            "`np.std` divides by n unless you give it `ddof=1`.": (
                lambda x: (x - x.mean()) / x.std()
            ),
            "This divides by the variance. Use the standard deviation.": (
                lambda x: (x - x.mean()) / x.var(ddof=1)
            ),
            "Division comes before subtraction, so put brackets round `x - np.mean(x)`.": (
                lambda x: x - x.mean() / x.std(ddof=1)
            ),
        },
    )


def mean_above(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, int]:
        x = rng.permutation(12)
        return x, rng.normal(10, 3, size=12), int(rng.integers(2, 9))

    q.example([1, 2, 3, 4, 5], [8, 4, 10, 16, 17], 3, gives=16.5)
    q.function(
        draw=draw,
        right=lambda x, y, cut: y[x > cut].mean(),
        mistakes={
            "This keeps the rows where x equals the cut. Use `>`.": (
                lambda x, y, cut: y[x >= cut].mean()
            ),
            "This is the mean of x. Make the mask from x, but index y with it.": (
                lambda x, y, cut: x[x > cut].mean()
            ),
            "This is the share of rows above the cut. Index y with the mask first.": (
                lambda x, y, cut: np.mean(x > cut)
            ),
        },
    )


def mean_of_largest(q: Question) -> None:
    # By numerical integration, the largest of five N(0, 1) draws has mean 1.163 and sd 0.669.
    q.is_number()
    q.value(
        10 + 2 * 1.163,
        {
            "This is near the mean of all the draws. Take the largest in each replicate.": 10,
            "`rng.normal` takes the standard deviation, 2, and not the variance.": 10 + 4 * 1.163,
            "This is near the mean of the smallest. We want the largest.": 10 - 2 * 1.163,
        },
        se=2 * 0.669 / np.sqrt(2000),
    )


def centre_columns(q: Question) -> None:
    q.example([[1, 10], [2, 20], [6, 30]], gives=[[-2, -10], [-1, 0], [3, 10]])
    q.function(
        draw=lambda rng: (rng.normal(5, 2, size=(rng.integers(5, 9), 3)),),
        right=lambda table: table - table.mean(axis=0),
        mistakes={
            "This subtracts the mean of the whole table. Give `mean` an axis.": (
                lambda table: table - table.mean()
            ),
            "This centres each row. The means of the columns come from `axis=0`.": (
                lambda table: table - table.mean(axis=1, keepdims=True)
            ),
        },
    )


def female_masses(q: Question) -> None:
    penguins = datasets.load("penguins")
    mass, species, sex = penguins["body_mass_g"], penguins["species"], penguins["sex"]
    q.has_shape(3)
    q.value(
        mass[sex == "female"].groupby(species).mean(),
        {
            "These are the means of all the birds. Keep only the females first.": (
                mass.groupby(species).mean()
            ),
            "These are the means of the males.": mass[sex == "male"].groupby(species).mean(),
            'Birds of unknown sex are still in. Use `== "female"`.': (
                mass[sex != "male"].groupby(species).mean()
            ),
        },
    )


EXERCISES = [standardise, mean_above, mean_of_largest, centre_columns, female_masses]
