"""The facts that outlast a backup being put back: what came from the LMS, and what went to it.

A backup moves no folder and recalls no export, so it must not undo the record of either. Those rows
are copied to a file for each assignment, and a stamp says whether it or the gradebook is the newer.
"""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import store
from lmcourse.classroom.gradebook.backups import gradebook_file
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.files import digest_of_folder
from lmcourse.terminal import shown

Rows = dict[str, dict[str, str]]  # by table, and then by the column after `assignment`

_RECEIPTS, _MADE = "lmcourse_receipt", "lmcourse_made"
_STAMP = "stamp"  # its row in lmcourse_made


def new_copies(course: Course, gradebook: Gradebook) -> dict[Path, bytes]:
    """Stamp what this transaction changed, and return the files to write once it is kept."""
    stamps, copied = _stamps(gradebook), _stamps_of_copies(course)
    for name in list(gradebook.touched):
        stamps[name] = max(time.time_ns(), stamps.get(name, 0) + 1)  # a clock may be put back
        gradebook.save_made_from(name, _STAMP, str(stamps[name]))
    return {
        _copy(course, name): f"{stamp}\n{json.dumps(_rows(gradebook, name))}\n".encode()
        for name, stamp in stamps.items()
        if stamp > copied.get(name, 0)
    }


def catch_up(course: Course) -> list[str]:
    """Give the gradebook what it is too old to know, and return the assignments concerned."""
    with store.transaction(gradebook_file(course)) as gradebook:
        if not _behind(course, gradebook):
            return []
    with store.transaction(gradebook_file(course), writing=True) as gradebook:
        names = _behind(course, gradebook)
        for name in names:
            _put_back(course, gradebook, name, _line(_copy(course, name), 2))
    return names


def _behind(course: Course, gradebook: Gradebook) -> list[str]:
    stamps = _stamps(gradebook)
    return [x for x, stamp in _stamps_of_copies(course).items() if stamp > stamps.get(x, 0)]


def _put_back(course: Course, gradebook: Gradebook, assignment: str, rows: Rows) -> None:
    was = gradebook.receipts(assignment)
    now = {x: Receipt(**json.loads(facts)) for x, facts in rows.pop(_RECEIPTS).items()}
    for student, receipt in list(was.items()):
        folder = course.folder("submitted", assignment, student)
        is_same = student in now and now[student].digest == receipt.digest
        if not is_same and folder.exists() and digest_of_folder(folder) == receipt.digest:
            # This folder was put back too, so the copy describes work that is not here.
            now = {x: y for x, y in now.items() if y.key != receipt.key} | {student: receipt}
    moves = _moves(was, now)
    for old in moves:  # in two steps, as two students may have changed places
        gradebook.move_work(assignment, old, f"/{old}")
    for old, new in moves.items():
        gradebook.drop_marks(assignment, new)
        gradebook.move_work(assignment, f"/{old}", new)
    gradebook.save_receipts(assignment, now)
    for table, own in rows.items():
        for name, value in own.items():
            gradebook._run(f"REPLACE INTO {table} VALUES (?, ?, ?)", [assignment, name, value])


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


def _rows(gradebook: Gradebook, assignment: str) -> Rows:
    rows = {}
    for table in store.LASTING:
        found = gradebook._run(f"SELECT * FROM {table} WHERE assignment = ?", [assignment])
        rows[table] = {name: value for _, name, value in found}
    rows[_MADE].pop("autotests", None)  # it describes the gradebook's own tests, which do go back
    return rows


def _stamps(gradebook: Gradebook) -> dict[str, int]:
    query = f"SELECT assignment, CAST(digest AS INTEGER) FROM {_MADE} WHERE what = ?"
    return dict(gradebook._run(query, [_STAMP]))


def _stamps_of_copies(course: Course) -> dict[str, int]:
    return {unquote(x.stem): _line(x, 1) for x in sorted(course.scratch.glob("lasting/*.jsonl"))}


def _copy(course: Course, assignment: str) -> Path:
    return course.scratch / "lasting" / f"{quote(assignment, safe='')}.jsonl"


def _line(path: Path, number: int) -> Any:
    """The stamp has the first line to itself, so that it can be read without the rows."""
    try:
        with path.open("rb") as file:
            return json.loads([file.readline() for _ in range(number)][-1])
    except ValueError as error:
        raise CourseError(
            f"{shown(path)} is damaged. It is only a copy, so delete it. If you have just put back "
            f"a backup, then run `collect`, `feedback` and `export` for {unquote(path.stem)} again."
        ) from error
