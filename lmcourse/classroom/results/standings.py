"""Where each student stands on an assignment. Every page, table and export reads this."""

import contextlib
import datetime
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from lmcourse.classroom import attempts
from lmcourse.classroom.calendar import spelt
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade import digests, rubrics, rulings
from lmcourse.classroom.grade.paper import changed_in_source, points_of, read_paper
from lmcourse.classroom.gradebook import open_gradebook, read_roster
from lmcourse.classroom.gradebook.entered import read_entered
from lmcourse.classroom.gradebook.rows import Grading, Mark, Receipt, Submission, is_misfiled, owner
from lmcourse.classroom.gradebook.store import NO_RESPONSE
from lmcourse.classroom.groups import authors, former_members
from lmcourse.classroom.lms.worksheet import UNDATED
from lmcourse.classroom.people import Person
from lmcourse.classroom.results.lateness import (
    TO_NAME_WORK,
    Lateness,
    days_late,
    lateness,
    unreadable_extension,
    with_extension,
)
from lmcourse.classroom.results.slip_days import with_slip_days
from lmcourse.classroom.settings import FILE, Settings, read_settings
from lmcourse.files import digest, files_in
from lmcourse.grading.notebook.points import DROPPED
from lmcourse.terminal import shown

Status = Literal[
    "graded",  # the only one with a score
    "unmarked",  # a mark waits for a person: it is new, in doubt, or was given for something else
    "time unknown",  # fully marked, but the penalty cannot be worked out
    "date disputed",  # likewise, because Moodle may have given more time than course.toml does
    "ungraded",  # `grade` has not got to it
    "changed",  # the work or the tests, since it was graded
    "relinked",  # it is in one student's folder, and the roster says that it is not theirs
    "uncollected",  # the LMS may have a later attempt, or other members
    "draft",  # the LMS does not show it as submitted
    "unreadable",
    "duplicate",  # the student, or their group, has two folders of work
    "missing",
    "excused",
    "dropped",
]
LEFT_OUT = "left out of the export"
_MISFILED = (
    "The roster no longer says that the work in submitted/{0} is {0}'s. If a backup has "
    "undone a correction, give the right links to `lmcourse roster` again. If the roster is right, "
    "run `lmcourse grade {1}`."
)
_REGROUPED = "The group has changed. Download everyone's work, and run `lmcourse collect {}`."


class Zero(NamedTuple):
    """Whether missing work counts as 0 in the course grade, and why that may yet change."""

    counts: bool = False
    doubt: str = ""


@dataclass(frozen=True)
class Standing:
    """One student's result. Questions go by "notebook/cell", in the order of the assignment."""

    student: str
    person: Person
    status: Status
    reason: str  # for the instructor: why there is no score, and what to do
    points: dict[str, float]  # possible, by question
    folder: str = ""  # of the work, if there is any. For a group it is not the student's own
    marks: dict[str, float | None] = field(default_factory=dict)  # empty unless the grading stands
    given: dict[str, Mark] = field(default_factory=dict)  # those that stand, with items and reasons
    comments: dict[str, str] = field(default_factory=dict)
    outcome: str = ""  # a digest of the graded notebooks
    lateness: Lateness = field(default_factory=Lateness)
    earned: float | None = None  # before the penalty, once every question is marked
    penalty: float | None = None
    score: float | None = None  # final
    zero: Zero = field(default_factory=Zero)
    dropped: Sequence[str] = ()  # questions, which are worth 0 in `points`
    edition: int = 0  # these two are as in `Grading`
    marked_on: str = ""

    @property
    def out_of(self) -> float:
        return sum(self.points.values())


@dataclass(frozen=True)
class _Rules:
    """What every student's marks are held against."""

    course: Course
    assignment: str
    paper: str  # its digest
    trouble: str  # why nobody's grading stands, if that is so
    stock_due: datetime.datetime | None  # nbgrader's own
    rate: float  # the share of the points that a day costs
    has_last_day: bool


def standings(course: Course, assignment: str, with_dropped: bool = False) -> list[Standing]:
    """Everyone on the roster or with work, in order of `student`, but for those who dropped."""
    settings, now = read_settings(course), datetime.datetime.now(datetime.UTC)
    terms, by_student = settings.terms(assignment), {}
    found = (_entered if terms.entered else _handed_in)(course, settings, assignment)
    present = [x for x in found if x.person.id not in settings.dropped]
    doubt = _doubt_about_missing(course, assignment, terms.entered, present)
    undelivered = left_out(course, assignment)
    with open_gradebook(course) as gradebook:
        granted = gradebook.extensions(assignment)
    for x in found:
        if x.person.id in settings.dropped:
            x = Standing(x.student, x.person, "dropped", "Dropped the course.", x.points)
        elif x.person.id in terms.excused:
            x = replace(x, status="excused", reason="Excused.", penalty=None, score=None)
            x = replace(x, lateness=replace(x.lateness, slip_days=0))
        elif x.status == "missing":
            until = max((granted.get(key, "") for key in x.person.keys), default="")
            own_doubt = undelivered.get((x.student, x.status)) or doubt
            x = _missing(x, settings, assignment, now, until, own_doubt)
        if with_dropped or x.status != "dropped":
            by_student[x.student] = x  # once, even with two folders
    return [by_student[student] for student in sorted(by_student)]


