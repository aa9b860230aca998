"""A packet opened from a file, with no server, and how our pages fit a laptop and a phone."""

import shutil

import pytest
from playwright.sync_api import expect

from lmcourse.classroom.course import Course
from lmcourse.classroom.mark.marking import Given
from lmcourse.classroom.mark.packets import marks_file, write_packets
from lmcourse.classroom.results import rendering
from lmcourse.classroom.results.feedback import write_feedback
from lmcourse.classroom.results.report import summarise, write_report
from tests.classroom.making import command, filed
from tests.classroom.marked_course import RUBRIC, in_gradebook, make_course, set_rubric, unruly

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("packets in a browser")]

STUDENTS = {"aking": "Apples", "bosei": "Beans", "cdiaz": "Carrots"}
FORMULA = "$" + " + ".join(f"x_{{{number}}}" for number in range(60)) + " = z$"
TABLE = "|" + "heading|" * 30 + "\n|" + "-|" * 30 + "\n|" + "1|" * 29 + "last|"
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, listener):
    text, code = unruly(listener[0])
    text = f"{FORMULA}\n\n{TABLE}\n\n{text}\n\n`</script><!--<script>top.ran=1</script>`"
    answers = {x: {"why": f"{word}\n\n{text}", "y_answer": code} for x, word in STUDENTS.items()}
    course = make_course(tmp_path_factory.mktemp("course"), answers)
    set_rubric(course, *RUBRIC, *(f"(0 points) Remark {x}. {'Word. ' * 15}" for x in range(5)))
    return course.root


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded, tmp_path / "Stats 101"))


@pytest.fixture
def visit(browser, course):
    """Open Ana's packet in a new tab of one browser."""
    (packet,) = write_packets(course, "quiz", ["ana"])
    context = browser.new_context(viewport=LAPTOP, offline=True)

    def new_tab():
        page = context.new_page()
        page.goto(packet.path.as_uri())
        on_screen(page)
        return page

    yield new_tab
    context.close()


def on_screen(page):
    expect(page.locator("main")).to_have_attribute("data-ready", "true", timeout=60_000)
    text = page.frame_locator(".work iframe").locator("body").text_content()
    return next(student for student, word in STUDENTS.items() if word in text)


def enter(page, keys, comment):
    page.keyboard.type(keys)
    page.keyboard.press("Tab")
    page.keyboard.type(f"{comment}\n")


def merged(page, course):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the marks").click()
    download.value.save_as(course.root / download.value.suggested_filename)
    return command(course, "mark", "quiz", "--merge", "quiz-ana-marks.json")


def test_marks_outlast_a_reload_and_come_back_in_the_file(visit, course, listener):
    page = visit()
    first, keys = on_screen(page), page.keyboard
    keys.type("abcb")
    expect(page.locator(".mark")).to_have_value("1.5")
    keys.press("Tab")
    keys.type("A bad cab.\n")
    second = on_screen(page)
    keys.type("4\n")
    expect(page.locator(".status")).to_have_text("Not saved. Give a mark from 0 to 3.")
    keys.press("Escape")
    keys.type("a2,5")
    expect(page.locator(".points")).to_have_text("/ 3 (items 2, adjusted by +0.5)")
    keys.press("Alt+1")
    keys.press("Enter")
    third = on_screen(page)

    page.reload()
    assert on_screen(page) == third
    expect(page.locator("header span")).to_have_text("2 marks are in this browser only.")
    keys.press("ArrowUp")
    assert on_screen(page) == second
    expect(page.get_by_role("checkbox", checked=True)).to_contain_text("Expands")
    keys.press("ArrowDown")
    on_screen(page)
    keys.type("1")  # not yet entered, but on the screen when the file is saved
    assert "from ana: 3 merged" in merged(page, course)
    expect(page.locator("header span")).to_be_empty()
    assert [in_gradebook(course, x, "why") for x in [first, second, third]] == [
        (1.5, "A bad cab."),
        (2.5, "A bad cab."),
        (1, None),
    ]
    assert filed(course, "quiz", first).marks["quiz/why"].note.ticks == [0, 2]

    keys.press("ArrowUp")
    on_screen(page)
    keys.type("b\n")
    on_screen(page)
    assert "ana gives 3 (“A bad cab.”), in place of ana's 2.5" in merged(page, course)
    assert page.evaluate("window.ran") is None
    assert listener[1] == []


