"""Rebuild a submitted notebook against the release, so that every answer meets its tests."""

from dataclasses import dataclass

from nbformat import NotebookNode, from_dict

from lmcourse.grading.cells import grade_id
from lmcourse.grading.outline import outline
from lmcourse.grading.schema import make_cell, tidy


@dataclass(frozen=True)
class Repaired:
    """The notebook to grade, each change made to it, and what a person must look at."""

    notebook: NotebookNode
    repairs: list[str]
    doubts: list[str]


def repair(submitted: NotebookNode, release: NotebookNode) -> Repaired:
    """The submission with every nbgrader cell of the release. Neither argument is changed."""
    slots, notebook = outline(release), tidy(submitted)
    given = {grade_id(cell): cell for cell in notebook.cells}
    doubts, rebuilt = [], []
    for slot in slots:
        cell = given.get(slot.grade_id, slot.cell) if slot.is_solution else slot.cell
        if slot.is_solution and cell is slot.cell:
            doubts.append(f"Could not find {slot.label}.")
        name, attachments = f"cell-{slot.index}", cell.get("attachments")
        rebuilt.append(make_cell(slot.kind, cell.source, slot.cell.metadata, attachments, name))
    if len(notebook.cells) > len(slots):
        doubts.append("The student's own cells were left out.")
    notebook.update(cells=rebuilt, metadata=from_dict(release.metadata))
    return Repaired(notebook, [], doubts)
