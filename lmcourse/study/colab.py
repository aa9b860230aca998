"""What a notebook needs in Google Colab, where it is no file and has no folder of its own."""

import json
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display
from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.files import files_in, write_whole
from lmcourse.study.checked import Checked

_PACKAGE = Path(__file__).parents[1]
_NOT_SET_UP = "Run this notebook's first cell, and then run this one again."
_CORRECTED = "Your instructor has corrected this homework or its data since you got this copy."
_MEND = """    from lmcourse.study.colab import mend
    mend()"""
_TO_MEND = f"To get a fresh copy with your answers in it, run these lines in a new cell:\n{_MEND}"
_IS_SOUND = """{} needs no mending, and is the latest version in the .whl file that is installed.
To get its data files back as they came, run the first cell again. If you have a later kit, first
choose Runtime > Disconnect and delete runtime, so that the cell asks for the new .whl file."""
_TO_HAND_IN = "When you are ready to hand it in, choose File > Download > Download .ipynb."
_DOWNLOADED = """Your browser is downloading a new copy of {}. The one that is open has not changed.
Choose File > Upload notebook to open the new copy, and run all of its cells. Your results may
change, so look over every number that you typed in or wrote about. Hand in the new copy."""
_UNWANTED = ["__pycache__", "*.ipynb"]  # a blank copy could be handed in by mistake
# The widgets' labels are black, even in Colab's dark theme.
_ON_WHITE = "<style>.lmcourse-live { background: white; color: black; color-scheme: light }</style>"
_WIDGETS = {
    "lmcourse.explore.canvas": "Explorer",
    "lmcourse.exercises.quizzes": "Quiz",
    "lmcourse.plots.live": "Scripted",
}
# Colab's pandas 2 and numpy only warn of these. Where work is graded, they are errors.
_SINCE_REMOVED = {
    "Series.__getitem__ treating keys as positions": FutureWarning,
    "Series.__setitem__ treating keys as positions": FutureWarning,
    "Setting an item of incompatible dtype": FutureWarning,
    "Series.fillna with 'method'": FutureWarning,
    "DataFrame.fillna with 'method'": FutureWarning,
    "DataFrame.applymap": FutureWarning,
    "Series.ravel": FutureWarning,
    "Calling float on a single element Series": FutureWarning,
    "Calling int on a single element Series": FutureWarning,
    "`trapz` is deprecated": DeprecationWarning,
    "`in1d` is deprecated": DeprecationWarning,
    "Conversion of an array with ndim > 0 to a scalar": DeprecationWarning,
}
# These give another result in pandas 3. `np.std(table)` gives one number, and not one a column.
_SINCE_CHANGED = [f"The behavior of DataFrame.{x} with axis" for x in ["sum", "prod", "std", "var"]]
_SINCE_CHANGED += ["The behavior of Series.argsort in the presence of NA"]


@dataclass
class _Open:
    """The notebook whose first cell ran here."""

    path: PurePosixPath | None = None  # in the kit
    is_out_of_date: bool = False


_open = _Open()


def is_in_colab() -> bool:
    return "google.colab" in sys.modules


def set_up(notebook: str, edition: str) -> None:
    """Finish what a first cell began, in the notebook that has this path in the kit.

    Notebooks that students have saved call this, so its arguments cannot change.
    """
    from google.colab import output

    output.enable_custom_widget_manager()
    shell: Any = get_ipython()
    for module, name in _WIDGETS.items():
        shell.display_formatter.ipython_display_formatter.for_type_by_name(module, name, _show)
    _run_as_when_graded()
    editions = json.loads((_PACKAGE / "colab.json").read_bytes())["editions"]
    _open.path = PurePosixPath(notebook)
    _open.is_out_of_date = editions.get(notebook, edition) != edition
    _lay_out_files(_open.path.parent)
    if _open.is_out_of_date:
        raise RuntimeError(f"{_CORRECTED}\n{_TO_MEND}")  # so that Run all stops here
    print("The course is ready.")


def with_own_notebook(check: Callable[[Path, Mapping[str, Any]], Checked | None]) -> None:
    """Ask the browser for the notebook as it is now, and check that."""
    if not _open.path:
        return print(_NOT_SET_UP)
    if _open.is_out_of_date:  # its practice data would not fit the files that are here
        return mend()
    if notebook := _own_notebook():
        print(f"Checking {_open.path.name} as it is now.\n", flush=True)
        checked = check(Path(_open.path.name), notebook)
        if checked and checked.can_mend:
            print(_MEND if checked.needs_mending else _TO_HAND_IN)


