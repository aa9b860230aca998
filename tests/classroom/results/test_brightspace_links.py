"""A Brightspace ID is linked to its student by hand, and so can be linked to the wrong one."""

import shutil
from pathlib import Path

import pytest

from lmcourse.classroom import joining
from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import read_roster
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import (
    command,
    download,
    enrolled,
    held,
    in_formgrader,
    set_terms,
    write,
)
from tests.classroom.results.moodle_files import DUE, packed, work
from tests.grading.running import needs_sandbox

pytestmark = needs_sandbox
CLASS = """OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator
#501,#al1,Lee,Ann,#
#502,#bw2,Wu,Bo,#
#503,#cd3,Day,Cy,#
"""
RIGHT = {"al1": 2, "bw2": 1.5, "cd3": "missing"}


@pytest.fixture
def course(course):
    enrolled(course, CLASS)
    set_terms(course, DUE)
    files = {
        "41-9 - Ann Lee - Oct 1, 2025 830 PM - hw01.ipynb": work(course),
        "42-9 - Bo Wu - Oct 1, 2025 930 PM - hw01.ipynb": work(course, right=False),
        "42-9 - Bo Wu - Oct 2, 2025 830 PM - hw01.ipynb": work(course) + "\n",
    }
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    return course


def link(course, *rows):
    return enrolled(course, "\n".join(["Brightspace ID,Name,Username", *rows]))


def results(course):
    everyone = standings(course, "hw01")
    return {x.person.id: x.status if x.score is None else x.score for x in everyone}


def test_a_link_to_a_classmate_with_another_name_is_refused(course):
    with pytest.raises(CourseError, match="'502' is Bo Wu, but Ann Lee on the roster is al1"):
        link(course, "41,Ann Lee,502", "42,Bo Wu,501")
    link(course, "42,Bobby Wu,bw2")
    with pytest.raises(CourseError, match="'bw2' already has the Brightspace ID 42"):
        link(course, "41,Annie Lee,bw2")
    link(course, "41,Annie Lee,al1")
    assert results(course) == RIGHT


@pytest.mark.parametrize("ann, bo", [("bw2", "al1"), ("cd3", "al1"), ("al1", "cd3")])
def test_a_corrected_link_takes_its_work_marks_and_lateness_with_it(course, ann, bo):
    link(course, f"41,,{ann}", f"42,,{bo}")
    in_formgrader(course, "hw01", bo, "x", None, extra_credit=1)
    shutil.rmtree(course.root / "backups")
    said = " ".join(link(course, "41,Ann Lee,al1", "42,Bo Wu,bw2").notes)
    assert len(list(course.root.glob("backups/*.db"))) == 1  # and not one for each move
    assert f"42 was linked to {bo}, and is now bw2's" in said
    assert results(course) == RIGHT | {"bw2": 2.5}
    assert list(held(course, "superseded")) == ["bw2/hw01/1/hw01.ipynb"]
    assert read_roster(course).named("brightspace-42").id == "bw2"
    assert [x[:14] for x in packed(course) if "Oct 2" in x] == ["42-9 - Bo Wu -"]
    assert not link(course, "41,Ann Lee,al1", "42,Bo Wu,bw2").notes


@pytest.mark.slow
@pytest.mark.parametrize("is_mended", [False, True])
@pytest.mark.parametrize("links_before_backup", [0, 1, 2])
def test_the_right_links_give_the_right_scores_after_any_backup(
    course, links_before_backup, is_mended
):
    path, copies = course.root / "gradebook.db", []
    if is_mended:
        write(course.folder("submitted", "hw01", "brightspace-41") / "data.csv", "x")
    for ann, bo in [("bw2", "al1"), ("al1", "bw2"), ("bw2", "al1")]:
        copies.append(shutil.copy(path, f"{len(copies)}.db"))
        link(course, f"41,,{ann}", f"42,,{bo}")
        if len(copies) > links_before_backup:
            break
    shutil.copy(copies[links_before_backup], path)
    link(course, "41,,al1", "42,,bw2")
    grade(course, "hw01")
    assert results(course) == RIGHT
    assert held(course)["bw2/hw01/hw01.ipynb"].endswith("\n")


@pytest.mark.parametrize("is_linked_again", [False, True])
def test_work_that_a_backup_never_saw_does_not_stay_under_a_wrong_link(course, is_linked_again):
    path = course.root / "gradebook.db"
    shutil.copy(path, "backup.db")
    link(course, "41,,al1", "43,,bw2")
    late = {"43-9 - Cy Day - Oct 2, 2025 830 PM - hw01.ipynb": work(course)}
    collect(course, "hw01", download(late))
    shutil.copy("backup.db", path)
    if is_linked_again:
        link(course, "41,,al1", "42,,bw2", "43,,cd3")
    grade(course, "hw01")
    names = ["al1", "bw2", "cd3"] if is_linked_again else [f"brightspace-4{x}" for x in "123"]
    scores = {x: y for x, y in results(course).items() if y != "missing"}
    assert scores == dict(zip(names, [2, 1.5, 1.5], strict=True))


