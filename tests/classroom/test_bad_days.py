"""A killed command, a full disk, a damaged gradebook and an awkward path."""

import contextlib
import errno
import shutil
import sqlite3
from pathlib import Path

import pytest
from nbgrader.converters import GenerateAssignment
from typer.testing import CliRunner

from lmcourse import materials
from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.gradebook import open_gradebook, read_roster
from lmcourse.classroom.gradebook.backups import back_up
from lmcourse.classroom.gradebook.staging import staging
from lmcourse.classroom.release.authoring import new_assignment
from lmcourse.cli import app
from lmcourse.grading.notebook.login_cell import SELF_STUDY, seed_of
from lmcourse.study import workspace


@contextlib.contextmanager
def disk_full_at(name):
    """Half of the file with this in its name gets written."""
    write = Path.write_bytes

    def failing(path, content):
        if name not in path.name:
            return write(path, content)
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "write_bytes", failing)
        yield


def test_init_carries_on_after_a_full_disk_with_one_seed(tmp_path):
    with disk_full_at("hw03"):
        result = CliRunner().invoke(app, ["init", str(tmp_path)])
    assert result.exit_code == 1 and "Make room" in " ".join(result.output.split())
    assert not list(tmp_path.glob("source/hw03/*"))
    cut_short = (materials.ASSIGNMENTS / "source/hw03/hw03.ipynb").read_bytes()[:4096]
    (tmp_path / "source/hw03/hw03.ipynb").write_bytes(cut_short)  # as lmcourse 0.1 left it
    create(tmp_path)
    (seed,) = {seed_of(read_notebook(path)) for path in tmp_path.glob("source/*/*.ipynb")}
    assert seed != SELF_STUDY


def test_new_can_be_run_again_after_a_full_disk(course):
    with disk_full_at("quiz1"), pytest.raises(OSError):
        new_assignment(course, "quiz1")
    assert read_notebook(new_assignment(course, "quiz1")).cells


def test_start_leaves_no_half_notebook_and_mends_only_one_with_no_work_in_it(tmp_path):
    first, second, third = (tmp_path / workspace.lecture_file(number) for number in range(3))
    with disk_full_at(third.name), pytest.raises(OSError):
        workspace.lay_out(tmp_path)
    assert not third.exists()
    whole = first.read_bytes()
    first.write_bytes(whole[:4096])
    second.write_bytes(own := b'{"cells": [{"source": "my own, cut sh')
    workspace.lay_out(tmp_path)
    assert (first.read_bytes(), second.read_bytes()) == (whole, own)
    assert read_notebook(third).cells


@pytest.mark.parametrize("name", ["a%20b", "#1 {x} & 100%"])
def test_a_course_may_have_what_a_url_treats_specially_in_its_path(released_quiz, tmp_path, name):
    root = shutil.copytree(released_quiz, tmp_path / name, ignore=lambda *_: ["gradebook.db"])
    course = Course(root)
    assert not read_roster(course).people
    course.convert(GenerateAssignment, assignment_id="hw01")
    with open_gradebook(course) as gradebook:
        assert gradebook.keys("hw01")
    assert list(tmp_path.iterdir()) == [root]


def run_sql(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchone()


def spoil_page(path, table):
    (page,) = run_sql(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\1" * 4096)


DAMAGE = {
    "not a database": lambda path: path.write_bytes(b"text" * 999),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
    "a page": lambda path: spoil_page(path, "lmcourse_person"),
    "a text": lambda path: run_sql(path, """INSERT INTO lmcourse_person VALUES ('a', '{"i')"""),
    "a table": lambda path: run_sql(path, "DROP TABLE lmcourse_person"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_is_named_with_the_last_sound_copy_and_is_never_backed_up(course, damage):
    read_roster(course)
    sound, later = back_up(course), back_up(course)
    damage(later)
    damage(course.root / "gradebook.db")
    for step in [read_roster, back_up]:
        with pytest.raises(CourseError, match=f"is damaged.*{sound.name}"):
            step(course)
    assert sorted(sound.parent.iterdir()) == [sound, later]


def test_damage_that_nbgrader_meets_is_not_blamed_on_the_source(course):
    spoil_page(course.root / "gradebook.db", "grade_cells")
    with pytest.raises(CourseError, match=r"^gradebook\.db is damaged"), staging(course):
        course.convert(GenerateAssignment, assignment_id="hw01")


def test_a_gradebook_with_no_room_says_so_and_keeps_what_it_had(course):
    full = pytest.raises(CourseError, match=r"disk is full.*Make room")
    with full, open_gradebook(course, writing=True) as gradebook:
        gradebook.save_student("ada")
        gradebook._run("PRAGMA max_page_count = 1")
        gradebook.save_student("bo", "long" * 99_999)
    with open_gradebook(course) as gradebook:
        assert not gradebook.student_ids()
