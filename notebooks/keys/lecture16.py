"""The quiz and the exercises of lecture 16, a case study."""

import numpy as np

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array
from lmcourse.stats.fit import lm

QUIZ = [
    Item(
        "A column of ages runs from 18 to 94, except for twelve values of 999. What comes first?",
        {
            "Look up 999 in the codebook": "It is probably a code, and the codebook says for what.",
            "Replace each 999 by the mean age": "That invents twelve ages, and hides the fact.",
            "Nothing: twelve rows cannot matter": "They have very high leverage, so they can.",
        },
        right="Look up 999 in the codebook",
    ),
    Item(
        "A straight-line model of y on x is correct. Which loss of rows biases its slope?",
        {
            "A random half of the rows": "The standard error grows, but there is no bias.",
            "The rows with the largest x": "The errors of the other rows still have mean zero.",
            "The rows with the largest y": "This selects rows partly by their errors.",
        },
        right="The rows with the largest y",
    ),
    Item(
        "The only predictor has classical measurement error. With ten times as many rows, the "
        "fitted slope is…",
        {
            "less attenuated": "The reliability does not depend on the number of rows.",
            "as attenuated as before, with a smaller standard error": (
                "The estimate settles on the reliability times the true slope."
            ),
            "more attenuated": "The reliability does not depend on the number of rows.",
        },
        right="as attenuated as before, with a smaller standard error",
    ),
    Item(
        "The response is measured with an error of mean zero, independent of everything else. "
        "What does that do to the slope?",
        {
            "It pulls it towards zero": "That is what error in the predictor does.",
            "It raises its standard error, with no bias": "The error becomes a part of ε.",
            "It changes nothing": "The points scatter more, so the slope is less precise.",
        },
        right="It raises its standard error, with no bias",
    ),
    Item(
        "The difference between two groups' slopes has the 95% interval −0.3 to 1.9. Which "
        "sentence belongs in the report?",
        {
            "The groups have the same slope": "The interval also holds differences as big as 1.9.",
            "The groups have different slopes": "The interval also holds a difference of zero.",
            "We cannot tell whether the slopes differ": "Zero and large differences both fit.",
        },
        right="We cannot tell whether the slopes differ",
    ),
    Item(
        "Which of these does a 95% confidence interval allow for?",
        {
            "Chance variation from sample to sample": "It allows for that, and for no bias.",
            "Confounders that were not measured": "They move the whole interval.",
            "People who report less than they eat": "A bias in reporting moves the whole interval.",
        },
        right="Chance variation from sample to sample",
    ),
]


def mean_sitting(q: Question) -> None:
    nhanes = datasets.load("nhanes")
    minutes = nhanes.loc[nhanes["sex"] == "female", "sitting"]
    known = minutes[minutes != 9999]
    q.is_number()
    q.value(
        known.mean() / 60,
        {
            "The code 9999 is still counted as a time.": minutes.mean() / 60,
            "This is in minutes. Give it in hours.": known.mean(),
            'A "don\'t know" is missing, and not zero.': minutes.replace(9999, 0).mean() / 60,
        },
    )


def true_slope(q: Question) -> None:
    q.is_number()
    q.value(
        1.2 / (16 / 25),
        {
            "Attenuation has already shrunk the slope, so divide by the reliability.": 1.2 * 0.64,
            "The reliability is a ratio of variances, not of standard deviations.": 1.2 / 0.8,
            "5 is the standard deviation of the readings, with the error included.": 1.2 * 34 / 25,
            "The reliability is the share of the variance that is not error.": 1.2 / (9 / 25),
        },
    )


def reliability_of_mean(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array]:
        x = rng.normal(20, 5, size=int(rng.integers(20, 40)))
        return x + rng.normal(0, 3, size=len(x)), x + rng.normal(0, 3, size=len(x))

    def ratio(first: Array, second: Array) -> float:
        return float(np.var(first - second) / np.var((first + second) / 2))

    q.example(np.array([1.0, 6.0, 8.0]), np.array([3.0, 4.0, 8.0]), gives=8 / 9)
    q.function(
        draw=draw,
        right=lambda first, second: 1 - ratio(first, second) / 4,
        mistakes={
            "This uses the error variance of one measurement. Their mean has half as much.": (
                lambda first, second: 1 - ratio(first, second) / 2
            ),
            "This is the share that is error. Subtract it from 1.": (
                lambda first, second: ratio(first, second) / 4
            ),
            "The correlation estimates the reliability of one measurement, not of the mean.": (
                lambda first, second: np.corrcoef(first, second)[0, 1]
            ),
        },
    )


def one_day_slope(q: Question) -> None:
    nhanes = datasets.load("nhanes").query("sitting != 9999")
    people = nhanes.dropna(subset=["waist", "income", "sitting", "fibre_1", "fibre_2"])
    adjusted = "waist ~ fibre_1 + age + I(age**2) + sex + ethnicity + income + sitting"
    slope = lm(adjusted, people).coef["fibre_1"]
    q.is_number()
    q.value(
        10 * slope,
        {
            "This is for 1 g. Multiply it by 10.": slope,
            "Keep the other predictors in the model.": (
                10 * lm("waist ~ fibre_1", people).coef["fibre_1"]
            ),
            "This fit has more rows. Use `people`, so that only the predictor changes.": (
                10 * lm(adjusted, nhanes).coef["fibre_1"]
            ),
        },
    )


EXERCISES = [mean_sitting, true_slope, reliability_of_mean, one_day_slope]
