"""When Moodle's zip was made. It says nothing of when the work in it was handed in."""

import datetime
from dataclasses import replace
from pathlib import Path

from lmcourse.classroom.collect.download import Download
from lmcourse.classroom.lms.worksheet import Row
from lmcourse.classroom.settings import Settings

_ZONES_APART = datetime.timedelta(days=1)


def dated(download: Download, path: Path, rows: list[Row], settings: Settings) -> Download:
    """The download, with the time inside it and the latest that it can have been downloaded.

    Moodle stamps each file with the time of the download, but in its server's zone, which need not
    be the worksheet's. The time at which the zip was saved is exact, until someone copies it.
    """
    files = (item for attempts in download.attempts.values() for x in attempts for item, _ in x)
    zipped = max((item.time for item in files if item.time), default=None)
    bounds = [(zipped + _ZONES_APART).isoformat()] if zipped else []
    if settings.timezone and path.is_file():
        saved = datetime.datetime.fromtimestamp(path.stat().st_mtime, settings.zone)
        bounds.append(saved.replace(tzinfo=None).isoformat())
    now = datetime.datetime.now(settings.zone).replace(tzinfo=None).isoformat()
    if any(row.time > now for row in rows):
        bounds = []  # the worksheet's clock is ahead of ours, so the two cannot be compared
    return replace(
        download,
        zipped=zipped.isoformat(timespec="seconds") if zipped else "",
        downloaded_by=min(bounds, default="")[:16],  # the worksheet has no seconds
    )
