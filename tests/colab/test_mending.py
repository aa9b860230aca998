"""A homework is damaged, or its data are corrected, while a student is at work on it."""

import dataclasses
import functools
import http.server
import shutil
import threading

import nbformat
import pytest

from lmcourse.classroom.course import Course
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.classroom.release.colab import colab_files
from lmcourse.classroom.release.handout import handout
from lmcourse.grading.notebook.login_cell import set_login
from tests.colab.conftest import release, unpack
from tests.colab.runtime import Runtime, complaints, said

SHOW = "print(open('birds.csv').read())"
MEND = "from lmcourse.study.colab import mend\nmend()"


@pytest.fixture
def site(tmp_path):
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def first_cell(notebook):
    return nbformat.from_dict({**notebook, "cells": notebook.cells[:1]})


def test_a_damaged_homework_is_mended(kit, runtime):
    whole, work = kit.read("homework/hw01/hw01"), kit.read("homework/hw01/hw01")
    del work.cells[4]
    check = "from lmcourse.study.notebook import check_notebook\ncheck_notebook()"
    _, checked, _ = runtime.run(first_cell(work), check, MEND, opened=work)
    assert "Damage:" in said(checked)
    assert said(checked).endswith("mend()\n")
    assert "from your instructor" not in " ".join(said(checked).split())
    mended = nbformat.read(runtime.folder / "downloaded.ipynb", 4)
    assert [x.source for x in mended.cells] == [x.source for x in whole.cells]


def test_a_sound_homework_is_not_downloaded_again(kit, runtime):
    work = kit.read("homework/hw01/hw01")
    _, mended = runtime.run(first_cell(work), MEND, opened=work)
    assert "needs no mending" in said(mended)
    assert not (runtime.folder / "downloaded.ipynb").exists()


def test_an_old_copy_is_stopped_and_its_answers_are_brought_across(course, kit, site, tmp_path):
    def publish():
        given = dataclasses.replace(handout(course), site=site)
        return unpack(colab_files(given), tmp_path / "site/colab").read("homework/hw01/hw01")

    course = Course(shutil.copytree(course.root, tmp_path / "course"))
    answers = reference_answers(course.notebooks("source", "hw01")["hw01.ipynb"])
    work = fill_in(publish(), answers)
    set_login(work, "zoe")
    work.cells.insert(4, nbformat.v4.new_code_cell("my_own = 1"))
    next(x for x in work.cells if x.source.startswith("# Try it here")).source += "\nmine = 2"
    expected = [x.source for x in work.cells[1:]]
    work.cells.append(nbformat.v4.new_code_cell(MEND))
    (course.root / "source/hw01/birds.csv").write_text("mass\n3800\n", encoding="utf-8")
    release(course)
    latest = publish()

    runtime = Runtime(tmp_path / "runtime", chosen=None)
    stopped, mended = runtime.run(first_cell(work), MEND, opened=work)
    assert stopped.outputs[-1].output_type == "error"
    assert "Your instructor has corrected this homework" in said(stopped)
    assert "latest version, with your answers in it" in said(mended)
    assert "may not hold what you meant" not in said(mended)

    new = nbformat.read(runtime.folder / "downloaded.ipynb", 4)
    nbformat.validate(new)
    assert (new.cells[0], new.metadata) == (latest.cells[0], latest.metadata)
    assert [x.source for x in new.cells[1:]] == expected
    cells = runtime.run(first_cell(new), SHOW)
    assert complaints(cells) == []
    assert [said(x).split() for x in cells] == [["The", "course", "is", "ready."], ["mass", "3800"]]
