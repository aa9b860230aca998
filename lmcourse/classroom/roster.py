"""`lmcourse roster`: adds the students of an LMS's export, or a plain list, to the course."""

import dataclasses
import re
from dataclasses import dataclass
from pathlib import Path

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import course_lock, open_gradebook, read_roster
from lmcourse.classroom.gradebook.rows import owner
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.classroom.joining import join_work
from lmcourse.classroom.links import is_only_a_link, linked
from lmcourse.classroom.lms import plain
from lmcourse.classroom.lms.sheet import FIRST, LAST, WHOLE, Sheet, read_sheet, text_of
from lmcourse.classroom.people import Person, Roster, student_id, unpadded

_CANVAS_TEST_STUDENT = re.compile(r"login:[0-9a-f]{40}")


@dataclass(frozen=True)
class Enrolment:
    lms: str
    listed: list[Person]  # in the file
    added: list[Person]
    absent: list[Person]  # on the roster but not in this file, and kept
    notes: list[str]
    joined: dict[str, str] = dataclasses.field(default_factory=dict)  # see `join_work`


def enrol(course: Course, path: Path) -> Enrolment:
    """Add the file's students and update those already known. Nobody is ever removed."""
    sheet = read_sheet(path)
    with course_lock(course):
        roster, enrolment = merge(course, read_roster(course), sheet)
        if not enrolment.listed:
            raise CourseError(f"{sheet.name} is anonymous. Give it to `collect`, as --worksheet.")
        with open_gradebook(course, writing=True) as gradebook:
            gradebook.save_roster(roster)
            enter_names(course, gradebook)
        return dataclasses.replace(enrolment, joined=join_work(course))


def merge(course: Course, roster: Roster, sheet: Sheet) -> tuple[Roster, Enrolment]:
    rows, notes = _people(sheet)
    if sheet.lms is plain.LMS and roster.people:
        roster, rows, corrections = linked(roster, rows, sheet.name)
        notes += corrections
    with open_gradebook(course) as gradebook:
        in_use = gradebook.student_ids()
        receipts = [x for name in course.assignments() for x in gradebook.receipts(name).items()]
    senders = {(folder, receipt.key) for folder, receipt in receipts}
    in_use.update(x for name in course.assignments() for x in course.students(name))
    unclaimed = {x.casefold(): x for x in sorted(in_use - roster.people.keys())}
    taken = {x.casefold() for x in in_use | roster.people.keys()}
    in_file = {own for person in rows.values() for own in person.keys}

    listed: dict[str, Person] = {}
    stand_ins = set()
    for number, row in rows.items():
        where = f"{sheet.name}, row {number}"
        if not row.name and row.is_anonymous:
            continue  # anonymous: their work waits under this number until Moodle names them
        found = known(roster, row, in_file)
        stand_ins |= (own := {x.id for x in found if _stands_in(x, row, len(found))})
        if len(found := [x for x in found if x.id not in own]) > 1:
            raise CourseError(
                f"{where}: its ids belong to {' and '.join(x.id for x in found)}, who are "
                "different students on the roster. Mend the row, or download the file again if it "
                "went through Excel."
            )
        if found:
            person = _updated(found[0], row, is_split=sheet.index(*FIRST) is not None)
        else:
            ids = [x for kind in ["login", "email", "number"] for x in row.ids(kind)]
            usual = student_id(row, ())  # their folder has that name if an undo took them off
            ids += [usual for own in row.keys if (usual, own) in senders]
            name = next((unclaimed.pop(x) for x in ids if x in unclaimed), None)
            person = dataclasses.replace(row, id=name or student_id(row, taken))
            taken.add(person.id.casefold())
        if person.id in listed:
            raise CourseError(f"{where}: {person.id} is in an earlier row too.")
        listed[person.id] = person
    added = [person for x, person in listed.items() if x not in roster.people]
    kept = {x: person for x, person in roster.people.items() if x not in stand_ins}
    is_class = "brightspace" not in sheet.id_columns()  # and not a list of a few links
    absent = [person for x, person in kept.items() if is_class and x not in listed]
    enrolment = Enrolment(sheet.lms.name, list(listed.values()), added, absent, notes)
    return Roster((kept | listed).values()), enrolment


