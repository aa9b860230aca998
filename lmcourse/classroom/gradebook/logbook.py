"""The facts that outlast a backup being put back: what came from the LMS, and what went to it.

A backup moves no folder and recalls no export, so it must not undo the record of either. Those
facts are copied to logbook/, with a page for each assignment. Each has its own stamp, since a
gradebook that comes from another computer may be behind on one and ahead on another.
"""

import contextlib
import json
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import refiling, store
from lmcourse.classroom.gradebook.backups import gradebook_file
from lmcourse.classroom.gradebook.entered import assignments_entered
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.files import write_whole
from lmcourse.terminal import shown

Stamps = dict[str, int]  # when each of an assignment's facts last changed

FOLDER = "logbook"  # not in backups/ or .lmcourse/, which people clear out or put back
_INDEX = f"{FOLDER}/index.txt"  # it lists the pages, so that one that is lost is missed
_LAST_SEEN = "logbook-stamps"  # in .lmcourse/, which stays when the logbook is replaced
_STAMPS = "stamps"  # their own row in lmcourse_made
_GOES_BACK = "autotests"  # it describes the gradebook's own tests


def begin(course: Course) -> None:
    (course.root / FOLDER).mkdir(exist_ok=True)
    (course.root / _INDEX).touch()


def page(course: Course, assignment: str) -> Path:
    return course.root / FOLDER / f"{quote(assignment, safe='')}.jsonl"


def new_pages(course: Course, gradebook: Gradebook) -> dict[Path, bytes]:
    """Stamp what this transaction changed, and return the files to write once it is kept."""
    stamps, logged = _stamps(gradebook), _logged(course)
    for assignment, fact in [x for x in gradebook.changed if x[1] != _GOES_BACK]:
        own = stamps.setdefault(assignment, {})
        own[fact] = max(time.time_ns(), own.get(fact, 0) + 1)  # a clock may be slow
        gradebook.save_made_from(assignment, _STAMPS, json.dumps(own))
    pages = {}
    for assignment in _newer(stamps, logged):
        facts = {x: _read(gradebook, assignment, x) for x in stamps[assignment]}
        text = f"{json.dumps({assignment: stamps[assignment]})}\n{json.dumps(facts)}\n"
        pages[page(course, assignment)] = text.encode()
    return pages


def write(course: Course, pages: Mapping[Path, bytes]) -> None:
    for path, content in pages.items():
        write_whole(path, content)
    logged = _logged(course)
    if _listed(course) != logged.keys():
        write_whole(course.root / _INDEX, "".join(f"{quote(x)}\n" for x in logged).encode())
    if _last_seen(course) != logged:
        write_whole(course.scratch / _LAST_SEEN, json.dumps(logged).encode())


def lost(course: Course, gradebook: Gradebook) -> set[str]:
    """The assignments that have had a page, or may have, and now lack it."""
    collected = {x for x, own in _stamps(gradebook).items() if "receipts" in own}
    listed, present = _listed(course), _logged(course).keys()
    if listed is None:
        with_work = filter(course.students, course.assignments())
        return {*collected, *with_work, *assignments_entered(gradebook)} - present
    # With no work here, it was collected on another computer.
    return {*(listed - present), *filter(course.students, collected - present)}


def gone_back(course: Course, gradebook: Gradebook) -> set[str]:
    """The assignments of which this folder once knew more than it does now."""
    stamps = _stamps(gradebook)  # first, as reading keeps other commands from writing
    return set(_newer(_last_seen(course) or {}, stamps))


def has_moved_on(course: Course, gradebook: Gradebook) -> bool:
    """Whether it has changed since it was last here, as when it is carried with its logbook."""
    seen = _last_seen(course)
    return seen is not None and bool(_newer(_stamps(gradebook), seen))


def is_ahead(course: Course, gradebook: Gradebook) -> bool:
    """Whether it knows more than the logbook, as when it comes from another computer."""
    return bool(_newer(_stamps(gradebook), _logged(course)))


