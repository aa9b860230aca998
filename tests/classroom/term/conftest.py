import shutil

import pytest
from nbgrader.converters import GenerateAssignment

from lmcourse.classroom.course import Course, create
from tests.classroom.term.making import quiz, write


@pytest.fixture(scope="session")
def released_quiz(tmp_path_factory):
    """Made once and copied, because a new gradebook takes seconds."""
    folder = tmp_path_factory.mktemp("term")
    create(folder)
    shutil.rmtree(folder / "source")
    write(folder / "source/hw01/hw01.ipynb", quiz())
    Course(folder).convert(GenerateAssignment, assignment_id="hw01")
    return folder


@pytest.fixture
def course(released_quiz, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Course(shutil.copytree(released_quiz, tmp_path / "Stats 101"))
