"""Steps that the tests of backups share."""

import shutil
from pathlib import Path

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import Course
from lmcourse.classroom.grade.autograde import grade
from tests.classroom.making import CANVAS, command, download, enrolled, set_terms, write
from tests.classroom.results.moodle_files import imported, work

DRAFT = "Draft (not submitted) -  - "


def backup(course):
    """A function that puts the gradebook back as it is now."""
    path = course.root / "gradebook.db"
    content = path.read_bytes()
    return lambda: path.write_bytes(content)


def on_a_laptop(course):
    return Course(shutil.copytree(course.root, Path("laptop").resolve()))


def in_canvas(course):
    enrolled(course)
    set_terms(course, late="")
    collect(course, "hw01", download({"a_11_801_hw01.ipynb": work(course)}))
    grade(course, "hw01")


def sent(course, gradebook=CANVAS):
    command(course, "feedback", "hw01")
    return imported(course, write("lms.csv", gradebook), "SIS Login ID", "Homework 1 (91)")