def test_two_tabs_share_their_marks_and_a_clash_keeps_what_was_typed(visit, course):
    one, other = visit(), visit()
    student = on_screen(one)
    enter(other, "1", "First.")
    on_screen(other)
    enter(one, "a", "Second.")
    expect(one.locator(".status")).to_contain_text("It has 1, with “First.”")
    expect(one.locator("textarea")).to_have_value("Second.")
    one.keyboard.press("Escape")
    one.keyboard.press("Enter")
    on_screen(one)
    other.keyboard.type("0\n")
    on_screen(other)
    assert "2 merged" in merged(other, course)
    assert in_gradebook(course, student, "why") == (2, "Second.")


def test_a_comment_in_the_mark_box_is_not_taken_for_ticks(visit):
    page = visit()
    page.keyboard.type("Not bad\n")
    expect(page.locator(".status")).to_contain_text("Not saved")


def test_what_is_typed_in_the_menu_is_no_mark(visit):
    page = visit()
    page.locator("select").focus()
    page.keyboard.press("4")
    expect(page.locator(".points")).to_have_text("/ 2")
    on_screen(page)
    page.keyboard.press("1")
    expect(page.locator("select")).to_be_focused()
    expect(page.locator(".mark")).to_have_value("")
    page.keyboard.press("Escape")
    expect(page.locator(".mark")).to_be_focused()


def test_a_browser_that_cannot_keep_a_mark_says_so(visit):
    page = visit()
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new RangeError(); }; }")
    page.keyboard.type("1\n")
    expect(page.locator(".status")).to_contain_text("Not saved. This browser cannot keep marks")


def test_a_mark_can_be_typed_after_a_click_anywhere(visit):
    page = visit()
    word = page.frame_locator(".work iframe").get_by_text(STUDENTS[on_screen(page)])
    guide = page.frame_locator(".guide iframe").locator("body > h1").first
    item, fold = page.get_by_role("checkbox").first, page.locator(".place")
    for at, click in enumerate([word.click, word.dblclick, guide.click, item.click, fold.click]):
        click()
        page.keyboard.type(f"1.{at}")
        expect(page.locator(".mark")).to_have_value(f"1.{at}")
    word.dblclick()
    page.keyboard.press("Enter")
    expect(page.locator(".status")).to_contain_text("Saved 1.4 / 3")


def test_the_preview_agrees_with_the_feedback(visit):
    page = visit()
    for text in ["#2: $5 or $6\n<img src=x>", "**b** *i* `a<b` a**2 + b**2 (*é*) é*x*"]:
        page.locator("textarea").fill(text)
        expect(page.locator(".preview")).to_have_js_property("innerHTML", rendering.comment(text))
    page.locator("textarea").fill("So $x^2$.")
    expect(page.locator(".preview var")).to_have_text("x^2")


def test_on_a_laptop_the_items_show_and_the_keys_reach_the_model_answer(visit):
    page = visit()
    for part in [*page.get_by_role("checkbox").all(), page.locator(".keys")]:
        expect(part).to_be_in_viewport(ratio=1)
    page.keyboard.press("Shift+PageDown")
    assert page.frame_locator(".guide iframe").locator("html").evaluate("x => x.scrollTop") > 0


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_no_page_is_too_wide_and_what_is_wide_scrolls(visit, course, size):
    def check(view):
        for part, end in [("p", "x59"), ("table", "last")]:
            wide = view.locator(f".cell:has({part})", has_text=end)
            assert wide.first.evaluate("x => { x.scrollLeft = 1e6; return x.scrollLeft; }") > 100
        assert view.locator("html").evaluate("x => x.scrollWidth <= x.clientWidth")

    page = visit()
    page.set_viewport_size(size)
    check(page.frame_locator(".work iframe"))
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    (packet,) = write_packets(course, "quiz", ["ana"])
    file = marks_file(packet, lambda x: Given(2, FORMULA, [0] if x.pile.rubric else []))
    command(course, "mark", "quiz", "--merge", str(file))
    page.goto(write_feedback(course, "quiz")["aking"][0].as_uri())
    check(page)
    page.goto(write_report(course, summarise(course, "quiz")).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
