"""The quiz and the exercises of lecture 09, on groups and conditional effects."""

import numpy as np
import pandas as pd

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats.fit import lm
from lmcourse.stats.multiple import pairwise

QUIZ = [
    Item(
        "In y ~ group * x with the default coding, the coefficient named x is…",
        {
            "the mean of the groups' slopes": "Each other group adds its own difference to it.",
            "the baseline group's slope": "The interaction columns are zero for that group.",
            "the pooled slope": "That comes from y ~ x, which ignores the groups.",
        },
        right="the baseline group's slope",
    ),
    Item(
        "You choose another baseline group. What can change?",
        {
            "The fitted values": "The columns span the same space, so the projection is the same.",
            "The F test for the groups": "It depends only on the SSEs, which stay the same.",
            "The coefficients' p-values": "The coefficients now make different comparisons.",
        },
        right="The coefficients' p-values",
    ),
    Item(
        "A drug's effect has p = 0.01 in women and p = 0.20 in men. Does it differ by sex?",
        {
            "Yes: it works in women only": "The estimates could be equal, with fewer men studied.",
            "No: the effects are equal": "Nothing here shows that either.",
            "We cannot tell yet": "Estimate the difference itself, which is the interaction.",
        },
        right="We cannot tell yet",
    ),
    Item(
        "A large randomised trial finds an ATE of almost exactly zero. So the treatment…",
        {
            "affects nobody": "Gains for some and losses for others can cancel.",
            "may help some and harm others": "An average of zero says no more than that.",
            "has a CATE of zero in every group": "The ATE is only a weighted mean of the CATEs.",
        },
        right="may help some and harm others",
    ),
    Item(
        "A fit gives ŷ = 1 + 2x₁ + 3x₂ + 4x₁x₂. At x₂ = 1, the slope of x₁ is…",
        {
            "2": "That is its slope at x₂ = 0.",
            "6": "The slope of x₁ is 2 + 4x₂.",
            "9": "The term 3x₂ changes the height of the line, and not its slope.",
        },
        right="6",
    ),
    Item(
        "In a study of a drug, which of these is an estimand?",
        {
            "The slope from lc.lm": "That is a rule applied to the data, so it is an estimator.",
            "A fall of 4.2 points in our sample": "That number is an estimate.",
            "The drug's mean effect on adult patients": "It is what we want to know.",
        },
        right="The drug's mean effect on adult patients",
    ),
]


def group_means(q: Question) -> None:
    q.example([10, 2, -3], gives=[10, 12, 7])
    q.function(
        draw=lambda rng: (rng.normal(5, 3, size=rng.integers(3, 7)),),
        right=lambda coef: np.append(coef[0], coef[0] + coef[1:]),
        mistakes={
            "Each difference is from the baseline, not from the group before.": np.cumsum,
            "The baseline's mean is the intercept itself. You have added it twice.": (
                lambda coef: coef[0] + coef
            ),
            "These are the coefficients. All but the first are differences.": lambda coef: coef,
        },
    )


def gap_at_205(q: Question) -> None:
    birds = datasets.load("penguins").dropna()
    separate = lm("body_mass_g ~ species * flipper_length_mm", birds).coef
    parallel = lm("body_mass_g ~ species + flipper_length_mm", birds).coef
    at_zero = separate["species[T.Gentoo]"]
    growth = 205 * separate["species[T.Gentoo]:flipper_length_mm"]
    q.is_number()
    q.value(
        at_zero + growth,
        {
            "This is the gap at a flipper length of 0 mm.": at_zero,
            "This is how much the gap grows from 0 to 205 mm. Add the gap at 0.": growth,
            "This is the gap between parallel lines. Use *, not +.": parallel["species[T.Gentoo]"],
            "Take Gentoo minus Adelie.": -(at_zero + growth),
        },
        rtol=3e-3,  # admits the rounded answer in the solution
    )


def holm_by_hand(q: Question) -> None:
    q.has_shape(4)
    q.value(
        [0.04, 0.045, 0.06, 0.06],
        {
            "This is Bonferroni. Holm's multiplier falls by one each step.": [
                0.04,
                0.06,
                0.12,
                0.16,
            ],
            "An adjusted p-value may not be less than the one before it.": [
                0.04,
                0.045,
                0.06,
                0.04,
            ],
            "The smallest p-value gets the largest multiplier.": [0.01, 0.03, 0.09, 0.16],
        },
    )


def town_ate(q: Question) -> None:
    q.is_number()
    q.value(
        0.3 * 1 + 0.7 * 5,
        {
            "This is the plain mean. Weight each CATE by its group's share.": 3,
            "This is the ATE in the trial. Use the town's shares.": 0.8 * 1 + 0.2 * 5,
            "The shares are swapped: 70% of the town's patients are old.": 0.7 * 1 + 0.3 * 5,
        },
    )


def effect_if_limited(q: Question) -> None:
    everyone = datasets.load("randhie")
    rand = everyone[everyone["idp"] == 0]

    def effect(rows: pd.DataFrame) -> float:
        free = rows["lncoins"] == 0
        return float(rows["mdvis"][free].mean() - rows["mdvis"][~free].mean())

    limited = effect(rand[rand["physlm"] == 1])
    q.is_number()
    q.value(
        limited,
        {
            "This is the effect for everyone. Keep the rows with physlm == 1.": effect(rand),
            "This counts the filled-in fractions as limitations. Use physlm == 1.": (
                effect(rand[rand["physlm"] > 0])
            ),
            "This includes the deductible plan, which was not free. Start from `rand`.": (
                effect(everyone[everyone["physlm"] == 1])
            ),
            "Take free care minus the paying plans.": -limited,
        },
        rtol=3e-3,  # admits the rounded answer in the solution
    )


def male_interval(q: Question) -> None:
    birds = datasets.load("penguins").dropna()
    males = birds[birds["sex"] == "male"]

    def interval(rows: pd.DataFrame, adjust: str = "tukey") -> list[float]:
        row = pairwise(lm("body_mass_g ~ species", rows), "species", adjust).iloc[0]
        return [row["conf_low"], row["conf_high"]]

    low, high = interval(males)
    q.has_shape(2)
    q.value(
        (low, high),
        {
            "This is the interval for one comparison. Adjust for three.": interval(males, "none"),
            "This is Bonferroni's interval, which is wider.": interval(males, "bonferroni"),
            "This uses both sexes. Keep only the males.": interval(birds),
            "Take Chinstrap minus Adelie.": (-high, -low),
        },
    )


EXERCISES = [group_means, gap_at_205, holm_by_hand, town_ate, effect_if_limited, male_interval]
