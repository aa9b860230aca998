"""Grading with stock nbgrader, one student at a time.

nbgrader marks a damaged notebook as if the work were wrong. Here it gets no score, and is reported.
"""

import contextlib
import glob
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from nbgrader.converters import Autograde
from nbgrader.utils import rmtree

from lmcourse.classroom.course import Course, CourseError, is_test, read_notebook, role
from lmcourse.classroom.marks import Marks, total


@dataclass(frozen=True)
class Outcome:
    """One student's marks, or None and a note that says why there are none."""

    student: str
    marks: Marks | None
    note: str = ""


def grade(course: Course, assignment: str) -> Iterator[Outcome]:
    """Grade every submission afresh. Manual marks and comments are kept."""
    released = course.notebooks("release", assignment)
    _check_tests_are_current(course, assignment)
    students = course.students(assignment)
    if not students:
        raise CourseError(
            f"Nobody has handed in {assignment}. Put each student's notebook in "
            f"{course.folder('submitted', assignment, 'STUDENT')}, and grade again."
        )
    for student in students:
        try:
            note = _run(course, assignment, student, released)
        except CourseError as error:
            _withdraw(course, assignment, student)
            yield Outcome(student, None, str(error))
        else:
            with course.gradebook() as gradebook:
                marks = total(gradebook.find_submission(assignment, student).notebooks)
            yield Outcome(student, marks, note)


def _run(course: Course, assignment: str, student: str, released: dict[str, NotebookNode]) -> str:
    """Grade one submission, and return anything about it that the instructor should know."""
    if glob.escape(student) != student:
        raise CourseError("nbgrader cannot read a folder with [, * or ? in its name. Rename it.")
    folder = course.folder("submitted", assignment, student)
    for name, original in released.items():
        if not (folder / name).is_file():
            found = ", ".join(sorted(path.name for path in folder.iterdir())) or "nothing"
            raise CourseError(f"There is no {name}; the folder holds {found}. Rename the notebook.")
        if _skeleton(read_notebook(folder / name)) != _skeleton(original):
            raise CourseError(
                f"Cells of {name} were deleted, copied, moved or changed in type. "
                "Put the answers into a fresh copy of the release."
            )
    course.convert(Autograde, assignment_id=assignment, student_id=student)
    graded = course.folder("autograded", assignment, student)
    cells = [cell for name in released for cell in read_notebook(graded / name).cells]
    if any(is_test(cell) and cell.get("execution_count") is None for cell in cells):
        raise CourseError("A test did not run. Put the answers into a fresh copy of the release.")
    errors = [
        (cell, output.ename)
        for cell in cells
        for output in cell.get("outputs", [])
        if output.output_type == "error"
    ]
    if any(name == "CellTimeoutError" for _, name in errors):
        return "A cell ran out of time. Look at the notebook."
    if any(role(cell).get("locked") and not is_test(cell) for cell, _ in errors):
        return "A cell that was given to the student failed. Look at the notebook."
    return ""


def _skeleton(notebook: NotebookNode) -> list[tuple[object, ...]]:
    """The answer, test and given code cells in order: what nbgrader relies on to be intact."""
    return [
        (cell.cell_type, *(role(cell).get(key) for key in ["grade_id", "grade", "solution"]))
        for cell in notebook.cells
        if any(role(cell).get(key) for key in ["grade", "solution", "task"])
        or (role(cell).get("locked") and cell.cell_type == "code")
    ]


def _check_tests_are_current(course: Course, assignment: str) -> None:
    """nbgrader runs the tests saved at release, whatever the source now says."""
    for name, notebook in course.notebooks("source", assignment).items():
        tests = {role(cell).get("grade_id", ""): cell for cell in notebook.cells if is_test(cell)}
        current = {test: (cell.source, role(cell).get("points")) for test, cell in tests.items()}
        saved = _saved_tests(course, assignment, name.removesuffix(".ipynb"))
        for test in current | saved:
            is_generated = test in tests and test in saved and "AUTOTEST" in tests[test].source
            if current.get(test) != saved.get(test) and not is_generated:
                raise CourseError(
                    f"The test {test!r} is not as it was released. "
                    f"Run `lmcourse release {assignment}`, then grade again."
                )


def _saved_tests(course: Course, assignment: str, notebook: str) -> dict[str, tuple[str, float]]:
    """The code and points of each test in the gradebook."""
    with course.gradebook() as gradebook, contextlib.suppress(MissingEntry):
        record = gradebook.find_notebook(notebook, assignment)
        code = {cell.name: cell.source for cell in record.source_cells}
        answers = {cell.name for cell in record.solution_cells}
        tests = [cell for cell in record.grade_cells if cell.name not in answers]
        return {test.name: (code[test.name], test.max_score) for test in tests}
    return {}


def _withdraw(course: Course, assignment: str, student: str) -> None:
    """Drop automatic marks that belong to an earlier or unfinished run."""
    graded = course.folder("autograded", assignment, student)
    if graded.exists():
        rmtree(graded)
    with course.gradebook() as gradebook, contextlib.suppress(MissingEntry):
        for notebook in gradebook.find_submission(assignment, student).notebooks:
            for cell in notebook.grades:
                cell.auto_score, cell.needs_manual_grade = None, True
        gradebook.db.commit()
