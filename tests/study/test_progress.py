import shutil
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.cli import app
from lmcourse.exercises import Practice
from lmcourse.exercises.drills import mastery
from lmcourse.exercises.journal import FILE_NAME, Entry, Journal, lecture_source
from lmcourse.grading.notebook.login_cell import set_login
from lmcourse.materials import NOTEBOOKS, homework
from lmcourse.study import workspace
from lmcourse.study.checked import Answer, Checked
from lmcourse.study.progress import Progress

LAST = max(int(path.name[:2]) for path in NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "lmcourse-workspace"
    (folder / ".lmcourse").mkdir(parents=True)
    (folder / ".lmcourse/workspace.json").touch()
    return folder


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def finish(folder, *lectures):
    for practice in map(Practice, lectures):
        names = practice.exercises + practice.quiz_names
        Journal(folder).record(lecture_source(practice.lecture), dict.fromkeys(names, "right"))


def next_files(folder):
    return [file for _, file in Progress(folder).next_steps]


def test_what_comes_next(folder):
    assert next_files(folder) == ["00-start-here.ipynb"]
    finish(folder, 1)
    assert next_files(folder) == ["02-least-squares.ipynb"]
    finish(folder, 2)
    assert next_files(folder) == ["homework/hw01/hw01.ipynb", "03-the-estimates-are-random.ipynb"]
    finish(folder, 4)
    Journal(folder).record_drill("slope_t_test", "shown")
    assert next_files(folder) == [
        "drills.ipynb",
        "homework/hw01/hw01.ipynb",
        "05-matrices-and-projection.ipynb",
        "03-the-estimates-are-random.ipynb",
    ]


def test_a_refresher_shows_once_begun_and_is_never_asked_for(folder):
    before = Progress(folder)
    assert before.rows == []
    Journal(folder).record("refresher-probability", {"chebyshev_n": "wrong"})
    after = Progress(folder)
    assert after.rows == [["Refresher · Probability", "0 of 7", "0 of 1", "chebyshev_n"]]
    assert (after.summary, after.next_steps) == (before.summary, before.next_steps)
    finish(folder, *range(LAST + 1))
    for unit in Progress(folder).units:
        if unit.is_homework:
            Journal(folder).record(unit.title, dict.fromkeys(unit.questions, "right"))
    assert next_files(folder) == ["drills.ipynb"]


def test_a_released_file_opens_unchanged_and_takes_a_refreshers_answers(folder, monkeypatch):
    released = Path(__file__).parents[1] / "exercises/progress-version-1.db"
    shutil.copyfile(released, folder / FILE_NAME)
    before = Progress(folder)
    assert before.rows and not before.trouble
    assert (folder / FILE_NAME).read_bytes() == released.read_bytes()
    monkeypatch.chdir(folder)
    exec(
        "practice.check('rank_of_groups')",
        {"practice": Practice(refresher="linear-algebra"), "rank_of_groups": 3},
    )
    refresher = ["Refresher · Linear algebra", "1 of 7", "1 of 1", ""]
    assert Progress(folder).rows == [refresher, *before.rows]


def test_every_numbered_homework_names_its_lectures():
    paths = sorted(homework().glob("hw*/*.ipynb"))
    assert [x for path in paths for x in mastery.lectures_for(path)] == list(range(1, 16))


def test_the_command_finds_the_workspace_and_says_how_things_stand(folder, monkeypatch):
    finish(folder, 1)
    Journal(folder).record("lecture02", {"sse_of_line": "wrong", "elasticity": "right"})
    Journal(folder).record_drill("line_from_sums", "wrong")
    monkeypatch.chdir(folder.parent)
    output = command("progress").output
    questions = len(Practice(2).exercises + Practice(2).quiz_names)
    for line in [
        f"Lectures done: 1 of {LAST}.",
        f"Done: 1 of {questions}. Right first time: 1 of 2.\n  To put right: sse_of_line\n",
        "- Lecture 02: A line from sums of squares\n",
        "- Finish Lecture 02 · Least squares (02-least-squares.ipynb)",
    ]:
        assert line in output
    monkeypatch.chdir(folder / ".lmcourse")
    assert command("progress").output == output
    assert '<a href="drills.ipynb">' in Progress()._repr_html_()


def test_outside_a_workspace_the_command_says_what_to_do(tmp_path):
    result = command("progress", tmp_path)
    assert result.exit_code == 1 and "lmcourse start" in result.output


def test_a_damaged_file_is_not_shown_as_no_progress(folder):
    (folder / FILE_NAME).write_bytes(b"not a database")
    result = command("progress", folder)
    assert result.exit_code == 1 and "is damaged" in result.output and "done" not in result.output
    assert "is damaged" in Progress(folder)._repr_html_()


def test_homework_is_recorded_and_a_solution_is_not_mastery(installed, folder):
    workspace.lay_out(folder)
    path = folder / "homework/quiz/quiz.ipynb"
    assert command("check", path, "--solution", "new_units").exit_code == 0
    notebook = fill_in(nbformat.read(path, 4), reference_answers(nbformat.read(installed, 4)))
    set_login(notebook, "zoe")
    nbformat.write(notebook, path)
    assert command("check", path).exit_code == 0
    command("check", path, "--solution", "new_units")
    assert Journal(folder).read().answers["quiz"]["new_units"] == Entry("shown", "right")
    assert Progress(folder).rows == [["quiz", "✓ 5 of 5", "3 of 4", ""]]


def test_homework_follows_its_latest_check_and_visible_checks_are_not_marks(folder):
    answers = [Answer("a", "right"), Answer("b", "unanswered")]
    assert Checked("hw01", answers, has_keys=False).outcomes == {"a": "passing"}
    journal = Journal(folder)
    for outcome in ["right", "wrong"]:
        journal.record("hw01", {"a": outcome}, may_undo=True)
    assert journal.read().answers == {"hw01": {"a": Entry("right", "wrong")}}


def test_a_skipped_lecture_comes_before_the_homework_that_needs_it(folder):
    finish(folder, 6)
    first, *others = next_files(folder)
    assert (first[:2], others[0]) == ("01", "homework/hw01/hw01.ipynb")


def test_a_check_that_finds_blanks_forgets_the_right_and_the_wrong_alike(folder):
    journal = Journal(folder)
    journal.record("hw01", {"a": "right", "b": "wrong", "c": "wrong", "d": "shown", "e": "written"})
    journal.record("hw01", {"b": "right"})
    answers = [*(Answer(name, "unanswered") for name in "abcd"), Answer("e", "written")]
    Checked("hw01", answers, has_keys=True).record(journal)
    assert journal.read().answers == {
        "hw01": {"d": Entry("shown", "shown"), "e": Entry("written", "written")}
    }
    assert Progress(folder).weak == []


def test_homework_that_is_done_moves_the_next_step_past_its_lectures(folder):
    for unit in [x for x in Progress(folder).units if x.is_homework][:7]:
        Journal(folder).record(unit.title, dict.fromkeys(unit.questions, "right"))
    assert next_files(folder) == ["homework/project/project.ipynb", workspace.lecture_file(15)]
