"""From an LMS's download back to its gradebook, for groups, drafts, extensions and anonymity."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import course_lock, open_gradebook, read_roster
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
    zipped,
)
from tests.classroom.results.moodle_files import (
    COURSE,
    DUE,
    EXTENDED,
    LATE,
    MODIFIED,
    NAMES,
    each_alone,
    imported,
    moodle,
    packed,
    pairs,
    results,
    work,
    worksheet,
)
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.usefixtures("warm"), pytest.mark.xdist_group("warm")]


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
        assert "disagree" in moodle(course, folders, pairs()).notes["group-pair-2"][0]
        assert set(results(course).values()) == {"uncollected"}
    moodle(course, folders, pairs(bo="Pair 2"))
    assert results(course) == {"ana": 2, "bo": 0, "cy": 0, "di": 0}

    moodle(course, folders, pairs(), made="2025-10-11 09:00")  # Bo really did move back
    assert results(course) == {"ana": 2, "bo": 2, "cy": 0, "di": 0}


def test_the_folder_of_a_group_that_was_dissolved_is_named(course):
    moodle(course, {"Anas pair_1": work(course), "Pair 2_2": work(course, False)}, pairs())
    merged = pairs(cy="Ana's_pair", di="Ana's_pair")
    moodle(course, {"Anas pair_1": work(course)}, merged, made="2025-10-11 09:00")
    assert all("If group-pair-2 has no work" in x.reason for x in standings(course, "hw01"))
    shutil.rmtree(course.root / "submitted/group-pair-2")
    assert results(course) == dict.fromkeys(NAMES, 2)


def test_a_folder_that_was_moved_out_of_a_group_does_not_come_back(course):
    enrolled(course)
    files = {"a_11_802_hw01.ipynb": work(course), "a_12_801_hw01.ipynb": work(course, False)}
    collect(course, "hw01", download(files))
    set_terms(course, 'groups = [["al1", "al2"]]', late="")
    shutil.rmtree(course.root / "submitted/al2")
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    assert results(course) == {"al1": 2, "al2": 2, "zn3": "missing"}


def test_the_new_partner_of_someone_whose_work_is_held_is_not_called_missing(course):
    enrolled(course)
    set_terms(course, 'groups = [["al1", "al2"]]', late="")
    files = {"a_11_801_hw01.ipynb": work(course), "a_12_802_hw01.ipynb": work(course, False)}
    collect(course, "hw01", download(files))
    set_terms(course, 'groups = [["al2", "zn3"]]', late="")
    assert results(course) == dict.fromkeys(["al1", "al2", "zn3"], "uncollected")


def test_a_score_that_was_exported_and_no_longer_stands_is_named(course):
    enrolled(course)
    set_terms(course, 'groups = [["al1", "al2"]]', late="")
    collect(course, "hw01", download({"a_11_801_hw01.ipynb": work(course)}))
    grade(course, "hw01")
    assert "earlier export" not in str(imported(course, write("lms.csv", CANVAS), "ID", "ID")[1])
    set_terms(course, "groups = []", late="")
    assert "may still show it: al2 (8)" in str(imported(course, Path("lms.csv"), "ID", "ID")[1])


def test_an_excusal_is_named_when_it_replaces_a_mark_and_when_it_is_withdrawn(course):
    def notes(terms):
        set_terms(course, terms, late="")
        return " ".join(imported(course, Path("lms.csv"), "ID", "ID")[1].notes)

    enrolled(course)
    collect(course, "hw01", download({"a_11_801_hw01.ipynb": work(course)}))
    grade(course, "hw01")
    export(course, "hw01", Path("lms.csv"), write("start.csv", CANVAS))
    write("lms.csv", Path("lms.csv").read_text(encoding="utf-8-sig"))
    assert "al1: the file's 8 becomes EX" in (said := notes('excused = ["al1"]'))
    assert "earlier export" not in said
    write("lms.csv", CANVAS)
    assert "earlier export" not in notes('excused = ["al2"]')
    assert "may still show it: al2 (EX)" in notes("")


def test_a_gradebook_from_before_the_last_import_is_called_out_of_date(course):
    def notes(gradebook):
        return " ".join(imported(course, write("lms.csv", gradebook), "ID", "ID")[1].notes)

    enrolled(course)
    collect(course, "hw01", download({"a_11_801_hw01.ipynb": work(course)}))
    grade(course, "hw01")
    assert "typed into the LMS for these students after lms.csv was" in notes(CANVAS)
    by_hand = Path("out.csv").read_text(encoding="utf-8-sig").replace(",8\n", ",7.5\n")
    for _ in ["once", "twice"]:
        assert "lms.csv lacks 1 score that you exported before" in notes(CANVAS)
    assert "al1: the file's 7.5 becomes 8" in (said := notes(by_hand))
    assert "may have been changed by hand: al1." in said
    assert "out of date" not in said
    set_terms(course, 'excused = ["al1"]', late="")
    for _ in ["exported, but not imported", "exported again"]:
        assert "by hand" not in notes(by_hand.replace(",7.5\n", ",8.00\n"))


KILLED = """
import itertools, os, pathlib, sys
from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import Course

rename, moves = pathlib.Path.rename, itertools.count()
pathlib.Path.rename = lambda *paths: os._exit(9) if next(moves) == 3 else rename(*paths)
collect(Course(pathlib.Path(sys.argv[1])), "hw01", pathlib.Path("download.zip"))
"""


@pytest.mark.parametrize("is_first", [False, True])
def test_a_collect_that_was_killed_holds_every_score_until_it_is_run_again(course, is_first):
    def handed_in(day, right):  # the first of them is not on the roster
        name = "HW 1_{}_attempt_2025-10-0{}-10-00-00_hw01.ipynb"
        return {name.format(x, day): work(course, right) for x in ["a.n", "bo", "cy", "di"]}

    enrolled(course, "bo\ncy\ndi\n")
    set_terms(course, DUE)
    if not is_first:
        collect(course, "hw01", download(handed_in(1, right=False)))
        grade(course, "hw01")
    path = download(handed_in(2, right=True))
    assert subprocess.run([sys.executable, "-c", KILLED, course.root], check=False).returncode == 9
    assert set(results(course).values()) == {"uncollected"}
    assert "Next: run `lmcourse collect hw01` again" in command(course, "status")
    older = write("older.zip", zipped(handed_in(1, right=False))).resolve()
    assert "Every score is still held" in command(course, "collect", "hw01", str(older))
    assert set(results(course).values()) == {"uncollected"}
    collect(course, "hw01", path)
    grade(course, "hw01")
    assert list(results(course).values()) == [1.5] * 4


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
    assert (
        "not show this work as submitted"
        in packed(course)["Cy Day_23_assignsubmission_file_hw01.html"]
    )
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


def test_an_extension_that_a_worksheet_lacks_is_held_until_that_is_collected(course):
    set_terms(course, DUE)
    late = {"Last modified (submission)": LATE}
    moodle(course, each_alone(course), worksheet(ana=late | {"Status": EXTENDED}))
    scores, written = imported(course, worksheet(ana=late), "Identifier", "Grade")
    assert "Participant 21" not in scores
    assert "disagree about an extension to 2025-10-05" in dict(written.empty)["ana"]
    got = moodle(course, each_alone(course), worksheet(ana=late), made="2025-10-11 09:00")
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
