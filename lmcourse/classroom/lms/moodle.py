"""Moodle: `Ann Lee_4321_assignsubmission_file/hw01.ipynb`, and the grading worksheet.

The number is the student's for one assignment only, and only that one's worksheet says whose it is.
"""

import re

from lmcourse.classroom.lms.shapes import Column, Lms, Upload, heading, matches
from lmcourse.classroom.people import Roster, key

HANDED_IN = "last modified (submission)"
_FILE = re.compile(r"(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)")


def _uploads(paths: list[str], roster: Roster, assignment: str) -> dict[str, Upload]:
    return {
        path: Upload(
            key("moodle", found["id"]),
            found["name"],
            found["file"],
            # Moodle takes the id from after the first underscore.
            reply=f"{found['name'].replace('_', ' ')}_{found['id']}_assignsubmission_file_",
        )
        for path, found in matches(_FILE, paths)
    }


def _is_header(headings: list[str]) -> bool:
    return {"identifier", "grade"} <= set(headings)


def _columns(header: list[str], rows: list[list[str]]) -> list[Column]:
    """The worksheet is of one assignment, which it does not name."""
    headings = [heading(cell) for cell in header]
    scales = [row[headings.index("maximum grade")] for row in rows if "maximum grade" in headings]
    return [Column(headings.index("grade"), "", next(filter(str.strip, scales), ""))]


_IDS = {
    "identifier": "moodle",
    "username": "login",
    "email address": "email",
    "id number": "number",
}
LMS = Lms("Moodle", _IDS, _is_header, _columns, _uploads)
