"""A real kit of a course that was changed, and then corrected, in a made-up student's hands."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course, read_notebook
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.release.authoring import new_lecture
from lmcourse.classroom.release.handout import handout
from lmcourse.exercises.journal import Journal
from lmcourse.grading.notebook.cells import stamp
from lmcourse.grading.notebook.login_cell import set_login
from tests.classroom.making import command, write
from tests.classroom.own_course import edit, settle, text_of
from tests.grading.running import answer, cell, check, needs_sandbox, notebook

pytestmark = pytest.mark.slow

CARS = "flipper_length_mm,body_mass_g\n1,3\n2,5\n3,7.0001\n"  # the slope is 2
DRILL = """
from lmcourse.exercises.drills import Kind, Number, Problem, whole

def doubling(rng):
    x = whole(rng, 3, 90)
    parts = [Number("Double", 2 * x, {"This is the number itself.": x}, decimals=0)]
    return Problem("Double $@x$.", given={"x": x}, parts=parts, steps=["Add it to itself."])

DRILLS = [Kind("Doubling", 17, doubling, minutes=2)]
"""
MISS_A_DRILL = """
from lmcourse.exercises.drills.widget import Drill
drill = Drill("doubling")
drill.check(["1"])
print(drill.menus["lectures"])
"""


class Student:
    """Someone who has only what is in the latest kit."""

    def __init__(self, course, home):
        self.course, self.home, self.site = course, home, home / "installed"
        self.workspace = home / handout(course).label

    def take_kit(self):
        command(self.course, "kit", "kit.zip")
        shutil.rmtree(self.site, ignore_errors=True)
        shutil.unpack_archive(self.course.root / "kit.zip", self.home)
        shutil.unpack_archive(next(self.home.glob("*/*.whl")), self.site, "zip")
        return self.run("start", "--version")  # JupyterLab says its version, and stops

    def run(self, *arguments, status=0):
        return self.python("-m", "lmcourse", *arguments, status=status)

    def python(self, *arguments, status=0):
        home = dict.fromkeys(["HOME", "USERPROFILE"], str(self.home))
        done = subprocess.run(
            [sys.executable, "-P", *arguments],
            cwd=self.workspace if self.workspace.exists() else self.home,
            env=os.environ | home | {"PYTHONPATH": str(self.site)},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stdout + done.stderr
        return " ".join(done.stdout.split())


@pytest.fixture
def course(tmp_path):
    create(tmp_path / "course")
    shutil.rmtree(tmp_path / "course/source")
    (tmp_path / "course/source").mkdir()
    return Course(tmp_path / "course")


def test_lectures_that_were_dropped_moved_and_added_work_for_a_student(course, tmp_path):
    lecture, keys = new_lecture(course, "Cars")
    write(lecture.with_name("cars.csv"), CARS)
    own = '__import__("pandas").read_csv("cars.csv")'
    edit(keys, 'lc.datasets.load("penguins")', own)
    edit(keys, "EXERCISES =", f"{DRILL}\nEXERCISES =")
    edit(lecture, r"lc.datasets.load(\"penguins\")", own.replace('"', "'"))
    assert "○ heavier_by" in command(course, "check", str(lecture), status=1)
    assert "10 * line" in command(course, "check", str(lecture), "--solution", "heavier_by")
    settle(course, "calendar.weeks = [[2, 17], [1]]")

    student = Student(course, tmp_path / "home")
    student.take_kit()
    folder = student.workspace
    assert sorted(x.name[:2] for x in folder.glob("[0-9]*")) == ["00", "01", "02", "17"]
    assert (folder / "cars.csv").is_file() and not (folder / "keys").exists()
    start_page = text_of((folder / "00-start-here.ipynb").read_bytes())
    assert re.findall(r"(?m)^\| \[(\d\d) ", start_page) == ["02", "17", "01"]
    assert not re.findall(r"(?i)lectures? \d+|not in this course", start_page)

    edit(folder / lecture.name, "heavier_by = ...", "heavier_by = 10 * line.slope")
    assert "✓ heavier_by" in student.run("check", lecture.name)
    assert student.python("-c", MISS_A_DRILL) == "[2, 17, 1]"
    assert Journal(folder).read().drills == {"doubling": ["wrong"]}
    progress = student.run("progress")
    assert "Lectures done: 0 of 3." in progress and "Lecture 17: Doubling" in progress
    steps = re.findall(r"\((\S+\.ipynb)\)", progress.partition("Next:")[2])
    assert steps == ["drills.ipynb", lecture.name, "02-least-squares.ipynb"]

    student.run("mock", "--lectures", "17")
    assert "Double" in (folder / "mock-1/paper.html").read_text(encoding="utf-8")


def homework():
    key = 'q.value(pd.read_csv("bikes.csv")["hires"].mean(), {})'
    test = f"%%question mean\nq.is_number()\n### BEGIN HIDDEN TESTS\n{key}\n### END HIDDEN TESTS"
    return notebook(
        cell("# Bikes", "intro", "markdown", locked=True),
        cell('from lmcourse.exercises import Student\nthis_student = Student(login="", course=7)'),
        cell('import pandas as pd\nbikes = pd.read_csv("bikes.csv")', "setup", locked=True),
        cell("## 1. Hires\n\nSet `mean` to the mean of the hirs.", "q1", "markdown", locked=True),
        answer("mean", '### BEGIN SOLUTION\nmean = bikes["hires"].mean()\n### END SOLUTION'),
        check("mean", test, 2),
    )


@needs_sandbox
def test_a_correction_reaches_a_student_who_has_answered(course, tmp_path):
    source = write(course.root / "source/hw01/hw01.ipynb", nbformat.writes(homework()))
    data = write(source.with_name("bikes.csv"), "hires\n10\n20\n30\n940\n")
    settle(course, "calendar.weeks = [[1]]\nassignments.hw01.opens = 2020-01-06 09:00:00")
    command(course, "release", "hw01")
    student = Student(course, tmp_path / "home")
    student.take_kit()
    path = student.workspace / "homework/hw01/hw01.ipynb"
    work = fill_in(read_notebook(path), {"mean_answer": "mean = sum(bikes.hires) / 4"})
    set_login(work, "zoe")
    nbformat.write(work, path)
    first, first_data = path.read_bytes(), data.read_bytes()

    edit(data, "940", "40")
    edit(source, "hirs", "hires")
    command(course, "release", "hw01")
    assert "hw01.ipynb is out of date" in student.take_kit()
    assert (path.read_bytes(), path.with_name("bikes.csv").read_bytes()) == (first, first_data)
    assert "hw01.ipynb is out of date" in student.run("progress")
    assert "hw01.ipynb is out of date" in student.run("check", "hw01", status=1)

    told = student.run("check", "hw01", "--mend")
    assert "they have changed: 1. Hires." in told and "out of date" not in told
    assert path.with_name("bikes.csv").read_bytes() == data.read_bytes()
    text = text_of(path.read_bytes())
    assert "sum(bikes.hires)" in text and "hirs" not in text
    released = course.notebooks("release", "hw01")["hw01.ipynb"]
    assert stamp(read_notebook(path))["edition"] == stamp(released)["edition"]
    kept = {x.name: x.read_bytes() for x in student.workspace.glob("earlier-copies/hw01*/*")}
    assert kept == {"hw01-earlier.ipynb": first, "bikes.csv": first_data}

    write(course.folder("submitted", "hw01", "zoe") / path.name, path.read_bytes())
    graded = command(course, "grade", "hw01")
    assert "zoe: 2 / 2 Marked on edition 2" in graded and "Needs attention" not in graded
