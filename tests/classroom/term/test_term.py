"""`lmcourse term`, and the late policy and dropped students in every command."""

import datetime
import shutil
import subprocess
import sys

import pytest

from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import command, write
from tests.classroom.term.made_up_term import ROSTER, settle, table, words

SLIP = "late = { percent_per_day = 10, slip_days = 3, last_day = 4 }"
WEIGHTS = [
    'categories.hw = { assignments = ["hw01", "hw02", "hw03"], weight = 40, drop_lowest = 1 }',
    'categories.exams = { assignments = ["exam"], weight = 60 }',
    "assignments.exam.entered_points = 50",
    "letters = { A = 90, B = 80, F = 0 }",
]


def results(course, name):
    return {x.student: x.status if x.score is None else x.score for x in standings(course, name)}


def statement(course, student):
    return words(course.root / "statements" / f"{student}.html")


def in_days(days):
    return (
        f"{datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=days):%Y-%m-%d %H:%M}:00"
    )


def test_with_no_weights_points_are_added_and_missing_work_is_0_once_past_due(course):
    settle(course)
    assert "hw02 is missing and past due, so it counts as 0 for cy." in command(course, "term")
    grades = table(course, "term")
    assert [x["percent"] for x in grades.values()] == ["100", "64.33", "60.17", "13"]
    assert grades["cy"]["note"] == "Missing and past due, so counted as 0: hw02."
    assert "hw02 0 / 40 It is missing and past due" in statement(course, "cy")
    assert "90.25 points ÷ 150 = 60.17%" in statement(course, "cy")


@pytest.mark.parametrize(
    ("lines", "so_far", "why"),
    [
        ([f"assignments.hw02.extensions.cy = {in_days(2)}"], "82.05", "not due yet"),
        (
            [f"assignments.hw02.extensions.cy = {in_days(-2)}", "late.last_day = 4"],
            "60.17",
            "late work is still taken",
        ),
        (None, "82.05", "To count it as 0, set `due`"),
    ],
)
def test_work_that_may_yet_come_leaves_the_grade_open(course, lines, so_far, why):
    settle(course, *lines or [], dated=bool(lines))
    own = table(course, "term")["cy"]
    assert (own["status"], own["percent"], own["percent_so_far"]) == ("not final", "", so_far)
    assert why in own["note"]


def test_nobody_gets_0_for_work_that_was_never_collected_or_is_under_another_id(course):
    settle(course)
    shutil.copytree(
        course.folder("submitted", "hw02", "ann"), course.folder("submitted", "hw02", "canvas-77")
    )
    assert "Not on the roster, so their hw02 is in no grade: canvas-77" in command(course, "term")
    own = table(course, "term")["cy"]
    assert (own["status"], own["hw02 (out of 40)"]) == ("not final", "")
    assert "The work of canvas-77 may be theirs" in own["note"]
    assert "canvas-77" not in statement(course, "cy")
    settle(course, 'dropped = ["canvas-77"]')
    assert table(course, "term")["cy"]["percent"] == "60.17"
    for student in ["ann", "bob", "cy"]:
        shutil.rmtree(course.folder("submitted", "hw03", student))
    assert "hw03, for everyone: Nothing has come in yet" in command(course, "term")


def test_a_held_score_leaves_the_grade_not_final_even_if_it_might_be_dropped(course):
    settle(course, *WEIGHTS)
    write(course.root / "exam.csv", "login,exam\nann,50\nbob,40\n")
    command(course, "enter", "exam", "exam.csv")
    assert table(course, "term")["bob"]["letter"] == "B"
    assert "Your grade is 81.2%: B." in statement(course, "bob")
    assert "hw03 55 / 100 Dropped" in statement(course, "bob")
    assert "(40 × 83% + 60 × 80%) ÷ 100 = 81.2%" in statement(course, "bob")
    assert "rounded: to two decimals, with a half rounded up" in statement(course, "bob")

    write(course.folder("submitted", "hw03", "bob") / "more.txt", "A second thought.")
    assert "hw03, for bob: The score is held (changed)" in command(course, "term")
    own = table(course, "term")["bob"]
    assert [own[x] for x in ["status", "percent", "letter"]] == ["not final", "", ""]
    assert "Your grade is not final." in statement(course, "bob")


