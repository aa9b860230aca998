"""A backup takes back marks and the roster, and not what came from the LMS or went to it."""

import random
import shutil
from pathlib import Path

import pytest

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import logbook, store
from lmcourse.classroom.mark.marking import Given, Marking, save_mark
from lmcourse.classroom.results import packing
from lmcourse.classroom.results.export import export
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
    NAMES,
    ana_late,
    each_alone,
    imported,
    moodle,
    packed,
    pairs,
    results,
    work,
    worksheet,
)
from tests.classroom.results.undoing import DRAFT, backup, in_canvas, on_a_laptop, sent
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.xdist_group("warm"), pytest.mark.usefixtures("warm")]


@pytest.mark.parametrize("was_sent_before", [False, True])
def test_what_went_out_with_marks_that_are_undone_is_out_of_date(course, was_sent_before):
    in_canvas(course)
    if was_sent_before:
        sent(course)
    undo = backup(course)
    in_formgrader(course, "hw01", "al1", "x", 1)
    assert sent(course)[0]["al1"] == "4"
    redo = backup(course)
    undo()
    printed = command(course, "status")
    assert "older than the last work on hw01" in printed
    assert "feedback out of date; export out of date" in printed
    assert printed.endswith("Next: run `lmcourse feedback hw01`.")
    assert "older than" not in command(course, "status")

    scores, written = sent(course, CANVAS.replace("al1,A,,", "al1,A,4,"))
    assert scores["al1"] == "8"
    assert "changed by hand" not in " ".join(written.notes)
    assert "feedback done; export done" in command(course, "status")
    redo()
    assert "feedback out of date; export out of date" in command(course, "status")


def test_a_backup_with_the_marks_that_went_out_asks_for_nothing(course):
    in_canvas(course)
    undo = backup(course)
    sent(course)
    in_formgrader(course, "hw01", "al1", "x", 1)
    undo()
    assert "feedback done; export done" in command(course, "status")


def test_a_score_that_went_out_for_work_that_is_now_held_is_named(course):
    in_canvas(course)
    undo = backup(course)
    collect(course, "hw01", download({"a_12_802_hw01.ipynb": work(course)}))
    grade(course, "hw01")
    sent(course)
    undo()
    assert "LMS may still show it: al2 (8)" in " ".join(sent(course)[1].notes)


def test_entered_marks_that_were_exported_are_out_of_date_once_they_change(course):
    def enter(mark):
        marks = write("marks.csv", f"login,final\nal1,{mark}\nal2,1\nzn3,2\n")
        return command(course, "enter", "final", str(marks.resolve()))

    enrolled(course)
    set_terms(course, "[assignments.final]\nentered_points = 50")
    assert "export final" not in enter(40)
    undo = backup(course)
    for change in [lambda: enter(30), undo]:
        command(course, "export", "final", "--out", "final.csv")
        assert "final: 3 final; export done" in command(course, "status")
        change()
        assert "Next: run `lmcourse export final --into" in command(course, "status")


def test_term_names_a_score_that_an_undo_has_lowered(course):
    in_canvas(course)
    undo = backup(course)
    in_formgrader(course, "hw01", "al1", "x", None, extra_credit=1)
    command(course, "term")
    undo()
    assert "al1's hw01 (from 3 to 2)" in command(course, "term")


def test_feedback_is_not_done_while_its_zip_is_the_old_one(course, monkeypatch):
    def refused(path, content):
        raise PermissionError(13, "Permission denied", str(path))

    in_canvas(course)
    sent(course)
    in_formgrader(course, "hw01", "al1", "x", 1)
    monkeypatch.setattr(packing, "write_whole", refused)
    command(course, "feedback", "hw01", status=1)
    assert "feedback out of date" in command(course, "status")


def test_moodles_extensions_and_drafts_outlast_an_undo(course):
    enrolled(course, COURSE)
    set_terms(course, DUE)
    undos = [backup(course)]
    moodle(course, each_alone(course), ana_late(False))
    undos.append(backup(course))
    sheet = worksheet(ana={MODIFIED: LATE, "Status": EXTENDED}, bo={"Status": DRAFT})
    moodle(course, each_alone(course), sheet, made="2025-10-11 09:00")
    for undo in undos:
        shutil.rmtree(course.root / "backups", ignore_errors=True)
        undo()
        grade(course, "hw01")
        assert results(course) == {"ana": 2, "bo": "draft", "cy": 2, "di": 2}


def test_a_groups_work_goes_to_nobody_else_after_an_undo(course):
    enrolled(course, COURSE)
    set_terms(course, DUE)
    undo = backup(course)
    folders = {"Anas pair_23": work(course), "Pair 2_21": work(course, right=False)}
    moodle(course, folders, pairs())
    undo()
    grade(course, "hw01")
    assert [results(course)[x] for x in NAMES] == ["missing"] * 4
    assert "download and collect again" in command(course, "term")
    assert "give it to `lmcourse roster` first" in command(
        course, "export", "hw01", "--into", str(pairs()), "--out", "out.csv", status=1
    )
    enrolled(course, pairs().read_text(encoding="utf-8"))
    assert results(course) == {"ana": 2, "bo": 2, "cy": 0, "di": 0}


