"""Bring a notebook that is slightly off nbformat's schema back to it, without its outputs."""

from collections.abc import Mapping
from typing import Any

from nbformat import NotebookNode, from_dict

from lmcourse.grading.notebook.cells import role
from lmcourse.grading.repair.colab import is_first_cell


def tidy(notebook: Mapping[str, Any]) -> NotebookNode:
    """A copy in which every cell has a known type, text and metadata. Ids may repeat or be "".

    The cell that a kit adds for Colab is left out.
    """
    cells = (_tidy_cell(cell) for cell in notebook["cells"] if cell is not None)
    metadata = as_mapping(notebook.get("metadata"))
    return NotebookNode(
        nbformat=4,
        nbformat_minor=5,
        metadata=from_dict({"kernelspec": as_mapping(metadata.get("kernelspec"))} | metadata),
        cells=[cell for cell in cells if not is_first_cell(cell)],
    )


def make_cell(kind: str, text: str, metadata: Any, attachments: Any, name: str) -> NotebookNode:
    """A cell that has not run. nbformat's own constructors validate each one, which is slow."""
    cell = NotebookNode(cell_type=kind, id=name, metadata=from_dict(metadata), source=text)
    if kind == "code":
        cell.update(execution_count=None, outputs=[])
    elif attachments:
        cell["attachments"] = from_dict(attachments)
    return cell


def _tidy_cell(given: Any) -> NotebookNode:
    cell = given if isinstance(given, dict) else {"source": given}
    kind = cell.get("cell_type")
    if kind not in ("code", "markdown", "raw"):
        kind = "code" if "outputs" in cell or str(kind).lower() == "code" else "markdown"
    metadata = as_mapping(cell.get("metadata"))
    tags = metadata.get("tags")
    if isinstance(tags, list):
        usable = (tag for tag in tags if isinstance(tag, str) and tag and "," not in tag)
        metadata = metadata | {"tags": list(dict.fromkeys(usable))}
    else:
        metadata = {key: value for key, value in metadata.items() if key != "tags"}
    if not role(cell):
        metadata.pop("nbgrader", None)
    attachments = {
        name: {mime: as_text(data) for mime, data in bundle.items()}
        for name, bundle in as_mapping(cell.get("attachments")).items()
        if isinstance(bundle, dict)
    }
    name = cell.get("id") or metadata.get("id")  # Colab keeps the id in the metadata
    text = as_text(cell.get("source", cell.get("input")))
    tidied = make_cell(kind, text, metadata, {}, name if isinstance(name, str) else "")
    if attachments:  # even on code, which may be a written answer of the wrong type
        tidied["attachments"] = from_dict(attachments)
    return tidied


def as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_text(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    text = "".join(str(part) for part in parts if part is not None)
    # JSON can hold half of a surrogate pair, which no file or database can.
    text = text.encode("utf-8", "replace").decode("utf-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
