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
    SPELT,
    ZONE,
    all_but_di,
    ana_late,
    each_alone,
    imported,
    moodle,
    moodles_zip,
    no_work,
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

HELD, SAID = "date disputed", "Their hw01 is 3 days late by course.toml, but a worksheet has shown"
OVERRIDE = {MODIFIED: LATE, "Status": "Submitted for grading -  - "}
UNTIL = "Sunday, 5 October 2025, 1:00 PM"


def overridden():
    """Only her status shows Ana's date."""
    return worksheet(ana=OVERRIDE, bo={MODIFIED: LATE})


def with_dates(**rows):
    """Moodle adds these columns once anyone has an override."""
    dates = {"Allow submissions from": "", "Due date": "Wednesday, 1 October 2025, 11:59 PM"}
    return worksheet(**{x: dates | {"Cut-off date": ""} | rows.get(x, {}) for x in NAMES})


def exported(course):
    return command(course, "export", "hw01", "--out", "out.csv")


def test_an_override_counts_as_an_extension_does(course):
    set_terms(course, DUE)
    sheet = with_dates(
        ana=OVERRIDE | {"Due date": UNTIL},
        bo={MODIFIED: LATE, "Due date": "", "Cut-off date": UNTIL},
        di=no_work("2025-10-01") | {"Due date": "Friday, 1 January 2100, 1:00 PM"},
    )
    path = moodles_zip(all_but_di(course)).resolve()
    said = command(course, "collect", "hw01", str(path), f"--worksheet={sheet}")
    assert "override in Moodle: ana (to 2025-10-05" in said
    command(course, "grade", "hw01")
    assert results(course) == {"ana": 2, "bo": 0.5, "cy": 2, "di": "missing"}
    assert not standings(course, "hw01")[-1].zero.counts
    assert "They have until" in exported(course)


def test_sections_go_by_their_own_dates_wherever_the_class_date_is(course):
    set_terms(course, DUE)
    first = {MODIFIED: LATE, "Due date": "Friday, 3 October 2025, 11:59 PM"}
    second = OVERRIDE | {"Due date": UNTIL}
    sheet = with_dates(ana=first, bo=first, cy=second, di=second)
    moodle(course, each_alone(course), sheet)
    assert results(course) == {"ana": 1.5, "bo": 1.5, "cy": 2, "di": 2}
    set_terms(course, "due = 2025-10-03 23:59:00")
    assert list(imported(course, sheet, "Full name", "Grade")[0].values()) == ["3", "3", "4", "4"]
    set_terms(course, "due = 2025-10-04 23:59:00")
    assert "or extension: ana, bo." in exported(course)


def test_worksheets_that_disagree_hold_no_work_that_is_on_time_by_both(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), with_dates(ana={"Due date": UNTIL}))
    assert len(imported(course, worksheet(), "Full name", "Grade")[0]) == 4


def test_times_that_a_spreadsheet_rewrote_are_named_as_the_cause(course):
    set_terms(course, DUE)
    sheet = worksheet(ana={MODIFIED: "04/10/2025 15:00"})
    assert "'04/10/2025 15:00', which cannot" in moodle(course, each_alone(course), sheet).dating
    assert "cannot be read" in str(imported(course, sheet, "Grade", "Grade")[1].notes)


@pytest.mark.parametrize("row", [{}, {MODIFIED: LATE}, OVERRIDE | {"Due date": UNTIL}])
def test_a_score_that_rests_on_a_date_comes_with_a_reminder_that_it_may_have_changed(course, row):
    set_terms(course, DUE)
    moodle(course, each_alone(course), with_dates(ana=row))
    assert ("date in Moodle since" in exported(course)) == bool(row)


@pytest.mark.parametrize(
    "change",
    [
        {MODIFIED: LATE},
        OVERRIDE | {"Due date": "Saturday, 4 October 2025, 4:00 PM"},
        {MODIFIED: LATE, "Status": "Draft (not submitted) -  - ", "Due date": UNTIL},
        {MODIFIED: "-", "Status": "No submission -  - "},
    ],
    ids=["withdrawn", "shortened", "reverted to a draft", "removed"],
)
def test_collecting_the_same_files_again_releases_no_score_that_export_held(course, change):
    set_terms(course, DUE)
    first = {
        "ana": OVERRIDE | {"Due date": UNTIL},
        "bo": {MODIFIED: "Monday, 6 October 2025, 9:00 AM"},
    }
    moodle(course, each_alone(course), with_dates(**first))
    imported(course, with_dates(**first | {"ana": change}), "Grade", "Grade")
    assert (held := results(course)["ana"]) in (HELD, "draft")
    moodle(course, each_alone(course), with_dates(**first))
    assert results(course)["ana"] == held
    moodle(course, each_alone(course), with_dates(**first), made="2025-10-11 09:00")
    assert results(course)["ana"] == 2


