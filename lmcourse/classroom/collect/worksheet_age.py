"""Whether Moodle's worksheet is as new as its zip.

An older one would give late files the time of those that they replaced. It has no date inside it,
and a copy of its file has a new one. But it says how long overdue anyone with no work is.
"""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from lmcourse.classroom.collect.dating import TYPED
from lmcourse.classroom.collect.download import Download
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.lms.overdue import due_between, overdue_by
from lmcourse.classroom.lms.worksheet import SLACK, Row
from lmcourse.classroom.people import Roster
from lmcourse.classroom.settings import FILE, Settings
from lmcourse.terminal import count


def check_file(download: Download) -> None:
    saved = download.sheet_saved
    if download.sent and saved < download.sent - SLACK:
        raise CourseError(
            f"The worksheet was saved at {saved:{TYPED} %Z}, before this download, so it may not "
            "say when the latest work came. Nothing was collected. Download the worksheet again, "
            "and collect with the new one."
        )


def check_rows(
    download: Download, rows: Sequence[Row], roster: Roster, settings: Settings, assignment: str
) -> str:
    """Refuse rows from before the zip, and return what is known of the age of any others."""
    terms, grace = settings.terms(assignment), timedelta(minutes=settings.late.grace_minutes)
    last = max((row.time for row in rows), default="")[:16].replace("T", " ")
    if not (download.is_real and last):
        return ""
    can_cost = settings.charges_lateness(assignment)
    if not (can_cost and terms.due and download.sent and download.sent > terms.due + grace):
        # Even where its age cannot cost marks now, the terms may yet change.
        return f"The worksheet has no work after {last}. If Moodle has, download both again."
    waits = [
        (*wait, row.name or row.key)
        for row in rows
        if (wait := overdue_by(row.status))
        and not row.extension
        and not ((person := roster.find(row.key)) and person.id in terms.extensions)
    ]
    if terms.ignore_moodle_due or not waits:
        return _what_to_check(None, last)

    least, most, name = max(waits)
    due = terms.due.astimezone(UTC)  # the clocks may have changed since
    earliest = datetime.fromisoformat(download.downloaded).replace(tzinfo=settings.zone)
    if due + most + grace < earliest - SLACK:  # Moodle's due date may include the grace
        raise CourseError(_too_old(name, most, terms.due, assignment))
    # If Moodle has an earlier due date, the worksheet is older than it seems.
    shown = (due_between([(x.time, x.status)], settings.zone) for x in rows if x.time)
    is_earlier = any(window and window.latest < due for window in shown)
    fits = download.sent - SLACK <= due + most and due + least <= download.sheet_saved + SLACK
    return _what_to_check(download.sent - (due + least) if fits and not is_earlier else None, last)


def _what_to_check(gap: timedelta | None, last: str) -> str:
    """`gap` is the most by which the worksheet can be older than the zip, if that is known."""
    if gap is None:
        doubt = "Nothing in the worksheet shows that it is as new as the zip"
    elif gap > SLACK:
        minutes = math.ceil(gap / timedelta(minutes=1))
        doubt = f"The worksheet could be up to {minutes} minutes older than the zip"
    else:
        return f"The worksheet is as new as the zip, and has no work after {last}."
    return (
        f"{doubt}, and an older one would hide late work. Unless you downloaded it after the zip, "
        f"check that nobody's submission in Moodle was last modified after {last}. If one was, "
        "download both again, and collect them."
    )


def _too_old(name: str, wait: timedelta, due: datetime, assignment: str) -> str:
    hours = count(math.ceil(wait / timedelta(hours=1)), "hour")
    shown = f"at most {hours} overdue" if wait else "not yet overdue"
    return (
        f"The worksheet shows {name} as {shown}. But by {FILE} the work was due at "
        f"{due:{TYPED}}, so the worksheet seems older than the zip, and could hide late work. "
        "Nothing was collected. Download the worksheet again. If a new one is refused too, Moodle "
        f"has a later due date, or none. Then make the two agree or, if they are meant to differ, "
        f"set `ignore_moodle_due = true` under [assignments.{assignment}]."
    )
