"""When Moodle's zip was downloaded. Work that changed after that is not in it.

Moodle stamps every file in the zip with the time of the download, on its server's clock. That is
usually the worksheet's clock, but need not be. So the stamp is trusted only once the two have been
compared: by the time at which a zip was saved, or by the instructor's word. A folder, or a zip that
was made from one, has no stamp, because nothing shows whether its files kept their dates.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from lmcourse.classroom.collect.download import Download
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import read_receipts
from lmcourse.classroom.lms.worksheet import SLACK, Row, saved_at
from lmcourse.classroom.settings import Settings

_HOUR = timedelta(hours=1)
_FURTHEST = 26 * _HOUR  # between the clocks of two zones
_NEAR = timedelta(minutes=10)  # a slow download may take this long, and no two zones are so close
TYPED = "%Y-%m-%d %H:%M"


def dated(
    download: Download,
    path: Path,
    rows: list[Row],
    course: Course,
    settings: Settings,
    told: datetime | None,
) -> Download:
    """With the earliest time at which it can have been downloaded. `told` is the instructor's."""
    files = [item for attempts in download.attempts.values() for x in attempts for item, _ in x]
    # Moodle lists the work before it sends any, so only the first file's time vouches for it all.
    first = min((item.time for item in files if item.time), default=None)
    writers = {item.writer if item.time else "other" for item in files}
    is_stamp, is_script = "other" not in writers, writers == {"script"}
    download = replace(download, is_real=not is_script)
    if not (is_stamp or told):
        return replace(download, downloaded=_in_minutes(datetime.min), dating=_no_stamp(first))
    saved = saved_at(path, settings.zone).replace(tzinfo=None)
    zipped = first or saved
    if told:
        _check_told(told, zipped, is_stamp)

    offset = _known_offset(course) if is_stamp else None
    if is_stamp and (told or settings.timezone) and abs((told or saved) - zipped) < _NEAR:
        earliest, offset = zipped, 0.0
    elif told:
        earliest, offset = told, (told - zipped) / _HOUR if is_stamp else None
    elif offset is None:
        earliest = zipped - _FURTHEST
    else:  # Only one zone may have changed its clocks since. A later time may have been a slip.
        earliest = zipped + _HOUR * (offset and min(offset - 1, 0))
    sent = min(saved, earliest) if told or offset == 0 else saved
    # A script's zip with work from the future is a rehearsal, and no clock can date it.
    is_made_up = is_script and any(x.time > _in_minutes(datetime.now() + _FURTHEST) for x in rows)
    return replace(
        download,
        zipped=zipped.isoformat(timespec="seconds") if first else "",
        downloaded="" if is_made_up else _in_minutes(earliest),
        clock_offset=offset,
        sent=None if is_script else sent.replace(tzinfo=settings.zone),
        is_told=bool(told),
        dating="" if offset == 0 and not is_script else _remark(earliest, bool(told), is_script),
    )


def _no_stamp(first: datetime | None) -> str:
    remark = (
        "This is not the zip as Moodle sent it, so nothing shows how old it is, and new work in it "
        "is held. Collect that zip, or say when you downloaded it with --downloaded."
    )
    if first:
        remark += f" Its files are dated {first:{TYPED}}, which may be when they were copied."
    return remark


def _remark(earliest: datetime, is_told: bool, is_script: bool) -> str:
    taken = f"work that came before {earliest:{TYPED}} is taken to be in it"
    if is_told:
        return (
            f"On your word, {taken}. If that is not when Moodle sent it, collect again with the "
            "right time."
        )
    cause = "A script wrote and dated it" if is_script else "Moodle's clock may not be yours"
    return f"{cause}, so {taken}. If you downloaded it earlier than that, give --downloaded."


def _check_told(told: datetime, zipped: datetime, is_stamp: bool) -> None:
    """A time that is too late would let changed work through, so it must fit some zone."""
    gap = told - zipped
    fits_a_zone = gap < _NEAR or (gap + SLACK) % (_HOUR / 2) <= 2 * SLACK
    if gap > _FURTHEST or not fits_a_zone or (is_stamp and gap < -_FURTHEST):
        raise CourseError(
            f"The files in the download are dated {zipped:{TYPED}}, and no time zone makes "
            f"that {told:{TYPED}}. Nothing was collected. With --downloaded, give the time "
            "at which Moodle sent it, and not that of a later copy."
        )


def _known_offset(course: Course) -> float | None:
    receipts = (x for name in course.assignments() for x in read_receipts(course, name).values())
    known = [x for x in receipts if x.clock_offset is not None]
    return max(known, key=lambda x: (x.zipped, x.collected)).clock_offset if known else None


def _in_minutes(time: datetime) -> str:
    return time.isoformat(timespec="minutes")  # the worksheet has no seconds