def mend() -> None:
    """Download the latest version of this homework, whole, with the student's work in it."""
    if "NBGRADER_EXECUTION" in os.environ:  # the cell that calls this was left in
        return None
    if not _open.path:
        return print(_NOT_SET_UP)
    from google.colab import files

    from lmcourse.grading.notebook.cells import lines
    from lmcourse.grading.repair.colab import AS_GIVEN, restore_links
    from lmcourse.grading.repair.schema import tidy
    from lmcourse.study.copies.handouts import as_bytes, homework
    from lmcourse.study.copies.mending import rebuilt
    from lmcourse.study.copies.record import RecordOfOne
    from lmcourse.study.copies.standing import Copy
    from lmcourse.study.shipped import read_installed

    name = _open.path.name
    if not (handout := next((x for x in homework() if x.name == str(_open.path)), None)):
        return print("Only a homework can be mended. Upload a fresh copy of this notebook.")
    if not (given := _own_notebook()):
        return None
    own = tidy(given)
    own.cells = [cell for cell in own.cells if lines(cell.source) != lines(_MEND)]
    restore_links(own.cells, handout.blank)
    cells = own.metadata.get(AS_GIVEN)
    record = RecordOfOne(tidy({"cells": cells, "metadata": own.metadata}) if cells else None)
    notebook, report = rebuilt(Copy(Path(name), handout, record, own))
    if not (report or _open.is_out_of_date):
        return print(_IS_SOUND.format(name))

    latest = read_installed(_PACKAGE / "_materials/colab" / _open.path)
    (first, *fitted), notebook.metadata = latest.cells, latest.metadata
    texts = {x.source: y.source for x, y in zip(handout.blank.cells, fitted, strict=True)}
    for cell in notebook.cells:
        cell.source = texts.get(cell.source, cell.source)
    notebook.cells.insert(0, NotebookNode(first, id=first.metadata.id))
    write_whole(path := Path(tempfile.mkdtemp(), name), as_bytes(notebook))
    files.download(str(path))
    return print(_DOWNLOADED.format(name), *report, sep="\n\n")


def _own_notebook() -> Mapping[str, Any] | None:
    from google.colab import _message

    if not (reply := _message.blocking_request("get_ipynb", timeout_sec=60)):
        print("Colab did not hand over the notebook. Keep this tab open, and run the cell again.")
    return reply["ipynb"] if reply else None


def _lay_out_files(folder: PurePosixPath) -> None:
    """Put here the files that are beside the notebook elsewhere, over any from an earlier kit."""
    if folder.parts[:1] == ("homework",):
        files = files_in(materials.homework().joinpath(*folder.parts[1:]), _UNWANTED)
    else:
        files = files_in(materials.NOTEBOOKS / folder, [*_UNWANTED, materials.KEYS])
    for name, path in files.items():
        write_whole(Path(name), path.read_bytes())


def _show(widget: ipywidgets.DOMWidget) -> None:
    """Each cell's output is a page of its own, which needs our styles.

    Only `display` passes through the hook that hands a widget to Colab's custom widget manager.
    """
    from lmcourse.plots.live import stand_in

    stand_in(widget, _ON_WHITE)
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    shown = {"application/vnd.jupyter.widget-view+json": view, "text/plain": repr(widget)}
    display(shown, raw=True)


def _run_as_when_graded() -> None:
    """Make an answer that would fail for the instructor fail here too, and in a clean run."""
    errors = [(text, kind, "__main__") for text, kind in _SINCE_REMOVED.items()]
    errors += [(text, FutureWarning, "") for text in _SINCE_CHANGED]  # numpy makes those calls
    for text, kind, module in errors:
        warnings.filterwarnings("error", re.escape(text), kind, module)
    filters = [f"error:{text}:{kind.__name__}:{module}" for text, kind, module in errors]
    os.environ["PYTHONWARNINGS"] = ",".join(filters)
    if version("pandas").startswith("2."):
        import pandas as pd

        # In pandas 3, `data["x"][rows] = 0` leaves `data` as it was.
        pd.options.mode.copy_on_write = True
        os.environ["PANDAS_COPY_ON_WRITE"] = "1"
