import shutil

import nbformat
import pytest
from nbgrader.converters import GenerateAssignment

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.mark.marking import save_mark
from lmcourse.classroom.roster import enrol
from tests.classroom.making import write
from tests.classroom.term.made_up_term import EARNED, POINTS, ROSTER
from tests.grading.running import answer, cell, check, notebook


@pytest.fixture(scope="session")
def graded_term(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    create(folder)
    shutil.rmtree(folder / "source")
    course = Course(folder)
    enrol(course, write(folder / "class.csv", ROSTER))
    for number, (name, points) in enumerate(POINTS.items(), 1):
        source = notebook(
            cell(f"This goes with lecture {number}.", kind="markdown"),
            answer("x", "x = 42"),
            check("x", "assert x == 42", 1),
            cell("Because.", "why", "markdown", grade=True, solution=True, points=points - 1),
        )
        write(folder / f"source/{name}/{name}.ipynb", nbformat.writes(source))
        course.convert(GenerateAssignment, assignment_id=name)
        blank = course.notebooks("release", name)[f"{name}.ipynb"]
        work = nbformat.writes(fill_in(blank, {"x_answer": "x = 42", "why": "So."}))
        earned = {student: own[name] for student, own in EARNED.items() if name in own}
        for student in earned:
            write(course.folder("submitted", name, student) / f"{name}.ipynb", work)
        grade(course, name, sandbox=False, jobs=1)
        for student, mark in earned.items():
            save_mark(course, name, student, "why", mark - 1)
    return folder


@pytest.fixture
def course(graded_term, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Course(shutil.copytree(graded_term, tmp_path / "Stats 101"))
