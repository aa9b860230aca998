"""From an LMS's download back to its gradebook, for groups, drafts, extensions and anonymity."""

import contextlib
import csv
import datetime
import io
import os
import re
import shutil
import sqlite3
import zipfile
import zoneinfo
from pathlib import Path

import nbformat
import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import course_lock, open_gradebook, read_receipts, read_roster
from lmcourse.classroom.mark.marking import Marking, save_mark
from lmcourse.classroom.people import Person, Roster
from lmcourse.classroom.results.export import export
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import (
    CANVAS,
    command,
    download,
    enrolled,
    held,
    in_formgrader,
    set_terms,
    write,
)
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.usefixtures("warm"), pytest.mark.xdist_group("warm")]

DUE = "due = 2025-10-01 23:59:00\n"
ON_TIME, LATE = "Wednesday, 1 October 2025, 9:00 PM", "Saturday, 4 October 2025, 3:00 PM"
EXTENDED = "Submitted for grading - Extension granted until: Sunday, 5 October 2025, 1:00 PM -  - "
MODIFIED = "Last modified (submission)"
NAMES = {"ana": "Ana de la Peña", "bo": "Bo O'Neil", "cy": "Cy Day", "di": "Di Day"}
COURSE = 'First name,Last name,Email address,"Assignment: Homework 1 (Real)",Course total (Real)\n'
COURSE += "".join(f"{y.replace(' ', ',', 1)},{x}@x.test,-,-\n" for x, y in NAMES.items())


def work(course, right=True):
    answers = {"x_answer": f"x = {42 if right else 1}"}
    return nbformat.writes(fill_in(course.notebooks("release", "hw01")["hw01.ipynb"], answers))


def worksheet(is_anonymous=False, **changes):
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
        rows.append(row | {"Feedback comments": ""} | changes.get(login, {}))
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return write("worksheet.csv", text.getvalue()).resolve()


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
    seconds = when(time).replace(tzinfo=zoneinfo.ZoneInfo("America/New_York")).timestamp()
    os.utime(path, (seconds, seconds))
    return path


def moodle(course, folders, sheet, **times):
    got = collect(course, "hw01", moodles_zip(folders, **times), sheet)
    grade(course, "hw01")
    return got


def each_alone(course, name=None):
    return {f"{name or x}_{number}": work(course) for number, x in enumerate(NAMES.values(), 21)}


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


@pytest.mark.parametrize(
    "folders",
    [
        {"Anas pair_23": True, "Pair 2_21": False},  # each group's id is also someone else's
        {"Anas pair-Bo ONeil_22": True, "Pair 2-Cy Day_23": False, "Pair 2-Di Day_24": False},
    ],
    ids=["4.1", "earlier"],
)
def test_a_moodle_group_is_marked_once_and_every_member_gets_it(course, folders):
    got = moodle(course, {x: work(course, right) for x, right in folders.items()}, pairs())
    assert got.groups == {"group-anas-pair": ["ana", "bo"], "group-pair-2": ["cy", "di"]}
    assert (got.missing, got.strangers, len(Marking(course, "hw01").answers()[0])) == ([], {}, 2)
    save_mark(course, "hw01", "group-anas-pair", "why", 3, "Well argued.")
    scores, _ = imported(course, pairs(), "Identifier", "Grade")
    assert list(scores.items()) == [
        (f"Participant {21 + i}", x) for i, x in enumerate(["10", "10", "0", "0"])
    ]
    pages = packed(course)
    assert len(pages) == 4
    page = pages["Bo O'Neil_22_assignsubmission_file_hw01.html"]
    assert "Well argued." in page
    assert "feedback for Bo O" in page


def test_a_change_of_group_is_held_until_the_next_collect(course):
    folders = {"Anas pair_1": work(course), "Pair 2_2": work(course, right=False)}
    moodle(course, folders, pairs())
    scores, written = imported(course, pairs(bo="Pair 2"), "Identifier", "Grade")
    assert scores == {}
    assert "The group has changed" in dict(written.empty)["bo"]
    moodle(course, {"Pair 2_2": folders["Pair 2_2"]}, pairs(bo="Pair 2"))
    assert results(course) == {"ana": 2, "bo": 0, "cy": 0, "di": 0}