def left_out(course: Course, assignment: str) -> dict[tuple[str, str], str]:
    """Why the last export could not deliver a student, by their id and their status then."""
    with open_gradebook(course) as gradebook:
        rows = json.loads(gradebook.made_from(assignment, LEFT_OUT) or "[]")
    return {(student, status): reason for student, status, reason in rows}


def _handed_in(course: Course, settings: Settings, assignment: str) -> list[Standing]:
    releases = course.notebooks("release", assignment)
    with open_gradebook(course) as gradebook:
        roster, receipts = gradebook.roster(), gradebook.receipts(assignment)
        submissions, keys = gradebook.submissions(assignment), gradebook.keys(assignment)
        unfinished = attempts.why_all_are_held(course, gradebook, assignment)
        paper, trouble, stock_due = "", "", gradebook.due(assignment)
        try:
            if not changed_in_source(course, gradebook, assignment):
                paper = digests.of_paper(read_paper(course, gradebook, assignment))
        except CourseError as error:
            trouble = str(error)
    rubrics.hold_outdated(course, assignment, submissions.values())
    dropped = []
    with contextlib.suppress(CourseError):  # that is the trouble already
        dropped = rulings.tagged(course.notebooks("source", assignment), DROPPED)
    submissions = {x: rulings.without(dropped, work) for x, work in submissions.items()}
    terms, rate = settings.terms(assignment), settings.late.percent_per_day / 100
    has_last_day = bool(terms.due) and settings.last_day(assignment) is not None
    rules, points = _Rules(course, assignment, paper, trouble, stock_due, rate, has_last_day), {}
    for file, release in releases.items():
        for name, worth in points_of(release).items():
            with contextlib.suppress(KeyError):  # points may have changed since the release
                worth = keys[file].points[name]
            points[f"{file.removesuffix('.ipynb')}/{name}"] = worth
    points |= {place: 0 for place in dropped if place in points}

    people, folders = authors(course, assignment), defaultdict(list)
    for folder, group in people.items():
        for person in group:
            folders[person.id].append(folder)
    has_strangers = bool(folders.keys() - roster.people.keys())
    nothing = (
        "No work is known to be this student's." if has_strangers else "Nothing was handed in."
    )
    absent = roster.people.keys() - folders.keys() - set(course.excluded)
    left = {x: gone for x in people if (gone := former_members(receipts.get(x), people[x], roster))}
    displaced, regrouped = set().union(*left.values()), _REGROUPED.format(assignment)
    displaced.update(*(group for group in terms.groups if displaced.intersection(group)))
    lacking = attempts.lacking(course, assignment, people)
    waiting = dict.fromkeys(displaced, regrouped) | lacking
    found = [
        Standing(x, roster.people[x], "uncollected", waiting[x], points)
        if x in waiting
        else Standing(x, roster.people[x], "missing", nothing, points)
        for x in absent
    ]
    works, late = {x: submissions.get(x, Submission(x)) for x in people}, dict[str, Lateness]()
    known_as = {x: [x, *(person.id for person in group)] for x, group in people.items()}
    for x, names in known_as.items():
        shared = lateness(course, settings, assignment, names, works[x], receipts.get(x))
        is_nameless = any(person.may_be_anyone for person in people[x])
        if shared.days and is_nameless and absent & terms.extensions.keys():
            remedy = f"An extension in {FILE} may be for this work's author. {TO_NAME_WORK}"
            shared = replace(shared, days=None, remedy=remedy)
        late |= {person.id: shared for person in people[x]}
    by_id = {person.id: person for group in people.values() for person in group}
    late = with_slip_days(course, settings, assignment, late, by_id)
    for folder, group in people.items():
        work, receipt, names = works[folder], receipts.get(folder), known_as[folder]
        if receipt and receipt.is_draft and set(names) & set(terms.accept_drafts):
            receipt = replace(receipt, is_draft=False)
        if receipt and folder in left:
            receipt = replace(receipt, is_regrouped=True)
        rivals = sorted({other for person in group for other in folders[person.id]})
        # A group that has changed may still list members who are now in others.
        outdated = [x for x in rivals if x in receipts and receipts[x].is_regrouped]
        # A member's latest upload may be in the folder of a group that they have left.
        former = [x for x in left if x != folder and left[x].intersection(names)]
        is_own = len(group) == 1 and owner(folder, receipt, roster) == group[0]
        for person in group:  # they may have different numbers of slip days left
            own = Standing(folder if is_own else person.id, person, "missing", "", points, folder)
            own = replace(own, lateness=late[person.id], dropped=dropped)
            if (len(rivals) > 1 and outdated) or former:
                reason = _regrouped(assignment, " or ".join(former or outdated))
                found.append(replace(own, status="uncollected", reason=reason))
            elif person.id in lacking:
                found.append(replace(own, status="uncollected", reason=lacking[person.id]))
            elif receipt and is_misfiled(folder, receipt, roster):
                reason = _MISFILED.format(folder, assignment)
                found.append(replace(own, student=person.id, status="relinked", reason=reason))
            else:
                found.append(_decide(own, work, receipt, rivals, rules))
    if unfinished:
        return [Standing(x.student, x.person, "uncollected", unfinished, points) for x in found]
    return found


