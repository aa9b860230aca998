"""When Moodle's zip was downloaded. Work that changed after that is not in it.

Moodle stamps every file in the zip with the time of the download. It uses its server's zone, which
is usually the worksheet's, but need not be. The time at which the zip was saved has a known zone,
but copying the zip changes it.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from lmcourse.classroom.collect.download import Download
from lmcourse.classroom.lms.worksheet import Row
from lmcourse.classroom.settings import Settings

_MINUTE, _HALF_HOUR, _DAY = timedelta(minutes=1), timedelta(minutes=30), timedelta(days=1)


def dated(download: Download, path: Path, rows: list[Row], settings: Settings) -> Download:
    files = (item for attempts in download.attempts.values() for x in attempts for item, _ in x)
    if not (zipped := max((item.time for item in files if item.time), default=None)):
        return download
    saved = datetime.max
    if settings.timezone and path.is_file():
        saved = datetime.fromtimestamp(path.stat().st_mtime, settings.zone).replace(tzinfo=None)
    likely = latest = saved if _is_one_moment(saved, zipped) else min(saved, zipped)
    last_change = max((row.time for row in rows), default="")
    if last_change > _in_minutes(datetime.now() + _DAY):
        latest = datetime.max  # the worksheet's clock is wrong, or ours is
    elif last_change >= _in_minutes(likely + _HALF_HOUR):
        latest = min(saved, zipped + _DAY)  # the server's zone may be behind the worksheet's
    return replace(
        download,
        zipped=zipped.isoformat(timespec="seconds"),
        downloaded_about=_in_minutes(likely),
        downloaded_by=_in_minutes(latest),
    )


def _is_one_moment(one: datetime, other: datetime) -> bool:
    """Whether the two differ as the clocks of two zones do, to within a minute."""
    gap = abs(one - other)
    return gap < _DAY and (gap + _MINUTE) % _HALF_HOUR <= 2 * _MINUTE


def _in_minutes(time: datetime) -> str:
    return time.isoformat(timespec="minutes")  # the worksheet has no seconds