@pytest.mark.parametrize("learnt_by", ["export", "collect"])
def test_an_old_worksheet_does_not_put_the_old_members_back(course, learnt_by):
    folders = {"Anas pair_1": work(course), "Pair 2_2": work(course, right=False)}
    moodle(course, folders, pairs())
    if learnt_by == "export":
        imported(course, pairs(bo="Pair 2"), "Identifier", "Grade")
    else:
        got = moodle(course, folders, pairs(bo="Pair 2"))
        assert "members have changed" in got.notes["group-pair-2"][0]
    for _ in ["once", "twice"]:
        assert "--force" in moodle(course, folders, pairs()).notes["group-pair-2"][0]
        assert set(results(course).values()) == {"uncollected"}
    moodle(course, folders, pairs(bo="Pair 2"))
    assert results(course) == {"ana": 2, "bo": 0, "cy": 0, "di": 0}

    collect(course, "hw01", moodles_zip(folders), pairs(), force=True)  # Bo really did move back
    moodle(course, folders, pairs())
    assert results(course) == {"ana": 2, "bo": 2, "cy": 0, "di": 0}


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


def uncollected(course):
    return [student for student, result in results(course).items() if result == "uncollected"]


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
    assert "Moodle has later work. Download it" in command(course, "status")
    for cells in [before, since]:  # neither worksheet frees it
        collect(course, "hw01", moodles_zip(folders), bos(is_group, **cells))
        assert uncollected(course) == authors
    folders[own] = work(course) if is_changed else folders[own]
    moodle(course, folders, bos(is_group, **since), made="2025-10-11 09:00")
    assert results(course)["bo"] == 2 * is_changed


def when(text, hours=0):
    return datetime.datetime.fromisoformat(text) + datetime.timedelta(hours=hours)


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
    path = moodles_zip(each_alone(course), f"2025-10-04 {made}")
    if is_wrapped:
        path = download({"download.zip": path.read_bytes(), ".DS_Store": ""})
    saved_at("2025-10-04 15:04", path)
    assert not collect(course, "hw01", path, worksheet(bo={MODIFIED: LATE})).dating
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
        assert ("Download the worksheet again" in str(got.notes)) != is_told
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


def test_a_folder_that_was_moved_out_of_a_group_does_not_come_back(course):
    enrolled(course)
    files = {"a_11_802_hw01.ipynb": work(course), "a_12_801_hw01.ipynb": work(course, False)}
    collect(course, "hw01", download(files))
    set_terms(course, 'groups = [["al1", "al2"]]', late="")
    shutil.rmtree(course.root / "submitted/al2")
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    assert results(course) == {"al1": 2, "al2": 2, "zn3": "missing"}


def test_a_score_that_was_exported_and_no_longer_stands_is_named(course):
    enrolled(course)
    set_terms(course, 'groups = [["al1", "al2"]]', late="")
    collect(course, "hw01", download({"a_11_801_hw01.ipynb": work(course)}))
    grade(course, "hw01")
    assert "earlier export" not in str(imported(course, write("lms.csv", CANVAS), "ID", "ID")[1])
    set_terms(course, "groups = []", late="")
    assert "may still show it: al2 (2)" in str(imported(course, Path("lms.csv"), "ID", "ID")[1])


def test_a_worksheet_from_before_the_work_came_does_not_free_a_draft(course):
    moodle(course, each_alone(course), worksheet(bo={"Status": "Draft (not submitted) -  - "}))
    early = {"Status": "No submission -  - ", "Last modified (submission)": "-"}
    moodle(course, each_alone(course), worksheet(bo=early))
    assert results(course)["bo"] == "draft"
    assert "no longer held" in moodle(course, each_alone(course), worksheet()).notes["bo"][0]


@pytest.mark.parametrize(
    ("folders", "sheet", "cause"),
    [
        (["Team A_21", "Team B_22"], worksheet, "another assignment's worksheet"),
        (["Pair 9_21"], pairs, "has no row for"),
        (["Pair 2_1", "Pair 2_2"], pairs, "Two groups are called"),
        (["Pair 2_21"], lambda: None, "--worksheet"),
        (["Pair 2_21"], lambda: write("course.csv", COURSE), "--worksheet"),
    ],
)
def test_a_groups_folder_is_never_taken_for_a_students(course, folders, sheet, cause):
    enrolled(course, worksheet().read_text(encoding="utf-8"))
    with pytest.raises(CourseError, match=cause):
        moodle(course, dict.fromkeys(folders, ""), sheet())
    assert held(course) == {}


