import json
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from typer.testing import CliRunner

from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.cli import app
from lmcourse.exercises.journal import Entry, Journal
from lmcourse.grading.notebook.cells import grade_id
from lmcourse.grading.notebook.login_cell import set_login, set_seed
from lmcourse.grading.notebook.stripping import students_version
from lmcourse.study import workspace
from lmcourse.study.check import check, solution
from lmcourse.study.checked import CheckError, describe


@pytest.fixture
def path(installed, tmp_path):
    workspace.lay_out(tmp_path / "my work")
    return tmp_path / "my work/homework/quiz/quiz.ipynb"


@pytest.fixture
def right(installed):
    return reference_answers(nbformat.read(installed, 4))


def edit(path, answers, change=lambda notebook: None, login="zoe"):
    notebook = fill_in(nbformat.read(path, 4), answers)
    set_login(notebook, login)
    change(notebook)
    nbformat.write(notebook, path)


def remove(notebook, name):
    notebook.cells = [cell for cell in notebook.cells if grade_id(cell) != name]


def statuses(checked):
    return {answer.name: answer.status for answer in checked.answers}


def command(*arguments):
    return CliRunner().invoke(app, ["check", *map(str, arguments)], catch_exceptions=False)


def test_right_work_is_clean_and_finds_its_own_files(path, right):
    path.with_name("mine.py").write_text("LETTER = 'B'", encoding="utf-8")
    edit(path, right | {"new_units_answer": "from mine import LETTER as new_units"})
    path.write_bytes(saved := b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    result = command(path)
    assert result.exit_code == 0, result.output
    assert "Automatic marks: 7 of 7." in result.output
    assert path.read_bytes() == saved


def test_the_login_is_named_and_so_is_a_second_one(path, right):
    def add_another(notebook):
        (own,) = (x for x in notebook.cells if "login='zoe'" in x.source)
        notebook.cells.append(new_code_cell(own.source.replace("'zoe'", '"zed9"')))

    edit(path, right)
    assert "Your data are those of the login zoe." in command(path).output
    edit(path, right, add_another)
    result = command(path)
    assert "more than one login: zoe, zed9." in result.output
    assert result.exit_code == 1


def test_everything_that_is_amiss_is_named(path):
    def damage(notebook):
        remove(notebook, "new_units")
        notebook.cells.append(new_code_cell("import os\nos._exit(1)"))

    answers = {
        "origin_slope_answer": "def origin_slope(x, y):\n    return y.sum() / x.sum()",
        "food_slope_answer": "food_slope = from_a_deleted_cell",
        "new_units_answer": "new_units = 'b'\nraise NotImplementedError()",
        "reading": " YOUR ANSWER HERE\n",
    }
    edit(path, answers, damage, login="")
    checked = check(path)
    assert list(statuses(checked).values()) == ["wrong", "wrong", "right", *["unanswered"] * 2]
    assert checked.answers[0].message == "This line goes through (x̄, ȳ). The best need not."
    assert "NameError: name 'from_a_deleted_cell'" in checked.answers[1].message
    assert "Delete the line" in checked.errors[1]
    assert "`import os`" in checked.errors[2]
    assert checked.damage[0].startswith("The check of `new_units` under “3.")
    assert (checked.name, checked.marks, checked.login_is_blank) == ("quiz", (1, 7), True)
    assert not checked.is_clean


def test_a_class_kit_has_only_the_visible_checks(installed, right, tmp_path):
    release = students_version(nbformat.read(installed, 4))
    set_seed(release, 123456)
    nbformat.write(release, installed)
    shutil.move(tmp_path / "installed/source", tmp_path / "installed/release")
    workspace.lay_out(tmp_path / "kit")
    path = tmp_path / "kit/homework/quiz/quiz.ipynb"
    wrong = {"new_units_answer": "new_units = 'a'", "food_slope_answer": "food_slope = 'a'"}
    edit(path, right | wrong, lambda notebook: remove(notebook, "setup"))
    result = command(path)
    assert result.exit_code == 1
    for text in ["Only the visible checks", "? new_units", "✗ food_slope", "is missing"]:
        assert text in result.output
    assert "marks:" not in result.output
    with pytest.raises(CheckError, match="your instructor has"):
        solution(path, "new_units")


def test_a_courses_release_is_checked_against_itself(path, right):
    def as_released_and_damaged(notebook):
        set_seed(notebook, 123456)
        notebook.metadata.lmcourse = {"cells": ["q1", "new_units"]}
        remove(notebook, "q1")
        next(x for x in notebook.cells if grade_id(x) == "origin_slope").source = "assert True"
        notebook.cells.append(nbformat.from_dict(notebook.cells[-1] | {"id": "copy"}))

    edit(path, right | {"new_units_answer": "new_units = 'a'"}, as_released_and_damaged)
    checked = check(path)
    assert (checked.has_keys, checked.marks) == (False, (0, 0))
    assert statuses(checked)["new_units"] == "passing"
    missing, edited, twice = checked.damage
    assert missing == "A cell that came with the notebook is missing. Its name is 'q1'."
    assert twice.endswith("is there 2 times.") and edited.endswith("was edited.")
    assert "Download a fresh copy from your instructor" in " ".join(describe(checked, 500))


@pytest.mark.parametrize("change", ["key", "question", "seed", "upgrade"])
def test_our_keys_serve_no_other_assignment_of_the_same_name(path, installed, change):
    theirs, stamp = nbformat.read(installed, 4), nbformat.read(path, 4).metadata.lmcourse
    if change == "key":
        theirs.cells[11].source = theirs.cells[11].source.replace('right="b"', 'right="c"')
    elif change == "seed":
        set_seed(theirs, 7)
    else:
        theirs.cells[9].source += " In dollars."
    if change == "upgrade":
        nbformat.write(theirs, installed)
    else:
        released = students_version(theirs)
        released.metadata.lmcourse = {} if change == "key" else stamp
        nbformat.write(released, path)
    with pytest.raises(CheckError, match="no solutions"):
        solution(path, "new_units")


def test_a_solution_is_shown_by_name(path):
    assert solution(path, "new_units").endswith('new_units = "b"')
    assert command(path, "--solution", "reading").output.startswith("**Model answer.**")
    assert "Give one of: origin_slope, food_slope" in command(path, "--solution", "q9").output


def test_a_lectures_exercises_are_checked(path, tmp_path):
    lecture = tmp_path / "my work" / workspace.lecture_file(0)
    worked = solution(lecture, "spread").split("```python")[1].split("```")[0]
    notebook = nbformat.read(lecture, 4)
    (setup,) = (cell for cell in notebook.cells if "practice = Practice" in cell.source)
    for code, status in [(worked, "right"), ("spread = np.var", "wrong")]:
        cells = [setup, new_code_cell(f'import numpy as np\n{code}\npractice.check("spread")')]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), lecture)
        checked = check(lecture)
        assert (checked.name, statuses(checked)) == ("lecture00", {"spread": status})
        assert checked.is_clean == (status == "right")
    assert "mean of the squared deviations" in checked.answers[0].message


