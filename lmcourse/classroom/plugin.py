"""Makes `nbgrader autograde`, and formgrader's Autograde button, grade as `lmcourse grade` does.

A course's nbgrader_config.py names both things here. Preprocessors would come too late: by then
nbgrader has skipped a renamed notebook, and failed on one that it cannot read.
"""

import contextlib
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade import digests
from lmcourse.classroom.grade.filing import file_work
from lmcourse.classroom.grade.paper import prepare
from lmcourse.classroom.grade.submission import GradedWork, grade_submission, start_runner
from lmcourse.classroom.gradebook import course_lock
from lmcourse.classroom.gradebook.backups import back_up_if_changed
from lmcourse.classroom.gradebook.rows import Grading
from lmcourse.classroom.guards import course_of
from lmcourse.grading.repair.find import Unreadable, find
from lmcourse.grading.sandbox.confinement import SandboxError


def name_notebooks(notebooks: list[str], **_: str) -> None:
    """Give nbgrader the released names of one student's notebooks, whatever theirs are called."""
    course, folder = Course(Path.cwd()), Path(notebooks[0]).parent
    (assignment,) = (
        name
        for name in course.assignments()
        if folder.match(str(course.folder("submitted", name, "*")))
    )
    releases = course.notebooks("release", assignment)
    names = list(releases)
    with contextlib.suppress(Unreadable):  # grading will report it
        names = list(find(folder, releases))
    notebooks[:] = [str(folder / name) for name in names]


class Grader(NotebookExporter):
    """Grades a submission when nbgrader first asks for one of its notebooks."""

    _graded: tuple[str, str] | None = None

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        converter: Any = self.parent
        course = course_of(converter)
        assignment, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        if self._graded != (assignment, student):
            self._grade(course, assignment, student, converter.log)
            self._graded = assignment, student
        graded = course.folder("autograded", assignment, student) / Path(filename).name
        graded.chmod(0o644)  # nbgrader writes it again, and then sets its permissions
        return graded.read_text(encoding="utf-8"), resources | {"output_extension": ".ipynb"}

    def _grade(self, course: Course, assignment: str, student: str, log: Any) -> None:
        with course_lock(course):
            if not self._graded:
                back_up_if_changed(course)
            paper, notes = prepare(course, assignment, before_change=lambda: None)
            folder = course.folder("submitted", assignment, student)
            run = Grading(digests.of_work(folder), digests.of_paper(paper))
            try:
                with start_runner(paper, sandbox=True) as runner:
                    work = grade_submission(folder, paper, runner)
            except SandboxError as error:
                work = GradedWork(str(error))
            run = file_work(course, assignment, student, paper, work, run).grading or run
        if run.failure:
            raise CourseError(f"{student} was not graded. {run.failure}")
        marked_on = [f"Marked on {run.marked_on}."] if run.marked_on else []
        for line in notes + run.repairs + run.doubts + run.notes + marked_on:
            log.warning("%s: %s", student, line)
