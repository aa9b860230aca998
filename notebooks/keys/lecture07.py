"""The quiz and the exercises of lecture 07, on the analysis of variance."""

import numpy as np

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.anova import anova, compare
from lmcourse.stats.fit import lm

QUIZ = [
    Item(
        "Two studies have the same group means and the same group sizes. The observations are "
        "more spread out within the groups of the second. Which study has the larger F?",
        {
            "The first": "The numerators are equal, and the first has the smaller denominator.",
            "The second": "More spread within groups enlarges the denominator of F.",
            "Neither: the two are equal": "F depends on the spread within groups, too.",
        },
        right="The first",
    ),
    Item(
        "You add a column of random numbers to a model. Which of these cannot go down?",
        {
            "Adjusted R²": "It falls whenever σ̂² = SSE/(n − p) rises, and n − p is now smaller.",
            "R²": "The full model can always reproduce the reduced model's fit.",
            "The error on a test set": "It usually rises, but by luck it can fall.",
        },
        right="R²",
    ),
    Item(
        "A one-way ANOVA compares 5 groups of 10. Its F has how many degrees of freedom?",
        {
            "5 and 45": "The reduced model keeps the intercept, so only four columns are tested.",
            "4 and 49": "49 belongs to SST. The residuals lose one for each of the five means.",
            "4 and 45": "q = k − 1 columns are tested, and n − p = 50 − 5.",
        },
        right="4 and 45",
    ),
    Item(
        "A one-way ANOVA of five groups rejects its null hypothesis. This is evidence that…",
        {
            "the five means are not all equal": "One group that stands apart is enough.",
            "every mean differs from every other": (
                "Species had F = 344, though Adelies and Chinstraps weigh much the same."
            ),
            "the groups have different variances": "The model assumes one variance. F tests means.",
        },
        right="the five means are not all equal",
    ),
    Item(
        "You change y ~ a + b to y ~ b + a, where a and b are correlated. What changes?",
        {
            "The coefficients and their t tests": "The columns are the same, so the fit is too.",
            "The sums of squares for a and b in the ANOVA table": (
                "Each row is what its term adds to those above it."
            ),
            "R²": "The fitted values are the same, so SSR and SST are too.",
        },
        right="The sums of squares for a and b in the ANOVA table",
    ),
    Item(
        "A model has R² = 0.9 on its training set and R² = −0.2 on a test set. What follows?",
        {
            "There is a mistake, since R² cannot be negative": (
                "That holds only on the rows to which the model was fitted."
            ),
            "It predicts the test set worse than the test set's own mean does": (
                "Its squared prediction errors add up to 1.2 times the test set's SST."
            ),
            "Its slopes have the wrong signs": "R² compares squared errors, and hides signs.",
        },
        right="It predicts the test set worse than the test set's own mean does",
    ),
]


def diet_f(q: Question) -> None:
    q.is_number()
    q.value(
        (18 / 3) / (32 / 20),
        {
            "Divide each sum of squares by its degrees of freedom first.": 18 / 32,
            "Four groups add only three columns to the intercept.": (18 / 4) / (32 / 20),
            "The residuals have n − p degrees of freedom, not n − 1.": (18 / 3) / (32 / 23),
            "The numerator of F uses SSR, not SST.": (50 / 3) / (32 / 20),
        },
    )


def f_from_r2(q: Question) -> None:
    q.example(0.6, 23, 3, gives=15)
    q.function(
        draw=lambda rng: (
            rng.uniform(0.1, 0.9),
            int(rng.integers(20, 60)),
            int(rng.integers(3, 9)),
        ),
        right=lambda r2, n, p: r2 / (1 - r2) * (n - p) / (p - 1),
        mistakes={
            "The intercept is not tested, so the numerator has p − 1 degrees of freedom.": (
                lambda r2, n, p: r2 / (1 - r2) * (n - p) / p
            ),
            "p counts the intercept already, so the residuals have n − p degrees of freedom.": (
                lambda r2, n, p: r2 / (1 - r2) * (n - p - 1) / p
            ),
            "This is SSR/SSE. Divide each by its degrees of freedom.": (
                lambda r2, n, p: r2 / (1 - r2)
            ),
        },
    )