def test_a_group_in_course_toml_has_one_series_of_attempts(course):
    enrolled(course)
    set_terms(course, DUE + 'groups = [["al1", "al2"]]\nextensions.al1 = 2999-01-01 00:00:00')
    files = {"a_12_801_hw01.ipynb": work(course, right=False), "a_13_802_hw01.ipynb": work(course)}
    assert collect(course, "hw01", download(files)).missing == []
    files["a_LATE_11_900_hw01.ipynb"] = work(course)
    assert collect(course, "hw01", download(files)).changes == {
        "al2": "replaced",
        "zn3": "unchanged",
    }
    assert [x.student for x in grade(course, "hw01").outcomes] == ["al2", "zn3"]
    assert results(course) == {"al1": 2, "al2": 2, "zn3": 2}
    assert "send these yourself: al2" in command(course, "feedback", "hw01")
    page = (course.folder("feedback", "hw01", "al1") / "hw01.html").read_bytes().decode()
    assert packed(course)["a_LATE_11_900_hw01.html"] == page
    set_terms(course, DUE + 'groups = [["al1", "al2", "zn3"]]\nexcused = ["al1"]')
    assert results(course) == {"al1": "excused", "al2": "duplicate", "zn3": "duplicate"}
    set_terms(course, 'groups = [["al1", "al2"], ["AL2", "zn3"]]')
    with pytest.raises(CourseError, match="al2 is listed twice"):
        results(course)


@pytest.mark.parametrize("last", [800, 802])
@pytest.mark.parametrize("groups", ["[]", '[["al1", "zn3"]]'])
def test_partners_who_part_are_held_and_then_get_their_own_marks(course, groups, last):
    enrolled(course)
    set_terms(course, 'groups = [["al1", "al2"]]', late="")
    files = {"a_11_801_hw01.ipynb": work(course, False), f"a_12_{last}_hw01.ipynb": work(course)}
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    set_terms(course, f"groups = {groups}", late="")
    assert (results(course)["al1"], results(course)["al2"]) == ("uncollected", "uncollected")
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    assert results(course) == {"al1": 0, "al2": 2, "zn3": 0 if "zn3" in groups else "missing"}


@pytest.mark.parametrize(("second", "expected"), [(True, 2), (False, "duplicate")])
def test_partners_undated_files_count_only_if_they_are_the_same(course, second, expected):
    enrolled(course, "al1\nal2\n")
    set_terms(course, 'groups = [["al1", "al2"]]', late="")
    collect(
        course, "hw01", download({"al1.ipynb": work(course), "al2.ipynb": work(course, second)})
    )
    grade(course, "hw01")
    assert results(course) == {"al1": expected, "al2": expected}


def test_a_folder_named_for_a_group_can_be_listed_among_its_members(course):
    enrolled(course, "al1\nal2\n")
    collect(
        course, "hw01", download({"HW1_Team 1_attempt_2025-10-01-20-30-10_a.ipynb": work(course)})
    )
    set_terms(course, 'groups = [["team-1", "al1", "al2"]]')
    grade(course, "hw01")
    assert results(course) == {"al1": 2, "al2": 2}


def test_moodles_extensions_are_honoured_and_its_drafts_are_held(course):
    set_terms(course, DUE)
    late = {"Last modified (submission)": LATE}
    unreadable = late | {"Status": "Submitted - Extension granted until: 5/10/25 - "}
    changes = {"ana": late | {"Status": EXTENDED}, "bo": late, "di": unreadable}
    changes["cy"] = {"Status": "Draft (not submitted) -  - "}
    moodle(course, each_alone(course), worksheet(**changes))
    assert results(course) == {"ana": 2, "bo": 0.5, "cy": "draft", "di": "time unknown"}
    assert "accept_drafts" in command(course, "status")
    assert "you never submitted" in packed(course)["Cy Day_23_assignsubmission_file_hw01.html"]
    set_terms(course, DUE + 'accept_drafts = ["cy"]\nextensions.di = 2025-10-05 00:00:00')
    assert results(course) == {"ana": 2, "bo": 0.5, "cy": 2, "di": 2}

    # Since then, Bo was given an extension, and Cy handed in again.
    since = changes | {"bo": changes["ana"], "cy": late}
    scores, _ = imported(course, worksheet(**since), "Full name", "Grade")
    assert scores == {NAMES[x]: "4" for x in ["ana", "bo", "di"]}
    assert "Next: download the work again" in command(course, "status")
    moodle(course, each_alone(course), worksheet(**since), made="2025-10-11 09:00")
    assert results(course) == {"ana": 2, "bo": 2, "cy": 0.5, "di": 2}