def later_in(backup: Path, gradebook: Gradebook) -> set[str]:
    """The assignments of which a backup knows more. It can only if the logbook went back too."""
    own = _stamps(gradebook)
    # A backup may be damaged, or from before our tables.
    with contextlib.suppress(sqlite3.DatabaseError, ValueError), store.transaction(backup) as other:
        return set(_newer(_stamps(other), own))
    return set()


def check_folders(course: Course, gradebook: Gradebook) -> None:
    """Call this before the pages are renewed, while they still say what was collected here."""
    logged = _logged(course)
    for assignment, newer in _newer(_stamps(gradebook), logged).items():
        if "receipts" in newer and "receipts" in logged.get(assignment, {}):
            known = _receipts(_line(page(course, assignment), 2)["receipts"])
            refiling.note_stale(course, gradebook, assignment, known)


def catch_up(course: Course) -> list[str]:
    """Give the gradebook what it is too old to know, and return the assignments concerned."""
    with store.transaction(gradebook_file(course)) as gradebook:
        if not _newer(_logged(course), _stamps(gradebook)):
            return []
    with store.transaction(gradebook_file(course), writing=True) as gradebook:
        stamps = _stamps(gradebook)
        lacking = _newer(_logged(course), stamps)
        for assignment, newer in lacking.items():
            facts = _line(page(course, assignment), 2)
            for fact in newer:
                _put_back(course, gradebook, assignment, fact, facts[fact])
            own = stamps.get(assignment, {}) | newer
            gradebook.save_made_from(assignment, _STAMPS, json.dumps(own))
    return list(lacking)


def _newer(stamps: Mapping[str, Stamps], than: Mapping[str, Stamps]) -> dict[str, Stamps]:
    found = {
        assignment: {x: own[x] for x in own if own[x] > than.get(assignment, {}).get(x, 0)}
        for assignment, own in stamps.items()
    }
    return {assignment: own for assignment, own in found.items() if own}


def _read(gradebook: Gradebook, assignment: str, fact: str) -> object:
    if fact == "receipts":
        return {x: vars(receipt) for x, receipt in gradebook.receipts(assignment).items()}
    if fact == "arrivals":
        return gradebook.arrivals(assignment)
    return gradebook.made_from(assignment, fact)


def _put_back(course: Course, gradebook: Gradebook, assignment: str, fact: str, value: Any) -> None:
    if fact == "receipts":
        refiling.refile(course, gradebook, assignment, _receipts(value))
    elif fact == "arrivals":
        gradebook.save_arrivals(assignment, value)
    else:
        gradebook.save_made_from(assignment, fact, value)


def _receipts(facts: Mapping[str, Any]) -> dict[str, Receipt]:
    return {student: Receipt(**own) for student, own in facts.items()}


def _stamps(gradebook: Gradebook) -> dict[str, Stamps]:
    query = "SELECT assignment, digest FROM lmcourse_made WHERE what = ?"
    return {x: json.loads(stamps) for x, stamps in gradebook._run(query, [_STAMPS])}


def _logged(course: Course) -> dict[str, Stamps]:
    """A copy of a page under another name, as a sync tool makes, is passed over."""
    paths = (course.root / FOLDER).glob("[!.]*.jsonl")  # macOS adds hidden twins on some disks
    return {
        assignment: stamps
        for path in sorted(paths)
        for assignment, stamps in _line(path, 1).items()
        if path == page(course, assignment)
    }


def _listed(course: Course) -> set[str] | None:
    index = course.root / _INDEX
    return {unquote(x) for x in index.read_bytes().split()} if index.exists() else None


def _last_seen(course: Course) -> dict[str, Stamps] | None:
    with contextlib.suppress(FileNotFoundError, ValueError):  # it is only a working file
        return dict(json.loads((course.scratch / _LAST_SEEN).read_bytes()))
    return None


def _line(path: Path, number: int) -> Any:
    """The stamps have the first line, so that they can be read without the facts."""
    try:
        with path.open("rb") as file:
            return json.loads([file.readline() for _ in range(number)][-1])
    except ValueError as error:
        raise CourseError(
            f"{shown(path)} is damaged. Delete it, and run `lmcourse status`."
        ) from error
