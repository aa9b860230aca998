"""Own data, simulated answers, and questions to be done from scratch."""

import hashlib
import statistics

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lmcourse as lc
from lmcourse.exercises import Question, Student
from lmcourse.exercises.matching import STANDARD_ERRORS
from lmcourse.exercises.questions import questions_in
from lmcourse.exercises.verdicts import WrongAnswer
from lmcourse.exercises.work import Namespace

ROWS = pd.DataFrame({"x": np.arange(300.0)})
OWN_MEAN = """
@question("answer")
def check(q):
    rows = q.student.sample(pd.DataFrame({"x": np.arange(300.0)}), 30)
    q.value(rows["x"].mean(), {})
"""


def test_draws_depend_on_a_standard_hash_alone():
    first = int.from_bytes(hashlib.shake_256(b"7\nab123\nnoise").digest(4), "big")
    assert Student("ab123", 7).uniform(5, "noise")[0] == (first + 0.5) / 2**32


def test_login_and_course_choose_the_sample():
    def rows(login, course):
        return list(Student(login, course).sample(ROWS, 30)["x"])

    assert rows("ab123", 7) == rows(" AB123\n", 7) == sorted(set(rows("ab123", 7)))
    assert rows("ab124", 7) != rows("ab123", 7) != rows("ab123", 8)


def test_normal_draws_are_normal():
    assert stats.kstest(Student("ab123", 7).normal(20_000), "norm").pvalue > 0.001


@pytest.mark.parametrize("login", ["ab123", "", "Zoë", 20260123])
def test_a_student_is_marked_on_their_own_data(login):
    student, friend = Student(login, 7), Student("friend", 7)
    for whose, status in [(student, "right"), (friend, "wrong")]:
        work = Namespace({"this_student": student, "answer": whose.sample(ROWS, 30)["x"].mean()})
        (q,) = questions_in(OWN_MEAN, work)
        assert q.judge(work).status == status


def test_a_lost_login_is_named():
    with pytest.raises(WrongAnswer, match="holds your login"):
        questions_in(OWN_MEAN, Namespace({"this_student": 3}))


@pytest.mark.parametrize(
    ("reps", "chance"), [(1000, 0.05), (2000, 0.025), (500, 0.5), (10**5, 5e-4)]
)
def test_a_right_proportion_misses_less_than_once_in_a_million(reps, chance):
    count = stats.binom(reps, chance)
    low, high = count.mean() + STANDARD_ERRORS * count.std() * np.array([-1, 1])
    assert 3 * (count.cdf(low) + count.sf(high)) < 1e-6


def test_a_simulation_is_judged_by_its_monte_carlo_error():
    q = Question("mean_square")
    q.function(
        draw=lambda rng: (rng.uniform(2, 3), 4000),
        right=lambda sigma, reps: sigma**2,
        mistakes={"This is sigma.": lambda sigma, reps: sigma},
        se=lambda sigma, reps: sigma**2 * np.sqrt(2 / reps),
    )
    rng = np.random.default_rng(0)

    def right(sigma, reps):
        return np.mean(rng.normal(0, sigma, reps) ** 2)

    assert {q.judge(Namespace({"mean_square": right})).status for _ in range(50)} == {"right"}
    root = Namespace({"mean_square": lambda *arguments: np.sqrt(right(*arguments))})
    assert q.judge(root).message == "This is sigma."


def test_each_simulated_number_has_its_own_error():
    q = Question("pair")
    q.value((1, 100), {}, se=(0.01, 1))
    assert q.judge(Namespace({"pair": (1.05, 105)})).status == "right"
    assert q.judge(Namespace({"pair": (1.5, 100)})).status == "wrong"


def slope_question():
    q = Question("slope")
    q.from_scratch()
    q.example([1, 2, 3], [1, 3, 5], gives=2)
    return q


@pytest.mark.parametrize(
    "slope",
    [
        lambda x, y: lc.fit_line(x, y).slope,
        lambda x, y: lc.ols(x, y).coef.iloc[1],
        lambda x, y, renamed=np.polyfit: renamed(x, y, 1)[0],
        lambda x, y: np.linalg.lstsq(np.vander(x, 2), y)[0][0],
        lambda x, y: np.polynomial.Polynomial.fit(x, y, 1).convert().coef[1],
        lambda x, y: stats.linregress(x, y).slope,
        lambda x, y: statistics.linear_regression(list(x), list(y)).slope,
    ],
)
def test_from_scratch_notices_a_ready_made_fitter(slope):
    assert "do that work yourself" in slope_question().judge(Namespace({"slope": slope})).message


def test_from_scratch_allows_linear_algebra_and_a_students_own_names():
    def ols(X, y):
        return np.linalg.solve(X.T @ X, X.T @ y)

    work = Namespace({"slope": lambda x, y: ols(np.vander(x, 2), y)[0]})
    assert slope_question().judge(work).status == "right"


def test_a_data_frame_of_one_row_or_column_is_a_list_but_an_array_is_not():
    q = Question("pair")
    q.value((1, 2), {})
    answers = [pd.DataFrame([[1, 2]]), pd.DataFrame([1, 2]), np.array([[1], [2]])]
    assert [q.judge(Namespace({"pair": a})).status for a in answers] == ["right", "right", "wrong"]
