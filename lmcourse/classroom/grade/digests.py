"""All that a student's automatic marks rest on, as digests, to notice when any of it changes."""

import contextlib
import dataclasses
from datetime import datetime, timedelta
from pathlib import Path

from lmcourse.classroom.course import Course
from lmcourse.classroom.grade.paper import Paper
from lmcourse.classroom.gradebook.rows import Submission
from lmcourse.files import digest, files_in

# Raise this when a change to the grader, the library or a data set could move a mark.
# Every score is then held until it is graded again. No other upgrade holds one.
GRADER_FORMAT = 2

_LARGEST_HASHED = 64 * 2**20  # a larger file is known by its size and time


def what_changed(course: Course, assignment: str, paper: str, submission: Submission) -> str:
    """Why the last run on this work no longer stands, or "" if it does. `paper` is a digest."""
    last, student = submission.grading, submission.student
    if not last:
        return "It is not graded yet."
    if last.paper != paper:
        return "The assignment, or the way it is graded, has changed since grading."
    if last.work != of_work(course.folder("submitted", assignment, student)):
        return "The work has changed since grading."
    if not last.failure and last.outcome != of_outcome(course, assignment, submission):
        return "The gradebook and the graded notebook are not from the same run."
    return ""


def of_paper(paper: Paper) -> str:
    """What is the same for the whole class: the editions, the keys, the data and the limits."""
    keys = {name: dataclasses.asdict(key) for name, key in paper.keys.items()}
    files = {name: digest(content) for name, content in paper.files.items()}
    settings = [dataclasses.asdict(paper.limits), [x.name for x in paper.view.shared], paper.ignore]
    variants = [
        vars(x) | {"files": {name: digest(content) for name, content in x.files.items()}}
        for x in paper.variants
    ]
    return digest([GRADER_FORMAT, paper.releases, keys, files, settings, *variants])


def of_work(folder: Path) -> str:
    return digest(contents(folder))


def of_outcome(course: Course, assignment: str, submission: Submission) -> str:
    """What a run left: the notebooks that markers and students are shown, and their scores."""
    paths = course.folder("autograded", assignment, submission.student).glob("*.ipynb")
    scores = {place: mark.automatic for place, mark in submission.marks.items()}
    return digest([{path.name: digest(path.read_bytes()) for path in paths}, scores])


def of_penalty(course: Course, due: datetime | None, submission: Submission) -> str:
    """What nbgrader's own late penalty is worked out from, if the course has one."""
    policy = [course.config.LateSubmissionPlugin, course.config.AssignLatePenalties]
    late = seconds_late(due, submission)
    return digest([policy, late, submission.earned]) if late and any(policy) else ""


def seconds_late(due: datetime | None, submission: Submission) -> float:
    """By nbgrader's own due date."""
    if not due or not submission.timestamp:
        return 0
    late = submission.timestamp - due - (submission.extension or timedelta())
    return max(0, late.total_seconds())


def contents(folder: Path) -> list[object]:
    """The name of each file, followed by its digest."""
    found: list[object] = []
    for name, path in files_in(folder).items():
        found.append(name)
        with contextlib.suppress(OSError):  # grading will report it
            status = path.lstat()
            if path.is_symlink() or not path.is_file() or status.st_size > _LARGEST_HASHED:
                found.append([status.st_size, status.st_mtime_ns])
            else:
                found.append(digest(path.read_bytes()))
    return found
