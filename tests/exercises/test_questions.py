import sys
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from lmcourse.exercises import Question, question
from lmcourse.exercises.questions import questions_in
from lmcourse.exercises.verdicts import Verdict, WrongAnswer
from lmcourse.exercises.work import Namespace


def judge_value(answer, right, mistakes=None):
    q = Question("answer")
    q.value(right, mistakes or {})
    return q.judge(Namespace({"answer": answer}))


def judge_centring(function):
    q = Question("centre")
    q.example([1, 2, 6], gives=[-2, -1, 3])
    q.function(
        draw=lambda rng: (rng.normal(size=rng.integers(4, 9)),),
        right=lambda x: x - x.mean(),
        mistakes={"That is the median.": lambda x: x - np.median(x)},
    )
    return q.judge(Namespace({"centre": function}))


class EqualsEverything:
    def __eq__(self, other):
        return True


def containing_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    "answer",
    [2.5, 2.5004, np.float32(2.5), np.array(2.5), pd.Series([2.5]), Decimal("2.5"), Fraction(5, 2)],
)
def test_a_right_number_passes_in_any_type(answer):
    assert judge_value(answer, 2.5).status == "right"


@pytest.mark.parametrize(
    "answer",
    [(1, 2), [1.0, 2.0], np.array([1, 2]), pd.Series({"a": 1, "b": 2}), (1, np.array([2]))],
)
def test_a_right_pair_passes_in_any_container(answer):
    assert judge_value(answer, (1, 2)).status == "right"


def test_four_significant_digits_are_always_enough():
    rng = np.random.default_rng(0)
    for right in rng.normal(size=300) * 10.0 ** rng.integers(-12, 12, size=300):
        assert judge_value(float(f"{right:.4g}"), right).status == "right"
        assert judge_value(right * 1.002, right).status == "wrong"


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (2.0, "should be 2 numbers"),
        (np.full((2, 2), 2.0), "2 × 2 table"),
        ([], "it is nothing"),
        ([2, np.nan], "NaN"),
        ([2, np.inf], "infinity"),
        (["2", "2"], "text"),
        (EqualsEverything(), "EqualsEverything"),
        ([2, 10**400], "too large"),
        (containing_itself(), "contains itself"),
        ([2, 2.01], "within 1%"),
        ([2, 3], "none of the mistakes"),
    ],
)
def test_a_wrong_value_is_told_why(answer, hint):
    verdict = judge_value(answer, (2, 2))
    assert verdict.status == "wrong"
    assert hint in verdict.message


def test_an_infinite_key_matches_nothing():
    assert judge_value(7, np.inf).status == "wrong"
    assert judge_value(7, 1, {"Divided by zero.": np.inf}).message != "Divided by zero."


def test_a_named_mistake_gets_its_message():
    assert judge_value(9, 3, {"That is the variance.": 9}).message == "That is the variance."
    assert judge_centring(lambda x: x - np.median(x)).message == "That is the median."


@pytest.mark.parametrize("variables", [{}, {"answer": None}, {"answer": ...}])
def test_no_answer_is_not_called_wrong(variables):
    q = Question("answer")
    q.is_number()
    assert q.judge(Namespace(variables)).status == "unanswered"


@pytest.mark.parametrize("key", ["b", "B"])
def test_choices_ignore_case_and_punctuation(key):
    q = Question("pick")
    q.is_one_of("AB")
    q.choice(key, {"A": "Not a."})

    def judge(answer):
        return q.judge(Namespace({"pick": answer}))

    assert {judge(answer).status for answer in ["b", "B", " (b) ", "b."]} == {"right"}
    assert judge("a").message == "Not a."
    assert all("one letter" in judge(answer).message for answer in ["ab", "", "z", 2, ["a", "b"]])


def test_a_function_may_change_its_arguments_print_and_warn(capsys):
    def centre(x):
        print("debugging", file=sys.stderr)
        x -= x.mean()
        return x

    assert judge_centring(centre).status == "right"
    assert capsys.readouterr() == ("debugging\n", "")  # once: hidden inputs are never shown


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda x: [-2, -1, 3], "not in the form"),
        (lambda x: None, "return"),
        (lambda x: 1 / 0, "ZeroDivisionError"),
        (lambda x: sys.exit(), "SystemExit"),
        (lambda: 0, "TypeError"),
        (3, "should be a function"),
    ],
)
def test_a_wrong_function_is_told_why(function, hint):
    verdict = judge_centring(function)
    assert verdict.status == "wrong"
    assert hint in verdict.message


def test_hidden_inputs_are_the_same_each_time():
    seen = []

    def centre(x):
        seen.append(x.tolist())
        return x - x.mean()

    judge_centring(centre)
    first, seen[:] = list(seen), []
    judge_centring(centre)
    assert seen == first
    assert len({tuple(x) for x in seen}) == len(seen) > 2


def test_a_question_with_no_check_is_refused():
    with pytest.raises(ValueError, match="no check"):
        Question("answer").judge(Namespace({"answer": 1}))


CELL = """
@question("total")
def check(q):
    import sys
    print("a warning from the key", file=sys.stderr)
    q.value(sum(np.arange(4)), {"One too many.": 10})
"""


def test_a_key_ignores_the_notebooks_variables_and_keeps_off_stderr(capsys):
    with warnings.catch_warnings(action="error"):
        exec(CELL, {"question": question, "total": 6, "sum": 0, "np": None})
    printed = capsys.readouterr()
    assert "✓ `total` is right." in printed.out
    assert printed.err == ""


def test_a_wrong_answer_shows_its_message_and_no_traceback():
    with pytest.raises(WrongAnswer) as raised:
        exec(CELL, {"question": question, "total": 10})
    assert raised.value._render_traceback_() == ["✗ Not yet. One too many."]


def test_questions_can_be_read_from_a_cell_without_an_answer():
    (found,) = questions_in(CELL)
    assert found.judge(Namespace({"total": 6})).status == "right"
    assert questions_in("assert f(2) == 4") == []


def test_a_message_stays_text_in_html():
    assert "<script>" not in Verdict("wrong", "`<script>` <script>")._repr_html_()


def test_an_offered_letter_with_no_message_is_wrong_and_not_malformed():
    q = Question("x")
    q.is_one_of("abc")
    q.choice("b", {"c": "Not that."})
    assert q.judge(Namespace({"x": "a"})).message == "`x` is not the right letter."
    assert '"a", "b", "c"' in q.judge(Namespace({"x": "z"})).message
