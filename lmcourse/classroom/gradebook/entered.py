"""The table of marks that were given elsewhere."""

from collections import defaultdict
from collections.abc import Mapping

from lmcourse.classroom.gradebook.store import Gradebook

Entry = dict[str, tuple[float, float]]  # by question: the mark, and what it was given out of


def read_entered(gradebook: Gradebook, assignment: str) -> dict[str, Entry]:
    """By student."""
    found = defaultdict[str, Entry](dict)
    query = "SELECT student, question, mark, points FROM lmcourse_entered WHERE assignment = ?"
    for student, question, mark, points in gradebook._run(query, [assignment]):
        found[student][question] = mark, points
    return dict(found)


def assignments_entered(gradebook: Gradebook) -> set[str]:
    return {x for (x,) in gradebook._run("SELECT DISTINCT assignment FROM lmcourse_entered")}


def save_entered(gradebook: Gradebook, assignment: str, entries: Mapping[str, Entry]) -> None:
    """These take the place of all that was entered for the assignment."""
    gradebook._run("DELETE FROM lmcourse_entered WHERE assignment = ?", [assignment])
    for student, entry in entries.items():
        for question, (mark, points) in entry.items():
            row = [assignment, student, question, mark, points]
            gradebook._run("INSERT INTO lmcourse_entered VALUES (?, ?, ?, ?, ?)", row)
