"""The students of a course, and the ids by which an LMS knows them. A name is never an id."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from lmcourse.files import is_device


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

    @property
    def is_anonymous(self) -> bool:
        """Whether they are known only by a number that an LMS gave them for one assignment."""
        return bool(self.keys) and all(x.startswith(("anon:", "moodle:")) for x in self.keys)

    @property
    def is_unlinked(self) -> bool:
        """Whether they are known only by Brightspace's ID, which no list of the class has."""
        return bool(self.keys) and len(self.ids("brightspace")) == len(self.keys)

    @property
    def may_be_anyone(self) -> bool:
        return self.is_anonymous or self.is_unlinked

    def ids(self, kind: str) -> list[str]:
        return [x.partition(":")[2] for x in self.keys if x.startswith(f"{kind}:")]


def key(kind: str, value: str) -> str:
    """An id with its kind: login, email, number (the registrar's), or the name of an LMS.

    The kind "folder" is the name that their work had before the roster knew them.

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
        found = (self.find(key(kind, text)) for kind in ["login", "email", "number", "folder"])
        return (
            self.people.get(text)
            or self.people.get(text.lower())
            or next(filter(None, found), None)
        )


def unpadded(padded: str) -> str:
    return re.sub(r":0+(?=\d+$)", ":", padded)


def student_id(person: Person, taken: Container[str]) -> str:
    """Their login if they have one. `taken` holds the ids in use, in lower case."""
    mailboxes = [address.partition("@")[0] for address in person.ids("email")]
    wanted = [*person.ids("login"), *mailboxes, *person.ids("number"), *person.keys][0]
    letters = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode().lower()
    name = re.sub(r"[^a-z0-9._@-]", "-", letters)[:64].strip(".-_@") or "student"
    name = f"id-{name}" if is_device(name) else name
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
