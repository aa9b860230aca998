import shutil

import pytest
from nbgrader.converters import GenerateAssignment

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course
from lmcourse.classroom.grade import workers
from lmcourse.classroom.grade.submission import grade_submission
from lmcourse.classroom.opening import opened
from lmcourse.grading.sandbox.canary import proved_runner
from lmcourse.grading.sandbox.confinement import View, sandboxes
from lmcourse.grading.sandbox.limits import Limits
from tests.classroom.making import quiz, write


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


@pytest.fixture(scope="session")
def runner():
    with proved_runner(sandboxes(View()), Limits()) as runner:
        yield runner


@pytest.fixture
def warm(runner, monkeypatch):
    """Grade with one runner for all the tests: starting workers is most of a small run."""

    def results(folders, paper, *_):
        for student, folder in folders.items():
            yield student, grade_submission(folder, paper, runner)

    monkeypatch.setattr(workers, "results", results)


@pytest.fixture(scope="session")
def as_shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped")
    create(folder)
    opened(Course(folder))  # which makes the gradebook
    return folder


@pytest.fixture
def own(as_shipped, tmp_path):
    """A course as `init` leaves it, with every lecture and assignment."""
    return Course(shutil.copytree(as_shipped, tmp_path / "Stats 101"))
