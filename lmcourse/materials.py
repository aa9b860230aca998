"""Where the lectures and assignments are: inside an installed wheel, or beside the package."""

import json
import re
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_materials" if (_PACKAGE / "_materials").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
ASSIGNMENTS = _ROOT / "assignments"
LIBRARY_GUIDE = _ROOT / "docs" / "library.md"
LECTURE_NAMES = "[0-9][0-9]-*.ipynb"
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
    return {int(path.name[:2]): path for path in sorted(folder.glob(LECTURE_NAMES))}


def keys_of(notebook: str) -> str:
    """Where the keys of a lecture or a refresher are, from the folder that it is in.

    >>> keys_of("02-least-squares.ipynb"), keys_of("refresher-numpy-pandas.ipynb")
    ('keys/lecture02.py', 'keys/refresher_numpy_pandas.py')
    """
    stem = f"lecture{notebook[:2]}" if notebook[:2].isdigit() else Path(notebook).stem
    return f"{KEYS}/{stem.replace('-', '_')}.py"


def title_of(notebook: Any, path: Path) -> str:
    """A notebook's first heading without the lecture's number, or else the name of its file."""
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"(?m)^# +(?:\d\d · )?(.+)", "\n".join(texts))
    return heading[1].strip() if heading else re.sub(r"^\d\d-", "", path.stem).replace("-", " ")


def goes_with(text: str) -> list[int]:
    """The lectures that a homework's first cell says it "goes with", or else the first it names.

    >>> goes_with("It goes with lectures 2 to 4."), goes_with("It goes with lectures 3, 5 and 17.")
    ([2, 3, 4], [3, 5, 17])
    """
    numbers = r"[Ll]ectures? (\d\d?(?:(?:,|,? and| to) \d\d?)*)\b"
    listed = re.search(f"goes with {numbers}", text) or re.search(numbers, text)
    spans = re.findall(r"(\d+)(?: to (\d+))?", listed[1] if listed else "")
    return [x for first, last in spans for x in range(int(first), int(last or first) + 1)]


def label() -> str | None:
    """The name of the class whose kit this is, and of its workspace in the home folder."""
    return _about().get("label")


def _about() -> dict[str, Any]:
    path = _ROOT / ABOUT
    return json.loads(path.read_bytes()) if path.is_file() else {}