def _regrouped(assignment: str, folder: str) -> str:
    gone = f"If {folder} has no work now, move that folder out of submitted/."
    return f"{_REGROUPED.format(assignment)} {gone}"


def _entered(course: Course, settings: Settings, assignment: str) -> list[Standing]:
    """Marks from elsewhere count as given, while they are out of what they were given out of."""
    with open_gradebook(course) as gradebook:
        people, entries = gradebook.roster().people, read_entered(gradebook, assignment)
    asked, found = settings.terms(assignment).entered_points, []
    points = {f"{assignment}/{name}": worth for name, worth in asked.items()}
    for student in (people.keys() | entries.keys()) - set(course.excluded):
        person, entry = people.get(student, Person(student)), entries.get(student, {})
        own = Standing(student, person, "missing", "No mark was entered.", points)
        if {name: worth for name, (_, worth) in entry.items()} == asked:
            marks = {f"{assignment}/{name}": entry[name][0] for name in asked}
            total = round(sum(marks.values()), 6)
            own = replace(own, status="graded", reason="", marks=dict(marks))
            own = replace(own, earned=total, penalty=0, score=total)
        elif entry:
            again = f"Run `lmcourse enter {assignment} FILE.csv` again."
            own = replace(own, status="changed", reason=f"The points have changed. {again}")
        found.append(own)
    return found


def _doubt_about_missing(
    course: Course, assignment: str, is_entered: bool, everyone: list[Standing]
) -> str:
    """Why nobody can be said to have done nothing, if that is so."""
    if all(x.status == "missing" for x in everyone):
        step = f"enter {assignment} FILE.csv" if is_entered else f"collect {assignment} ZIP"
        return f"Nothing has come in yet. Run `lmcourse {step}`."
    known = read_roster(course).people
    if strangers := [x for x in everyone if x.person.id not in known]:
        names = ", ".join(sorted(x.student for x in strangers)[:5])
        return f"The work of {names} may be theirs. To settle that, {how_to_name(strangers)}"
    return ""


def how_to_name(strangers: Sequence[Standing]) -> str:
    """`dropped` is no advice for anonymous work: it would take its author out of the class."""
    if any(x.person.is_anonymous for x in strangers):
        return "reveal the names in the LMS if they are hidden, and download and collect again."
    return f"say whose it is with `lmcourse roster FILE`, or list it under `dropped` in {FILE}."


def _missing(
    standing: Standing,
    settings: Settings,
    assignment: str,
    now: datetime.datetime,
    extension: str,
    doubt: str,
) -> Standing:
    """Missing work counts as 0 in the course grade once it is past due, and not before."""
    terms, student, grace = (
        settings.terms(assignment),
        standing.person.id,
        settings.late.grace_minutes,
    )
    if not terms.due:
        undated = f"To count it as 0, set `due` under [assignments.{assignment}] in {FILE}."
        return replace(standing, zero=Zero(False, doubt or f"{standing.reason} {undated}"))
    group = next((x for x in terms.groups if student in x), [student])
    due = max(terms.extensions.get(x, terms.due) for x in group)
    try:
        due = with_extension(due, extension, settings)
    except ValueError:
        doubt = doubt or (unreadable_extension(extension, assignment) if due == terms.due else "")
    days, last_day = days_late(now, due, grace), settings.last_day(assignment)
    if not days or doubt:
        zero = Zero(False, doubt if days else "It is not due yet.")
    elif not terms.entered and last_day is not None and days <= last_day:
        zero = Zero(True, "It counts as 0, but late work is still taken.")
    else:
        zero = Zero(True, "")
    if not days and due > terms.due:
        standing = replace(standing, reason=f"{standing.reason} They have until {spelt(due)}.")
    return replace(standing, zero=zero, lateness=Lateness(due=due))


