"""Makes stock nbgrader safe in an lmcourse course. In any other, these behave as stock does.

A course's nbgrader_config.py names them. So does a file that is installed with lmcourse, for
courses that are older than they are. Each Jupyter server loads this, so it imports little.
"""

import contextlib
import csv
import datetime
import fnmatch
import os
import re
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbgrader.converters import NbGraderException
from nbgrader.plugins import CsvExportPlugin

from lmcourse.classroom.course import CONFIG, Course, CourseError
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.opening import opened

_COLUMNS = ["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"]
_COLUMNS += ["raw_score", "late_submission_penalty", "score", "max_score", "status"]


def our_course(folder: Path) -> Path | None:
    """The course that this is in, if `lmcourse init` made it or it has a course.toml."""
    root = next((x for x in [folder, *folder.parents] if (x / CONFIG).is_file()), None)
    if root and ((root / "course.toml").exists() or b"lmcourse." in (root / CONFIG).read_bytes()):
        return root
    return None


def course_of(step: Any) -> Course:
    """The course as one of nbgrader's apps or converters has it, command-line options and all."""
    config = step.config.copy()
    config.CourseDirectory = config.CourseDirectory.copy()
    config.CourseDirectory.update(step.coursedir.trait_values(config=True))
    return opened(Course(Path(step.coursedir.root), config), step.log.warning)


class Release(NotebookExporter):
    """`nbgrader generate_assignment` makes this before it removes what students may have had."""

    def __init__(self, **settings: Any) -> None:
        converter = settings["parent"]
        if our_course(Path(converter.coursedir.root)):
            from lmcourse.classroom.grade.editions import remember_if_released

            course = course_of(converter)
            for name in fnmatch.filter(course.assignments(), converter.coursedir.assignment_id):
                remember_if_released(course, name)
        super().__init__(**settings)  # type: ignore[no-untyped-call]


class Feedback(HTMLExporter):
    """`nbgrader generate_feedback` makes this before it removes any page."""

    def __init__(self, **settings: Any) -> None:
        converter = settings["parent"]
        if our_course(Path(converter.coursedir.root)):
            refusal = (
                "nbgrader's feedback would show students the hidden tests and mark schemes, so "
                f"none was made. Run `lmcourse feedback {converter.coursedir.assignment_id}`."
            )
            converter.log.error(refusal)
            raise NbGraderException(refusal)
        super().__init__(**settings)  # type: ignore[no-untyped-call]


class Export(CsvExportPlugin):
    """`nbgrader export`, in its own columns, with an empty score where there is no final one."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # nbgrader opens the gradebook next, by a URL in which a folder's %20 would be a space.
        layout = self.parent.coursedir
        if our_course(Path(layout.root)) == Path.cwd():
            layout.db_url = layout.db_url.replace(f":///{layout.root}{os.sep}", ":///")

    def export(self, gradebook: Any) -> None:
        if not our_course(Path(self.parent.coursedir.root)):
            super().export(gradebook)
            return
        try:
            rows = self._rows(course_of(self.parent))
        except CourseError as error:
            self.parent.fail("%s", error)
        with Path(self.to or "grades.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([_COLUMNS, *rows])
        self.log.info("Exported grades to %s. A score that is not final is empty.", file.name)

    def _rows(self, course: Course) -> list[list[object]]:
        from lmcourse.classroom.lms.sheet import own_text
        from lmcourse.classroom.results.standings import standings

        rows: list[list[object]] = []
        for name in map(str, self.assignment or filter(course.is_released, course.assignments())):
            for x in standings(course, name):
                if self.student and x.student not in map(str, self.student):
                    continue
                times = [_in_utc(x.lateness.due), _in_utc(x.lateness.handed_in)]
                who = [x.student, x.person.last, x.person.first, *[*x.person.ids("email"), ""][:1]]
                scores = [None if x.score is None else x.earned, x.penalty, x.score, x.out_of]
                rows.append([name, *times, *map(own_text, who), *scores, x.status])
        return rows


class Sanitise(Preprocessor):
    """Cuts what formgrader shows of a notebook down to what our own pages show, and notes it."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        folder = Path(resources["metadata"].get("path", "")).resolve()
        if root := our_course(folder):
            for cell in nb.cells:
                _sanitise(cell, folder)
            # A gradebook that cannot be opened is reported by the next command.
            with contextlib.suppress(CourseError):
                course = opened(Course(root), self.log.warning)
                with open_gradebook(course, writing=True) as gradebook:
                    gradebook.note_shown(resources.get("submission_id", ""))
        return nb, resources


def _sanitise(cell: NotebookNode, folder: Path) -> None:
    from lmcourse.classroom.results import rendering

    cell.metadata = {x: value for x, value in cell.metadata.items() if x == "nbgrader"}
    if cell.cell_type != "code":
        cell.source, cell.cell_type = _inert(rendering.source(cell, folder=folder)), "markdown"
        cell.pop("attachments", None)
    for output in cell.get("outputs", []):
        if "data" in output:
            output.data, output.metadata = {"text/html": _inert(rendering.output(output))}, {}


def _inert(clean: str) -> str:
    """One line that neither Markdown nor MathJax, which can make links, will read again."""
    line = re.sub(r"[\r\n$\\]", lambda found: f"&#{ord(found[0])};", clean)
    line = line.replace("<table>", '<table class="table table-condensed" style="width: auto">')
    return f'<div class="tex2jax_ignore">{line}</div>'


def _in_utc(time: datetime.datetime | None) -> datetime.datetime | None:
    return time and time.astimezone(datetime.UTC).replace(tzinfo=None)
