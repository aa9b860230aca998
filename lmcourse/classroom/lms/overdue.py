"""What the statuses in Moodle's worksheet show of its due date, and of the worksheet's own age."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from lmcourse.classroom.lms.worksheet import Row

# Moodle gives two neighbouring units, leaves out one that is 0, and rounds down.
_SPAN = r"(\d{1,3}) (year|day|hour|min|sec)s?(?: (\d{1,3}) [a-z]+)?"
_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}


def overdue_at_most(row: Row) -> timedelta | None:
    """How long after the due date this row can have been written, if it shows that.

    >>> status = "no submission - assignment is overdue by: 10 days 21 hours -  - "
    >>> print(overdue_at_most(Row("moodle:1", "Ann Lee", "", status, "", "")))
    10 days, 22:00:00
    """
    if row.extension or not (found := re.search(f"overdue by: {_SPAN}", row.status)):
        # A row with a grade, or in a marking workflow, is never called overdue.
        return timedelta() if row.status.strip(" -") == "no submission" else None
    return _span(found, rounded_up=True)


def due_between(row: Row, zone: tzinfo) -> tuple[datetime, datetime] | None:
    """The earliest and the latest that Moodle's due date can be, if this row's work is late."""
    if not (row.time and (found := re.search(f"{_SPAN} late", row.status))):
        return None
    came = datetime.fromisoformat(row.time).replace(tzinfo=zone).astimezone(UTC)
    return came - _span(found, rounded_up=True), came - _span(found) + timedelta(minutes=1)


def is_on_time(row: Row) -> bool:
    return row.status.startswith("submitted") and " late" not in row.status


def _span(found: re.Match[str], rounded_up: bool = False) -> timedelta:
    unit = _SECONDS[found[2]]
    smaller = max((x for x in _SECONDS.values() if x < unit), default=1)
    return timedelta(seconds=int(found[1]) * unit + (int(found[3] or 0) + rounded_up) * smaller)
