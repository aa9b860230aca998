"""Whatever changes in mid-term, a mark that was given for something else is never final."""

import csv
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.converters import Autograde, GenerateAssignment

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import Course
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.grade import digests
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.guards import Sanitise
from lmcourse.classroom.mark.desk import Desk
from lmcourse.classroom.mark.marking import Marking, save_mark
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import (
    CANVAS,
    command,
    download,
    enrolled,
    filed,
    in_formgrader,
    quiz,
    set_terms,
    write,
)
from tests.classroom.marked_course import DOT, cards, enter
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.usefixtures("warm"), pytest.mark.xdist_group("warm")]

DUE = "due = 2025-10-01 23:59:00\n"


def work(course, *below, x="x = 42", why="Because it is.", photo=None):
    blank = course.notebooks("release", "hw01")["hw01.ipynb"]
    notebook = fill_in(blank, {"x_answer": x} | ({"why": why} if why else {}))
    if photo:
        notebook.cells[-1].source += "\n\n![](attachment:a.png)"
        notebook.cells[-1].attachments = {"a.png": {"image/png": photo}}
    notebook.cells += below
    return nbformat.writes(notebook)


def hand_in(course, *below, files=None, **answers):
    folder = course.folder("submitted", "hw01", "al1")
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in {"hw01.ipynb": work(course, *below, **answers), **(files or {})}.items():
        write(folder / name, content)
    return grade(course, "hw01")


def marked(course, *below, **options):
    hand_in(course, *below, **options)
    save_mark(course, "hw01", "al1", "why", 2.5, "Nearly.")


def result(course, student="al1"):
    (own,) = (x for x in standings(course, "hw01") if x.student == student)
    return own.status if own.score is None else own.score


def set_points(course, name, points):
    source = course.notebooks("source", "hw01")["hw01.ipynb"]
    for cell in source.cells:
        if cell.metadata.get("nbgrader", {}).get("grade_id") == name:
            cell.metadata.nbgrader.points = points
    write(course.root / "source/hw01/hw01.ipynb", nbformat.writes(source))


def first_card(course):
    desk = Desk(Marking(course, "hw01"))
    ticket = next(x["ticket"] for x in desk.reply({})["answers"] if x["waits"])
    return desk, desk.reply({"open": ticket})["card"]


def test_work_that_nbgraders_command_graded_is_held_when_a_test_changes(course):
    write(course.root / "submitted/al1/hw01/hw01.ipynb", work(course))
    course.convert(Autograde, assignment_id="hw01")
    save_mark(course, "hw01", "al1", "why", 3)
    assert result(course) == 5
    set_points(course, "x", 12)
    assert result(course) == "changed"
    course.convert(GenerateAssignment, assignment_id="hw01")
    assert "No score for 1 student" in command(course, "export", "hw01", "--out", "out.csv")
    grade(course, "hw01")
    assert result(course) == 15


@pytest.mark.parametrize("give", [save_mark, in_formgrader])
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"below": "So far."}, {"below": "I take that back."}, "unmarked"),
        ({}, {"below": "I take that back."}, "unmarked"),
        ({"photo": DOT}, {"photo": DOT.replace("R9", "R8")}, "unmarked"),
        ({"files": {"p.jpg": "one"}}, {"files": {"p.jpg": "two"}}, "unmarked"),
        ({"files": {"p.jpg": "one"}}, {}, "unmarked"),
        ({"files": {"p.jpg": "one"}}, {"files": {"p-1.jpg": "one", "data.csv": ""}}, 4.5),
        ({"why": "So."}, {"why": "So.  \r\n\n", "below": "\n"}, 4.5),
    ],
    ids=["cell", "new cell", "attachment", "photo", "no photo", "renamed", "white space"],
)
def test_an_answer_comes_round_again_only_if_what_was_marked_changed(
    course, give, first, second, expected
):
    def send(below=None, **options):
        hand_in(course, *([new_markdown_cell(below)] if below else []), **options)

    send(**first)
    give(course, "hw01", "al1", "why", 2.5)
    assert result(course) == 4.5
    send(**second)
    assert result(course) == expected
    send(**first)
    assert result(course) == 4.5
    send(**second)
    give(course, "hw01", "al1", "why", 2.5)  # the same mark, now for this answer
    assert result(course) == 4.5


@pytest.mark.parametrize("points", [2, 2.75, 10])
def test_a_mark_comes_round_again_when_its_points_change(course, points):
    marked(course)
    set_points(course, "why", points)
    grade(course, "hw01")
    assert result(course) == "unmarked"
    desk, card = first_card(course)
    assert (card["mark"], card["points"], card["comment"]) == ("", points, "Nearly.")
    assert card["state"] == f"marked 2.5 / 3, but now out of {points}"
    enter(desk, card, "2")
    assert result(course) == 4


