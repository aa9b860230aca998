"""`init` with a route, `update` after an upgrade, and next year's course."""

import datetime
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest

from lmcourse import materials
from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.adopt.next_year import copy_course
from lmcourse.classroom.adopt.routes import ROUTES
from lmcourse.classroom.adopt.shipped import Changes, update
from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.opening import opened
from lmcourse.classroom.release.authoring import course_seed
from lmcourse.classroom.release.handout import handout
from lmcourse.classroom.settings import read_settings
from lmcourse.classroom.teaching.lectures import unmet_needs
from lmcourse.files import files_in
from lmcourse.grading.notebook.cells import is_test
from lmcourse.grading.notebook.login_cell import seed_of
from tests.classroom.making import write
from tests.classroom.own_course import add_cell, as_released, edit, settle

DOCS = Path(__file__).parents[3] / "docs/adopting.md"
START = datetime.date(2027, 9, 6)


def contents(folder):
    return {name: path.read_bytes() for name, path in files_in(folder).items()}


@pytest.mark.parametrize("weeks", ROUTES)
def test_each_route_is_sound_and_is_the_one_in_the_manual(own, weeks):
    (own.root / "course.toml").unlink()
    create(own.root, weeks, START, "Europe/London")
    settings = read_settings(own)
    assert not list(unmet_needs(own))
    assert len(settings.calendar.weeks) == weeks
    assert max(x.due.date() for x in settings.assignments.values()) < settings.calendar.monday(
        weeks + 1
    )

    row = re.search(rf"(?m)^\| {weeks} \|(.*)\|(.*)\|(.*)\|$", DOCS.read_text(encoding="utf-8"))
    lectures, homework, free = (
        materials.goes_with("goes with lectures " + re.sub(r"hw0|weeks? ", "", cell.strip()))
        for cell in row.groups()
    )
    assert settings.calendar.lectures == lectures
    assert list(settings.assignments) == [f"hw0{x}" for x in homework] + ["project"] * (
        "project" in row[2]
    )
    assert [n for n, x in enumerate(settings.calendar.weeks, 1) if "exam" in str(x)] == free


def test_a_route_that_cannot_be_had_writes_nothing(own, tmp_path):
    for arguments, message in [
        ([11], "10, 12, 14, 16"),
        ([10, START], "time zone"),
        ([10, START, "Londn"], "not a place"),
    ]:
        with pytest.raises(CourseError, match=message):
            create(tmp_path / "new", *arguments)
    assert not (tmp_path / "new").exists()
    with pytest.raises(CourseError, match="there already"):
        create(own.root, 10)


def test_an_update_replaces_only_what_was_never_edited(own, tmp_path, monkeypatch):
    for name in ["NOTEBOOKS", "ASSIGNMENTS"]:
        monkeypatch.setattr(
            materials, name, shutil.copytree(getattr(materials, name), tmp_path / name)
        )
    new, mine = materials.lectures(), materials.lectures_in(own.root / "notebooks")
    for path in [*(new[x] for x in [1, 2, 3, 4]), *materials.homework().glob("hw0[123]/*.ipynb")]:
        add_cell(path, "A correction.")
    shutil.copy(new[16], materials.NOTEBOOKS / "17-more.ipynb")

    run = read_notebook(mine[1])  # running a notebook is no edit
    for cell in (cell for cell in run.cells if cell.cell_type == "code"):
        cell.outputs, cell.execution_count = [], 99
    nbformat.write(run, mine[1])
    add_cell(mine[2], "Mine.")
    edit(own.root / "notebooks/keys/lecture03.py", "QUIZ", "# mine\nQUIZ")
    mine[4].unlink()
    add_cell(mine[5], "Mine, and not changed by the upgrade.")
    add_cell(own.folder("source", "hw02") / "hw02.ipynb", "Mine.")
    as_released(own, "hw03")

    edited = "you have edited it"
    kept = {mine[2].name: edited, mine[3].name: edited, "hw02": edited, "hw03": "it is released"}
    expected, before = Changes(["17-more.ipynb"], ["hw01", mine[1].name], kept), contents(own.root)
    assert update(own, is_dry_run=True) == expected and contents(own.root) == before
    assert update(own) == expected
    after = contents(own.root)
    assert {x for x in before if before[x] != after[x]} == {
        "lmcourse.json",
        "source/hw01/hw01.ipynb",
        f"notebooks/{mine[1].name}",
    }
    assert not mine[4].exists()
    assert seed_of(own.notebooks("source", "hw01")["hw01.ipynb"]) == course_seed(own)
    shutil.copytree(own.root / "updates", own.root, dirs_exist_ok=True)
    assert update(own) == Changes()


