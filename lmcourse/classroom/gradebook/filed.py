"""A copy of the receipts whose owners were linked by hand, which outlasts a backup being put back.

A backup does not move folders, and its links may differ from those that they were filed by.
"""

import dataclasses
import json

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import read_receipts
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.files import write_whole


def read_filed(course: Course, assignment: str) -> dict[str, Receipt]:
    """By the folder in submitted/ that each was last known to be for."""
    path = course.scratch / "filed" / f"{assignment}.json"
    if not path.exists():
        return {}
    filed = json.loads(path.read_bytes())
    return {x: Receipt(**filed[x]) for x in course.students(assignment) if x in filed}


def note_filed(course: Course, assignment: str) -> None:
    """Call this only when the gradebook and the folders agree."""
    receipts, folder = read_receipts(course, assignment), course.scratch / "filed"
    if filed := {x: dataclasses.asdict(y) for x, y in receipts.items() if y.is_linked_by_hand}:
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / f"{assignment}.json", json.dumps(filed).encode())
