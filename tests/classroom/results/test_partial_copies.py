"""A course that is copied in part must not score old work, or call collected work missing."""

import shutil
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.grade.autograde import grade
from tests.classroom.making import command, download, enrolled, set_terms, write
from tests.classroom.results.moodle_files import COURSE, DUE, moodle, pairs, results, work
from tests.classroom.results.undoing import backup, in_canvas, on_a_laptop
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.xdist_group("warm"), pytest.mark.usefixtures("warm")]
CHOSEN = "chosen.al1 = 2025-10-01 08:00:00\n"
LOOKED_UP = "handed_in.al1 = 2025-10-03 08:00:00\n"


@pytest.mark.parametrize("is_mended", [False, True])
def test_a_gradebook_that_comes_with_its_logbook_scores_no_old_work(course, is_mended):
    in_canvas(course)
    if is_mended:
        write(course.folder("submitted", "hw01", "al1") / "data.csv", "x")
    old, other = shutil.copy("download.zip", "old.zip"), on_a_laptop(course)
    files = {"a_11_900_hw01.ipynb": work(course, right=False), "b_12_901_hw01.ipynb": work(course)}
    collect(other, "hw01", download(files))
    grade(other, "hw01")
    shutil.copy(other.root / "gradebook.db", course.root)
    shutil.copytree(other.root / "logbook", course.root / "logbook", dirs_exist_ok=True)
    assert "Changes made there to course.toml" in command(course, "status")
    assert "Changes made there" not in command(course, "status")
    collect(course, "hw01", Path(old))
    grade(course, "hw01")
    assert results(course) == {"al1": "uncollected", "al2": "uncollected", "zn3": "missing"}
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    assert results(course) == {"al1": 0, "al2": 2, "zn3": "missing"}


def resubmitted_late(course):
    """Right and on time, and then wrong and two days late. It returns a copy of the first."""
    in_canvas(course)
    first = shutil.copytree(course.folder("submitted", "hw01", "al1"), "first")
    collect(course, "hw01", download({"a_LATE_11_900_hw01.ipynb": work(course, right=False)}))
    set_terms(course, DUE + LOOKED_UP)
    grade(course, "hw01")
    return first


def test_an_earlier_attempt_that_is_put_back_by_accident_is_held_and_replaced(course):
    shutil.copytree(resubmitted_late(course), "submitted/al1/hw01")
    shutil.copytree("submitted", course.root / "submitted", dirs_exist_ok=True)
    grade(course, "hw01")
    assert results(course)["al1"] == "uncollected"
    assert "held something else" in collect(course, "hw01", Path("download.zip")).notes["al1"][0]
    grade(course, "hw01")
    assert results(course)["al1"] == 0


@pytest.mark.parametrize("is_later_kept", [False, True])
def test_an_attempt_that_is_chosen_by_hand_needs_its_own_time(course, is_later_kept):
    resubmitted_late(course)
    folder, shelf = course.folder("submitted", "hw01", "al1"), course.shelf("hw01", "al1")
    folder.rename(shelf / "2" if is_later_kept else "later")
    (shelf / "1").rename(folder)
    grade(course, "hw01")
    assert results(course)["al1"] == ("time unknown" if is_later_kept else "uncollected")
    assert "[assignments.hw01.chosen]" in command(course, "status", "hw01")
    set_terms(course, DUE + LOOKED_UP + CHOSEN)
    assert results(course)["al1"] == 2
    shutil.rmtree(course.root / "superseded")
    collect(course, "hw01", Path("download.zip"))
    assert results(course)["al1"] == 2

    assert "you gave: al1 (2025-10-01 08:00)" in command(course, "export", "hw01", "--out", "x.csv")


def with_first_chosen(course):
    resubmitted_late(course)
    folder, shelf = course.folder("submitted", "hw01", "al1"), course.shelf("hw01", "al1")
    folder.rename(shelf / "2")
    (shelf / "1").rename(folder)
    set_terms(course, DUE + CHOSEN)
    return folder, shelf