def test_a_course_of_the_first_release_keeps_its_kit_and_can_take_the_lectures(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "released/course.zip") as archive:
        archive.extractall(tmp_path)
    course = opened(Course(tmp_path))
    write(tmp_path / "notebooks/01-my-scratch.ipynb", "{}")
    given = handout(course)
    assert given.assignments == ["quiz"]  # its own, with no `opens`
    assert len(given.lectures) == len(materials.lectures()) and "no start page" in given.notes[0]
    seed = seed_of(course.notebooks("release", "quiz")["quiz.ipynb"])
    assert given.label == f"lmcourse-{seed or 'class'}"

    as_released(course, "aaa-midterm", copy_of="quiz")
    (tmp_path / "notebooks/01-my-scratch.ipynb").unlink()
    assert "02-least-squares.ipynb" in update(course).added
    later = handout(course)
    assert (later.assignments, later.label) == (["quiz"], given.label)
    assert later.lectures[1].path.is_relative_to(tmp_path)


SETTINGS = """\
exchange = "/srv/old"
title = 'Stats \\1 "one"'
late.percent_per_day = 10
[calendar]
start = 2020-09-07
breaks = [2020-10-19]
weeks = [[1, "Hello"], [2]]
[assignments.hw01]
opens = "week 1 Monday 09:00"
due = 2020-11-02T04:59:00Z
# zoe was ill
excused = ["zoe"]
extensions.zoe = 2020-11-09 23:59:00
[letters]
"B+" = 87
F = 0
"""


def test_next_year_has_the_material_and_the_settings_and_no_student(own, tmp_path):
    write(own.folder("submitted", "hw01", "zoe") / "hw01.ipynb", "zoe")
    settle(own, f'dropped = ["zoe"]\n{SETTINGS}')
    with (own.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"c.CourseDirectory.root = (\n{str(own.root)!r})\nc.Execute.timeout = 77\n")
        config.write("c.CourseDirectory.student_id_exclude = 'zoe'\n")
    kept = ["syllabus.md", "exams/final/blueprint.toml", "notebooks/a.csv", "source/hw01/b.csv"]
    for name in [*kept, "exams/secret.txt", "exams/final/marks.csv"]:
        write(own.root / name, name)
    as_released(own, "hw01")
    before = contents(own.root)

    copy_course(Course(own.root), tmp_path / "next", datetime.date(2021, 9, 15))
    new, files = Course(tmp_path / "next"), contents(tmp_path / "next")
    assert contents(own.root) == before
    assert new.root == tmp_path / "next" and new.config.Execute.timeout == 77
    assert {x for x in before.keys() - files.keys() if not x.startswith(".")} == {
        "gradebook.db",
        "logbook/index.txt",
        "submitted/zoe/hw01/hw01.ipynb",
        "release/hw01/hw01.ipynb",
        "exams/secret.txt",
        "exams/final/marks.csv",
    }
    assert not [x for x in ["course.toml", "nbgrader_config.py"] if b"zoe" in files[x]]
    seeds = {seed_of(read_notebook(path)) for path in new.root.glob("source/*/*.ipynb")}
    assert seeds == {course_seed(new)} != {course_seed(own)}
    assert handout(new).label != handout(own).label
    assert update(new) == Changes()

    settings, old = read_settings(new), read_settings(own)
    assert str(settings.terms("hw01").due) == "2021-11-07 23:59:00-05:00"
    assert str(settings.terms("hw01").opens) == "2021-09-13 09:00:00-04:00"
    assert settings.calendar.breaks == [datetime.date(2021, 10, 25)]
    assert settings.exchange is None and settings.calendar.weeks == old.calendar.weeks
    assert (settings.title, settings.late, settings.letters) == (old.title, old.late, old.letters)

    with pytest.raises(CourseError, match="not empty"):
        copy_course(own, new.root, None)
    copy_course(own, tmp_path / "later", None)  # years on, and nothing may be open already
    start = read_settings(Course(tmp_path / "later")).calendar.start
    assert start.weekday() == 0 and -4 < (start - datetime.date.today()).days < 371


def test_this_years_decisions_between_editions_do_not_settle_next_years(own, tmp_path):
    path = own.folder("source", "hw01") / "hw01.ipynb"
    source = read_notebook(path)
    next(filter(is_test, source.cells)).metadata.tags = ["accept-edition-1", "dropped", "mine"]
    nbformat.write(source, path)
    notes = copy_course(own, tmp_path / "next", None)
    copied = Course(tmp_path / "next").notebooks("source", "hw01")["hw01.ipynb"]
    assert next(filter(is_test, copied.cells)).metadata.tags == ["dropped", "mine"]
    assert "still has the tag `dropped`" in notes[-1]
