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
from lmcourse.grading.notebook.cells import is_solution
from lmcourse.grading.repair.colab import LINK, PICTURE, first_cell_id
from lmcourse.grading.repair.schema import make_cell

_HERE = Path(__file__).parent
_FOLDER = "lmcourse-colab"
_NOT_FOR_NOTEBOOKS = ("classroom/", "cli/", "__main__.py")
_NOT_NEEDED = {"jupyterlab", "typer", "mistune", "nbclient", "pydantic"}
# Colab has older ones than we ask of a JupyterLab or a grader. `.ci/colab` tests with them.
_LOWER_BOUNDS = {"pandas": "pandas>=2.2", "ipywidgets": "ipywidgets>=7.7"}


def write_colab_kit(handout: Handout, path: Path) -> None:
    kit.save(kit.zipped(kit.under(_FOLDER, colab_files(handout))), path, f"{_FOLDER}/README.txt")


def colab_files(handout: Handout) -> dict[str, bytes]:
    """The notebooks, the wheel and a README. A site serves them from its folder colab/."""
    name = f"{handout.label}.whl"  # it has no version, so a saved notebook finds each later one
    address = handout.site and f"{handout.site.rstrip('/')}/colab/{name}"
    edition, made, wheel = _wheel(handout)
    code = (_HERE / "colab_cell.py").read_text(encoding="utf-8")
    given = handout.notebooks | kit.under("homework", handout.homework)
    files = {}
    for path in (path for path in given if path.endswith(".ipynb")):
        arguments = (handout.label, edition, made, address, path)
        notebook = _fitted(path, given)
        files[path] = _with_first_cell(notebook, f"{code}\n\n_set_up{arguments!r}")
    readme = (_HERE / "templates" / "colab.txt").read_text(encoding="utf-8")
    when = "If it cannot reach the course's site, it" if address else "It"
    readme = readme.format(
        homework=", ".join(handout.assignments) or "none yet", it=when, name=name
    )
    return {"README.txt": readme.encode(), name: wheel, **files}


def _wheel(handout: Handout) -> tuple[str, str, bytes]:
    """A digest of what is in the wheel, when it was made, and the wheel."""
    files = {x: y for x, y in kit.package().items() if not x.startswith(_NOT_FOR_NOTEBOOKS)}
    for name, content in kit.under("_materials", handout.materials).items():
        files[name] = _without_outputs(content) if name.endswith(".ipynb") else content
    edition = digest({x: digest(y) for x, y in files.items()})[:16]
    about = {"course": handout.label, "edition": edition, "made": kit.now()}
    files["colab.json"] = json.dumps(about | {"name": kit.wheel_name()}).encode()
    needed = kit.students_requirements() | _LOWER_BOUNDS
    requirements = [line for name, line in needed.items() if name not in _NOT_NEEDED]
    return edition, about["made"], kit.wheel(files, requirements)


def _without_outputs(content: bytes) -> bytes:
    notebook = json.loads(content)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, ensure_ascii=False).encode()


def _fitted(path: str, files: Mapping[str, bytes]) -> NotebookNode:
    notebook: NotebookNode = nbformat.v4.to_notebook_json(json.loads(files[path]))
    folder, is_lecture = posixpath.dirname(path), not path.startswith("homework/")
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
