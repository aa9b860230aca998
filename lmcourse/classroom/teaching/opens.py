"""Whether an assignment may go out. The kit, the site and the exchange all ask here."""

import datetime

from lmcourse import materials
from lmcourse.classroom.calendar import InWeek, spelt
from lmcourse.classroom.course import Course
from lmcourse.classroom.settings import FILE, read_settings
from lmcourse.classroom.teaching.identity import read_identity


def why_kept_back(course: Course, assignment: str) -> str:
    """Why students may not have this assignment today, as a clause, or "" if they may."""
    opens = read_settings(course).terms(assignment).opens
    if isinstance(opens, InWeek):
        return f"it opens in week {opens.week}, and {FILE} has no calendar.start to date that"
    if opens and opens > datetime.datetime.now(datetime.UTC):
        return f"it opens on {spelt(opens)}"
    if not course.is_released(assignment):
        return "it is not released"
    if opens or _is_shipped(assignment) or assignment in read_identity(course).already_out:
        return ""
    return f"it is your own, and has no `opens` under [assignments.{assignment}] in {FILE}"


def _is_shipped(assignment: str) -> bool:
    return assignment in [path.name for path in materials.homework().iterdir()]
