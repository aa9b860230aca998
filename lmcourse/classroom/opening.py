"""Opening a course for a command: a lost gradebook is named, and an old one is upgraded."""

from collections.abc import Callable

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import NeedsUpgrade, bring_up_to_date

_FROM_A_BACKUP = (
    "This gradebook is from before the last work on {}, as a backup would be. Its marks and its "
    "roster count. What has since been collected or sent out is not undone, and is recorded again."
)


def opened(course: Course, tell: Callable[[str], object] = print) -> Course:
    try:
        behind = bring_up_to_date(course)
    except NeedsUpgrade:
        from lmcourse.classroom.upgrade import upgrade  # which loads the whole library

        for line in upgrade(course):
            tell(line)
        behind = bring_up_to_date(course)
    if behind:
        tell(_FROM_A_BACKUP.format(", ".join(behind)))
    return course
