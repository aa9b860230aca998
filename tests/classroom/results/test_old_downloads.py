"""A zip or a worksheet that is out of date never gives a score as if it were the latest."""

import contextlib
import datetime
import os
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import read_receipts
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import (
    command,
    download,
    held,
    set_terms,
    write,
)
from tests.classroom.results.moodle_files import (
    DUE,
    EXTENDED,
    LATE,
    MODIFIED,
    NAMES,
    ON_TIME,
    all_but_di,
    ana_late,
    each_alone,
    imported,
    moodle,
    moodles_zip,
    no_work,
    results,
    saved_at,
    uncollected,
    when,
    work,
    worksheet,
)
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.usefixtures("warm"), pytest.mark.xdist_group("warm")]


@pytest.mark.parametrize("is_resent_unchanged", [False, True])
def test_an_old_zip_does_not_take_a_new_worksheets_time(course, is_resent_unchanged):
    set_terms(course, DUE)
    folders = each_alone(course)
    moodle(course, folders, worksheet())
    later = worksheet(bo={"Last modified (submission)": LATE})
    assert "Download the zip and the" in moodle(course, folders, later).notes["bo"][0]
    assert results(course)["bo"] == "uncollected"
    folders["Bo O'Neil_22"] += "" if is_resent_unchanged else "\n"
    collect(course, "hw01", moodles_zip(folders), later, force=is_resent_unchanged)
    grade(course, "hw01")
    (bo,) = (x for x in standings(course, "hw01") if x.student == "bo")
    assert (bo.status, bo.lateness.days) == ("graded", 3)


def bos(is_group, **cells):
    """A worksheet in which Bo's row has these cells, and so has his partner's."""
    if not is_group:
        return worksheet(bo=cells)
    own, other = cells | {"Group": "Ana's_pair"}, {"Group": "Pair 2"}
    return worksheet(ana=own, bo=own, cy=other, di=other)


def collect_bos_draft(course):
    sheet = worksheet(bo={"Status": "Draft (not submitted) -  - "})
    collect(course, "hw01", moodles_zip(each_alone(course), "2025-10-03"), sheet)


def unzipped(path, made):
    """A folder whose files are dated `made`."""
    shutil.unpack_archive(path, "unzipped")
    seconds = datetime.datetime.fromisoformat(made).timestamp()
    for file in Path("unzipped").glob("*/*"):
        os.utime(file, (seconds, seconds))
    return Path("unzipped")


def zipped_again(folder, system, attributes):
    """With the headers that another program writes."""
    with zipfile.ZipFile(path := Path("again.zip"), "w") as file:
        for source in folder.glob("*/*"):
            entry = zipfile.ZipInfo.from_file(source)
            entry.create_system, entry.external_attr = system, attributes
            file.writestr(entry, source.read_bytes())
    return path


@pytest.mark.parametrize("is_group", [False, True])
@pytest.mark.parametrize("learnt_by", ["export", "collect"])
@pytest.mark.parametrize("is_changed", [False, True])
def test_a_draft_submitted_since_the_zip_is_held_until_a_newer_zip(
    course, is_group, learnt_by, is_changed
):
    own, other = ("Anas pair_1", "Pair 2_2") if is_group else ("Bo ONeil_22", "Cy Day_23")
    folders, authors = (
        {own: work(course, False), other: work(course)},
        ["ana", "bo"][not is_group :],
    )
    before, since = {"Status": "Draft (not submitted) -  - "}, {MODIFIED: LATE}
    moodle(course, folders, bos(is_group, **before))
    if learnt_by == "collect":
        got = moodle(course, folders, bos(is_group, **since))
        assert ["Download the zip and the" in x for (x,) in got.notes.values()] == [True]
        assert uncollected(course) == authors
    scores, _ = imported(course, bos(is_group, **since), "Full name", "Grade")
    assert NAMES["bo"] not in scores
    assert NAMES["cy"] in scores
    assert "Moodle may have later work. Download it" in command(course, "status")
    for cells in [before, since]:  # neither worksheet frees it
        collect(course, "hw01", moodles_zip(folders), bos(is_group, **cells))
        assert uncollected(course) == authors
    folders[own] = work(course) if is_changed else folders[own]
    moodle(course, folders, bos(is_group, **since), made="2025-10-11 09:00")
    assert results(course)["bo"] == 2 * is_changed


