"""A due date or an override that only Moodle has costs no student marks."""

import datetime
import random
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.results.export import export
from lmcourse.classroom.results.lateness import days_late
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import command, set_terms, write
from tests.classroom.results.moodle_files import (
    COURSE,
    DUE,
    EXTENDED,
    IGNORE,
    LATE,
    MODIFIED,
    NAMES,
    ZONE,
    ana_late,
    each_alone,
    imported,
    moodle,
    moodles_zip,
    packed,
    results,
    saved_at,
    submitted,
    when,
    work,
    worksheet,
)
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.usefixtures("warm"), pytest.mark.xdist_group("warm")]

HELD, SAID = "date disputed", "This is on time by Moodle, but 3 days late by course.toml."
OVERRIDE = {MODIFIED: LATE, "Status": "Submitted for grading -  - "}


def overridden():
    return worksheet(ana=OVERRIDE, bo={MODIFIED: LATE})


def exported(course):
    return command(course, "export", "hw01", "--out", "out.csv")


def test_an_override_holds_the_score_for_every_command_until_it_is_settled(course):
    set_terms(course, DUE + "out_of = 10")
    path, sheet = moodles_zip(each_alone(course)).resolve(), overridden()
    assert f"ana: {SAID}" in command(course, "collect", "hw01", str(path), f"--worksheet={sheet}")
    command(course, "grade", "hw01")
    assert results(course) == {"ana": HELD, "bo": 0.5, "cy": 2, "di": 2}
    assert "make course.toml and Moodle agree" in command(course, "status")
    assert SAID in command(course, "feedback", "hw01")
    assert "confirm your due date" in next(y for x, y in packed(course).items() if "_21_" in x)
    assert "for ana: The score is held" in command(course, "term")
    for into in [None, write("course.csv", COURSE), saved_at("2025-10-05", ana_late(False))]:
        assert export(course, "hw01", Path("out.csv"), into).entries.keys() == {"bo", "cy", "di"}

    for terms, scores in [
        (DUE + "extensions = { ana = 2025-10-05 12:00:00 }", (2, 0.5)),
        (DUE + "extensions = { ana = 2025-10-03 23:59:00 }", (HELD, 0.5)),
        ("due = 2025-10-05 12:00:00", (2, 2)),
        (DUE + IGNORE, (0.5, 0.5)),
    ]:
        set_terms(course, terms)
        assert (results(course)["ana"], results(course)["bo"]) == scores
    assert "later by course.toml than by Moodle: ana." in exported(course)


def test_only_a_new_download_takes_an_override_back(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), ana_late(False))
    assert NAMES["ana"] not in imported(course, overridden(), "Full name", "Grade")[0]
    assert NAMES["ana"] not in imported(course, ana_late(False), "Full name", "Grade")[0]
    moodle(course, each_alone(course), ana_late(False))
    assert results(course)["ana"] == HELD
    got = moodle(course, each_alone(course), ana_late(False), made="2025-10-11 09:00")
    assert "an earlier due date" in got.notes["ana"][0]
    assert results(course)["ana"] == 0.5


def test_an_extension_that_replaces_an_override_settles_it(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), overridden())
    until = "Extension granted until: Saturday, 4 October 2025, 12:00 PM"
    status = f"Submitted for grading - 3 hours late - {until} -  - "
    sheet = worksheet(ana={MODIFIED: LATE, "Status": status}, bo={MODIFIED: LATE})
    moodle(course, each_alone(course), sheet, made="2025-10-11 09:00")
    assert results(course)["ana"] == 1.5


@pytest.mark.parametrize(("status", "result"), [(OVERRIDE["Status"], HELD), (EXTENDED, 2)])
def test_one_members_date_counts_for_the_group(course, status, result):
    set_terms(course, DUE)
    own, other = {"Group": "A", MODIFIED: LATE}, {"Group": "B"}
    sheet = worksheet(ana=own | {"Status": status}, bo=own, cy=other, di=other)
    moodle(course, dict.fromkeys(["A_1", "B_2"], work(course)), sheet)
    assert results(course) == {"ana": result, "bo": result, "cy": 2, "di": 2}


def test_a_score_is_held_only_if_the_date_could_change_it(course):
    moodle(course, each_alone(course), overridden())
    for late, result in [("", 2), ("last_day = 3", 2), ("last_day = 2", HELD)]:
        set_terms(course, DUE, late)
        assert results(course)["ana"] == result


def test_a_rehearsal_need_not_spell_out_how_late_its_work_is(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), overridden(), by_script=True)
    assert results(course)["ana"] == 0.5
    assert "later by course.toml than by Moodle: ana." in exported(course)


@pytest.mark.parametrize("seed", range(6))
def test_no_penalty_is_above_moodles_and_none_is_held_where_the_dates_agree(course, seed):
    """The clocks change during these days."""
    rng, due = random.Random(seed), when("2025-10-31 23:59")
    set_terms(course, f"due = {due}", f"percent_per_day = 10\ngrace_minutes = {seed % 2 * 15}")
    came = dict.fromkeys(NAMES, due - datetime.timedelta(hours=6))
    for day in range(10, 20):
        came = {x: came[x] + datetime.timedelta(minutes=rng.randint(1, 1000)) for x in NAMES}
        own = {x: due + datetime.timedelta(days=rng.choice([0, 0, 1, 3])) for x in NAMES}
        cells = {
            x: {
                MODIFIED: f"{came[x]:%A, %d %B %Y, %I:%M %p}",
                "Status": submitted(str(came[x]), str(y)),
            }
            for x, y in own.items()
        }
        folders = {name: str(day) for name in each_alone(course)}
        collect(course, "hw01", moodles_zip(folders, f"2025-11-{day} 09:00"), worksheet(**cells))
        for x in standings(course, "hw01"):
            times = (y[x.student].replace(tzinfo=ZONE) for y in (came, own))
            right = days_late(*times, seed % 2 * 15)
            assert x.lateness.days == right or (x.lateness.is_disputed and own[x.student] > due)
