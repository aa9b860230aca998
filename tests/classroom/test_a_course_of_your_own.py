"""From `init` to next year's course, by the commands and edits that the manual gives."""

import csv
import datetime
import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import icalendar
import nbformat
import pytest

import lmcourse
from lmcourse import materials
from lmcourse.classroom.course import Course, read_notebook
from lmcourse.classroom.demo import MadeUp, canvas_files, fill_in, reference_answers
from lmcourse.classroom.mark.marking import save_mark
from lmcourse.files import files_in
from lmcourse.grading.notebook.login_cell import seed_of, set_login
from lmcourse.study.publish.book import RUN_ONLY
from tests.classroom.making import write
from tests.classroom.own_course import add_cell, edit
from tests.classroom.release.test_kit import text_of, unpacked

TODAY = datetime.date.today()
START = TODAY - datetime.timedelta(days=TODAY.weekday() + 14)  # so this is week 3
LECTURE = "17-bicycles-and-weather.ipynb"
PENGUINS = 'lc.datasets.load("penguins").dropna()'
MADE_UP = "flipper_length_mm,body_mass_g\n1,3\n2,5\n3,7\n4,9.5\n"  # its slope is 2.15
HOUSEHOLDS = "income,foodexp\n" + "".join(
    f"{400 + 7 * i},{300 + 4 * i + i * i % 97}\n" for i in range(200)
)
DRILLS = """

from lmcourse.exercises.drills import Kind, Number, Problem, whole


def riders(rng):
    a = whole(rng, 2, 30)
    parts = [Number("Riders", 3 * a, {"That is one day.": a}, decimals=0)]
    return Problem("@a ride each day. How many in three?", {"a": a}, parts, ["$3 \\\\times @a$."])


DRILLS = [Kind("Riders", 17, riders)]
"""


def run(folder, *arguments, **settings):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | settings,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return " ".join(done.stdout.split())


def command(folder, *arguments, **settings):
    return run(folder, "-m", "lmcourse", *arguments, **settings)


def replace_in_cells(path, old, new):
    notebook = read_notebook(path)
    assert any(old in cell.source for cell in notebook.cells)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, path)


def package():
    folders = [Path(lmcourse.__file__).parent, materials.NOTEBOOKS, materials.ASSIGNMENTS]
    return {x: x.read_bytes() for y in folders for x in files_in(y, [".*", "__pycache__"]).values()}


def make_it_ours(folder):
    add_cell(folder / "notebooks/02-least-squares.ipynb", "Bring a ruler on Thursday.")

    command(folder, "new", "--lecture", "Bicycles and weather")
    write(folder / "notebooks/bikes.csv", MADE_UP)
    write(folder / "notebooks/marks.csv", "zoe,41\n")
    own_data = 'pd.read_csv("bikes.csv")'
    lecture, keys = folder / "notebooks" / LECTURE, folder / "notebooks/keys/lecture17.py"
    replace_in_cells(lecture, PENGUINS, own_data)
    replace_in_cells(lecture, "import lmcourse as lc", "import pandas as pd\nimport lmcourse as lc")
    edit(keys, PENGUINS, own_data)
    edit(keys, "import lmcourse as lc", "import pandas as pd\nimport lmcourse as lc")
    write(keys, keys.read_text(encoding="utf-8") + DRILLS)
    edit(folder / "course.toml", "  [3],\n", "  [17, 3],\n")
    edit(folder / "course.toml", "  [9],\n", '  ["Projects"],\n')

    for name in ["food", "midterm"]:
        command(folder, "new", name)
    write(folder / "source/food/households.csv", HOUSEHOLDS)
    homework = folder / "source/food/food.ipynb"
    replace_in_cells(homework, 'lc.datasets.load("engel")', 'pd.read_csv("households.csv")')
    replace_in_cells(homework, "import numpy as np", "import numpy as np\nimport pandas as pd")
    replace_in_cells(homework, "# food", "# food\n\nThis homework goes with lecture 17.")
    dates = '[assignments.food]\nopens = "week 2 Monday 09:00"\ndue = "week 4 Friday 23:59"\n\n'
    edit(folder / "course.toml", "[assignments.hw01]", f"{dates}[assignments.hw01]")