def test_a_mark_above_its_points_is_held_whoever_gave_it(course):
    hand_in(course)
    in_formgrader(course, "hw01", "al1", "why", 7)
    assert "Marked 7, but it is out of 3" in command(course, "status")


def open_in_formgrader(course):
    with course.stock_gradebook() as gradebook:
        copy = gradebook.find_submission_notebook("hw01", "hw01", "al1").id
    folder = course.folder("autograded", "hw01", "al1")
    resources = {"metadata": {"path": str(folder)}, "submission_id": copy}
    Sanitise().preprocess(nbformat.read(folder / "hw01.ipynb", 4), resources)


def test_a_mark_from_a_formgrader_page_is_for_the_work_that_it_showed(course):
    hand_in(course)
    open_in_formgrader(course)
    hand_in(course, why="I withdraw it.")
    in_formgrader(course, "hw01", "al1", "why", 3)
    assert result(course) == "unmarked"
    grade(course, "hw01", force=True)
    assert result(course) == "unmarked"
    open_in_formgrader(course)
    in_formgrader(course, "hw01", "al1", "why", 1)
    assert result(course) == 3
    hand_in(course, why="Third thoughts.")
    save_mark(course, "hw01", "al1", "why", 2)
    assert result(course) == 4


def test_extra_credit_does_not_renew_a_held_mark(course):
    marked(course)
    in_formgrader(course, "hw01", "al1", "why", 2.5, extra_credit=1)
    assert result(course) == 5.5
    hand_in(course, why="No idea.")
    open_in_formgrader(course)
    in_formgrader(course, "hw01", "al1", "why", 2.5, extra_credit=0.5)
    assert result(course) == "unmarked"


def test_a_regrade_that_leaves_an_open_answer_alone_does_not_refuse_its_mark(course):
    hand_in(course)
    desk, card = first_card(course)
    set_points(course, "x", 4)
    grade(course, "hw01")
    enter(desk, card, "3")
    assert result(course) == 7


def forget(course, *tables):
    with open_gradebook(course, writing=True) as gradebook:
        for table in tables:
            gradebook._run(f"DELETE FROM {table}")


@pytest.mark.parametrize(
    "mishap",
    [
        lambda course, run: shutil.copy(run.backup, course.root / "gradebook.db"),
        lambda course, run: shutil.rmtree(course.root / ".lmcourse"),
        lambda course, run: shutil.rmtree(course.root / "autograded"),
        lambda course, run: forget(course, "lmcourse_grading"),
        lambda course, run: forget(course, "lmcourse_grading", "lmcourse_mark"),
    ],
    ids=["undo", "scratch", "autograded", "grading", "all ours"],
)
def test_no_undo_or_loss_gives_a_changed_answer_its_old_mark(course, mishap):
    marked(course)
    mishap(course, hand_in(course, why="I have no idea"))
    assert result(course) in ["changed", "ungraded", "unmarked"]
    grade(course, "hw01")
    assert result(course) == "unmarked"


@pytest.mark.parametrize(("why", "expected"), [("Because it is.", 4.5), ("No idea.", "unmarked")])
def test_a_mark_on_work_that_stock_nbgrader_graded_is_bound_to_that_work(course, why, expected):
    marked(course)
    forget(course, "lmcourse_grading", "lmcourse_mark")
    assert result(course) == "ungraded"
    hand_in(course, why=why)
    assert result(course) == expected


@pytest.mark.parametrize(
    ("name", "shown"),
    [("proof.pdf", "content"), ("IMG_1.JPG", "page"), ("text.html", "page"), ("a.docx", "content")],
)
def test_a_blank_answer_with_a_document_beside_it_goes_to_the_marker(course, name, shown):
    (outcome,) = hand_in(course, why="", files={name: "%PDF <script>"}).outcomes
    assert result(course) == "unmarked"
    assert name in outcome.attention[0]
    assert name in command(course, "status")
    (desk, card), title = first_card(course), f"file-1.{name.partition('.')[2]}"
    assert (card["mark"], card["is_blank"], card["files"][0]["title"]) == ("", True, title)
    assert shown in card["files"][0]
    assert "<script" not in card["files"][0].get("page", "")
    enter(desk, card, "3")
    assert "No response" not in str(standings(course, "hw01")[0].comments)
    assert result(course) == 5


def test_a_blank_answer_gets_zero_only_if_it_can_be_nowhere_else(course):
    hand_in(course, why="", files={"data.csv": "", "helper.py": "", ".DS_Store": ""})
    assert result(course) == 2
    hand_in(course, new_code_cell("# because it is"), why="")
    assert result(course) == "unmarked"


