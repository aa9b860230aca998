"""What an instructor's commands share: the course that they run in, and their last line."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lmcourse.cli.errors import reporting
from lmcourse.terminal import say

if TYPE_CHECKING:
    from lmcourse.classroom.course import Course

Assignment = Annotated[str, typer.Argument(help="The assignment's name, such as hw01.")]


@contextlib.contextmanager
def in_course() -> Iterator[Course]:
    """The course in the current folder."""
    from lmcourse.classroom.course import Course, CourseError
    from lmcourse.classroom.opening import opened

    with reporting(CourseError):
        yield opened(Course(Path.cwd()), say)


@contextlib.contextmanager
def as_step(assignment: str | None = None, keeps_copy: bool = False) -> Iterator[Course]:
    """One step of the term. `keeps_copy` backs up the gradebook afterwards, if it has changed."""
    from lmcourse.classroom.gradebook.backups import back_up_if_changed
    from lmcourse.classroom.results.status import next_step

    with in_course() as course:
        yield course
        if keeps_copy:
            back_up_if_changed(course)
        say(f"Next: {next_step(course, assignment)}")
