"""The gradebook, which holds the roster, the receipts, the editions and the marks."""

import contextlib
from collections.abc import Iterator

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import locks, logbook, staging, store, unchecked
from lmcourse.classroom.gradebook.backups import explained, gradebook_file, loss
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.classroom.people import Roster
from lmcourse.files import files_in

_IN_USE = "gradebook-in-use"  # an empty file, by which a lost gradebook is told from a new one


class NeedsUpgrade(CourseError):
    """The gradebook holds work, and none of our tables yet."""


@contextlib.contextmanager
def open_gradebook(course: Course, writing: bool = False) -> Iterator[Gradebook]:
    """One transaction. Keep it short: while it lasts, other programs wait to write."""
    bring_up_to_date(course)
    with explained(course), store.transaction(gradebook_file(course), writing) as gradebook:
        if writing:
            unchecked.note(course, logbook.lost(course, gradebook))
            logbook.check_folders(course, gradebook)
        yield gradebook
        pages = logbook.new_pages(course, gradebook) if writing else {}
    if writing:
        logbook.write(course, pages)
        note_in_use(course)


def bring_up_to_date(course: Course) -> list[str]:
    """Make the gradebook ready for use, and return the assignments for which it was behind."""
    with explained(course):
        if _version(course) != store.VERSION:
            _begin(course)
        return logbook.catch_up(course)


@contextlib.contextmanager
def course_lock(course: Course) -> Iterator[None]:
    """Wait for any other command that is changing this course's folders."""
    course.scratch.mkdir(exist_ok=True)
    with explained(course), locks.exclusive(course.scratch / "lock"):
        yield


def read_roster(course: Course) -> Roster:
    with open_gradebook(course) as gradebook:
        return gradebook.roster()


def read_receipts(course: Course, assignment: str) -> dict[str, Receipt]:
    with open_gradebook(course) as gradebook:
        return gradebook.receipts(assignment)


def was_in_use(course: Course) -> bool:
    return (course.scratch / _IN_USE).exists()


def note_in_use(course: Course) -> None:
    if not was_in_use(course):
        course.scratch.mkdir(exist_ok=True)
        (course.scratch / _IN_USE).touch()


def _version(course: Course) -> int:
    if not gradebook_file(course).exists():
        return 0
    with store.transaction(gradebook_file(course)) as gradebook:
        if gradebook.version() > store.VERSION:
            raise CourseError("A later lmcourse has used this course. Upgrade lmcourse to open it.")
        return gradebook.version()


def _begin(course: Course) -> None:
    """Give a new course its tables. An empty gradebook never takes the place of a lost one."""
    path, has_tables, has_work = gradebook_file(course), False, False
    if path.exists():
        with store.transaction(path) as gradebook:
            has_tables, has_work = gradebook.has_nbgraders_tables(), gradebook.has_graded_work()
    has_old_files = any(x.endswith(".json") for x in files_in(course.scratch, ignore=["staging"]))
    graded = (course.folder("autograded", x, "*") / "*.ipynb" for x in course.assignments())
    had_work = was_in_use(course) or any(map(course.matches, graded))
    if (had_work and not has_work) or (has_old_files and not has_tables):
        # Any of nbgrader's commands makes an empty one where it finds none.
        raise loss(course, "has been replaced by an empty one" if path.exists() else "is missing")
    if not was_in_use(course):
        logbook.begin(course)
    if has_work or has_old_files:
        raise NeedsUpgrade("This gradebook is of an earlier lmcourse. Run `lmcourse status` first.")
    if not has_tables:
        # nbgrader adds them one at a time, and a kill would leave some. So copy them in at once.
        with staging.staging(course) as folder:
            course.stock_gradebook(new_in=folder).close()
            store.copy_tables(folder / "gradebook.db", path)
    with store.transaction(path, writing=True) as gradebook:
        if not gradebook.version():
            gradebook.add_our_tables()
