"""A class's kit, a student's workspace, and what happens to it in a term."""

import os
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from typer.testing import CliRunner

from lmcourse import materials
from lmcourse.classroom.demo import fill_in
from lmcourse.cli import app
from lmcourse.exercises.drills import mastery
from lmcourse.exercises.journal import Journal
from lmcourse.files import files_in
from lmcourse.grading.notebook.cells import stamp
from lmcourse.grading.notebook.login_cell import seed_of, set_login, set_seed
from lmcourse.grading.repair import repair
from lmcourse.study import workspace
from lmcourse.study.check import check
from lmcourse.study.checked import CheckError, describe
from lmcourse.study.copies import mending
from lmcourse.study.copies.damage import damage
from lmcourse.study.copies.mending import mend
from lmcourse.study.copies.standing import copy_at
from lmcourse.study.progress import Progress
from tests.study.kit import OWN, RIGHT, Kit, assert_work_is_whole, cell, sources


@pytest.fixture
def kit(tmp_path, monkeypatch):
    kit = Kit(tmp_path / "kit", tmp_path / "home")
    monkeypatch.setattr(materials, "_ROOT", kit.root)
    monkeypatch.setattr(materials, "NOTEBOOKS", kit.root / "notebooks")
    monkeypatch.setattr(materials, "ASSIGNMENTS", kit.root / "assignments")
    monkeypatch.setattr("pathlib.Path.home", lambda: kit.home.parent)
    monkeypatch.chdir(tmp_path)
    kit.teach(1, 2)
    kit.blank = kit.release("one")
    kit.start()
    mastery.kinds.cache_clear()
    yield kit
    mastery.kinds.cache_clear()


def strip_labels(notebook):
    for each in notebook.cells:
        each.metadata = {}


