"""Practice data: what a release holds of its keys, and what a student is told with them."""

import base64
import shutil
import zlib

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade
from nbgrader.validator import Validator

from lmcourse import materials
from lmcourse.classroom.course import Course
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.release.authoring import new_assignment
from lmcourse.classroom.release.release import release
from lmcourse.exercises.practice_data import pack, unpack
from lmcourse.exercises.questions import questions_in
from lmcourse.exercises.students import PRACTICE_LOGINS
from lmcourse.grading.notebook.cells import grade_id, is_test
from lmcourse.grading.notebook.login_cell import set_login
from lmcourse.study.check import check
from lmcourse.study.checked import describe
from lmcourse.study.notebook import check_notebook
from tests.classroom.making import command

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("rehearsal")]
BACKWARDS = "food_slope = np.polyfit(households['foodexp'], households['income'] / 4, 1)[0] * 4"
NO_DDOF = "def sample_means(z, mu, s):\n    m = (mu + s * z).mean(axis=1)\n    return m, m.std()"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    shutil.copy(materials.ASSIGNMENTS / "nbgrader_config.py", folder)
    new_assignment(Course(folder), "quiz")
    release(Course(folder), "quiz")
    return Course(folder)


def quiz(course, step):
    return course.notebooks(step, "quiz")["quiz.ipynb"]


def written(course, folder, login="zoe", step="release", seconds=30, **answers):
    answers = {f"{name}_answer": code for name, code in answers.items()}
    notebook = fill_in(quiz(course, step), reference_answers(quiz(course, "source")) | answers)
    set_login(notebook, login)
    notebook.metadata.get("lmcourse", {})["seconds"] = seconds
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, folder / "quiz.ipynb")
    return folder / "quiz.ipynb"


def told(checked):
    return {x.name: f"{x.status} {x.message}".strip() for x in checked.answers}


def test_a_right_method_is_ticked_and_nothing_else_is(course, tmp_path):
    path = written(course, tmp_path, new_units="new_units = 'a'")
    assert "✓" not in "".join(describe(check(path)))
    assert told(check(path, practice=True)) == {
        "origin_slope": "right",
        "food_slope": "right",
        "new_units": "passing",
        "sample_means": "right",
        "reading": "written",
    }


def test_a_mistake_is_named_from_inside_the_notebook(course, tmp_path, monkeypatch, capsys):
    written(course, tmp_path, food_slope=BACKWARDS, sample_means=NO_DDOF)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JPY_SESSION_NAME", "homework/quiz/quiz.ipynb")
    check_notebook(practice=True)
    printed = capsys.readouterr().out
    assert "Which of the two is the response?" in printed
    assert "needs `ddof=1`. Right: `means`. Not right: `spread`." in printed


def test_a_typed_number_is_not_called_wrong_and_files_stay_the_students_own(course, tmp_path):
    code = "food_slope = 0.4852\nopen('whose.txt', 'w').write(this_student.name)"
    found = told(check(written(course, tmp_path, food_slope=code), practice=True))
    assert found["food_slope"].startswith("passing This holds a number that does not change")
    assert (tmp_path / "whose.txt").read_text() == "zoe"


def test_what_only_the_hidden_inputs_would_show_is_found_by_a_plain_check(course, tmp_path):
    slow = "import time\ndef origin_slope(x, y): return time.sleep(len(x) / 25) or x @ y / (x @ x)"
    narrow = NO_DDOF.replace("(mu + s * z)", "(mu + s * z.reshape(3, 2))").replace(
        "d()", "d(ddof=1)"
    )
    found = told(
        check(written(course, tmp_path, seconds=6, origin_slope=slow, sample_means=narrow))
    )
    assert "ran for more than 2 seconds" in found["origin_slope"]
    assert "cannot reshape" in found["sample_means"]