@pytest.mark.slow
def test_a_ten_week_course_goes_from_init_to_next_year(tmp_path):
    before, folder = package(), tmp_path / "stats101"
    route = ["--weeks", "10", "--start", str(START), "--timezone", "America/New_York"]
    command(tmp_path, "init", "stats101", *route)
    make_it_ours(folder)
    course = Course(folder)

    # The kit
    for name in ["food", "midterm"]:
        command(folder, "release", name)
    said = command(folder, "kit", "week3.zip")
    for words in [
        "Lectures: 1, 2, 17, 3, 4, 5, 6, 7, 8, 10.",
        "Assignments: food.",
        "midterm: it is your own, and has no `opens`",
        "notebooks/marks.csv: no notebook that goes out names it",
        "Lecture 10 needs lecture 9, which you have dropped.",
    ]:
        assert words in said

    assert "later changes" not in said
    write(folder / "source/food/households.csv", f"{HOUSEHOLDS}900,600\n")
    assert "Next: run `lmcourse release food` again." in command(folder, "status", "food")
    assert "food goes out as it was released" in command(folder, "kit", "stale.zip")
    write(folder / "source/food/households.csv", HOUSEHOLDS)

    # A student, whose lmcourse is the one in the kit
    installed, workspace = tmp_path / "installed", tmp_path / "home/workspace"
    with zipfile.ZipFile(folder / "week3.zip") as kit:
        wheel = next(x for x in kit.namelist() if x.endswith(".whl"))
        zipfile.ZipFile(io.BytesIO(kit.read(wheel))).extractall(installed)
    student = {"PYTHONPATH": str(installed), "HOME": str(workspace.parent)}
    command(tmp_path, "start", str(workspace), "--version", **student)
    assert "Bring a ruler" in (workspace / "02-least-squares.ipynb").read_text(encoding="utf-8")
    assert not list(workspace.glob("09-*"))
    replace_in_cells(workspace / LECTURE, "heavier_by = ...", "heavier_by = 21.5")
    assert "✓ heavier_by" in command(workspace, "check", LECTURE, **student)
    progress = command(workspace, "progress", **student)
    assert "Lectures done: 0 of 10." in progress and "Finish Lecture 17 · Bicycles" in progress
    drills = "from lmcourse.exercises.drills import mastery; print(mastery.lectures())"
    assert run(workspace, "-c", drills, **student) == "[1, 2, 17, 3, 4, 5, 6, 7, 8, 10]"

    # The site
    command(folder, "book", "site", **{RUN_ONLY: "17-*"})
    site = {x: path.read_bytes() for x, path in files_in(folder / "site").items()}
    assert b"Bring a ruler" in site["02-least-squares.html"]
    assert b"The slope is 2.1" in site[LECTURE.replace(".ipynb", ".html")]
    assert {"syllabus.html", "schedule.html", "homework/food/food.html"} < site.keys()
    events = icalendar.Calendar.from_ical(site["calendar.ics"]).events
    assert any(x["summary"].endswith("food is due") for x in events)
    for name in [x for x in site if x.endswith((".zip", ".whl"))]:
        site |= {f"{name}/{x}": content for x, content in unpacked(site[name])}
    assert not [x for x in site if "midterm" in x or "marks.csv" in x or "/09-" in f"/{x}"]
    secrets = ["food_slope = lc.fit_line(", "q.student.sample(pd", "Names something else that may"]
    assert not [x for x in site if any(y in text_of(x, site[x]) for y in secrets)]

    # Grades
    blank = read_notebook(workspace / "homework/food/food.ipynb")
    right = reference_answers(course.notebooks("source", "food")["food.ipynb"])
    reversed_fit = 'food_slope = lc.fit_line(households["foodexp"], households["income"]).slope'
    students = []
    for login, answers in {"ann": right, "bo": right | {"food_slope_answer": reversed_fit}}.items():
        set_login(work := fill_in(blank, answers), login)
        students.append(MadeUp(login, "food.ipynb", nbformat.writes(work).encode()))
    gradebook, download = canvas_files(folder, "food", students)
    command(folder, "roster", gradebook.name)
    command(folder, "collect", "food", download.name)
    command(folder, "grade", "food")
    for login in ["ann", "bo"]:
        save_mark(course, "food", login, "reading", 2)
    command(folder, "feedback", "food")
    assert "lecture 17, “Bicycles and weather”" in command(folder, "report", "food")
    command(folder, "export", "food", "--out", "food.csv")
    rows = csv.DictReader((folder / "food.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {x["student"]: float(x["score"]) for x in rows} == {"ann": 9, "bo": 7}

    # Next year
    command(folder, "init", "../next", "--from", ".")
    later = Course(tmp_path / "next")
    command(later.root, "release", "food")
    said = command(later.root, "kit", "week1.zip")
    assert "Lectures: 1, 2, 17, 3," in said and "food: it opens on" in said
    assert seed_of(later.notebooks("release", "food")["food.ipynb"]) != seed_of(blank)
    assert not later.students("food")
    assert package() == before
