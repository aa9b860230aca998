"""`lmcourse status`, and the "Next:" line that every command takes from it."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from lmcourse import materials
from lmcourse.classroom.collect import archive
from lmcourse.classroom.course import read_notebook
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.mark.marking import save_mark
from lmcourse.classroom.results import report
from lmcourse.exercises.keys import ChoiceKey
from lmcourse.exercises.questions import questions_in
from lmcourse.grading.notebook.cells import is_test
from tests.classroom.making import CANVAS, command, download, enrolled, quiz, set_terms, write
from tests.grading.running import needs_sandbox

DUE = "due = 2025-10-01 23:59:00\n"


@needs_sandbox
@pytest.mark.xdist_group("warm")
def test_each_command_names_the_step_that_status_does(course, warm):
    def then(expected, *arguments, status=0):
        for printed in [command(course, *arguments, status=status), command(course, "status")]:
            assert expected in printed.rpartition("Next: ")[2]
        return printed

    write(course.root / "source/hw02/hw02.ipynb", quiz())
    set_terms(course, DUE)
    blank = course.notebooks("release", "hw01")["hw01.ipynb"]
    work = nbformat.writes(fill_in(blank, {"x_answer": "x = 42", "why": "So."}))
    files = {"a_11_1_hw01.ipynb": work, "a_LATE_12_2_hw01.ipynb": work, "a_13_3_hw01.pdf": "%PDF"}
    roster, zipped = (str(x.resolve()) for x in [write("class.csv", CANVAS), download(files)])
    export = ["export", "hw01", "--into", roster, "--out", "out.csv"]

    assert "hw02: not released" in then("lmcourse collect hw01 ZIP", "roster", roster)
    assert "hw01: 3 ungraded" in then("lmcourse grade hw01", "collect", "hw01", zipped)
    printed = then("lmcourse mark hw01", "grade", "hw01", status=1)
    assert "al1, al2: unmarked. Not marked: why." in printed
    assert "zn3: unreadable. No notebook to grade: hw01.pdf is a PDF" in printed
    for student in ["al1", "al2"]:
        save_mark(course, "hw01", student, "why", 3)
    assert "al2: time unknown" in then("settle how late the work is", "report", "hw01")
    set_terms(course, DUE + "handed_in.al2 = 2025-10-02 08:00:00")
    then("lmcourse feedback hw01", "report", "hw01")
    then("lmcourse export hw01", "feedback", "hw01")
    assert "feedback done; export done" in then("lmcourse release hw02", *export)

    save_mark(course, "hw01", "al1", "why", 3, "Good.")
    assert "feedback out of date; export done" in then("lmcourse feedback hw01", "status", "hw01")
    set_terms(course, DUE + "handed_in.al2 = 2025-10-03 08:00:00")
    assert "export out of date" in then("lmcourse export hw01", "feedback", "hw01")
    then("lmcourse export hw01 --into", "export", "hw01", "--out", "only-a-look.csv")
    assert "Did you mean 'hw01'?" in command(course, "status", "hw1", status=1)

    # These have nothing to wait for, so they load nothing slow.
    quick = [["status"], ["roster", roster], ["report", "hw01"], export]
    code = (
        "import sys; from lmcourse.cli import app\n"
        f"for x in {quick!r}: assert not app(x, standalone_mode=False)\n"
        "assert not {'nbgrader', 'nbconvert', 'numpy', 'sqlalchemy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=course.root, check=True)


@pytest.mark.parametrize(
    "path", sorted(materials.ASSIGNMENTS.glob("source/*/*.ipynb")), ids=lambda x: Path(x).stem
)
def test_the_report_knows_every_mistake_that_a_shipped_key_names(path):
    for cell in filter(is_test, read_notebook(path).cells):
        for key in (key for question in questions_in(cell.source) for key in question.keys):
            named = key.mistakes.values() if isinstance(key, ChoiceKey) else key.mistakes
            assert set(named) <= report._messages(cell)


@pytest.mark.parametrize("arguments", [("kit", "kit.zip"), ("init", ".")])
def test_a_damaged_gradebook_is_an_error_and_not_a_next_step(course, arguments):
    enrolled(course)
    with contextlib.closing(sqlite3.connect(course.root / "gradebook.db")) as connection:
        connection.execute("UPDATE lmcourse_person SET facts = '{'")
        connection.commit()
    printed = command(course, *arguments, status=1)
    assert "Error: gradebook.db is damaged" in printed
    assert "Next:" not in printed


def test_an_exam_that_is_still_to_come_is_not_the_next_step(course):
    enrolled(course)
    shutil.rmtree(course.root / "release")
    set_terms(course, "[assignments.final]\nentered_points = 50")
    assert command(course, "status").endswith("Next: run `lmcourse release hw01`.")


def test_an_upload_that_was_too_large_is_still_called_so(course, monkeypatch):
    monkeypatch.setattr(archive, "MAX_STUDENT_MB", 1)
    enrolled(course)
    large = download({"a_11_1_hw01.ipynb": "0" * 3_000_000})
    again, place = ["collect", "hw01", str(large.resolve())], str(Path("submitted/al1/hw01"))
    assert place in command(course, *again)
    assert "al1: unreadable. What they handed in was too large" in command(course, "status")
    assert place in command(course, "status")
    write(course.folder("submitted", "hw01", "al1") / "hw01.ipynb", quiz())
    assert place not in command(course, *again)
    assert "al1: ungraded" in command(course, "status")
