"""Without the logbook, nothing shows whether the gradebook is a backup, so scores are held."""

import shutil
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.grade.autograde import grade
from tests.classroom.making import (
    CANVAS,
    command,
    download,
    enrolled,
    in_formgrader,
    set_terms,
    write,
)
from tests.classroom.results.moodle_files import (
    COURSE,
    DUE,
    EXTENDED,
    LATE,
    MODIFIED,
    ana_late,
    each_alone,
    moodle,
    results,
    work,
    worksheet,
)
from tests.classroom.results.undoing import DRAFT, backup, in_canvas, on_a_laptop, sent
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.xdist_group("warm"), pytest.mark.usefixtures("warm")]
NOTICE = "cannot tell whether this gradebook is a backup"


def lose(course, what="logbook"):
    return shutil.move(course.root / what, Path("moved").resolve())


def is_held(course):
    return set(results(course).values()) == {"uncollected"}


@pytest.mark.parametrize("what", ["logbook", "logbook/hw01.jsonl"])
@pytest.mark.parametrize("backup_number", [0, 1])
def test_scores_are_held_until_moodle_has_given_its_word_again(course, what, backup_number):
    enrolled(course, COURSE)
    set_terms(course, DUE)
    undos = [backup(course)]
    moodle(course, each_alone(course), ana_late(False))
    undos.append(backup(course))
    sheet = worksheet(ana={MODIFIED: LATE, "Status": EXTENDED}, bo={"Status": DRAFT})
    moodle(course, each_alone(course), sheet, made="2025-10-11 09:00")
    lose(course, what)
    for _ in range(2):
        undos[backup_number]()
        assert is_held(course)
        grade(course, "hw01")
        printed = command(course, "status")
        assert NOTICE in printed
        assert "another copy" not in printed
        assert "Next: download the work again" in printed
    moodle(course, each_alone(course), sheet, made="2025-10-12 09:00")
    assert results(course) == {"ana": 2, "bo": "draft", "cy": 2, "di": 2}
    assert NOTICE not in command(course, "status")


def test_what_went_out_is_asked_for_again(course):
    in_canvas(course)
    sent(course)
    undo = backup(course)
    in_formgrader(course, "hw01", "al1", "x", 1)
    sent(course)
    lose(course)
    undo()
    assert "done" not in command(course, "status")
    collect(course, "hw01", Path("download.zip"))
    assert "1 final; feedback out of date; export out of date" in command(course, "status")
    assert sent(course)[0]["al1"] == "8"
    assert "feedback done; export done" in command(course, "status")


def test_the_instructor_can_vouch_for_the_gradebook(course):
    in_canvas(course)
    sent(course)
    before = command(course, "status")
    lose(course)
    assert f"delete {Path('logbook/hw01.unchecked')}" in command(course, "status", "hw01")
    (course.root / "logbook/hw01.unchecked").unlink()
    assert command(course, "status") == before


def test_a_logbook_that_is_found_again_shows_the_undo(course):
    enrolled(course, COURSE)
    set_terms(course, DUE)
    moodle(course, each_alone(course), ana_late(False))
    undo = backup(course)
    moodle(course, each_alone(course), ana_late(True), made="2025-10-11 09:00")
    moved = lose(course)
    undo()
    command(course, "status")
    shutil.rmtree(course.root / "logbook")
    shutil.move(moved, course.root / "logbook")
    assert "older than the last work on hw01" in command(course, "status")
    assert results(course)["ana"] == 2


def test_an_old_copy_of_the_course_that_is_put_over_it_is_noticed(course):
    in_canvas(course)
    sent(course)
    old = on_a_laptop(course)
    in_formgrader(course, "hw01", "al1", "x", 1)
    command(course, "feedback", "hw01")
    latest = max(course.root.glob("backups/*.db"))
    shutil.copytree(old.root, course.root, dirs_exist_ok=True)
    assert f"backups/{latest.name} is later than this gradebook" in command(course, "status")
    assert is_held(course)
    shutil.copy(latest, course.root / "gradebook.db")
    (course.root / "logbook/hw01.unchecked").unlink()
    assert "feedback done; export out of date" in command(course, "status")
    assert results(course)["al1"] == 1


def test_an_older_logbook_is_noticed_with_no_backup_left(course):
    in_canvas(course)
    sent(course)
    undo, old = backup(course), shutil.copytree(course.root / "logbook", "old")
    in_formgrader(course, "hw01", "al1", "x", 1)
    sent(course)
    lose(course, "backups")
    undo()
    shutil.copytree(old, course.root / "logbook", dirs_exist_ok=True)
    assert NOTICE in command(course, "status")
    assert is_held(course)


