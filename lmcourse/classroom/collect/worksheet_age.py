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
from lmcourse.classroom.lms.overdue import due_between, overdue_at_most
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
    if not (download.sent and last):
        return ""
    can_cost = settings.charges_lateness(assignment)
    if not (can_cost and terms.due and download.sent > terms.due + grace):
        # Its age cannot cost marks now, but the terms may yet change.
        return f"The worksheet has no work after {last}. If Moodle has, download both again."
    waits = [
        (wait, row.name or row.key)
        for row in rows
        if (wait := overdue_at_most(row)) is not None
        and not ((person := roster.find(row.key)) and person.id in terms.extensions)
    ]
    if waits:
        wait, name = max(waits)
        written = terms.due.astimezone(UTC) + wait  # the clocks may have changed since
        earliest = datetime.fromisoformat(download.downloaded).replace(tzinfo=settings.zone)
        if written + grace < earliest - SLACK:  # Moodle's due date may include the grace
            raise CourseError(_too_old(name, wait, terms.due, assignment))
        # If Moodle has an earlier due date, the worksheet is older than `written`.
        is_earlier = any(
            (due := due_between(x, settings.zone)) and due[1] < terms.due for x in rows
        )
        latest = download.sheet_saved + timedelta(hours=1)
        if not is_earlier and download.sent - SLACK <= written <= latest + SLACK:
            return f"The worksheet is as new as the zip, to the hour, and has no work after {last}."
    return (
        "Nothing in the worksheet shows that it is as new as the zip, and an old copy would hide "
        f"late work. Check that nobody's submission in Moodle was last modified after {last}. If "
        "one was, download both again, and collect them."
    )


def _too_old(name: str, wait: timedelta, due: datetime, assignment: str) -> str:
    hours = count(math.ceil(wait / timedelta(hours=1)), "hour")
    shown = f"at most {hours} overdue" if wait else "not yet overdue"
    return (
        f"The worksheet shows {name} as {shown}, which is too little for this download: by "
        f"{FILE} it was due at {due:{TYPED}}. Nothing was collected. If the worksheet is an old "
        "one, it could hide late work, so download it again. If it is new, Moodle has a later due "
        f"date, or none. Make the two agree or, if that date is {name}'s alone, put it beside "
        f"their login under [assignments.{assignment}.extensions]."
    )
