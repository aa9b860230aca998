"""The questions of an assignment or an exam, and what they are about."""

import contextlib
import json
from collections.abc import Mapping

from lmcourse.classroom.course import Course
from lmcourse.grading.notebook.sections import MarkedCell, questions

RECORD = "built.json"


def questions_of(course: Course, name: str, entered: Mapping[str, float]) -> dict[str, MarkedCell]:
    """By "notebook/cell". `entered` has the points of marks that were given elsewhere."""
    if entered:
        return {f"{name}/{x.name}": x for x in _exam_questions(course, name, entered)}
    return {
        f"{file.removesuffix('.ipynb')}/{question.name}": question
        for file, source in course.notebooks("source", name).items()
        for question in questions(source)
    }


def _exam_questions(course: Course, name: str, points: Mapping[str, float]) -> list[MarkedCell]:
    """Marks for an exam that was set in another way have a name, but no title or lecture."""
    with contextlib.suppress(FileNotFoundError, ValueError, TypeError, KeyError):
        record = json.loads((course.root / "exams" / name / RECORD).read_bytes())
        if record["points"] == points:
            return [
                MarkedCell(x, f"{x}: {kind['title']}", points[x], True, (kind["lecture"],))
                for x, kind in zip(record["points"], record["kinds"], strict=True)
            ]
    return [MarkedCell(x, x, worth, True, ()) for x, worth in points.items()]
