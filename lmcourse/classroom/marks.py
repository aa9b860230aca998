"""What the gradebook holds for a student, keeping "not marked" apart from zero."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Marks:
    """Points earned, out of those marked so far; `waiting` more are still to be marked."""

    earned: float
    out_of: float
    waiting: float
