"""Running a notebook for the book, with a `Recorder` in its kernel."""

import hashlib
import sys
from importlib.metadata import version
from pathlib import Path

import zmq
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from traitlets.config import Config

import lmcourse
from lmcourse import materials
from lmcourse.study.publish.folder import BookError
from lmcourse.study.running import label

_LONGEST_CELL = 1800  # seconds, with its frames
_DRAWN_WITH = ["matplotlib", "numpy", "pandas", "pillow", "scipy"]
_ENCRYPTED = {"transport_encryption": "auto"}  # or every kernel would print a warning
_MAY_FAIL = "raises-exception"  # Jupyter's own tag
_RECORDER = "get_ipython().book_recorder"  # `%reset` would delete a variable
_NO_DATA = {materials.KEYS, "homework", "__pycache__"}


def run(notebook: NotebookNode, folder: Path, page: str, site: Path, last_site: Path) -> None:
    """Run the notebook at `page` below `folder`, and put its widgets' frames in `site`."""
    places = ", ".join(map(repr, [str(site), str(last_site.resolve()), "../" * page.count("/")]))
    start = (
        "from lmcourse.study.publish.live.recorder import Recorder as _Recorder\n"
        f"{_RECORDER} = _Recorder({places}).start()"
    )
    cells, inputs = [new_code_cell(start)], hashlib.sha256(_surroundings(folder))
    for i, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            inputs.update(cell.source.encode())
            near = notebook.cells[max(i - 1, 0) : i + 2]
            text = "\n".join(x.source for x in near if x.cell_type == "markdown")
            before = f"{_RECORDER}.before_cell({text!r}, {inputs.hexdigest()!r})"
            cells += [new_code_cell(before), cell]
            tags = cell.metadata.setdefault("tags", [])
            if "exercise" in tags or any(x.output_type == "error" for x in cell.outputs):
                tags.append(_MAY_FAIL)

    begun: list[NotebookNode] = []
    together = new_notebook()
    together.cells = cells
    client = NotebookClient(
        together,
        config=Config({"KernelManager": _ENCRYPTED if zmq.has("curve") else {}}),
        kernel_name="python3",
        timeout=_LONGEST_CELL,
        startup_timeout=_LONGEST_CELL,
        coalesce_streams=True,
        record_timing=False,
        on_cell_execute=lambda cell, cell_index: begun.append(cell),
    )
    try:
        client.execute(cwd=str((folder / page).parent))
    except CellExecutionError as error:
        raise BookError(
            f"{page}: {label(begun[-1])} fails. {error.ename}: {error.evalue}\n"
            f"Mend the cell or, if it is meant to fail, give it the tag {_MAY_FAIL}."
        ) from error
    except (CellTimeoutError, DeadKernelError) as error:
        raise BookError(f"{page}: {label(begun[-1])} crashes or never ends. Mend it.") from error


def _surroundings(folder: Path) -> bytes:
    """A digest of what a frame can depend on, other than its notebook."""
    digest = hashlib.sha256(repr([sys.version, *map(version, _DRAWN_WITH)]).encode())
    for top in [Path(lmcourse.__file__).parent, folder]:
        for path in sorted(top.rglob("*")):
            name = path.relative_to(top)
            is_data = path.suffix not in (".ipynb", ".md") and _NO_DATA.isdisjoint(name.parts)
            if is_data and path.is_file():
                digest.update(name.as_posix().encode() + path.read_bytes())
    return digest.digest()
