"""Writing the students' version of an assignment."""

import re
import shutil
import tempfile
from pathlib import Path

from nbgrader.converters import GenerateAssignment
from nbgrader.utils import rmtree

from lmcourse.classroom.course import Course, CourseError, read_notebook

# nbgrader removes the markers it recognises. One that is left was mistyped, and hid nothing.
_MARKER = re.compile(
    r"^[^\w\n]*(begin|end)[ _-]*(solution|hidden[ _-]*test|mark[ _-]*scheme)s?[^\w\n]*$",
    re.IGNORECASE | re.MULTILINE,
)


def release(course: Course, assignment: str) -> list[Path]:
    """Write the students' version and return its files. A failure leaves the last one in place."""
    course.notebooks("source", assignment)
    destination = course.folder("release", assignment)
    with tempfile.TemporaryDirectory(dir=course.root, prefix=".release-") as staging:
        try:
            course.convert(
                GenerateAssignment, assignment_id=assignment, release_directory=Path(staging).name
            )
        except CourseError as error:
            raise CourseError(
                f"{assignment} was not released. Mend its source and try again. {error}"
            ) from error
        draft = Path(staging) / assignment
        for notebook in draft.glob("*.ipynb"):
            _refuse_stray_markers(notebook)
        if destination.exists():
            rmtree(destination)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, destination)
    return sorted(path for path in destination.rglob("*") if path.is_file())


def _refuse_stray_markers(notebook: Path) -> None:
    for number, cell in enumerate(read_notebook(notebook).cells, start=1):
        if marker := _MARKER.search(cell.source):
            raise CourseError(
                f"{notebook.name} was not released: cell {number} has {marker[0].strip()!r}, which "
                "hides nothing. Write markers in pairs and in capitals: BEGIN SOLUTION and END "
                "SOLUTION, and likewise HIDDEN TESTS and MARK SCHEME."
            )