def test_folders_that_go_back_with_the_gradebook_keep_their_own_times(course):
    enrolled(course, COURSE)
    set_terms(course, DUE)
    moodle(course, each_alone(course), worksheet())
    earlier = shutil.copytree(course.root, "earlier", ignore=shutil.ignore_patterns("logbook"))
    again = each_alone(course) | {"Ana de la Peña_21": work(course) + "\n"}
    moodle(course, again, ana_late(False), made="2025-10-11 09:00")
    assert results(course)["ana"] == 0.5
    shutil.rmtree(course.root / "superseded")
    shutil.copytree(earlier, course.root, dirs_exist_ok=True)
    assert results(course)["ana"] == 2


def test_a_gradebook_from_another_computer_keeps_what_each_has_learnt(course):
    enrolled(course, COURSE)
    set_terms(course, DUE)
    moodle(course, each_alone(course), ana_late(False))
    old = shutil.copy2("worksheet.csv", "old.csv")
    other = on_a_laptop(course)
    moodle(course, each_alone(course), ana_late(True), made="2025-10-11 09:00")
    in_formgrader(other, "hw01", "bo", "x", 1)
    packed(other)
    assert imported(other, Path(old), "Full name", "Grade")[0]["Ana de la Peña"] == "1"
    shutil.copy(other.root / "gradebook.db", course.root)
    assert results(course) == {"ana": 2, "bo": 1, "cy": 2, "di": 2}
    assert "feedback out of date; export out of date" in command(course, "status")


@pytest.mark.parametrize("is_from_a_laptop", [False, True])
def test_an_undo_is_seen_in_a_course_that_was_carried_about(course, is_from_a_laptop):
    in_canvas(course)
    sent(course)
    undo, other = backup(course), on_a_laptop(course) if is_from_a_laptop else course
    in_formgrader(other, "hw01", "al1", "x", 1)
    sent(other)
    if is_from_a_laptop:
        shutil.copy(other.root / "gradebook.db", course.root)
        printed = command(course, "status")
        assert "Changes made there to course.toml" in printed
        assert "export done" in printed
    shutil.rmtree(course.scratch)
    shutil.rmtree(course.root / "backups")
    undo()
    assert "feedback out of date; export out of date" in command(course, "status")


@pytest.mark.parametrize("remedy", ["collect", "copy"])
def test_work_that_was_collected_on_another_computer_is_held_until_it_is_here(course, remedy):
    in_canvas(course)
    old, other = shutil.copy("download.zip", "old.zip"), on_a_laptop(course)
    again = work(course).replace("x = 42", "x = 6 * 7")
    files = {"a_11_900_hw01.ipynb": again, "a_12_901_hw01.ipynb": work(course)}
    collect(other, "hw01", download(files))
    grade(other, "hw01")
    save_mark(other, "hw01", "al1", "why", 3)
    shutil.copy(other.root / "gradebook.db", course.root)
    assert "work from al1, al2 that submitted/ lacks" in command(course, "status")
    collect(course, "hw01", Path(old))
    grade(course, "hw01")
    assert set(results(course).values()) == {"uncollected"}
    if remedy == "collect":
        collect(course, "hw01", download(files))
    else:
        shutil.copytree(other.root / "submitted", course.root / "submitted", dirs_exist_ok=True)
    grade(course, "hw01")
    assert results(course) == {"al1": 5, "al2": 2, "zn3": "missing"}


@pytest.mark.parametrize("is_from_a_laptop", [False, True])
def test_the_way_back_to_a_lost_gradebook_is_not_one_that_was_replaced(course, is_from_a_laptop):
    in_canvas(course)
    undo, other = backup(course), on_a_laptop(course)
    in_formgrader(course, "hw01", "al1", "x", 1)
    sent(course)
    undo()
    if is_from_a_laptop:
        sent(other)
        shutil.copy(other.root / "gradebook.db", course.root)
    command(course, "status")
    newest = max(course.root.glob("backups/*.db"))
    (course.root / "gradebook.db").unlink()
    assert newest.name in command(course, "status", status=1)
    shutil.copy(newest, course.root / "gradebook.db")
    assert results(course)["al1"] == 2


def test_an_undo_in_the_middle_of_a_sitting_can_be_undone(course):
    def give(question, mark):
        answer = next(x for x in sitting.answers_of("al1") if x.pile.name == question)
        sitting.save(answer, Given(mark, ""))

    in_canvas(course)
    undo, sitting = backup(course), Marking(course, "hw01")
    give("why", 2)
    give("why", 3)
    (own,) = course.root.glob("backups/*.db")
    undo()
    give("x", 1)
    shutil.copy(own, course.root / "gradebook.db")
    assert results(course)["al1"] == 5