def test_a_release_holds_values_for_other_data_and_no_code(course):
    packed = quiz(course, "release").metadata.lmcourse.practice
    text = zlib.decompress(base64.b64decode(packed)).decode()
    assert "lambda" not in text
    assert "polyfit" not in text
    assert set(unpack(packed)) == {"origin_slope", "food_slope", "sample_means"}
    tests = {grade_id(x): x.source for x in filter(is_test, quiz(course, "source").cells)}
    for case in questions_in(tests["origin_slope"])[0].keys[0].cases("origin_slope"):
        assert repr(case.right) not in text
    without = unpack(pack(tests, 1, with_values=False))
    assert set(without) == {"origin_slope", "sample_means"}
    cases = [case for (sample,) in without.values() for case in sample.cases]
    assert [(case.right, case.mistakes) for case in cases] == [(None, {})] * 12


@pytest.mark.parametrize(
    "key",
    [
        "q.value(7, {})",
        "q.value(1000 + q.student.uniform(1)[0], {})",
        "q.function(lambda rng: (np.sqrt,), lambda f: f(4), {})",
        "q.function(lambda rng: (rng.normal(size=10**5),), np.sum, {})",
    ],
)
def test_there_is_no_practice_that_would_give_the_answer_away_or_cannot_be_stored(key):
    assert unpack(pack({"a": f"%%question a\n{key}"}, 1, with_values=True)) == {}


def test_inputs_keep_their_types():
    given = "(3, 'a', None, np.int64(2), np.eye(2, dtype=int), np.array(['x']), [1], {2: (True,)}, "
    given += "pd.Series([1.5], ['i'], name='s'), pd.DataFrame({'n': [1], 'g': ['a']}, [7]))"
    packed = pack(
        {"a": f"%%question a\nq.function(lambda rng: {given}, lambda *_: 1, {{}})"}, 1, True
    )
    found = unpack(packed)["a"][0].cases[0].arguments
    assert list(map(repr, found)) == list(map(repr, eval(given, {"np": np, "pd": pd})))


def test_work_under_a_practice_login_is_not_graded(course, tmp_path):
    course = Course(shutil.copytree(course.root, tmp_path / "course"))
    written(course, course.folder("submitted", "quiz", "zoe"), PRACTICE_LOGINS[0].upper())
    (outcome,) = grade(course, "quiz", sandbox=False, jobs=1).outcomes
    assert "practice login" in outcome.attention[0]


def test_part_credit_reaches_the_feedback_and_the_report_with_its_message(course, tmp_path):
    course = Course(shutil.copytree(course.root, tmp_path / "course"))
    written(course, course.folder("submitted", "quiz", "zoe"), sample_means=NO_DDOF)
    assert grade(course, "quiz", sandbox=False, jobs=1).outcomes[0].earned == 6
    command(course, "feedback", "quiz")
    page = (course.folder("feedback", "quiz", "zoe") / "quiz.html").read_text(encoding="utf-8")
    assert page.count("Not right: <code>spread</code>") >= 1
    assert "The standard deviation needs" in command(course, "report", "quiz")


def test_an_instructor_can_turn_practice_off(course, tmp_path):
    course = Course(shutil.copytree(course.root, tmp_path / "course"))
    (course.root / "course.toml").write_text("format = 1\nassignments.quiz.practice = false")
    assert "practice" not in command(course, "release", "quiz").replace(str(tmp_path), "")
    checked = check(written(course, tmp_path, food_slope="food_slope = 0.9"), practice=True)
    assert set(told(checked).values()) == {"passing", "written"}
    assert "has no practice data" in checked.note


def test_validate_never_announces_success_and_a_failed_cell_shows_its_error(course, tmp_path):
    path = written(course, tmp_path, new_units="new_units = 'a'", food_slope="food_slope = 1 / 0")
    notice, failure = (x["raw_error"] for x in Validator().validate(str(path))["failed"])
    assert "costs you no marks" in notice
    assert "Its answer cell fails. ZeroDivisionError" in failure


def test_stock_nbgrader_gives_the_same_part_credit(course, tmp_path, monkeypatch):
    answers = {"sample_means": NO_DDOF, "new_units": "new_units = 'b'\n1 / 0"}
    notebook = nbformat.read(written(course, tmp_path, step="source", **answers), 4)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    NotebookClient(
        notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}
    ).execute()
    assert [determine_grade(x)[0] for x in filter(is_test, notebook.cells)] == [2, 2, 1, 1]
    assert "may be about an earlier answer" in notebook.cells[11].outputs[0].text
