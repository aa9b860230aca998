"""A made-up class, whose work is derived from an assignment's own solutions and named mistakes."""

import copy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from lmcourse.classroom.course import Course, CourseError, create
from lmcourse.exercises.checks import ChoiceKey, ValueKey
from lmcourse.exercises.questions import questions_in
from lmcourse.exercises.students import VARIABLE, Student
from lmcourse.exercises.work import Namespace, to_plain
from lmcourse.grading.cells import is_test, role
from lmcourse.grading.login_cell import seed_of, set_login
from lmcourse.grading.versions import without_markers

_LABEL = "MADE-UP.txt"


def demo_course(folder: Path) -> Course:
    """A course for the demo. Any other folder in use is refused: it may hold real work."""
    if folder.exists() and any(folder.iterdir()) and not (folder / _LABEL).exists():
        raise CourseError(
            f"{folder} is not empty. Give the demo a new folder: `lmcourse demo DIR`."
        )
    create(folder)
    label = "`lmcourse demo` made this course. Its students and their work are made up.\n"
    (folder / _LABEL).write_text(label, encoding="utf-8")
    return Course(folder)


def hand_in(course: Course, assignment: str) -> list[str]:
    """Put the made-up students' work in submitted/, and return their names."""
    sources = course.notebooks("source", assignment)
    work: dict[str, dict[str, str]] = {}
    for name, blank in course.notebooks("release", assignment).items():
        right = reference_answers(sources[name])
        first_half = dict(list(right.items())[: len(right) // 2])
        mistakes = mistaken_answers(sources[name], Student("mistaken", seed_of(blank) or 0))
        work = {
            "all-right": right,
            "blank": {},
            "mistaken": right | mistakes,
            "stopped-halfway": first_half,
            "upload-cut-short": right,
        }
        for student, answers in work.items():
            notebook = fill_in(blank, answers)
            set_login(notebook, student if answers else "")
            text = nbformat.writes(notebook)[: 2000 if student == "upload-cut-short" else None]
            folder = course.folder("submitted", assignment, student)
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    return list(work)


def fill_in(blank: NotebookNode, answers: dict[str, str]) -> NotebookNode:
    """The students' version with these answers typed in, by cell id."""
    notebook = copy.deepcopy(blank)
    for cell in notebook.cells:
        cell.source = answers.get(role(cell).get("grade_id", ""), cell.source)
    return notebook


def reference_answers(source: NotebookNode) -> dict[str, str]:
    """Each answer cell's solution. Prose is a stand-in, as the model answer holds the rubric."""
    return {
        role(cell)["grade_id"]: without_markers(cell.source)
        if cell.cell_type == "code"
        else "This made-up student's written answer would stand here."
        for cell in source.cells
        if role(cell).get("solution")
    }


def mistaken_answers(source: NotebookNode, student: Student) -> dict[str, str]:
    """Every other value or choice, answered with a mistake that its key names."""
    answers = {}
    answer_cell, work = "", Namespace({VARIABLE: student})
    for cell in source.cells:
        if role(cell).get("solution"):
            answer_cell = role(cell)["grade_id"]
        for question in questions_in(cell.source, work) if is_test(cell) else []:
            for key in question.keys:
                if isinstance(key, ChoiceKey) and key.mistakes:
                    answers[answer_cell] = f"{question.name} = {next(iter(key.mistakes))!r}"
                elif isinstance(key, ValueKey) and key.mistakes:
                    wrong = to_plain(next(iter(key.mistakes.values())))
                    answers[answer_cell] = f"{question.name} = {wrong!r}"
    return dict(list(answers.items())[1::2])
