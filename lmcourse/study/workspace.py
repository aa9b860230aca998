"""The folder that a learner works in: the lectures, and homework with the answers taken out."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

import nbformat

from lmcourse import materials


class WorkspaceError(Exception):
    """The workspace cannot be opened as asked; the message says what to do."""


def lay_out(folder: Path) -> list[Path]:
    """Add whatever the workspace lacks, and return the new files. No file is ever replaced."""
    added = []
    for original in _files(materials.NOTEBOOKS):
        copy = folder / original.relative_to(materials.NOTEBOOKS)
        if not copy.exists():
            added.append(_create(copy, original.read_bytes()))
    sources = materials.ASSIGNMENTS / "source"
    for original in _files(sources):
        copy = folder / "homework" / original.relative_to(sources)
        if not copy.exists():
            is_notebook = original.suffix == ".ipynb"
            content = _students_version(original) if is_notebook else original.read_bytes()
            added.append(_create(copy, content))
    return added


def lecture_file(number: int) -> str:
    """The file name of a lecture. Lecture 0 is the introduction."""
    lectures = {int(path.name[:2]): path.name for path in materials.NOTEBOOKS.glob("??-*.ipynb")}
    if number not in lectures:
        known = ", ".join(map(str, sorted(lectures)))
        raise WorkspaceError(f"There is no lecture {number}. Choose one of: {known}.")
    return lectures[number]


def lab_command(folder: Path, notebook: str, options: Sequence[str] = ()) -> list[str]:
    """The command that serves the workspace in JupyterLab, open at this notebook."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return [
        *[sys.executable, "-m", "jupyterlab"],
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{quote(notebook)}",
        *(["--allow-root"] if is_root and "--allow-root" not in options else []),
        *options,
    ]


def open_lab(folder: Path, notebook: str, options: Sequence[str] = ()) -> NoReturn:
    """Hand this process over to JupyterLab."""
    command = lab_command(folder, notebook, options)
    # So that `lmcourse` and `pip` in JupyterLab's terminal are this environment's.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment = os.environ | {"PATH": path}
    if sys.platform == "win32":  # where exec would return to the prompt, and lose Ctrl+C
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


def _students_version(source: Path) -> bytes:
    """What `nbgrader generate_assignment` would write, but with no gradebook."""
    from nbgrader import preprocessors as steps  # slow to import, and seldom needed

    notebook = nbformat.read(source, as_version=4)
    for step in [
        steps.LockCells,
        steps.ClearSolutions,
        steps.ClearOutput,
        steps.ClearHiddenTests,
        steps.ClearMarkScheme,
        steps.ComputeChecksums,
    ]:
        notebook, _ = step().preprocess(notebook, {})
    return f"{nbformat.writes(notebook)}\n".encode()


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith((".", "__")) for part in parts):
            yield path


def _create(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content)
    return path
