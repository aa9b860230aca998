"""Random changes to Moodle's dates, with an instructor who goes back to files already used."""

import random
import shutil
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.results.export import export
from lmcourse.classroom.results.lateness import days_late
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import set_terms
from tests.classroom.results.moodle_files import (
    MODIFIED,
    NAMES,
    SPELT,
    ZONE,
    each_alone,
    moodles_zip,
    submitted,
    when,
    work,
    worksheet,
)

CAME = {x: when(f"2025-10-0{day} 15:00") for day, x in enumerate(NAMES, 2)}
PAIRS = {"ana": "A", "bo": "B", "cy": "A", "di": "B"}


class Dates:
    """Ana gets extensions, Bo gets overrides, Cy gets both, and Di gets neither."""

    def __init__(self, seed, groups):
        self.random, self.groups = random.Random(seed), groups
        self.due, self.extensions, self.overrides = self.pick(), {}, {}

    def pick(self):
        return when(f"2025-10-0{self.random.randint(1, 5)} 23:59")

    def grant(self):
        for given, students in [(self.extensions, ["ana", "cy"]), (self.overrides, ["bo", "cy"])]:
            who, roll = self.random.choice(students), self.random.random()
            if roll < 0.4:
                given[who] = self.pick()
            elif roll < 0.7:
                given.pop(who, None)

    def own(self, who):
        return self.extensions.get(who) or self.overrides.get(who, self.due)

    def team(self, who):
        return [x for x in NAMES if self.groups.get(x, x) == self.groups.get(who, who)]

    def came(self, who):
        return CAME[self.team(who)[0]]

    def days_late(self, who):
        due = max(self.due, *map(self.own, self.team(who)))
        return days_late(self.came(who).replace(tzinfo=ZONE), due.replace(tzinfo=ZONE), 0)

    def cells(self, who):
        status = submitted(str(self.came(who)), str(self.own(who))).removesuffix(" -  - ")
        if until := self.extensions.get(who):
            status += f" - Extension granted until: {until:{SPELT}}"
        cells = {MODIFIED: f"{self.came(who):{SPELT}}", "Status": f"{status} -  - "}
        if self.overrides:
            cells["Due date"] = f"{self.overrides.get(who, self.due):{SPELT}}"
        return cells | ({"Group": self.groups[who]} if self.groups else {})


@pytest.mark.parametrize("groups", [{}, PAIRS], ids=["alone", "pairs"])
@pytest.mark.parametrize("seed", range(6))
def test_no_worksheet_that_was_seen_gives_a_wrong_penalty(course, seed, groups):
    dates, sheets, zips = Dates(seed, groups), [], []
    rng = dates.random
    folders = dict.fromkeys(["A_1", "B_2"], work(course)) if groups else each_alone(course)
    for day in range(10, 24):
        step = rng.choice(["download", "new", "new", "old", "old"]) if zips else "download"
        command = "collect" if step == "download" else rng.choice(["collect", "export", "export"])
        if rng.random() < 0.4:
            dates.due = dates.pick()
        set_terms(course, f"due = {dates.due}")
        if step != "old":
            dates.grant()
            sheets.append(worksheet(**{x: dates.cells(x) for x in NAMES}).rename(f"{day}.csv"))
        if step == "download":
            zips.append(moodles_zip(folders, f"2025-10-{day}").rename(f"{day}.zip"))
        sheet = rng.choice(sheets) if step == "old" else sheets[-1]
        sheet = Path(shutil.copy(sheet, "copy.csv"))
        if command == "collect":
            collect(course, "hw01", zips[-1] if step == "download" else rng.choice(zips), sheet)
        else:
            export(course, "hw01", Path("out.csv"), sheet)
        for x in standings(course, "hw01"):
            is_held = x.lateness.is_disputed and step != "download"
            assert is_held or x.lateness.days == dates.days_late(x.student), (day, x.student)
