"""The `lmcourse` command: argument parsing and printing only.

Each command imports what it needs, so that `--help` does not wait for nbgrader.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from lmcourse.classroom.autograde import Outcome, Run
    from lmcourse.classroom.course import Course

app = typer.Typer(
    help="A one-term course on linear models. To learn, run `start`. To teach, try `demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Assignment = Annotated[str, typer.Argument(help="The assignment's name, such as hw01.")]


@app.callback()
def _before_any_command() -> None:
    # jsonschema, which nbformat loads, would spend over a second on this optional parser of IRIs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


@app.command(context_settings={"ignore_unknown_options": True})
def start(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [JUPYTERLAB OPTIONS]",
            help="Your workspace (default: lmcourse-workspace), then options like --port=9000.",
        ),
    ] = None,
    lecture: Annotated[int, typer.Option(help="The lecture to open; 0 is the introduction.")] = 0,
) -> None:
    """Lay out a workspace, never overwriting your work, and open it in JupyterLab."""
    from lmcourse.study import workspace

    options = list(arguments or [])
    has_folder = options and not options[0].startswith("-")
    folder = Path(options.pop(0) if has_folder else "lmcourse-workspace")
    with _reporting(workspace.WorkspaceError):
        notebook = workspace.lecture_file(lecture)
        changes = workspace.lay_out(folder)
        _say(f"Your workspace is {folder.resolve()} ({_count(len(changes.added), 'new file')}).")
        for own, fresh in changes.fresh.items():
            _say(f"{own.name} has a new version. Yours is kept, and {fresh.name} is beside it.")
        _say(f"Opening {notebook} in JupyterLab. To stop it, press Ctrl+C twice here.")
        workspace.open_lab(folder, notebook, options)


@app.command()
def check(
    notebook: Annotated[Path, typer.Argument(help="A homework or a lecture, as you saved it.")],
    solution: Annotated[
        str | None, typer.Option(metavar="QUESTION", help="Show this question's solution instead.")
    ] = None,
) -> None:
    """Rerun a notebook from a clean state; say what passes, and why the rest does not."""
    from lmcourse.exercises.journal import Journal
    from lmcourse.study import check as checking
    from lmcourse.study.checked import CheckError, describe

    journal = Journal(notebook.parent)
    with _reporting(CheckError):
        if solution is not None:
            _say(checking.solution(notebook, solution, journal))
        else:
            checked = checking.check(notebook)
            journal.record(checked.name, checked.outcomes, may_undo=True)
    if notice := journal.notice():
        _say(notice, stderr=True)
    if solution is not None:
        return
    _say("\n".join(describe(checked, min(_console().width, 100))))
    if checked.has_keys and any(answer.status != "right" for answer in checked.answers):
        _say("To see a solution or model answer, add `--solution NAME`.")
    raise typer.Exit(0 if checked.is_clean else 1)


@app.command()
def progress(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Your workspace, if you are not in it.")
    ] = None,
) -> None:
    """Say what is done, which ideas are weak, and what to do next."""
    from lmcourse.exercises.journal import find_workspace
    from lmcourse.study.progress import Progress

    places = [folder] if folder else [Path(), Path("lmcourse-workspace")]
    workspace = next(filter(None, map(find_workspace, places)), None)
    if workspace is None:
        _say(f"Error: {places[0].resolve()} is not in a workspace.", stderr=True)
        _say("Run `lmcourse progress DIR` with yours, or `lmcourse start` for one.", stderr=True)
        raise typer.Exit(1)
    standing = Progress(workspace)
    _say(repr(standing), stderr=bool(standing.trouble))
    raise typer.Exit(1 if standing.trouble else 0)


@app.command()
def book(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Build the lectures and the reference as a searchable site that needs no internet."""
    from lmcourse.study.book import build
    from lmcourse.study.publishing import BookError

    with _reporting(BookError), _console().status("Building the book"):
        first_page = build(folder)
    _say(f"Open {first_page.resolve()}, or copy its folder to any web server.")


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a standard nbgrader course with the assignments, never overwriting a file."""
    from lmcourse.classroom.course import Course, CourseError, create

    with _reporting(CourseError):
        added = create(folder)
        assignments = Course(folder).assignments()
    _say(f"The course is in {folder.resolve()} ({_count(len(added), 'new file')}).")
    _say(f"Assignments: {', '.join(assignments)}.")
    _say("Next: change to that folder, set the due dates in course.toml, and run")
    _say(f"`lmcourse roster FILE.csv` and `lmcourse release {assignments[0]}`.")


@app.command()
def roster(path: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Read the class from the LMS's gradebook export, or from a plain list."""
    with _course() as course:
        _roster(course, path)
    _say("Next: run `lmcourse release ASSIGNMENT`, or `lmcourse collect ASSIGNMENT ZIP`.")


