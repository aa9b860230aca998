"""A made-up class in Moodle: its zips and worksheets, and what comes of them."""

import csv
import datetime
import io
import os
import zipfile
import zoneinfo
from pathlib import Path

import nbformat

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.lms.shapes import written_time
from lmcourse.classroom.results.export import export
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import (
    command,
    write,
)

SPELT = "%A, %d %B %Y, %I:%M %p"
ZONE = zoneinfo.ZoneInfo("America/New_York")
DUE = "due = 2025-10-01 23:59:00\n"
IGNORE = "ignore_moodle_due = true\n"
ON_TIME, LATE = "Wednesday, 1 October 2025, 9:00 PM", "Saturday, 4 October 2025, 3:00 PM"
EXTENDED = "Submitted for grading - Extension granted until: Sunday, 5 October 2025, 1:00 PM -  - "
MODIFIED = "Last modified (submission)"
NAMES = {"ana": "Ana de la Peña", "bo": "Bo O'Neil", "cy": "Cy Day", "di": "Di Day"}
COURSE = 'First name,Last name,Email address,"Assignment: Homework 1 (Real)",Course total (Real)\n'
COURSE += "".join(f"{y.replace(' ', ',', 1)},{x}@x.test,-,-\n" for x, y in NAMES.items())


def work(course, right=True):
    answers = {"x_answer": f"x = {42 if right else 1}"}
    return nbformat.writes(fill_in(course.notebooks("release", "hw01")["hw01.ipynb"], answers))


def worksheet(is_anonymous=False, due="2025-10-01 23:59", **changes):
    """A participant's number is 21 and up. `changes` are the cells of that login's row."""
    rows = []
    for number, (login, name) in enumerate(NAMES.items(), 21):
        who = {} if is_anonymous else {"Full name": name, "Email address": f"{login}@x.test"}
        row = {
            "Identifier": f"Participant {number}",
            **who,
            "Status": "Submitted for grading -  - ",
        }
        row |= {"Grade": "", "Maximum grade": "10.00", "Grade can be changed": "Yes"}
        row |= {"Last modified (submission)": ON_TIME, "Last modified (grade)": "-"}
        if time := written_time(changes.get(login, {}).get(MODIFIED, "")):
            row["Status"] = submitted(time, due)
        rows.append(row | {"Feedback comments": ""} | changes.get(login, {}))
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return write("worksheet.csv", text.getvalue()).resolve()


def ana_late(is_extended):
    return worksheet(ana={MODIFIED: LATE} | ({"Status": EXTENDED} if is_extended else {}))


def no_work(at, due="2025-10-01 23:59"):
    """The cells of someone who has handed in nothing, in a worksheet that is downloaded `at`."""
    overdue = f" - Assignment is overdue by: {span}" if (span := since(due, at)) else ""
    return {"Status": f"No submission{overdue} -  - ", MODIFIED: "-"}


def submitted(at, due):
    late = f" - {span} late" if (span := since(due, at)) else ""
    return f"Submitted for grading{late} -  - "


def since(due, at):
    """In Moodle's words, or "" if `at` is no later."""
    start, end = (when(x).replace(tzinfo=ZONE).timestamp() for x in (due, at))
    wait = datetime.timedelta(seconds=max(0, end - start))
    amounts = [wait.days, wait.seconds // 3600, wait.seconds // 60 % 60]
    parts = list(zip(amounts, ["day", "hour", "min"], strict=True))[not wait.days :][:2]
    return " ".join(f"{n} {unit}{'s' * (n != 1)}" for n, unit in parts if n)


def moodles_zip(folders, made="2025-10-10 09:00", saved=None, by_script=False):
    """`made` is on the server's clock, and `saved` on the course's. By default it is a new copy."""
    stamp, path = datetime.datetime.fromisoformat(made).timetuple()[:6], Path("download.zip")
    with zipfile.ZipFile(path, "w") as file:
        for name, text in folders.items():
            entry = zipfile.ZipInfo(f"{name}_assignsubmission_file/hw01.ipynb", stamp)
            if not by_script:
                entry.create_system, entry.create_version, entry.external_attr = 6, 3, 32
            file.writestr(entry, text)
    return saved_at(saved, path) if saved else path


def saved_at(time, path):
    seconds = when(time).replace(tzinfo=ZONE).timestamp()
    os.utime(path, (seconds, seconds))
    return path


def moodle(course, folders, sheet, **times):
    got = collect(course, "hw01", moodles_zip(folders, **times), sheet)
    grade(course, "hw01")
    return got


def each_alone(course, name=None):
    return {f"{name or x}_{number}": work(course) for number, x in enumerate(NAMES.values(), 21)}


def all_but_di(course):
    return {name: text for name, text in each_alone(course).items() if "Di Day" not in name}


def results(course):
    return {x.student: x.status if x.score is None else x.score for x in standings(course, "hw01")}


def imported(course, into, *columns):
    written = export(course, "hw01", Path("out.csv"), into)
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return {row[columns[0]]: row[columns[1]] for row in rows}, written


def packed(course):
    command(course, "feedback", "hw01")
    with zipfile.ZipFile(course.root / "hw01-feedback.zip") as file:
        return {name: file.read(name).decode() for name in file.namelist()}


def pairs(**others):
    groups = {"ana": "Ana's_pair", "bo": "Ana's_pair", "cy": "Pair 2", "di": "Pair 2"} | others
    return worksheet(**{login: {"Group": group} for login, group in groups.items()})


def uncollected(course):
    return [student for student, result in results(course).items() if result == "uncollected"]


def when(text, hours=0):
    return datetime.datetime.fromisoformat(text) + datetime.timedelta(hours=hours)
