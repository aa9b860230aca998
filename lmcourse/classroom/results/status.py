"""`lmcourse status`: the state of each assignment, what is held and why, and the next step.

Every command takes its "Next:" line from here.
"""

import datetime
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from lmcourse.classroom.attempts import STOPPED, note_choices
from lmcourse.classroom.calendar import spelt
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade.editions import has_unreleased_changes
from lmcourse.classroom.gradebook import open_gradebook, read_receipts, read_roster, unchecked
from lmcourse.classroom.gradebook.backups import gradebook_file
from lmcourse.classroom.gradebook.store import is_damaged
from lmcourse.classroom.lms.worksheet import UNDATED
from lmcourse.classroom.results.standings import (
    LEFT_OUT,
    Standing,
    how_to_name,
    left_out,
    standings,
)
from lmcourse.classroom.settings import FILE, Settings, read_settings
from lmcourse.classroom.teaching.lectures import lecture_paths, named, needs_of
from lmcourse.classroom.teaching.opens import why_kept_back
from lmcourse.files import digest

Output = Literal["feedback", "export"]
_OUTPUTS: list[Output] = ["feedback", "export"]
_EXPORT = "run `lmcourse export {} --into LMS.csv --out FILE.csv`."


@dataclass(frozen=True)
class State:
    """One assignment. `step` is what to do about it, or "" if nothing is left."""

    assignment: str
    summary: str
    step: str
    has_work: bool = False
    held: list[Standing] = field(default_factory=list)


def state_of(course: Course, assignment: str) -> State:
    if read_settings(course).terms(assignment).entered:
        return _state_of_entered(course, assignment)
    course.require(assignment)
    if not course.is_released(assignment):
        if dropped := _dropped_for(course, assignment):
            return State(assignment, f"not in this course, as it needs {named(dropped)}", "")
        return State(assignment, "not released", f"run `lmcourse release {assignment}`.")
    if not (course.students(assignment) or read_receipts(course, assignment)):
        return _state_of_released(course, assignment)

    everyone = standings(course, assignment)
    counts, tally = _counted(everyone)
    summary, reasons = [tally], left_out(course, assignment)
    if places := next((x.dropped for x in everyone if x.dropped), None):
        names = ", ".join(place.partition("/")[2] for place in places)
        summary.append(f"out of {everyone[0].out_of:g}, without {names}")
    if isinstance(read_settings(course).terms(assignment).opens, datetime.datetime) and (
        reason := why_kept_back(course, assignment)
    ):
        summary.append(f"in no new kit or site, as {reason}")
    passed_over = [
        replace(x, reason=f"The export left them out. {reasons[x.student, x.status]}")
        for x in everyone
        if (x.student, x.status) in reasons
    ]
    known = read_roster(course).people
    strangers = [x for x in everyone if known and x.person.id not in known]
    summary += [f"{len(strangers)} not on the roster"] if strangers else []
    names = ", ".join(x.student for x in strangers[:5])
    whose = f"{assignment} has work from {names}, not on the roster: {how_to_name(strangers)}"
    made = _made(course, assignment, everyone)
    summary += [f"{what} {state}" for what, state in made.items()]

    step = ""
    if any(x.reason.startswith(STOPPED) for x in everyone):
        step = f"run `lmcourse collect {assignment}` again, on the same download."
    elif any(x.reason == UNDATED for x in everyone):
        step = f"collect {assignment} again as before, and add `--downloaded` with the zip's time."
    elif counts["uncollected"] or any(x.status == "missing" for x in passed_over):
        step = f"download the work again, and run `lmcourse collect {assignment}` as before."
    elif counts["relinked"]:
        step = f"check Brightspace's links. `lmcourse status {assignment}` says whose, and how."
    elif counts["ungraded"] or counts["changed"]:
        step = f"run `lmcourse grade {assignment}`."
    elif counts["duplicate"]:
        step = f"keep one folder for each student. `lmcourse status {assignment}` names them."
    elif counts["unmarked"]:
        step = f"run `lmcourse mark {assignment}`."
    elif counts["date disputed"]:
        step = f"settle the due date. `lmcourse status {assignment}` says whose, and how."
    elif counts["time unknown"]:
        step = f"settle how late the work is. `lmcourse status {assignment}` says whose, and how."
    elif not counts["final"]:
        step = f"no score is final. `lmcourse status {assignment}` says why."
    elif any(x.person.is_unlinked for x in strangers):
        step = whose
    elif made.get("feedback", made.get("export")) != "done":
        step = f"run `lmcourse feedback {assignment}`."
    elif made.get("export") != "done":
        step = _EXPORT.format(assignment)
    elif strangers:  # only now, as anonymous work goes back to the LMS without its names
        step = whose
    held = [x for x in everyone if x.status not in ("graded", "missing", "excused")]
    return State(assignment, "; ".join(summary), step, True, held + passed_over)


def _made(course: Course, assignment: str, everyone: Sequence[Standing]) -> dict[Output, str]:
    """The state of each output that has ever been made."""
    with open_gradebook(course) as gradebook:
        made = {what: gradebook.made_from(assignment, what) for what in _OUTPUTS}
        if assignment in unchecked.assignments(course, gradebook):
            return {"export": "not known"}
    return {x: "done" if made[x] == _basis(x, everyone) else "out of date" for x in made if made[x]}


