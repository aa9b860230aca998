"""Files under a student's own id any work that came before the roster knew it was theirs."""

import dataclasses
import itertools
import os
from collections.abc import Mapping

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import open_gradebook, read_receipts, read_roster
from lmcourse.classroom.gradebook.backups import back_up_if_changed
from lmcourse.classroom.gradebook.filed import note_filed, read_filed
from lmcourse.classroom.gradebook.rows import Receipt, Submission, owner
from lmcourse.classroom.people import Person, Roster, key, student_id
from lmcourse.files import digest_of_folder, remove_folder


def join_work(course: Course) -> dict[str, str]:
    """Move all such work, and return the students' ids, by the ones that it had.

    The folders move before the gradebook's rows do. So the next run finishes the job if this one is
    killed, or if a backup from before it is put back.
    """
    roster, joined = read_roster(course), {}
    for assignment in course.assignments():
        _set_apart(course, assignment, roster)
        for old, receipt in read_receipts(course, assignment).items():
            if (new := owner(old, receipt, roster).id) == old:
                continue
            there = {x for x in [old, new] if course.folder("submitted", assignment, x).exists()}
            if len(there) == 2:
                continue  # the score is held until the instructor keeps one of them
            back_up_if_changed(course)
            _move_folders(course, assignment, old, new, has_work=old in there)
            _remember_name(course, old, new)
            _move_rows(course, assignment, old, new, has_work=old in there)
            joined[old] = new
        note_filed(course, assignment)
    return joined


def _set_apart(course: Course, assignment: str, roster: Roster) -> None:
    """Wrongly linked work goes back under the LMS's id, so that two students can change places."""
    filed = read_filed(course, assignment)
    places = {receipt.key: folder for folder, receipt in filed.items()}
    for old, receipt in _linked_receipts(course, assignment, filed).items():
        place = places.get(receipt.key, "" if old in filed else old)
        own = course.folder("submitted", assignment, old)
        if place != old and own.exists() and digest_of_folder(own) == receipt.digest:
            place = old  # the copy is out of date, as on a second computer
        apart = _unlinked_name(receipt) if old in roster.people else old
        person = roster.find(receipt.key)
        if place == old == (person.id if person else apart):
            continue
        back_up_if_changed(course)
        if place not in ("", apart) and not course.folder("submitted", assignment, apart).exists():
            _move_folders(course, assignment, place, apart, has_work=True)
        if apart != old:
            _move_rows(course, assignment, old, apart, has_work=True)
    note_filed(course, assignment)


def _linked_receipts(
    course: Course, assignment: str, filed: Mapping[str, Receipt]
) -> dict[str, Receipt]:
    """Those that are linked by hand, after putting back any that a backup was too old to have."""
    receipts = read_receipts(course, assignment)
    known, placed = ({x.key for x in each.values()} for each in [receipts, filed])
    if lost := {
        _unlinked_name(receipt): receipt
        for folder, receipt in filed.items()
        if receipt.key not in known and (folder not in receipts or receipts[folder].key in placed)
    }:
        with open_gradebook(course, writing=True) as gradebook:
            gradebook.save_receipts(assignment, lost)
    return {x: receipt for x, receipt in (receipts | lost).items() if receipt.is_linked_by_hand}


def _unlinked_name(receipt: Receipt) -> str:
    return student_id(Person("", keys=[receipt.key]), ())


def _move_folders(course: Course, assignment: str, old: str, new: str, has_work: bool) -> None:
    for attempt in sorted(course.shelf(assignment, old).glob("*")):
        places = (course.shelf(assignment, new) / str(number) for number in itertools.count(1))
        os.renames(attempt, next(place for place in places if not place.exists()))
    for step in ["feedback", "autograded", "submitted"] if has_work else []:
        source, target = (course.folder(step, assignment, x) for x in [old, new])
        if source.exists():
            remove_folder(target)  # it was made from work that has been moved out
            os.renames(source, target)


def _move_rows(course: Course, assignment: str, old: str, new: str, has_work: bool) -> None:
    """Where both ids have marks by hand, or a receipt, those of the work that is there are kept."""
    with open_gradebook(course, writing=True) as gradebook:
        was, now = (_is_marked(gradebook.submission(assignment, x)) for x in [old, new])
        gradebook.drop_marks(assignment, old if now and not (was and has_work) else new)
        receipts = gradebook.receipts(assignment)
        receipt = receipts[old] if has_work else receipts.get(new, receipts[old])
        if has_work and new in receipts:  # the two shelves are now one
            receipt = dataclasses.replace(receipt, shelved=receipt.shelved + receipts[new].shelved)
        gradebook.move_work(assignment, old, new)
        gradebook.save_receipts(assignment, {new: receipt})


def _remember_name(course: Course, old: str, new: str) -> None:
    """course.toml may still call them by the old id."""
    with open_gradebook(course, writing=True) as gradebook:
        people = gradebook.roster().people
        keys = list(dict.fromkeys([*people[new].keys, key("folder", old)]))
        people[new] = dataclasses.replace(people[new], keys=keys)
        gradebook.save_roster(Roster(people.values()))


def _is_marked(submission: Submission) -> bool:
    marks = submission.marks.values()
    return bool(submission.comments) or any(x.manual is not None or x.extra_credit for x in marks)
