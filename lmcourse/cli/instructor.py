"""An instructor's commands for one assignment, from the roster to the export."""

from __future__ import annotations

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from lmcourse.cli import printing
from lmcourse.cli.context import Assignment, as_step, in_course
from lmcourse.terminal import say, say_list

app = typer.Typer()


@app.command()
def status(
    assignment: Annotated[str | None, typer.Argument(help="Only this assignment.")] = None,
) -> None:
    """Show the state of each assignment, which scores are held and why, and the next step."""
    from lmcourse.classroom.adopt.shipped import is_behind
    from lmcourse.classroom.teaching.lectures import unmet_needs

    with in_course() as course:
        for note in [] if assignment else unmet_needs(course):
            say(note)
        if not assignment and is_behind(course):
            say("The shipped material may have changed. `lmcourse update --dry-run` shows how.")
        printing.run_status(course, assignment)


@app.command()
def roster(path: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Read the class from the LMS's gradebook export, or from a plain list."""
    with as_step(keeps_copy=True) as course:
        printing.run_roster(course, path)


@app.command()
def release(assignment: Assignment) -> None:
    """Prove the assignment, then write the students' version, with no solution or hidden test."""
    from lmcourse.classroom.collect.exchange import find_exchange
    from lmcourse.classroom.teaching.opens import why_kept_back

    with as_step(assignment) as course:
        exchange = find_exchange(course)
        printing.run_release(course, assignment)
        if reason := why_kept_back(course, assignment):
            say(f"It goes into no kit, site or exchange yet: {reason}.")
        elif exchange:
            exchange.hand_out(assignment)
            say("It is in their Assignment List. Those who fetched it before keep their copy.")


@app.command()
def collect(
    assignment: Assignment,
    download: Annotated[
        Path | None,
        typer.Argument(metavar="[ZIP]", help="Or its folder. Leave it out to use the exchange."),
    ] = None,
    worksheet: Annotated[
        Path | None, typer.Option(help="Moodle's grading worksheet, downloaded with the zip.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Take work that looks older, or like another homework.")
    ] = False,
    downloaded: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d %H:%M"],
            metavar="TIME",
            help='When Moodle\'s zip was downloaded, as in "2026-10-02 09:15".',
        ),
    ] = None,
) -> None:
    """Put an LMS's download in submitted/. Collecting again adds what is new and loses nothing."""
    with as_step(assignment, keeps_copy=True) as course:
        printing.run_collect(course, assignment, download, worksheet, force, downloaded)


@app.command()
def grade(
    assignment: Assignment,
    sandbox: Annotated[
        bool, typer.Option(help="Without it, students' code runs with your own permissions.")
    ] = True,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work too.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many to grade at once (default: one a core).")
    ] = None,
) -> None:
    """Grade the submitted work that is new or changed, with students' code confined."""
    with as_step(assignment) as course:
        outcomes = printing.run_grade(course, assignment, sandbox, force, jobs)
    if any(outcome.earned is None for outcome in outcomes):
        raise typer.Exit(1)


@app.command(context_settings={"ignore_unknown_options": True})
def mark(
    assignment: Assignment,
    rest: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILES OR JUPYTERLAB OPTIONS]",
            help="The files to merge, or options like --port=9000.",
        ),
    ] = None,
    student: Annotated[
        str, typer.Option(metavar="ID", help="Regrade one student, or give them extra credit.")
    ] = "",
    pack: Annotated[
        str | None, typer.Option(metavar="NAMES", help="Write a page for each marker: ana,ben.")
    ] = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Take back the files that the markers saved.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="With --merge: a file's mark wins a conflict.")
    ] = False,
    accept_rubric: Annotated[
        bool,
        typer.Option("--accept-rubric", help="Keep the marks given before a rubric was edited."),
    ] = False,
) -> None:
    """Mark the written answers with names hidden: in JupyterLab, or as a team with --pack."""
    if sum([bool(student), pack is not None, merge, accept_rubric]) > 1:
        raise typer.BadParameter("Give only one of --student, --pack, --merge and --accept-rubric.")
    if (merge and not rest) or (force and not merge):
        raise typer.BadParameter("To merge, give the markers' files: --merge FILE.json...")
    if rest and (pack is not None or accept_rubric):
        raise typer.BadParameter(f"{rest[0]!r} is not expected. Names go as in --pack ana,ben.")
    if merge:
        with as_step(assignment, keeps_copy=True) as course:
            is_whole = printing.run_merge(course, assignment, list(map(Path, rest or [])), force)
        raise typer.Exit(0 if is_whole else 1)
    if pack is not None:
        with in_course() as course:
            printing.run_pack(course, assignment, [name.strip() for name in pack.split(",")])
        say(f"Next: when the files are back, run `lmcourse mark {assignment} --merge FILE...`.")
    elif accept_rubric:
        with as_step(assignment, keeps_copy=True) as course:
            if not printing.run_rubrics(course, assignment, is_accepted=True):
                say("No mark is held for a change of rubric.")
    else:
        _open_marking(assignment, student, rest or [])


def _open_marking(assignment: str, student: str, options: list[str]) -> None:
    from lmcourse.classroom.mark.page import write_notebook
    from lmcourse.study.workspace import open_lab

    with in_course() as course:
        printing.run_rubrics(course, assignment)
        notebook = write_notebook(course, assignment, student)
        say("When nothing is left to mark, the page names the next step.")
        if "JUPYTERHUB_USER" in os.environ and notebook.is_relative_to(Path.home()):
            # A second JupyterLab would be out of the browser's reach.
            say(f"Choose File > Open from Path, and give {notebook.relative_to(Path.home())}")
            return
        say("Opening JupyterLab. There, press Shift+Enter. To stop it, press Ctrl+C twice here.")
        open_lab(notebook.parent, notebook.name, options)


@app.command()
def feedback(assignment: Assignment) -> None:
    """Write a page for each student, with no key or model answer, and pack them for the LMS."""
    with as_step(assignment, keeps_copy=True) as course:
        printing.run_feedback(course, assignment)


@app.command()
def report(assignment: Assignment) -> None:
    """Show the class's marks, hardest questions, commonest mistakes and the lecture to revisit."""
    with as_step(assignment) as course:
        printing.run_report(course, assignment)


@app.command()
def export(
    assignment: Assignment,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    into: Annotated[
        Path | None, typer.Option(metavar="LMS.csv", help="The LMS's gradebook export, to fill in.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's column in that file.")
    ] = None,
) -> None:
    """Write the final scores. Work with no final score is left empty and listed."""
    with as_step(assignment, keeps_copy=True) as course:
        printing.run_export(course, assignment, out, into, column)


@app.command()
def gradescope(
    assignment: Assignment,
    path: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    minutes: Annotated[
        int, typer.Option(min=5, max=40, help="The autograder's timeout, as set in Gradescope.")
    ] = 10,
) -> None:
    """Build a Gradescope autograder, which withholds the marks until you publish them."""
    from lmcourse.classroom.gradescope.bundle import write_autograder

    with in_course() as course:
        bundle = write_autograder(course, assignment, path, minutes)
    for note in bundle.notes:
        say(note)
    say(f"{path} holds the key and the solutions to {assignment}: keep it from students.")
    say("Upload it to a programming assignment in Gradescope, with these settings.")
    say(f"  Autograder points: {bundle.automatic:g}")
    say(f"  Timeout: at least {minutes} minutes")
    say(f"  Memory: at least {bundle.memory_mb} MB")
    say_list([f"{x} ({y:g})" for x, y in bundle.manual.items()], "  Manual grading, with points")