def _dropped_for(course: Course, assignment: str) -> set[int]:
    """The dropped lectures that it needs, unless course.toml shows that it is wanted anyway."""
    if assignment in read_settings(course).assignments:
        return set()
    return needs_of(course, assignment).difference(lecture_paths(course))


def _state_of_released(course: Course, assignment: str) -> State:
    if has_unreleased_changes(course, assignment):
        again = f"run `lmcourse release {assignment}` again."
        return State(assignment, "released, but changed since", again)
    settings = read_settings(course)
    hand_out = f"hand out a kit with {assignment} in it (`lmcourse kit FILE.zip`)"
    collect = f"run `lmcourse collect {assignment}{'' if settings.exchange else ' ZIP'}`"
    if settings.exchange:
        hand_out = f"run `lmcourse release {assignment}` again, to put it in the exchange"
    if reason := why_kept_back(course, assignment):
        opens = settings.terms(assignment).opens
        if isinstance(opens, datetime.datetime):
            step = f"from {spelt(opens)}, {hand_out}."
        elif opens:
            step = f"set calendar.start and timezone in {FILE}."
        else:
            step = f"say when it goes out: set `opens` under [assignments.{assignment}] in {FILE}."
        return State(assignment, f"released, but kept back: {reason}", step)
    step = f"{hand_out}. When it is due, {collect}."
    if settings.exchange and (course.root / settings.exchange / "outbound" / assignment).is_dir():
        step = f"when it is due, {collect}."
    return State(assignment, "released, with nothing handed in", step)


def _state_of_entered(course: Course, assignment: str) -> State:
    everyone, step = standings(course, assignment), f"run `lmcourse enter {assignment} FILE.csv`."
    if all(x.status in ("missing", "excused") for x in everyone):
        return State(assignment, "no marks entered", f"when it is marked, {step}")
    held = [x for x in everyone if x.status == "changed"]
    summary, exported = _counted(everyone)[1], _made(course, assignment, everyone).get("export")
    if not held:  # these marks may have come from the LMS, so a first export is not asked for
        step = _EXPORT.format(assignment) if exported not in (None, "done") else ""
    summary += f"; export {exported}" if exported else ""
    return State(assignment, summary, step, True, held)


def _counted(everyone: Sequence[Standing]) -> tuple[Counter[str], str]:
    counts = Counter[str]("final" if x.status == "graded" else x.status for x in everyone)
    return counts, ", ".join(f"{number} {status}" for status, number in counts.most_common())


def next_step(course: Course, assignment: str | None = None) -> str:
    """What to do about this assignment or, once that is finished, about the course."""
    try:
        if assignment and (step := state_of(course, assignment).step):
            return step
        names = read_settings(course).names(course)
        return first_step(course, [state_of(course, x) for x in names])
    except CourseError as error:
        if is_damaged(gradebook_file(course)):
            raise
        return str(error)  # the command that asks has done its own work


def first_step(course: Course, states: Sequence[State]) -> str:
    """Work that was handed in comes first, then what is out, and then what is not yet."""
    unfinished = [state for state in states if state.step]
    if not unfinished:
        return (
            "nothing is waiting. `lmcourse term` adds up the course grades, and "
            "`lmcourse new NAME` starts another assignment."
        )
    homework = course.assignments()  # an exam that is still to come waits behind all of it
    first = min(
        unfinished,
        key=lambda x: (
            not x.has_work,
            not course.is_released(x.assignment),
            x.assignment not in homework,
        ),
    )
    if any(map(course.is_released, course.assignments())) or read_roster(course).people:
        return first.step
    settings = read_settings(course)
    lacking = "set calendar.start and timezone" if settings.calendar.weeks else "set the due dates"
    dates = "check the dates" if any(x.due for x in settings.assignments.values()) else lacking
    return f"{dates} in {FILE}, run `lmcourse roster FILE.csv`, and then {first.step}"


def unknown_times(
    everyone: Sequence[Standing], settings: Settings, assignment: str
) -> list[tuple[str, str]]:
    """Students whose lateness is not known, each with what to do about it."""
    unknown = [x for x in everyone if x.lateness.days is None and x.status != "excused"]
    if settings.charges_lateness(assignment):
        return [(x.student, x.lateness.remedy) for x in unknown]
    note = f"The LMS says late, but not when. {FILE} sets no penalty."
    return [(x.student, note) for x in unknown if x.lateness.is_flagged]


def note_made(course: Course, assignment: str, what: Output, everyone: Sequence[Standing]) -> None:
    """Remember what went out, so that `status` can say when it is out of date."""
    with open_gradebook(course, writing=True) as gradebook:
        gradebook.save_made_from(assignment, what, _basis(what, everyone))
    note_choices(course, assignment)  # the time may have been written after `grade` ran


def note_left_out(course: Course, assignment: str, rows: list[tuple[str, str, str]]) -> None:
    """Only the LMS's file shows whom an export cannot deliver, so remember them."""
    with open_gradebook(course, writing=True) as gradebook:
        gradebook.save_made_from(assignment, LEFT_OUT, json.dumps(rows))


def _basis(what: Output, everyone: Sequence[Standing]) -> str:
    scores = {x.student: [x.score, x.out_of] for x in everyone if x.status in ("graded", "excused")}
    pages = {}
    for x in (x for x in everyone if x.marks):
        notes = [own.note for own in x.given.values()]
        pages[x.student] = [x.marks, x.comments, x.outcome, x.lateness.slip_days, notes]
    return digest([scores, pages] if what == "feedback" else scores)