def test_marks_that_a_doubt_may_have_cost_are_held_until_a_person_has_looked(course):
    marked(course, x="from not_installed import x")
    assert "In doubt: x. Answer x_answer may need something" in command(course, "status")
    desk, card = first_card(course)
    assert (card["state"], card["mark"], card["is_test"]) == ("in doubt", "0", True)
    assert "not_installed" in card["work"]
    enter(desk, card, "0")
    assert (result(course), filed(course, "hw01", "al1").marks["hw01/x"].manual) == (2.5, None)
    grade(course, "hw01", force=True)
    assert result(course) == 2.5
    (card,) = cards(desk, "/x")
    assert "Give the reason" in enter(desk, card, "2")
    enter(desk, card, "2", reason="The package was missing here.")
    assert result(course) == 4.5


def test_a_doubt_that_cost_nothing_holds_nothing(course):
    marked(course, x="x = 42\nimport not_installed")
    assert result(course) == 4.5


def test_an_overridden_test_is_settled_on_the_marking_page(course):
    marked(course, x="x = 41")
    in_formgrader(course, "hw01", "al1", "x", 1)
    grade(course, "hw01", force=True)
    assert result(course) == 3.5
    write(course.root / "source/hw01/hw01.ipynb", quiz(right=41))
    assert "Next: run `lmcourse mark hw01`" in command(course, "grade", "hw01")
    desk, card = first_card(course)
    assert (card["place"], card["mark"], desk.reply({})["news"]) == ("hw01/x", "1", "")
    assert "The test gives 2 of 2." in card["work"]
    enter(desk, card, "")
    assert desk.reply({})["news"] == "Next: run `lmcourse feedback hw01`."
    assert result(course) == 4.5


def test_an_override_that_the_mended_test_agrees_with_needs_no_second_look(course):
    marked(course, x="x = 41")
    in_formgrader(course, "hw01", "al1", "x", 2)
    write(course.root / "source/hw01/hw01.ipynb", quiz(right=41))
    grade(course, "hw01")
    assert result(course) == 4.5


def upload(course, number, late="_LATE", who=11, **answers):
    files = {f"lee{late}_{who}_{number}_hw01.ipynb": work(course, why="", **answers)}
    collect(course, "hw01", download(files))
    return grade(course, "hw01")


def test_a_time_under_handed_in_is_for_the_attempt_that_it_was_given_for(course):
    enrolled(course)
    upload(course, 801)
    set_terms(course, DUE + "handed_in.al1 = 2025-10-02 08:00:00")
    upload(course, 801)
    assert result(course) == 1.5
    for _ in range(2):
        upload(course, 900, x="x = 6 * 7")
        assert result(course) == "time unknown"
    assert "was there before this attempt" in command(course, "status")
    set_terms(course, DUE + "handed_in.al1 = 2025-10-04 08:00:00")
    assert result(course) == 0.5
    set_terms(course, DUE + "handed_in.al1 = 2025-10-02 08:00:01")
    assert result(course) == 1.5


@pytest.mark.parametrize("is_copy_lost", [False, True])
def test_a_backup_from_before_a_late_upload_does_not_make_it_on_time(course, is_copy_lost):
    enrolled(course)
    set_terms(course, DUE)
    upload(course, 801, late="")
    shutil.copy(course.root / "gradebook.db", "earlier.db")
    upload(course, 900, x="x = 6 * 7")
    shutil.copy("earlier.db", course.root / "gradebook.db")
    if is_copy_lost:
        shutil.rmtree(course.root / "logbook")
    upload(course, 801, late="")
    assert result(course) == "time unknown"
    remedy = "collect hw01` on the latest download" if is_copy_lost else "The LMS says late"
    assert remedy in command(course, "status")
    upload(course, 900, x="x = 6 * 7")
    set_terms(course, DUE + "handed_in.al1 = 2025-10-02 08:00:00")
    assert result(course) == 1.5


@pytest.mark.parametrize(
    ("also", "score"), [("", 1.5), ("extensions.al1 = 2025-10-09 00:00:00", 2)]
)
def test_an_extension_granted_in_nbgrader_is_honoured_with_no_regrade(course, also, score):
    enrolled(course)
    upload(course, 801)
    set_terms(course, f"{DUE}handed_in.al1 = 2025-10-04 08:00:00\n")
    assert result(course) == 0.5
    with course.stock_gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw01", duedate="2025-10-02 03:59:00 UTC")
        gradebook.grant_extension("hw01", "al1", days=2)
    set_terms(course, f"{DUE}handed_in.al1 = 2025-10-04 08:00:00\n{also}")
    assert result(course) == score


