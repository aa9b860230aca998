"""What checking a homework and checking a lecture have in common."""

import itertools
import re
from pathlib import Path

from nbformat import NotebookNode

from lmcourse.grading.notebook.cells import grade_id, is_solution, lines
from lmcourse.grading.session import STOPPED

_HEADING = re.compile(r"^#{2,6} +(.+)", re.MULTILINE)


def enter(folder: Path) -> str:
    """Code that moves to the notebook's folder, so that it finds its files as in Jupyter."""
    return f"__import__('os').chdir({str(folder.resolve())!r})"


def label(cell: NotebookNode) -> str:
    """A cell, in words that let a learner find it. Jupyter shows no cell's name."""
    first = next(iter(lines(cell.source)), grade_id(cell))
    return f"The cell that begins `{first[:60]}`"


def headings(notebook: NotebookNode) -> list[str]:
    """The heading that each cell stands under, or "" above the first."""

    def under(heading: str, cell: NotebookNode) -> str:
        is_prose = cell.cell_type == "markdown" and not is_solution(cell)
        return [heading, *_HEADING.findall(cell.source if is_prose else "")][-1]

    return list(itertools.accumulate(notebook.cells, under, initial=""))[1:]


def describe_error(error: NotebookNode) -> str:
    if error.ename == STOPPED:
        return str(error.evalue)
    return f"{error.ename}: {error.evalue[:300]}".removesuffix(": ")
