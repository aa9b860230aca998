"""Squares a gradebook that has been replaced with the folders in submitted/, which have not."""

import json
from collections.abc import Collection, Mapping

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.files import digest_of_folder

_STALE = "stale folders"


def refile(course: Course, gradebook: Gradebook, assignment: str, now: dict[str, Receipt]) -> None:
    """Give an older gradebook the receipts as they are now, and move its marks with the work."""
    was = gradebook.receipts(assignment)
    for student in _differing(was, now):
        receipt = was[student]
        is_as_then = course.shelved(assignment, student) <= receipt.shelved
        if is_as_then and _content(course, assignment, student) == receipt.digest:  # put back too
            now = {x: y for x, y in now.items() if y.key != receipt.key} | {student: receipt}
    moves = _moves(was, now)
    for old in moves:  # in two steps, as two students may have changed places
        gradebook.move_work(assignment, old, f"/{old}")
    for old, new in moves.items():
        gradebook.drop_marks(assignment, new)
        gradebook.move_work(assignment, f"/{old}", new)
    gradebook.save_receipts(assignment, now)


def note_stale(
    course: Course, gradebook: Gradebook, assignment: str, known: Mapping[str, Receipt]
) -> None:
    """A newer gradebook may have collected work on another computer. `known` are this one's."""
    receipts = gradebook.receipts(assignment)
    here = {x: _content(course, assignment, x) for x in _differing(receipts, known)}
    if stale := {x: content for x, content in here.items() if content != receipts[x].digest}:
        gradebook.save_made_from(
            assignment, _STALE, json.dumps(_noted(gradebook, assignment) | stale)
        )


def stale_folders(course: Course, gradebook: Gradebook, assignment: str) -> list[str]:
    """Those that lack what was collected elsewhere, and that nobody has changed since."""
    noted = _noted(gradebook, assignment)
    return [x for x in sorted(noted) if _content(course, assignment, x) == noted[x]]


def maybe_swapped(course: Course, assignment: str, receipts: Mapping[str, Receipt]) -> set[str]:
    """Folders whose work a corrected link may have changed, unknown to these receipts."""
    linked = {x: y for x, y in receipts.items() if y.is_linked_by_hand}
    return {x for x, y in linked.items() if _content(course, assignment, x) not in ("", y.digest)}


def forget_stale(gradebook: Gradebook, assignment: str, students: Collection[str]) -> None:
    if noted := _noted(gradebook, assignment):
        left = {x: content for x, content in noted.items() if x not in students}
        gradebook.save_made_from(assignment, _STALE, json.dumps(left))


def _noted(gradebook: Gradebook, assignment: str) -> dict[str, str]:
    return dict(json.loads(gradebook.made_from(assignment, _STALE) or "{}"))


def _content(course: Course, assignment: str, student: str) -> str:
    folder = course.folder("submitted", assignment, student)
    return digest_of_folder(folder) if folder.exists() else ""


def _differing(receipts: Mapping[str, Receipt], others: Mapping[str, Receipt]) -> list[str]:
    return [x for x in receipts if x not in others or others[x].digest != receipts[x].digest]


def _moves(was: Mapping[str, Receipt], now: Mapping[str, Receipt]) -> dict[str, str]:
    """The folders that have been renamed. Anonymous work is known by Canvas's ids of its files."""
    places = {sign: x for x, receipt in now.items() for sign in [receipt.key, *receipt.uploads]}
    moves = {}
    for old, receipt in was.items():
        new = next((places[x] for x in [receipt.key, *receipt.uploads] if x in places), old)
        is_in_place = old in now and now[old].key == receipt.key
        if not is_in_place and not (new in was and was[new].key == receipt.key):
            moves[old] = new
    return moves
