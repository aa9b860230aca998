"""What is wrong with a homework's cells, in words that let a student find the place."""

import contextlib
import re
from collections.abc import Iterator

from nbformat import NotebookNode

from lmcourse.grading.notebook.cells import (
    grade_id,
    is_locked,
    is_solution,
    is_test,
    lines,
    role,
    stamp,
)
from lmcourse.grading.notebook.login_cell import seed_of
from lmcourse.grading.notebook.stripping import checksum
from lmcourse.grading.repair import repair
from lmcourse.grading.repair.outline import outline
from lmcourse.study.running import headings

_KINDS = {"code": "Code", "markdown": "Markdown", "raw": "Raw"}  # as JupyterLab's toolbar has them


def damage(notebook: NotebookNode, original: NotebookNode | None) -> list[str]:
    """Each thing that mending would put right. Without the original, only some can be seen."""
    found = _against(notebook, original) if original else _by_itself(notebook)
    return list(dict.fromkeys(found))


def places(notebook: NotebookNode) -> list[str]:
    """What to call each cell. Jupyter shows neither a cell's name nor its number."""

    def place(cell: NotebookNode, heading: str, check: str) -> str:
        under = f" under “{heading}”" if heading else ""
        if cell.cell_type == "code" and seed_of(NotebookNode(cells=[cell])) is not None:
            return "The cell for your login"
        if is_solution(cell) and role(cell).get("grade"):
            return f"The cell for your written answer{under}"
        if is_solution(cell) or is_test(cell):
            noun = "cell for your answer to" if is_solution(cell) else "check of"
            return f"The {noun} `{check}`{under}"
        first = re.sub(r"^#+ ", "", next(iter(lines(cell.source)), ""))
        return f"The cell that begins “{first[:50]}”"

    cells = notebook.cells
    checks = [next(filter(is_test, cells[i:]), cell) for i, cell in enumerate(cells)]
    return list(map(place, cells, headings(notebook), map(grade_id, checks)))


def named_in(messages: list[str], original: NotebookNode) -> list[bool]:
    """For each cell of the original, whether any of the grader's messages is about it."""
    return [any(slot.label in text for text in messages) for slot in outline(original)]


def is_as_given(cell: NotebookNode) -> bool:
    """Whether a cell still fits the checksum that it was released with."""
    with contextlib.suppress(TypeError, ValueError):  # its points are not a number
        return bool(role(cell).get("checksum") == checksum(cell))
    return False


def _against(notebook: NotebookNode, original: NotebookNode) -> Iterator[str]:
    if seed_of(notebook) not in (None, seed_of(original)):
        yield "The course's number, in the cell for your login, was changed."
    # Another kernel's name is no damage.
    repairs = repair(NotebookNode(notebook, metadata={}), original).repairs
    is_named = named_in(repairs, original)
    for given, place, is_repaired in zip(original.cells, places(original), is_named, strict=True):
        if is_repaired:
            yield f"{place} {_fault(given, notebook, repairs)}."
    if repairs and not any(is_named):
        yield "Some cells have lost the hidden labels by which the grader finds your answers."


def _fault(given: NotebookNode, notebook: NotebookNode, repairs: list[str]) -> str:
    name = grade_id(given)
    found = [
        x for x in notebook.cells if (grade_id(x) == name if name else x.id == given.get("id"))
    ]
    if not found:
        return "is missing, or was replaced by a cell of your own" if name else "is missing"
    if len(found) > 1:
        return f"is there {len(found)} times"
    if found[0].cell_type != given.cell_type:
        return _retyped(given.cell_type, found[0].cell_type)
    if is_locked(given) and lines(found[0].source) != lines(given.source):
        return "was edited"
    about_it = [text for text in repairs if repr(name) in text]
    if any(text.startswith(("Found", "Copied the")) for text in about_it):
        return "does not hold your answer, which seems to be in another cell"
    if any(text.endswith("back to its place.") for text in about_it):
        return "was moved"
    return "is not as it was handed out"


def _by_itself(notebook: NotebookNode) -> Iterator[str]:
    names = [grade_id(cell) for cell in notebook.cells]
    released = stamp(notebook).get("cells")
    for name in released if isinstance(released, list) else []:
        if name not in names:
            yield f"A cell that came with the notebook is missing. Its name is {name!r}."
    for cell, place in zip(notebook.cells, places(notebook), strict=True):
        kind = role(cell).get("cell_type", cell.cell_type)
        if grade_id(cell) and (count := names.count(grade_id(cell))) > 1:
            yield f"{place} is there {count} times."
        elif role(cell).get("grade") and not isinstance(role(cell).get("points"), int | float):
            yield f"{place} has lost its points."
        elif kind != cell.cell_type:
            yield f"{place} {_retyped(kind, cell.cell_type)}."
        elif is_locked(cell) and "checksum" in role(cell) and not is_as_given(cell):
            yield f"{place} was edited."


def _retyped(before: object, now: str) -> str:
    return f"was changed from {_KINDS.get(str(before), before)} to {_KINDS[now]}"