def test_a_category_with_nothing_in_it_gives_up_its_weight(course):
    settle(course, *WEIGHTS, 'assignments.exam.excused = ["bob"]')
    grades = table(course, "term")
    assert (grades["bob"]["percent"], grades["ann"]["status"]) == ("83", "not final")
    assert "(40 × 83%) ÷ 40 = 83%" in statement(course, "bob")


def test_what_is_still_to_be_released_leaves_every_grade_open(course):
    shutil.copytree(course.root / "source/hw03", course.root / "source/hw04")
    settle(course)
    assert "Not part of the term, as not released and with no due date: hw04" in command(
        course, "term"
    )
    settle(course, f"assignments.hw04.due = {in_days(30)}")
    assert "hw04, for everyone: It is not released." in command(course, "term")
    assert "hw04 Still to come." in statement(course, "ann")


def test_an_assignment_in_no_category_is_refused_and_one_with_no_weight_does_not_count(course):
    most = 'categories.a = { assignments = ["hw01", "hw03"], weight = 100 }'
    settle(course, most)
    assert "none has hw02" in command(course, "term", status=1)
    settle(course, most, 'categories.b = { assignments = ["hw02"], weight = 0 }', dated=False)
    assert table(course, "term")["cy"]["percent"] == "82.05"


def test_slip_days_and_the_last_day_give_one_score_in_every_command(course):
    settle(
        course,
        SLIP,
        late={("hw02", "ann"): 2, ("hw01", "ann"): 3, ("hw02", "bob"): 5, ("hw01", "bob"): 3},
    )
    expected = {
        ("hw02", "ann"): ("40", "no late penalty (2 days late, with 2 slip days used)"),
        ("hw01", "ann"): ("8", "penalty of 2 (3 days late, with 1 slip day used)"),
        ("hw02", "bob"): ("0", "5 days late, which is past the last day"),
        ("hw01", "bob"): ("4", "with 3 slip days used"),  # the work that scored 0 took none
    }
    grades = table(course, "term")
    for (name, student), (score, why) in expected.items():
        command(course, "feedback", name)
        page = words(course.folder("feedback", name, student) / f"{name}.html")
        assert f" {score} out of" in page
        assert why in page
        assert table(course, "export", name)[student]["score"] == score
        assert [y for x, y in grades[student].items() if x.startswith(name)] == [score]
        assert f"{name} {score} /" in statement(course, student)
    assert "You have used 3 of your 3 slip days." in statement(course, "ann")

    settle(course, SLIP, late={("hw01", "ann"): 3})  # the earlier work was on time after all
    assert "feedback out of date; export out of date" in command(course, "status", "hw01")


def test_a_score_that_loses_its_slip_days_to_earlier_work_is_listed_once(course):
    settle(course, SLIP, late={("hw02", "bob"): 5, ("hw01", "bob"): 3})
    assert "Lower" not in command(course, "term")
    settle(course, SLIP, late={("hw02", "bob"): 3, ("hw01", "bob"): 3})
    assert "bob's hw01 (from 4 to 1)" in command(course, "term")
    assert "Lower" not in command(course, "term")


def test_late_work_is_held_while_it_is_not_known_how_many_slip_days_are_left(course):
    late = {("hw02", "ann"): None, ("hw02", "bob"): None, ("hw01", "ann"): 1}
    settle(course, SLIP, late=late)
    assert results(course, "hw01") == {"ann": "time unknown", "bob": 4, "cy": 9, "di": 7.5}
    assert "depend on how late their hw02 was" in command(course, "status", "hw01")
    settle(course, SLIP, 'assignments.hw02.excused = ["ann"]', late=late)
    assert results(course, "hw01")["ann"] == 10


@pytest.mark.parametrize(
    ("facts", "score"), [({}, 9), ({"is_draft": True}, 10), ({"has_newer": True}, "time unknown")]
)
def test_a_draft_takes_no_slip_day_and_an_uncollected_attempt_may(course, facts, score):
    settle(course, SLIP, late={("hw02", "ann"): 2, ("hw01", "ann"): 2})
    with open_gradebook(course, writing=True) as gradebook:
        gradebook.save_receipts("hw02", {"ann": Receipt("Moodle", "login:ann", "", **facts)})
    assert results(course, "hw01")["ann"] == score