def test_the_loss_is_noticed_where_the_work_is_lost_too(course):
    in_canvas(course)
    sent(course)
    for name in ["logbook", "submitted", "backups", ".lmcourse"]:
        shutil.rmtree(course.root / name)
    assert NOTICE in command(course, "status")
    collect(course, "hw01", Path("download.zip"))
    assert "1 final; feedback out of date; export out of date" in command(course, "status")


def test_a_late_add_whose_work_comes_twice_is_named_with_a_way_out(course):
    enrolled(course)
    set_terms(course, late="")
    files, everyone = {"a_14_804_hw01.ipynb": work(course)}, CANVAS + '"L, M",14,504,max01,B,,,\n'
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    undo = backup(course)
    enrolled(course, everyone)
    lose(course)
    undo()
    assert (
        str(Path("submitted/max01/hw01"))
        in collect(course, "hw01", download(files)).notes["max01"][0]
    )
    shutil.rmtree(course.root / "submitted/max01")
    enrolled(course, everyone)
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    assert results(course)["max01"] == 2


def test_a_damaged_backup_stops_nothing(course):
    in_canvas(course)
    sent(course)
    before = command(course, "status")
    write(max(course.root.glob("backups/*.db")), "not a gradebook")
    assert command(course, "status") == before


def test_a_download_that_lacks_someone_or_is_older_does_not_end_the_hold(course):
    in_canvas(course)
    files = {"a_11_900_hw01.ipynb": work(course) + "\n", "b_12_901_hw01.ipynb": work(course)}
    collect(course, "hw01", download(files))
    grade(course, "hw01")
    lose(course)
    for first in [{}, {"a_11_801_hw01.ipynb": work(course)}]:
        partial = download(first | {"b_12_901_hw01.ipynb": work(course)})
        assert "All scores are still held" in collect(course, "hw01", partial).notes["al1"][-1]
        assert is_held(course)
    collect(course, "hw01", download(files))
    assert results(course) == {"al1": 2, "al2": 2, "zn3": "missing"}


def test_a_repair_by_hand_is_kept(course):
    in_canvas(course)
    write(course.folder("submitted", "hw01", "al1") / "hw01.ipynb", work(course, right=False))
    lose(course)
    collect(course, "hw01", Path("download.zip"))
    grade(course, "hw01")
    assert results(course)["al1"] == 0


def test_entered_marks_stand_and_are_to_be_exported_again(course):
    enrolled(course)
    set_terms(course, "[assignments.final]\nentered_points = 50")
    marks = write("marks.csv", "login,final\nal1,40\nal2,1\nzn3,2\n")
    command(course, "enter", "final", str(marks.resolve()))
    lose(course)
    printed = command(course, "status")
    assert "final: 3 final; export not known" in printed
    assert "Next: run `lmcourse export final" in printed
    command(course, "export", "final", "--out", "final.csv")
    printed = command(course, "status")
    assert "export done" in printed
    assert NOTICE not in printed


@pytest.mark.parametrize("what", ["backups", ".lmcourse", "logbook/index.txt"])
def test_nothing_is_said_when_other_files_are_cleared_out(course, what):
    in_canvas(course)
    sent(course)
    before = command(course, "status")
    lose(course, what)
    assert command(course, "status") == before


@pytest.mark.parametrize("name", ["hw01 2", "hw01-LAPTOP", "hw01 (conflicted copy)"])
def test_a_sync_tools_copy_of_a_page_changes_nothing(course, name):
    in_canvas(course)
    sent(course)
    before = command(course, "status")
    copy = shutil.copy(course.root / "logbook/hw01.jsonl", course.root / f"logbook/{name}.jsonl")
    assert command(course, "status") == before
    sent(course)
    copy.unlink()
    assert command(course, "status") == before


def test_work_that_was_filed_by_hand_needs_no_page(course):
    command(course, "status")
    write(course.folder("submitted", "hw01", "al1") / "hw01.ipynb", work(course))
    grade(course, "hw01")
    assert results(course) == {"al1": 2}


@pytest.mark.parametrize("kept", [0, -40])
def test_a_damaged_page_is_named_and_then_counts_as_lost(course, kept):
    in_canvas(course)
    undo = backup(course)
    sent(course)
    undo()
    path = course.root / "logbook/hw01.jsonl"
    write(path, path.read_bytes()[:kept])
    expected = f"{Path('logbook/hw01.jsonl')} is damaged. Delete it"
    assert expected in command(course, "status", status=1)
    path.unlink()
    assert is_held(course)
