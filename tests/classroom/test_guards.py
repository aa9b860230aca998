"""Stock nbgrader's commands, in a course that is older than the guards and in an ordinary one."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from nbgrader.coursedir import CourseDirectory

from lmcourse import materials
from lmcourse.classroom import upgrade
from lmcourse.classroom.course import Course
from lmcourse.classroom.guards import our_course
from tests.classroom.making import write


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("released") / "course.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def nbgrader(folder, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def exported(folder, *options):
    assert nbgrader(folder, "export", *options).returncode == 0
    with (folder / "grades.csv").open(encoding="utf-8") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def test_feedback_is_refused_before_any_page_is_touched(old):
    page = write(old / "feedback/ann/quiz/quiz.html", "ours")
    refused = nbgrader(old, "generate_feedback", "quiz", "--force")
    assert refused.returncode == 1
    assert "Run `lmcourse feedback quiz`" in refused.stderr
    assert (list(old.glob("feedback/*/*/*")), page.read_bytes()) == ([page], b"ours")


def test_export_has_only_final_scores(old):
    rows = exported(old)
    assert {x: (rows[x]["score"], rows[x]["status"]) for x in ["ann", "bo", "cy", "di", "ed"]} == {
        "ann": ("9.5", "graded"),
        "bo": ("8.5", "graded"),
        "cy": ("", "unmarked"),
        "di": ("", "unreadable"),
        "ed": ("", "excused"),
    }
    assert (rows["bo"]["raw_score"], rows["bo"]["timestamp"]) == ("9.5", "2025-10-02 13:14:00")


@pytest.mark.slow
def test_export_works_where_the_path_has_what_a_url_would_decode(old, tmp_path_factory):
    course = shutil.copytree(old, tmp_path_factory.mktemp("courses") / "a%20b")
    assert exported(course)["ann"]["score"] == "9.5"
    assert list(course.parent.iterdir()) == [course]


def test_an_ordinary_course_keeps_stock_nbgrader(old):
    (old / "course.toml").unlink()
    write(old / "nbgrader_config.py", "")
    shutil.rmtree(old / ".lmcourse")
    assert not our_course(old / "autograded/ann/quiz")
    assert nbgrader(old, "generate_feedback", "quiz", "--student", "ann").returncode == 0
    assert "secret message" in (old / "feedback/ann/quiz/quiz.html").read_text(encoding="utf-8")
    assert "status" not in exported(old)["ann"]


def test_new_courses_upgraded_ones_and_the_installed_file_name_the_same_guards():
    text = (materials.ASSIGNMENTS / "nbgrader_config.py").read_text(encoding="utf-8")
    assert upgrade._GUARDS in text
    config = Course(materials.ASSIGNMENTS).config
    installed = json.loads(Path(upgrade.__file__).with_name("guards.json").read_bytes())
    assert installed == {name: dict(config[name]) for name in installed}


def test_the_layout_is_read_as_nbgrader_reads_it(tmp_path):
    settings = "c.CourseDirectory.ignore.append('*.bak')\nc.CourseDirectory.max_file_size = 1\n"
    settings += "c.CourseDirectory.submitted_directory = 'in'\n"
    write(tmp_path / "nbgrader_config.py", settings)
    course = Course(tmp_path)
    stock = CourseDirectory(config=course.config)
    assert course.folder("submitted", "a", "b") == Path(stock.format_path("in", "b", "a"))
    for name, value in course.layout.trait_values(config=True).items():
        assert name == "db_url" or value == getattr(stock, name)