@pytest.mark.parametrize("settings", ["", 'timezone = "America/New_York"'])
@pytest.mark.parametrize("form", ["as saved", "copied", "unzipped", "unzipped with new dates"])
@pytest.mark.parametrize("hours_ahead", [-10, -5.5, 0, 4, 18])
def test_a_change_after_the_download_is_held_whatever_the_clocks(
    course, settings, form, hours_ahead
):
    write(course.root / "course.toml", f"format = 1\n{settings}")
    downloaded, sheet = "2025-10-04 14:50", worksheet(bo={MODIFIED: LATE})
    made = when(downloaded, hours_ahead).isoformat()
    path = moodles_zip(
        each_alone(course), made, "2025-10-04 15:20" if form == "copied" else downloaded
    )
    if form.startswith("unzipped"):
        path = unzipped(path, made if form == "unzipped" else "2025-10-05 09:00:00.5")
    collect(course, "hw01", path, sheet)
    assert uncollected(course) == (list(NAMES) if form.startswith("unzipped") else ["bo"])
    collect(course, "hw01", path, sheet, downloaded=when(downloaded))
    assert uncollected(course) == ["bo"]
    collect(course, "hw01", moodles_zip(each_alone(course)), sheet)
    assert uncollected(course) == []


@pytest.mark.parametrize("remedy", ["the zip itself", "its time", "a new zip"])
@pytest.mark.parametrize("form", ["folder", "Windows's zip", "Python's zip", "zip with no dates"])
def test_files_that_have_lost_moodles_date_are_held_until_it_is_known(course, form, remedy):
    def undated():
        path = moodles_zip(each_alone(course), "1980-01-01")
        folder = unzipped(path, "2025-10-25 09:00")  # a memory stick keeps only whole seconds
        return {
            "folder": folder,
            "Windows's zip": zipped_again(folder, 0, 32),
            "Python's zip": Path(shutil.make_archive("archive", "zip", folder)),
        }.get(form, path)

    set_terms(course, DUE)
    sheet, downloaded = worksheet(bo={MODIFIED: LATE}), "2025-10-03 09:00"
    assert "not the zip as Moodle sent it" in collect(course, "hw01", undated(), sheet).dating
    assert uncollected(course) == list(NAMES)
    if remedy == "its time":
        collect(course, "hw01", undated(), sheet, downloaded=when("2025-10-05 09:00"))
        assert uncollected(course) == []  # that was a slip, and can be put right
        collect(course, "hw01", undated(), sheet, downloaded=when(downloaded))
    else:
        made = downloaded if remedy == "the zip itself" else "2025-10-10"
        collect(course, "hw01", moodles_zip(each_alone(course), made), sheet)
    expected = [] if remedy == "a new zip" else ["bo"]
    assert uncollected(course) == expected
    collect(course, "hw01", undated(), sheet)
    assert uncollected(course) == expected


@pytest.mark.parametrize("is_wrapped", [False, True])
@pytest.mark.parametrize(("made", "expected"), [("15:00:10", ["bo"]), ("15:01:00", [])])
def test_a_download_as_it_was_saved_gives_its_own_time(course, is_wrapped, made, expected):
    set_terms(course, DUE)
    path = moodles_zip(all_but_di(course), f"2025-10-04 {made}")
    if is_wrapped:
        path = download({"download.zip": path.read_bytes(), ".DS_Store": ""})
    saved_at("2025-10-04 15:04", path)
    sheet = saved_at(
        "2025-10-04 15:05", worksheet(bo={MODIFIED: LATE}, di=no_work("2025-10-04 15:05"))
    )
    assert collect(course, "hw01", path, sheet).dating.startswith("The worksheet is as new as")
    assert uncollected(course) == expected