def test_nbgraders_own_penalty_is_worked_out_again_after_marking_or_an_extension(course):
    write(course.root / "nbgrader_config.py", "c.LateSubmissionPlugin.penalty_method = 'zero'")
    course = Course(course.root)
    with course.stock_gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw01", duedate="2025-10-01")
    marked(course, files={"timestamp.txt": "2025-10-02 00:00:00 UTC"})
    assert result(course) == "changed"
    grade(course, "hw01")
    assert result(course) == 0
    with course.stock_gradebook() as gradebook:
        gradebook.grant_extension("hw01", "al1", days=2)
    assert result(course) == "changed"
    grade(course, "hw01")
    assert result(course) == 4.5


def test_only_an_upgrade_that_changes_grading_holds_scores(course, monkeypatch):
    marked(course)
    command(course, "feedback", "hw01")
    monkeypatch.setattr("importlib.metadata.Distribution.version", "9.9")
    assert "9.9" in command(course, "--version")
    assert result(course) == 4.5
    monkeypatch.setattr(digests, "GRADER_FORMAT", digests.GRADER_FORMAT + 1)
    assert "Run `lmcourse grade hw01`" in command(course, "feedback", "hw01", status=1)
    assert (course.root / "feedback/al1/hw01/hw01.html").is_file()
    grade(course, "hw01")
    assert result(course) == 4.5


def remove(path):
    path.unlink()


def let_nbgrader_replace(path):
    path.unlink()
    Course(path.parent).stock_gradebook().close()


@pytest.mark.parametrize("lose", [remove, let_nbgrader_replace, lambda x: write(x, "?" * 999)])
def test_a_lost_gradebook_is_named_with_the_way_back(course, lose):
    marked(course)
    (backup,) = course.root.glob("backups/*.db")
    lose(course.root / "gradebook.db")
    for step in [["grade", "hw01"], ["status"], ["release", "hw01"], ["init", "."]]:
        assert f"copy backups/{backup.name}" in command(course, *step, status=1)
    shutil.copy(backup, course.root / "gradebook.db")
    assert result(course) == 4.5


def test_with_no_backup_the_way_to_begin_again_works(course):
    marked(course)
    shutil.rmtree(course.root / "backups")
    (course.root / "gradebook.db").unlink()
    assert "move autograded/, .lmcourse/" in command(course, "grade", "hw01", status=1)
    for name in ["autograded", ".lmcourse"]:
        shutil.rmtree(course.root / name)
    command(course, "grade", "hw01")
    assert result(course) == "unmarked"


def test_a_late_add_is_one_student(course):
    enrolled(course)
    upload(course, 801, who=14)
    upload(course, 802, who=14, x="x = 6 * 7")
    save_mark(course, "hw01", "canvas-14", "why", 1, "Seen.")
    set_terms(course, DUE + "handed_in.canvas-14 = 2025-10-02 08:00:00")
    command(course, "feedback", "hw01")
    roster = write("class.csv", CANVAS + '"Late, Max",14,00504,max01,B,,,\n').resolve()
    assert "max01 (was canvas-14)" in command(course, "roster", str(roster))
    assert not list(course.root.glob("*/canvas-14"))
    assert len(list(course.root.glob("*/max01/hw01"))) == 4
    command(course, "export", "hw01", "--out", "out.csv")
    with (course.root / "out.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student"]: row["score"] for row in csv.DictReader(file)}
    assert scores == {"al1": "", "al2": "", "max01": "2.5", "zn3": ""}
    with course.stock_gradebook() as gradebook:
        assert {x.id for x in gradebook.students} == set(scores)
        assert gradebook.find_comment("why", "hw01", "hw01", "max01").comment == "Seen."


@pytest.mark.parametrize("moved_out", [None, "max01", "canvas-14"])
def test_a_late_adds_marks_follow_them_after_an_undo(course, moved_out):
    enrolled(course)
    upload(course, 801, late="", who=14)
    save_mark(course, "hw01", "canvas-14", "why", 1, "Seen.")
    shutil.copy(course.root / "gradebook.db", "earlier.db")
    everyone = CANVAS + '"Late, Max",14,00504,max01,B,,,\n'
    enrolled(course, everyone)
    shutil.copy("earlier.db", course.root / "gradebook.db")
    if moved_out:  # with no copy of the receipts, collecting now makes a second folder
        shutil.rmtree(course.root / "logbook")
    grade(course, "hw01")
    upload(course, 801, late="", who=14)
    if moved_out:
        enrolled(course, everyone)
        assert result(course, "max01") == "uncollected"
        (course.root / "logbook/hw01.unchecked").unlink()
        assert result(course, "max01") == "duplicate"
        shutil.rmtree(course.root / "submitted" / moved_out)
    enrolled(course, everyone)
    upload(course, 801, late="", who=14)
    assert (course.students("hw01"), result(course, "max01")) == (["max01"], 3)
