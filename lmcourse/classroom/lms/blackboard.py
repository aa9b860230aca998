"""Blackboard: `HW 1_ab123_attempt_2026-10-01-20-30-10_hw01.ipynb`, and the Grade Center's file."""

import contextlib
import datetime
import re

from lmcourse.classroom.course import CourseError
from lmcourse.classroom.lms.shapes import Column, Lms, Upload, matches
from lmcourse.classroom.people import Roster, key

_FILE = re.compile(
    r"(?P<start>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_COLUMN = re.compile(r"(.*?)\s*\[total pts: (?:up to )?([\d.,]+) ?(.*)\]\s*\|\s*\d+", re.IGNORECASE)


def _uploads(paths: list[str], roster: Roster, assignment: str) -> dict[str, Upload]:
    files = dict(matches(_FILE, paths))
    title = _title({found["start"] for found in files.values()}, roster) if files else ""
    uploads = {}
    for path, found in files.items():
        login, time = found["start"].removeprefix(title), ""
        with contextlib.suppress(ValueError):
            time = datetime.datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S").isoformat()
        file = found["file"] or ""
        uploads[path] = Upload(key("login", login), "", file, f"{login}_", found["time"], time)
    return uploads


def _title(starts: set[str], roster: Roster) -> str:
    """Both the title and a username may hold underscores, so the roster settles where one ends."""
    titles = [min(starts)[: underscore.end()] for underscore in re.finditer("_", min(starts))]
    titles = [title for title in titles if all(x.startswith(title) for x in starts)]
    known = {
        title: sum(bool(roster.find(key("login", x.removeprefix(title)))) for x in starts)
        for title in titles
    }
    best = [title for title in titles if known[title] == max(known.values())]
    if not best:
        raise CourseError("This download mixes several assignments. Download one by itself.")
    if len(best) > 1 and known[best[0]]:
        logins = " or ".join(min(starts).removeprefix(title) for title in best)
        raise CourseError(f"{min(starts)} could be {logins}. Download the whole class's work.")
    return best[-1]


def _is_header(headings: list[str]) -> bool:
    is_marked = "availability" in headings or any("[total pts" in x for x in headings)
    return "username" in headings and is_marked


def _columns(header: list[str], rows: list[list[str]]) -> list[Column]:
    """A column shown as a percentage or a letter does not say what an uploaded number means."""
    return [
        Column(index, found[1], found[2] if found[3].lower() in ("", "score") else "")
        for index, cell in enumerate(header)
        if (found := _COLUMN.fullmatch(cell.strip()))
    ]


LMS = Lms(
    "Blackboard", {"username": "login", "student id": "number"}, _is_header, _columns, _uploads
)