@pytest.mark.parametrize("hours_ahead", [-10, 0, 4])
def test_the_time_of_one_download_frees_its_scores_and_dates_the_next(course, hours_ahead):
    def collected(downloaded, cells, *options):
        path = moodles_zip(each_alone(course), when(downloaded, hours_ahead).isoformat()).resolve()
        sheet = worksheet(bo={MODIFIED: cells})
        return command(course, "collect", "hw01", str(path), "--worksheet", str(sheet), *options)

    assert "Next: collect hw01 again" in collected("2025-10-01 21:05", ON_TIME)
    assert uncollected(course) == list(NAMES)
    assert "--downloaded" in command(course, "status", "hw01")
    for options in [["--downloaded", "2025-10-01 21:05"], []]:
        assert "held" not in collected("2025-10-01 21:05", ON_TIME, *options)
        assert uncollected(course) == []
    collected("2025-10-04 14:55", LATE)
    assert uncollected(course) == ["bo"]
    collected("2025-10-04 16:05", LATE)
    assert uncollected(course) == ["bo"] * (hours_ahead < 0)  # that may have been a slip


@pytest.mark.parametrize("is_told", [True, False])
def test_work_that_changed_after_the_first_zip_gets_the_worksheets_time(course, is_told):
    def time():
        return read_receipts(course, "hw01")["bo"].time

    sheet, first = worksheet(bo={MODIFIED: LATE}), "2025-10-04 14:50"
    told = when(first) if is_told else None
    collect(course, "hw01", moodles_zip({"Bo ONeil_22": "first"}, first), sheet, downloaded=told)
    second = moodles_zip({"Bo ONeil_22": "second"})
    for _ in range(2):
        got = collect(course, "hw01", second, sheet)
        assert time() == ("2025-10-04T15:00:00" if is_told else "")
        assert ("does not know of the files from bo" in got.dating) != is_told
    for _ in range(2):
        collect(course, "hw01", second, worksheet(bo={MODIFIED: LATE}))
        assert time() == "2025-10-04T15:00:00"


def test_a_slow_download_is_dated_by_its_first_file(course):
    set_terms(course, DUE)
    with zipfile.ZipFile(moodles_zip({"Bo ONeil_22": "sent last"}, "2025-10-04 15:03")) as last:
        entry, text = last.filelist[0], last.read(last.filelist[0])
    with zipfile.ZipFile(path := moodles_zip({"Cy Day_23": ""}, "2025-10-04 14:58"), "a") as file:
        file.writestr(entry, text)
    collect(course, "hw01", saved_at("2025-10-04 15:03", path), worksheet(bo={MODIFIED: LATE}))
    assert uncollected(course) == ["bo"]


@pytest.mark.parametrize("form", ["as saved", "on another clock", "copied", "unzipped"])
def test_a_worksheet_from_before_the_zip_cannot_put_late_work_on_time(course, form):
    def collected(sheet, saved):
        collect(course, "hw01", path, saved_at(saved, sheet), downloaded=told)

    set_terms(course, DUE)
    sent = "2025-10-06 09:00"
    made = "2025-10-06 14:00" if form == "on another clock" else sent
    path = moodles_zip(each_alone(course), made, None if form == "copied" else sent)
    path = unzipped(path, made) if form == "unzipped" else path
    told = when(sent) if form in ["copied", "unzipped"] else None
    with pytest.raises(CourseError, match="saved at 2025-10-02 08:00 EDT, before this download"):
        collected(worksheet(), "2025-10-02 08:00")
    assert held(course) == {}
    collected(worksheet(bo={MODIFIED: LATE}), "2025-10-06 08:59")
    grade(course, "hw01")
    assert results(course) == {"ana": 2, "bo": 0.5, "cy": 2, "di": 2}


