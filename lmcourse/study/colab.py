"""What a notebook needs in Google Colab, where it is no file and has no folder of its own."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from lmcourse import materials
from lmcourse.files import files_in, write_whole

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
    "Conversion of an array with ndim > 0 to a scalar": DeprecationWarning,
}


@dataclass
class _Open:
    name: str = "This notebook"


_open = _Open()


def is_in_colab() -> bool:
    return "google.colab" in sys.modules


def set_up(notebook: str) -> None:
    """Finish what a first cell began, in the notebook that has this path in the kit.

    Notebooks that students have saved call this, so its arguments cannot change.
    """
    from google.colab import output

    output.enable_custom_widget_manager()
    shell: Any = get_ipython()
    for module, name in _WIDGETS.items():
        shell.display_formatter.ipython_display_formatter.for_type_by_name(module, name, _show)
    _run_as_when_graded()
    _lay_out_files(PurePosixPath(notebook).parent)
    _open.name = PurePosixPath(notebook).name
    print("The course is ready.")


def with_own_notebook(check: Callable[[Path, Mapping[str, Any]], object]) -> None:
    """Ask the browser for the notebook as it is now, and check that."""
    from google.colab import _message

    if reply := _message.blocking_request("get_ipynb", timeout_sec=60):
        print(f"Checking {_open.name} as it is now.\n", flush=True)
        check(Path(_open.name), reply["ipynb"])
    else:
        print("Colab did not hand over the notebook. Keep this tab open, and run the cell again.")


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
    for message, kind in _SINCE_REMOVED.items():
        warnings.filterwarnings("error", re.escape(message), kind, "__main__")
    filters = [f"error:{text}:{kind.__name__}:__main__" for text, kind in _SINCE_REMOVED.items()]
    os.environ["PYTHONWARNINGS"] = ",".join(filters)
    if version("pandas").startswith("2."):
        import pandas as pd

        # In pandas 3, `data["x"][rows] = 0` leaves `data` as it was.
        pd.options.mode.copy_on_write = True
        os.environ["PANDAS_COPY_ON_WRITE"] = "1"
