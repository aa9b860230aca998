"""Where the gradebook's file is, its copies in backups/, and the way back when it is lost."""

import contextlib
import datetime
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from lmcourse.classroom.course import CONFIG, Course, CourseError
from lmcourse.classroom.gradebook import store
from lmcourse.files import replacing


def gradebook_file(course: Course) -> Path:
    scheme, _, place = (course.layout.db_url or "sqlite:///gradebook.db").partition(":///")
    if not scheme.startswith("sqlite") or not place:
        raise CourseError(
            f"lmcourse needs the gradebook in an SQLite file, and db_url in {CONFIG} names a "
            "database server. lmcourse's CHANGELOG.md says how to copy it into one."
        )
    return course.root / place.partition("?")[0]


def back_up(course: Course) -> Path:
    """Copy the gradebook into backups/, under a name that sorts after the others."""
    copy = course.root / "backups" / f"gradebook-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.db"
    with explained(course), replacing(copy) as draft:
        store.copy(gradebook_file(course), draft)
        if store.is_damaged(draft):  # it would stand in front of the last good copy
            raise loss(course, "is damaged")
    return copy


def newest_backup(course: Course) -> Path | None:
    return max(_copies(course), default=None)


def back_up_if_changed(course: Course) -> None:
    newest = newest_backup(course)
    if not newest or newest.stat().st_mtime_ns <= gradebook_file(course).stat().st_mtime_ns:
        back_up(course)


def loss(course: Course, what: str) -> CourseError:
    """The error for a gradebook that is missing, empty or damaged."""
    name = gradebook_file(course).name
    cause = f"{name} {what}. It held the roster, the marks and the comments."
    if newest := next((x for x in _copies(course) if not store.is_damaged(x)), None):
        return CourseError(
            f"{cause} Put it back if you moved it. Otherwise copy backups/{newest.name}, which is "
            f"named for the time when it was made, to {name}, and run `lmcourse status`."
        )
    return CourseError(
        f"{cause} backups/ has no sound copy, so put back one of your own. To begin again with no "
        f"marks instead, move {course.layout.autograded_directory}/, .lmcourse/ and any {name} "
        "out of the course, and run `roster`, `collect` and `grade` again."
    )


@contextlib.contextmanager
def explained(course: Course) -> Iterator[None]:
    """Name the cause of a failure that comes from the gradebook's file, or from its disk."""
    try:
        yield
    except (CourseError, OSError):
        raise
    except Exception as error:  # what is read from a damaged file can fail in any way
        path, cause = gradebook_file(course), getattr(error, "orig", error)  # as SQLAlchemy wraps
        if store.is_damaged(path):
            raise loss(course, "is damaged") from error
        if not isinstance(cause, sqlite3.DatabaseError):
            raise
        if store.error_code(cause) == sqlite3.SQLITE_FULL:
            raise CourseError(
                f"The disk is full, so {path.name} could not be saved or copied. What it held is "
                "safe. Make room, and run the command again."
            ) from error
        raise CourseError(
            f"{path.name} cannot be used: {cause}. Check that you may write to it and its folder, "
            "that the disk has room, and that no other program holds it."
        ) from error


def _copies(course: Course) -> list[Path]:
    """The newest first."""
    return sorted(course.root.glob("backups/gradebook-*.db"), reverse=True)
