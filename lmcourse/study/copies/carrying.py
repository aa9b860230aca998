"""Bringing a learner's answers, and the cells that they added, into a new edition of a notebook."""

import copy
import itertools
import re
import textwrap
from collections import defaultdict

from nbformat import NotebookNode

from lmcourse.grading.notebook.cells import grade_id, is_solution, role
from lmcourse.grading.notebook.login_cell import seed_of
from lmcourse.grading.repair.schema import make_cell
from lmcourse.study.copies.damage import is_as_given
from lmcourse.study.running import headings

_CELL_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_SET_ASIDE = "The cell above has a new version. This is how it stood in your copy:\n\n"


def carried(own: NotebookNode, original: NotebookNode | None, latest: NotebookNode) -> NotebookNode:
    """The latest edition, with all in `own` that did not come with its `original`."""
    result = copy.deepcopy(latest)
    olds = counterparts(own, original) if original else [None] * len(own.cells)
    added: dict[int, list[NotebookNode]] = defaultdict(list)  # by the given cell above them
    taken, above = set(), -1
    for cell, old_at, at in zip(own.cells, olds, counterparts(own, latest), strict=True):
        old = original.cells[old_at].source if original and old_at is not None else None
        is_untouched = is_as_given(cell) or cell.source == old
        if at is None or at in taken:
            added[above] += [] if is_untouched else [copy.deepcopy(cell)]
            continue
        above, new = at, latest.cells[at]
        if is_untouched or cell.source == new.source:
            continue
        taken.add(at)
        if _is_theirs_to_fill(new) or old == new.source:
            pictures = cell.get("attachments")
            result.cells[at] = make_cell(
                cell.cell_type, cell.source, new.metadata, pictures, new.get("id", "")
            )
        else:  # both have changed it, and the course's version must be the one that runs
            text = _SET_ASIDE + textwrap.indent(cell.source, "    ")
            added[at].append(make_cell("markdown", text, {}, cell.get("attachments"), ""))
    given = result.cells
    result.cells = [*added[-1], *(x for i, cell in enumerate(given) for x in [cell, *added[i]])]
    _give_ids(result, given)
    return result


def changed_sections(before: NotebookNode, latest: NotebookNode) -> list[str]:
    """The headings under which the latest edition says something new."""
    texts = {cell.source for cell in before.cells}
    checksums = {str(role(x)["checksum"]) for x in before.cells if "checksum" in role(x)}
    found = (
        heading or "the introduction"
        for cell, heading in zip(latest.cells, headings(latest), strict=True)
        if not (cell.source in texts or role(cell).get("checksum") in checksums or _is_login(cell))
    )
    return list(dict.fromkeys(found))


def counterparts(own: NotebookNode, given: NotebookNode) -> list[int | None]:
    """For each of the learner's cells, where the same cell stands in the given notebook."""
    ids = {cell.get("id") for cell in own.cells}
    by_name = {grade_id(x): i for i, x in enumerate(given.cells) if grade_id(x)}
    by_id = {x.id: i for i, x in enumerate(given.cells) if x.get("id")}
    # Some editors number the cells afresh.
    by_text = {x.source: i for i, x in enumerate(given.cells) if x.get("id", 0) not in ids}
    login = next((i for i, x in enumerate(given.cells) if _is_login(x)), None)

    def place(cell: NotebookNode) -> int | None:
        if grade_id(cell):
            return by_name.get(grade_id(cell))
        return by_id.get(cell.id, login if _is_login(cell) else by_text.get(cell.source))

    return list(map(place, own.cells))


def _is_theirs_to_fill(cell: NotebookNode) -> bool:
    return is_solution(cell) or _is_login(cell) or "exercise" in cell.metadata.get("tags", [])


def _is_login(cell: NotebookNode) -> bool:
    return seed_of(NotebookNode(cells=[cell])) is not None


def _give_ids(notebook: NotebookNode, given: list[NotebookNode]) -> None:
    """Every cell needs an id of its own. The given cells keep theirs."""
    notebook.nbformat_minor, used = 5, set()
    spare = (f"own-{number}" for number in itertools.count())
    is_given = set(map(id, given))
    for cell in sorted(notebook.cells, key=lambda cell: id(cell) not in is_given):
        while cell.get("id") in used or not _CELL_ID.fullmatch(cell.get("id", "")):
            cell.id = next(spare)
        used.add(cell.id)
