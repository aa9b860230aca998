"""The instructor's steps as the command line runs them: each does its work, and prints it."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from rich.table import Table

from lmcourse.terminal import console, count, printable, say, say_list, shown

if TYPE_CHECKING:
    from lmcourse.classroom.course import Course
    from lmcourse.classroom.grade.autograde import Outcome, Run
    from lmcourse.classroom.mark.packets import Packet


def run_status(course: Course, assignment: str | None) -> None:
    from lmcourse.classroom.gradebook import open_gradebook
    from lmcourse.classroom.gradebook.editions import marked_on
    from lmcourse.classroom.results.status import first_step, next_step, state_of
    from lmcourse.classroom.settings import read_settings

    names = [assignment] if assignment else read_settings(course).names(course)
    states = [state_of(course, name) for name in names]
    for state in states:
        say(f"{state.assignment}: {state.summary}.")
        with open_gradebook(course) as gradebook:
            _say_editions(marked_on(gradebook, state.assignment), with_names=bool(assignment))
        say_reasons([(x.student, f"{x.status}. {x.reason}") for x in state.held])
    step = states[0].step or next_step(course) if assignment else first_step(course, states)
    say(f"Next: {step}")


def _say_editions(students: dict[str, list[str]], with_names: bool = True) -> None:
    for edition, names in sorted(students.items()):
        who = ", ".join(names) if with_names else count(len(names), "student")
        say(printable(f"  Marked on {edition}: {who}."))


def run_roster(course: Course, path: Path) -> None:
    from lmcourse.classroom.roster import enrol
    from lmcourse.classroom.settings import read_settings

    read = enrol(course, path)
    say(f"{path.name} ({read.lms}): {count(len(read.listed), 'student')}, {len(read.added)} new.")
    _say_joined(read.joined)
    for note in read.notes:
        say(printable(note))
    dropped = read_settings(course).dropped
    if absent := [person.id for person in read.absent if person.id not in dropped]:
        say_list(absent, "Not in this file, but kept")
        say("If they have left the course, list them under `dropped` in course.toml.")


def run_collect(
    course: Course,
    assignment: str,
    path: Path | None,
    worksheet: Path | None = None,
    force: bool = False,
    downloaded: datetime | None = None,
) -> None:
    from lmcourse.classroom.attempts import STOPPED
    from lmcourse.classroom.collect.collect import collect
    from lmcourse.classroom.collect.exchange import find_exchange
    from lmcourse.classroom.course import CourseError
    from lmcourse.classroom.gradebook import read_receipts
    from lmcourse.classroom.results.from_moodle import disagreements
    from lmcourse.classroom.results.standings import standings
    from lmcourse.classroom.results.status import unknown_times
    from lmcourse.classroom.settings import read_settings

    if path:
        got = collect(course, assignment, path, worksheet, force, downloaded)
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
    are_groups = got.groups and got.changes.keys() <= got.groups.keys()
    senders = count(len(got.changes), "group" if are_groups else "student")
    say(f"{path.name} ({got.lms}) has work from {senders}: {changes}.")
    say(f"{count(got.files.total(), 'file')}: {fates}.")
    if got.dating:
        say(got.dating)
    groups = [f"{x} ({', '.join(members)})" for x, members in got.groups.items()]
    say_list(groups, "Group work, whose marks go to each member")
    replaced = [student for student, change in got.changes.items() if change == "replaced"]
    say_list(replaced, "Replaced, with the earlier work kept in superseded/")
    _say_joined(got.joined)
    say_list(got.strays, "Not collected, as no student's id is in the name")
    say_list(
        [f"{x} ({name})" if name else x for x, name in got.strangers.items()], "Not on the roster"
    )
    if got.links:
        say(f"In {shown(got.links)}, fill in each one's username, OrgDefinedId or email.")
        say("Then give that file to `lmcourse roster`.")
    elif got.strangers:
        say("Their work is collected. `lmcourse roster FILE` adds any who are not anonymous.")
    settings, everyone = read_settings(course), standings(course, assignment)
    title = "No work is known to be from" if got.strangers else "No work from"
    say_list([x for x in got.missing if x not in settings.dropped], title)
    receipts = read_receipts(course, assignment)
    extended = [f"{x} (to {own.extension})" for x, own in receipts.items() if own.extension]
    say_list(extended, "With an extension or an override in Moodle")
    say_reasons([(student, " ".join(notes)) for student, notes in got.notes.items()])
    say_reasons(unknown_times(everyone, settings, assignment))
    for note in disagreements(everyone, receipts, settings, assignment):
        say(printable(note))
    if stopped := next((x.reason for x in everyone if x.reason.startswith(STOPPED)), ""):
        say(f"Every score is still held. {stopped}")


def run_export(
    course: Course, assignment: str, out: Path, into: Path | None, column: str | None = None
) -> None:
    from lmcourse.classroom.results.export import export

    written = export(course, assignment, out, into, column)
    say(f"{shown(out)} has {count(written.scores, 'score')}.")
    for note in written.notes:
        say(printable(note))
    if not into:
        say("For a file that the LMS can import, add `--into LMS.csv`.")
    if written.empty:
        say(f"No score for {count(len(written.empty), 'student')}:")
        say_reasons(written.empty)


def _say_joined(joined: dict[str, str]) -> None:
    moves = [f"{new} (was {old})" for old, new in joined.items()]
    say_list(moves, "Work that came before the roster knew its author is now filed under")


def say_reasons(reasons: list[tuple[str, str]]) -> None:
    """Each reason once, after the students it holds for."""
    students = defaultdict(list)
    for student, reason in reasons:
        students[reason].append(student)
    for reason, names in students.items():
        say(printable(f"  {', '.join(names)}: {reason}"))


def run_release(course: Course, assignment: str) -> None:
    from lmcourse.classroom.release.release import release, remarks
    from lmcourse.classroom.settings import read_settings

    files = release(course, assignment)
    say("The reference gets full marks, a blank gets none, and each named mistake is named.")
    say(f"Released {assignment}. Students get:")
    for path in files:
        say(f"  {shown(path)}")
    if read_settings(course).terms(assignment).practice:
        say(
            "They can try their methods on practice data. For an exam, set `practice = false` "
            f"under [assignments.{assignment}] in course.toml, and release it again."
        )
    for remark in remarks(course, assignment):
        say(printable(remark))


def run_grade(
    course: Course, assignment: str, sandbox: bool, force: bool = False, jobs: int | None = None
) -> list[Outcome]:
    from rich.progress import MofNCompleteColumn, Progress

    from lmcourse.classroom.grade.autograde import grade

    if not sandbox:
        say("No sandbox: the notebooks run with your own permissions.")
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    # No refreshing thread: the workers are forked, and must not inherit a lock that it holds.
    with Progress(*columns, console=console(), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Waiting for any other run", total=None)

        def progress(done: int, total: int) -> None:
            bar.update(task, description="Grading", completed=done, total=total, refresh=True)

        run = grade(course, assignment, sandbox=sandbox, force=force, jobs=jobs, progress=progress)
    _show_grading(run)
    return run.outcomes


def _show_grading(run: Run) -> None:
    scored = [outcome.earned for outcome in run.outcomes if outcome.earned is not None]
    fresh = sum(outcome.is_fresh for outcome in run.outcomes if outcome.earned is not None)
    for note in run.notes:
        say(note)
    say(
        f"{count(len(run.outcomes), 'submission')}: {fresh} graded, "
        f"{len(scored) - fresh} unchanged, {len(run.outcomes) - len(scored)} not graded."
    )
    if len(run.outcomes) <= 12:
        for outcome in run.outcomes:
            say(f"  {outcome.student}: {_marks(outcome)}{_waiting(outcome)}")
    elif scored:
        say(f"Marks so far: {min(scored):g} to {max(scored):g}, mean {fmean(scored):.1f}.")
    editions = defaultdict(list)
    for outcome in (x for x in run.outcomes if x.marked_on):
        editions[outcome.marked_on].append(outcome.student)
    _say_editions(editions)
    if run.backup:
        say(f"The gradebook was first copied to {shown(run.backup)}.")
    for outcome in run.outcomes:
        if outcome.before is not None and outcome.before != outcome.earned:
            now = "no score" if outcome.earned is None else _marks(outcome)
            say(f"{outcome.student} had {outcome.before:g}, and now has {now}{_waiting(outcome)}.")
    _show_students("Repaired", [(x, x.repairs) for x in run.outcomes if x.is_fresh and x.repairs])
    # A correction gives much of a class the same doubt, so each of those is said once.
    counts = Counter(line for x in run.outcomes for line in x.attention)
    shared = [(x.student, line) for x in run.outcomes for line in x.attention if counts[line] > 1]
    own = [(x, [line for line in x.attention if counts[line] == 1]) for x in run.outcomes]
    _show_students("Needs attention", [(x, lines) for x, lines in own if lines])
    if shared:
        say("Needs attention, for more than one student:")
        say_reasons(shared)


def _show_students(title: str, rows: list[tuple[Outcome, list[str]]]) -> None:
    table = Table("Student", "Marks", "What happened", title=title, title_justify="left")
    table.columns[0].no_wrap = table.columns[1].no_wrap = True
    table.columns[2].overflow = "fold"
    for outcome, lines in rows:
        held = f"\n{outcome.held:g} to mark" if outcome.held else ""
        table.add_row(outcome.student, _marks(outcome) + held, "\n".join(lines))
    if rows:
        console().print(table)


def _waiting(outcome: Outcome) -> str:
    points = "1 point" if outcome.held == 1 else f"{outcome.held:g} points"
    return f", with {points} waiting for a marker" if outcome.held else ""


def _marks(outcome: Outcome) -> str:
    return "not graded" if outcome.earned is None else f"{outcome.earned:g} / {outcome.out_of:g}"


def run_rubrics(course: Course, assignment: str, is_accepted: bool = False) -> list[str]:
    from lmcourse.classroom.mark.following import follow_rubrics
    from lmcourse.classroom.mark.marking import Marking

    for line in (lines := follow_rubrics(Marking(course, assignment), is_accepted)):
        say(printable(line))
    return lines


def run_pack(course: Course, assignment: str, markers: list[str]) -> list[Packet]:
    from lmcourse.classroom.mark.packets import write_packets

    run_rubrics(course, assignment)
    packets = write_packets(course, assignment, markers)
    for packet in packets:
        sizes = Counter(answer.pile.title for answer in packet.answers)
        share = ", ".join(f"{count(n, 'answer')} to “{title}”" for title, n in sizes.items())
        say(f"{shown(packet.path)} ({packet.path.stat().st_size / 1e6:.1f} MB) has {share}.")
    say_list([x for x in markers if x not in (y.marker for y in packets)], "Nothing is left for")
    if any(answer.grading.documents for packet in packets for answer in packet.answers):
        say("Some answers come with a file. A name inside a PDF, picture or Word file still shows.")
    say("Send each marker their page. It holds model answers, so keep it from students.")
    return packets


def run_merge(course: Course, assignment: str, paths: list[Path], force: bool = False) -> bool:
    """Whether every mark in the files is in the gradebook."""
    from lmcourse.classroom.mark.marking import Marking
    from lmcourse.classroom.mark.merging import merge

    files = merge(Marking(course, assignment), paths, force)
    for file in files:
        fates = ", ".join(f"{n} {fate}" for fate, n in file.fates.items()) or "no marks"
        say(f"{shown(file.path)}, from {file.marker}: {fates}.")
        for line in file.lines:
            say(printable(f"  {line}"))
    if any(file.fates["in conflict"] for file in files):
        say(
            f"To look at a conflict, run `lmcourse mark {assignment} --student ID`. To take a "
            "file's marks in place of the gradebook's, merge it again with --force."
        )
    run_rubrics(course, assignment)
    return all(file.is_whole for file in files)


def run_feedback(course: Course, assignment: str) -> dict[str, list[Path]]:
    from lmcourse.classroom.collect.exchange import find_exchange
    from lmcourse.classroom.results.feedback import write_feedback
    from lmcourse.classroom.results.packing import pack_feedback
    from lmcourse.classroom.results.standings import standings
    from lmcourse.classroom.results.status import note_made

    everyone = standings(course, assignment)
    pages = write_feedback(course, assignment, everyone)
    place = shown(course.folder("feedback", assignment, "STUDENT"))
    say(f"Feedback for {count(sum(map(bool, pages.values())), 'student')} is in {place}.")
    exchange = find_exchange(course)
    if posted := exchange.hand_back(assignment, pages) if exchange else []:
        say(f"{count(len(posted), 'student')} can fetch it in the Assignment List.")
    if rest := {x: own for x, own in pages.items() if own and x not in posted}:
        packed = pack_feedback(course, assignment, rest)
        which = f"That of {', '.join(rest)}" if posted else "It"
        say(f"{which} is packed in {shown(packed.path)}. {packed.instructions}")
        if packed.by_hand:
            say(f"Not uploaded by them, so send these yourself: {', '.join(packed.by_hand)}.")
    note_made(course, assignment, "feedback", everyone)  # only now that all of it is written
    if unmarked := sum(standing.status == "unmarked" for standing in everyone):
        say(f"No total yet on {count(unmarked, 'page')}: run `lmcourse mark {assignment}`.")
    lacking = defaultdict(list)
    for standing in everyone:
        if standing.status in ("time unknown", "date disputed", "draft"):
            lacking["final score", standing.reason].append(standing.student)
        elif pages.get(standing.student) == []:
            lacking["feedback", standing.reason].append(standing.student)
    for (what, reason), students in lacking.items():
        say(f"No {what} for {', '.join(students)}. {reason}")
    return pages


def run_report(course: Course, assignment: str) -> Path:
    from lmcourse.classroom.results.report import summarise, write_report

    found = summarise(course, assignment)
    for line in found.headlines():
        say(line)
    page = write_report(course, found)
    say(f"The whole report is {shown(page)}.")
    return page