@app.command()
def new(name: Annotated[str, typer.Argument(help="Letters, digits, - and _.")]) -> None:
    """Add a working assignment to edit, with one question of each kind."""
    from lmcourse.classroom.authoring import new_assignment

    with _course() as course:
        _say(f"Made {_shown(new_assignment(course, name))}.")
    _say(f"Next: edit it (run `jupyter lab` here), then run `lmcourse release {name}`.")


@app.command()
def release(assignment: Assignment) -> None:
    """Prove the assignment, then write the students' version, with no solution or hidden test."""
    from lmcourse.classroom.exchange import find_exchange

    with _course() as course:
        exchange = find_exchange(course)
        _release(course, assignment)
        if exchange:
            exchange.hand_out(assignment)
            _say("It is in their Assignment List. Those who fetched it before keep their copy.")
            _say(f"Next: when it is due, run `lmcourse collect {assignment}`.")
            return
    _say(
        "Next: hand it out (`lmcourse kit FILE.zip` packs all that students need). When it is due,"
    )
    _say(f"run `lmcourse collect {assignment} ZIP` and `lmcourse grade {assignment}`.")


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
) -> None:
    """Put an LMS's download in submitted/. Collecting again adds what is new and loses nothing."""
    with _course() as course:
        _collect(course, assignment, download, worksheet, force)
    _say(f"Next: run `lmcourse grade {assignment}`.")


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
    with _course() as course:
        outcomes = _grade(course, assignment, sandbox, force, jobs)
    if any(outcome.marks is None for outcome in outcomes):
        _say(f"Next: mend what was not graded, and run `lmcourse grade {assignment}` again.")
        raise typer.Exit(1)
    if any(outcome.marks and outcome.marks.waiting for outcome in outcomes):
        _say(f"Next: run `lmcourse mark {assignment}`.")
    else:
        _say(f"Next: run `lmcourse feedback {assignment}`.")


@app.command(context_settings={"ignore_unknown_options": True})
def mark(
    assignment: Assignment,
    options: Annotated[
        list[str] | None,
        typer.Argument(metavar="[JUPYTERLAB OPTIONS]", help="Options like --port=9000."),
    ] = None,
) -> None:
    """Mark the written answers in JupyterLab, question by question, with names hidden."""
    from lmcourse.classroom.marking import write_notebook
    from lmcourse.study.workspace import open_lab

    with _course() as course:
        notebook = write_notebook(course, assignment)
        if "JUPYTERHUB_USER" in os.environ and notebook.is_relative_to(Path.home()):
            # A second JupyterLab would be out of the browser's reach.
            _say(f"Choose File > Open from Path, and give {notebook.relative_to(Path.home())}")
            _say(f"Next: mark there, and then run `lmcourse feedback {assignment}`.")
            return
        _say("Opening JupyterLab. There, press Shift+Enter. To stop it, press Ctrl+C twice here.")
        _say(f"Next: when nothing is left to mark, run `lmcourse feedback {assignment}`.")
        open_lab(notebook.parent, notebook.name, options or [])


@app.command()
def feedback(assignment: Assignment) -> None:
    """Write a page for each student, with no hidden test or rubric, and pack them for the LMS."""
    with _course() as course:
        _feedback(course, assignment)
    _say(
        f"Next: run `lmcourse report {assignment}`, and `lmcourse export {assignment} --out FILE`."
    )


