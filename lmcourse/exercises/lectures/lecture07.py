"""The quiz and the exercises of lecture 07, on the analysis of variance."""

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats.anova import anova, compare
from lmcourse.stats.fit import lm

QUIZ = [
    Item(
        "You add a column of random numbers to a model. Which of these cannot go down?",
        {
            "Adjusted R²": "It falls whenever σ̂² rises, and SSE now has a smaller divisor.",
            "R²": "The bigger model can always copy the smaller one's fit.",
            "The error on a test set": "It usually rises, but by luck it can fall.",
        },
        right="R²",
    ),
    Item(
        "A one-way ANOVA compares 5 groups of 10. Its F has how many degrees of freedom?",
        {
            "5 and 45": "The small model keeps the intercept, so only four columns are tested.",
            "4 and 49": "49 belongs to SST. The residuals lose one for each of the five means.",
            "4 and 45": "q = k − 1 columns are tested, and n − p = 50 − 5.",
        },
        right="4 and 45",
    ),
    Item(
        "That F test rejects. It is evidence that…",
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
            "R²": "The two terms share out the same SSR in a different way.",
        },
        right="The sums of squares for a and b in the ANOVA table",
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
            "The top of F uses SSR, not SST.": (50 / 3) / (32 / 20),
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
            "The intercept is not tested, so the top has p − 1 degrees of freedom.": (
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
            "The mean takes one coordinate, so SST has only n − 1.": 9 / 30,
            "The intercept's coordinate is in neither SSR nor SST.": 10 / 30,
            "The intercept's coordinate is not part of SSR.": 10 / 29,
        },
    )


EXERCISES = [diet_f, f_from_r2, island_f, two_species_f, noise_r2]
