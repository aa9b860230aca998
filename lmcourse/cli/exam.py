"""Exams: an instructor's, and a learner's mock."""

from pathlib import Path
from typing import Annotated

import typer

from lmcourse.cli.context import in_course
from lmcourse.cli.errors import reporting
from lmcourse.terminal import count, say, shown

app = typer.Typer()

Lectures = Annotated[str | None, typer.Option(metavar="LIST", help="As in 4, 1-7 or 1-3,5.")]
Minutes = Annotated[
    int | None,
    typer.Option(min=1, max=600, help="By default 5, and 10 for each lecture, up to 120."),
]


@app.command()
def exam(
    name: Annotated[str | None, typer.Argument(help="Such as midterm or quiz4.")] = None,
    lectures: Lectures = None,
    versions: Annotated[
        int | None, typer.Option(min=1, max=2000, help="How many papers differ; 2 by default.")
    ] = None,
    minutes: Minutes = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Replace a built exam, and keep the earlier one.")
    ] = False,
    kinds: Annotated[
        bool, typer.Option("--kinds", help="List the kinds of problem, and build nothing.")
    ] = False,
) -> None:
    """Build an exam or a quiz from secret numbers: papers, keys, and Moodle and Canvas files."""
    from lmcourse.classroom.course import CourseError
    from lmcourse.classroom.exams.blueprint import line_for, read_lectures
    from lmcourse.classroom.exams.building import bank_of, build

    with in_course() as course:
        listed = None if lectures is None else read_lectures(lectures)
        if kinds:
            for kind in sorted(bank_of(course.root).values(), key=lambda x: x.lecture):
                if not listed or kind.lecture in listed:
                    say(line_for(kind))
            return
        if name is None:
            raise CourseError("Name the exam, as in `lmcourse exam midterm --lectures 1-7`.")
        built = build(course, name, listed, versions, minutes, rebuild)
    plan, folder = built.blueprint, shown(built.folder)
    say(
        f"{name} has {count(len(plan.questions), 'question')} for {plan.minutes} minutes, worth "
        f"{count(sum(plan.points.values()), 'point')}, in {count(plan.versions, 'version')}."
    )
    say(f"Wrote {count(len(built.written), 'file')}." if built.written else "Nothing has changed.")
    say(f"Print from {folder / 'papers'}, and keep the rest of {folder} from students.")
    say("It also has the keys, moodle.xml and canvas.zip.")
    say(f"To change it, edit {folder / 'blueprint.toml'} and run `lmcourse exam {name} --rebuild`.")
    for note in built.notes:
        say(note)
    if built.sheet:
        sheet = shown(built.sheet)
        say(f"Next: once it is marked, fill in {sheet} and run `lmcourse enter {name} {sheet}`.")
    else:
        say(
            f"Next: run `lmcourse roster FILE.csv` and then `lmcourse exam {name}`, "
            "for a sheet of marks that `lmcourse enter` reads."
        )


@app.command()
def mock(
    lectures: Lectures = None,
    minutes: Minutes = None,
) -> None:
    """Make a mock exam with fresh numbers, and its solutions, in a new folder here."""
    from lmcourse.classroom.course import CourseError
    from lmcourse.classroom.exams.blueprint import read_lectures
    from lmcourse.classroom.exams.mock import write_mock

    with reporting(CourseError):
        folder, plan = write_mock(
            Path(), None if lectures is None else read_lectures(lectures), minutes
        )
    say(f"Open or print {folder / 'paper.html'}, and give yourself {plan.minutes} minutes.")
    say(f"Then mark your work by {folder / 'solutions.html'}. Run this again for another exam.")