def test_an_override_can_be_granted_after_collecting_and_taken_back(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), ana_late(False))
    sheet = with_dates(ana=OVERRIDE | {"Due date": UNTIL})
    assert imported(course, sheet, "Full name", "Grade")[0][NAMES["ana"]] == "4"
    assert NAMES["ana"] not in imported(course, ana_late(False), "Full name", "Grade")[0]
    got = moodle(course, each_alone(course), ana_late(False), made="2025-10-11 09:00")
    assert "no longer counts" in got.notes["ana"][0]
    assert results(course)["ana"] == 0.5


def test_an_extension_is_not_lost_to_a_doubt_that_the_due_date_has_overtaken(course):
    set_terms(course, DUE)
    old = {x: {} for x in NAMES} | {"ana": {MODIFIED: LATE}}
    moodle(course, each_alone(course), with_dates(**old))
    new = {x: y | {"Due date": "Thursday, 2 October 2025, 11:59 PM"} for x, y in old.items()}
    new["ana"]["Status"] = submitted("2025-10-04 15:00", "2025-10-02 23:59")
    imported(course, with_dates(**new), "Grade", "Grade")
    set_terms(course, "due = 2025-10-02 23:59:00")
    imported(course, with_dates(**old), "Grade", "Grade")
    assert results(course)["ana"] == 1

    new["ana"]["Status"] = EXTENDED
    assert NAMES["ana"] not in imported(course, with_dates(**new), "Full name", "Grade")[0]
    moodle(course, each_alone(course), with_dates(**new), made="2025-10-11 09:00")
    assert results(course)["ana"] == 2


def test_an_extension_that_never_counted_does_not_come_back_with_its_worksheet(course):
    set_terms(course, DUE)
    longer = {MODIFIED: LATE, "Status": EXTENDED.replace("Sunday, 5", "Monday, 6")}
    moodle(course, each_alone(course), worksheet(ana=longer))
    imported(course, ana_late(True), "Grade", "Grade")
    moodle(course, each_alone(course), ana_late(False), made="2025-10-11 09:00")
    assert results(course)["ana"] == 0.5
    assert NAMES["ana"] not in imported(course, ana_late(True), "Full name", "Grade")[0]


def test_a_worksheet_with_no_new_zip_holds_an_extension_that_it_lacks(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), ana_late(True))
    path = moodles_zip(each_alone(course)).resolve()
    said = command(course, "collect", "hw01", str(path), f"--worksheet={ana_late(False)}")
    assert "ana: Two worksheets disagree" in said
    assert results(course)["ana"] == HELD


def test_only_a_new_download_shortens_the_time_of_someone_with_no_work(course):
    def until(day):
        return worksheet(di=no_work("2025-10-01") | {"Status": f"{granted}{day}, 1:00 PM -  - "})

    granted = "No submission - Extension granted until: "
    set_terms(course, DUE)
    moodle(course, all_but_di(course), until("Friday, 1 January 2100"))
    imported(course, until("Sunday, 5 October 2025"), "Grade", "Grade")
    moodle(course, all_but_di(course), until("Sunday, 5 October 2025"))
    assert not standings(course, "hw01")[-1].zero.counts
    moodle(course, all_but_di(course), until("Sunday, 5 October 2025"), made="2025-10-11 09:00")
    assert standings(course, "hw01")[-1].zero.counts


def test_an_earlier_override_counts_once_it_is_the_due_date(course):
    set_terms(course, DUE)
    early = {"Due date": "Wednesday, 1 October 2025, 8:00 PM"}
    early["Status"] = submitted("2025-10-01 21:00", "2025-10-01 20:00")
    moodle(course, each_alone(course), sheet := with_dates(ana=early, bo={MODIFIED: LATE}))
    assert results(course) == {"ana": 2, "bo": 0.5, "cy": 2, "di": 2}
    assert "later due date or extension: ana." in exported(course)
    set_terms(course, "due = 2025-10-01 20:00:00")
    assert results(course) == {"ana": 1.5, "bo": 0.5, "cy": HELD, "di": HELD}
    moodle(course, each_alone(course), sheet, made="2025-10-11 09:00")
    assert list(imported(course, sheet, "Full name", "Grade")[0].values()) == ["3", "1", "4", "4"]