def test_status_names_a_late_add_whom_an_undo_took_off_the_roster(course):
    in_canvas(course)
    undo, everyone = backup(course), CANVAS + '"Late, Max",14,00504,max01,B,,,\n'
    enrolled(course, everyone)
    collect(course, "hw01", download({"a_14_804_hw01.ipynb": work(course)}))
    grade(course, "hw01")
    sent(course, everyone)
    undo()
    grade(course, "hw01")
    printed = command(course, "status")
    assert "1 not on the roster" in printed
    assert "Next: hw01 has work from max01, not on the roster: say whose" in printed


def test_a_student_whom_an_undo_took_off_the_roster_gets_their_id_back(course):
    undo = backup(course)
    enrolled(course, COURSE)
    moodle(course, each_alone(course), worksheet())
    undo()
    enrolled(course, worksheet().read_text(encoding="utf-8"))
    assert list(results(course)) == list(NAMES)


def test_a_folder_that_was_renamed_on_another_computer_is_called_a_duplicate(course):
    enrolled(course)
    set_terms(course, late="")
    collect(course, "hw01", download({"a_14_804_hw01.ipynb": work(course)}))
    grade(course, "hw01")
    other = on_a_laptop(course)
    enrolled(other, CANVAS + '"Late, Max",14,00504,max01,B,,,\n')
    shutil.copytree(other.root, course.root, dirs_exist_ok=True)
    assert "canvas-14 and max01 in submitted/ have the same author" in command(course, "status")
    shutil.rmtree(course.root / "submitted/canvas-14")
    assert results(course)["max01"] == 2


def test_a_copy_from_before_the_gradebook_is_ignored_though_a_clock_is_slow(course, monkeypatch):
    in_canvas(course)
    sent(course)
    shutil.copytree(course.root / "logbook", "before")
    write("before/._hw01.jsonl", b"\0\5\26\7")  # as macOS leaves on a memory stick
    monkeypatch.setattr(logbook.time, "time_ns", lambda: 1)
    in_formgrader(course, "hw01", "al1", "x", 1)
    sent(course)
    shutil.copytree("before", course.root / "logbook", dirs_exist_ok=True)
    assert "1 final; feedback done; export done" in command(course, "status")


def test_damaged_stamps_are_named_as_damage_to_the_gradebook(course):
    in_canvas(course)
    with store.transaction(course.root / "gradebook.db", writing=True) as gradebook:
        gradebook.save_made_from("hw01", "stamps", '{"receipts')
    assert "gradebook.db is damaged" in command(course, "status", status=1)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(x, marks=pytest.mark.slow) for x in range(1, 8))]
)
def test_no_series_of_undos_loses_moodles_word_or_hides_what_went_out(course, seed):
    def sheet():
        return worksheet(**{x: kinds[kind] for x, kind in shown.items()})

    choose, undos, extra, day = random.Random(seed).choice, [], dict.fromkeys(NAMES, 0), 10
    kinds = {
        2: {},
        0.5: {MODIFIED: LATE},
        "extended": {MODIFIED: LATE, "Status": EXTENDED},
        "draft": {MODIFIED: LATE, "Status": DRAFT},
    }
    enrolled(course, COURSE)
    set_terms(course, DUE + "out_of = 5")
    shown, went_out = dict.fromkeys(NAMES, 2), {}
    moodle(course, each_alone(course), worksheet())
    for _ in range(14):
        undos.append((backup(course), dict(extra)))
        step, student = choose(["collect", "mark", "send", "undo"]), choose(list(NAMES))
        if step == "collect":
            shown[student], day = choose([0.5, "extended", "draft"]), day + 1
            moodle(course, each_alone(course), sheet(), made=f"2025-10-{day} 09:00")
        elif step == "mark":
            extra[student] += 1
            in_formgrader(course, "hw01", student, "x", None, extra_credit=extra[student])
        elif step == "send":
            packed(course)
            export(course, "hw01", Path("out.csv"), write("lms.csv", COURSE))
            went_out = {x: y for x, y in results(course).items() if y != "draft"}
        else:
            (undo, marks), gone = choose(undos), choose(["backups", "logbook"])
            shutil.rmtree(course.root / gone, ignore_errors=True)
            undo()
            extra = dict(marks)
            if gone == "logbook":
                assert "4 uncollected" in command(course, "status")
                went_out, day = {}, day + 1
                moodle(course, each_alone(course), sheet(), made=f"2025-10-{day} 09:00")
        final = {x: {"extended": 2}.get(y, y) + extra[x] for x, y in shown.items() if y != "draft"}
        assert results(course) == dict.fromkeys(NAMES, "draft") | final
        assert ("export done" in command(course, "status")) == (went_out == final)
