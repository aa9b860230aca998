import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lmcourse.classroom.exams import building
from lmcourse.classroom.release.handout import handout
from lmcourse.classroom.release.kit import write_kit
from lmcourse.classroom.results.report import summarise
from lmcourse.classroom.settings import read_settings
from lmcourse.classroom.site.pages import lay_out
from lmcourse.cli import app
from lmcourse.exercises.drills import KINDS
from lmcourse.files import files_in

GUIDE = Path(__file__).parents[3] / "docs" / "exams.md"
BLUEPRINT = """
title = "Quiz"
rules = "No notes."
lectures = [4]
formulas = []
minutes = 20
versions = 2
variants = 2
questions = [
    { kind = "slope_t_test", points = 4, minutes = 5 },
    { kind = "slope_interval", points = 10, minutes = 5 },
]
"""
FOLDER = Path("exams/quiz")
PLAN = FOLDER / "blueprint.toml"


def run(command, status=0):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def contents(folder="."):
    return {x: path.read_bytes() for x, path in files_in(Path(folder), ["gradebook.db*"]).items()}


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def add_own_kind():
    source = re.search(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.S)[1]
    Path("exams/kinds.py").write_text(source, encoding="utf-8")


@pytest.fixture
def quiz(course, monkeypatch):
    monkeypatch.chdir(course.root)
    FOLDER.mkdir(parents=True)
    PLAN.write_text(BLUEPRINT, encoding="utf-8")
    run("exam quiz")
    return course


def test_one_command_builds_a_weekly_quiz_and_may_be_repeated(course, monkeypatch):
    monkeypatch.chdir(course.root)
    run("exam quiz --lectures 4 --versions 3")
    first = contents("exams")
    assert {"quiz/papers/paper-C.html", "quiz/keys/key-C.html", "quiz/canvas.zip"} < set(first)
    assert b'type="essay"' not in first["quiz/moodle.xml"]
    assert "Nothing has changed" in run("exam quiz --lectures 4 --versions 3")
    assert "has versions = 3" in run("exam quiz --versions 5", status=1)
    assert contents("exams") == first


def test_the_numbers_follow_the_secret_and_the_name(quiz):
    first = contents(FOLDER)
    for name in ["quiz", "other"]:
        shutil.rmtree(f"exams/{name}", ignore_errors=True)
        Path("exams", name).mkdir()
        Path("exams", name, PLAN.name).write_text(BLUEPRINT, encoding="utf-8")
        run(f"exam {name}")
    paper = "papers/paper-A.html"
    assert contents(FOLDER) == first
    assert contents("exams/other")[paper] != first[paper]
    secret = Path("exams/secret.txt").read_bytes().strip()
    assert not any(secret[:8] in content for content in first.values())
    Path("exams/secret.txt").unlink()
    assert "secret.txt is missing" in run("exam quiz", status=1)
    Path("exams/secret.txt").write_bytes(b"0" * 64)
    assert "secret.txt has changed" in run("exam quiz", status=1)
    run("exam quiz --rebuild")
    assert contents(FOLDER)[paper] != first[paper]


@pytest.mark.parametrize("lost", [None, "built.json", "papers/paper-A.html"])
def test_an_upgrade_changes_nothing_that_was_built(quiz, monkeypatch, lost):
    stream = building.stream
    monkeypatch.setattr("lmcourse.classroom.exams.drawing.stream", lambda *x: stream(*x, "new"))
    if lost:
        (FOLDER / lost).unlink()
    before = contents()
    assert "lmcourse, a package" in run("exam quiz", status=1)
    assert contents() == before


def test_an_edit_needs_a_rebuild_which_keeps_the_old_and_moves_the_points(quiz):
    first = contents(FOLDER)
    edit(PLAN, "points = 10", "points = 6")
    assert "its blueprint has changed" in run("exam quiz", status=1)
    assert read_settings(quiz).terms("quiz").entered_points == {"q1": 4, "q2": 10}
    run("exam quiz --rebuild")
    del first[PLAN.name]
    assert contents(FOLDER / "earlier/1") == first
    assert read_settings(quiz).terms("quiz").entered_points == {"q1": 4, "q2": 6}


def test_a_rerun_adds_and_restores_but_keeps_an_edited_paper(quiz):
    edit(FOLDER / "papers/paper-A.html", "No notes.", "One page of notes.")
    first = contents(FOLDER)
    (FOLDER / "keys/key-B.html").unlink()
    edit(PLAN, "versions = 2", "versions = 3")
    assert "left so: papers/paper-A.html" in run("exam quiz")
    changed = {x for x, content in contents(FOLDER).items() if first.get(x) != content}
    assert changed == {PLAN.name, "built.json", "papers/paper-C.html", "keys/key-C.html"}


def test_the_sheet_of_marks_goes_into_enter(quiz):
    Path("class.csv").write_text("login,name\nab1,Ann Bee\ncd2,=Cy Dee\n", encoding="utf-8")
    run("roster class.csv")
    sheet = FOLDER / "marks.csv"
    assert f"lmcourse enter quiz {sheet}" in run("exam quiz")
    edit(sheet, "Ann Bee,,", "Ann Bee,3,9.5")
    edit(sheet, ",Cy Dee,,", ",Cy Dee,0,2")
    run("exam quiz")
    assert "2 students, from 2 to 12.5" in run(f"enter quiz {sheet}")
    edit("course.toml", "q2 = 10", "q2 = 12")
    assert "out of 10" in run(f"enter quiz {sheet}", status=1)
    assert "entered_points = { q1 = 4, q2 = 10 }" in run("exam quiz --rebuild", status=1)
    edit("course.toml", "{ q1 = 4, q2 = 12 }", "14")
    run("exam quiz")
    edit("course.toml", "[assignments.quiz]\nentered_points = 14", "")
    assert "does not count" in run("exam quiz")


