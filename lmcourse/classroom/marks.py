"""What the gradebook holds for a student, keeping "not marked" apart from zero."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Marks:
    """Points earned, out of those marked so far; `waiting` more are still to be marked."""

    earned: float
    out_of: float
    waiting: float


def score(grade: Any) -> float | None:
    """The points for one cell, or None if it is not marked: nbgrader would call that 0."""
    if grade.manual_score is None and grade.auto_score is None:
        return None
    return float(grade.score)


def total(notebooks: list[Any]) -> Marks:
    """The marks on some of the gradebook's submitted notebooks, less any penalty for lateness."""
    grades = [grade for notebook in notebooks for grade in notebook.grades]
    penalty = sum(notebook.late_submission_penalty or 0 for notebook in notebooks)
    return Marks(
        earned=sum(score(grade) or 0 for grade in grades) - penalty,
        out_of=sum(grade.max_score for grade in grades if score(grade) is not None),
        waiting=sum(grade.max_score for grade in grades if score(grade) is None),
    )
