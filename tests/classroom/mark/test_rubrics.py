"""Rubric items: how they are written, ticked and shown, and what an edit to them does."""

import pytest

from lmcourse.classroom.grade import rubrics
from lmcourse.classroom.mark.desk import Desk
from lmcourse.classroom.mark.marking import Marking
from lmcourse.classroom.results.feedback import write_feedback
from lmcourse.classroom.results.report import summarise, write_report
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import command, in_formgrader
from tests.classroom.marked_course import RUBRIC, card_with, enter, in_gradebook, set_rubric, words
from tests.grading.running import cell, needs_sandbox

pytestmark = pytest.mark.xdist_group("warm")

SQUARE, CROSS, ZERO = RUBRIC


def split(text, kind="markdown"):
    return rubrics.split(cell(text, "why", kind, grade=True, solution=True, points=3))


def marks(course):
    return [x.marks["quiz/why"] for x in standings(course, "quiz")]


def follow(course, *options):
    """`--pack` takes in a changed rubric as `mark` does, and opens no JupyterLab."""
    return command(course, "mark", "quiz", *(options or ["--pack", "ana"]))


@pytest.fixture
def desk(course):
    """All the items; the first, with half a point more; and a plain mark."""
    desk = Desk(Marking(course, "quiz"))
    enter(desk, card_with(desk, "First."), "2.5", ticks=[0, 1, 2])
    enter(desk, card_with(desk, "Second."), "2.5", ticks=[0])
    enter(desk, card_with(desk, "Third."), "1.5")
    return desk


def test_items_are_read_from_markdown_and_from_comments():
    text = (
        "- (9 points) Part of the answer.\n\n**Rubric.** Hint.\n\n- (1 point) One\n  more line.\n"
    )
    items, rest = split(text + "* (−.5 marks): Two.\n\nAfterword.\n### END SOLUTION")
    assert items == (("One more line.", 1), ("Two.", -0.5))
    assert "One" not in rest
    assert all(x in rest for x in ["Part of the answer", "Hint", "Afterword"])
    assert (
        split(f"Answer.\n**Rubric, {rubrics.SCALED}.**\n- (1 point) One.")[1].strip() == "Answer."
    )
    code = "x = 1\n# Rubric.\n# - (2 points) One\n#   more line.\n# - (0 points) Two.\n# Afterword."
    assert split(f"{code}\n### END SOLUTION", "code")[0] == (("One more line.", 2), ("Two.", 0))
    scheme = "Draw.\n=== BEGIN MARK SCHEME ===\nRubric\n- (1 point) A.\n=== END MARK SCHEME ==="
    assert rubrics.split(cell(scheme, "t", "markdown", task=True))[0] == (("A.", 1),)


@pytest.mark.parametrize(
    "text",
    [
        "**Rubric.** One point each:\n\n- A.\n- B.",
        "**Rubric.**\n- (1 point) A.\n- B.",
        "**Rubric.**\n- (1 point) A.\n- (2 points) A.",
        "**Rubric.**\n- (1 point) A.\n  - in part",
        "- (1 point) A.",
    ],
)
def test_any_other_rubric_is_text(text):
    assert split(text) == ((), text)


def test_feedback_shows_the_items_met_and_missed_and_no_hint(course, desk):
    first, second, third = (words(x) for (x,) in write_feedback(course, "quiz").values())
    assert "✓ 1/1 Shows that the cross term vanishes. −0.5 Divides by zero." in first
    assert "✗ 0/1 Shows that the cross term vanishes. The marker adjusted the sum" in second
    assert "Divides" not in second
    assert "cross term" not in third
    assert "secret" not in first + second + third


