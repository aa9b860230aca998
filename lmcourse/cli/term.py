"""An instructor's commands for the whole term: marks from elsewhere, grades, and copied work."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lmcourse.cli.context import Assignment, as_step, in_course
from lmcourse.terminal import count, printable, say, say_list, shown, some

if TYPE_CHECKING:
    from lmcourse.classroom.course import Course

app = typer.Typer()

_OUT = Path("term.csv")
_BELOW = 70
_MOST_NAMED = 12


@app.command()
def enter(
    name: Annotated[str, typer.Argument(help="Its name in course.toml, such as midterm.")],
    path: Annotated[Path, typer.Argument(metavar="FILE.csv")],
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The column of totals in that file.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the marks of those who have none in the file.")
    ] = False,
) -> None:
    """Take marks that were given elsewhere, by total or by question, from a CSV file."""
    with as_step(name, keeps_copy=True) as course:
        run_enter(course, name, path, column, replace)


@app.command()
def term(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")] = _OUT,
    below: Annotated[
        float, typer.Option(min=0, max=100, help="The percentage that counts as falling behind.")
    ] = _BELOW,
) -> None:
    """Write every student's course grade and statement, and show who is falling behind."""
    with in_course() as course:
        is_final = run_term(course, out, below)
    if is_final:
        say("Next: give each student their statement.")
    else:
        say("Next: settle what the grades wait for. `lmcourse status` says why a score is held.")


@app.command()
def similar(assignment: Assignment) -> None:
    """Show answers that are unusually alike side by side, for you to judge. No mark changes."""
    with as_step(assignment) as course:
        run_similar(course, assignment)


def run_enter(
    course: Course, name: str, path: Path, column: str | None = None, replace: bool = False
) -> None:
    from lmcourse.classroom.results.standings import standings
    from lmcourse.classroom.term.entering import enter

    got = enter(course, name, path, column, replace)
    marks, source = got.read.values(), f"{path.name} ({got.lms})"
    say(
        f"{source} has marks for {count(len(marks), 'student')}, "
        f"from {min(marks):g} to {max(marks):g}."
    )
    say_list(got.headings, "Read from")
    old = got.before
    changed = [
        f"{x} ({old[x]:g} becomes {new:g})" for x, new in got.read.items() if old.get(x, new) != new
    ]
    say_list(changed, "Changed")
    say_list([f"{x} (had {old[x]:g})" for x in old if x not in got.after], "Removed")
    say_list([x for x in got.after if x not in got.read], "No mark in this file, so theirs is kept")
    everyone = standings(course, name)
    say_list([x.student for x in everyone if x.status == "missing"], "No mark for")
    excused = [x.student for x in everyone if x.status == "excused" and x.student in got.read]
    say_list(excused, "Excused, so their mark does not count")
    for note in got.notes:
        say(printable(note))


def run_term(course: Course, out: Path, below: float = _BELOW) -> bool:
    """Returns whether every grade is final."""
    from lmcourse.classroom.term import behind, grades, writing

    term = grades.term_of(course)
    writing.write_table(term, out)
    final = sum(grade.is_final for grade in term.grades)
    say(
        f"{shown(out)} has {count(len(term.grades), 'grade')}: "
        f"{final} final, {len(term.grades) - final} not final."
    )
    waiting, zeros = defaultdict(list), defaultdict(list)
    for grade in term.grades:
        for name, why in grade.doubts.items():
            waiting[name, why].append(grade.person.id)
        for name in grade.zeros:
            zeros[name].append(grade.person.id)
    for (name, why), students in sorted(waiting.items()):
        who = "everyone" if len(students) == len(term.grades) else some(students, _MOST_NAMED)
        say(printable(f"  {name}, for {who}: {why}"))
    for name, students in sorted(zeros.items()):
        who = some(students, _MOST_NAMED)
        say(printable(f"{name} is missing and past due, so it counts as 0 for {who}."))
    say_list(grades.lowered(course, term), "Lower than when you last ran `term`")
    for note in term.notes:
        say(printable(note))
    say(f"Each student's statement is in {shown(writing.write_statements(course, term))}.")
    everyone = behind.progress(course, term, below)
    page, lagging = (
        writing.write_page(course, term, everyone, below),
        [x for x in everyone if x.signs],
    )
    say(f"{shown(page)} shows {count(len(lagging), 'student')} falling behind.")
    return final == len(term.grades)


def run_similar(course: Course, assignment: str) -> None:
    from lmcourse.classroom.similar.listing import look_over
    from lmcourse.classroom.similar.page import write_page

    found = look_over(course, assignment)
    say(
        f"Compared {count(found.compared, 'submission')}: "
        f"{count(len(found.pairs), 'pair')} to look at."
    )
    for pair in found.pairs[:_MOST_NAMED]:
        say(printable(f"  {pair.first} and {pair.second}: {pair.summary}"))
    say_list(found.passed_over, "Not compared, as their work is not graded or cannot be read")
    say(f"{shown(write_page(course, assignment, found))} has every pair side by side.")
    say("Likeness is no proof of copying, and no mark was changed.")