def test_entered_marks_are_reported_by_lecture_and_stay_with_their_questions(quiz):
    Path("class.csv").write_text("login,q1,q2\nab1,4,2\n", encoding="utf-8")
    run("roster class.csv")
    run("enter quiz class.csv")
    report = summarise(quiz, "quiz")
    assert report.results[0].question.title == f"q2: {KINDS['slope_interval'].title}"
    assert [(x.name[:9], x.share) for x in report.lessons] == [("lecture 4", 6 / 14)]
    edit(PLAN, "slope_interval", "slope_t_test")
    before = contents()
    assert "slope_t_test, slope_interval" in run("exam quiz --rebuild", status=1)
    assert contents() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("slope_interval", "slope_intervl", "Did you mean 'slope_interval'"),
        ("points = 4", "points = 2", "at least 3 points"),
        ("points = 10", "points = 2.5", "questions 2 points"),
        ("variants", "variant", "variant: No such key"),
        ('"Quiz"', "Quiz", "line 2"),
    ],
)
def test_a_bad_blueprint_is_explained(quiz, old, new, message):
    edit(PLAN, old, new)
    before = contents()
    assert message in run("exam quiz --rebuild", status=1)
    assert contents() == before


def test_bad_arguments_are_explained(quiz):
    for arguments, message in {
        "": "Name the exam",
        "new": "--lectures",
        "../up --lectures 1": "cannot name an exam",
        "hw01 --lectures 1": "an assignment already",
        "new --lectures 7-1": "not a list of lectures",
        "new --lectures 40": "have no problems",
        "new --lectures 4 --minutes 1": "No problem fits",
    }.items():
        assert message in run(f"exam {arguments}", status=1)
    assert not Path("exams/new").exists()


def test_the_guides_own_kind_is_asked_and_its_faults_are_named(quiz):
    add_own_kind()
    assert 'kind = "residual"' in run("exam --kinds --lectures 2")
    edit(PLAN, "slope_interval", "residual")
    assert "does not list: 2" in run("exam quiz --rebuild")
    for name in ["papers/paper-B.html", "keys/key-B.html", "moodle.xml"]:
        assert b"Find the residual at" in contents(FOLDER)[name]
    edit("exams/kinds.py", "= @e", "= @f")
    assert "Mend the kind residual. KeyError: 'f'" in run("exam quiz", status=1)
    edit("exams/kinds.py", "KINDS", "KINS")
    assert "End exams/kinds.py with" in run("exam quiz", status=1)


def test_nothing_under_exams_reaches_a_kit_or_a_site(quiz, tmp_path):
    add_own_kind()
    write_kit(handout(quiz), tmp_path / "kit.zip")
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        given = [kit.read(x) for x in kit.namelist()]
        wheel = kit.read(next(x for x in kit.namelist() if x.endswith(".whl")))
    with zipfile.ZipFile(io.BytesIO(wheel)) as package:
        given += [package.read(x) for x in package.namelist()]
    site = lay_out(quiz, handout(quiz), tmp_path / "site")  # all that Sphinx is given
    given += [*contents(tmp_path / "site").values(), *site.downloads.values()]
    private = contents("exams")
    signs = [private["secret.txt"].strip(), b"No notes.", b"Find the residual at", b"quiz q01"]
    assert all(any(x in content for content in private.values()) for x in signs)
    assert not any(x in content for x in signs for content in given)
    assert not set(private.values()) & set(given)


@pytest.mark.slow
def test_a_mock_exam_is_made_from_a_kit_with_no_course(course, tmp_path):
    write_kit(handout(course), tmp_path / "kit.zip")
    shutil.unpack_archive(tmp_path / "kit.zip", tmp_path)
    shutil.unpack_archive(next(tmp_path.glob("*/*.whl")), tmp_path / "installed", "zip")
    (home := tmp_path / "home").mkdir()
    for _ in range(2):
        subprocess.run(
            [sys.executable, "-m", "lmcourse", "mock", "--lectures", "1-7"],
            cwd=home,
            env={**os.environ, "PYTHONPATH": str(tmp_path / "installed")},
            check=True,
        )
    made = contents(home)
    assert set(made) == {f"mock-{n}/{x}.html" for n in "12" for x in ["paper", "solutions"]}
    assert b"Formula sheet" in made["mock-1/paper.html"]
    first, second = (made[f"mock-{n}/paper.html"].split(b"</header>")[1] for n in "12")
    assert first.split(b"<footer>")[0] != second.split(b"<footer>")[0]


def test_a_later_exam_takes_kinds_that_an_earlier_one_did_not(course, monkeypatch):
    monkeypatch.chdir(course.root)

    def kinds(name):
        run(f"exam {name} --lectures 4 --versions 1 --minutes 8")
        return set(
            re.findall(r'(?m)^ *{ kind = "(\w+)', Path(f"exams/{name}/blueprint.toml").read_text())
        )

    assert kinds("first").isdisjoint(kinds("second"))
