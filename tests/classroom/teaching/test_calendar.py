import datetime

import pytest

from lmcourse.classroom.course import CourseError
from lmcourse.classroom.settings import read_settings
from tests.classroom.own_course import settle

HW01 = '[assignments.hw01]\nopens = "week 1 Mon 09:00"\ndue = "Week 9, Friday 23:59"\n'


@pytest.mark.parametrize(
    ("calendar", "due"),
    [
        ("start = 2026-08-31", "2026-10-30 23:59:00-04:00"),
        ("start = 2026-09-02", "2026-10-30 23:59:00-04:00"),  # a Wednesday of the same week
        ("start = 2026-08-31\nbreaks = [2026-11-02]", "2026-10-30 23:59:00-04:00"),
        # Two days of one week are one break, and the clocks go back before the new date.
        ("start = 2026-08-31\nbreaks = [2026-10-01, 2026-10-04]", "2026-11-06 23:59:00-05:00"),
        ("start = 2026-08-31\nbreaks = [2026-10-26, 2026-11-02]", "2026-11-13 23:59:00-05:00"),
    ],
)
def test_a_time_in_a_week_follows_the_start_and_the_breaks(course, calendar, due):
    settle(course, f"[calendar]\n{calendar}\n{HW01}")
    terms = read_settings(course).terms("hw01")
    assert str(terms.due) == due
    assert terms.opens.date() == datetime.date(2026, 8, 31)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[late]\npercent_per_day = 5\n{HW01}", "calendar.start.*lateness of hw01"),
        (f"{HW01}last_day = 2", "calendar.start"),
        ('[assignments.hw01]\nopens = "week 2"', 'hw01.opens.*"week 3 Friday 23:59"'),
        ('[assignments.hw01]\nopens = "week 2 Fryday 10:00"', "hw01.opens"),
        ("[assignments.hw01]\nopens = 2026-09-07", "hw01.opens in course.toml: give a date and"),
        ("[assignments.hw01]\nopens = 2026-09-07 10:00:00\ndue = 2026-09-07 09:00:00", "before"),
        ('[calendar]\nstart = "2026-09-07"', "calendar.start.*without quotes"),
        ("[calendar]\nweeks = [1, 2]", "calendar.weeks.*each week as a list"),
        ("[calendar]\nweeks = [[1], [1]]", "once"),
        ("[calendar]\nbreaks = [2026-10-19]", "after calendar.start"),
        ("[calendar]\nstrat = 2026-09-07", "Did you mean 'start'"),
        ('site = "example.edu"', "whole address"),
    ],
)
def test_a_mistake_in_the_calendar_is_named(course, text, message):
    settle(course, text)
    with pytest.raises(CourseError, match=message):
        read_settings(course)
