"""What can be saved of a notebook whose file is gone, or can no longer be read."""

import contextlib
import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from nbformat import NotebookNode

from lmcourse.grading.repair.find import Unreadable, read
from lmcourse.grading.repair.schema import tidy
from lmcourse.study.copies.carrying import counterparts
from lmcourse.study.copies.standing import Copy

_OBJECT = re.compile(r'\{\s*"')


def salvaged(copy: Copy) -> tuple[NotebookNode, str]:
    """The latest copy that can be read, with each cell that is still whole in the file itself.

    The text says where the work came from.
    """
    notebook, source = _latest_backup(copy)
    if copy.is_missing:
        return notebook, (
            f"It was put back from {source}. Any later work is not in it, but the file that you "
            "deleted may still be in your Trash or Recycle Bin."
        )
    cells = tidy({"cells": list(_whole_cells(copy.path.read_bytes()))})
    places = counterparts(cells, notebook)
    found: dict[int, list[NotebookNode]] = {-1: []}  # each with the new cells below it
    above = -1
    for cell, at in zip(cells.cells, places, strict=True):
        above = above if at is None else at
        found.setdefault(above, []).append(cell)
    notebook.cells = found[-1] + [
        x for i, y in enumerate(notebook.cells) for x in found.get(i, [y])
    ]
    return notebook, (
        f"Its file was broken, and {len(cells.cells)} of its cells could still be read. "
        f"Any others come from {source}, so look over your answers."
    )


def _latest_backup(copy: Copy) -> tuple[NotebookNode, str]:
    # JupyterLab makes a checkpoint whenever the learner saves by hand.
    checkpoint = copy.path.parent / ".ipynb_checkpoints" / f"{copy.path.stem}-checkpoint.ipynb"
    checked = copy.record.last_checked(copy.handout) if copy.is_in_its_place else None
    times = {x: x.stat().st_mtime for x in [checkpoint, checked] if x and x.is_file()}
    for path in sorted(times, key=times.__getitem__, reverse=True):
        with contextlib.suppress(Unreadable):
            saved = datetime.fromtimestamp(times[path])
            which = "that you last checked, from" if path == checked else "that you saved on"
            return read(path), f"the copy {which} {saved.day} {saved:%B at %H:%M}"
    blank = copy.record.original(copy.handout, copy.recorded()) or copy.handout.blank
    return tidy(blank), "a blank copy, as no saved one was found"


def _whole_cells(content: bytes) -> Iterator[dict[str, Any]]:
    text, end = content.decode(errors="replace"), 0
    while start := _OBJECT.search(text, end):
        end = start.end()
        with contextlib.suppress(ValueError, RecursionError):
            found, after = json.JSONDecoder(strict=False).raw_decode(text, start.start())
            if {"cell_type", "source"} <= found.keys():  # nbgrader's labels have a type too
                end = after
                yield found