def test_a_new_value_holds_and_then_changes_every_mark_that_used_it(course, desk):
    set_rubric(course, ZERO, CROSS, SQUARE.replace("2 points", "1 point"))
    assert marks(course) == [None, None, 1.5]
    assert "The rubric has changed: why" in command(course, "status")
    told = follow(course)
    assert "Worth 1, not 2: Expands" in told
    assert "2 marks, of which 2 changed" in told
    assert marks(course) == [1.5, 1.5, 1.5]
    assert in_gradebook(course, "aking", "why")[0] == 1.5
    for value, expected in [("9", [3, 3, 1.5]), ("2", [2.5, 2.5, 1.5])]:  # over the top, and back
        set_rubric(course, SQUARE.replace("(2", f"({value}"), CROSS, ZERO)
        follow(course)
        assert marks(course) == expected


def test_an_open_page_follows_an_edit_and_refuses_ticks_of_the_old_rubric(course, desk):
    card = card_with(desk, "Third.")
    set_rubric(course, CROSS, SQUARE.replace("2 points", "1 point"), ZERO)
    assert "changed while it was open" in enter(desk, card, "2", ticks=[0])
    assert "2 marks, of which 2 changed" in desk.reply({})["news"]
    assert marks(course) == [1.5, 1.5, 1.5]
    assert "add up to only 2 of" in card_with(desk, "Third.")["work"]


@pytest.mark.parametrize(
    ("items", "told", "ticks"),
    [
        ([CROSS, ZERO, SQUARE.replace("the square", "all of the square")], "Reworded", [2]),
        (["(2 points) Multiplies out.", CROSS, ZERO], "is now “Multiplies out.”", [0]),
        (["(-1 point) Is rude.", *RUBRIC], "Added: Is rude.", [1]),
    ],
)
def test_new_wording_holds_marks_and_keeps_ticks_until_it_is_accepted(
    course, desk, items, told, ticks
):
    set_rubric(course, *items)
    assert told in follow(course)
    assert marks(course) == [None, None, 1.5]
    card = card_with(desk, "Second.")
    assert (card["state"], card["mark"], card["ticks"]) == ("the rubric has changed", "2.5", ticks)
    enter(desk, card, card["mark"])
    assert marks(course) == [None, 2.5, 1.5]
    assert "1 mark, of which 0 changed" in follow(course, "--accept-rubric")
    assert marks(course) == [2.5, 2.5, 1.5]


@pytest.mark.parametrize(
    ("items", "second"), [([SQUARE, ZERO], 2.5), ([SQUARE, "No value."], None)]
)
def test_a_mark_whose_item_is_gone_is_held_even_if_the_rubric_is_accepted(
    course, desk, items, second
):
    set_rubric(course, *items)
    assert "as an item is gone" in follow(course, "--accept-rubric")
    assert marks(course) == [None, second, 1.5]
    assert "Under the earlier rubric this had 2.5" in card_with(desk, "First.")["work"]


@needs_sandbox
def test_following_a_rubric_does_not_renew_the_mark_of_a_changed_answer(course, desk, resubmit):
    resubmit("aking", why="Withdrawn.")
    set_rubric(course, SQUARE.replace("2 points", "1 point"), CROSS, ZERO)
    follow(course, "--accept-rubric")
    assert marks(course) == [None, 1.5, 1.5]
    resubmit("aking")
    assert marks(course) == [None, 1.5, 1.5]
    follow(course)
    assert marks(course) == [1.5, 1.5, 1.5]


def test_a_mark_from_formgrader_replaces_the_ticks(course, desk):
    in_formgrader(course, "quiz", "aking", "why", 1)
    set_rubric(course, SQUARE.replace("2 points", "1.5 points"), CROSS, ZERO)
    follow(course)
    assert marks(course) == [1, 2, 1.5]
    assert "cross term" not in words(write_feedback(course, "quiz")["aking"][0])


def test_the_report_counts_items_among_the_answers_that_used_the_rubric(course, desk):
    enter(desk, card_with(desk, "Third."), "0")
    report = summarise(course, "quiz")
    assert [(x.item.points, x.ticked, x.answers) for x in report.items] == [
        (2, 2, 3),
        (1, 1, 3),
        (-0.5, 1, 3),
    ]
    assert "item missed (2 of 3), in “2. A slope (b)”: Shows" in words(write_report(course, report))
