"""What a kit for Colab changes in a notebook. None of it is damage, or the student's work."""

import re

from nbformat import NotebookNode

from lmcourse.files import digest
from lmcourse.grading.notebook.cells import is_solution, lines

AS_GIVEN = "lmcourse_as_given"  # in a homework's metadata: its cells, as they were handed out
LINK = re.compile(
    r"(?P<picture>!?)\[(?P<text>(?:\\.|[^\[\]\\]|\[[^\[\]]*\])*)\]"
    r"""\((?P<target>[^\s()]+)(?: +["'][^\n]*?["'])?\)"""
)
PICTURE = re.compile(r"""(?P<start><img\b[^<>]*?\bsrc=["'])(?P<target>[^"']+)""")
_FIRST_CELL = "colab-"


def first_cell_id(code: str) -> str:
    """The id of the cell that sets Colab up. It stops fitting if the student types in the cell."""
    return _FIRST_CELL + digest(lines(code))[:16]


def is_first_cell(cell: NotebookNode) -> bool:
    name: str = cell.id
    return name.startswith(_FIRST_CELL) and name == first_cell_id(cell.source)


def restore_links(cells: list[NotebookNode], release: NotebookNode) -> None:
    """Give back the release's text to each cell that differs from it only in its links."""
    given = [x for x in release.cells if x.cell_type == "markdown" and not is_solution(x)]
    texts = {x.source for x in given}
    linked = {_words(x.source): x.source for x in given if _has_links(x.source)}
    for cell in cells if linked else []:
        if cell.cell_type == "markdown" and not is_solution(cell) and cell.source not in texts:
            cell.source = linked.get(_words(cell.source), cell.source)


def _has_links(text: str) -> bool:
    return bool(LINK.search(text) or PICTURE.search(text))


def _words(text: str) -> tuple[str, ...]:
    """
    >>> _words("See [lecture 02](02-least-squares.ipynb) and ![this](a.png).")
    ('See lecture 02 and !this.',)
    """
    return tuple(lines(PICTURE.sub(r"\g<start>", LINK.sub(r"\g<picture>\g<text>", text))))