def require_graded(assignment: str, everyone: Sequence[Standing]) -> None:
    """Refuse to go on with a class in which nobody's grading stands."""
    if not any(standing.marks for standing in everyone):
        held = ("changed", "relinked", "uncollected")
        changed = next((x.reason for x in everyone if x.status in held), None)
        nothing = f"Nothing is graded yet. Run `lmcourse grade {assignment}` first."
        raise CourseError(changed or nothing)


def _decide(
    standing: Standing, work: Submission, receipt: Receipt | None, folders: list[str], rules: _Rules
) -> Standing:
    """The one rule. A score is final only while every digest holds, and no doubt is open."""

    def held(status: Status, reason: str) -> Standing:
        return replace(standing, status=status, reason=reason)

    run, late = work.grading or Grading(), standing.lateness
    grade, mark = (f"`lmcourse {step} {rules.assignment}`" for step in ["grade", "mark"])
    if len(folders) > 1:
        both = " and ".join(folders)
        reason = f"{both} in submitted/ have the same author or group. Move out all but one."
        return held("duplicate", reason)
    if receipt and receipt.may_lack_change:
        if receipt.is_estimate and not receipt.has_newer:
            return held("uncollected", UNDATED)
        again = "Download it and the worksheet, and collect again as before."
        return held("uncollected", f"Moodle may have later work. {again}")
    if receipt and receipt.is_regrouped:
        return held("uncollected", _regrouped(rules.assignment, standing.folder))
    folder = rules.course.folder("submitted", rules.assignment, standing.folder)
    if receipt and receipt.digest == digest({}) and not files_in(folder):
        return held(
            "unreadable",
            "What they handed in was too large, so `collect` unpacked none of it. Put their "
            f"notebook in {shown(folder)} yourself. Then run {grade}.",
        )
    was_graded = bool(work.grading and work.marks and not run.failure)
    if change := digests.what_changed(rules.course, rules.assignment, rules.paper, work):
        return held(
            "changed" if was_graded else "ungraded", rules.trouble or f"{change} Run {grade}."
        )
    if run.failure:
        return held("unreadable", f"{run.failure} Then run {grade}.")
    if not late.due and run.penalty != digests.of_penalty(rules.course, rules.stock_due, work):
        return held("changed", f"nbgrader's late penalty must be worked out again. Run {grade}.")

    marks = {place: work.marks[place] for place in standing.points}
    values = {place: own.value for place, own in marks.items()}
    blanks = work.blanks.difference(standing.dropped)
    comments = {x: NO_RESPONSE for x in blanks if values.get(x, 0) == 0} | work.comments
    # A comment on a held mark may be about an answer that is no longer there.
    comments = {x: text for x, text in comments.items() if values.get(x, 0) is not None}
    given = {place: own for place, own in marks.items() if not (own.hold or own.is_dropped)}
    standing = replace(standing, marks=values, given=given, comments=comments, outcome=run.outcome)
    standing = replace(standing, edition=run.edition, marked_on=run.marked_on)
    waiting = defaultdict(list)
    for place, own in marks.items():
        waiting[own.hold].append(place.partition("/")[2])
    if reasons := [f"{why.capitalize()}: {', '.join(x)}." for why, x in waiting.items() if why]:
        if any(own.hold and own.manual is None for own in marks.values()):
            reasons += run.doubts
            reasons += [f"{x} came with the notebook." for x in run.documents[:1]]
        return held("unmarked", " ".join([*reasons, f"Run {mark}."]))

    standing = replace(standing, earned=work.earned)
    if receipt and receipt.is_draft:
        standing = replace(standing, lateness=replace(late, slip_days=0))
        return held(
            "draft",
            "Moodle does not show it as submitted: it is a draft, or it was removed or reopened. "
            "To count it, add the login to `accept_drafts = []` under "
            f"[assignments.{rules.assignment}] in {FILE}.",
        )
    is_unknown = late.days is None or late.slip_days is None
    if is_unknown and (rules.rate or rules.has_last_day) and work.earned > 0:
        return held("date disputed" if late.is_disputed else "time unknown", late.remedy)
    charged = (late.days or 0) - (late.slip_days or 0)
    # One policy or the other, never both.
    penalty = charged * rules.rate * standing.out_of if late.due else work.penalty
    penalty = work.earned if late.is_too_late else penalty
    penalty = round(max(0, min(penalty, work.earned)), 6)
    score = round(work.earned - penalty, 6)
    return replace(standing, status="graded", reason="", penalty=penalty, score=score)