def test_a_mistyped_time_of_download_is_refused_or_can_be_put_right(course):
    path, sheet = (
        moodles_zip(each_alone(course), "2025-10-04 14:50"),
        worksheet(bo={MODIFIED: LATE}),
    )
    for told in ["2025-11-04 14:50", "2025-07-04 14:50", "2025-10-05 06:25"]:
        with pytest.raises(CourseError, match="dated 2025-10-04 14:50"):
            collect(course, "hw01", path, sheet, downloaded=when(told))
    for told, expected in [("2025-10-04 16:50", []), ("2025-10-04 14:50", ["bo"])]:
        got = collect(course, "hw01", path, sheet, downloaded=when(told))
        assert ("On your word" in got.dating) != bool(expected)
        assert uncollected(course) == expected


@pytest.mark.parametrize(("made", "expected"), [("2025-10-03", ["bo"]), ("2025-10-06", [])])
def test_a_receipt_that_does_not_date_its_zip_is_still_read(course, made, expected):
    collect_bos_draft(course)
    with contextlib.closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
        without = "json_remove(facts, '$.zipped', '$.downloaded')"
        assert database.execute(f"UPDATE lmcourse_receipt SET facts = {without}").rowcount == 4
    assert uncollected(course) == []
    collect(course, "hw01", moodles_zip(each_alone(course), made), worksheet(bo={MODIFIED: LATE}))
    assert uncollected(course) == expected


def test_an_unzipped_download_names_its_date_and_can_be_forced(course):
    folder = unzipped(moodles_zip(each_alone(course)), "2025-10-03 09:00")
    sheet = worksheet(bo={MODIFIED: LATE})
    assert "dated 2025-10-03 09:00" in collect(course, "hw01", folder, sheet).dating
    with pytest.raises(CourseError, match="no time zone"):
        collect(course, "hw01", folder, sheet, downloaded=when("2025-10-03 17:45"))
    assert uncollected(course) == list(NAMES)
    collect(course, "hw01", folder, sheet, force=True)
    assert uncollected(course) == []


def test_work_with_no_time_is_held_once_a_worksheet_shows_one_after_the_zip(course):
    early = {"Status": "No submission -  - ", MODIFIED: "-"}
    moodle(course, each_alone(course), worksheet(bo=early, cy=early), made="2025-10-03 09:00")
    imported(course, worksheet(bo={MODIFIED: LATE}), "Full name", "Grade")
    assert uncollected(course) == ["bo"]


def test_an_older_zip_does_not_come_back_with_a_newer_worksheet(course):
    first, second = ({"Bo ONeil_22": text} for text in ["first", "second"])
    collect(course, "hw01", moodles_zip(first), worksheet())
    collect(course, "hw01", moodles_zip(second, "2025-10-11"), worksheet(bo={MODIFIED: LATE}))
    third = worksheet(bo={MODIFIED: "Sunday, 5 October 2025, 3:00 PM"})
    assert collect(course, "hw01", moodles_zip(first), third).changes == {"bo": "older"}
    assert uncollected(course) == ["bo"]
    collect(course, "hw01", moodles_zip(first), worksheet(), force=True)
    assert read_receipts(course, "hw01")["bo"].time == "2025-10-01T21:00:00"


def test_a_newer_zip_is_not_set_aside_for_its_old_worksheet(course):
    later = "Sunday, 5 October 2025, 3:00 PM"
    first, second = ({"Bo ONeil_22": text} for text in ["first", "second"])
    collect(course, "hw01", moodles_zip(first, "2025-10-03"), worksheet(bo={MODIFIED: later}))
    for shown, time in [(LATE, ""), (later, "2025-10-05T15:00:00")]:
        collect(course, "hw01", moodles_zip(second), worksheet(bo={MODIFIED: shown}))
        assert held(course) == {"bo/hw01/hw01.ipynb": "second"}
        assert (read_receipts(course, "hw01")["bo"].time, uncollected(course)) == (time, [])


def test_a_computer_whose_clock_is_behind_still_holds_changed_work(course):
    sheet = worksheet(bo={MODIFIED: "Friday, 4 October 2099, 3:00 PM"})
    collect(course, "hw01", path := moodles_zip(each_alone(course), "2099-10-03"), sheet)
    assert uncollected(course) == ["bo"]
    shutil.rmtree(course.root / "submitted")
    collect(course, "hw01", unzipped(path, "2025-10-03"), sheet)
    assert uncollected(course) == list(NAMES)


