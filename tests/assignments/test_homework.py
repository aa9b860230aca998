"""What must hold for every assignment that ships."""

import subprocess
import sys

import nbformat
import pytest

from lmcourse import materials
from lmcourse.classroom.course import Course, create, is_test, role
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.exercises.checks import ChoiceKey, FunctionKey
from lmcourse.exercises.questions import questions_in
from lmcourse.exercises.work import Namespace

SOURCES = sorted((materials.ASSIGNMENTS / "source").glob("*/*.ipynb"))


@pytest.fixture(params=SOURCES, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def source(path):
    return nbformat.read(path, 4)


def questions(source):
    return [q for cell in filter(is_test, source.cells) for q in questions_in(cell.source)]


def test_stock_nbgrader_gives_the_reference_everything_and_the_blank_nothing(
    path, source, tmp_path
):
    def nbgrader(command):
        arguments = [sys.executable, "-m", "nbgrader", command, assignment]
        subprocess.run(arguments, cwd=tmp_path, check=True)

    assignment = path.parent.name
    create(tmp_path)
    course = Course(tmp_path)
    nbgrader("generate_assignment")
    blank = course.notebooks("release", assignment)[path.name]
    for student, work in {
        "right": fill_in(blank, reference_answers(source)),
        "blank": blank,
    }.items():
        folder = course.folder("submitted", assignment, student)
        folder.mkdir(parents=True)
        nbformat.write(work, folder / path.name)
    nbgrader("autograde")

    automatic = sum(role(cell)["points"] for cell in filter(is_test, source.cells))
    with course.gradebook() as gradebook:
        right = gradebook.find_submission(assignment, "right")
        assert right.score == automatic
        assert 0.7 <= automatic / right.max_score <= 0.8
        assert gradebook.find_submission(assignment, "blank").score == 0
    graded = nbformat.read(course.folder("autograded", assignment, "blank") / path.name, 4)
    errors = {output.ename for cell in filter(is_test, graded.cells) for output in cell.outputs}
    assert errors == {"Unanswered"}


def test_every_named_mistake_loses_the_mark_and_gets_its_own_message(source):
    found = questions(source)
    assert len(found) == sum(map(is_test, source.cells))
    for q in found:
        (key,) = q.keys
        assert q.visible
        assert len(key.mistakes) >= 2
        assert q.judge(Namespace({q.name: key.right})).status == "right"
        for message, answer in key.mistakes.items():
            if isinstance(key, ChoiceKey):
                message, answer = answer, message
            verdict = q.judge(Namespace({q.name: answer}))
            assert (verdict.status, verdict.message) == ("wrong", message)


def test_returning_the_visible_example_earns_nothing(source):
    for q in questions(source):
        if isinstance(q.keys[0], FunctionKey):
            copied = Namespace({q.name: lambda *_, shown=q.visible[0].gives: shown})
            assert q.judge(copied).status == "wrong"


def test_no_answer_needs_an_earlier_one(source):
    code = [cell for cell in source.cells if cell.cell_type == "code"]
    variables = {}
    for cell in code:
        if is_test(cell):
            exec(cell.source, variables)
        elif role(cell).get("solution"):
            variables = {}
            exec(code[0].source + "\n" + cell.source, variables)


def test_written_answers_keep_a_model_answer_and_rubric_in_the_solution_region(source):
    written = [c.source for c in source.cells if role(c).get("grade") and role(c).get("solution")]
    assert written
    for text in written:
        assert text.startswith("### BEGIN SOLUTION\n**Model answer.**")
        assert "**Rubric.**" in text
        assert text.endswith("### END SOLUTION")
