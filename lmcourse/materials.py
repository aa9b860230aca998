"""Where the lectures and assignments are: inside an installed wheel, or beside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_materials" if (_PACKAGE / "_materials").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
ASSIGNMENTS = _ROOT / "assignments"
