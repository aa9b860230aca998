"""Whether a Moodle worksheet comes after all those that the gradebook has learnt from.

Both signs can mislead, since a copy has a new date and a due date can move. So a worksheet that
seems older is not ignored: what it disagrees about is held.
"""

import time
from collections.abc import Sequence
from datetime import datetime

from lmcourse.classroom.gradebook.rows import SheetAge
from lmcourse.classroom.lms.overdue import overdue_by
from lmcourse.classroom.lms.worksheet import SLACK, Row, Trust


def trust_in(
    rows: Sequence[Row], saved: datetime, seen: SheetAge, new_zip: datetime | None = None
) -> Trust:
    """`new_zip` is when the zip that it came with was downloaded, if that is the newest yet."""
    if saved.timestamp() < seen.saved:
        return "seems older"
    if new_zip and (new_zip + SLACK).timestamp() >= seen.saved:
        return "newest"
    most = max((most for _, most in _waits(rows)), default=seen.overdue)
    return "seems older" if most < seen.overdue else "unknown"


def seen_after(rows: Sequence[Row], saved: datetime, seen: SheetAge, trust: Trust) -> SheetAge:
    """A file from a computer whose clock is fast must not make every later one seem older."""
    least = max((least for least, _ in _waits(rows)), default=0)
    own = SheetAge(min(saved.timestamp(), time.time()), max(0, least))
    return own if trust == "newest" else SheetAge(*map(max, own, seen))


def _waits(rows: Sequence[Row]) -> list[tuple[float, float]]:
    waits = filter(None, (overdue_by(row.status) for row in rows if not row.extension))
    return [(least.total_seconds(), most.total_seconds()) for least, most in waits]
