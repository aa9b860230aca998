"""Gradescope's results.json: what a student sees at once, and what waits until publication."""

import json
from dataclasses import dataclass
from typing import Any

from nbformat import from_dict

from lmcourse.classroom.grade.paper import Paper
from lmcourse.classroom.grade.submission import GradedWork
from lmcourse.exercises.verdicts import Verdict
from lmcourse.grading import scores
from lmcourse.grading.notebook.cells import grade_id, is_test, lines

Entry = dict[str, Any]

_NOW, _LATER, _STAFF = "visible", "after_published", "hidden"
_MOST_CHARACTERS = 10_000
_HURRIED = (
    "The autograder ran short of time, and stopped some code early. This mark may be too low: "
    "ask your instructor to grade the notebook again with more time."
)


@dataclass(frozen=True)
class Scored:
    """A cell that is worth points, and is not dropped."""

    name: str
    place: str  # as in `GradedWork.scores`
    points: float
    is_test: bool
    has_visible_part: bool


def items(paper: Paper) -> list[Scored]:
    found = []
    for file, release in paper.releases.items():
        points, stem = paper.keys[file].points, file.removesuffix(".ipynb")
        for cell in (cell for cell in release.cells if grade_id(cell) in points):
            name, place = grade_id(cell), f"{stem}/{grade_id(cell)}"
            has_code = any(not line.startswith("#") for line in lines(cell.source))
            shown = place if len(paper.releases) > 1 else name
            if place not in paper.dropped:
                found.append(Scored(shown, place, points[name], is_test(cell), has_code))
    return found


def document(entries: list[Entry]) -> Entry:
    """There is no total: Gradescope adds one up, and withholds it while any entry is withheld."""
    return {
        "visibility": _LATER,
        "stdout_visibility": _STAFF,
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": entries,
    }


def failed(cause: str) -> Entry:
    text = (
        f"The autograder failed, so your work is not graded. This 0 is not a mark. {cause}\n"
        "Tell your instructor."
    )
    return document([_entry("Not graded: the autograder failed", text, _NOW, False)])


def unreadable(cause: str) -> Entry:
    text = f"{_to_student(cause)}\nNothing was graded. This 0 is not a mark."
    return document([_entry("Not graded: your file could not be read", text, _NOW, False)])


def visible(paper: Paper, result: GradedWork, was_hurried: bool) -> list[Entry]:
    """What a student sees at once. `result` must be from a run with no hidden test."""
    if result.failure:
        text = f"Your notebook was found, but could not be run. {_to_student(result.failure)}"
        return [_entry("The visible checks did not run", text, _NOW, False)]
    notes = [*result.repairs, *result.remarks]
    if was_hurried:
        notes.append("Time ran short, so some code was stopped early. Mend what is slow or hangs.")
    if any(not login.name for login in result.logins):
        notes.append("Your login is blank. Type it in the notebook, rerun it and submit again.")
    text = "Your notebook was read. Marks are shown when your instructor publishes them."
    entries = [_entry("Your file", _to_student(text, *notes), _NOW, True)]
    verdicts, written = _verdicts(result), []
    for item in items(paper):
        if not item.is_test:
            blank = ": still blank" if item.place in result.blanks else ""
            written.append(f"{item.name} (out of {item.points:g}){blank}")
        elif item.has_visible_part:
            verdict = verdicts.get(item.place)
            text = _message(verdict, "This passes. Its mark may depend on hidden checks too.")
            is_right = verdict is not None and verdict.status == "right"
            entries.append(_entry(f"Visible check: {item.name}", text, _NOW, is_right))
    if written:
        text = "\n".join(
            ["A person marks these. They are not in the autograder's score.", *written]
        )
        entries.append(_entry("Written answers", text, _NOW, None))
    return entries


def withheld(paper: Paper, result: GradedWork, was_hurried: bool) -> list[Entry]:
    """Each question's mark and message."""
    entries, verdicts = [], _verdicts(result)
    for item in (item for item in items(paper) if item.is_test):
        score, name = result.scores.get(item.place) or 0, item.name
        verdict = verdicts.get(item.place)
        text, is_right = _message(verdict, "Right."), bool(verdict and verdict.status == "right")
        if result.failure:
            name = f"Not graded: {name}"
            text = f"This 0 is not a mark: tell your instructor. {result.failure}"
        elif was_hurried and not is_right:
            name, text = f"Short of time: {name}", f"{text}\n{_HURRIED}"
        elif item.place in result.doubted and not is_right:
            text += "\nThe autograder is unsure of this mark. Ask your instructor to look at it."
        if result.marked_on:
            text += f"\nYour work was marked on {result.marked_on}."
        entries.append(_entry(name, text, _LATER, is_right, score, item.points))
    return entries


def for_staff(result: GradedWork, was_hurried: bool, notes: list[str]) -> str:
    """What to print, which only staff see. As a hidden entry, it would hide the total for good."""
    doubts = [*result.remarks, *notes, *([_HURRIED] if was_hurried else [])]
    return _plain("\n- ".join(["Needs attention:", *doubts])) if doubts else ""


def _verdicts(result: GradedWork) -> dict[str, Verdict]:
    return {
        f"{name.removesuffix('.ipynb')}/{grade_id(cell)}": scores.verdict(cell)
        for name, text in result.notebooks.items()
        for cell in filter(is_test, from_dict(json.loads(text)).cells)
    }


def _message(verdict: Verdict | None, if_right: str) -> str:
    if verdict is None:
        return "Its notebook was not handed in."
    return if_right if verdict.status == "right" else verdict.message or "Not answered."


def _to_student(*notes: str) -> str:
    """The grader words its remedies for an instructor."""
    return "\n".join(notes).replace("Ask for ", "Submit ").replace("the student meant", "you meant")


def _plain(text: str) -> str:
    return "".join(x if x.isprintable() or x == "\n" else " " for x in text[:_MOST_CHARACTERS])


def _entry(
    name: str, text: str, visibility: str, passed: bool | None, score: float = 0, most: float = 0
) -> Entry:
    entry = {"name": name, "score": score, "max_score": most, "output": _plain(text)}
    status = {} if passed is None else {"status": "passed" if passed else "failed"}
    return entry | status | {"visibility": visibility}
