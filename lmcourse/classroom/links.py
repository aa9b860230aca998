"""The list in which an instructor says whose each Brightspace ID is, or corrects that."""

from collections.abc import Container, Mapping
from dataclasses import replace

from lmcourse.classroom.course import CourseError
from lmcourse.classroom.people import Person, Roster, key
from lmcourse.spelling import did_you_mean


def linked(
    roster: Roster, rows: Mapping[int, Person], file: str
) -> tuple[Roster, dict[int, Person], list[str]]:
    """The roster without the links that these rows correct, the rows as students, and notes."""
    people, found, notes = dict(roster.people), dict(rows), []
    listed = {own for row in rows.values() for own in row.ids("brightspace")}
    for number, row in rows.items():
        if row.ids("brightspace") and row.ids("login"):
            person = _meant(roster, row, listed, f"{file}, row {number}")
            own = [x for x in row.keys if not x.startswith("login:")]
            found[number] = replace(person, keys=[*_unlinked(person, listed).keys, *own])
            (link,) = row.ids("brightspace")
            before = roster.find(key("brightspace", link))
            is_twin = before and is_only_a_link(before) and not person.ids("login")
            if before and before != person and not is_twin:
                people[before.id] = _unlinked(people[before.id], [link])
                notes.append(
                    f"Brightspace ID {link} was linked to {before.id}, and is now {person.id}'s. "
                    "Run `feedback` and `export` again for the work that came from it."
                )
            if len(both := found[number].ids("brightspace")) > 1:
                notes.append(
                    f"{person.id} has the Brightspace IDs {' and '.join(both)}. If one is another "
                    "student's, add a row that says whose, and give this file to `roster` again."
                )
    return Roster(people.values()), found, notes


def is_only_a_link(person: Person) -> bool:
    """Whether this entry may have been made for a username that the roster did not have."""
    return bool(person.ids("brightspace")) and len(person.keys) == 2


def _meant(roster: Roster, row: Person, listed: set[str], where: str) -> Person:
    """A row may give any id that the roster has. Its name, from the download, catches a slip."""
    typed = row.ids("login")[0]
    if not (person := roster.named(typed)):
        raise CourseError(
            f"{where}: nobody on the roster has the username, OrgDefinedId or email {typed!r}."
            f"{did_you_mean(typed, roster.people, 0.75)} If they are new, first give "
            "Brightspace's gradebook to `lmcourse roster` again."
        )
    is_known = row.ids("brightspace")[0] in person.ids("brightspace")
    if not row.name or _words(row) == _words(person) or is_known:
        return person
    mend = "Mend the row or, if it is right, empty its Name."
    if namesakes := [x.id for x in roster.people.values() if _words(x) == _words(row)]:
        raise CourseError(
            f"{where}: {typed!r} is {person.name or person.id}, but {row.name} on the roster is "
            f"{' or '.join(namesakes)}. {mend}"
        )
    if others := sorted(set(person.ids("brightspace")) - listed):
        raise CourseError(f"{where}: {typed!r} already has the Brightspace ID {others[0]}. {mend}")
    return person


def _unlinked(person: Person, links: Container[str]) -> Person:
    """Without these ids, or the names that their folders had before they were linked."""

    def link(own: str) -> str:
        return own.removeprefix("brightspace:").removeprefix("folder:brightspace-")

    return replace(person, keys=[x for x in person.keys if link(x) not in links])


def _words(person: Person) -> set[str]:
    return set(person.name.casefold().split())
