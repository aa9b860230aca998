"""What a notebook says about its points follows its cells' metadata."""

import copy
import re
from pathlib import Path

import nbformat
import pytest

from lmcourse.classroom.grade import rubrics
from lmcourse.classroom.release.authoring import TEMPLATE
from lmcourse.grading.notebook.cells import is_marked, is_written, role
from lmcourse.grading.notebook.points import restate
from lmcourse.grading.notebook.stripping import students_version
from tests.grading.running import cell, check, notebook

SOURCES = [*sorted((Path(__file__).parents[2] / "assignments/source").glob("*/*.ipynb")), TEMPLATE]


def restated(*parts):
    """A text is a cell of prose, and a number is a test with those points."""
    cells = [
        cell(x, kind="markdown") if isinstance(x, str) else check(f"q{at}", "", x)
        for at, x in enumerate(parts)
    ]
    made = notebook(*cells)
    left = restate(made)
    return [x.source for x in made.cells if x.cell_type == "markdown"], left


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_every_statement_in_a_shipped_assignment_follows_its_points(path):
    source = nbformat.read(path, 4)
    same = copy.deepcopy(source)
    assert (restate(same), same) == ([], source)

    before = "\n".join(x.source for x in students_version(source).cells if x.cell_type != "code")
    for marked in filter(is_marked, source.cells):
        role(marked)["points"] *= 3
    blank = students_version(source)
    tripled = re.sub(
        r"(\d+)(?: points?(?=[).,:])|(?= for (?:four automatic|work that)))",
        lambda found: f"{3 * int(found[1])}{' points' * ('point' in found[0])}",
        before,
    )
    assert "\n".join(x.source for x in blank.cells if x.cell_type != "code") == tripled
    assert restate(blank) == []
    assert not re.search(r"(?i)earns? (up to )?(one|two|\d+) points?|one point is", tripled)
    for written in filter(is_written, source.cells):
        assert rubrics.most(rubrics.split(written)[0]) == role(written)["points"]


def test_parts_sections_and_the_whole():
    texts, left = restated(
        "This homework goes with lecture 1. It takes two to three hours and is worth 44 points.",
        "## 1. Lines (4 points)\n\n**(a)** (2 points) Fit it.\n\n### How this is marked",
        1,
        "**(b) (1 point)** Test it.",
        2,
        0.5,
        "## 2. Curves [3 marks]",
        6,
    )
    assert left == []
    assert texts == [
        "This homework goes with lecture 1. It takes two to three hours and is worth 9.5 points.",
        "## 1. Lines (3.5 points)\n\n**(a)** (1 point) Fit it.\n\n### How this is marked",
        "**(b) (2.5 points)** Test it.",
        "## 2. Curves [6 marks]",
    ]


@pytest.mark.parametrize(
    ("parts", "is_named"),
    [
        (["Fit a line through (3 points) and say why.", 5], False),
        (["Plot 30 points, or `f(3 points)`.\n```\n# Try (3 points)\n```", 5], False),
        (["## Fit a line through (3 points)", 5], True),
        (["Give the slope. (3 points)", 5], True),
        (["**(a)** (2 points) Fit.\n\n**(b)** (3 points) Test.", 5], False),
        (["**(a)** (2 points) Fit.\n\n**(b)** (3 points) Test.", 6], True),
        (["**(a)** (2 points) Fit.\n\n**(b)** Test.", 5], True),
        (["**(a)** Fit.\n\n**(b)** (2 points) Test.", 5], True),
        (["**(a)** (2 points) Fit.", 2, "**(b)** Test.", 3], False),
        (["**(a)** (2 points) Fit.", 1, "And now test.", 3], True),
        (["## Taking part (5 points)", "## The line", 3], True),
        (["- (1 point) Labels.\n- (1 point) Units.", 2], False),
        (["- (1 point) Labels.\n- (1 point) Units.", 4], True),
        (["Each question is worth 2 points.", 2, 2], False),
        (["Question 2 is a bonus. It is worth 3 points.", 2, 2], True),
        (["This homework is worth 10 points of your course grade.", 2], True),
    ],
)
def test_a_number_that_may_mean_something_else_is_never_rewritten(parts, is_named):
    texts, left = restated(*parts)
    assert texts == [x for x in parts if isinstance(x, str)]
    assert len(left) == is_named


def test_a_scaled_rubric_adds_up_exactly():
    items = "- (1 point) A.\n- (1 point) B.\n- (-1 point) Bad.\n- (1 point) C."
    text = f"**Rubric**, scaled to the question's points.\n\n{items}"
    rubric, _ = rubrics.split(cell(text, "why", "markdown", grade=True, solution=True, points=5))
    assert [x.points for x in rubric] == [1.67, 1.66, -1.67, 1.67]
    assert rubrics.total(rubric, [0, 1, 3], 5) == 5