@pytest.mark.parametrize("is_linked", [False, True])
def test_an_undone_link_holds_its_work_and_dates_what_went_out(course, is_linked):
    if is_linked:
        link(course, "41,,al1", "42,,bw2")
    shutil.copy(course.root / "gradebook.db", "backup.db")
    link(course, "41,,bw2", "42,,al1")
    packed(course)
    shutil.copy("backup.db", course.root / "gradebook.db")
    assert results(course) == {"al1": "relinked", "bw2": "relinked", "cd3": "missing"}
    assert "Next: check Brightspace's links" in command(course, "status")
    grade(course, "hw01")
    asked = "Next: hw01 has work from brightspace-41, brightspace-42" in command(course, "status")
    assert asked != is_linked
    link(course, "41,,al1", "42,,bw2")
    assert results(course) == RIGHT
    assert "feedback out of date" in command(course, "status")


def test_a_correction_on_another_computer_swaps_no_scores_here(course):
    link(course, "41,,bw2", "42,,al1")
    other = Course(shutil.copytree(course.root, Path("laptop").resolve()))
    link(other, "41,,al1", "42,,bw2")
    shutil.copy(other.root / "gradebook.db", course.root)
    grade(course, "hw01")
    assert set(results(course).values()) == {"uncollected"}
    collect(course, "hw01", Path("download.zip"))
    grade(course, "hw01")
    assert results(course) == RIGHT


def test_a_logbook_from_before_a_correction_do_not_undo_it(course):
    link(course, "41,,bw2", "42,,al1")
    shutil.copytree(course.root / "logbook", "before")
    link(course, "41,,al1", "42,,bw2")
    shutil.copytree("before", course.root / "logbook", dirs_exist_ok=True)
    grade(course, "hw01")
    assert results(course) == RIGHT


@pytest.mark.parametrize("is_mended", [False, True])
@pytest.mark.parametrize("is_linked_first", [False, True])
def test_a_lost_logbook_and_an_undone_correction_swap_no_scores(course, is_mended, is_linked_first):
    link(course, "41,,bw2", "42,,al1")
    shutil.copy(course.root / "gradebook.db", "backup.db")
    link(course, "41,,al1", "42,,bw2")
    if is_mended:
        write(course.folder("submitted", "hw01", "al1") / "data.csv", "x")
    shutil.rmtree(course.root / "logbook")
    shutil.copy("backup.db", course.root / "gradebook.db")
    if is_linked_first:
        link(course, "41,,al1", "42,,bw2")
    assert set(results(course).values()) == {"uncollected"}
    notes = collect(course, "hw01", Path("download.zip")).notes
    assert "now in superseded/" in notes["al1"][0]
    assert "Give the right links" in notes["al1"][1]
    assert set(results(course).values()) == {"uncollected"}
    link(course, "41,,al1", "42,,bw2")
    collect(course, "hw01", Path("download.zip"))
    grade(course, "hw01")
    assert results(course) == RIGHT


def test_a_pair_is_held_if_a_correction_takes_a_members_upload_away(course):
    set_terms(course, DUE + 'groups = [["al1", "cd3"]]')
    link(course, "41,,bw2", "42,,al1", "43,,cd3")
    files = {
        "41-9 - Ann Lee - Oct 1, 2025 830 PM - hw01.ipynb": work(course),
        "42-9 - Bo Wu - Oct 2, 2025 830 PM - hw01.ipynb": work(course) + "\n",
        "43-9 - Cy Day - Oct 3, 2025 830 PM - hw01.ipynb": work(course) + "\n\n",
    }
    collect(course, "hw01", download(files))
    link(course, "41,,al1", "42,,bw2")
    grade(course, "hw01")
    assert set(results(course).values()) == {"uncollected"}
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    assert results(course) == {"al1": 1, "bw2": 1.5, "cd3": 1}


def test_half_a_correction_asks_for_the_other_half(course):
    link(course, "41,,bw2", "42,,al1")
    read = link(course, "41,Ann Lee,al1")
    assert "al1 has the Brightspace IDs 42 and 41" in read.notes[-1]
    assert (results(course)["al1"], read.absent) == ("duplicate", [])
    link(course, "42,Bo Wu,bw2")
    assert results(course) == RIGHT


@pytest.mark.slow
@pytest.mark.parametrize("moves", range(8))
def test_a_correction_that_was_stopped_gives_no_wrong_score(course, monkeypatch, moves):
    def until_stopped(move):
        def counted(*args, **options):
            next(left)
            move(*args, **options)

        return counted

    link(course, "41,,bw2", "42,,al1")
    left = iter(range(moves))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        for name in ["_move_folders", "_move_rows"]:
            patch.setattr(joining, name, until_stopped(getattr(joining, name)))
        link(course, "41,,al1", "42,,bw2")
    assert all(y == RIGHT[x] for x, y in results(course).items() if not isinstance(y, str))
    grade(course, "hw01")
    assert results(course) == RIGHT


def test_links_that_were_made_before_any_work_came_can_be_corrected(course):
    enrolled(course, "Username,End-of-Line Indicator\n#de4,#\n#ef5,#\n")
    link(course, "44,,ef5", "45,,de4")
    link(course, "44,,de4", "45,,ef5")
    people = read_roster(course).people
    assert [people[x].ids("brightspace") for x in ["de4", "ef5"]] == [["44"], ["45"]]