@app.command()
def report(assignment: Assignment) -> None:
    """Show the class's marks, hardest questions, commonest mistakes and the lecture to revisit."""
    with _course() as course:
        _report(course, assignment)
    _say(f"Next: run `lmcourse export {assignment} --into LMS.csv --out FILE.csv`.")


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
    with _course() as course:
        _export(course, assignment, out, into, column)
    _say(f"Next: import {out} in the LMS." if into else "Next: for the LMS, add `--into LMS.csv`.")


@app.command()
def kit(path: Annotated[Path, typer.Argument(metavar="FILE.zip")]) -> None:
    """Pack the lectures, the released homework and the library for students, with no solution."""
    from lmcourse.classroom.kit import write_kit

    with _course() as course:
        released = write_kit(course, path)
    _say(f"{path} holds the lectures, the library and {', '.join(released)}.")
    _say("Next: hand it out. Students unpack it and run `python start.py`, as its README says.")


@app.command()
def gradescope(
    assignment: Assignment,
    path: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    minutes: Annotated[
        int, typer.Option(min=5, max=40, help="The autograder's timeout, as set in Gradescope.")
    ] = 10,
) -> None:
    """Build a Gradescope autograder, which withholds the marks until you publish them."""
    from lmcourse.classroom.gradescope import write_autograder

    with _course() as course:
        bundle = write_autograder(course, assignment, path, minutes)
    for note in bundle.notes:
        _say(note)
    _say(f"{path} holds the key and the solutions to {assignment}: keep it from students.")
    _say("Next: upload it to a programming assignment in Gradescope, with these settings.")
    _say(f"  Autograder points: {bundle.automatic:g}")
    _say(f"  Timeout: at least {minutes} minutes")
    _say(f"  Memory: at least {bundle.memory_mb} MB")
    _list([f"{x} ({y:g})" for x, y in bundle.manual.items()], "  Manual grading, with points")


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("lmcourse-demo")) -> None:
    """Take a made-up class from its Canvas download to Canvas's gradebook."""
    from lmcourse.classroom import demo as made_up
    from lmcourse.classroom.course import CourseError

    with _reporting(CourseError):
        course = made_up.demo_course(folder)
        name = course.assignments()[0]
        _say(f"A course with a made-up class is in {folder}. These commands run there.")
        with contextlib.chdir(course.root):
            _say(f"\n$ lmcourse release {name}")
            _release(course, name)
            students = made_up.made_up_class(course, name)
            gradebook, download = made_up.canvas_files(course.root, name, students)
            _say(f"\n$ lmcourse roster {gradebook.name}")
            _roster(course, gradebook)
            _say(f"\n$ lmcourse collect {name} {download.name}")
            _collect(course, name, download)
            _say(f"\n$ lmcourse grade {name} --no-sandbox")
            _grade(course, name, sandbox=False)  # the made-up work is our own code
            marked = _count(made_up.mark_in_full(course, name), "written answer")
            _say(f"\nIn place of `lmcourse mark {name}`, {marked} got made-up marks.")
            _say(f"\n$ lmcourse feedback {name}")
            pages = _feedback(course, name)
            _say(f"\n$ lmcourse report {name}")
            _report(course, name)
            _say(f"\n$ lmcourse export {name} --into {gradebook.name} --out for-canvas.csv")
            _export(course, name, Path("for-canvas.csv"), gradebook)
    _say(f"\nNext: open {_shown(pages['mistaken'][0])} in a browser.")
    _say(f"In {folder}, `lmcourse mark {name}` has one student left for you to mark.")
    _say("For a course of your own, run `lmcourse init DIR`.")


def _roster(course: Course, path: Path) -> None:
    from lmcourse.classroom.roster import enrol

    read = enrol(course, path)
    _say(f"{path.name} ({read.lms}): {_count(len(read.listed), 'student')}, {len(read.added)} new.")
    _list([person.id for person in read.absent], "Not in this file, but kept")
    for note in read.notes:
        _say(_printable(note))


