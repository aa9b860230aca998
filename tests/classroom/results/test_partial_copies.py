"""A course that is copied in part must not score old work, or call collected work missing."""

import shutil
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.grade.autograde import grade
from tests.classroom.making import command, download, enrolled, set_terms, write
from tests.classroom.results.moodle_files import COURSE, DUE, moodle, pairs, results, work
from tests.classroom.results.undoing import in_canvas, on_a_laptop
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.xdist_group("warm"), pytest.mark.usefixtures("warm")]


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


def test_an_earlier_attempt_can_be_chosen_by_hand(course):
    in_canvas(course)
    collect(course, "hw01", download({"a_11_900_hw01.ipynb": work(course, right=False)}))
    folder, shelf = course.folder("submitted", "hw01", "al1"), course.shelf("hw01", "al1")
    folder.rename("later")
    (shelf / "1").rename(folder)
    assert f"later one as {Path('superseded/al1/hw01/1')}" in command(course, "status", "hw01")
    Path("later").rename(shelf / "1")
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
    collect(course, "hw01", Path("download.zip"))
    assert results(course)["al1"] == 2


def test_every_member_is_held_when_a_groups_folder_is_gone(course):
    enrolled(course, COURSE)
    set_terms(course, DUE)
    moodle(course, {"Anas pair_23": work(course), "Pair 2_21": work(course)}, pairs())
    first = course.students("hw01")[0]
    shutil.rmtree(course.root / "submitted" / first)
    assert sorted(map(str, results(course).values())) == ["2.0", "2.0", *["uncollected"] * 2]
