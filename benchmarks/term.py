"""Times each step of a term for a made-up Canvas class: `python benchmarks/term.py`.

Every step should take under a minute for 1,000 students. Each command runs as an instructor would
run it, in a new process, so its time includes starting Python. To save making the class, only a few
students are really graded, and the rest get copies of that. benchmarks/grading.py times `grade`.
"""

import argparse
import csv
import random
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment

from lmcourse.classroom import demo
from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course
from lmcourse.classroom.grade import digests
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.mark.packets import write_packets
from lmcourse.exercises.students import Student
from lmcourse.files import write_whole
from lmcourse.grading.notebook.login_cell import seed_of, set_login

NAME, TARGET_SECONDS, MARKERS = "hw01", 60, ["ana", "ben", "cy"]
OPEN_MARKING = f"from lmcourse.classroom.mark.page import MarkingPage; MarkingPage('.', {NAME!r})"
MODELS = ["model-right", "model-mistaken"]  # the students who are really graded
ESSAY = "A made-up essay goes here."
SETTINGS = """format = 1
timezone = "UTC"
late = {{ percent_per_day = 10, slip_days = 3, last_day = 5 }}
letters = {{ A = 90, B = 80, C = 70, F = 0 }}
categories.homework = {{ assignments = {names}, weight = 40, drop_lowest = {drop} }}
categories.exams = {{ assignments = ["midterm"], weight = 60 }}
assignments.midterm.entered_points = {{ q1 = 20, q2 = 30 }}
"""


def model_work(course: Course, name: str, login: str) -> tuple[str, str]:
    """A file's name, and its text."""
    ((file, blank),) = course.notebooks("release", name).items()
    source = course.notebooks("source", name)[file]
    answers = demo.reference_answers(source, ESSAY)
    if login == "model-mistaken" and name == NAME:
        answers |= demo.mistaken_answers(source, Student(login, seed_of(blank) or 0))
    notebook = demo.fill_in(blank, answers)
    set_login(notebook, login)
    return file, nbformat.writes(notebook)


def as_own(text: str, login: str) -> str:
    """A model's notebook, with this login and with essays of 150 made-up words."""
    draw = random.Random(login)
    words = (" ".join(f"w{int(2000 ** draw.random())}" for _ in range(150)) for _ in range(99))
    return re.sub("|".join(MODELS), login, re.sub(ESSAY, lambda _: next(words), text))


def model_of(number: int) -> str:
    return MODELS[number % 3 == 0]


def grade_by_copying(course: Course, name: str, logins: list[str], is_marked: bool) -> None:
    """Give everyone their model's grading. `is_marked` also hands the work in, some of it late."""
    for login in MODELS:
        file, text = model_work(course, name, login)
        write_whole(course.folder("submitted", name, login) / file, text.encode())
    course.excluded = logins  # so that only the models are run
    grade(course, name, sandbox=False)
    with open_gradebook(course, writing=True) as gradebook:
        models = {x: gradebook.submission(name, x) for x in MODELS}
        for number, login in enumerate(logins):
            model, own = models[model_of(number)], course.folder("submitted", name, login)
            for step in ["autograded", "submitted"] if is_marked else ["autograded"]:
                text = (course.folder(step, name, model.student) / file).read_text(encoding="utf-8")
                write_whole(course.folder(step, name, login) / file, as_own(text, login).encode())
            if is_marked:
                write_whole(own / "timestamp.txt", b"2025-10-0%d 12:00" % (1 + (number % 5 == 0)))
            gradebook.add_submission(name, login)
            for place, row in gradebook.submission(name, login).marks.items():
                mark = replace(model.marks[place], ticket=row.ticket)
                if is_marked and mark.hold:
                    mark = replace(mark, manual=mark.points * (number % 4) / 3, is_flagged=False)
                gradebook.save_mark(mark)
            assert model.grading
            run = replace(
                model.grading,
                work=digests.of_work(own),
                outcome=digests.of_outcome(course, name, replace(model, student=login)),
                logins=[(login, seed) for _, seed in model.grading.logins],
            )
            gradebook.save_grading(name, login, run)
    for login in MODELS:
        own = course.folder("submitted", name, login)
        own.rename(course.scratch / f"{name}-{login}")
    course.excluded = []


def main(size: int, assignments: int, folder: Path) -> None:
    def timed(step: str, *command: str) -> None:
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *command], cwd=folder, capture_output=True)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{step} failed:\n{(done.stdout + done.stderr).decode()}")
        verdict = "under a minute" if seconds < TARGET_SECONDS else "OVER a minute"
        print(f"{step:<20}{seconds:8.1f} s   {verdict}", flush=True)

    def lmcourse(step: str, *arguments: str) -> None:
        timed(step, "-m", "lmcourse", step.split()[0], *arguments)

    create(folder)
    course, logins = Course(folder), [f"made-up-{number}" for number in range(size)]
    names = course.assignments()[:assignments]
    print(f"{size} made-up students, and {len(names)} assignments")
    dates = "".join(f"assignments.{name}.due = 2025-10-01 23:59:00\n" for name in names)
    settings = SETTINGS.format(names=names, drop=min(2, len(names) - 1)) + dates
    write_whole(folder / "course.toml", settings.encode())
    lmcourse("release", NAME)
    lmcourse("kit", "kit.zip")
    work = {login: model_work(course, NAME, login) for login in MODELS}
    students = [
        demo.MadeUp(login, f"{NAME}.ipynb", as_own(work[model_of(number)][1], login).encode())
        for number, login in enumerate(logins)
    ]
    gradebook, download = demo.canvas_files(folder, NAME, students)
    lmcourse("roster", gradebook.name)
    lmcourse("collect", NAME, download.name)
    lmcourse("collect again", NAME, download.name)

    start = time.perf_counter()
    for name in names:
        if name != NAME:
            course.convert(GenerateAssignment, assignment_id=name)
        grade_by_copying(course, name, logins, is_marked=name != NAME)
    print(f"(Making the graded class took {time.perf_counter() - start:.0f} s.)", flush=True)

    timed("mark: open the page", "-c", OPEN_MARKING)
    lmcourse("mark --pack", NAME, "--pack", ",".join(MARKERS))
    files = [str(demo.mark_in_full(x)) for x in write_packets(course, NAME, MARKERS)]
    lmcourse("mark --merge", NAME, "--merge", *files)
    lmcourse("similar", NAME)
    lmcourse("feedback", NAME)
    lmcourse("report", NAME)
    lmcourse("export --into", NAME, "--into", gradebook.name, "--out", "filled.csv")
    lmcourse("export", names[-1], "--out", "plain.csv")
    lmcourse("enter", "midterm", demo.exam_marks(folder, students).name)
    lmcourse("term", "--out", "term.csv")
    lmcourse("status")
    with (folder / "term.csv").open(encoding="utf-8-sig") as file:
        final = sum(row["status"] == "final" for row in csv.DictReader(file))
    if final != size:
        sys.exit(f"Only {final} students got a final grade.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--assignments", type=int, default=8)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.students, options.assignments, Path(scratch))
