"""No LMS: a list of students, and a folder or file for each, named by their login."""

import posixpath
import re

from lmcourse.classroom.lms.shapes import Column, Lms, Upload, heading
from lmcourse.classroom.people import Roster

_IDS = {
    **dict.fromkeys(["login", "username", "user name", "netid", "net id", "id"], "login"),
    **dict.fromkeys(["email", "e mail", "email address", "e mail address"], "email"),
    **dict.fromkeys(["student id", "student number", "id number"], "number"),
    "canvas id": "canvas",
    "brightspace id": "brightspace",
}


def _uploads(paths: list[str], roster: Roster, assignment: str) -> dict[str, Upload]:
    """`ab123/...`, `ab123.ipynb` or `ab123_hw01.ipynb`, where the roster knows ab123."""
    name = re.escape(assignment)
    label = re.compile(rf"^{name}[ _-]+|[ _-]+{name}$", re.IGNORECASE)
    uploads = {}
    for path in paths:
        *folders, file = path.split("/")
        for depth, part in enumerate([*folders, posixpath.splitext(file)[0]]):
            if person := roster.named(part) or roster.named(label.sub("", part)):
                inside = "/".join([*folders[depth + 1 :], file]).removeprefix(f"{assignment}/")
                uploads[path] = Upload(person.keys[0], person.name, inside, f"{person.id}/")
                break
    return uploads


def _is_header(headings: list[str]) -> bool:
    return any(x in _IDS for x in headings)


def _columns(header: list[str], rows: list[list[str]]) -> list[Column]:
    return [Column(i, x.strip(), "") for i, x in enumerate(header) if x and heading(x) not in _IDS]


LMS = Lms("plain", _IDS, _is_header, _columns, _uploads)
