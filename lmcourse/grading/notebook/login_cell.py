"""The line of a homework that holds the student's login and the course's seed."""

import re

from nbformat import NotebookNode

SELF_STUDY = 0  # the seed that the assignments ship with

_LINE = re.compile(
    r"^this_student\s*=\s*Student\(\s*(?:login\s*=\s*)?(?P<login>[^\n]*?),"
    r"\s*(?:course\s*=\s*)?(?P<seed>\d{1,15})\s*,?\s*\)",
    re.MULTILINE,
)


def seed_of(notebook: NotebookNode) -> int | None:
    """The course seed that the notebook states, or None if it has no login cell."""
    found = (_LINE.search(cell.source) for cell in notebook.cells if cell.cell_type == "code")
    return next((int(line["seed"]) for line in found if line), None)


def logins_in(notebook: NotebookNode) -> list[str]:
    """Each login that the notebook states, as it is typed."""
    code = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    typed = (line["login"].strip("\"' ") for text in code for line in _LINE.finditer(text))
    return list(dict.fromkeys(filter(None, typed)))


def set_seed(notebook: NotebookNode, seed: int) -> None:
    """Write this seed in the login cell, if there is one."""
    _write(notebook, "seed", str(seed))


def set_login(notebook: NotebookNode, login: str) -> None:
    """Type this login in the login cell, if there is one."""
    _write(notebook, "login", repr(login))


def _write(notebook: NotebookNode, field: str, text: str) -> None:
    for cell in notebook.cells:
        if cell.cell_type == "code" and (line := _LINE.search(cell.source)):
            cell.source = cell.source[: line.start(field)] + text + cell.source[line.end(field) :]
