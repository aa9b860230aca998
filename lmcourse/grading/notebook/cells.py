"""What a cell is for, by its nbgrader metadata. Importing nbgrader to ask would take seconds."""

from collections.abc import Mapping
from typing import Any

Cell = Mapping[str, Any]

NOT_PYTHON = (
    "This assignment is in {}, and lmcourse can run and confine only Python. "
    "Grade it with stock `nbgrader autograde`, in a container."
)


def other_language(notebook: Mapping[str, Any]) -> str:
    """The language of the notebook's code cells, unless that is Python."""
    kernel, about = (notebook["metadata"].get(x, {}) for x in ["kernelspec", "language_info"])
    language: str = kernel.get("language") or about.get("name") or "python"
    return "" if language.lower().startswith("python") else language


def stamp(notebook: Mapping[str, Any]) -> dict[str, Any]:
    """What `start` or `release` noted in the notebook's metadata."""
    found = notebook["metadata"].get("lmcourse")
    return found if isinstance(found, dict) else {}


def role(cell: Cell) -> dict[str, Any]:
    """The cell's nbgrader metadata, or {} if it has none or it is malformed."""
    metadata = cell.get("metadata")
    found = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return found if isinstance(found, dict) else {}


def grade_id(cell: Cell) -> str:
    """The cell's name in the gradebook, or "" if it has none."""
    name = role(cell).get("grade_id")
    return name if isinstance(name, str) else ""


def is_solution(cell: Cell) -> bool:
    """A cell for the student to fill in, however it is marked."""
    return bool(role(cell).get("solution"))


def is_answer(cell: Cell) -> bool:
    """Code for the student to fill in, which tests mark."""
    return is_solution(cell) and not role(cell).get("grade") and cell.get("cell_type") == "code"


def is_written(cell: Cell) -> bool:
    """Prose or code for the student to fill in, which a person marks."""
    return is_solution(cell) and bool(role(cell).get("grade"))


def is_test(cell: Cell) -> bool:
    """Code that awards marks."""
    is_graded = bool(role(cell).get("grade"))
    return is_graded and not is_solution(cell) and cell.get("cell_type") == "code"


def is_task(cell: Cell) -> bool:
    """A task that a person marks, and that has no answer cell."""
    return bool(role(cell).get("task"))


def is_marked(cell: Cell) -> bool:
    """A cell that carries points: a test, a written answer or a task."""
    return bool(role(cell).get("grade")) or is_task(cell)


def tags(cell: Cell) -> list[str]:
    found: list[str] = cell["metadata"].get("tags", [])
    return found


def is_locked(cell: Cell) -> bool:
    """A cell whose text is the instructor's. Every test is one."""
    return not is_solution(cell) and bool(role(cell).get("grade") or role(cell).get("locked"))


def lines(text: str) -> list[str]:
    """The lines that hold something, without the white space that editors change."""
    return [stripped for line in text.split("\n") if (stripped := line.strip())]
