"""The marking page in JupyterLab, and the pages that are handed back, on a made-up class."""

import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect

from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.mark.marking import save_mark
from lmcourse.classroom.results.feedback import write_feedback
from lmcourse.classroom.results.report import summarise, write_report
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import in_formgrader
from tests.classroom.marked_course import (
    RUBRIC,
    in_gradebook,
    make_course,
    set_rubric,
    unruly,
    words,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("marking in a browser")]
expect.set_options(timeout=60_000)

STUDENTS = {"aking": "Apples", "bosei": "Beans", "cdiaz": "Carrots"}


@pytest.fixture(scope="module")
def course(tmp_path_factory, listener):
    text, code = unruly(listener[0])
    picture = "![](attachment:my%20plot.png)"
    answers = {
        student: {"why": f"{word} $\\frac{{a}}{{b}}$ {picture}\n\n{text}", "y_answer": code}
        for student, word in STUDENTS.items()
    }
    return make_course(tmp_path_factory.mktemp("course"), answers)


def open_page(page, serve, course, *options):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(serve("mark", "quiz", *options, cwd=course.root)(""))
    page.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
            ?.connectionStatus === 'connected'"""
    )
    page.keyboard.press("Shift+Enter")
    return page.locator(".lmcourse-marking")


def test_the_marker_is_shown_files_and_settles_an_override(page, serve, tmp_path):
    course = make_course(tmp_path, {"aking": {"x_answer": "x = 41"}})
    folder = course.folder("submitted", "quiz", "aking")
    figure = Figure()
    figure.text(0.1, 0.8, "A made-up proof", size=30)
    for name in ["aking_proof.pdf", "photo.png"]:
        figure.savefig(folder / name)
    in_formgrader(course, "quiz", "aking", "x", 1)
    grade(course, "quiz", sandbox=False, jobs=1)

    desk = open_page(page, serve, course)
    expect(desk).to_have_attribute("data-ready", "true")
    expect(desk.get_by_role("tab")).to_have_text(["Notebook", "file-1.pdf", "file-2.png"])
    expect(desk.locator(".work iframe[src^='blob:']")).to_be_visible()
    desk.get_by_role("tab", name="file-2.png").click()
    expect(desk.frame_locator(".work iframe").locator("img")).to_be_visible()
    for done, typed in enumerate(["3", "1", "2", "Backspace"]):  # the last drops the override
        expect(desk.locator(".left")).to_have_text(f"{4 - done} left in all")
        expect(desk).to_have_attribute("data-ready", "true")
        page.keyboard.press(typed)
        page.keyboard.press("Enter")
    expect(desk.locator(".news")).to_have_text("Next: run lmcourse feedback quiz.")
    assert standings(course, "quiz")[0].score == 6


def test_a_regrade_with_items_a_clash_an_override_and_extra_credit(page, serve, tmp_path):
    course = make_course(tmp_path, {"aking": {"x_answer": "x = 41", "why": "So."}})
    set_rubric(course, *RUBRIC)
    save_mark(course, "quiz", "aking", "task", 2)
    desk, keys = open_page(page, serve, course, "--student", "aking"), page.keyboard
    expect(desk).to_have_attribute("data-ready", "true")
    for part in ["select", ".items button:last-child", ".save", ".keys"]:
        expect(desk.locator(part)).to_be_in_viewport(ratio=1)

    keys.type("ab")
    keys.press("Tab")
    keys.type("#2 costs $5 or $6, not $x^2$")
    expect(desk.locator(".preview msup")).to_be_visible()
    expect(desk.locator(".preview")).to_contain_text("#2 costs $5 or $6, not")
    save_mark(course, "quiz", "aking", "why", 1, "From another tab.")
    keys.press("Enter")
    expect(desk.locator(".status")).to_contain_text("It has 1, with “From another tab.”")
    expect(desk.locator("textarea")).to_have_value("#2 costs $5 or $6, not $x^2$")
    keys.press("Escape")
    desk.get_by_label("Reason").fill("Both steps are there.")
    keys.press("Enter")
    expect(desk.locator(".news")).to_contain_text("5 out of 10")

    expect(desk).to_have_attribute("data-ready", "true")
    desk.locator("select").select_option("quiz/x")
    expect(desk.locator(".place")).to_have_text("marked by its test")
    expect(desk).to_have_attribute("data-ready", "true")
    keys.type("1\n")
    expect(desk.locator(".status")).to_contain_text("Give the reason")
    keys.press("Escape")
    desk.locator(".mark").press("Tab")
    expect(desk.get_by_label("Reason")).to_be_focused()
    desk.get_by_label("Reason").fill("Off by one.")
    desk.get_by_label("Extra credit").fill("0.5")
    desk.locator("[name=extra_reason]").fill("A neat plot.")
    keys.press("Enter")
    expect(desk.locator(".news")).to_contain_text("6.5 out of 10")
    expect(desk).to_have_attribute("data-ready", "true")
    desk.get_by_role("tab", name="All their work and marks").click()
    whole = desk.frame_locator(".work iframe")
    whole.get_by_role("link", name="4. A task").click()
    expect(whole.get_by_text("Draw.")).to_be_in_viewport()
    told = words(write_feedback(course, "quiz")["aking"][0])
    assert all(x in told for x in ["Off by one.", "A neat plot.", "Both steps", "✓ 2/2 Expands"])


def test_marking_by_keyboard(page, serve, course, listener):
    desk, keys = open_page(page, serve, course), page.keyboard
    work, status = desk.frame_locator(".work iframe"), desk.locator(".status")

    def on_screen():
        expect(desk).to_have_attribute("data-ready", "true")
        text = work.locator("body").inner_text()
        assert not [student for student in STUDENTS if student in text + page.content()]
        return next(student for student, word in STUDENTS.items() if word in text)

    def marks():
        return {student: in_gradebook(course, student, "why")[0] for student in STUDENTS}

    first = on_screen()
    expect(desk.locator(".left")).to_have_text("6 left in all")
    expect(desk.frame_locator(".guide iframe").locator("body")).to_contain_text("model answer is")
    expect(work.locator("mfrac")).to_be_visible()
    assert work.locator("img").first.evaluate("picture => picture.naturalWidth") == 1

    keys.type("4\n")
    expect(status).to_contain_text("Not saved. Give a mark from 0 to 3")
    assert set(marks().values()) == {None}
    keys.press("Escape")
    comment = "<img src=x onerror='top.ran=1'> Say why."
    keys.type("2.5")
    keys.press("Tab")
    keys.type(f"{comment}\n")
    expect(status).to_contain_text("✓ Saved 2.5 / 3")
    assert in_gradebook(course, first, "why") == (2.5, comment)

    # The save is held up while the typist runs ahead, and is still typing after it.
    second = on_screen()
    keys.press("Alt+1")
    with open_gradebook(course, writing=True):
        keys.type("1\n\n2")
    expect(desk.locator(".left")).to_have_text("4 left in all")
    keys.type(".5\n3\n", delay=150)
    expect(desk.locator(".halt")).to_be_visible()
    keys.press("Escape")
    third = on_screen()
    assert marks() == {first: 2.5, second: 1, third: None}
    assert in_gradebook(course, second, "why")[1] == comment

    keys.press("ArrowUp")
    assert on_screen() == second
    expect(desk.locator(".mark")).to_have_value("1")
    keys.type("0\n")
    assert on_screen() == third
    keys.type("3\n")
    expect(desk.locator(".points")).to_have_text("/ 2")  # on to the task
    assert marks() == {first: 2.5, second: 0, third: 3}
    assert page.evaluate("window.ran") is None
    assert listener[1] == []


@pytest.mark.parametrize("has_policy", [True, False])
def test_feedback_and_report_run_nothing_and_fetch_nothing(page, course, listener, has_policy):
    """The sanitiser and the Content-Security-Policy are two guards: the first holds alone."""
    save_mark(course, "quiz", "aking", "task", 1, unruly(listener[0])[0])
    report = write_report(course, summarise(course, "quiz"))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for path in [report, *write_feedback(course, "quiz")["aking"]]:
        text = path.read_text(encoding="utf-8")
        if has_policy:  # so that only the policy can stop these
            extra = f'<script>top.ran=1</script><img src="{listener[0]}/policy">'
            text = text.replace("<body>", f"<body>{extra}")
        else:
            text = text.replace("Content-Security-Policy", "")
        path.write_text(text, encoding="utf-8")
        page.goto(path.as_uri(), wait_until="networkidle")
        assert page.evaluate("window.ran") is None
        assert [x for x in requests if not x.endswith("/policy")] == [path.as_uri()]
        requests.clear()
    assert listener[1] == []
    above, below = (page.locator("mfrac mi").nth(i).bounding_box() for i in range(2))
    assert above["y"] < below["y"]
