"""The quiz and the exercises of lecture 15, on logistic and Poisson regression."""

import numpy as np
from scipy.special import expit, logit

from lmcourse import datasets
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Item
from lmcourse.stats import Array

QUIZ = [
    Item(
        "In a logistic regression, which of these is a straight line in x?",
        {
            "The probability of a yes": "That is an S-shaped curve, which stays between 0 and 1.",
            "The odds of a yes": "Each unit of x multiplies the odds by the same factor.",
            "The log-odds of a yes": "Each unit of x adds the slope to the log-odds.",
        },
        right="The log-odds of a yes",
    ),
    Item(
        "Half of a control group recover. A treatment has an odds ratio of 3. What share of the "
        "treated group recover?",
        {
            "75%": "The odds go from 1 to 3, and 3/(1 + 3) = 0.75.",
            "150%": "This multiplies the risk by 3. An odds ratio multiplies the odds.",
            "60%": "This multiplies 0.5 by 3 as if it were the odds. The control odds are 1.",
        },
        right="75%",
    ),
    Item(
        "In a very large randomised trial, the treatment's odds ratio rises from 2.0 to 2.6 when "
        "a strong predictor, measured beforehand, is added. What is the likeliest reason?",
        {
            "The predictor was a confounder": "Randomisation makes it unrelated to the treatment.",
            "Odds ratios are not collapsible": (
                "The conditional and the marginal odds ratio differ even with no confounding."
            ),
            "The first estimate was biased": "It is a fair estimate of the marginal odds ratio.",
        },
        right="Odds ratios are not collapsible",
    ),
    Item(
        "Everyone over 40 in a sample said yes, and everyone else said no. What happens in a "
        "logistic regression on age?",
        {
            "The slope is estimated very precisely": "Every steeper curve fits better still.",
            "The slope is estimated as 1": "Probabilities are at most 1, but slopes have no limit.",
            "The likelihood has no maximum": (
                "This is separation. The likelihood keeps rising as the curve gets steeper."
            ),
        },
        right="The likelihood has no maximum",
    ),
    Item(
        "You count infections in patients who stayed in hospital for different numbers of days. "
        "How should the days enter a Poisson regression for the daily rate?",
        {
            "As an offset, days": "The model is for the log of the mean, so take their log too.",
            "As an offset, ln(days)": "The mean count is then the days times the daily rate.",
            "Not at all": "A long stay would then look like a high rate.",
        },
        right="As an offset, ln(days)",
    ),
    Item(
        "A Poisson regression has an estimated dispersion of 9. What does the quasi-Poisson "
        "method change?",
        {
            "It multiplies the standard errors by 3": "The variances grow by a factor of 9.",
            "It multiplies the standard errors by 9": "That is the factor for the variances.",
            "It divides the coefficients by 3": "The model for the mean, and its fit, are kept.",
        },
        right="It multiplies the standard errors by 3",
    ),
]


def fitted_probability(q: Question) -> None:
    q.is_number()
    q.value(
        expit(1.5),
        {
            "This is the log-odds. Turn it into odds, and then into a probability.": 1.5,
            "These are the odds. The probability is odds/(1 + odds).": np.exp(1.5),
            "This is the probability of a no.": expit(-1.5),
            "1.5 is the log-odds, not the odds. Take exp of it first.": 0.6,
        },
    )


def binary_deviance(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array]:
        y = rng.permutation(np.arange(int(rng.integers(8, 20))) % 2).astype(float)
        return y, rng.uniform(0.05, 0.95, size=len(y))

    def log_likelihood(y: Array, pi: Array) -> float:
        return float(np.log(np.where(y == 1, pi, 1 - pi)).sum())

    q.example(np.array([1.0, 0.0]), np.array([0.5, 0.5]), gives=4 * np.log(2))
    q.function(
        draw=draw,
        right=lambda y, pi: -2 * log_likelihood(y, pi),
        mistakes={
            "This is the log-likelihood. Multiply it by −2.": log_likelihood,
            "Multiply the log-likelihood by −2, not by −1.": lambda y, pi: -log_likelihood(y, pi),
            "Check the sign: a deviance is never negative.": (
                lambda y, pi: 2 * log_likelihood(y, pi)
            ),
            "The noes count too: each contributes ln(1 − π).": (
                lambda y, pi: -2 * np.sum(y * np.log(pi))
            ),
        },
    )


