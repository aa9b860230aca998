import datetime

import icalendar
import pytest

from lmcourse.classroom.course import CourseError
from lmcourse.classroom.release.handout import handout
from lmcourse.classroom.site.pages import check_place, lay_out
from lmcourse.files import files_in
from tests.classroom.making import write
from tests.classroom.own_course import as_released, settle

SETTINGS = """\
title = "Stats <b>101</b>; odds, ends"
[calendar]
start = 2020-09-09
breaks = [2020-09-16]
weeks = [[1, 2], ["Quiz | <script>", 4]]
[late]
percent_per_day = 12.5
slip_days = 1
last_day = 3
[assignments.hw01]
due = "week 2 Friday 23:59"
extensions.zoe = 2020-12-01 10:00:00
[assignments.midterm]
opens = 2999-01-07 09:00:00
last_day = 0
due = 2999-01-07 11:00:00
[categories.homework]
assignments = ["hw01", "hw02"]
weight = 40
drop_lowest = 1
[categories.exams]
assignments = ["midterm"]
weight = 60
"""


def test_the_site_states_the_course_and_holds_nothing_that_is_kept_back(own, tmp_path):
    write(own.folder("submitted", "hw01", "zoe") / "hw01.ipynb", "{}")
    write(own.root / "syllabus.md", "\ufeffOffice hours are on Tuesdays.<!--\nAsk zoe. -->")
    for name, copy_of in [("hw01", None), ("midterm", "hw03"), ("surprise", "hw04")]:
        as_released(own, name, copy_of)
    settle(own, SETTINGS)
    site = lay_out(own, handout(own), tmp_path / "pages")
    pages = {x: y.read_text(encoding="utf-8") for x, y in files_in(tmp_path / "pages").items()}

    assert site.parts["Homework"] == ["homework/hw01/hw01.ipynb"]
    assert [x[:2] for x in site.parts["Lectures"]] == ["00", "01", "02", "04"]
    assert not [x for x in [*pages, *site.downloads] if "midterm" in x or "surprise" in x]
    for secret in ["zoe", "surprise", "BEGIN SOLUTION", "HIDDEN TESTS", "<script>"]:
        assert not [x for x, text in pages.items() if secret in text and x.endswith(".md")]
    assert "BEGIN SOLUTION" not in pages["homework/hw01/hw01.ipynb"]
    for row in [
        "| 1 | 9 Sep | [01 Randomness",
        "| – | 14 Sep | No class |",
        "| 2 | 21 Sep | Quiz \\| \\<script\\><br>[04 Tests",
        "| [hw01](homework/hw01/hw01.ipynb) |  | Fri 25 Sep 2020, 23:59 |",
        "| midterm | Mon 7 Jan 2999, 09:00 | Mon 7 Jan 2999, 11:00 |",
    ]:
        assert row in pages["schedule.md"]
    for rule in ["Tuesdays", "for 40%", "costs 12.5%", "1 slip day ", "more than 3 days late"]:
        assert rule in pages["syllabus.md"]
    (wheel,) = (x for x in site.downloads if x.endswith(".whl"))
    assert f"]({wheel})" in pages["downloads.md"]  # with no `site`, Colab asks for it
    assert "midterm scores 0 if it is late." in pages["syllabus.md"]

    events = icalendar.Calendar.from_ical(site.downloads["calendar.ics"]).events
    starts = {x["summary"].removeprefix("Stats <b>101</b>; odds, ends: "): x.start for x in events}
    assert starts["hw01 is due"] == datetime.datetime(2020, 9, 26, 3, 59, tzinfo=datetime.UTC)
    assert starts["no class this week"] == datetime.date(2020, 9, 14)
    assert starts["week 2. Quiz | <script>; Tests and intervals"] == datetime.date(2020, 9, 21)
    assert len({x["uid"] for x in events}) == len(events) == 6


@pytest.mark.parametrize("place", [".", "..", "source/site", "notebooks", "release", "packets"])
def test_a_site_is_not_built_among_what_is_private(own, place):
    with pytest.raises(CourseError, match="a folder of its own"):
        check_place(own, own.root / place)
