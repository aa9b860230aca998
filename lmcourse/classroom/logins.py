"""Whether each student worked on their own data. A doubt here never changes a mark."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nbformat import NotebookNode

from lmcourse.classroom.course import Course
from lmcourse.exercises.students import Student
from lmcourse.grading.login_cell import seed_of

_MOST_NAMED = 5


def known_logins(course: Course, students: Iterable[str]) -> dict[str, list[str]]:
    """What each of these students may rightly type as their login."""
    return {student: [student] for student in students}


def login_doubts(
    course: Course, releases: Iterable[NotebookNode], used: Mapping[str, Sequence[Student]]
) -> dict[str, list[str]]:
    """For each student, what is odd about the logins and seeds that they were marked on."""
    seeds = {seed_of(release) for release in releases} - {None}
    known = known_logins(course, used)
    users = defaultdict(set)
    for student, logins in used.items():
        for login in logins:
            users[login.name].add(student)

    doubts = {}
    for student, logins in used.items():
        own, found = {Student(login, 0).name for login in known[student]}, []
        for login in logins:
            if not login.name:
                found.append("The login is blank, so the data are not this student's own.")
            elif login.name not in own:
                found.append(f"The login {login.name!r:.60} is not known as this student's.")
            if login.name and (others := sorted(users[login.name] - {student})):
                found.append(f"The login {login.name!r:.60} was also used by {_some(others)}.")
            if seeds and login.course not in seeds:
                found.append(f"The course seed is {login.course}, which is not the released one.")
        doubts[student] = list(dict.fromkeys(found))
    return doubts


def _some(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
