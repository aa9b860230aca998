"""axe-core on the pages of a made-up class. tests/browser/test_book.py runs it on the book."""

import pytest
from playwright.sync_api import expect

from lmcourse.classroom.mark.marking import save_mark
from lmcourse.classroom.mark.packets import write_packets
from tests.browser.axe import serious_findings
from tests.browser.test_marking import open_page
from tests.browser.test_packets import FORMULA, LAPTOP, PHONE, TABLE
from tests.classroom.making import command, write
from tests.classroom.marked_course import DOT, RUBRIC, make_course, set_rubric

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("axe-core")]

ESSAY = (
    "Two things are unknown when we predict one case: the height of the line, and how far that "
    "case will fall from it. More rows settle the first and do nothing for the second."
)
WIDE = f"{FORMULA}\n\n${FORMULA}$\n\n{TABLE}\n\n![](attachment:my%20plot.png)"
CODE = f"""import pandas as pd
display(pd.DataFrame([range(10**9, 10**9 + 19)]))
display({{"image/png": "{DOT}"}}, raw=True)
y = 1 / 0"""
PAGES = [
    "feedback/aking/quiz/quiz.html",
    "quiz-report.html",
    "quiz-similar.html",
    "term-report.html",
    "statements/aking.html",
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    work = {"why": f"{ESSAY}\n\n{WIDE}", "y_answer": CODE}
    students = {"aking": work, "bosei": work, "cdiaz": {"why": "So."}}
    course = make_course(tmp_path_factory.mktemp("course"), students)
    set_rubric(course, *RUBRIC, f"(0 points) {FORMULA}")
    for student in ["aking", "cdiaz"]:
        for question in ["why", "style", "task"]:
            save_mark(course, "quiz", student, question, 1, f"See {FORMULA}.")
    write(course.root / "class.csv", "id\naking\nbosei\ncdiaz\n")
    command(course, "roster", "class.csv")
    for step in [["feedback", "quiz"], ["report", "quiz"], ["similar", "quiz"], ["term"]]:
        command(course, *step)
    return course


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_that_is_written(page, course, name, size):
    page.set_viewport_size(size)
    page.goto((course.root / name).as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
    assert serious_findings(page) == []


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_packet_and_its_panes(page, course, size):
    (packet,) = write_packets(course, "quiz", [f"marker{size['width']}"])
    page.set_viewport_size(size)
    page.goto(packet.path.as_uri())
    expect(page.locator("main")).to_have_attribute("data-ready", "true", timeout=60_000)
    page.keyboard.type("a")
    page.locator("textarea").fill("So $x^2$.\n" * 9)
    assert serious_findings(page) == []
    panes = page.locator("iframe").evaluate_all("panes => panes.map(pane => pane.srcdoc)")
    assert len(panes) == 2
    for pane in panes:  # no script may run inside them, so each is opened alone
        page.goto("about:blank")
        page.set_content(pane)
        assert serious_findings(page) == []


def test_the_marking_page_in_jupyterlab(page, serve, course):
    desk = open_page(page, serve, course, "--student", "bosei")
    expect(desk).to_have_attribute("data-ready", "true", timeout=120_000)
    page.locator(".lmcourse-marking textarea").fill("So $x^2$.")
    expect(desk.locator(".preview msup")).to_be_visible(timeout=60_000)
    assert serious_findings(page, within=".lmcourse-marking") == []
