"""Routes for terms of four lengths. No lecture comes before one that it needs."""

from typing import Any

from lmcourse.classroom.course import CourseError

_FIRST = [1, 2, "Read lecture 1 before the first class"]
_MIDTERM, _FINAL = ["Review and midterm exam"], ["Review and final exam"]

ROUTES: dict[int, list[list[Any]]] = {
    10: [_FIRST, [3], [4], [5], [6], [7], [8], [9], [10], _FINAL],
    12: [[1], [2], [3], [4], [5], [6], _MIDTERM, [7], [8], [9], [10], _FINAL],
    14: [_FIRST, [3], [4], [5], [6], _MIDTERM, [7], [8], [9], [10], [11], [12], [15], _FINAL],
    16: [
        _FIRST,
        [3],
        [4],
        [5],
        [6],
        [7],
        [8],
        _MIDTERM,
        *([x] for x in range(9, 15)),
        [16],
        _FINAL,
    ],
}
_MOST_FOR_HOMEWORK = 3  # lectures. What rests on more is a project, and needs weeks.
_PROJECT_WEEKS = 3


def route(weeks: int) -> list[list[Any]]:
    if weeks not in ROUTES:
        raise CourseError(
            f"There are routes of {', '.join(map(str, ROUTES))} weeks. Take the nearest, and then "
            "edit its calendar in course.toml."
        )
    return ROUTES[weeks]


def dates(weeks: list[list[Any]], needs: set[int]) -> dict[str, str] | None:
    """An assignment opens in the week of its last lecture, and is due at the end of the next."""
    week_of = {entry: number for number, week in enumerate(weeks, 1) for entry in week}
    if not needs or not needs <= week_of.keys():
        return None
    last = max(week_of[number] for number in needs)
    opens = last - _PROJECT_WEEKS if len(needs) > _MOST_FOR_HOMEWORK else last
    return {"opens": f"week {opens} Monday 00:00", "due": f"week {last + 1} Friday 23:59"}