def test_work_is_not_missing_while_moodles_extension_runs(course):
    set_terms(course, DUE)
    waiting = {
        x: {"Status": f"No submission - Extension granted until: {until} - ", MODIFIED: "-"}
        for x, until in {
            "ana": "Sunday, 6 October 2999, 1:00 PM",
            "bo": "Sunday, 5 October 2025, 1:00 PM",
            "di": "6/10/99",
        }.items()
    }
    moodle(course, {"Cy Day_23": work(course)}, worksheet(**waiting))
    zeros = {x.student: x.zero.counts for x in standings(course, "hw01") if x.status == "missing"}
    assert zeros == {"ana": False, "bo": True, "di": False}


def test_an_extension_that_a_worksheet_lacks_is_named(course):
    set_terms(course, DUE)
    late = {"Last modified (submission)": LATE}
    moodle(course, each_alone(course), worksheet(ana=late | {"Status": EXTENDED}))
    scores, written = imported(course, worksheet(ana=late), "Identifier", "Grade")
    assert scores["Participant 21"] == "4"
    assert written.notes[0].startswith("ana: an earlier worksheet's extension to 2025-10-05")
    got = moodle(course, each_alone(course), worksheet(ana=late))
    assert list(got.notes) == ["ana"]
    assert "no longer counts" in got.notes["ana"][0]
    assert results(course)["ana"] == 0.5


def test_an_export_is_not_done_while_moodle_has_work_that_was_never_collected(course):
    moodle(course, {"Cy Day_23": work(course)}, worksheet())
    assert (
        "not collected" in dict(imported(course, worksheet(), "Full name", "Grade")[1].empty)["bo"]
    )
    printed = command(course, "status")
    assert "export out of date" in printed
    assert re.search(r"bo\b[^:]*: missing. The export left them out. Moodle has work", printed)
    assert "Next: download the work again" in printed
    set_terms(course, "due = 2025-10-01 23:59:00")
    assert not any(x.zero.counts for x in standings(course, "hw01") if x.student == "bo")


def test_what_moodle_would_skip_is_not_counted_as_delivered(course):
    moodle(course, each_alone(course), worksheet())
    in_formgrader(course, "hw01", "ana", "why", 3, extra_credit=1)
    sheet = worksheet(bo={"Grade can be changed": "No"}, cy={"Feedback comments": "By hand."})
    scores, written = imported(course, sheet, "Full name", "Grade")
    assert (list(scores), written.scores) == (["Cy Day", "Di Day"], 2)
    assert "above the maximum of 10" in dict(written.empty)["ana"]
    assert "locked" in dict(written.empty)["bo"]
    assert "tick 'Allow updating records" in written.notes[-1]
    printed = command(course, "status")
    assert "export out of date" in printed
    assert "bo: graded. The export left them out. The grade is locked" in printed
    assert "ana: graded. The export left them out. Moodle would skip" in printed
    header = Path("out.csv").read_text(encoding="utf-8").splitlines()[0]
    assert header == "Identifier,Full name,Email address,Grade,Maximum grade,Last modified (grade)"
    on_a_scale = write("scale.csv", sheet.read_bytes().replace(b"Maximum grade", b"Scale"))
    with pytest.raises(CourseError, match="graded on a scale"):
        export(course, "hw01", Path("out.csv"), on_a_scale)


@pytest.mark.parametrize("by", ["roster", "collect"])
@pytest.mark.parametrize("was_stuck", [False, True])
def test_anonymous_moodle_work_finds_its_authors_when_they_are_revealed(course, by, was_stuck):
    enrolled(course, COURSE)
    moodle(course, each_alone(course, "Participant"), worksheet(is_anonymous=True))
    if was_stuck:  # lmcourse 0.1 put each number on the roster as a student
        with open_gradebook(course, writing=True) as gradebook:
            numbers = [Person(f"moodle-{x}", keys=[f"moodle:{x}"]) for x in range(21, 25)]
            gradebook.save_roster(Roster([*gradebook.roster().people.values(), *numbers]))
    save_mark(course, "hw01", "moodle-22", "why", 3)
    assert imported(course, worksheet(True), "Identifier", "Grade")[0]["Participant 22"] == "10"
    if by == "roster":
        command(course, "roster", str(worksheet()))
    else:
        moodle(course, each_alone(course), worksheet())
    assert results(course) == {"ana": 2, "bo": 5, "cy": 2, "di": 2}
    assert imported(course, worksheet(), "Full name", "Grade")[0]["Bo O'Neil"] == "10"
    assert read_roster(course).people["ana"].last == "de la Peña"