@pytest.mark.parametrize(("year", "expected"), [(2025, ["bo"]), (2999, [])])
def test_a_made_up_download_goes_by_the_date_that_its_script_gave_it(course, year, expected):
    sheet = saved_at("2025-01-01", worksheet(bo={MODIFIED: LATE.replace("2025", str(year))}))
    path = moodles_zip(each_alone(course), "2025-10-03 09:00", by_script=True)
    assert "A script wrote and dated it" in collect(course, "hw01", path, sheet).dating
    assert uncollected(course) == expected


@pytest.mark.parametrize("shown_by", ["a first hand-in", "changed files"])
def test_a_copy_of_an_old_worksheet_gives_no_new_work_its_time(course, shown_by):
    set_terms(course, DUE)
    folders, early = each_alone(course), {"Status": "No submission - Graded -  - ", MODIFIED: "-"}
    if shown_by == "changed files":
        moodle(course, {"Cy Day_23": "an earlier attempt"}, worksheet(), made="2025-10-03 09:00")
    old = worksheet(cy=early if shown_by == "a first hand-in" else {})
    for _ in ["once", "twice"]:
        assert "does not know of the files from cy" in moodle(course, folders, old).dating
        imported(course, old, "Full name", "Grade")
        assert set(results(course).values()) == {"time unknown"}
    assert "collect with a new worksheet" in command(course, "status", "hw01")
    moodle(course, folders, worksheet(bo={MODIFIED: LATE}, cy={MODIFIED: LATE}))
    assert results(course) == {"ana": 2, "bo": 0.5, "cy": 0.5, "di": 2}


@pytest.mark.parametrize("learnt_by", ["export", "collect"])
@pytest.mark.parametrize("is_granted_again", [False, True])
def test_an_old_worksheet_does_not_bring_back_an_extension(course, learnt_by, is_granted_again):
    set_terms(course, DUE)
    moodle(course, each_alone(course), ana_late(True))
    moodle(course, each_alone(course), ana_late(False))
    if learnt_by == "export":
        assert NAMES["ana"] not in imported(course, ana_late(True), "Full name", "Grade")[0]
    else:
        moodle(course, each_alone(course), ana_late(True))
    imported(course, ana_late(False), "Full name", "Grade")
    assert results(course) == {"ana": "date disputed", "bo": 2, "cy": 2, "di": 2}
    moodle(course, each_alone(course), ana_late(is_granted_again), made="2025-10-11 09:00")
    assert results(course)["ana"] == (2 if is_granted_again else 0.5)


@pytest.mark.parametrize("made", ["2025-10-09 09:00", "2025-10-11 09:00"])
def test_last_times_worksheet_undoes_nothing(course, made):
    set_terms(course, DUE)
    folders, late = each_alone(course), {MODIFIED: LATE}
    gone = no_work("2025-10-10 09:00")
    moodle(course, folders, worksheet(ana=late), made="2025-10-09 09:00")
    kept = {x: y for x, y in folders.items() if not x.startswith("Bo")}
    moodle(course, kept, worksheet(ana=late | {"Status": EXTENDED}, bo=gone, cy=late))
    expected = {"ana": 2, "bo": "draft", "cy": 0.5, "di": 2}
    assert results(course) == expected
    assert "undoes nothing" in moodle(course, folders, worksheet(ana=late), made=made).dating
    imported(course, worksheet(ana=late), "Full name", "Grade")
    assert results(course) == expected


@pytest.mark.parametrize("learnt_by", ["export", "collect"])
@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_the_first_download_does_not_withdraw_a_later_extension(course, learnt_by, is_withdrawn):
    set_terms(course, DUE)
    moodle(course, folders := each_alone(course), ana_late(False))
    if learnt_by == "export":
        imported(course, ana_late(True), "Full name", "Grade")
    else:
        moodle(course, folders, ana_late(True))
    files = str(moodles_zip(folders).resolve()), f"--worksheet={ana_late(False)}"
    assert "ana: Two worksheets disagree" in command(course, "collect", "hw01", *files)
    assert results(course) == {"ana": "date disputed", "bo": 2, "cy": 2, "di": 2}
    moodle(course, folders, ana_late(not is_withdrawn), made="2025-10-11 09:00")
    assert results(course)["ana"] == (0.5 if is_withdrawn else 2)


