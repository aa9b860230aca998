"""Run lectures and save their outputs: `python -m lmcourse.study.refresh [NOTEBOOK ...]`."""

import re
import shutil
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from lmcourse.materials import NOTEBOOKS
from lmcourse.plots.live import STAND_IN

_LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"
# statsmodels stamps each summary. The masks are as wide as the stamps, so the columns stay put.
_STAMPS = {
    r"(\bDate:[^\d\n]*)\w{3}, \d\d \w{3} \d{4}": r"\1Day, DD Mon YYYY",
    r"(\bDate:[^\d\n]*)\d{4}-\d\d-\d\d \d\d:\d\d": r"\1YYYY-MM-DD hh:mm",
    r"(\bTime:[^\d\n]*)\d\d:\d\d:\d\d": r"\1hh:mm:ss",
}


def run(notebook: NotebookNode, allow_errors: bool = False, beside: Path | None = None) -> None:
    """Run a notebook in a new kernel, and leave it with outputs that need no kernel to show."""
    with tempfile.TemporaryDirectory() as folder:
        if beside:  # a copy, so that a file which the notebook writes is thrown away
            shutil.copytree(beside, folder, dirs_exist_ok=True)
        NotebookClient(
            notebook,
            allow_errors=allow_errors,
            coalesce_streams=True,
            record_timing=False,
            store_widget_state=False,
        ).execute(cwd=folder)
    for cell in notebook.cells:
        for output in list(cell.get("outputs", [])):
            if STAND_IN in output.get("metadata", {}):
                cell.outputs.remove(output)
            output.get("data", {}).pop(_LIVE_WIDGET, None)  # its still picture shows instead
            _mask_the_clock(output)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    notebook.metadata.drawn_with = f"matplotlib {version('matplotlib')}"


def _mask_the_clock(output: NotebookNode) -> None:
    """Hide when a summary was printed, so that running a notebook again changes nothing."""
    texts = output.get("data", output)
    for kind in [kind for kind in texts if kind.startswith("text")]:
        for stamp, mask in _STAMPS.items():
            texts[kind] = re.sub(stamp, mask, texts[kind])


def refresh(path: Path) -> None:
    """Replace the saved outputs of one notebook. If a cell fails, the file is left as it was."""
    notebook = nbformat.read(path, as_version=4)
    run(notebook, beside=path.parent)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for lecture in [Path(name) for name in sys.argv[1:]] or sorted(NOTEBOOKS.glob("*.ipynb")):
        refresh(lecture)
        print(f"{lecture.name}: {lecture.stat().st_size // 1000} KB")
