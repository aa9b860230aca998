"""When Moodle's zip was downloaded. Work that changed after that is not in it.

Moodle stamps every file in the zip with the time of the download, on its server's clock. That is
usually the worksheet's clock, but need not be. So the stamp is trusted only once the two have been
compared: by the time at which a zip was saved, or by the instructor's word.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from lmcourse.classroom.collect.download import Download
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import read_receipts
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.lms.worksheet import Row
from lmcourse.classroom.settings import Settings

_HOUR = timedelta(hours=1)
_FURTHEST = 26 * _HOUR  # between the clocks of two zones
_NEAR = timedelta(minutes=10)  # a slow download may take this long, and no two zones are so close


def dated(
    download: Download,
    path: Path,
    rows: list[Row],
    course: Course,
    settings: Settings,
    told: datetime | None,
) -> Download:
    """With the earliest time at which it can have been downloaded. `told` is the instructor's."""
    files = (item for attempts in download.attempts.values() for x in attempts for item, _ in x)
    if not (zipped := max((item.time for item in files if item.time), default=None)):
        return replace(download, downloaded=_in_minutes(told) if told else "", is_told=bool(told))
    saved = datetime.fromtimestamp(path.stat().st_mtime, settings.zone).replace(tzinfo=None)
    is_stamp = not zipped.microsecond  # else a folder's files have the time of a later copy
    if told and told > zipped + _FURTHEST:
        raise CourseError(
            f"The files in {path.name} are dated {zipped:%Y-%m-%d %H:%M}, so it cannot have been "
            "downloaded as late as you say. Nothing was collected. Check --downloaded."
        )

    offset = _known_offset(course) if is_stamp else None
    if is_stamp and (told or settings.timezone) and abs((told or saved) - zipped) < _NEAR:
        earliest, offset = zipped, 0.0
    elif told:
        earliest, offset = told, (told - zipped) / _HOUR if is_stamp else None
    elif offset is None:
        earliest = zipped - _FURTHEST
    else:  # only one of two zones may have changed its clocks since
        earliest = zipped + _HOUR * (offset - 1 if offset else 0)
    is_clock_wrong = any(row.time > _in_minutes(datetime.now() + _FURTHEST) for row in rows)
    return replace(
        download,
        zipped=zipped.isoformat(timespec="seconds"),
        downloaded="" if is_clock_wrong else _in_minutes(earliest),
        clock_offset=offset,
        is_told=bool(told),
    )


def _known_offset(course: Course) -> float | None:
    known: list[Receipt] = []
    for assignment in course.assignments():
        known += [
            x for x in read_receipts(course, assignment).values() if x.clock_offset is not None
        ]
    return max(known, key=lambda x: (x.zipped, x.collected)).clock_offset if known else None


def _in_minutes(time: datetime) -> str:
    return time.isoformat(timespec="minutes")  # the worksheet has no seconds
