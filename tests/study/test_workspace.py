import json
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from lmcourse.cli import app
from lmcourse.exercises.journal import Journal
from lmcourse.grading.notebook.cells import is_solution
from lmcourse.study import check, workspace
from lmcourse.study.copies.damage import is_as_given
from lmcourse.study.copies.mending import mend
from tests.classroom.making import write


def upgrade(source, text):
    notebook = nbformat.read(source, 4)
    notebook.cells[0].source = text
    nbformat.write(notebook, source)


def test_the_homework_holds_no_answer_and_is_made_without_nbgrader(tmp_path):
    code = (
        "import sys, pathlib; from lmcourse.study import check, workspace\n"
        "workspace.lay_out(pathlib.Path()); assert 'nbgrader' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert (tmp_path / "homework/hw01/hw01.ipynb").is_file()
    for path in tmp_path.glob("homework/*/*.ipynb"):
        text = path.read_text(encoding="utf-8")
        nbformat.validate(json.loads(text))
        for secret in ["SOLUTION", "HIDDEN", "mistakes=", "Rubric", "Model answer"]:
            assert secret not in text


def test_the_homework_folder_is_there_before_any_homework_is(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace.handouts, "homework", list)
    workspace.lay_out(tmp_path)
    assert list((tmp_path / "homework").iterdir()) == []


def test_a_new_version_replaces_a_blank_and_waits_beside_work(tmp_path, installed):
    workspace.lay_out(tmp_path)
    own = tmp_path / "homework/quiz/quiz.ipynb"
    upgrade(installed, "Second")
    assert workspace.lay_out(tmp_path).updated == [own]
    assert nbformat.read(own, 4).cells[0].source == "Second"
    own.write_bytes(work := own.read_bytes().replace(b"YOUR ANSWER HERE", b"My answer."))
    assert workspace.lay_out(tmp_path) == workspace.Changes()
    upgrade(installed, "Third")
    assert "quiz.ipynb is out of date" in workspace.lay_out(tmp_path).notices[0]
    assert own.read_bytes() == work


def test_start_inside_a_workspace_makes_no_second_one(tmp_path, installed, monkeypatch):
    workspace.lay_out(tmp_path / "mine")
    monkeypatch.chdir(tmp_path / "mine/homework/quiz")
    opened = []
    monkeypatch.setattr(workspace, "open_lab", lambda folder, *_: opened.append(folder))
    for arguments in [[], ["."], ["lmcourse-workspace"]]:
        assert CliRunner().invoke(app, ["start", *arguments]).exit_code == 0
    assert opened == [tmp_path / "mine"] * 3
    assert len(list(tmp_path.rglob("workspace.json"))) == 1


@pytest.mark.parametrize("text", ["", "[1]", '{"version": 1}', '{"version": 1, "editions": 3}'])
def test_a_damaged_record_is_begun_again(tmp_path, installed, text):
    workspace.lay_out(tmp_path)
    (tmp_path / ".lmcourse/workspace.json").write_text(text, encoding="utf-8")
    assert workspace.lay_out(tmp_path) == workspace.Changes()
    upgrade(installed, "Second")
    assert len(workspace.lay_out(tmp_path).updated) == 1


def test_a_later_versions_record_is_left_alone(tmp_path, installed):
    record = tmp_path / ".lmcourse/workspace.json"
    record.parent.mkdir()
    record.write_bytes(b'{"version": 2}')
    assert workspace.lay_out(tmp_path).added
    assert record.read_bytes() == b'{"version": 2}'


def test_work_is_kept_and_a_deleted_file_comes_back(tmp_path):
    workspace.lay_out(tmp_path)
    edited = [tmp_path / workspace.lecture_file(1), tmp_path / "homework/hw01/hw01.ipynb"]
    for path in edited:
        path.write_bytes(b"my work")
    deleted = tmp_path / workspace.lecture_file(2)
    deleted.unlink()
    assert workspace.lay_out(tmp_path).added == [deleted]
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


@pytest.mark.parametrize(
    ("options", "is_quiet"), [([], True), (["--port", "9000"], True), (["--ip=0.0.0.0"], False)]
)
def test_lab_is_quiet_unless_an_option_may_call_for_a_warning(
    tmp_path, monkeypatch, options, is_quiet
):
    monkeypatch.delenv("JUPYTER_TOKEN", raising=False)
    command = workspace.lab_command(tmp_path, "00-start-here.ipynb", options)
    assert ("--log-level=ERROR" in command) == is_quiet


def test_a_workspace_that_the_released_commit_made_opens_whole(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "classroom/released/workspace.zip") as archive:
        archive.extractall(tmp_path)
    own = tmp_path / "homework/hw01/hw01.ipynb"
    before = own.read_bytes()
    workspace.lay_out(tmp_path)
    assert own.read_bytes() == before
    answers = Journal(tmp_path).read().answers
    assert {x: y.latest for x, y in answers["lecture03"].items()} == {
        "slope_sd": "right",
        "height_se": "wrong",
    }
    assert answers["hw01"]["not_linear"].latest == "wrong"
    checked = check.check(own)
    assert not checked.errors
    assert "hw01.ipynb is out of date" in checked.out_of_date
    assert {x.name: x.status for x in checked.answers}["not_linear"] == "passing"

    cells = nbformat.read(own, 4).cells
    answers = {x.source for x in cells if is_solution(x) and not is_as_given(x)}
    mend(own)
    assert answers and answers <= {x.source for x in nbformat.read(own, 4).cells}
    assert workspace.lay_out(tmp_path) == workspace.Changes()


@pytest.fixture
def course(tmp_path):
    for name in ["nbgrader_config.py", "notebooks/00-mine.ipynb", "notebooks/17-my own.ipynb"]:
        write(tmp_path / "course" / name, "")
    write(tmp_path / "course/source/quiz/quiz.ipynb", "")
    return tmp_path / "course"


def start(monkeypatch, place, *arguments):
    """What `lmcourse start` opens, or else what it prints."""
    opened = []
    monkeypatch.setattr(workspace, "open_lab", lambda x, y, _: opened.append((x.resolve(), y)))
    monkeypatch.chdir(place)
    result = CliRunner().invoke(app, ["start", *arguments], catch_exceptions=False)
    return opened[0] if opened else " ".join(result.output.split())


@pytest.mark.parametrize(
    ("place", "named"),
    [(".", []), ("source/quiz", []), (".", ["."]), (".", ["notebooks"]), ("..", ["course"])],
)
def test_an_instructor_opens_their_own_lecture(course, monkeypatch, place, named):
    before = set(course.parent.rglob("*"))
    opened = start(monkeypatch, course / place, *named, "--lecture=17")
    assert opened == (course, "notebooks/17-my own.ipynb")
    assert "Choose one of: 0, 17." in start(monkeypatch, course, "--lecture=2")
    assert set(course.parent.rglob("*")) == before


@pytest.mark.parametrize("named", ["notebooks/mine", "source/quiz", "release/quiz/mine"])
def test_no_workspace_is_made_where_it_could_be_handed_out(course, monkeypatch, named):
    before = set(course.rglob("*"))
    assert "could be handed out" in start(monkeypatch, course, named)
    assert set(course.rglob("*")) == before


def test_an_instructor_can_still_have_a_workspace(course, installed, monkeypatch):
    expected = (course / "mine", "00-start-here.ipynb")
    assert start(monkeypatch, course, "mine") == expected
    assert start(monkeypatch, course / "mine/homework") == expected
    (course / "notebooks/00-mine.ipynb").unlink()  # so the course teaches the installed lectures
    assert start(monkeypatch, course)[0] == course / "lmcourse-workspace"
    assert "could be handed out" in start(monkeypatch, course / "source/quiz")