def island_f(q: Question) -> None:
    penguins = datasets.load("penguins")

    def f_of_island(terms: str) -> float:
        return float(anova(lm(f"body_mass_g ~ {terms}", penguins))["statistic"]["island"])

    q.is_number()
    q.value(
        f_of_island("species + island"),
        {
            "This is island alone. Species must be in both models.": f_of_island("island"),
            "Island came first in this table, so species was not yet known.": (
                f_of_island("island + species")
            ),
            "Leave flipper length out of both models.": (
                f_of_island("flipper_length_mm + species + island")
            ),
        },
    )


def two_species_f(q: Question) -> None:
    penguins = datasets.load("penguins")
    two = penguins[penguins["species"] != "Gentoo"]
    f = compare(lm("body_mass_g ~ 1", two), lm("body_mass_g ~ species", two)).statistic
    all_three = lm("body_mass_g ~ species", penguins)
    q.is_number()
    q.value(
        f,
        {
            "This is |T|. F is its square.": f**0.5,
            "The Gentoos are still in.": all_three.glance()["statistic"],
            "This σ̂ comes from all three species. Fit again without the Gentoos.": (
                all_three.tidy()["statistic"]["species[T.Chinstrap]"] ** 2
            ),
        },
    )


def noise_r2(q: Question) -> None:
    q.is_number()
    q.value(
        9 / 29,
        {
            "That is the mean of adjusted R². Plain R² gains from every column.": 0,
            "SST has n − 1 degrees of freedom, not n.": 9 / 30,
            "The intercept counts in the degrees of freedom of neither SSR nor SST.": 10 / 30,
            "SSR has p − 1 degrees of freedom: the intercept does not count.": 10 / 29,
        },
    )


def new_data_r2(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array]:
        y = rng.normal(10, 3, size=int(rng.integers(8, 20)))
        return y, 4 + 0.7 * y + rng.normal(0, 2, size=len(y))

    q.example(np.array([8.0, 13.0, 18.0]), np.array([5.0, 11.0, 17.0]), gives=0.72)
    q.function(
        draw=draw,
        right=lambda y, predicted: 1 - np.mean((y - predicted) ** 2) / np.var(y),
        mistakes={
            "This is SSR/SST, which equals 1 − SSE/SST only on the training set.": (
                lambda y, predicted: np.mean((predicted - np.mean(y)) ** 2) / np.var(y)
            ),
            "The ratio of variances equals 1 − SSE/SST only on the training set.": (
                lambda y, predicted: np.var(predicted) / np.var(y)
            ),
            "A squared correlation does not notice predictions that are all too high.": (
                lambda y, predicted: np.corrcoef(y, predicted)[0, 1] ** 2
            ),
            "This is the share that is left unexplained. Subtract it from 1.": (
                lambda y, predicted: np.mean((y - predicted) ** 2) / np.var(y)
            ),
        },
    )


def clinic_f(q: Question) -> None:
    gums = datasets.load("gums")
    treated = gums[gums["treated"] == 1]
    q.is_number()
    q.value(
        anova(lm("after ~ clinic", treated))["statistic"]["clinic"],
        {
            "The controls are still in. Keep only the rows where treated is 1.": (
                anova(lm("after ~ clinic", gums))["statistic"]["clinic"]
            ),
            "These are the controls. Keep the rows where treated is 1.": (
                anova(lm("after ~ clinic", gums[gums["treated"] == 0]))["statistic"]["clinic"]
            ),
            "The response is after, not before.": (
                anova(lm("before ~ clinic", treated))["statistic"]["clinic"]
            ),
        },
    )


EXERCISES = [diet_f, f_from_r2, island_f, two_species_f, noise_r2, new_data_r2, clinic_f]
