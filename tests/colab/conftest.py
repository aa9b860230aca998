"""These tests need an environment with Colab's versions, so only `.ci/colab` runs them."""

import subprocess
import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from lmcourse.classroom.course import Course
from lmcourse.classroom.release.colab import colab_files
from lmcourse.classroom.release.handout import handout
from tests.browser.conftest import browser, page  # noqa: F401
from tests.colab.runtime import PYTHON, Runtime, said


def packages():
    listed = subprocess.check_output([PYTHON, "-m", "pip", "list", "--format=freeze"], text=True)
    return set(listed.split())


def add_cell(path, code):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(new_code_cell(code))
    nbformat.write(notebook, path)


def release(course):
    subprocess.run(
        [sys.executable, "-m", "lmcourse", "release", "hw01"], cwd=course.root, check=True
    )


def unpack(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return SimpleNamespace(
        folder=folder,
        wheel=next(folder.glob("*.whl")),
        read=lambda pattern: nbformat.read(next(folder.glob(f"{pattern}.ipynb")), 4),
    )


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """hw01 is released. It and the first lecture each have a data file beside them."""
    folder = tmp_path_factory.mktemp("course")
    subprocess.run([sys.executable, "-m", "lmcourse", "init", folder], check=True)
    (folder / "source/hw01/birds.csv").write_text("mass\n3750\n", encoding="utf-8")
    (folder / "notebooks/cars.csv").write_text("speed\n88\n", encoding="utf-8")
    add_cell(next(folder.glob("notebooks/01-*")), 'assert "88" in open("cars.csv").read()')
    release(Course(folder))
    return Course(folder)


@pytest.fixture(scope="session")
def kit(course, tmp_path_factory):
    """The kit, once a student has installed it from an upload."""
    kit = unpack(colab_files(handout(course)), tmp_path_factory.mktemp("kit"))
    kit.packages_before = packages()
    first = kit.read("drills")
    del first.cells[1:]
    cells = Runtime(tmp_path_factory.mktemp("first"), kit.wheel).run(first)
    assert said(cells[0]).endswith("The course is ready.\n"), said(cells[0])
    kit.packages_after = packages()
    return kit


@pytest.fixture
def runtime(kit, tmp_path):
    return Runtime(tmp_path, kit.wheel)
