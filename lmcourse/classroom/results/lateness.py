"""How late a submission is. Where nothing says when it came, no time is made up."""

import contextlib
import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lmcourse.classroom import attempts
from lmcourse.classroom.course import Course
from lmcourse.classroom.grade.timestamps import read_timestamp
from lmcourse.classroom.gradebook.rows import Receipt, Submission
from lmcourse.classroom.lms import moodle
from lmcourse.classroom.lms.overdue import Window, due_between
from lmcourse.classroom.settings import FILE, Settings
from lmcourse.terminal import count

TO_NAME_WORK = (
    "Reveal any anonymous names and collect again, or say whose it is with `lmcourse roster FILE`."
)


@dataclass(frozen=True)
class Lateness:
    """`days` counts every day begun: 0 is on time, and None is not known."""

    days: int | None = 0
    handed_in: datetime.datetime | None = None
    due: datetime.datetime | None = None  # this student's, with any extension
    is_flagged: bool = False  # by the LMS
    remedy: str = ""  # why `days` or `slip_days` is not known, and what to do
    last_day: int | None = None  # work with more `days` than this scores 0
    slip_days: int | None = 0  # how many of the `days` are free
    by_moodle: int | None = None  # the days by Moodle's own due date, if they would cost otherwise
    is_disputed: bool = False  # `days` is not known, because the due date is not

    @property
    def is_too_late(self) -> bool:
        return self.last_day is not None and (self.days or 0) > self.last_day

    def __str__(self) -> str:
        if self.days is None:
            return "flagged late, with no time" if self.is_flagged else "time not known"
        if self.days:
            used = f", with {count(self.slip_days, 'slip day')} used" if self.slip_days else ""
            past = ", which is past the last day for late work" if self.is_too_late else ""
            return f"{count(self.days, 'day')} late{used}{past}"
        return "on time" if self.due else ""


def days_late(handed_in: datetime.datetime, due: datetime.datetime, grace_minutes: int) -> int:
    """Days begun since `due`, by the clock on the wall: one may have 23 or 25 hours.

    Seconds are ignored, so that work due at 23:59 is on time at 23:59:30.
    """
    handed_in = handed_in.replace(second=0, microsecond=0)
    if handed_in.timestamp() <= due.timestamp() + 60 * grace_minutes:
        return 0
    on_the_wall = handed_in.astimezone(due.tzinfo).replace(tzinfo=None) - due.replace(tzinfo=None)
    return max(1, math.ceil(on_the_wall / datetime.timedelta(days=1)))


def lateness(
    course: Course,
    settings: Settings,
    assignment: str,
    names: Sequence[str],
    submission: Submission,
    receipt: Receipt | None,
) -> Lateness:
    """Students go by the date that Moodle shows them, so a penalty that it does not bear out waits.

    `names` are those by which course.toml may know this work: an extension for one is for all.
    """
    late = _by_course_dates(course, settings, assignment, names, submission, receipt)
    terms = settings.terms(assignment)
    if not (receipt and terms.due):
        return late
    doubt = _doubt(receipt, terms.ignore_moodle_due)
    if doubt and _may_count(receipt, late.handed_in, terms.due, settings):
        remedy = (
            f"{doubt} To settle it, download {assignment}'s zip and worksheet again, and collect "
            "them."
        )
        return replace(late, days=None, is_disputed=True, remedy=remedy)
    if (days := _days_by_moodle(late, receipt, settings)) is None:
        return late
    is_trusted = receipt.is_real and not terms.ignore_moodle_due
    if days > (late.days or 0) or not is_trusted:
        return replace(late, by_moodle=days)
    remedy = (
        f"Their {assignment} is {Lateness(late.days)} by {FILE}, but a worksheet has shown that "
        f"Moodle gave them more time. If Moodle is right, copy its date into {FILE}, as `due` or "
        f"as an extension. If {FILE} is right, correct Moodle if you have not yet, and then "
        "download and collect again. If the dates are meant to differ, set "
        f"`ignore_moodle_due = true` under [assignments.{assignment}]."
    )
    return replace(late, days=None, is_disputed=True, remedy=remedy)


def _doubt(receipt: Receipt, ignores_moodle: bool) -> str:
    if receipt.is_overridden and ignores_moodle:
        return (
            f"Moodle's date of {receipt.extension} was counted before you set `ignore_moodle_due`."
        )
    if receipt.doubted_extension:
        return f"Two worksheets disagree about an extension to {receipt.doubted_extension}."
    return ""


def _may_count(
    receipt: Receipt, came: datetime.datetime | None, due: datetime.datetime, settings: Settings
) -> bool:
    """Whether either of two rival extensions could change how late this work is."""
    is_in_time = came and not days_late(came, due, settings.late.grace_minutes)
    return not is_in_time and max(receipt.extension, receipt.doubted_extension) > due.isoformat()


def _days_by_moodle(late: Lateness, receipt: Receipt, settings: Settings) -> int | None:
    """A worksheet need not show Moodle's due date, but it does show how late work is."""
    if not (late.handed_in and late.due) or late.days is None:
        return None
    most_lenient = due_between(receipt.statuses, settings.zone)
    last_shown = due_between(receipt.statuses[-1:], settings.zone)
    if receipt.extension:
        with contextlib.suppress(ValueError):  # course.toml has one in its place
            until = datetime.datetime.fromisoformat(receipt.extension).replace(tzinfo=settings.zone)
            last_shown = Window(until, until)
    grace = settings.late.grace_minutes  # which Moodle's date may include
    if most_lenient and days_late(most_lenient.earliest, late.due, grace):
        days = days_late(late.handed_in, most_lenient.latest, grace)
    elif last_shown and last_shown.latest < late.due:
        days = days_late(late.handed_in, last_shown.earliest, grace)
    else:
        return None

    def cost(x: Lateness) -> float:
        return math.inf if x.is_too_late else (x.days or 0) * settings.late.percent_per_day

    return None if cost(replace(late, days=days)) == cost(late) else days


