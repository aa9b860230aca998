import sys

import nbformat
import pytest

from lmcourse.classroom.course import Course, create
from lmcourse.classroom.release import release
from lmcourse.study import workspace


def test_the_homework_is_the_released_version(tmp_path):
    workspace.lay_out(tmp_path / "mine")
    create(tmp_path / "course")
    (released,) = release(Course(tmp_path / "course"), "hw01")
    homework = tmp_path / "mine/homework/hw01/hw01.ipynb"
    assert nbformat.read(homework, 4).cells == nbformat.read(released, 4).cells
    text = homework.read_text(encoding="utf-8")
    for secret in ["SOLUTION", "HIDDEN", "mistakes=", "Rubric", "Model answer"]:
        assert secret not in text


def test_work_is_kept_and_a_deleted_file_comes_back(tmp_path):
    workspace.lay_out(tmp_path)
    edited = [tmp_path / "00-start-here.ipynb", tmp_path / "homework/hw01/hw01.ipynb"]
    for path in edited:
        path.write_bytes(b"my work")
    deleted = tmp_path / workspace.lecture_file(2)
    deleted.unlink()
    assert workspace.lay_out(tmp_path) == [deleted]
    assert [path.read_bytes() for path in edited] == [b"my work"] * 2


def test_an_unknown_lecture_is_refused_with_the_choices():
    with pytest.raises(workspace.WorkspaceError, match=r"no lecture 99\. Choose one of: 0, "):
        workspace.lecture_file(99)


@pytest.mark.parametrize("user_id", [0, 1000])
def test_lab_runs_in_this_python_and_as_root_too(tmp_path, monkeypatch, user_id):
    monkeypatch.setattr("os.geteuid", lambda: user_id, raising=False)
    command = workspace.lab_command(tmp_path, "00-start-here.ipynb", ["--no-browser"])
    assert (command[0], command[-1]) == (sys.executable, "--no-browser")
    assert ("--allow-root" in command) == (user_id == 0)
