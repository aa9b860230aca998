"""Opening a course for a command: a lost gradebook is named, and an old one is upgraded."""

import os
from collections.abc import Callable

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import (
    NeedsUpgrade,
    bring_up_to_date,
    logbook,
    open_gradebook,
    unchecked,
)
from lmcourse.classroom.gradebook.backups import back_up, newest_backup

_FROM_A_BACKUP = (
    "This gradebook is older than the last work on {}, as a backup is. Its marks and its roster "
    "now count, so any later changes to them are undone. Work that was collected since is kept, "
    "with its times and extensions."
)
_FROM_ELSEWHERE = (
    "This gradebook seems to come from another copy of the course. Changes made there to "
    "course.toml, to source/ or to notebooks in submitted/ did not come with it. Copy those here "
    "before you go on, or the scores that depend on them will go back."
)
_WENT_BACK = (
    "backups/{} is later than this gradebook. If you did not mean to go back, copy it to "
    "gradebook.db."
)
_UNCHECKED = (
    "logbook/ has lost what it knew of {}, so lmcourse cannot tell whether this gradebook is a "
    "backup. If you moved that folder, delete the new one and put it back. Otherwise download "
    "and collect the work again, and export any entered marks again. Or, if you are sure that the "
    "gradebook is the latest one, delete the files logbook/*.unchecked."
)


def opened(course: Course, tell: Callable[[str], object] = print) -> Course:
    try:
        behind = bring_up_to_date(course)
    except NeedsUpgrade:
        from lmcourse.classroom.upgrade import upgrade  # which loads the whole library

        for line in upgrade(course):
            tell(line)
        behind = bring_up_to_date(course)
    with open_gradebook(course) as gradebook:
        is_ahead, newest = logbook.is_ahead(course, gradebook), newest_backup(course)
        is_ahead = is_ahead or (not behind and logbook.has_moved_on(course, gradebook))
        later = logbook.later_in(newest, gradebook) if newest else set()
        lost = logbook.lost(course, gradebook) | logbook.gone_back(course, gradebook) | later
        in_doubt = unchecked.assignments(course, gradebook) | lost
    if behind:
        tell(_FROM_A_BACKUP.format(", ".join(behind)))
    if is_ahead and not lost:
        tell(_FROM_ELSEWHERE)
    if newest and later:
        tell(_WENT_BACK.format(newest.name))
    if in_doubt:
        tell(_UNCHECKED.format(", ".join(sorted(in_doubt))))
    if (behind or is_ahead or lost) and os.access(course.root, os.W_OK):
        with open_gradebook(course, writing=True):  # which renews the logbook
            unchecked.note(course, lost)
        back_up(course)  # or the newest backup would be of the gradebook that this one replaced
    return course
