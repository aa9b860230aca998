"""The facts that outlast a backup being put back: what came from the LMS, and what went to it.

A backup moves no folder and recalls no export, so it must not undo the record of either. Those
facts are copied to a file for each assignment. Each has its own stamp, since a gradebook that comes
from another computer may be behind on one and ahead on another.
"""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import refiling, store
from lmcourse.classroom.gradebook.backups import gradebook_file
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.terminal import shown

Stamps = dict[str, int]  # when each of an assignment's facts last changed

_FOLDER = "backups/lasting"  # so that it goes wherever the backups do
_STAMPS = "stamps"  # their own row in lmcourse_made
_GOES_BACK = "autotests"  # it describes the gradebook's own tests


def new_copies(course: Course, gradebook: Gradebook) -> dict[Path, bytes]:
    """Stamp what this transaction changed, and return the files to write once it is kept."""
    stamps, copied = _stamps(gradebook), _stamps_of_copies(course)
    for assignment, fact in [x for x in gradebook.changed if x[1] != _GOES_BACK]:
        own = stamps.setdefault(assignment, {})
        own[fact] = max(time.time_ns(), own.get(fact, 0) + 1)  # a clock may be slow
        gradebook.save_made_from(assignment, _STAMPS, json.dumps(own))
    copies = {}
    for assignment in _newer(stamps, copied):
        facts = {x: _read(gradebook, assignment, x) for x in stamps[assignment]}
        text = f"{json.dumps(stamps[assignment])}\n{json.dumps(facts)}\n"
        copies[_copy(course, assignment)] = text.encode()
    return copies


def is_ahead(course: Course, gradebook: Gradebook) -> bool:
    """Whether it knows more than the copies, as when it comes from another computer."""
    return bool(_newer(_stamps(gradebook), _stamps_of_copies(course)))


def has_copies(course: Course) -> bool:
    return bool(_stamps_of_copies(course))


def check_folders(course: Course, gradebook: Gradebook) -> None:
    """Call this before the copies are renewed, while they still say what was collected here."""
    copied = _stamps_of_copies(course)
    for assignment, newer in _newer(_stamps(gradebook), copied).items():
        if "receipts" in newer and "receipts" in copied.get(assignment, {}):
            known = _receipts(_line(_copy(course, assignment), 2)["receipts"])
            refiling.note_stale(course, gradebook, assignment, known)


def catch_up(course: Course) -> list[str]:
    """Give the gradebook what it is too old to know, and return the assignments concerned."""
    with store.transaction(gradebook_file(course)) as gradebook:
        if not _newer(_stamps_of_copies(course), _stamps(gradebook)):
            return []
    with store.transaction(gradebook_file(course), writing=True) as gradebook:
        stamps = _stamps(gradebook)
        lacking = _newer(_stamps_of_copies(course), stamps)
        for assignment, newer in lacking.items():
            facts = _line(_copy(course, assignment), 2)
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


def _stamps_of_copies(course: Course) -> dict[str, Stamps]:
    paths = (course.root / _FOLDER).glob("[!.]*.jsonl")  # macOS adds hidden twins on some disks
    return {unquote(path.stem): _line(path, 1) for path in sorted(paths)}


def _copy(course: Course, assignment: str) -> Path:
    return course.root / _FOLDER / f"{quote(assignment, safe='')}.jsonl"


def _line(path: Path, number: int) -> Any:
    """The stamps have the first line, so that they can be read without the facts."""
    try:
        with path.open("rb") as file:
            return json.loads([file.readline() for _ in range(number)][-1])
    except ValueError as error:
        raise CourseError(
            f"{shown(path)} is damaged. It is only a copy, so delete it. If you have just put back "
            f"a backup, then run `collect`, `feedback` and `export` for {unquote(path.stem)} again."
        ) from error
