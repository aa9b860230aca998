"""Every assignment that ships, through the real graders."""

import subprocess
import sys

import nbformat
import pytest

from lmcourse import materials
from lmcourse.classroom.course import Course, create
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.grading.cells import is_test, role

SOURCES = sorted((materials.ASSIGNMENTS / "source").glob("*/*.ipynb"))


@pytest.fixture(params=SOURCES, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def source(path):
    return nbformat.read(path, 4)


def test_stock_nbgrader_gives_the_reference_everything_and_the_blank_nothing(
    path, source, tmp_path
):
    def nbgrader(command):
        arguments = [sys.executable, "-m", "nbgrader", command, assignment]
        subprocess.run(arguments, cwd=tmp_path, check=True)

    assignment = path.parent.name
    create(tmp_path)
    # The shipped settings would hand the grading to lmcourse.
    (tmp_path / "nbgrader_config.py").write_text("c.Execute.timeout = 120", encoding="utf-8")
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
        assert gradebook.find_submission(assignment, "blank").score == 0
    graded = nbformat.read(course.folder("autograded", assignment, "blank") / path.name, 4)
    errors = {output.ename for cell in filter(is_test, graded.cells) for output in cell.outputs}
    assert errors == {"Unanswered"}
