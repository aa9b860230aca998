"""`lmcourse init`: a course, with the shipped lectures and assignments to edit."""

import datetime
from pathlib import Path
from typing import Any

from lmcourse import materials
from lmcourse.classroom.adopt import routes
from lmcourse.classroom.adopt.course_file import course_file
from lmcourse.classroom.adopt.shipped import add_missing, require_sources
from lmcourse.classroom.course import CONFIG, Course, CourseError, check_path
from lmcourse.classroom.settings import FILE, check_zone
from lmcourse.classroom.teaching.lectures import needs_of
from lmcourse.files import write_whole


def create(
    folder: Path,
    weeks: int | None = None,
    start: datetime.date | None = None,
    timezone: str | None = None,
) -> list[Path]:
    """Add what a course lacks to `folder`, and return the new files. Nobody's work is replaced."""
    check_path(folder.resolve())
    require_sources()
    settings = _settings(weeks, start, timezone)
    path, content = folder / FILE, course_file(settings)
    if settings and path.exists() and path.read_bytes() != content:
        raise CourseError(
            f"{path} is there already, and was not changed. Edit it or, to begin again from a "
            "route, move it away."
        )
    added = []
    for name, text in {
        CONFIG: (materials.ASSIGNMENTS / CONFIG).read_bytes(),
        FILE: content,
    }.items():
        if not (folder / name).exists():
            write_whole(folder / name, text)
            added.append(folder / name)
    return added + add_missing(Course(folder))


def _settings(weeks: int | None, start: datetime.date | None, zone: str | None) -> dict[str, Any]:
    if start and not zone:
        raise CourseError("With --start, give your time zone, as in --timezone America/New_York.")
    settings: dict[str, Any] = {"timezone": check_zone(zone)} if zone else {}
    if start:
        settings["calendar"] = {"start": start}
    if weeks is not None:
        route, shipped = routes.route(weeks), Course(materials.ASSIGNMENTS)
        dates = {x: routes.dates(route, needs_of(shipped, x)) for x in shipped.assignments()}
        settings.setdefault("calendar", {})["weeks"] = route
        settings["assignments"] = {name: times for name, times in dates.items() if times}
    return settings
