"""Every assignment that ships, through `release` and through both graders."""

import shutil

import nbformat
import pytest
from nbgrader.converters import Autograde

from lmcourse import materials
from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.classroom.release.authoring import course_seed
from lmcourse.classroom.release.release import release
from lmcourse.grading.notebook.cells import grade_id, is_test, role
from lmcourse.grading.notebook.login_cell import set_login, set_seed
from lmcourse.grading.notebook.stripping import students_version

ASSIGNMENTS = sorted({path.parent.name for path in materials.homework().glob("*/*.ipynb")})


@pytest.fixture(scope="module")
def new_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    create(folder)
    # The shipped settings would hand nbgrader's grading to lmcourse.
    (folder / "nbgrader_config.py").write_text("c.Execute.timeout = 300", encoding="utf-8")
    Course(folder).stock_gradebook().close()  # a new one takes seconds
    return folder


def marks(course, assignment, student):
    with course.stock_gradebook() as gradebook:
        notebooks = gradebook.find_submission(assignment, student).notebooks
        return {(x.name, cell.name): cell.auto_score for x in notebooks for cell in x.grades}


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_it_is_released_and_both_graders_give_the_reference_all_and_the_blank_nothing(
    assignment, new_course, tmp_path
):
    course = Course(shutil.copytree(new_course, tmp_path / "course"))
    # This is our grader's turn: it refuses unless each test gives the reference all of its
    # points and the blank none.
    release(course, assignment)
    full = {}
    for name, blank in course.notebooks("release", assignment).items():
        source = course.notebooks("source", assignment)[name]
        tests = filter(is_test, source.cells)
        full |= {(name.removesuffix(".ipynb"), grade_id(x)): role(x)["points"] for x in tests}

        # A workspace's copy is made without nbgrader, and must be the same.
        workspace = students_version(nbformat.read(materials.homework() / assignment / name, 4))
        set_seed(workspace, course_seed(course))
        assert workspace.cells == blank.cells

        right = fill_in(blank, reference_answers(source))
        set_login(right, "right")
        for student, work in {"right": right, "blank": blank}.items():
            folder = course.folder("submitted", assignment, student)
            folder.mkdir(parents=True, exist_ok=True)
            nbformat.write(work, folder / name)

    course.convert(Autograde, assignment_id=assignment)
    for student, expected in {"right": full, "blank": dict.fromkeys(full, 0)}.items():
        given = marks(course, assignment, student)
        assert {cell: given[cell] for cell in full} == expected
    for path in course.folder("autograded", assignment, "blank").glob("*.ipynb"):
        tests = filter(is_test, nbformat.read(path, 4).cells)
        assert {output.ename for cell in tests for output in cell.outputs} == {"Unanswered"}
