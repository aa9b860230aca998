"""What `export` learns from the Moodle worksheet that it fills in."""

from collections import defaultdict
from pathlib import Path

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import open_gradebook, read_receipts
from lmcourse.classroom.lms import moodle, overdue, worksheet
from lmcourse.classroom.lms.sheet import Sheet
from lmcourse.classroom.lms.worksheet import Row
from lmcourse.classroom.results.lateness import days_late
from lmcourse.classroom.results.standings import Standing
from lmcourse.classroom.settings import FILE, Settings

_MORE_HERE = (
    f"These are later by {FILE} than by Moodle: {{}}. If Moodle has a later due date for them, put "
    f"it in {FILE}, and export again."
)
_MORE_THERE = (
    f"These are later by Moodle than by {FILE}, which gives them a later due date or extension: "
    f"{{}}. If Moodle is right, change {FILE}, and export again."
)
_OVERRULED = (
    f"These have a longer extension in Moodle than in {FILE}, and the longer one counts: {{}}. To "
    "shorten it, do so in Moodle, and then download and collect again."
)


def current_rows(
    course: Course, assignment: str, sheet: Sheet, path: Path, settings: Settings
) -> list[Row]:
    """The rows of a worksheet, unless a newer one has been collected."""
    if sheet.lms is not moodle.LMS:
        return []
    course.require(assignment)
    rows, saved = worksheet.read_rows(sheet), worksheet.saved_at(path, settings.zone)
    return [] if worksheet.is_outdated(rows, saved, read_receipts(course, assignment)) else rows


def learn_from(course: Course, assignment: str, rows: list[Row]) -> list[str]:
    """Store what Moodle's worksheet says, and name what differs from the one that was collected."""
    with open_gradebook(course, writing=True) as gradebook:
        before = gradebook.receipts(assignment)
        gradebook.save_receipts(assignment, after := worksheet.exported(before, rows))
        granted = gradebook.extensions(assignment) | worksheet.extensions(rows)
        gradebook.save_extensions(assignment, granted)
    notes = [
        f"{student}: this worksheet's extension to {receipt.extension} now counts. If the "
        "worksheet is an old one, download the zip and the worksheet again, and collect them."
        for student, receipt in after.items()
        if receipt.extension != before[student].extension
    ]
    idle = worksheet.without_work(rows)
    if gone := [student for student, x in after.items() if x.key in idle and not x.is_draft]:
        notes.append(
            f"This worksheet shows no work from {', '.join(gone)}, though theirs was collected and "
            "counts. If the worksheet is new, the work was removed: download it all, and collect."
        )
    return notes


def disagreements(
    everyone: list[Standing], rows: list[Row], settings: Settings, assignment: str
) -> list[str]:
    """A worksheet shows neither Moodle's due date nor an override, but only how late work is."""
    if not settings.charges_lateness(assignment):
        return []
    # Moodle calls a group's other members late, though one member's extension counts for them.
    granted, names = worksheet.extensions(rows), defaultdict(list)
    by_key = {row.key: row for row in rows if row.extension == granted.get(row.key, "")}
    for x in everyone:
        row = next((by_key[key] for key in x.person.keys if key in by_key), None)
        if row and x.score is not None and (note := _disagreement(x, row, settings, assignment)):
            names[note].append(x.student)
    return [note.format(", ".join(students)) for note, students in names.items()]


def _disagreement(x: Standing, row: Row, settings: Settings, assignment: str) -> str:
    came, due, days = x.lateness.handed_in, x.lateness.due, x.lateness.days or 0
    if not (came and due and came.isoformat()[:16] == row.time[:16]):
        return ""  # the row is about other work
    grace, own = settings.late.grace_minutes, settings.terms(assignment).extensions.get(x.person.id)
    if window := overdue.due_between(row, settings.zone):
        earliest, latest = window
        if due < earliest and days > days_late(came, latest, grace):
            return _MORE_HERE
        if due > latest and days < days_late(came, earliest, grace):
            return _MORE_THERE
    elif days and overdue.is_on_time(row):
        return _MORE_HERE
    is_overruled = own and row.extension and days_late(came, own, grace) > days
    return _OVERRULED if is_overruled else ""