def test_a_last_day_needs_no_daily_penalty_and_an_assignment_may_have_its_own(course):
    late = {("hw01", "ann"): 2, ("hw01", "bob"): 3, ("hw01", "cy"): None, ("hw03", "ann"): 1}
    settle(course, "late.last_day = 2", "assignments.hw03.last_day = 0", late=late)
    assert results(course, "hw01") == {"ann": 10, "bob": 0, "cy": "time unknown", "di": 7.5}
    assert results(course, "hw03")["ann"] == 0


def test_each_member_of_a_group_uses_their_own_slip_days(course):
    late = {("hw01", "di"): 3, ("hw03", "ann"): 2}
    settle(course, SLIP, 'assignments.hw03.groups = [["ann", "di"]]', late=late)
    assert {"ann": 100, "di": 80}.items() <= results(course, "hw03").items()


def test_a_student_who_dropped_is_in_no_table(course):
    settle(course)
    command(course, "term")
    settle(course, 'dropped = ["di@example.edu"]')
    assert (
        list(table(course, "term")) == list(table(course, "export", "hw01")) == ["ann", "bob", "cy"]
    )
    assert not (course.root / "statements/di.html").exists()
    assert "hw03: 3 final." in command(course, "status", "hw03")
    canvas = (
        "Student,ID,SIS Login ID,Section,hw01 (9)\nPoints Possible,,,,10\nA,1,ann,A,\nD,4,di,A,\n"
    )
    write(course.root / "canvas.csv", canvas)
    printed = command(course, "export", "hw01", "--into", "canvas.csv", "--out", "filled.csv")
    assert "Not on the roster" not in printed
    assert (course.root / "filled.csv").read_text(encoding="utf-8").splitlines()[2:] == [
        "A,1,ann,A,10"
    ]


def test_gradescope_refuses_a_late_policy_that_it_cannot_apply(course):
    for policy in [SLIP, "assignments.hw01.last_day = 0"]:
        settle(course, policy)
        assert "cannot apply the slip days" in command(
            course, "gradescope", "hw01", "a.zip", status=1
        )
    settle(course, 'dropped = ["di"]', 'assignments.hw01.excused = ["cy"]')
    assert "is excused or has dropped: cy, di." in command(course, "gradescope", "hw01", "a.zip")


def test_the_page_shows_who_is_falling_behind_and_on_which_lectures(course):
    settle(course, 'categories.a = { assignments = ["hw01", "hw02", "hw03"], drop_lowest = 1 }')
    assert "2 students falling behind" in command(course, "term")
    page = words(course.root / "term-report.html")
    assert "39% The grade so far is below 70%. Missing: hw03. Weak on lecture 2 (30%)." in page
    assert "The missing work is on lecture 3." in page
    assert (
        "83% The latest score, on hw03, is 55 out of 100. "
        "Weak on lecture 1 (40%), lecture 3 (55%)." in page
    )
    assert "Lee" not in page
    assert "1 student falling behind" in command(course, "term", "--below", "10")


def test_a_name_stays_text(course):
    settle(course)
    assert table(course, "term")["bob"]["last_name"] == "'=1+1"
    for page in ["statements/bob.html", "term-report.html"]:
        assert "<b>Bob</b> =1+1" in words(course.root / page)


def test_term_refuses_to_write_over_what_is_not_a_table(course):
    assert "Call it course.csv" in command(course, "term", "--out", "course.toml", status=1)


def test_term_and_enter_load_nothing_slow(course):
    settle(course, *WEIGHTS)
    write(course.root / "exam.csv", ROSTER.replace("student id", "exam").replace("0050", ""))
    code = (
        "import sys; from lmcourse.cli import app\n"
        "for x in [['enter', 'exam', 'exam.csv'], ['term']]:\n"
        "    assert not app(x, standalone_mode=False)\n"
        "assert not {'nbgrader', 'nbconvert', 'numpy', 'sqlalchemy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=course.root, check=True)