DAMAGE = {
    "The check of `food_slope` under “2": lambda x: x.cells.remove(cell(x, "food_slope")),
    "is there 2 times": lambda x: x.cells.append(cell(x, "food_slope_answer") | {"id": "twin"}),
    "was edited": lambda x: cell(x, "setup").update(source="import numpy as np"),
    "was changed from Code to Raw": lambda x: cell(x, "new_units_answer").update(cell_type="raw"),
    "was moved": lambda x: x.cells.insert(0, x.cells.pop(x.cells.index(cell(x, "new_units")))),
    "lost the hidden labels": strip_labels,
    "The course's number": lambda x: set_seed(x, 8),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_put_in_plain_words_and_mended_with_all_work_kept(kit, words):
    kit.work(DAMAGE[words])
    before = kit.path.read_bytes()
    (fault,) = damage(copy_at(kit.path).notebook, kit.blank)
    assert words in fault
    assert not any(word in fault for word in ["nbgrader", "metadata", "release", "_answer"])
    assert f"- {fault}" in mend(kit.path).report
    assert_work_is_whole(kit.path)
    mended = nbformat.read(kit.path, 4)
    assert (repair(mended, kit.blank).repairs, seed_of(mended)) == ([], 7)
    assert kit.kept() == {"quiz-earlier.ipynb": before, "data.csv": b"first"}
    assert mend(kit.path).written == []


def test_a_deleted_login_cell_is_not_where_to_type(kit):
    kit.work(lambda notebook: notebook.cells.remove(cell(notebook, "login")))
    text = " ".join(" ".join(describe(check(kit.path), how="Press it")).split())
    assert "The cell for your login is missing." in text and "Press it to mend it." in text
    assert "Type it in the cell" not in text
    assert (
        "Look at the cell near the top, and type your login again if it is blank."
        in mend(kit.path).report
    )
    assert seed_of(nbformat.read(kit.path, 4)) == 7


def test_two_versions_of_an_answer_are_both_kept_and_pointed_out(kit):
    def answer_twice(notebook):
        other = cell(notebook, "new_units_answer") | {"id": "twin", "source": "new_units = 'c'"}
        notebook.cells.insert(notebook.cells.index(cell(notebook, "new_units")), other)

    kit.work(answer_twice)
    advice = " ".join(mend(kit.path).report).partition("may not hold what you meant")[2]
    assert "`new_units`" in advice and "The last one above its check" in advice
    assert {"new_units = 'c'", RIGHT["new_units_answer"]} <= set(sources(kit.path))


@pytest.mark.parametrize("editions", [("one", "two"), (None, "two"), (None, None)])
def test_a_corrected_data_file_comes_only_with_its_notebook(kit, editions):
    shutil.rmtree(kit.home)
    kit.release(editions[0])
    kit.start()
    kit.work()
    before = kit.path.read_bytes()
    kit.release(editions[1], b"second")
    for _ in range(2):
        (notice,) = kit.start().notices
        assert "homework/quiz/quiz.ipynb is out of date" in notice
    assert (kit.path.read_bytes(), kit.data.read_bytes()) == (before, b"first")
    assert notice in repr(Progress(kit.home))

    mend(kit.path)
    assert_work_is_whole(kit.path)
    assert stamp(nbformat.read(kit.path, 4)).get("edition") == editions[1]
    assert kit.data.read_bytes() == b"second"
    assert kit.kept() == {"quiz-earlier.ipynb": before, "data.csv": b"first"}
    assert kit.start() == workspace.Changes()
    assert sorted(x.name for x in kit.path.parent.iterdir()) == ["data.csv", "quiz.ipynb"]


def reword(source):
    cell(source, "q1").source = "## 1. Reworded\n\nAnother question."
    cell(source, "setup").source += "\nmore = 1"
    source.cells.insert(3, new_code_cell("print('a new cell')", id="new"))


@pytest.mark.parametrize("has_original", [True, False])
def test_answers_go_into_the_new_text_and_none_of_the_old_text_follows(kit, has_original):
    kit.work()
    if not has_original:
        shutil.rmtree(kit.home / ".lmcourse/originals")
    latest = kit.release("two", change=reword)
    assert any("have changed: the introduction; 1. Reworded." in x for x in mend(kit.path).report)
    expected = fill_in(latest, RIGHT)
    set_login(expected, "zoe")
    assert [x for x in sources(kit.path) if x != OWN] == [x.source for x in expected.cells]
    assert_work_is_whole(kit.path)


def test_the_answer_to_a_dropped_question_is_kept(kit):
    kit.work()
    kit.release("two", change=lambda x: x.cells.remove(cell(x, "reading")))
    mend(kit.path)
    assert RIGHT["reading"] in sources(kit.path)


def test_check_runs_an_old_copy_on_the_old_file_and_the_command_brings_it_across(kit):
    reads = new_code_cell("assert open('data.csv').read() == 'first', 'the new file'")
    kit.work(lambda notebook: notebook.cells.append(reads))
    kit.release("two", b"second", reword)
    kit.start()
    checked = check(kit.path)
    assert "out of date" in checked.out_of_date and not checked.is_clean
    assert (checked.name, checked.errors, checked.damage) == ("quiz", [], [])
    output = CliRunner().invoke(app, ["check", "quiz", "--mend"], catch_exceptions=False).output
    assert "the new file" in output and "out of date" not in output


def test_homework_that_is_not_begun_is_simply_replaced(kit):
    (kit.root / "assignments/release/quiz/old.csv").write_bytes(b"withdrawn later")
    kit.start()
    (kit.root / "assignments/release/quiz/old.csv").unlink()
    kit.release("two", b"second", reword)
    assert not kit.start().notices
    assert stamp(nbformat.read(kit.path, 4))["edition"] == "two"
    assert files_in(kit.path.parent).keys() == {"quiz.ipynb", "data.csv"}
    assert (kit.data.read_bytes(), kit.kept()) == (b"second", {})


def test_an_edited_data_file_is_named_and_is_kept_when_it_is_replaced(kit):
    kit.data.write_bytes(b"edited")
    assert kit.start() == workspace.Changes()
    assert check(kit.path).damage == [
        "The file data.csv was changed. Your work is marked with the course's own file."
    ]
    kit.release("two", b"second")
    kit.start()
    assert (kit.data.read_bytes(), kit.kept()) == (b"second", {"data.csv": b"edited"})


def test_a_renamed_copy_holds_the_data_back_and_moves_with_it(kit):
    kit.work()
    mine = kit.path.rename(kit.path.with_name("zoe.ipynb"))
    kit.start()
    assert sources(kit.path) == [x.source for x in kit.blank.cells]
    kit.release("two", b"second")
    assert "zoe.ipynb is out of date" in kit.start().notices[0]
    assert kit.data.read_bytes() == b"first"
    assert any("several copies" in line for line in mend(kit.path).report)
    assert_work_is_whole(mine)
    assert [stamp(nbformat.read(x, 4))["edition"] for x in [mine, kit.path]] == ["two", "two"]


def test_corrections_that_the_released_commit_put_beside_are_taken_up(kit):
    """It left the old notebook and data in place, and recorded the new ones as given."""
    shutil.rmtree(kit.home)
    old = kit.release(None)
    kit.release(None, b"second", reword)
    kit.start()
    shutil.rmtree(kit.home / ".lmcourse/originals")
    offered = kit.path.rename(kit.path.with_stem("quiz-new"))
    kit.data.rename(kit.data.with_stem("data-new"))
    nbformat.write(old, kit.path)
    kit.data.write_bytes(b"first")
    kit.work()
    kit.work(path=offered)
    assert len(kit.start().notices) == 2
    assert kit.data.read_bytes() == b"first"
    mend(offered)
    assert sorted(sources(kit.path)) == sorted(sources(offered))
    assert_work_is_whole(kit.path)
    assert kit.data.read_bytes() == b"second" and not kit.start().notices


def test_a_copy_that_may_be_newer_than_the_kit_is_not_taken_back(kit):
    nbformat.write(kit.release("two", change=reword), kit.path)
    before = kit.path.read_bytes()
    kit.release("one")
    assert "get the latest kit" in kit.start().notices[0]
    assert kit.path.read_bytes() == before


def test_another_classs_homework_is_never_rewritten(kit):
    set_seed(other := kit.release("elsewhere"), 99)
    nbformat.write(other, kit.path)
    before = kit.path.read_bytes()
    kit.release("two", b"second")
    kit.start()
    with pytest.raises(CheckError, match="no original"):
        mend(kit.path)
    assert (kit.path.read_bytes(), kit.data.read_bytes()) == (before, b"first")


def test_if_one_file_cannot_be_written_none_changes(kit, monkeypatch):
    kit.work()
    before, write = kit.path.read_bytes(), mending.write_whole
    kit.release("two", b"second")

    def locked(path, content):
        if path == kit.path:
            raise PermissionError("in use")
        write(path, content)

    monkeypatch.setattr(mending, "write_whole", locked)
    with pytest.raises(PermissionError):
        mend(kit.path)
    assert (kit.path.read_bytes(), kit.data.read_bytes()) == (before, b"first")


@pytest.mark.parametrize("spoil", [lambda x: x[:-300], lambda x: x.replace(b'"# ', b"# ", 1)])
def test_a_file_that_is_not_json_gives_up_its_answers(kit, spoil):
    kit.work()
    kit.path.write_bytes(broken := spoil(kit.path.read_bytes()))
    assert kit.start().notices == ["homework/quiz/quiz.ipynb cannot be opened."]
    with pytest.raises(CheckError, match="Mend a notebook"):
        check(kit.path)
    mend(kit.path)
    assert_work_is_whole(kit.path)
    assert len(sources(kit.path)) == len(kit.blank.cells) + 1
    assert kit.kept()["quiz-earlier.ipynb"] == broken


def test_a_deleted_homework_comes_back_as_it_was_last_checked_or_saved(kit):
    kit.work()
    check(kit.path)
    for restore in [kit.start, lambda: mend(kit.path)]:
        shutil.rmtree(kit.path.parent)
        restore()
        assert_work_is_whole(kit.path)
        assert kit.data.read_bytes() == b"first"
    kit.path.unlink()
    report = " ".join(mend(kit.path).report)
    assert "that you last checked" in report and "later work is not in it" in report
    checkpoint = kit.path.parent / ".ipynb_checkpoints/quiz-checkpoint.ipynb"
    checkpoint.parent.mkdir()
    kit.work(lambda notebook: notebook.cells.append(new_code_cell("later = 1")))
    shutil.copyfile(kit.path, checkpoint)
    os.utime(kit.home / ".lmcourse/checked/homework/quiz/quiz.ipynb", (0, 0))
    kit.path.write_bytes(b"")
    kit.start()
    assert "later = 1" in sources(kit.path)


def test_starting_again_keeps_a_copy_that_is_not_to_be_handed_in(kit):
    kit.work()
    Journal(kit.home).record("quiz", {"food_slope": "passing", "new_units": "wrong"})
    mend(kit.path, afresh=True)
    assert sources(kit.path) == [x.source for x in kit.blank.cells]
    assert Progress(kit.home).rows == []
    (earlier,) = kit.home.glob("earlier-copies/*/quiz-earlier.ipynb")
    assert_work_is_whole(earlier)
    with pytest.raises(CheckError, match=r"Do not hand it in.*type `homework/quiz/quiz.ipynb`"):
        check(earlier)


def answer_lecture(path):
    notebook = nbformat.read(path, 4)
    cell(notebook, "exercise").source = "answer = 3"
    notebook.cells.insert(1, new_code_cell(OWN))
    nbformat.write(notebook, path)


def test_lectures_follow_the_course_and_keep_their_work(kit):
    kit.teach(1, 2, 3, 4)
    kit.start()
    paths = [kit.home / f"{number:02}-topic.ipynb" for number in range(5)]
    for number in [0, 2, 4]:
        answer_lecture(paths[number])
    kit.teach(20, 2, 1, text="Corrected.")
    (notice,) = kit.start().notices
    links = "Homework\n\n[quiz](homework/quiz/quiz.ipynb)"
    assert sources(paths[0]) == ["Lectures (20, 2, 1)", OWN, "answer = 3", links]
    assert sources(paths[1]) == ["Corrected.", "answer = ..."]
    assert "02-topic.ipynb is out of date" in notice and "As it was." in sources(paths[2])
    assert (paths[3].exists(), paths[4].exists()) == (False, True)
    mend(paths[2])
    assert sources(paths[2]) == ["Corrected.", OWN, "answer = 3"]
    assert kit.start() == workspace.Changes()


def test_a_cell_that_both_changed_runs_as_the_course_has_it(kit):
    path = kit.home / "01-topic.ipynb"
    path.write_bytes(path.read_bytes().replace(b"As it was.", b"My note."))
    kit.teach(1, text="Corrected.")
    mend(path)
    first, note, _ = sources(path)
    assert first == "Corrected." and note.endswith("    My note.")


def test_a_lectures_data_follow_corrections_and_its_keys_stay_behind(kit):
    installed, own = kit.root / "notebooks/data/cars.csv", kit.home / "data/cars.csv"
    for path in [installed, kit.root / "notebooks/keys/lecture01.py"]:
        path.parent.mkdir()
        path.write_bytes(b"1")
    kit.start()
    installed.write_bytes(b"2")
    assert (kit.start().updated, own.read_bytes(), kit.kept()) == ([own], b"2", {})
    own.write_bytes(b"mine")
    assert kit.start() == workspace.Changes()
    installed.write_bytes(b"3")
    kit.start()
    assert (own.read_bytes(), kit.kept()) == (b"3", {"cars.csv": b"mine"})
    assert not (kit.home / "keys").exists()


def test_a_kit_has_one_workspace_from_anywhere(kit, monkeypatch):
    assert workspace.locate() == kit.home
    assert workspace.find_notebook(kit.path.relative_to(kit.home)) == kit.path
    monkeypatch.chdir(kit.path.parent)
    assert workspace.locate() == workspace.locate(kit.path.with_name("mine")) == kit.home
    (kit.root / "assignments/source").mkdir()  # as in an installation for studying alone
    with pytest.raises(workspace.WorkspaceError, match="class's workspace"):
        kit.start()


def test_progress_follows_the_order_of_teaching_in_a_bare_kit(kit):
    shutil.rmtree(kit.root / "assignments")
    kit.teach(20, 5, 3)
    (kit.root / "notebooks/keys").mkdir()
    for number in [5, 3]:
        keys = "def answer(q): ...\nEXERCISES = [answer]"
        (kit.root / f"notebooks/keys/lecture{number:02}.py").write_text(keys, encoding="utf-8")
    kit.start()
    assert sources(kit.home / "00-topic.ipynb")[-1].endswith("has been handed out yet.")
    steps = [step for step, _ in Progress(kit.home).next_steps]
    assert steps[-2:] == ["Read Lecture 20 · topic", "Begin Lecture 05 · topic"]
    Journal(kit.home).record("lecture05", {"answer": "right"})
    progress = Progress(kit.home)
    assert progress.next_steps == [("Begin Lecture 03 · topic", "03-topic.ipynb")]
    assert progress.summary.startswith("Lectures done: 1 of 2. Assignments done: 0 of 0.")
