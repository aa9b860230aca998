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
from lmcourse.classroom.lms.worksheet import Row
from lmcourse.classroom.settings import Settings

_HOUR = timedelta(hours=1)
_FURTHEST = 26 * _HOUR  # between the clocks of two zones
_NEAR = timedelta(minutes=10)  # a slow download may take this long, and no two zones are so close
_SLACK = timedelta(minutes=2)
_NO_STAMP = (
    "These files have lost the date that Moodle gave them, so any of the work may have changed "
    "since. Collect the zip as Moodle sent it, or say when that was with --downloaded."
)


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
    latest = max((item.time for item in files if item.time), default=None)
    saved = datetime.fromtimestamp(path.stat().st_mtime, settings.zone).replace(tzinfo=None)
    is_stamp = bool(latest and not latest.microsecond)  # else they have the time of a later copy
    is_clock_wrong = any(row.time > _in_minutes(datetime.now() + _FURTHEST) for row in rows)
    if not (is_stamp or told):
        ever = "" if is_clock_wrong else _in_minutes(datetime.min)
        return replace(download, downloaded=ever, dating=ever and _NO_STAMP)
    zipped = latest or saved
    if told:
        _check(told, zipped, is_stamp)

    offset = _known_offset(course) if is_stamp else None
    if is_stamp and (told or settings.timezone) and abs((told or saved) - zipped) < _NEAR:
        earliest, offset = zipped, 0.0
    elif told:
        earliest, offset = told, (told - zipped) / _HOUR if is_stamp else None
    elif offset is None:
        earliest = zipped - _FURTHEST
    else:  # Only one zone may have changed its clocks since. A later time may have been a slip.
        earliest = zipped + _HOUR * (offset and min(offset - 1, 0))
    remark = f"Its files are dated {zipped:%Y-%m-%d %H:%M}, on a clock that may not be yours. "
    if told:
        remark += (
            f"On your word, work that came before {told:%Y-%m-%d %H:%M} is taken to be in it. If "
            "that is not when Moodle sent it, collect again with the right time."
        )
    else:
        remark += (
            f"Work that came before {earliest:%Y-%m-%d %H:%M} is taken to be in it. If you "
            "downloaded it earlier than that, give --downloaded."
        )
    return replace(
        download,
        zipped=zipped.isoformat(timespec="seconds") if latest else "",
        downloaded="" if is_clock_wrong else _in_minutes(earliest),
        clock_offset=offset,
        is_told=bool(told),
        dating="" if offset == 0 else remark,
    )


def _check(told: datetime, zipped: datetime, is_stamp: bool) -> None:
    """A time that is too late would let changed work through, so it must fit some zone."""
    gap = told - zipped
    fits_a_zone = gap < _NEAR or (gap + _SLACK) % (_HOUR / 2) <= 2 * _SLACK
    if gap > _FURTHEST or (is_stamp and (gap < -_FURTHEST or not fits_a_zone)):
        raise CourseError(
            f"The files in the download are dated {zipped:%Y-%m-%d %H:%M}, and no time zone makes "
            f"that {told:%Y-%m-%d %H:%M}. Nothing was collected. With --downloaded, give the time "
            "at which Moodle sent it, and not that of a later copy."
        )


def _known_offset(course: Course) -> float | None:
    receipts = (x for name in course.assignments() for x in read_receipts(course, name).values())
    known = [x for x in receipts if x.clock_offset is not None]
    return max(known, key=lambda x: (x.zipped, x.collected)).clock_offset if known else None


def _in_minutes(time: datetime) -> str:
    return time.isoformat(timespec="minutes")  # the worksheet has no seconds
