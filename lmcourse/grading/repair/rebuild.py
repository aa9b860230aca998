"""Rebuild a submitted notebook against the release, so that every answer meets its tests.

`match` says which cell is which, `arrange` puts them in order, and `recover` looks for the answers
that are still missing. A student's text is never dropped, unless it repeats another cell's.
"""

import itertools
import re
import textwrap
from dataclasses import dataclass

from nbformat import NotebookNode, from_dict

from lmcourse.grading.notebook import names
from lmcourse.grading.notebook.cells import grade_id, lines, role
from lmcourse.grading.repair.arrange import Layout, arrange
from lmcourse.grading.repair.colab import restore_links
from lmcourse.grading.repair.match import match
from lmcourse.grading.repair.outline import NOTE, Log, Piece, Slot, outline
from lmcourse.grading.repair.recover import recover
from lmcourse.grading.repair.schema import make_cell, tidy

_CELL_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_MARKS = ("grade_id", "grade", "solution", "locked", "task", "points")


@dataclass(frozen=True)
class Repaired:
    """The notebook to grade, each change made to it, and what a person must look at."""

    notebook: NotebookNode
    repairs: list[str]
    doubts: list[str]


def repair(submitted: NotebookNode, release: NotebookNode) -> Repaired:
    """The submission with every nbgrader cell of the release. Neither argument is changed.

    An undamaged notebook keeps its cells and their order, and has no repairs.
    """
    slots, notebook, log = outline(release), tidy(submitted), Log()
    restore_links(notebook.cells, release)
    pieces = match(notebook.cells, slots, log)
    _report_marks(pieces, log)
    layout = arrange(pieces, slots, log)
    recover(layout, log)
    _put_back(layout, log)
    kernel = _kernel(notebook)
    if kernel and _kernel(release) and kernel != _kernel(release):
        log.repairs.append(f"Changed the kernel from {kernel!r:.60} to {_kernel(release)!r}.")
    notebook["cells"] = _cells(layout.pieces(), slots, log)
    notebook["metadata"] = from_dict(release.metadata)
    return Repaired(notebook, list(dict.fromkeys(log.repairs)), list(dict.fromkeys(log.doubts)))


def _kernel(notebook: NotebookNode) -> object:
    kernelspec = notebook.metadata.get("kernelspec")
    return kernelspec.get("name") if isinstance(kernelspec, dict) else None


def _report_marks(pieces: list[Piece], log: Log) -> None:
    """Say where the nbgrader metadata was not the release's."""
    lost = set()
    for piece in pieces:
        if piece.origin is None:
            continue
        theirs, slot = role(piece.origin), piece.slot
        ours = role(slot.cell) if slot else {}
        if ours and not theirs:
            lost.add(slot)
        elif slot and any((theirs.get(key) or 0) != (ours.get(key) or 0) for key in _MARKS):
            log.repairs.append(f"Reset the nbgrader metadata of {slot.label}, which differed.")
        elif not slot and not piece.typed_in and any(theirs.get(key) for key in _MARKS):
            name = grade_id(piece.origin)
            log.repairs.append(f"Unmarked a cell, {name!r:.60}, that the release does not have.")
    if lost:
        count = "1 cell" if len(lost) == 1 else f"{len(lost)} cells"
        log.repairs.append(f"Restored the lost nbgrader metadata of {count}.")


def _put_back(layout: Layout, log: Log) -> None:
    """Restore the given cells that are gone."""
    missing = [slot for slot in layout.slots if slot not in layout.filled]
    defined = {name for piece in layout.pieces() for name in piece.defines} if missing else set()
    for slot in missing:
        # Unlocked code is the student's to rewrite: it returns only if its names have gone too.
        is_needed = names.defines(slot.text) - defined if slot.kind == "code" else slot.lines
        if role(slot.cell) or is_needed:
            layout.filled[slot] = Piece(slot.kind, slot.text, slot)
            log.repairs.append(f"Put back {slot.label}, which was missing.")


def _cells(pieces: list[Piece], slots: list[Slot], log: Log) -> list[NotebookNode]:
    taken = {slot.cell.get("id") for slot in slots}
    spare, result = itertools.count(len(pieces)), []
    for number, piece in enumerate(pieces):
        slot, origin = piece.slot, piece.origin or NotebookNode(id="", metadata={})
        kind, text, attachments = piece.kind, piece.text, piece.attachments
        name = slot.cell.get("id") if slot else None
        if not name:
            name = origin["id"] if _CELL_ID.fullmatch(origin["id"]) else f"cell-{number}"
            while name in taken:
                name = f"cell-{next(spare)}"
            taken.add(name)
        if slot:
            metadata = slot.cell.metadata
            # nbgrader knows an untouched answer by its checksum, so its text must be exact.
            is_untouched = lines(text) == slot.lines and (slot.is_solution or kind != "code")
            if slot.is_locked or is_untouched:
                text, attachments = slot.text, {}
            attachments = {**slot.cell.get("attachments", {}), **attachments}
            if kind != slot.kind and (role(slot.cell) or text == slot.text):
                log.repairs.append(f"Changed {slot.label} from {kind} back to {slot.kind}.")
                kind = slot.kind
        else:
            metadata = {"tags": origin.metadata["tags"]} if "tags" in origin.metadata else {}
        if kind == NOTE:
            kind, text = "markdown", "Typed here, and not run:\n\n" + textwrap.indent(text, "    ")
        result.append(make_cell(kind, text, metadata, attachments, name))
    return result
