"""What a notebook needs in Google Colab, where it is no file and has no folder of its own."""

import os
import re
import sys
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lmcourse import materials
from lmcourse.files import files_in, write_whole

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


def is_in_colab() -> bool:
    return "google.colab" in sys.modules


def set_up(folder: str) -> None:
    """Finish what a notebook's first cell began. `folder` is its homework's, or "" for a lecture.

    Notebooks that students have saved call this, so its arguments cannot change.
    """
    from google.colab import output

    output.enable_custom_widget_manager()
    _run_as_when_graded()
    beside = materials.homework() / folder if folder else materials.NOTEBOOKS
    for name, path in files_in(beside, ["__pycache__", "*.ipynb"]).items():
        if folder or not name.startswith(f"{materials.KEYS}/"):
            write_whole(Path(name), path.read_bytes())
    print("The course is ready.")


def own_notebook() -> dict[str, Any] | None:
    """The notebook as it is on the screen, or None if the browser does not answer."""
    from google.colab import _message

    reply = _message.blocking_request("get_ipynb", timeout_sec=60)
    return dict(reply["ipynb"]) if reply else None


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
