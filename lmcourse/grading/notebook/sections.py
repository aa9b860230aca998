"""The questions of a notebook, named as its own headings name them."""

import re
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.grading.notebook.cells import (
    grade_id,
    is_solution,
    is_task,
    is_test,
    is_written,
    role,
)

_HEADING = re.compile(r"^#{1,6} +(?!How this is marked)(.+)", re.MULTILINE)  # that is no question
_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
_POINTS = re.compile(r"\s*\([\d.]+ (points?|marks?)\)")
_PART = re.compile(r"^\*\*(\(\w{1,4}\))", re.MULTILINE)
_LECTURE_TAG = re.compile(r"lecture-(\d+)")


@dataclass(frozen=True)
class MarkedCell:
    """A cell that carries points."""

    name: str  # its grade id
    title: str
    points: float
    is_manual: bool
    lectures: tuple[int, ...]


def heading(cell: NotebookNode) -> str:
    """The last heading in a cell of the question's text, or ""."""
    is_text = cell.cell_type == "markdown" and not is_solution(cell)
    found = _HEADING.findall(_FENCED.sub("", cell.source)) if is_text else []
    return _POINTS.sub("", found[-1]).strip() if found else ""


def questions(notebook: NotebookNode) -> list[MarkedCell]:
    """Each question, with the lectures that it is tagged with or else that the first cell names."""
    general = tuple(materials.goes_with(notebook.cells[0].source)) if notebook.cells else ()
    found: list[MarkedCell] = []
    title, part, lectures = "", "", general
    for cell in notebook.cells:
        if heading(cell):
            title, part, lectures = heading(cell), "", general
        if cell.cell_type == "markdown" and not is_solution(cell):
            part = (_PART.findall(cell.source) or [part])[-1]
        tags = map(_LECTURE_TAG.fullmatch, cell.metadata.get("tags", []))
        lectures = tuple(int(tag[1]) for tag in tags if tag) or lectures
        if is_test(cell) or is_written(cell) or is_task(cell):
            name, points = grade_id(cell), float(role(cell).get("points", 0))
            label = f"{title} {part}".strip() or f"Question {len(found) + 1}"
            found.append(MarkedCell(name, label, points, not is_test(cell), lectures))
    titles = [question.title for question in found]
    for at, title in enumerate(titles):
        if titles.count(title) > 1:
            found[at] = replace(found[at], title=f"{title}, part {titles[: at + 1].count(title)}")
    return found