@pytest.mark.parametrize("group", [{}, {"Group": "A"}])
def test_a_date_that_was_brought_forward_does_not_come_back_as_an_override(course, group):
    set_terms(course, DUE)
    folders = {"A_1": work(course)} if group else each_alone(course)
    late = {x: group | {MODIFIED: LATE} for x in NAMES}
    moodle(course, folders, with_dates(**late))
    assert results(course)["ana"] == 0.5
    set_terms(course, "due = 2025-09-30 23:59:00")
    assert not imported(course, with_dates(**late), "Full name", "Grade")[0]
    moodle(course, folders, with_dates(**late))
    assert set(results(course).values()) == {HELD}

    earlier = {"Due date": "Tuesday, 30 September 2025, 11:59 PM"}
    earlier["Status"] = submitted("2025-10-04 15:00", "2025-09-30 23:59")
    sheet = with_dates(**{x: late[x] | earlier for x in NAMES})
    moodle(course, folders, sheet, made="2025-10-11 09:00")
    assert set(results(course).values()) == {0}
    assert not imported(course, with_dates(**late), "Full name", "Grade")[0]


def test_a_date_that_only_export_saw_does_not_come_back_as_an_override(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), worksheet())
    assert len(imported(course, with_dates(), "Full name", "Grade")[0]) == 4
    set_terms(course, "due = 2025-09-30 23:59:00")
    assert not imported(course, with_dates(), "Full name", "Grade")[0]


def test_an_override_that_was_collected_is_held_once_moodles_dates_are_ignored(course):
    set_terms(course, DUE)
    rows = {"ana": OVERRIDE | {"Due date": UNTIL}, "bo": {MODIFIED: LATE, "Status": EXTENDED}}
    moodle(course, each_alone(course), with_dates(**rows))
    set_terms(course, DUE + IGNORE)
    assert results(course) == {"ana": HELD, "bo": 2, "cy": 2, "di": 2}
    said = command(course, "export", "hw01", f"--into={with_dates(**rows)}", "--out=out.csv")
    assert "before you set `ignore_moodle_due`" in said
    moodle(course, each_alone(course), with_dates(**rows), made="2025-10-11 09:00")
    assert results(course) == {"ana": 0.5, "bo": 2, "cy": 2, "di": 2}
    set_terms(course, DUE)
    assert NAMES["ana"] not in imported(course, with_dates(**rows), "Full name", "Grade")[0]


def test_a_new_date_for_the_class_is_said_once(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), with_dates())
    sheet = with_dates(**{x: {"Due date": UNTIL} for x in NAMES})
    notes = imported(course, sheet, "Grade", "Grade")[1].notes
    assert [x.partition(":")[0] for x in notes if "now counts" in x] == ["ana, bo, cy, di"]


def test_a_new_worksheet_names_those_who_gain_by_a_date_that_moodle_brought_forward(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), ana_late(False))
    sheet = worksheet(due="2025-09-30 23:59", ana={MODIFIED: LATE})
    assert "or extension: ana." in str(imported(course, sheet, "Grade", "Grade")[1].notes)


def test_a_change_that_was_forced_past_is_named_and_the_next_download_mends_it(course):
    set_terms(course, DUE)
    before, after = "2025-10-04 14:00", "2025-10-04 16:00"
    path = moodles_zip(each_alone(course), before, before)
    got = collect(course, "hw01", path, saved_at(after, ana_late(False)), force=True)
    assert got.notes.keys() == {"ana"}
    assert "with --force these count as the latest" in got.notes["ana"][0]
    folders = each_alone(course) | {f"{NAMES['ana']}_21": work(course) + "\n"}
    moodle(course, folders, saved_at(after, ana_late(False)), made=after, saved=after)
    assert results(course)["ana"] == 0.5


def test_a_date_that_only_a_status_shows_holds_the_score_for_every_command(course):
    set_terms(course, DUE + "out_of = 10")
    path, sheet = moodles_zip(each_alone(course)).resolve(), overridden()
    assert f"ana: {SAID}" in command(course, "collect", "hw01", str(path), f"--worksheet={sheet}")
    command(course, "grade", "hw01")
    assert results(course) == {"ana": HELD, "bo": 0.5, "cy": 2, "di": 2}
    assert "settle the due date" in command(course, "status")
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
                MODIFIED: f"{came[x]:{SPELT}}",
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
