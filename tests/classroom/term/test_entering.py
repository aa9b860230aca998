"""`lmcourse enter`. The files are made up."""

import shutil

import pytest

from lmcourse.classroom.results.standings import standings
from tests.classroom.making import command, write
from tests.classroom.term.made_up_term import settle, table, words

BY_TOTAL = "assignments.midterm.entered_points = 50"
BY_QUESTION = "assignments.midterm.entered_points = { q1 = 20, q2 = 30 }"
CANVAS = f"""\
Student,ID,SIS Login ID,Section,Midterm (91),Midterm corrections (92),Final Score
,,,,Manual Posting,,
    Points Possible,,,,50.00,5.00,(read only)
"Lee, Ann",11,ann,A,42.50,1.00,75.00
"Núñez, Cy",13,cy,A,0.00,,
"New, Ed",15,ed,A,,,
"Student, Test",19,{"a1" * 20},A,50.00,,
"""


def enter(course, text, *options, status=0):
    write(course.root / "marks.csv", text)
    return command(course, "enter", "midterm", "marks.csv", *options, status=status)


def scores(course, name="midterm"):
    return {x.student: x.score for x in standings(course, name) if x.score is not None}


@pytest.mark.parametrize(
    ("points", "text"),
    [
        (BY_TOTAL, CANVAS),
        (
            BY_TOTAL,
            "Identifier,Email address,Grade,Maximum grade\n"
            "Participant 7,ann@example.edu,42.5,50.00\nParticipant 8,cy@example.edu,0,50.00\n",
        ),
        (BY_TOTAL, "login,mark\nann,42.5\nCY,0\ndi,\n"),
        (
            BY_TOTAL,
            "\ufeffOur marks\n\nName;ID;Midterm\n"
            "Ann Lee;501;42,5\nCy Núñez;503;0\nAverage;;21,25\n",
        ),
        (
            BY_TOTAL,
            "Username\tAvailability\tMidterm [Total Pts: 50 Score] |66\n"
            "ann\tYes\t42.5\ncy\tYes\t0\n",
        ),
        (
            BY_TOTAL,
            "OrgDefinedId,Midterm Points Grade <Numeric MaxPoints:50>\n#00501,42.5\n#00503,0\n",
        ),
        (
            BY_TOTAL,
            "Email address,Quiz: Midterm (Real)\n"
            "ann@example.edu,42.50\ncy@example.edu,0\ndi@example.edu,-\n",
        ),
        (BY_QUESTION, "login,Question 2,Q1 (20),total\nann,30,12.5,42.5\ncy,0,0,0\ndi,,,0\n"),
        (
            BY_QUESTION,
            "Email,Total Score,Max Points,1: Lines (20.0 pts),2: Tests (30.0 pts)\n"
            "ann@example.edu,42.5,50.0,20,22.5\ncy@example.edu,0,50.0,0,0\n",
        ),
        (
            BY_QUESTION,
            "Last name,Email address,Grade/10.00,Q. 1 /20.00,Q. 2 /30.00\n"
            "Lee,ann@example.edu,8.5,20,22.5\nNúñez,cy@example.edu,0,0,0\n"
            "Overall average,,4.25,10,11.25\n",
        ),
    ],
)
def test_marks_are_read_from_a_spreadsheet_or_an_lms(course, points, text):
    settle(course, points)
    assert "No mark for: bob, di." in enter(course, text)
    assert scores(course) == {"ann": 42.5, "cy": 0}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("bob,,21,30,", "q1 is '21'. Give a number from 0 to 20."),
        ("bob,,-1,30,", "q1 is '-1'."),
        ("bob,,7/20,30,", "q1 is '7/20'."),
        ("bob,,nan,30,", "q1 is 'nan'."),
        ("bob,,,30,", "q1 has no mark. Write 0"),
        ("bob,,,,30", "q1 has no mark. Write 0"),
        ("bob,,10,30,41", "Its marks add up to 40, but its total is 41."),
        ("bobb,,1,1,", "'bobb' is not on the roster. Did you mean 'bob'?"),
        (",,1,1,", "It has a mark, but no student's id."),
        ("bob,cy@example.edu,1,1,", "Its ids belong to bob and cy."),
        (",ann@example.edu,2,2,", "ann is in row 2 too."),
        ("bob,,EX,EX,", "To excuse bob, list them in `excused`"),
    ],
)
def test_a_bad_row_is_refused_with_its_number_and_nothing_is_entered(course, row, message):
    settle(course, BY_QUESTION)
    printed = enter(course, f"login,email,q1,q2,total\nann,,1,1,2\n{row}\ndi,,1,99,\n", status=1)
    assert f"Row 3: {message}" in printed
    assert "Row 4: q2 is '99'" in printed
    assert not scores(course)