def test_an_old_worksheet_does_not_suggest_lifting_a_penalty(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), worksheet(bo={MODIFIED: LATE}))
    assert moodle(course, each_alone(course), worksheet()).notes == {}
    scores, written = imported(course, worksheet(), "Full name", "Grade")
    assert scores[NAMES["bo"]] == "1"
    assert "later by course.toml" not in str(written)
    overridden = worksheet(due="2025-10-05 23:59", bo={MODIFIED: LATE})
    assert NAMES["bo"] not in imported(course, overridden, "Full name", "Grade")[0]


def test_a_file_that_export_wrote_is_no_worksheet_to_collect_with(course):
    set_terms(course, DUE)
    sheet = worksheet(ana={MODIFIED: LATE, "Status": EXTENDED})
    moodle(course, each_alone(course), sheet)
    scores, _ = imported(course, sheet, "Full name", "Grade")
    filled = Path("out.csv").rename("filled.csv")
    assert imported(course, filled, "Full name", "Grade")[0] == scores
    with pytest.raises(CourseError, match="a file that `export` wrote"):
        moodle(course, each_alone(course), filled)


def test_an_export_takes_an_extension_only_from_a_row_that_knows_the_work(course):
    set_terms(course, DUE)
    moodle(course, each_alone(course), worksheet(ana={MODIFIED: LATE}))
    for time, score in [(ON_TIME, "1"), (LATE, "4")]:
        sheet = worksheet(ana={MODIFIED: time, "Status": EXTENDED})
        scores, written = imported(course, sheet, "Full name", "Grade")
        assert (scores[NAMES["ana"]], "now counts" in written.notes[0]) == (score, time == LATE)


@pytest.mark.parametrize("learnt_by", ["export", "collect"])
@pytest.mark.parametrize(
    "gone", [no_work("2025-10-11 09:00"), {"Status": "Reopened -  - ", MODIFIED: LATE}]
)
def test_work_that_was_removed_or_reopened_waits_for_the_instructor(course, learnt_by, gone):
    set_terms(course, DUE)
    moodle(course, folders := each_alone(course), worksheet())
    if learnt_by == "export":
        imported(course, worksheet(bo=gone, cy={MODIFIED: LATE}), "Full name", "Grade")
    else:
        del folders["Bo O'Neil_22"]
        got = moodle(course, folders, worksheet(bo=gone), made="2025-10-11 09:00")
        assert "does not show this work as submitted" in got.notes["bo"][0]
    assert results(course)["bo"] == "draft"
    set_terms(course, DUE + 'accept_drafts = ["bo"]')
    assert imported(course, worksheet(bo=gone), "Full name", "Grade")[0][NAMES["bo"]] == "4"


def test_a_worksheet_from_before_anyone_handed_in_can_be_filled(course):
    moodle(course, each_alone(course), worksheet())
    empty = worksheet(**{x: {"Status": "No submission -  - ", MODIFIED: "-"} for x in NAMES})
    scores, written = imported(course, empty, "Full name", "Grade")
    assert len(scores) == len(NAMES)
    assert "shows no work from ana, bo, cy, di" in written.notes[0]


def test_a_worksheet_from_before_the_work_came_does_not_free_a_draft(course):
    moodle(course, each_alone(course), worksheet(bo={"Status": "Draft (not submitted) -  - "}))
    early = {"Status": "No submission -  - ", "Last modified (submission)": "-"}
    moodle(course, each_alone(course), worksheet(bo=early))
    assert results(course)["bo"] == "draft"
    got = moodle(course, each_alone(course), worksheet(), made="2025-10-11 09:00")
    assert "no longer held" in got.notes["bo"][0]