def test_moodles_course_gradebook_is_read_and_filled(course):
    assert enrolled(course, COURSE).lms == "Moodle's gradebook"
    moodle(course, {"Cy Day_23": work(course)}, worksheet())
    set_terms(course, "out_of = 100")
    export(course, "hw01", Path("out.csv"), write("course.csv", COURSE))
    assert Path("out.csv").read_text(encoding="utf-8").splitlines() == [
        "First name,Last name,Email address,Assignment: Homework 1 (Real)",
        "Cy,Day,cy@x.test,40",
    ]


@pytest.mark.parametrize("typed", ["al1", "#00501", "501", "AL1@x.test"])
def test_brightspace_with_only_the_registrars_number(course, typed):
    text = "OrgDefinedId,Last Name,First Name,Email,Quiz Points Grade,HW 1 Points Grade"
    text += " <Numeric MaxPoints:10>,End-of-Line Indicator\n#00501,Lee,Ann,al1@x.test,3,,#\n"
    enrolled(course, text)
    files = {"41-9 - Ann Lee - Oct 1, 2025 830 PM - hw01.ipynb": work(course)}
    links = collect(course, "hw01", download(files)).links.read_text(encoding="utf-8-sig")
    with pytest.raises(CourseError, match="nobody on the roster has"):
        enrolled(course, links.replace("Lee,", "Lee,alee"))
    enrolled(course, links.replace("Lee,", f"Lee,{typed}"))
    grade(course, "hw01")
    assert results(course) == {"al1": 2}
    export(course, "hw01", Path("out.csv"), write("lms.csv", text))
    assert Path("out.csv").read_text(encoding="utf-8").endswith("#00501,Lee,Ann,al1@x.test,4,#\n")


@pytest.mark.parametrize("is_enrolled", [True, False])
def test_brightspace_names_that_hold_the_registrars_number_need_no_linking(course, is_enrolled):
    text = "OrgDefinedId,Username,End-of-Line Indicator\n#A0501,#al1,#"
    if is_enrolled:
        enrolled(course, text)
    files = {"41-9 - A0501_Ann Lee_Oct 1, 2025 830 PM_my_hw01.ipynb": "1", "index.html": ""}
    assert collect(course, "hw01", download(files)).links is None
    enrolled(course, text)
    ((student, person),) = read_roster(course).people.items()
    assert (person.ids("login"), held(course)) == (["al1"], {f"{student}/hw01/my_hw01.ipynb": "1"})


def test_blackboards_default_download_is_read_and_filled(course):
    text = "Last Name\tUsername\tAvailability\tHW 1 [Total Pts: 10 Score] |6\nŻak\tal1\tYes\t\n"
    path = write("gc.xls", text.encode("utf-16"))
    command(course, "roster", str(path.resolve()))
    collect(course, "hw01", download({"al1.ipynb": work(course)}))
    grade(course, "hw01")
    export(course, "hw01", Path("out.csv"), path)
    assert Path("out.csv").read_text(encoding="utf-8-sig").endswith("|6\nŻak,al1,4\n")


def test_a_heading_that_canvas_would_take_for_a_total_is_changed(course):
    enrolled(course)
    collect(course, "hw01", download({"a_11_801_hw01.ipynb": work(course)}))
    grade(course, "hw01")
    path = write("lms.csv", CANVAS.replace("Homework 1 (", "Homework 1: Final Score ("))
    scores, written = imported(course, path, "SIS Login ID", "homework 1: final score (91)")
    assert scores == {"": "20.00", "al1": "8"}
    assert "looks like one of its totals" in " ".join(written.notes)


def test_a_mark_is_saved_while_a_run_holds_the_course(course):
    moodle(course, {"Cy Day_23": work(course)}, worksheet())
    with course_lock(course):
        save_mark(course, "hw01", "cy", "why", 3)
    assert results(course)["cy"] == 5
