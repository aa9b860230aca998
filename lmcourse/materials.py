"""Where the lectures and assignments are: inside an installed wheel, or beside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_materials" if (_PACKAGE / "_materials").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
ASSIGNMENTS = _ROOT / "assignments"
LIBRARY_GUIDE = _ROOT / "docs" / "library.md"


def has_solutions() -> bool:
    """Whether the assignments' sources are installed. A class kit has only students' versions."""
    return (ASSIGNMENTS / "source").is_dir()


def homework() -> Path:
    """The folder of assignments: their sources or, in a class kit, the students' versions."""
    return ASSIGNMENTS / ("source" if has_solutions() else "release")
