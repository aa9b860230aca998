"""A made-up class's installed files, which a test can correct, and a student's work."""

import copy
import json

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.classroom.release.authoring import TEMPLATE
from lmcourse.files import files_in
from lmcourse.grading.notebook.cells import grade_id
from lmcourse.grading.notebook.login_cell import set_login, set_seed
from lmcourse.grading.notebook.stripping import students_version
from lmcourse.study import workspace

SOURCE = nbformat.read(TEMPLATE, 4)
RIGHT = reference_answers(SOURCE)
OWN = "rough_work = 41 + 1"


class Kit:
    """The installed files of a made-up class, and one student's workspace."""

    def __init__(self, root, home):
        self.root, self.home = root, home / "class-7"
        self.path = self.home / "homework/quiz/quiz.ipynb"
        self.data = self.path.with_name("data.csv")
        (self.root / "notebooks").mkdir(parents=True)

    def release(self, edition, data=b"first", change=lambda source: None):
        source = copy.deepcopy(SOURCE)
        change(source)
        notebook = students_version(source)
        set_seed(notebook, 7)
        notebook.metadata.lmcourse = {"cells": []} | ({"edition": edition} if edition else {})
        folder = self.root / "assignments/release/quiz"
        folder.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, folder / "quiz.ipynb")
        (folder / "data.csv").write_bytes(data)
        return notebook

    def teach(self, *numbers, text="As it was."):
        for path in self.root.glob("notebooks/*.ipynb"):
            path.unlink()
        for number in [0, *numbers]:
            cells = [
                new_markdown_cell(text if number else f"Lectures {numbers}", id="text"),
                new_code_cell("answer = ...", id="exercise", metadata={"tags": ["exercise"]}),
                new_markdown_cell("Homework", id="links", metadata={"tags": ["homework-links"]}),
            ]
            path = self.root / f"notebooks/{number:02}-topic.ipynb"
            nbformat.write(new_notebook(cells=cells[: 2 if number else 3]), path)
        about = {"label": "class-7", "lectures": [0, *numbers]}
        (self.root / "course.json").write_text(json.dumps(about), encoding="utf-8")

    def start(self):
        return workspace.lay_out(self.home)

    def work(self, change=lambda notebook: None, path=None):
        notebook = fill_in(nbformat.read(path or self.path, 4), RIGHT)
        set_login(notebook, "zoe")
        notebook.cells.insert(5, new_code_cell(OWN))
        change(notebook)
        (path or self.path).write_text(json.dumps(notebook, indent=1), encoding="utf-8")

    def kept(self):
        found = files_in(self.home / "earlier-copies").values()
        return {path.name: path.read_bytes() for path in found}


def cell(notebook, name):
    return next(x for x in notebook.cells if name in (grade_id(x), x.id))


def sources(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    return [x.source for x in notebook.cells]


def assert_work_is_whole(path):
    notebook = nbformat.read(path, 4)
    assert {name: cell(notebook, name).source for name in RIGHT} == RIGHT
    assert OWN in sources(path) and "login='zoe'" in "".join(sources(path))