def _collect(
    course: Course,
    assignment: str,
    path: Path | None,
    worksheet: Path | None = None,
    force: bool = False,
) -> None:
    from lmcourse.classroom.collect import collect
    from lmcourse.classroom.course import CourseError
    from lmcourse.classroom.exchange import find_exchange
    from lmcourse.classroom.lateness import unsettled

    if path:
        got = collect(course, assignment, path, worksheet, force)
    elif not worksheet and (exchange := find_exchange(course)):
        got, path = exchange.collect(assignment, force), exchange.folder
    else:
        raise CourseError(
            f"Give the LMS's download, as in `lmcourse collect {assignment} submissions.zip`. "
            "On a JupyterHub, set `exchange` in course.toml instead."
        )
    changes = ", ".join(f"{n} {change}" for change, n in Counter(got.changes.values()).items())
    changes = changes or "nothing to collect"
    fates = ", ".join(f"{n} {fate}" for fate, n in got.files.items()) or "none collected"
    _say(f"{path.name} ({got.lms}) has work from {_count(len(got.changes), 'student')}: {changes}.")
    _say(f"{_count(got.files.total(), 'file')}: {fates}.")
    replaced = [student for student, change in got.changes.items() if change == "replaced"]
    _list(replaced, "Replaced, with the earlier work kept in superseded/")
    _list(got.strays, "Not collected, as no student's id is in the name")
    _list(
        [f"{x} ({name})" if name else x for x, name in got.strangers.items()], "Not on the roster"
    )
    if got.links:
        _say(f"Fill in their usernames in {_shown(got.links)}, and give it to `lmcourse roster`.")
    elif got.strangers:
        _say("Their work is collected. `lmcourse roster FILE` adds any who are not anonymous.")
    _list(got.missing, "No work from")
    _reasons([(student, " ".join(notes)) for student, notes in got.notes.items()])
    _reasons(unsettled(course, assignment))


def _export(
    course: Course, assignment: str, out: Path, into: Path | None, column: str | None = None
) -> None:
    from lmcourse.classroom.export import export

    written = export(course, assignment, out, into, column)
    _say(f"{_shown(out)} has {_count(written.scores, 'score')}.")
    for note in written.notes:
        _say(_printable(note))
    if written.empty:
        _say(f"No score for {_count(len(written.empty), 'student')}:")
        _reasons(written.empty)


def _reasons(reasons: list[tuple[str, str]]) -> None:
    """Each reason once, after the students it holds for."""
    students = defaultdict(list)
    for student, reason in reasons:
        students[reason].append(student)
    for reason, names in students.items():
        _say(_printable(f"  {', '.join(names)}: {reason}"))


def _list(names: list[str], title: str) -> None:
    if names:
        _say(_printable(f"{title}: {', '.join(names)}."))


def _printable(text: str) -> str:
    """A student's name or file must not steer the terminal."""
    return "".join(x if x.isprintable() else " " for x in text)


def _release(course: Course, assignment: str) -> None:
    from lmcourse.classroom.release import release

    files = release(course, assignment)
    _say("The reference gets full marks, a blank gets none, and each named mistake is named.")
    _say(f"Released {assignment}. Students get:")
    for path in files:
        _say(f"  {_shown(path)}")


