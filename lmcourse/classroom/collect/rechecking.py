"""A download that has everyone's work takes the place of a logbook that was lost."""

from collections.abc import Collection, Mapping

from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import unchecked
from lmcourse.files import digest_of_folder
from lmcourse.terminal import shown

_MAYBE_SWAPPED = (
    "A backup may have undone a correction of Brightspace's links. Give the right links to "
    "`lmcourse roster` again, and then collect again."
)
_COPY = (
    "The same work is now in another folder too, since a backup has undone part of the roster. "
    "Move {} out of submitted/, run `lmcourse roster FILE.csv`, and collect again."
)
_LACKING = (
    "Their work in submitted/ is not in this download. Check that it is theirs, and its time. When "
    "you have checked everyone who is named so, delete {}."
)


def recheck(
    course: Course,
    assignment: str,
    changes: Mapping[str, str],
    offered: Collection[str],
    swapped: Collection[str],
) -> dict[str, str]:
    """End the hold, or return what keeps it, by folder. `offered` are the download's digests."""
    sign, doubts = unchecked.sign(course, assignment), dict.fromkeys(swapped, _MAYBE_SWAPPED)
    for student in course.students(assignment):
        if changes.get(student, "older") == "older":
            folder = course.folder("submitted", assignment, student)
            is_copy = student not in changes and digest_of_folder(folder) in offered
            doubt, place = (_COPY, folder) if is_copy else (_LACKING, sign)
            doubts[student] = doubt.format(shown(place))
    if not doubts:
        sign.unlink(missing_ok=True)
    return {student: f"All scores are still held. {doubt}" for student, doubt in doubts.items()}
