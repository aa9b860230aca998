"""Random weeks in a made-up Moodle, with an instructor who mixes up old and new downloads."""

import contextlib
import datetime
import random
import shutil
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.gradebook import read_receipts
from lmcourse.classroom.lms.sheet import read_sheet
from lmcourse.classroom.lms.worksheet import exported, read_rows
from lmcourse.classroom.settings import read_settings
from tests.classroom.making import held, set_terms
from tests.classroom.results.moodle_files import (
    DUE,
    MODIFIED,
    NAMES,
    SPELT,
    moodles_zip,
    no_work,
    saved_at,
    when,
    worksheet,
)


class Week:
    def __init__(self, seed):
        self.random, self.now = random.Random(seed), when("2025-10-01 09:00")
        self.work, self.extensions = {"di": ("di's", self.now, "Submitted for grading")}, {}
        self.zips, self.sheets = [], []

    def wait(self):
        self.now += datetime.timedelta(minutes=self.random.randint(20, 900))

    def change(self):
        self.wait()
        who, roll = self.random.choice(["ana", "bo", "cy"]), self.random.random()
        if roll < 0.6:
            status = "Draft (not submitted)" if roll < 0.15 else "Submitted for grading"
            self.work[who] = (f"{who} at {self.now}", self.now, status)
        elif roll < 0.7:
            self.work.pop(who, None)
        else:
            self.extensions[who] = self.random.choice(["", when("2025-10-05"), when("2025-10-09")])

    def save_zip(self):
        self.wait()
        folders = {
            f"{y}_{n}": self.work.get(x, [""])[0] for n, (x, y) in enumerate(NAMES.items(), 21)
        }
        path = moodles_zip({x: text for x, text in folders.items() if text}, *[str(self.now)] * 2)
        self.zips.append(path.rename(f"{len(self.zips)}.zip"))

    def save_sheet(self):
        self.wait()
        cells = {}
        for who in NAMES:
            _, time, status = self.work.get(who, ("", None, "No submission"))
            until = self.extensions.get(who)
            if until and who != "cy":  # whose are overrides
                status += f" - Extension granted until: {until:{SPELT}}"
            cells[who] = {"Status": f"{status} - ", MODIFIED: f"{time:{SPELT}}" if time else "-"}
            if not (time or until):
                cells[who] = no_work(str(self.now))
            if override := self.extensions.get("cy"):
                due = override if who == "cy" else when("2025-10-01 23:59")
                cells[who]["Due date"] = f"{due:{SPELT}}"
        path = saved_at(str(self.now), worksheet(**cells))
        self.sheets.append(path.rename(f"{len(self.sheets)}.csv"))


@pytest.mark.parametrize("seed", range(20))
def test_a_new_worksheet_lets_no_old_work_through_and_a_new_download_settles_all(course, seed):
    set_terms(course, DUE)
    week = Week(seed)
    for _ in range(5):
        for step in week.random.sample([*[week.change] * 3, week.save_zip, week.save_sheet], 5):
            step()
        path, sheet = week.random.choice(week.zips[-2:]), week.random.choice(week.sheets[-3:])
        if week.random.random() < 0.5:
            sheet = saved_at(str(week.now), Path(shutil.copy(sheet, "copy.csv")))
        with contextlib.suppress(CourseError):
            collect(course, "hw01", path, sheet)

    def is_right(who, receipt):
        text, time, status = week.work.get(who, ("", None, ""))
        found = held(course)[f"{who}/hw01/hw01.ipynb"], receipt.time
        return status.startswith("Submitted") and found == (text, time.isoformat())

    def extension(who):
        return until.isoformat() if (until := week.extensions.get(who)) else ""

    week.save_sheet()
    rows = read_rows(read_sheet(week.sheets[-1]), read_settings(course).overrides_after("hw01"))
    for who, receipt in exported(read_receipts(course, "hw01"), rows, "unknown").items():
        is_held = receipt.is_in_doubt or receipt.doubted_extension or receipt.is_draft
        if who in week.work and receipt.time and not is_held:
            assert is_right(who, receipt), who
            assert receipt.extension == extension(who), who

    week.save_zip()
    week.save_sheet()
    collect(course, "hw01", week.zips[-1], week.sheets[-1])
    for who, receipt in read_receipts(course, "hw01").items():
        assert not (receipt.is_in_doubt or receipt.doubted_extension), who
        assert receipt.is_draft != is_right(who, receipt), who
        assert receipt.extension == extension(who), who
