"""Where the lectures and assignments are: inside an installed wheel, or beside the package."""

import json
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_materials" if (_PACKAGE / "_materials").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
ASSIGNMENTS = _ROOT / "assignments"
LIBRARY_GUIDE = _ROOT / "docs" / "library.md"
KEYS = "keys"  # the folder, beside the lectures, with their exercises' checks and their quizzes
ABOUT = "course.json"  # in a class kit: its label, and the order of its lectures


def has_solutions() -> bool:
    """Whether the assignments' sources are installed. A class kit has only students' versions."""
    return (ASSIGNMENTS / "source").is_dir()


def homework() -> Path:
    """The folder of assignments: their sources or, in a class kit, the students' versions."""
    return ASSIGNMENTS / ("source" if has_solutions() else "release")


def lectures() -> dict[int, Path]:
    """The installed lectures by number, in the order of teaching. The start page is 0."""
    found = lectures_in(NOTEBOOKS)
    return {number: found[number] for number in _about().get("lectures", found)}


def lectures_in(folder: Path) -> dict[int, Path]:
    """The lectures in a folder, in the order of their numbers."""
    return {int(path.name[:2]): path for path in sorted(folder.glob("[0-9][0-9]-*.ipynb"))}


def label() -> str | None:
    """The name of the class whose kit this is, and of its workspace in the home folder."""
    return _about().get("label")


def _about() -> dict[str, Any]:
    path = _ROOT / ABOUT
    return json.loads(path.read_bytes()) if path.is_file() else {}