def enter_names(course: Course, gradebook: Gradebook) -> None:
    """Copy the names to nbgrader's own table, where formgrader finds them."""
    roster = gradebook.roster()
    people = dict(roster.people)
    for assignment in course.assignments():
        for student, receipt in gradebook.receipts(assignment).items():
            people[student] = owner(student, receipt, roster)
    for student, person in people.items():
        fields = [person.first, person.last, next(iter(person.ids("email")), "")]
        # Formgrader's pages are not ours, so no name may reach them as HTML.
        gradebook.save_student(student, *(re.sub(r'[<>"]', "", text)[:128] for text in fields))


def people_in(sheet: Sheet) -> dict[int, Person]:
    """The name and the ids in each row, which may have neither."""
    keys, people = sheet.keys(), {}
    first, last, whole = (sheet.index(*headings) for headings in [FIRST, LAST, WHOLE])
    for number, row in sheet.rows.items():
        given, family, name = ("" if x is None else text_of(row[x]) for x in [first, last, whole])
        if name and not (given or family):
            family, comma, given = (part.strip() for part in name.partition(","))
            if not comma:
                given, _, family = name.rpartition(" ")
        people[number] = Person("", given, family, keys.get(number, []))
    return people


def is_test_student(row: Person) -> bool:
    return row.name == "Test Student" and any(map(_CANVAS_TEST_STUDENT.fullmatch, row.keys))


def _people(sheet: Sheet) -> tuple[dict[int, Person], list[str]]:
    """The students by row, as yet without an `id`, and notes on the rows left out."""
    people, owners, notes = dict[int, Person](), dict[str, int](), []
    for number, person in people_in(sheet).items():
        if not person.keys:
            if person.name and person.name.casefold() != "points possible":
                notes.append(f"Row {number} ({person.name}) has no id, and was left out.")
        elif is_test_student(person):
            notes.append("Canvas's Test Student was left out.")
        elif people.get(owners.get(person.keys[0], 0)) != person:  # not the same row again
            for own in person.keys:
                if owners.setdefault(own, number) != number:
                    raise CourseError(
                        f"{sheet.name}: rows {owners[own]} and {number} both have the "
                        f"{own.replace(':', ' id ', 1)}. Mend or delete one of them."
                    )
            people[number] = person
    if not people:
        raise CourseError(f"{sheet.name} lists no student with an id. Export the whole class.")
    return people, notes


def known(roster: Roster, row: Person, in_file: set[str]) -> list[Person]:
    """Those on the roster who have one of this row's ids. `in_file` has every row's."""
    found = set()
    for own in row.keys:
        for person in (roster.people[x] for x in roster.candidates(own)):
            # 0123 and 123 are two students if the file has them both.
            alike = {x for x in person.keys if unpadded(x) == unpadded(own)}
            if own in alike or not alike & in_file:
                found.add(person.id)
    return [roster.people[x] for x in sorted(found)]


def _stands_in(person: Person, row: Person, matches: int) -> bool:
    """Whether this entry was only made for an LMS's number, whose owner the row now names."""
    if person.is_anonymous:
        return not row.is_anonymous
    is_in_row = set(person.ids("brightspace")) <= set(row.ids("brightspace"))
    return matches > 1 and is_only_a_link(person) and is_in_row


def _updated(old: Person, row: Person, is_split: bool) -> Person:
    """Old ids are kept, as work was collected under them. Zeros that were lost come back."""
    keys = {unpadded(own): own for own in old.keys}
    for own in row.keys:
        keys[unpadded(own)] = max(keys.get(unpadded(own), ""), own, key=len)
    # Where a whole name is split is a guess, which does not replace the LMS's own split.
    named = row if row.name and (row.name != old.name or is_split) else old
    return Person(old.id, named.first, named.last, list(keys.values()))
