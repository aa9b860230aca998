"""Whether Moodle's worksheet is as new as its zip.

An older one would give late files the time of those that they replaced. It has no date inside it,
and a copy of its file has a new one. But it says how long overdue anyone with no work is.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from lmcourse.classroom.collect.dating import SLACK, TYPED
from lmcourse.classroom.collect.download import Download
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.lms.worksheet import Row, overdue_at_most
from lmcourse.classroom.people import Roster
from lmcourse.classroom.settings import FILE, Settings

_AGAIN = "Nothing was collected. Download the worksheet again, and collect with the new one."


def check_file(download: Download, settings: Settings) -> None:
    saved = datetime.fromisoformat(download.sheet_saved).astimezone(settings.zone)
    if download.sent and saved < download.sent - SLACK:
        raise CourseError(
            f"The worksheet was saved at {saved:{TYPED} %Z}, before this download, so it may not "
            f"say when the latest work came. {_AGAIN}"
        )


def check_rows(
    download: Download, rows: Sequence[Row], roster: Roster, settings: Settings, assignment: str
) -> str:
    """Refuse rows from before the zip. If nothing dates them, return what to check in Moodle."""
    terms, grace = settings.terms(assignment), timedelta(minutes=settings.late.grace_minutes)
    can_cost = settings.late.percent_per_day or settings.last_day(assignment) is not None
    if not (can_cost and terms.due and download.sent and download.sent > terms.due + grace):
        return ""
    waits = [
        wait
        for row in rows
        if (wait := overdue_at_most(row)) is not None
        and not ((person := roster.find(row.key)) and person.id in terms.extensions)
    ]
    if waits:
        written = terms.due.astimezone(UTC) + max(waits)  # the clocks may have changed since
        earliest = datetime.fromisoformat(download.downloaded).replace(tzinfo=settings.zone)
        if written + grace < earliest - SLACK:  # Moodle's due date may include the grace
            raise CourseError(_too_old(max(waits), written.astimezone(settings.zone), assignment))
        saved = datetime.fromisoformat(download.sheet_saved)
        # A time after the file was saved shows only that Moodle has an earlier due date.
        if download.sent - SLACK <= written <= saved + timedelta(hours=1) + SLACK:
            return ""
    last = max((row.time for row in rows), default="")[:16].replace("T", " ")
    return last and (
        "Nothing in the worksheet shows that it is as new as the zip, and an old copy would hide "
        f"late work. Check that nobody's submission in Moodle was last modified after {last}. If "
        "one was, download both again, and collect them."
    )


def _too_old(wait: timedelta, written: datetime, assignment: str) -> str:
    sign = (
        f"By how long overdue it says that missing work is, it was written by {written:{TYPED}}."
        if wait
        else "It does not show missing work as overdue."
    )
    return (
        f"The worksheet seems older than this download, so it could hide late work. {sign} "
        f"{_AGAIN} If it is new, then Moodle has a later due date than {FILE}, or none: make them "
        f"agree. If Moodle has an override for those with no work, put it under "
        f"[assignments.{assignment}.extensions]."
    )
