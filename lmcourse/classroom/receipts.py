"""What `collect` learnt about each student's work, and the way back to the LMS for feedback."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lmcourse.classroom.course import Course
from lmcourse.classroom.people import Person, Roster, read_state, write_state, write_whole

_UPLOAD = {
    "Canvas": "In Canvas, open the assignment and choose Re-Upload Submissions. Canvas gives each "
    "page the name of the student's own file, so tell them to rename it to feedback.html.",
    "Moodle": "In Moodle, choose the grading action 'Upload multiple feedback files in a zip'.",
    "Brightspace": "In Brightspace, open the submissions and choose Add Feedback Files.",
    "Blackboard": "Blackboard takes no zip of feedback: attach each page to the student's attempt.",
}


@dataclass(frozen=True)
class Receipt:
    """One student's current attempt at one assignment."""

    lms: str
    key: str  # whose it is, as the download says
    reply: str  # what the LMS wants before the name of a feedback file
    time: str = ""  # on the LMS's clock, which names no zone; the exchange's is in UTC
    is_late: bool | None = None  # the LMS's flag, if it has one
    uploads: list[int] = field(default_factory=list)  # Canvas's ids of the files
    collected: str = ""  # in UTC
    digest: str = ""
    seen: list[str] = field(default_factory=list)  # digests of every version that is kept
    time_before: str = ""  # that of the attempt which this one replaced


@dataclass(frozen=True)
class Packed:
    """A zip of feedback, with a sentence or two on what to do with it."""

    path: Path
    instructions: str
    by_hand: list[str]  # students whose pages are left out, as their work did not come that way


def read_receipts(course: Course, assignment: str) -> dict[str, Receipt]:
    """By the name of the student's folder."""
    state = read_state(course, f"collected/{assignment}.json")
    return {student: Receipt(**fields) for student, fields in state.items()}


def write_receipts(course: Course, assignment: str, receipts: dict[str, Receipt]) -> None:
    write_state(course, f"collected/{assignment}.json", receipts)


def owner(student: str, receipt: Receipt | None, roster: Roster) -> Person:
    """Whose folder this is. Work may have been collected before the roster knew its id."""
    known = roster.people.get(student) or (roster.find(receipt.key) if receipt else None)
    return known or Person(student, keys=[receipt.key] if receipt else [])


def pack_feedback(
    course: Course, assignment: str, pages: Mapping[str, Sequence[Path]], path: Path | None = None
) -> Packed:
    """Zip each student's pages under the names by which their LMS takes them back."""
    path = path or course.root / f"{assignment}-feedback.zip"
    receipts = {x: r for x, r in read_receipts(course, assignment).items() if r.lms in _UPLOAD}
    by_hand = [x for x in pages if pages[x] and receipts and x not in receipts]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for student in sorted(pages.keys() - set(by_hand)):
            start = receipts[student].reply if receipts else f"{student}/"
            for page in pages[student]:
                archive.write(page, start + page.name)
    write_whole(path, content.getvalue())
    steps = sorted({_UPLOAD[receipt.lms] for receipt in receipts.values()})
    return Packed(path, " ".join(steps) or "Send each student the page in their folder.", by_hand)
