"""The students of a course, and the ids by which an LMS knows them. A name is never an id."""

import dataclasses
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lmcourse.classroom.course import Course, CourseError


@dataclass(frozen=True)
class Person:
    """`id` names the student in folders, in the gradebook and in course.toml. It never changes."""

    id: str
    first: str = ""
    last: str = ""
    keys: list[str] = field(default_factory=list)  # made by `key`

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()

    def ids(self, kind: str) -> list[str]:
        return [x.partition(":")[2] for x in self.keys if x.startswith(f"{kind}:")]


def key(kind: str, value: str) -> str:
    """An id with its kind: login, email, number (the registrar's), or the name of an LMS.

    >>> key("login", " AB123")
    'login:ab123'
    """
    return f"{kind}:{unicodedata.normalize('NFKC', value).strip().casefold()}"


class Roster:
    """People by `id`, to be found by any of their keys."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.people = {person.id: person for person in people}
        self._exact, self._unpadded = defaultdict(set), defaultdict(set)
        for person in self.people.values():
            for own in person.keys:
                self._exact[own].add(person.id)
                self._unpadded[unpadded(own)].add(person.id)

    def candidates(self, wanted: str) -> set[str]:
        """Those with this key or, failing that, with it but for the zeros that Excel drops."""
        return self._exact.get(wanted) or self._unpadded.get(unpadded(wanted), set())

    def find(self, wanted: str) -> Person | None:
        found = self.candidates(wanted)
        return self.people[min(found)] if len(found) == 1 else None

    def named(self, text: str) -> Person | None:
        """The person whom an instructor means by an id, a login, an address or a number."""
        found = (self.find(key(kind, text)) for kind in ["login", "email", "number"])
        return (
            self.people.get(text)
            or self.people.get(text.lower())
            or next(filter(None, found), None)
        )


def unpadded(padded: str) -> str:
    return re.sub(r":0+(?=\d+$)", ":", padded)


def read_roster(course: Course) -> Roster:
    return Roster(Person(**fields) for fields in read_state(course, "roster.json").values())


def write_roster(course: Course, roster: Roster) -> None:
    write_state(course, "roster.json", roster.people)


def read_state(course: Course, name: str) -> dict[str, Any]:
    path = course.root / ".lmcourse" / name
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Restore it from a copy of the course.") from error


def write_state(course: Course, name: str, content: dict[str, Any]) -> None:
    text = json.dumps(content, indent=1, default=dataclasses.asdict)
    write_whole(course.root / ".lmcourse" / name, text.encode())


def write_whole(path: Path, content: bytes) -> None:
    """Write all of a file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
