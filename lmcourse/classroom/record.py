"""What grading found out about each submission, kept for later commands beside the gradebook."""

import contextlib
import dataclasses
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lmcourse.classroom.course import Course

Status = Literal["graded", "not graded", "unfinished"]


@dataclass(frozen=True)
class Record:
    """Only with the status "graded" do the gradebook's automatic marks stand.

    For "not graded", the first doubt is the cause. "unfinished" is left by a run that was killed.
    """

    status: Status
    repairs: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    fingerprint: str = ""  # of all that the marks depend on
    scores: dict[str, float | None] = field(default_factory=dict)  # automatic, by "notebook/cell"
    answers: dict[str, str] = field(default_factory=dict)  # digests of what a person marks
    logins: list[tuple[str, int]] = field(default_factory=list)  # as marked on, each with its seed


def state_folder(course: Course) -> Path:
    folder = course.root / ".lmcourse" / "grading"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_record(course: Course, assignment: str, student: str) -> Record | None:
    """The student's record, or None if lmcourse has not graded them."""
    try:
        return Record(**json.loads(_path(course, assignment, student).read_text(encoding="utf-8")))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def write_record(course: Course, assignment: str, student: str, record: Record) -> None:
    path = _path(course, assignment, student)
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(dataclasses.asdict(record), indent=1), encoding="utf-8")
    draft.replace(path)


@contextlib.contextmanager
def grading_lock(course: Course) -> Iterator[None]:
    """Wait for any other run in this course. SQLite's lock ends with its process, everywhere."""
    with contextlib.closing(sqlite3.connect(state_folder(course) / "lock", timeout=0.5)) as lock:
        while True:
            try:
                lock.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
        yield


def _path(course: Course, assignment: str, student: str) -> Path:
    return state_folder(course) / assignment / f"{student}.json"
