"""Assignments whose logbook was lost, so that the gradebook may be a backup with no sign of it.

The doubt is kept as a file, which no backup can take back and which the instructor can delete.
"""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import logbook
from lmcourse.classroom.gradebook.store import Gradebook

_SUFFIX = ".unchecked"
_TEXT = "Delete this file only if you are sure that gradebook.db is the latest one.\n"


def sign(course: Course, assignment: str) -> Path:
    return logbook.page(course, assignment).with_suffix(_SUFFIX)


def assignments(course: Course, gradebook: Gradebook) -> set[str]:
    signs = (course.root / logbook.FOLDER).glob(f"[!.]*{_SUFFIX}")
    return {unquote(path.stem) for path in signs} | logbook.lost(course, gradebook)


def note(course: Course, lost: Iterable[str]) -> None:
    """Call this before the lost pages are written again."""
    for assignment in lost:
        sign(course, assignment).parent.mkdir(exist_ok=True)
        sign(course, assignment).write_text(_TEXT, encoding="utf-8")


def forget_what_went_out(gradebook: Gradebook, assignment: str) -> None:
    """Other feedback and scores may have followed those that this gradebook knows of."""
    for what in ["feedback", "export"]:
        # Even a blank is saved, so that its stamp outranks those of other backups.
        was_made = gradebook.made_from(assignment, what)
        gradebook.save_made_from(assignment, what, "not known" if was_made else "")