def test_a_choice_ends_with_a_new_attempt_and_its_time_serves_no_other(course):
    folder, shelf = with_first_chosen(course)
    third = download({"a_LATE_11_901_hw01.ipynb": work(course) + "\n"})
    assert "in place of the one you chose" in collect(course, "hw01", third).notes["al1"][0]
    set_terms(course, DUE + CHOSEN + LOOKED_UP)
    grade(course, "hw01")
    assert results(course)["al1"] == 1
    folder.rename(shelf / "3")
    (shelf / "1").rename(folder)
    grade(course, "hw01")
    assert "To use it again, add a second" in command(course, "status", "hw01")
    set_terms(course, DUE + CHOSEN.replace(":00\n", ":01\n"))
    assert results(course)["al1"] == 2


@pytest.mark.parametrize("is_time_given_last", [False, True])
def test_a_second_choice_needs_its_own_time_and_a_repair_does_not(course, is_time_given_last):
    in_canvas(course)
    for number in [1, 2]:
        files = {f"a_LATE_11_90{number}_hw01.ipynb": work(course) + "\n" * number}
        collect(course, "hw01", download(files))
    folder, shelf = course.folder("submitted", "hw01", "al1"), course.shelf("hw01", "al1")
    folder.rename(shelf / "3")
    shutil.copytree(shelf / "1", folder)
    set_terms(course, DUE if is_time_given_last else DUE + CHOSEN)
    grade(course, "hw01")
    if is_time_given_last:
        set_terms(course, DUE + CHOSEN)
        command(course, "feedback", "hw01")
    else:
        write(folder / "data.csv", "x")
        grade(course, "hw01")
    assert results(course)["al1"] == 2
    shutil.rmtree(folder)
    shutil.copytree(shelf / "2", folder)
    grade(course, "hw01")
    assert results(course)["al1"] == "time unknown"
    set_terms(course, DUE + CHOSEN.replace("10-01", "10-02"))
    assert results(course)["al1"] == 1.5


def test_a_choice_outlasts_a_backup_from_before_the_later_attempt(course):
    in_canvas(course)
    undo = backup(course)
    with_first_chosen(course)
    undo()
    collect(course, "hw01", Path("download.zip"))
    grade(course, "hw01")
    assert results(course)["al1"] == 2


def test_a_chosen_time_is_never_ignored_or_given_to_the_last_attempt(course):
    in_canvas(course)
    set_terms(course, DUE + CHOSEN)
    assert results(course)["al1"] == "time unknown"
    assert "move it to [assignments.hw01.handed_in]" in command(course, "status", "hw01")


def test_an_attempt_can_be_chosen_where_nothing_is_due(course):
    shutil.copytree(resubmitted_late(course), "submitted/al1/hw01")
    shutil.copytree("submitted", course.root / "submitted", dirs_exist_ok=True)
    set_terms(course, CHOSEN, late="")
    grade(course, "hw01")
    assert results(course)["al1"] == 2


def test_work_that_is_gone_counts_as_missing_only_once_it_is_set_aside(course):
    in_canvas(course)
    set_terms(course, DUE + "handed_in.al1 = 2025-10-01 08:00:00")
    course.folder("submitted", "hw01", "al1").rename("moved")
    printed = command(course, "status", "hw01")
    assert "Their work was collected" in printed
    assert "Next: download the work again" in printed
    Path("moved").rename(write(course.shelf("hw01", "al1") / ".keep", "").with_name("1"))
    assert results(course)["al1"] == "missing"
    assert "stays in superseded/" in collect(course, "hw01", Path("download.zip")).notes["al1"][0]
    assert results(course)["al1"] == "missing"
    collect(course, "hw01", Path("download.zip"), force=True)
    assert results(course)["al1"] == 2


def test_every_member_is_held_when_a_groups_folder_is_gone(course):
    enrolled(course, COURSE)
    set_terms(course, DUE)
    moodle(course, {"Anas pair_23": work(course), "Pair 2_21": work(course)}, pairs())
    first = course.students("hw01")[0]
    shutil.rmtree(course.root / "submitted" / first)
    assert sorted(map(str, results(course).values())) == ["2.0", "2.0", *["uncollected"] * 2]
