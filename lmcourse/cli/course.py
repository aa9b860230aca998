"""The commands that make a course your own, and hand it out."""

from __future__ import annotations

import datetime
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lmcourse.cli.context import as_step, in_course
from lmcourse.cli.errors import reporting
from lmcourse.terminal import console, count, printable, say, say_list, shown

if TYPE_CHECKING:
    from lmcourse.classroom.release.handout import Handout

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    weeks: Annotated[
        int | None, typer.Option(help="Write a calendar for 10, 12, 14 or 16 weeks.")
    ] = None,
    start: Annotated[
        datetime.datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The first day of term."),
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as America/New_York.")
    ] = None,
    old: Annotated[
        Path | None,
        typer.Option("--from", metavar="OLD", help="Keep this course's material and settings."),
    ] = None,
) -> None:
    """Make a course, with lectures and assignments to edit, never overwriting a file."""
    from lmcourse.classroom.adopt.create import create
    from lmcourse.classroom.adopt.next_year import copy_course
    from lmcourse.classroom.course import Course, CourseError
    from lmcourse.classroom.opening import opened
    from lmcourse.classroom.results.status import next_step

    if old and (weeks is not None or timezone):
        raise typer.BadParameter("--from keeps the old calendar and time zone. Edit them after.")
    first_day = start.date() if start else None
    with reporting(CourseError):
        if old:
            notes = copy_course(opened(Course(old), say), folder, first_day)
            say(f"The course is in {folder.resolve()}, with a new seed and no student.")
            for note in notes:
                say(note)
        else:
            added = create(folder, weeks, first_day, timezone)
            say(f"The course is in {folder.resolve()} ({count(len(added), 'new file')}).")
        course = opened(Course(folder), say)
        say(f"Assignments: {', '.join(course.assignments())}.")
        say(f"Next: in that folder, {next_step(course)}")


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="Letters, digits, - and _; or a lecture's title.")],
    lecture: Annotated[bool, typer.Option("--lecture", help="Start a lecture.")] = False,
) -> None:
    """Add a working assignment or lecture to edit."""
    from lmcourse.classroom.release.authoring import new_assignment, new_lecture
    from lmcourse.classroom.settings import FILE, read_settings
    from lmcourse.study.workspace import course_to_edit

    if not lecture:
        # In a course with no lectures of its own, `start` would open a learner's workspace.
        editor = "lmcourse start" if course_to_edit() else "jupyter lab"
        with as_step(name) as course:
            say(f"Made {shown(new_assignment(course, name))}. To edit it, run `{editor}`.")
        return
    with in_course() as course:
        has_calendar = bool(read_settings(course).calendar.lectures)
        notebook, keys = new_lecture(course, name)
    number = notebook.name[:2]
    say(f"Made {shown(notebook)}. Its quiz and its exercises' checks are in {shown(keys)}.")
    if has_calendar:
        say(f"It goes out once you add {number} to a week of the calendar in {FILE}.")
    else:
        say(f"It is in the next kit, as the last lecture. A calendar in {FILE} can change that.")
    say(f"Next: to edit it, run `lmcourse start --lecture {number}`.")


@app.command()
def update(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
) -> None:
    """After an upgrade, renew each shipped lecture and assignment that you never edited."""
    from lmcourse.classroom.adopt import shipped

    with as_step() as course:
        changes = shipped.update(course, dry_run)
        say_list(sorted(changes.added), "Would be added" if dry_run else "Added")
        say_list(sorted(changes.replaced), "Would be replaced" if dry_run else "Replaced")
        for name, reason in sorted(changes.kept.items()):
            say(f"{name} has a new version. Yours is kept, as {reason}.")
        if changes.kept and not dry_run:
            say(f"The new versions are in {shipped.SPARE}/, to compare or to copy over yours.")
        if not (changes.added or changes.replaced or changes.kept):
            say("No shipped lecture or assignment has changed.")


@app.command()
def kit(
    path: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    colab: Annotated[
        bool, typer.Option("--colab", help="Make notebooks for Google Colab.")
    ] = False,
) -> None:
    """Pack the lectures, the open homework and the library for students, with no solution."""
    from lmcourse.classroom.release.colab import write_colab_kit
    from lmcourse.classroom.release.handout import handout
    from lmcourse.classroom.release.kit import write_kit

    with as_step() as course:
        given = handout(course)
        (write_colab_kit if colab else write_kit)(given, path)
        _say_contents(str(path), given)
        start = "upload a notebook to Colab" if colab else "run `python start.py`"
        say(f"Hand it out. Students unpack it and {start}, as its README says.")


@app.command()
def book(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Build the lectures as a site that needs no internet. In a course, build its whole site."""
    from lmcourse.classroom.course import CONFIG
    from lmcourse.study.publish.book import build
    from lmcourse.study.publish.folder import BookError

    with reporting(BookError), console().status("Building the book"):
        first_page = _build_site(folder) if Path(CONFIG).is_file() else build(folder)
    say(f"Open {first_page.resolve()}, or copy its folder to any web server.")


def _build_site(folder: Path) -> Path:
    from lmcourse.classroom.release.handout import handout
    from lmcourse.classroom.site.pages import check_place, lay_out
    from lmcourse.study.publish.book import Contents, build, check_packages

    check_packages()
    with in_course() as course, tempfile.TemporaryDirectory() as scratch:
        check_place(course, folder)
        given = handout(course)
        site = lay_out(course, given, Path(scratch))
        first_page = build(folder, Contents(site.title, Path(scratch), site.parts, site.downloads))
    _say_contents("The site", given)
    return first_page


def _say_contents(what: str, given: Handout) -> None:
    from lmcourse import materials

    say(f"{what} holds the start page, the library and these:")
    say_list([str(lecture.number) for lecture in given.lectures[1:]], "  Lectures")
    say_list(given.assignments or ["none yet"], "  Assignments")
    listed = (f"{materials.KEYS}/", *(lecture.path.name for lecture in given.lectures))
    say_list([x for x in given.notebooks if not x.startswith(listed)], "  Other files")
    reasons = dict.fromkeys(given.kept_back.values())
    if reasons:
        say("Kept back:")
    for reason in reasons:
        names = [name for name, why in given.kept_back.items() if why == reason]
        say(printable(f"  {', '.join(names)}: {reason}."))
    for note in given.notes:
        say(note)