def _by_course_dates(
    course: Course,
    settings: Settings,
    assignment: str,
    names: Sequence[str],
    submission: Submission,
    receipt: Receipt | None,
) -> Lateness:
    """The time comes from course.toml, else from nbgrader's timestamp.txt, else from the LMS."""
    terms, grace = settings.terms(assignment), settings.late.grace_minutes
    table, is_flagged = f"[assignments.{assignment}.handed_in]", bool(receipt and receipt.is_late)
    cause = "The LMS says late, but not when." if is_flagged else "It came with no time."
    if not terms.due:
        remedy = f"{cause} In {FILE}, set `due` under [assignments.{assignment}]."
        time = _reported_time(course, settings, assignment, submission.student, receipt)
        return Lateness(None if is_flagged else 0, time, None, is_flagged, remedy)

    granted = terms.due + (submission.extension or datetime.timedelta())  # in nbgrader
    due = max([granted, *(terms.extensions[x] for x in names if x in terms.extensions)])
    extension = receipt.extension if receipt else ""
    try:
        due = with_extension(due, extension, settings)
    except ValueError:
        if due == terms.due:
            remedy = unreadable_extension(extension, assignment)
            return Lateness(None, None, due, is_flagged, remedy)
    last_day = settings.last_day(assignment)
    chosen = attempts.chosen_time(terms, names, receipt)
    if receipt and attempts.is_another(course, assignment, submission.student, receipt):
        if chosen:
            return Lateness(days_late(chosen, due, grace), chosen, due, False, "", last_day)
        remedy = (
            "This is not the last attempt that the gradebook knows of. To count that one, move it "
            "back from superseded/. If the gradebook is a backup, run "
            f"`lmcourse collect {assignment}` on the latest download again. "
            f"{attempts.how_to_choose(assignment, receipt)}"
        )
        return Lateness(None, None, due, False, remedy)
    if chosen:
        remedy = (
            f"{FILE} has a time under [assignments.{assignment}.chosen], but their folder is not "
            f"seen to hold another attempt than the last. Remove that line or, to use its time for "
            f"the work that is there, move it to {table}."
        )
        return Lateness(None, None, due, is_flagged, remedy)
    if receipt and course.shelved(assignment, submission.student) > receipt.shelved:
        remedy = (
            "This work is newer than the gradebook, which may have come from a backup. "
            f"Run `lmcourse collect {assignment}` on the latest download again. If you put a copy "
            "of it in superseded/ yourself, keep that somewhere else."
        )
        return Lateness(None, None, due, is_flagged, remedy)
    looked_up = max((terms.handed_in[x] for x in names if x in terms.handed_in), default=None)
    if looked_up and not (receipt and str(looked_up)[:19] == receipt.handed_in_before):
        return Lateness(days_late(looked_up, due, grace), looked_up, due, is_flagged, "", last_day)

    time = _reported_time(course, settings, assignment, submission.student, receipt)
    days = days_late(time, due, grace) if time else None
    if receipt and not time:
        collected = datetime.datetime.fromisoformat(receipt.collected)
        if receipt.is_late is False or not days_late(collected, due, grace):
            days = 0
    if looked_up and days != 0:
        remedy = (
            f"The time under {table} in {FILE} was there before this attempt replaced another. "
            "Change it to this attempt's time or, to keep it, add a second to it."
        )
        return Lateness(None, None, due, is_flagged, remedy)
    if receipt and receipt.lms == moodle.LMS.name:
        cause = "It has no time until you collect with a new worksheet. Or look it up"
    else:
        cause += " Look it up"
    remedy = f'{cause}, and in {FILE} put "LOGIN" = YYYY-MM-DD HH:MM:00 under {table}.'
    return Lateness(days, time, due, is_flagged, remedy, last_day)


def with_extension(due: datetime.datetime, extension: str, settings: Settings) -> datetime.datetime:
    """The due date after Moodle's extension, if any. One that cannot be read is a ValueError."""
    if not extension:
        return due
    return max(due, datetime.datetime.fromisoformat(extension).replace(tzinfo=settings.zone))


def unreadable_extension(extension: str, assignment: str) -> str:
    return (
        f"Moodle granted an extension until {extension!r:.60}, which cannot be read. "
        f"Put it in {FILE}, under [assignments.{assignment}.extensions]."
    )


def _reported_time(
    course: Course, settings: Settings, assignment: str, student: str, receipt: Receipt | None
) -> datetime.datetime | None:
    with contextlib.suppress(ValueError):  # `grade` reports one that is damaged
        if stamped := read_timestamp(course.folder("submitted", assignment, student)):
            return stamped.astimezone(settings.zone)
    if not (receipt and receipt.time and settings.timezone):
        return None
    time = datetime.datetime.fromisoformat(receipt.time)
    return time.astimezone(settings.zone) if time.tzinfo else time.replace(tzinfo=settings.zone)
