"""Brightspace: `4321-987 - Ann Lee - Oct 1, 2026 830 PM - hw01.ipynb`, and the grades' export.

The first number is the student's. The export does not have it, so the instructor links it once.
"""

import re

from lmcourse.classroom.lms.shapes import Column, Lms, Upload, matches, written_time
from lmcourse.classroom.people import Roster, key

_FILE = re.compile(
    r"(?P<start>(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- "
    r"(?P<time>(?:(?!- )[^/]){0,24}\b\d{4}\b(?:(?!- )[^/]){0,8}\s\d\d?[:_.h]?\d\d"
    r"(?:\s?[AaPp][Mm])?)(?: - |/))(?P<file>.+)"
)
_COLUMN = re.compile(r"(.*?)\s+points grade\s*(?:<.*?maxpoints:([\d.,]+).*>|<.*>)?", re.IGNORECASE)


def _uploads(paths: list[str], roster: Roster, assignment: str) -> dict[str, Upload]:
    return {
        path: Upload(
            key("brightspace", found["id"]),
            found["name"],
            found["file"],
            reply=found["start"],
            attempt=found["time"],
            time=written_time(found["time"]),
        )
        for path, found in matches(_FILE, paths)
    }


def _is_header(headings: list[str]) -> bool:
    is_marked = {"orgdefinedid", "end of line indicator"} & set(headings)
    return bool(is_marked and {"orgdefinedid", "username"} & set(headings))


def _columns(header: list[str], rows: list[list[str]]) -> list[Column]:
    return [
        Column(index, found[1], found[2] or "")
        for index, cell in enumerate(header)
        if (found := _COLUMN.fullmatch(cell.strip()))
    ]


_IDS = {"username": "login", "orgdefinedid": "number", "email": "email"}
LMS = Lms("Brightspace", _IDS, _is_header, _columns, _uploads)