def _grade(
    course: Course, assignment: str, sandbox: bool, force: bool = False, jobs: int | None = None
) -> list[Outcome]:
    from rich.progress import MofNCompleteColumn, Progress

    from lmcourse.classroom.autograde import grade

    if not sandbox:
        _say("No sandbox: the notebooks run with your own permissions.")
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    # No refreshing thread: the workers are forked, and must not inherit a lock that it holds.
    with Progress(*columns, console=_console(), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Waiting for any other run", total=None)

        def progress(done: int, total: int) -> None:
            bar.update(task, description="Grading", completed=done, total=total, refresh=True)

        run = grade(course, assignment, sandbox=sandbox, force=force, jobs=jobs, progress=progress)
    _show_grading(run)
    return run.outcomes


def _show_grading(run: Run) -> None:
    scored = [outcome.marks for outcome in run.outcomes if outcome.marks]
    fresh = sum(outcome.is_fresh for outcome in run.outcomes if outcome.marks)
    for note in run.notes:
        _say(note)
    _say(
        f"{_count(len(run.outcomes), 'submission')}: {fresh} graded, "
        f"{len(scored) - fresh} unchanged, {len(run.outcomes) - len(scored)} not graded."
    )
    if len(run.outcomes) <= 12:
        for outcome in run.outcomes:
            _say(f"  {outcome.student}: {_marks(outcome)}")
    elif scored:
        points = [marks.earned for marks in scored]
        _say(f"Marks so far: {min(points):g} to {max(points):g}, mean {fmean(points):.1f}.")
    if run.backup:
        _say(f"The gradebook was first copied to {_shown(run.backup)}.")
    for outcome in run.outcomes:
        now = outcome.marks.earned if outcome.marks else None
        if outcome.before is not None and outcome.before != now:
            shown = "no score" if now is None else f"{now:g}"
            _say(f"Score moved: {outcome.student}, from {outcome.before:g} to {shown}.")
    repaired = [o for o in run.outcomes if o.is_fresh and o.record.repairs]
    _show_students("Repaired", [(o, o.record.repairs) for o in repaired])
    doubtful = [o for o in run.outcomes if o.record.doubts]
    _show_students("Needs attention", [(o, o.record.doubts) for o in doubtful])


def _show_students(title: str, rows: list[tuple[Outcome, list[str]]]) -> None:
    table = Table("Student", "Marks", "What happened", title=title, title_justify="left")
    table.columns[0].no_wrap = table.columns[1].no_wrap = True
    table.columns[2].overflow = "fold"
    for outcome, lines in rows:
        table.add_row(outcome.student, _marks(outcome), "\n".join(lines))
    if rows:
        _console().print(table)


def _marks(outcome: Outcome) -> str:
    marks = outcome.marks
    return f"{marks.earned:g} / {marks.out_of:g}" if marks else "not graded"


def _feedback(course: Course, assignment: str) -> dict[str, list[Path]]:
    from lmcourse.classroom.exchange import find_exchange
    from lmcourse.classroom.feedback import write_feedback
    from lmcourse.classroom.receipts import pack_feedback
    from lmcourse.classroom.standings import standings

    everyone = standings(course, assignment)
    pages = write_feedback(course, assignment, everyone)
    place = _shown(course.folder("feedback", assignment, "STUDENT"))
    _say(f"Feedback for {_count(sum(map(bool, pages.values())), 'student')} is in {place}.")
    exchange = find_exchange(course)
    if posted := exchange.hand_back(assignment, pages) if exchange else []:
        _say(f"{_count(len(posted), 'student')} can fetch it in the Assignment List.")
    if rest := {x: own for x, own in pages.items() if own and x not in posted}:
        packed = pack_feedback(course, assignment, rest)
        which = f"That of {', '.join(rest)}" if posted else "It"
        _say(f"{which} is packed in {_shown(packed.path)}. {packed.instructions}")
        if packed.by_hand:
            _say(f"Not from the LMS, so send these yourself: {', '.join(packed.by_hand)}.")
    if unmarked := sum(standing.status == "unmarked" for standing in everyone):
        _say(f"No total yet on {_count(unmarked, 'page')}: run `lmcourse mark {assignment}`.")
    for standing in everyone:
        if standing.status == "time unknown":
            _say(f"No final score for {standing.student}. {standing.reason}")
        elif pages.get(standing.student) == []:
            _say(f"No feedback for {standing.student}. {standing.reason}")
    return pages


def _report(course: Course, assignment: str) -> Path:
    from lmcourse.classroom.report import summarise, write_report

    found = summarise(course, assignment)
    for line in found.headlines():
        _say(line)
    page = write_report(course, found)
    _say(f"The whole report is {_shown(page)}.")
    return page


@contextlib.contextmanager
def _course() -> Iterator[Course]:
    """The course in the current folder."""
    from lmcourse.classroom.course import Course, CourseError

    with _reporting(CourseError):
        yield Course(Path.cwd())


@contextlib.contextmanager
def _reporting(expected: type[Exception]) -> Iterator[None]:
    """Turn an error that the user can mend into a message and exit status 1."""
    try:
        yield
    except expected as error:
        _say(f"Error: {error}", stderr=True)
        raise typer.Exit(1) from error
    except OSError as error:
        _say(f"Error: {error}. Check that path and its permissions.", stderr=True)
        raise typer.Exit(1) from error


def _console(stderr: bool = False) -> Console:
    # Names and paths are the user's text: `[bold]` and `:smile:` must print as they are.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _say(text: str, stderr: bool = False) -> None:
    _console(stderr).print(text, soft_wrap=True)


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
