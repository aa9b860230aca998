"""The way on to `lmcourse enter`: an exam's points in course.toml, and a sheet for its marks."""

import contextlib
import re
import tomllib
from collections.abc import Mapping

from lmcourse.classroom.course import Course, CourseError, read_text
from lmcourse.classroom.gradebook import open_gradebook, read_roster
from lmcourse.classroom.gradebook.entered import read_entered
from lmcourse.classroom.lms.sheet import as_csv
from lmcourse.classroom.settings import FILE, TOTAL, read_settings

Points = Mapping[str, float]


def settings_with(course: Course, name: str, points: Points, before: Points) -> str | None:
    """course.toml with these points, or None if it has them. It replaces only `before`."""
    stated = read_settings(course).terms(name).entered_points
    if stated in (points, {TOTAL: sum(points.values())}):
        return None
    path, header = course.root / FILE, f"[assignments.{name}]"
    text = read_text(path) if path.exists() else "format = 1\n"
    line = f"entered_points = {{ {', '.join(f'{x} = {y}' for x, y in points.items())} }}"
    with contextlib.suppress(tomllib.TOMLDecodeError):  # the section is written in another way
        wanted = tomllib.loads(text)
        wanted.setdefault("assignments", {}).setdefault(name, {})["entered_points"] = points
        section = rf"(?m)^({re.escape(header)}.*\n)(entered_points *=.*\n)?"
        text, found = re.subn(section, rf"\1{line}\n", text.rstrip("\n") + "\n")
        text += "" if found else f"\n{header}\n{line}\n"
        if stated in ({}, before) and tomllib.loads(text) == wanted:
            return text
    raise CourseError(
        f"{FILE} does not have the points of {name}'s blueprint, so nothing was built. "
        f"Under {header}, write this line, and run the command again:\n{line}"
    )


def are_entered(course: Course, name: str) -> bool:
    with open_gradebook(course) as gradebook:
        return bool(read_entered(gradebook, name))


def blank_sheet(course: Course, points: Points) -> bytes | None:
    """A row for each student. `enter` refuses it if its headings' points are not course.toml's."""
    dropped = read_settings(course).dropped
    people = [x for x in read_roster(course).people.values() if x.id not in dropped]
    rows = [["login", "name", *(f"{x} ({y})" for x, y in points.items())]]
    for person in sorted(people, key=lambda x: x.id):
        # A spreadsheet would run a name that starts like a formula.
        rows.append([person.id, person.name.lstrip("=+-@ \t"), *[""] * len(points)])
    return as_csv(rows) if people else None
