"""What the statuses in Moodle's worksheet show of its due date, and of the worksheet's own age."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

# Moodle gives two neighbouring units, leaves out one that is 0, and rounds down.
_SPAN = r"(\d{1,3}) (year|day|hour|min|sec)s?(?: (\d{1,3}) [a-z]+)?"
_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
_AGES = timedelta(days=3650)  # stands for no limit


class Window(NamedTuple):
    earliest: datetime
    latest: datetime


def overdue_by(status: str) -> tuple[timedelta, timedelta] | None:
    """The least and the most time after the due date at which this can have been written.

    >>> print(*overdue_by("no submission - assignment is overdue by: 10 days 21 hours -  - "))
    10 days, 21:00:00 10 days, 22:00:00
    """
    if not (found := re.search(f"overdue by: {_SPAN}", status)):
        # A row with a grade, or in a marking workflow, is never called overdue.
        return (-_AGES, timedelta()) if status.strip(" -") == "no submission" else None
    return _span(found)


def due_between(statuses: Iterable[Sequence[str]], zone: tzinfo) -> Window | None:
    """When Moodle's due date can be, by the most lenient of these pairs of a time and a status."""
    windows = []
    for time, status in statuses:
        came = datetime.fromisoformat(time).replace(tzinfo=zone).astimezone(UTC)
        if found := re.search(f"{_SPAN} late", status):
            least, most = _span(found)
            windows.append((came - most, came - least + timedelta(minutes=1)))
        elif status.startswith(("submitted", "draft")) and " late" not in status:
            windows.append((came, came + _AGES))
    return Window(*(x.astimezone(zone) for x in max(windows))) if windows else None


def _span(found: re.Match[str]) -> tuple[timedelta, timedelta]:
    unit = _SECONDS[found[2]]
    smaller = max((x for x in _SECONDS.values() if x < unit), default=1)
    least = int(found[1]) * unit + int(found[3] or 0) * smaller
    return timedelta(seconds=least), timedelta(seconds=least + smaller)
