"""Files under a student's own id any work that came before the roster knew it was theirs."""

import dataclasses
import functools
import os
from collections.abc import Callable

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import open_gradebook, read_receipts, read_roster
from lmcourse.classroom.gradebook.backups import back_up_if_changed
from lmcourse.classroom.gradebook.rows import Submission, is_misfiled, owner
from lmcourse.classroom.people import Person, Roster, key, student_id
from lmcourse.files import remove_folder


def join_work(course: Course) -> dict[str, str]:
    """Move all such work, and return the students' ids, by the ones that it had.

    The folders move before the gradebook's rows do. So the next run finishes the job if this one is
    killed.
    """
    roster, joined = read_roster(course), {}
    back_up_once = functools.cache(lambda: back_up_if_changed(course))
    for assignment in course.assignments():
        _set_apart(course, assignment, roster, back_up_once)
        for old, receipt in read_receipts(course, assignment).items():
            if (new := owner(old, receipt, roster).id) == old:
                continue
            there = {x for x in [old, new] if course.folder("submitted", assignment, x).exists()}
            if len(there) == 2:
                continue  # the score is held until the instructor keeps one of them
            back_up_once()
            _move_folders(course, assignment, old, new, has_work=old in there)
            _remember_name(course, old, new)
            _move_rows(course, assignment, old, new, has_work=old in there)
            joined[old] = new
    return joined


def _set_apart(
    course: Course, assignment: str, roster: Roster, back_up: Callable[[], None]
) -> None:
    """Wrongly linked work goes back under the LMS's id, so that two students can change places."""
    for old, receipt in read_receipts(course, assignment).items():
        if is_misfiled(old, receipt, roster):
            apart = student_id(Person("", keys=[receipt.key]), ())
            back_up()
            if not course.folder("submitted", assignment, apart).exists():
                _move_folders(course, assignment, old, apart, has_work=True)
            _move_rows(course, assignment, old, apart, has_work=True)


def _move_folders(course: Course, assignment: str, old: str, new: str, has_work: bool) -> None:
    for attempt in sorted(course.shelf(assignment, old).glob("*")):
        os.renames(attempt, course.free_shelf(assignment, new))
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
