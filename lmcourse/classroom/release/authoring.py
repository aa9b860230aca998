"""`lmcourse new`: an assignment or a lecture, for an instructor to edit."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.teaching.identity import settled_identity
from lmcourse.classroom.teaching.lectures import FOLDER, lectures_folder
from lmcourse.files import files_in, is_device, write_whole
from lmcourse.grading.notebook.login_cell import set_seed

TEMPLATE = Path(__file__).with_name("templates") / "assignment.ipynb"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


def course_seed(course: Course) -> int:
    return settled_identity(course).seed


def new_assignment(course: Course, name: str) -> Path:
    """Write the source notebook, with the course's seed, and return its path."""
    if not _NAME.fullmatch(name):
        raise CourseError(
            f"{name!r:.60} cannot name an assignment. Use at most 40 of the letters a to z, "
            "digits, - and _, and begin with a letter or a digit: quiz1, say."
        )
    if is_device(name):
        raise CourseError(f"Windows allows no file called {name}. Choose another name.")
    folder = course.folder("source", name)
    # Windows and macOS do not tell hw01 from HW01.
    for other in folder.parent.glob("*"):
        is_left_over = other.name == name and other.is_dir() and not files_in(other, [".*.draft"])
        if other.name.lower() == name.lower() and not is_left_over:
            raise CourseError(f"{other} is already there. Edit it, or choose another name.")
    notebook = read_notebook(TEMPLATE)
    set_seed(notebook, course_seed(course))
    for cell in notebook.cells:
        cell.source = cell.source.replace("ASSIGNMENT", name)
    write_whole(folder / f"{name}.ipynb", _as_file(notebook))
    return folder / f"{name}.ipynb"


def new_lecture(course: Course, title: str) -> tuple[Path, Path]:
    """Write a notebook and its keys, under a number that no lecture has had, and return both."""
    folder, title = course.root / FOLDER, " ".join(title.split())
    if lectures_folder(course) != folder:
        raise CourseError(f"This course has no lectures in {FOLDER}/. Run `lmcourse update` first.")
    if not (words := re.findall(r"[^\W_]+", title.lower())):
        raise CourseError(
            'Give the lecture a title, as in `lmcourse new --lecture "Mixed models"`.'
        )
    # Progress and drills go by a lecture's number, so a dropped lecture's is not used again.
    taken = [*materials.lectures(), *materials.lectures_in(folder)]
    free = (
        x for x in range(max(taken) + 1, 100) if not (folder / materials.keys_of(f"{x}")).exists()
    )
    if not (number := next(free, None)):
        raise CourseError(
            f"Lectures are numbered up to 99. Give lower numbers to those in {FOLDER}/."
        )
    notebook = read_notebook(TEMPLATE.with_name("lecture.ipynb"))
    for cell in notebook.cells:
        cell.source = cell.source.replace("NUMBER · TITLE", f"{number} · {title}")
        cell.source = cell.source.replace("lecture=0", f"lecture={number}")
    path = folder / f"{number}-{'-'.join(words)[:60]}.ipynb"
    keys = TEMPLATE.with_name("lecture_keys.txt").read_text(encoding="utf-8")
    write_whole(folder / materials.keys_of(path.name), keys.replace("NUMBER", str(number)).encode())
    write_whole(path, _as_file(notebook))
    return path, folder / materials.keys_of(path.name)


def _as_file(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