def treated_risk(q: Question) -> None:
    q.example(0.2, 4, gives=0.5)
    q.function(
        draw=lambda rng: (rng.uniform(0.1, 0.9), rng.uniform(1.5, 6)),
        right=lambda risk, ratio: expit(logit(risk) + np.log(ratio)),
        mistakes={
            "This treats the odds ratio as a risk ratio.": lambda risk, ratio: risk * ratio,
            "These are the new odds. Turn them into a probability.": (
                lambda risk, ratio: ratio * risk / (1 - risk)
            ),
            "Turn the control risk into odds before you multiply.": (
                lambda risk, ratio: ratio * risk / (1 + ratio * risk)
            ),
        },
    )


def _logistic_deviance(X: Array, y: Array) -> float:
    """The deviance at the maximum, which Newton's method finds."""
    beta = np.zeros(X.shape[1])
    for _ in range(10):
        pi = expit(X @ beta)
        beta += np.linalg.solve((X.T * pi * (1 - pi)) @ X, X.T @ (y - pi))
    return float(-2 * np.log(expit((2 * y - 1) * (X @ beta))).sum())


def square_g(q: Question) -> None:
    malawi = datasets.load("malawi")
    y = malawi["collected"].to_numpy()

    def fall(*columns: str) -> float:
        reduced = np.column_stack([np.ones(len(y)), malawi[list(columns)]])
        full = np.column_stack([reduced, malawi["voucher"] ** 2])
        return _logistic_deviance(reduced, y) - _logistic_deviance(full, y)

    g = fall("offered", "voucher", "distance")
    q.is_number()
    q.value(
        g,
        {
            "Subtract the other way: the reduced model has the larger deviance.": -g,
            "This is the rise in the log-likelihood. G is twice that.": g / 2,
            "Keep offered in both models.": fall("voucher", "distance"),
            "Keep distance in both models.": fall("offered", "voucher"),
        },
    )


def unwell_ratio(q: Question) -> None:
    rand = datasets.load("randhie").query("idp == 0")
    visits = rand["mdvis"].groupby(rand["hlthf"] + rand["hlthp"])
    ratio = visits.mean()[1] / visits.mean()[0]
    q.is_number()
    q.value(
        ratio,
        {
            "This is the slope. The rate ratio is exp of it.": np.log(ratio),
            "This compares the total counts. Add the offset.": visits.sum()[1] / visits.sum()[0],
            "This is upside down. The unwell people go on top.": 1 / ratio,
        },
    )


def dispersion(q: Question) -> None:
    def draw(rng: np.random.Generator) -> tuple[Array, Array, int]:
        mu = rng.uniform(2, 9, size=int(rng.integers(10, 25)))
        return (
            rng.poisson(mu * rng.gamma(2, 0.5, len(mu))).astype(float),
            mu,
            int(rng.integers(2, 5)),
        )

    def pearson(y: Array, mu: Array) -> float:
        return float(np.sum((y - mu) ** 2 / mu))

    q.example(np.array([2.0, 4, 6, 0, 1, 5]), np.array([4.0, 4, 4, 2, 2, 2]), 2, gives=2.25)
    q.function(
        draw=draw,
        right=lambda y, mu, p: pearson(y, mu) / (len(y) - p),
        mistakes={
            "Divide the sum by n − p.": lambda y, mu, p: pearson(y, mu),
            "Divide by n − p, not by n.": lambda y, mu, p: pearson(y, mu) / len(y),
            "Divide each squared residual by its fitted mean.": (
                lambda y, mu, p: np.sum((y - mu) ** 2) / (len(y) - p)
            ),
            "This is the square root of the dispersion.": (
                lambda y, mu, p: np.sqrt(pearson(y, mu) / (len(y) - p))
            ),
        },
    )


EXERCISES = [fitted_probability, binary_deviance, treated_risk, square_g, unwell_ratio, dispersion]
