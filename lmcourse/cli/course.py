"""The commands that make a course your own, and hand it out."""

from pathlib import Path
from typing import Annotated

import typer

from lmcourse.cli.errors import reporting
from lmcourse.cli.instructor import as_step
from lmcourse.terminal import console, count, say, shown

app = typer.Typer()


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a standard nbgrader course with the assignments, never overwriting a file."""
    from lmcourse.classroom.course import Course, CourseError
    from lmcourse.classroom.opening import opened
    from lmcourse.classroom.release.authoring import create
    from lmcourse.classroom.results.status import next_step

    with reporting(CourseError):
        added = create(folder)
        say(f"The course is in {folder.resolve()} ({count(len(added), 'new file')}).")
        course = opened(Course(folder), say)
        say(f"Assignments: {', '.join(course.assignments())}.")
        say(f"Next: in that folder, {next_step(course)}")


@app.command()
def new(name: Annotated[str, typer.Argument(help="Letters, digits, - and _.")]) -> None:
    """Add a working assignment to edit, with one question of each kind."""
    from lmcourse.classroom.release.authoring import new_assignment

    with as_step(name) as course:
        say(f"Made {shown(new_assignment(course, name))}. To edit it, run `jupyter lab` here.")


@app.command()
def kit(path: Annotated[Path, typer.Argument(metavar="FILE.zip")]) -> None:
    """Pack the lectures, the released homework and the library for students, with no solution."""
    from lmcourse.classroom.release.handout import handout
    from lmcourse.classroom.release.kit import write_kit

    with as_step() as course:
        write_kit(handout(course), path)
        say("Hand it out. Students unpack it and run `python start.py`, as its README says.")


@app.command()
def book(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Build the lectures and the reference as a searchable site that needs no internet."""
    from lmcourse.study.publish.book import build
    from lmcourse.study.publish.folder import BookError

    with reporting(BookError), console().status("Building the book"):
        first_page = build(folder)
    say(f"Open {first_page.resolve()}, or copy its folder to any web server.")
