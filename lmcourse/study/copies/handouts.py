"""What the installed course hands out, and where each file goes in a workspace."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import writes

from lmcourse import materials
from lmcourse.files import digest, files_in
from lmcourse.grading.notebook.cells import stamp
from lmcourse.study import shipped

UNSEEN = [".*", "__*"]
_LINKS_TAG = "homework-links"  # of the start page's cell that gains a link to each homework


@dataclass(frozen=True)
class Handout:
    """One installed notebook."""

    name: str  # its place in a workspace
    path: Path
    is_homework: bool = False

    @property
    def is_start_page(self) -> bool:
        return self.name.startswith("00-")

    @cached_property
    def blank(self) -> NotebookNode:
        """The notebook as a learner first gets it."""
        if self.is_homework:
            return shipped.load(self.path).blank
        notebook = shipped.read_installed(self.path)
        for cell in notebook.cells:
            if _LINKS_TAG in cell.metadata.get("tags", []):
                links = " · ".join(f"[{x.path.stem}]({quote(x.name)})" for x in homework())
                cell.source += f"\n\n{links or 'No homework has been handed out yet.'}"
        return notebook

    @cached_property
    def edition(self) -> str:
        return stamped_edition(self.blank) or shipped.edition(self.blank)

    @cached_property
    def side_files(self) -> dict[str, bytes]:
        """The files that go with a homework, by their place in its folder."""
        found = files_in(self.path.parent, UNSEEN) if self.is_homework else {}
        return {x: path.read_bytes() for x, path in found.items() if "/" in x or _is_data(x)}


def homework() -> list[Handout]:
    return [
        Handout(f"homework/{path.parent.name}/{path.name}", path, is_homework=True)
        for path in sorted(materials.homework().glob("*/[!.]*.ipynb"))
    ]


def lessons() -> list[Handout]:
    """Every notebook that is not homework: the lectures in their order, and then the others."""
    found = {name: path for name, path in _beside_lectures().items() if not _is_data(name)}
    in_order = {path.name: path for path in materials.lectures().values()} | found
    return [Handout(name, path) for name, path in in_order.items()]


def lecture_data() -> dict[str, bytes]:
    """The files that the lectures read, by their place in a workspace."""
    return {x: path.read_bytes() for x, path in _beside_lectures().items() if _is_data(x)}


def stamped_edition(notebook: NotebookNode) -> str:
    """The edition that `release` or `start` wrote in a homework, or "" if neither did."""
    return str(stamp(notebook).get("edition") or stamp(notebook).get("self_study") or "")


def file_edition(content: bytes) -> str:
    return digest(content)[:16]


def as_bytes(notebook: NotebookNode) -> bytes:
    return f"{writes(notebook)}\n".encode()


def _beside_lectures() -> dict[str, Path]:
    found = files_in(materials.NOTEBOOKS, UNSEEN)
    return {x: path for x, path in found.items() if not x.startswith(f"{materials.KEYS}/")}


def _is_data(name: str) -> bool:
    return not name.endswith(".ipynb")
