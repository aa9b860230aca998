"""Who is falling behind, and on which lectures."""

from collections import defaultdict
from dataclasses import dataclass

from lmcourse.classroom.course import Course
from lmcourse.classroom.results.asked import questions_of
from lmcourse.classroom.term.grades import Grade, Term

Lectures = dict[tuple[str, str], tuple[int, ...]]  # by assignment, and the question's place in it


@dataclass(frozen=True)
class Progress:
    """One student's. `signs` is empty unless they are falling behind."""

    grade: Grade
    signs: list[str]
    lectures: dict[int, float]  # the percentage earned on each one's questions
    missed: list[int]  # the lectures of the work that is missing


def progress(course: Course, term: Term, below: float) -> list[Progress]:
    """Everyone's, with the lowest grade so far first."""
    lectures = {
        (name, place): x.lectures
        for name in term.points
        for place, x in questions_of(course, name, term.settings.terms(name).entered_points).items()
    }
    dated = sorted((due, x) for x in term.points if (due := term.settings.terms(x).due))
    found = [_progress(x, lectures, [name for _, name in dated], below) for x in term.grades]
    return sorted(found, key=lambda x: x.grade.total.percent or 0)


def _progress(grade: Grade, lectures: Lectures, in_order: list[str], below: float) -> Progress:
    earned, possible = defaultdict[int, float](float), defaultdict[int, float](float)
    for (name, place), numbers in lectures.items():
        standing = grade.standings[name]
        mark = None if standing.status == "excused" else standing.marks.get(place)
        for number in numbers if mark is not None else []:
            earned[number] += mark or 0
            possible[number] += standing.points[place]
    shares = {x: round(100 * earned[x] / possible[x], 6) for x in sorted(possible) if possible[x]}
    missed = {x for (name, _), numbers in lectures.items() if name in grade.zeros for x in numbers}

    signs = []
    if grade.total.percent is not None and grade.total.percent < below:
        signs.append(f"The grade so far is below {below:g}%.")
    # A dropped score would hide a student who has only just stopped.
    begun = [x for x in in_order if x in grade.zeros or grade.standings[x].status != "missing"]
    last = grade.standings[begun[-1]] if begun else None
    if grade.zeros and (signs or len(grade.zeros) > 1 or begun[-1] in grade.zeros):
        signs.append(f"Missing: {', '.join(grade.zeros)}.")
    if last and last.score is not None and 100 * last.score < below * last.out_of:
        signs.append(f"The latest score, on {begun[-1]}, is {last.score:g} out of {last.out_of:g}.")
    return Progress(grade, signs, shares, sorted(missed))
