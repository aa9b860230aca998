"""The students' version of a shipped assignment, as nbgrader's default settings would write it.

A learner's commands need it, and cannot wait seconds for nbgrader to load. The tests hold the two
to the same result on every assignment.
"""

import copy
import hashlib
import re

from nbformat import NotebookNode

from lmcourse.grading.notebook.cells import grade_id, is_locked, is_marked, is_solution, role
from lmcourse.grading.notebook.points import restate, worth

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"


def students_version(source: NotebookNode) -> NotebookNode:
    """A copy with no solution, hidden test, mark scheme or output."""
    notebook = copy.deepcopy(source)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if is_solution(cell):
            stub = CODE_STUB if cell.cell_type == "code" else TEXT_STUB
            has_region = "BEGIN SOLUTION" in cell.source
            cell.source = _replace(cell.source, "SOLUTION", stub) if has_region else stub
        cell.source = visible_part(cell.source)
        if is_locked(cell):
            cell.metadata.editable = False
        if is_locked(cell) or is_solution(cell):
            cell.metadata.deletable = False
            role(cell).update(checksum="", cell_type=cell.cell_type)
    settle_points(notebook)
    return notebook


def visible_part(text: str) -> str:
    return _replace(_replace(text, "HIDDEN TESTS"), "MARK SCHEME")


def settle_points(notebook: NotebookNode) -> None:
    """Make a students' version say what each question counts for, and renew its checksums."""
    restate(notebook)
    for cell in notebook.cells:
        if is_marked(cell) and not worth(cell):
            role(cell)["points"] = 0
        if "checksum" in role(cell):
            role(cell)["checksum"] = checksum(cell)


def checksum(cell: NotebookNode) -> str:
    """What nbgrader stores in a released cell, to know later whether it was changed."""
    is_graded = bool(role(cell).get("grade"))
    parts = [cell.source, cell.cell_type, is_graded, is_solution(cell), is_locked(cell)]
    parts += [grade_id(cell), float(role(cell).get("points", 0)) if is_graded else ""]
    return hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()


def without_markers(answer: str) -> str:
    """An answer cell of the source, as a student might have written it."""
    return re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", answer).rstrip("\n")


def _replace(text: str, region: str, stub: str = "") -> str:
    kept, is_inside = [], False
    for line in text.split("\n"):
        if f"BEGIN {region}" in line:
            is_inside = True
            indent = line.removesuffix(line.lstrip())
            kept += [indent + row for row in stub.splitlines()]
        elif f"END {region}" in line:
            is_inside = False
        elif not is_inside:
            kept.append(line)
    return "\n".join(kept)