def test_a_refresher_is_checked_and_recorded(path, tmp_path):
    refresher = tmp_path / "my work/refresher-linear-algebra.ipynb"
    assert "Q.T @ y" in command(refresher, "--solution", "coordinates").output
    notebook = nbformat.read(refresher, 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("rank_of_groups = ...", "rank_of_groups = 4")
        cell.source = cell.source.replace("pencil = ...", "pencil = [[2, 7], [4, 15]]")
    nbformat.write(notebook, refresher)
    output = command(refresher).output
    assert "refresher-linear-algebra: 1 right, 1 not right yet, 2 unanswered." in output
    assert "There are four columns" in output and "Cells that fail" not in output
    assert Journal(refresher.parent).read().answers == {
        "refresher-linear-algebra": {
            "coordinates": Entry("shown", "shown"),
            "product_by_pencil": Entry("right", "right"),
            "rank_of_groups": Entry("wrong", "wrong"),
        }
    }


@pytest.mark.parametrize(
    ("argument", "cause"),
    [("lecture=99", "no lecture99"), ('refresher="calculus"', "refreshers are probability")],
)
def test_an_unknown_lecture_or_refresher_is_named(tmp_path, argument, cause):
    cells = [new_code_cell(f"practice = Practice({argument})")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "mine.ipynb")
    result = command(tmp_path / "mine.ipynb")
    assert result.exit_code == 1 and cause in " ".join(result.output.split())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "There is no file"),
        (b"", "is empty"),
        (b"%PDF-1.7", "a PDF"),
        (b'{"cells": [', "cut short"),
        (b'{"cells": [{"cell_type": "code", "source": "1"}]}', "not a homework or a lecture"),
    ],
)
def test_what_is_not_a_notebook_of_the_course_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "hw01.ipynb").write_bytes(content)
    result = command(tmp_path / "hw01.ipynb")
    assert result.exit_code == 1
    assert cause in result.output


def test_a_notebook_can_be_given_as_data(path, right, tmp_path):
    edit(path, right)
    checked = check(tmp_path / "nowhere.ipynb", given=json.loads(path.read_bytes()))
    assert (checked.name, checked.marks, checked.is_clean) == ("quiz", (7, 7), True)
