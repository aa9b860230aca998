"""Whether the folders in submitted/ hold the attempts that `collect` put there.

A folder may be mended by hand. But a receipt's time is no use for another attempt, and an old
attempt that is there by accident, as after a partial copy of the course, must not be scored.
"""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import replace

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import open_gradebook, read_receipts, read_roster, unchecked
from lmcourse.classroom.gradebook.refiling import stale_folders
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.classroom.groups import authors, authors_of, former_members
from lmcourse.classroom.people import Person
from lmcourse.classroom.settings import FILE, Terms, read_settings
from lmcourse.files import digest_of_folder
from lmcourse.terminal import shown

STOPPED = "`collect` was stopped before it had finished. Run it again on the same download."
_ELSEWHERE = (
    "This gradebook has collected work from {} that submitted/ lacks, as on another computer. Copy "
    "the whole course from there, or collect the same download here."
)
_UNCHECKED = (
    "The logbook was lost, so this gradebook may lack later times, extensions or drafts. Download "
    "everyone's work again, and collect it. If you are sure that the gradebook is the latest one, "
    "delete {} instead."
)
_VANISHED = (
    "Their work was collected, but {} is not there. Put it back, or collect it again. If it is not "
    "to count, make the folder {}, and keep the work there if you have it."
)
_EARLIER = "A later attempt than this was collected. Collect the latest download again. {}"


def why_all_are_held(course: Course, gradebook: Gradebook, assignment: str) -> str:
    """Why none of this assignment's folders can be relied on, or "" if they can."""
    otherwise = "If you no longer have that, collect another with --force."
    if gradebook.unfiled(assignment):
        return f"{STOPPED} {otherwise}"
    if stale := stale_folders(course, gradebook, assignment):
        return f"{_ELSEWHERE.format(', '.join(stale[:5]))} {otherwise}"
    if assignment in unchecked.assignments(course, gradebook):
        return _UNCHECKED.format(shown(unchecked.sign(course, assignment)))
    return ""


def chosen_time(
    terms: Terms, names: Iterable[str], receipt: Receipt | None
) -> datetime.datetime | None:
    """The time under `chosen`, unless it was written for a choice that has ended."""
    time = max((terms.chosen[x] for x in names if x in terms.chosen), default=None)
    return None if receipt and str(time)[:19] == receipt.chosen_before else time


def note_choices(course: Course, assignment: str) -> None:
    """Tie each chosen time to its attempt. If another has taken its place, that choice ends."""
    terms = read_settings(course).terms(assignment)
    if not terms.chosen:
        return
    people = authors(course, assignment)
    with open_gradebook(course, writing=True) as gradebook:
        for folder, receipt in gradebook.receipts(assignment).items():
            time = chosen_time(terms, [folder, *(x.id for x in people.get(folder, []))], receipt)
            if not (time and is_another(course, assignment, folder, receipt)):
                continue
            content = digest_of_folder(course.folder("submitted", assignment, folder))
            choice = [str(time)[:19], content]
            if receipt.choice[:1] != choice[:1]:
                receipt = replace(receipt, choice=choice)
            elif receipt.choice != choice and content in receipt.seen:  # else it was only mended
                receipt = replace(receipt, chosen_before=choice[0])
            gradebook.save_receipts(assignment, {folder: receipt})


def how_to_choose(assignment: str, receipt: Receipt) -> str:
    advice = (
        f'If you chose this attempt yourself, give the time when it came: in {FILE}, put "LOGIN" = '
        f"YYYY-MM-DD HH:MM:00 under [assignments.{assignment}.chosen]."
    )
    spent = f" {receipt.chosen_before} was for an earlier choice. To use it again, add a second."
    return advice + spent if receipt.chosen_before else advice


def is_another(course: Course, assignment: str, folder: str, receipt: Receipt) -> bool:
    """Whether the folder has another attempt than the receipt's."""
    path = course.folder("submitted", assignment, folder)
    shelved = course.shelved(assignment, folder)
    if not (shelved or receipt.shelved or receipt.seen[1:]) or not path.exists():
        return False
    if (content := digest_of_folder(path)) == receipt.digest:
        return False
    is_earlier = content in receipt.seen or shelved < receipt.shelved
    return is_earlier or _is_shelved(course, assignment, folder, receipt)


def outdated(course: Course, assignment: str, receipts: Mapping[str, Receipt]) -> set[str]:
    """Folders that have an earlier attempt, with no sign that anyone meant them to."""
    found = [
        folder
        for folder, receipt in receipts.items()
        if is_another(course, assignment, folder, receipt)
        and not _is_shelved(course, assignment, folder, receipt)
    ]
    if not found:
        return set()
    terms = read_settings(course).terms(assignment)
    return {
        folder
        for folder, group in authors_of(course, assignment, found).items()
        if not chosen_time(terms, [folder, *(x.id for x in group)], receipts[folder])
    }


def is_set_aside(course: Course, assignment: str, folder: str, receipt: Receipt) -> bool:
    """Whether the instructor has moved the work to superseded/, so that it does not count."""
    is_gone = not course.folder("submitted", assignment, folder).exists()
    return is_gone and course.shelved(assignment, folder) > receipt.shelved


def lacking(course: Course, assignment: str, people: Mapping[str, list[Person]]) -> dict[str, str]:
    """The students whose latest work was collected and is not here, each with what to do.

    `people` are the authors of the folders that are here.
    """
    receipts = read_receipts(course, assignment)
    return _vanished(course, assignment, receipts, people) | {
        person.id: _EARLIER.format(how_to_choose(assignment, receipts[folder]))
        for folder in outdated(course, assignment, receipts)
        for person in people[folder]
    }


def _vanished(
    course: Course,
    assignment: str,
    receipts: Mapping[str, Receipt],
    people: Mapping[str, list[Person]],
) -> dict[str, str]:
    if not (gone := receipts.keys() - people.keys()):
        return {}
    roster, found = read_roster(course), dict[str, str]()
    with_work = {person.id for group in people.values() for person in group}
    for folder, group in authors_of(course, assignment, gone).items():
        receipt = receipts[folder]
        is_dissolved = receipt.is_regrouped or former_members(receipt, group, roster)
        if not (is_dissolved or is_set_aside(course, assignment, folder, receipt)):
            path = course.folder("submitted", assignment, folder)
            reason = _VANISHED.format(shown(path), shown(course.free_shelf(assignment, folder)))
            found |= {person.id: reason for person in group if person.id not in with_work}
    return found


def _is_shelved(course: Course, assignment: str, folder: str, receipt: Receipt) -> bool:
    return receipt.digest in map(digest_of_folder, course.shelf(assignment, folder).glob("[0-9]*"))
