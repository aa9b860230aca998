"""What `export` learns from the worksheet that it fills in, and where Moodle's dates differ."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import open_gradebook, read_receipts
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.lms import moodle, worksheet
from lmcourse.classroom.lms.sheet import Sheet
from lmcourse.classroom.lms.worksheet_order import seen_after, trust_in
from lmcourse.classroom.results.lateness import days_late
from lmcourse.classroom.results.standings import Standing
from lmcourse.classroom.settings import FILE, Settings

_EXTENDED = (
    "{}: this worksheet's extension or later due date, to {}, now counts. If the worksheet is an "
    "old one, download the zip and the worksheet again, and collect them."
)
_MORE_HERE = (
    f"These are later by {FILE} than by Moodle: {{}}. If Moodle has a later due date for them, put "
    f"it in {FILE}."
)
_MORE_THERE = (
    f"These lose less for lateness than Moodle's dates would cost them, because {FILE} has a "
    f"later due date or extension: {{}}. If Moodle is right, give its earliest date as "
    "`due` and then download and collect again, or shorten the extension."
)
_OVERRULED = (
    f"These have a longer extension in Moodle than in {FILE}, and the longer one counts: {{}}. To "
    "shorten it, do so in Moodle, and then download and collect again."
)


def learn_from(
    course: Course, assignment: str, sheet: Sheet, path: Path, settings: Settings
) -> list[str]:
    """Store what Moodle's worksheet says, and name what differs from the one that was collected."""
    if sheet.lms is not moodle.LMS:
        return []
    course.require(assignment)
    rows = worksheet.read_rows(sheet, settings.overrides_after(assignment))
    saved = worksheet.saved_at(path, settings.zone)
    if worksheet.is_outdated(rows, saved, read_receipts(course, assignment)):
        return []
    with open_gradebook(course, writing=True) as gradebook:
        before, seen = gradebook.receipts(assignment), gradebook.sheet_age(assignment)
        trust = trust_in(rows, saved, seen)
        gradebook.save_receipts(assignment, after := worksheet.exported(before, rows, trust))
        gradebook.save_sheet_age(assignment, seen_after(rows, saved, seen, trust))
        granted = worksheet.extensions(rows, at_least=gradebook.extensions(assignment))
        gradebook.save_extensions(assignment, granted)
    extended = defaultdict(list)
    for student, receipt in after.items():
        if receipt.extension != before[student].extension:
            extended[receipt.extension].append(student)
    notes = [_EXTENDED.format(", ".join(students), until) for until, students in extended.items()]
    idle = worksheet.without_work(rows)
    if gone := [student for student, x in after.items() if x.key in idle and not x.is_draft]:
        notes.append(
            f"This worksheet shows no work from {', '.join(gone)}, though theirs was collected and "
            "counts. If the worksheet is new, the work was removed: download it all, and collect."
        )
    return notes


def disagreements(
    everyone: list[Standing], receipts: Mapping[str, Receipt], settings: Settings, assignment: str
) -> list[str]:
    """Whose penalty would be another by the dates that do not count."""
    if not settings.charges_lateness(assignment):
        return []
    grace, extensions = settings.late.grace_minutes, settings.terms(assignment).extensions
    names = defaultdict(list)
    for x in everyone:
        late, own = x.lateness, extensions.get(x.person.id)
        if x.status == "excused" or late.days is None or not late.handed_in:
            continue
        is_extended = x.folder in receipts and receipts[x.folder].extension
        if late.by_moodle is not None:
            names[_MORE_HERE if late.by_moodle < late.days else _MORE_THERE].append(x.student)
        elif own and is_extended and days_late(late.handed_in, own, grace) > late.days:
            names[_OVERRULED].append(x.student)
    return [note.format(", ".join(students)) for note, students in names.items()]
