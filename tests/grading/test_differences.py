"""Work that went better for the student than it does in grading. Its saved outputs are made up."""

import html
import json
import sys

import pytest

from lmcourse.grading.judge import grade_notebook
from lmcourse.grading.notebook.stripping import visible_part
from lmcourse.grading.repair.own_run import own_run
from lmcourse.grading.sandbox.canary import proved_runner
from lmcourse.grading.sandbox.confinement import View, sandboxes
from lmcourse.grading.sandbox.limits import Limits
from tests.grading.running import answer, cell, check, needs_sandbox, notebook

pytestmark = needs_sandbox

HIDDEN = "\n### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
VALUE = "%%question x\nq.is_number()" + HIDDEN.format("q.value(2, {})")
CHOICE = "%%question x\nq.is_one_of('ab')" + HIDDEN.format("q.choice('a', {'b': 'No.'})")
FUNCTION = "%%question x\nq.example(1, gives=2)" + HIDDEN.format(
    "q.function(lambda rng: (rng.normal(5),), lambda a: 2 * a, {})"
)
ORDINARY = "assert x(1) == 2" + HIDDEN.format("assert x(3) == 6")
GONE = "pd.removed_since"
IS_OBJECT = "(pd.Series(['a']).dtype == object)"  # true in pandas 2 only
# Only Python 3.12 and later read the first line. The second fails on those graders too.
NEWER_PYTHON = 'print(f"{dict(a=2)["a"]}")\nx = 2 if_newer'
PASSED = [{"output_type": "stream", "name": "stdout", "text": ["? `x` has the right form.\n"]}]


@pytest.fixture(scope="module")
def runner():
    with proved_runner(sandboxes(View()), Limits(), ["pandas"]) as runner:
        yield runner


def saw(value):
    tag = f'<span hidden data-lmcourse-answer="{html.escape(json.dumps({"x": value}))}"></span>'
    return [*PASSED, {"output_type": "display_data", "data": {"text/html": [tag]}}]


def failed(name, text):
    return [{"output_type": "error", "ename": name, "evalue": text}]


def doubt(runner, code, test, of_answer=None, of_test=None, is_from_colab=False):
    """A cell whose outputs are None was never run."""
    work = notebook(cell("import pandas as pd"), answer("x", code), check("x", visible_part(test)))
    saved = json.loads(json.dumps(work))
    saved["metadata"] |= {"colab": {}} if is_from_colab else {}
    for each, outputs in zip(saved["cells"][1:], [of_answer, of_test], strict=True):
        each |= {} if outputs is None else {"execution_count": 1, "outputs": outputs}
    graded = grade_notebook(work, {"x": test}, {}, runner, own_run=own_run(saved))
    return graded.differing.get("x", "")


@pytest.mark.parametrize(
    ("code", "test", "of_answer", "of_test", "is_from_colab", "why"),
    [
        (f"x = {GONE}", VALUE, [], None, False, "the error “AttributeError"),
        (f"x = {GONE}", VALUE, None, None, True, "the error “AttributeError"),
        ("x = 3", VALUE, [], saw(2.0), False, "it was 2, which would earn 2 of 2. Here it is 3."),
        (f"x = {GONE}", VALUE, [], saw(5.0), False, "would earn 0 of 2. Here it is not set."),
        (f"x = lambda a: {GONE}", FUNCTION, [], PASSED, False, "passed its visible check"),
        ("x = lambda a: a", FUNCTION, [], PASSED, False, "passed its visible check"),
        ("x = lambda a: a", ORDINARY, [], [], False, "passed its visible check"),
        (f"x = lambda a: {GONE}", FUNCTION, None, None, True, "the error “AttributeError"),
        (
            f"x = lambda a: 2 if a == 1 else {GONE}",
            ORDINARY,
            [],
            [],
            True,
            "the error “AttributeError",
        ),
        (NEWER_PYTHON, VALUE, [], saw(2.0), False, "the error “SyntaxError"),
        (NEWER_PYTHON, VALUE, None, None, True, "the error “SyntaxError"),
        (f"x = 1 + {IS_OBJECT}", VALUE, None, None, True, "where `dtype` may"),
        (f"x = 1 + {IS_OBJECT}", VALUE, [], saw(7.0), True, "where `dtype` may"),
        (f"x = lambda a: 2 + {IS_OBJECT}", ORDINARY, [], [], True, "where `dtype` may"),
    ],
)
def test_a_mark_that_may_be_lost_to_a_version_is_doubted(
    runner, code, test, of_answer, of_test, is_from_colab, why
):
    assert why in doubt(runner, code, test, of_answer, of_test, is_from_colab)


@pytest.mark.parametrize("is_from_colab", [False, True])
@pytest.mark.parametrize(
    ("code", "test", "of_answer", "of_test"),
    [
        ("x = 2", VALUE, [], saw(3.0)),
        ("x = 3  # an object", VALUE, None, None),
        (f"x = 3 + {IS_OBJECT}", VALUE, [], saw(3.0)),
        ("x = pd.Series([1, 5]).mean()", VALUE, None, None),
        (f"y = {IS_OBJECT}\nx = 'b'", CHOICE, [], PASSED),
        ("raise NotImplementedError()", VALUE, None, None),
        ("x = deleted", VALUE, [], saw(2.0)),
        ("x = 1 / 0", VALUE, failed("ZeroDivisionError", "division by zero"), None),
        ("x = (", VALUE, failed("SyntaxError", "incomplete input (7.py, line 1)"), None),
        ("x = lambda a: a + 1", FUNCTION, [], PASSED),
        ("x = lambda a: a + 1", ORDINARY, [], []),
        ("x = lambda a: a", ORDINARY, [], failed("AssertionError", "")),
    ],
)
def test_a_plain_mistake_is_not(runner, code, test, of_answer, of_test, is_from_colab):
    assert doubt(runner, code, test, of_answer, of_test, is_from_colab) == ""


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this grader can read it")
def test_nested_quotes_in_an_f_string_are_doubted_with_no_saved_output(runner):
    code = 'print(f"{dict(a=2)["a"]}")\nx = 2'
    assert "SyntaxError" in doubt(runner, code, VALUE)
    assert doubt(runner, "x = (", VALUE) == ""


@pytest.mark.parametrize("junk", [None, 7, "text", [None, 7, {"data": 7, "text": {}}], {"a": []}])
def test_outputs_of_any_shape_are_read(junk):
    saved = {"cells": [junk, {"outputs": junk, "source": junk}], "metadata": junk}
    assert own_run(saved).values == {}
