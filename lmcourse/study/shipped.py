"""The homework that is installed, and whether a learner's notebook is a copy of one."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode, from_dict

from lmcourse import materials
from lmcourse.grading.notebook.cells import role, stamp
from lmcourse.grading.notebook.login_cell import seed_of
from lmcourse.grading.notebook.stripping import students_version


@dataclass(frozen=True)
class Homework:
    """One installed notebook. In a class kit it has no source."""

    path: Path
    blank: NotebookNode
    source: NotebookNode | None


def load(path: Path) -> Homework:
    """An installed homework notebook. A blank that we make from a source is stamped as ours."""
    notebook = read_installed(path)
    if not materials.has_solutions():
        return Homework(path, notebook, None)
    blank = students_version(notebook)
    blank.metadata.lmcourse = {"self_study": edition(blank)}
    return Homework(path, blank, notebook)


def keys_for(notebook: NotebookNode) -> Homework | None:
    """The installed source that this notebook is a copy of, if that is certain.

    The name proves nothing, nor does the text: an instructor may have changed only a hidden key.
    So a source's keys serve only a copy that bears our stamp.
    """
    stamped = stamp(notebook).get("self_study")
    if not (stamped and materials.has_solutions()) or seed_of(notebook):
        return None
    for path in sorted(materials.homework().glob("*/*.ipynb")):
        homework = load(path)
        if stamped == edition(homework.blank) and has_no_other_cells(notebook, homework.blank):
            return homework
    return None


def has_no_other_cells(notebook: NotebookNode, blank: NotebookNode) -> bool:
    """Whether every released cell in a notebook came from this blank, by nbgrader's checksums."""
    return _checksums(notebook) <= _checksums(blank)


def edition(notebook: NotebookNode) -> str:
    """A digest of what a notebook says and awards. Outputs that were redrawn do not change it."""
    cells = [[cell.source, role(cell).get("points")] for cell in notebook.cells]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def read_installed(path: Path) -> NotebookNode:
    """One of our own notebooks. nbformat would validate it, which is slow."""
    notebook: NotebookNode = from_dict(json.loads(path.read_bytes()))
    for cell in notebook.cells:
        cell.source = "".join(cell.source)
    return notebook


def _checksums(notebook: NotebookNode) -> set[str]:
    return {str(role(cell)["checksum"]) for cell in notebook.cells if "checksum" in role(cell)}
