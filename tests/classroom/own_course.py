"""Editing a course as an instructor would, and reading what its students get."""

import json
import shutil
from pathlib import Path

import nbformat

from lmcourse.classroom.course import read_notebook
from lmcourse.grading.notebook.stripping import students_version
from tests.classroom.making import write


def settle(course, text):
    write(course.root / "course.toml", f'format = 1\ntimezone = "America/New_York"\n{text}')


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")


def add_cell(path, source, kind="markdown"):
    notebook = read_notebook(path)
    notebook.cells.append(getattr(nbformat.v4, f"new_{kind}_cell")(source))
    nbformat.write(notebook, path)


def as_released(course, name, copy_of=None):
    """What `release` writes, without the seconds that proving it takes."""
    if copy_of:
        shutil.copytree(course.folder("source", copy_of), course.folder("source", name))
    for file, source in course.notebooks("source", name).items():
        write(course.folder("release", name) / file, nbformat.writes(students_version(source)))


def text_of(content):
    return "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"])
