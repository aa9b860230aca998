"""A copy of an old worksheet has a new date, and is known by how long overdue missing work is."""

import random

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import CourseError
from tests.classroom.making import held, set_terms, write
from tests.classroom.results.moodle_files import (
    DUE,
    EXTENDED,
    IGNORE,
    LATE,
    MODIFIED,
    NAMES,
    all_but_di,
    ana_late,
    each_alone,
    imported,
    moodle,
    moodles_zip,
    no_work,
    saved_at,
    when,
    work,
    worksheet,
)
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.usefixtures("warm"), pytest.mark.xdist_group("warm")]

SENT, DATED = "2025-10-06 09:00", "The worksheet is as new as the zip"


def collected(course, di, sent=SENT, force=False, **rows):
    """Both files are saved at once, whenever the worksheet was written."""
    path = moodles_zip(all_but_di(course), sent, sent)
    return collect(course, "hw01", path, saved_at(sent, worksheet(di=di, **rows)), force=force)


@pytest.mark.parametrize(
    ("written", "sign"),
    [
        ("2025-10-01 22:00", "Di Day as not yet overdue"),
        ("2025-10-02 08:30", "at most 9 hours overdue"),
        ("2025-10-06 07:30", "at most 104 hours overdue"),
    ],
)
def test_a_copy_of_an_old_worksheet_is_refused(course, written, sign):
    set_terms(course, DUE)
    with pytest.raises(CourseError, match=sign):
        collected(course, no_work(written))
    with pytest.raises(CourseError, match=sign):
        collected(course, no_work(written), force=True)
    assert held(course) == {}
    assert DATED in collected(course, no_work(SENT), bo={MODIFIED: LATE}).dating


@pytest.mark.parametrize("seed", range(8))
def test_a_new_worksheet_passes_and_one_from_ninety_minutes_before_does_not(course, seed):
    set_terms(course, DUE)
    hours = random.Random(seed).uniform(2, 20 if seed % 2 else 500)
    sent = f"{when('2025-10-01 23:59', hours):%Y-%m-%d %H:%M}"
    with pytest.raises(CourseError, match="seems older than the zip"):
        collected(course, no_work(str(when(sent, -1.5))), sent)
    assert "Nothing in the worksheet" not in collected(course, no_work(sent), sent).dating


def test_a_copy_from_within_the_hour_says_what_to_check_in_moodle(course):
    set_terms(course, DUE)
    said = collected(course, no_work("2025-10-06 09:05"), "2025-10-06 09:45").dating
    assert "up to 46 minutes older than the zip" in said
    assert "last modified after 2025-10-01 21:00" in said


@pytest.mark.parametrize(
    ("due", "sent", "wait"),
    [
        ("2025-11-01 23:59", "2025-11-02 09:00", "10 hours 1 min"),
        ("2025-03-08 23:59", "2025-03-09 09:00", "8 hours 1 min"),
    ],
)
def test_a_change_of_the_clocks_does_not_age_a_worksheet(course, due, sent, wait):
    set_terms(course, f"due = {due}:00\n")
    di = {"Status": f"No submission - Assignment is overdue by: {wait} -  - ", MODIFIED: "-"}
    assert DATED in collected(course, di, sent).dating


@pytest.mark.parametrize("remedy", ["due", "extension", "ignore"])
def test_a_due_date_that_only_moodle_has_is_refused_until_it_is_copied(course, remedy):
    set_terms(course, DUE)
    di = no_work(SENT, due="2025-10-03 23:59")
    with pytest.raises(CourseError, match=r"Moodle has a later due date"):
        collected(course, di)
    if remedy == "due":
        set_terms(course, "due = 2025-10-03 23:59:00\n")
    elif remedy == "extension":
        collect(course, "hw01", moodles_zip(all_but_di(course), SENT), worksheet())  # the roster
        set_terms(course, DUE + "extensions = { di = 2025-10-03 23:59:00 }\n")
    else:
        set_terms(course, DUE + IGNORE)
    assert len(collected(course, di).changes) == 3


def test_one_override_among_those_with_no_work_does_not_age_a_worksheet(course):
    set_terms(course, DUE)
    path = moodles_zip({"Bo ONeil_22": "his"}, SENT, SENT)
    sheet = worksheet(cy=no_work(SENT, due="2025-10-09 12:00"), di=no_work(SENT))
    assert DATED in collect(course, "hw01", path, sheet).dating


@pytest.mark.parametrize(
    "di",
    [
        {"Status": "No submission - Graded -  - ", MODIFIED: "-"},
        {"Status": "No submission - Not marked -  - ", MODIFIED: "-"},
        {"Status": "No submission - Extension granted until: soon -  - ", MODIFIED: "-"},
        no_work("2025-10-02 08:30", due="2025-09-20 23:59"),
        {},
    ],
)
def test_a_worksheet_that_nothing_dates_says_what_to_check_in_moodle(course, di):
    set_terms(course, DUE)
    path = moodles_zip(all_but_di(course) if di else each_alone(course), SENT, SENT)
    got = collect(course, "hw01", path, saved_at(SENT, worksheet(di=di)))
    assert "last modified after 2025-10-01 21:00" in got.dating


