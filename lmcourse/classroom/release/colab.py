"""`lmcourse kit --colab`: the notebooks, fitted to Google Colab, and the wheel that they install.

The first cell of each notebook is `colab_cell.py`. It does nothing outside Colab.
"""

import base64
import json
import mimetypes
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from lmcourse.classroom.release import kit
from lmcourse.classroom.release.handout import Handout
from lmcourse.files import digest
from lmcourse.grading.notebook.cells import is_solution, stamp
from lmcourse.grading.repair.colab import AS_GIVEN, LINK, PICTURE, first_cell_id
from lmcourse.grading.repair.schema import make_cell

_HERE = Path(__file__).parent
_FOLDER = "lmcourse-colab"
_NOT_FOR_NOTEBOOKS = ("classroom/", "cli/", "__main__.py")
_NOT_IN_COLAB = "not-in-colab"  # the tag of a lecture's cell that needs a workspace
_NOT_NEEDED = {"jupyterlab", "typer", "mistune", "nbclient", "pydantic"}
# Colab has older ones than we ask of a JupyterLab or a grader. `.ci/colab` tests with them.
_LOWER_BOUNDS = {"pandas": "pandas>=2.2", "ipywidgets": "ipywidgets>=7.7"}


def write_colab_kit(handout: Handout, path: Path) -> None:
    kit.save(kit.zipped(kit.under(_FOLDER, colab_files(handout))), path, f"{_FOLDER}/README.txt")


def colab_files(handout: Handout) -> dict[str, bytes]:
    """The notebooks, the wheel and a README. A site serves them from its folder colab/."""
    name = f"{handout.label}.whl"  # it has no version, so a saved notebook finds each later one
    address = handout.site and f"{handout.site.rstrip('/')}/colab/{name}"
    given = handout.notebooks | kit.under("homework", handout.homework)
    paths = [path for path in given if path.endswith(".ipynb")]
    editions = {path: _edition(path, given) for path in paths if path.startswith("homework/")}

    inside = _library(handout)
    # pip replaces a wheel only if the version differs, so that says what is in it.
    build = f"+colab{digest([address, {x: digest(y) for x, y in inside.items()}])[:16]}"
    about = {"course": handout.label, "wheel": kit.wheel_name(build), "made": kit.now()}
    code = (_HERE / "colab_cell.py").read_text(encoding="utf-8")
    files = {}
    for path in paths:
        arguments = (*about.values(), address, path, editions.get(path, ""))
        files[path] = _with_first_cell(_fitted(path, given), f"{code}\n\n_set_up{arguments!r}")
    inside["colab.json"] = json.dumps(about | {"editions": editions}).encode()
    inside |= kit.under("_materials/colab", {path: files[path] for path in editions})
    needed = kit.students_requirements() | _LOWER_BOUNDS
    wheel = kit.wheel(inside, (y for x, y in needed.items() if x not in _NOT_NEEDED), build)

    readme = (_HERE / "templates" / "colab.txt").read_text(encoding="utf-8")
    when = "If it cannot reach the course's site, it" if address else "It"
    readme = readme.format(
        homework=", ".join(handout.assignments) or "none yet", it=when, name=name
    )
    return {"README.txt": readme.encode(), name: wheel, **files}


def _library(handout: Handout) -> dict[str, bytes]:
    files = {x: y for x, y in kit.package().items() if not x.startswith(_NOT_FOR_NOTEBOOKS)}
    for name, content in kit.under("_materials", handout.materials).items():
        files[name] = _without_outputs(content) if name.endswith(".ipynb") else content
    return files


def _edition(path: str, files: Mapping[str, bytes]) -> str:
    """A digest of a homework and its data. A release that nbgrader made has no stamp to go by."""
    notebook, folder = _read(files[path]), f"{posixpath.dirname(path)}/"
    data = {x: digest(files[x]) for x in files if x.startswith(folder) and not x.endswith(".ipynb")}
    return digest([stamp(notebook).get("edition"), [x.source for x in notebook.cells], data])[:16]


def _read(content: bytes) -> NotebookNode:
    notebook: NotebookNode = nbformat.v4.to_notebook_json(json.loads(content))
    return notebook


def _without_outputs(content: bytes) -> bytes:
    notebook = json.loads(content)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, ensure_ascii=False).encode()


def _fitted(path: str, files: Mapping[str, bytes]) -> NotebookNode:
    notebook = _read(files[path])
    folder, is_lecture = posixpath.dirname(path), not path.startswith("homework/")
    if is_lecture:
        notebook.cells = [
            cell for cell in notebook.cells if _NOT_IN_COLAB not in cell.metadata.get("tags", [])
        ]
    else:  # after a correction, this tells the student's changes from the instructor's
        notebook.metadata[AS_GIVEN] = _read(files[path]).cells
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and not is_solution(cell):
            cell.source = _standing_alone(cell, folder, files)
            cell.pop("attachments", None)
        elif is_lecture and cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.cellView = "form"  # Colab folds such a cell, and shows its title
            cell.source = re.sub(r"\A# ", "# @title ", cell.source)
    return notebook


def _standing_alone(cell: NotebookNode, folder: str, files: Mapping[str, bytes]) -> str:
    """Colab follows no link to a file, and shows neither a picture in a file nor an attachment."""

    def path_of(target: str) -> str:
        return posixpath.normpath(posixpath.join(folder, unquote(target.partition("#")[0])))

    def inlined(target: str) -> str:
        attached = cell.get("attachments", {}).get(unquote(target.removeprefix("attachment:")))
        if attached:
            kind, data = next(iter(attached.items()))
            return f"data:{kind};base64,{''.join(data.split())}"
        if (path := path_of(target)) in files:
            data = base64.b64encode(files[path]).decode()
            return f"data:{mimetypes.guess_type(path)[0]};base64,{data}"
        return target

    def link(found: re.Match[str]) -> str:
        target = found["target"]
        if found["picture"]:
            return f"![{found['text']}]({inlined(target)})"
        is_ours = path_of(target) in files or path_of(target).endswith(".ipynb")
        return found["text"] if ("//" not in target and is_ours) or target[0] == "#" else found[0]

    return PICTURE.sub(lambda x: x["start"] + inlined(x["target"]), LINK.sub(link, cell.source))


def _with_first_cell(notebook: NotebookNode, code: str) -> bytes:
    name = first_cell_id(code)
    cell = make_cell("code", code, {"id": name, "cellView": "form"}, None, name)
    if notebook.nbformat_minor < 5:  # where only Colab's own id, in the metadata, is allowed
        del cell["id"]
    notebook.cells.insert(0, cell)
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
