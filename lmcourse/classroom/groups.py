"""Who shares each folder of work: its owner alone, or a group from Moodle or from course.toml."""

from collections.abc import Iterable, Mapping

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.gradebook.rows import Receipt, owner
from lmcourse.classroom.people import Person, Roster, student_id
from lmcourse.classroom.settings import read_settings


def authors(course: Course, assignment: str) -> dict[str, list[Person]]:
    """The students who get the marks for each folder in submitted/."""
    return authors_of(course, assignment, course.students(assignment))


def authors_of(course: Course, assignment: str, folders: Iterable[str]) -> dict[str, list[Person]]:
    groups = read_settings(course).terms(assignment).groups
    with open_gradebook(course) as gradebook:
        roster, receipts = gradebook.roster(), gradebook.receipts(assignment)
    partners = {member: group for group in groups for member in group}
    found = {}
    for folder in folders:
        receipt = receipts.get(folder)
        person = owner(folder, receipt, roster)
        if receipt and receipt.members:
            found[folder] = _members(receipt.members, roster)
        else:  # a group may list a folder that the LMS named after it, and that is nobody's
            known = [roster.people[x] for x in partners.get(person.id, []) if x in roster.people]
            found[folder] = known or [person]
    return {folder: people for folder, people in found.items() if folder not in course.excluded}


def former_members(receipt: Receipt | None, group: list[Person], roster: Roster) -> set[str]:
    """Those whose uploads were collected as this group's, and who are not in it now."""
    senders = filter(None, map(roster.find, receipt.senders if receipt else []))
    return {person.id for person in senders} - {person.id for person in group}


def _members(keys: Mapping[str, str], roster: Roster) -> list[Person]:
    unknown = (Person(student_id(Person("", keys=[key]), ()), keys=[key]) for key in keys)
    return [roster.find(person.keys[0]) or person for person in unknown]