def test_an_earlier_due_date_in_moodle_dates_nothing_and_is_named_by_export(course):
    set_terms(course, "due = 2025-10-04 23:59:00\n")
    bo = {"Status": "Submitted for grading - 2 days 15 hours late -  - ", MODIFIED: LATE}
    sheet = worksheet(bo=bo, di=no_work("2025-10-03 09:00"))  # three days old, by chance
    assert (
        "Nothing in the worksheet"
        in moodle(course, all_but_di(course), sheet, made=SENT, saved=SENT).dating
    )
    for terms, is_named in [
        ("due = 2025-10-04 23:59:00\n", True),
        ("due = 2025-10-02 23:59:00\n", True),
        (DUE, False),
        (DUE + "extensions = { bo = 2025-10-04 23:59:00 }\n", True),
    ]:
        set_terms(course, terms)
        notes = " ".join(imported(course, sheet, "Full name", "Grade")[1].notes)
        assert ("later due date or extension: bo." in notes) == is_named


@pytest.mark.parametrize(
    ("status", "terms", "said"),
    [
        ("2 days 15 hours late", DUE, ""),
        ("2 days 15 hours late", "due = 2025-10-02 09:00:00\n", ""),  # three days by either
        ("1 day 15 hours late", DUE + IGNORE, "later by course.toml than by Moodle: bo."),
        ("1 day late", "due = 2025-10-04 14:30:00\n", "lose less for lateness"),
        ("1 day late", "due = 2025-10-03 14:30:00\n", ""),
        (EXTENDED, DUE + "extensions = { bo = 2025-10-03 12:00:00 }", "the longer one counts: bo."),
        (EXTENDED, DUE + "extensions = { bo = 2025-10-04 18:00:00 }", ""),
    ],
)
def test_export_names_those_whose_days_late_depend_on_whose_dates_count(
    course, status, terms, said
):
    set_terms(course, DUE)
    status = status if status == EXTENDED else f"Submitted for grading - {status} -  - "
    before = {MODIFIED: "Wednesday, 1 October 2025, 9:00 AM"}
    sheet = worksheet(ana=before, bo={"Status": status, MODIFIED: LATE}, cy=before, di=before)
    moodle(course, each_alone(course), sheet)
    set_terms(course, terms)
    notes = [x for x in imported(course, sheet, "Full name", "Grade")[1].notes if "These " in x]
    assert [said in note for note in notes] == [True] * bool(said)


@pytest.mark.parametrize("step", ["export", "collect"])
@pytest.mark.parametrize("is_granted", [False, True])
def test_a_worksheet_saved_before_the_last_zip_changes_no_extension(course, step, is_granted):
    def sheet(is_extended, saved):
        return saved_at(saved, ana_late(is_extended))

    set_terms(course, DUE)
    moodle(course, each_alone(course), sheet(is_granted, SENT), made=SENT, saved=SENT)
    old = sheet(not is_granted, before := "2025-10-05 09:00")
    if step == "collect":
        moodle(course, each_alone(course), old, made=before, saved=before)
    assert imported(course, old, "Full name", "Grade")[0][NAMES["ana"]] == "14"[is_granted]


def test_a_partners_extension_is_no_disagreement_with_moodle(course):
    set_terms(course, DUE)
    own, other = {"Group": "A", MODIFIED: LATE}, {"Group": "B"}
    late = {"Status": "Submitted for grading - 2 days 15 hours late -  - "}
    sheet = worksheet(ana=own | {"Status": EXTENDED}, bo=own | late, cy=other, di=other)
    moodle(course, dict.fromkeys(["A_1", "B_2"], work(course)), sheet)
    scores, written = imported(course, sheet, "Full name", "Grade")
    assert scores[NAMES["bo"]] == "4"
    assert "These are later" not in str(written.notes)


def test_a_made_up_download_does_not_age_a_worksheet(course):
    set_terms(course, DUE)
    first = saved_at("2024-12-31", worksheet(ana={MODIFIED: LATE}))
    moodle(course, each_alone(course), first, by_script=True)
    sheet = saved_at("2025-01-01", worksheet(ana={MODIFIED: LATE, "Status": EXTENDED}))
    assert imported(course, sheet, "Full name", "Grade")[0][NAMES["ana"]] == "4"


def test_a_worksheets_age_refuses_nothing_where_lateness_costs_nothing(course):
    set_terms(course, DUE)
    early = no_work("2025-10-01 22:00")
    assert "no work after 2025-10-01 21:00" in collected(course, early, "2025-10-01 23:00").dating
    terms = f'format = 1\ntimezone = "America/New_York"\n[assignments.hw01]\n{DUE}'
    write(course.root / "course.toml", terms)
    assert "no work after 2025-10-01 21:00" in collected(course, early).dating