@pytest.mark.parametrize(
    ("points", "text", "message"),
    [
        ("", CANVAS, "[assignments.midterm] entered_points = 60"),
        (BY_TOTAL.replace("50", "100"), CANVAS, "out of 50.00, but it is out of 100"),
        (BY_TOTAL, "login,Total Score,Max Points\nann,5,10\n", "out of 10, but it is out of 50"),
        (BY_TOTAL, "login,q1,q2\nann,1,2\n", "Its columns are: q1; q2. Name one with --column"),
        (BY_TOTAL, "login,section\nann,1\n", "Name one with --column"),
        (BY_TOTAL, "login,mark\nann,\n", "has no mark for midterm"),
        (BY_TOTAL.replace("50", "2000"), 'login,mark\nann,"1,500"\n', "could be 1.5 or 1500"),
        (BY_QUESTION, "login,q1,q3\nann,1,2\n", "no one column for q2"),
        (BY_QUESTION, "login,q1 (10),q2\nann,1,2\n", "q1 out of 10, but it is out of 20"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(course, points, text, message):
    settle(course, points)
    assert message in enter(course, text, status=1)


def test_entering_again_lists_each_change_and_removes_nothing_unasked(course):
    settle(course, BY_TOTAL, 'assignments.midterm.excused = ["cy", "di"]')
    printed = enter(course, "login,a,b\nann,1,40\nbob,2,30\ncy,,EX\ndi,,5\n", "--column", "b")
    assert "Excused, so their mark does not count: di." in printed
    printed = enter(course, "login,name,mark\nann,Di Day,41\n")
    assert "Changed: ann (40 becomes 41). No mark in this file, so theirs is kept: bob" in printed
    assert "Row 2 names Di Day, and its id is Ann Lee's." in printed
    assert scores(course) == {"ann": 41, "bob": 30}
    backup = max(course.root.glob("backups/*.db"))
    assert "Removed: bob (had 30)" in enter(course, "login,mark\nann,41\n", "--replace")
    assert scores(course) == {"ann": 41}
    shutil.copy(backup, course.root / "gradebook.db")
    assert scores(course) == {"ann": 41, "bob": 30}


def test_marks_are_held_when_the_points_change(course):
    settle(course, BY_TOTAL)
    assert "midterm: no marks entered" in command(course, "status")
    enter(course, CANVAS)
    assert "midterm: 2 final, 2 missing" in command(course, "status")
    settle(course, BY_TOTAL.replace("50", "60"))
    assert "ann, cy: changed. The points have changed." in command(course, "status", "midterm")
    assert table(course, "term")["ann"]["status"] == "not final"


def test_report_and_export_work_on_marks_by_question(course):
    settle(course, BY_QUESTION, "late = { percent_per_day = 10, last_day = 0 }")
    enter(course, "login,q1,q2\nann,20,15\nbob,18,3\n")
    assert "Hardest: “q2” (30% earned)." in command(course, "report", "midterm")
    assert "9.0 / 30" in words(course.root / "midterm-report.html")
    assert table(course, "export", "midterm")["bob"]["score"] == "21"
    assert "given elsewhere" in command(course, "feedback", "midterm", status=1)


def test_homework_from_gradescope_is_entered_only_if_none_was_collected(course):
    settle(course, "assignments.hw01.entered_points = 10", dated=False)
    assert "its work is in submitted/" in command(course, "status", status=1)
    shutil.rmtree(course.root / "submitted")
    write(course.root / "marks.csv", "Email,Total Score\nann@example.edu,7\n")
    command(course, "enter", "hw01", "marks.csv")
    assert scores(course, "hw01") == {"ann": 7}


def test_a_question_that_the_settings_lack_is_not_left_out_in_silence(course):
    settle(course, BY_QUESTION)
    told = enter(course, "login,q1,q2,Q3 (10)\nann,20,30,10\n", status=1)
    assert "has marks for Q3, which `entered_points`" in told


def test_a_mark_that_was_changed_in_the_lms_is_to_be_entered_again(course):
    settle(course, BY_TOTAL)
    enter(course, "login,mark\nann,40\n")
    write(course.root / "lms.csv", CANVAS)
    export = ["export", "midterm", "--into", "lms.csv", "--out", "out.csv"]
    command(course, *export)
    assert "the same mark in `lmcourse enter midterm FILE.csv`" in command(course, *export)
