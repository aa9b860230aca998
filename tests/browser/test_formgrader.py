"""Formgrader on a course that lmcourse has graded."""

import base64

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_raw_cell
from nbgrader.converters import GenerateAssignment
from playwright.sync_api import expect

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.upgrade import _GUARDS
from tests.classroom.making import filed, write
from tests.classroom.marked_course import DOT, unruly
from tests.grading.running import answer, cell, key, needs_sandbox, notebook

pytestmark = needs_sandbox

SOURCE = notebook(
    cell("import matplotlib.pyplot as plt\nplt.plot([1, 2]);", "figure", locked=True),
    answer("f", ""),
    key("f"),
    answer("g", ""),
    key("g"),
    cell("Say what doubling does to a variance.", kind="markdown"),
    cell("", "why", "markdown", grade=True, solution=True, points=3),
)
ANSWERS = {"f_answer": "f = lambda x: 2 * x", "g_answer": "g = lambda x: x * x"}


@pytest.mark.slow
def test_formgrader_shows_the_results_saves_a_mark_and_grades_a_damaged_notebook(
    page, serve, tmp_path, listener
):
    def save(content, step, student=".", name="quiz.ipynb"):
        course.folder(step, "quiz", student).mkdir(parents=True)
        nbformat.write(content, course.folder(step, "quiz", student) / name)

    create(tmp_path)
    course = Course(tmp_path)
    save(SOURCE, "source")
    course.convert(GenerateAssignment, assignment_id="quiz")
    # As in a course that is older than the guards: only the installed file names them.
    settings = (tmp_path / "nbgrader_config.py").read_text(encoding="utf-8")
    write(tmp_path / "nbgrader_config.py", settings.replace(_GUARDS, ""))
    text, code = unruly(listener[0])
    why = {"why": f"Fourfold, as $2^2 = 4$. ![](photo.png)\n\n{text}"}
    work = fill_in(course.notebooks("release", "quiz")["quiz.ipynb"], ANSWERS | why)
    work.cells += [new_code_cell(code), new_raw_cell(text)]
    save(work, "submitted", "first")
    write(course.folder("submitted", "quiz", "first") / "photo.png", base64.b64decode(DOT))
    grade(course, "quiz")
    with course.stock_gradebook() as gradebook:
        submission = gradebook.find_submission_notebook("quiz", "quiz", "first").id
    url = serve("--allow-root", cwd=tmp_path, module="jupyterlab")
    page.goto(url("api/status"))  # signs in: formgrader's own pages set too narrow a cookie

    page.goto(url(f"formgrader/submissions/{submission}/"))
    page.locator("input#f[placeholder='2']").wait_for()
    page.locator("input#g[placeholder='0']").wait_for()
    expect(page.get_by_text("Not yet. Squared.")).to_be_visible()
    expect(page.locator(".output img[src^='data:image/png']").first).to_be_visible()
    expect(page.locator(f"img[src$='{DOT}']")).to_have_count(1)
    expect(page.locator("msup")).to_be_visible()
    assert page.locator("#notebook :is(script, iframe, a[href], [onerror], [onload])").count() == 0
    assert (page.evaluate("window.ran"), listener[1]) == (None, [])
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator("input#why").fill("1.5")
        page.locator("input#why").blur()

    assert filed(course, "quiz", "first").marks["quiz/why"].value == 1.5
    again = fill_in(work, {"why": "I withdraw it."})  # while the page is still open
    nbformat.write(again, course.folder("submitted", "quiz", "first") / "quiz.ipynb")
    grade(course, "quiz")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator("input#why").fill("2.5")
        page.locator("input#why").blur()
    assert filed(course, "quiz", "first").marks["quiz/why"].hold == "changed since it was marked"

    damaged = fill_in(work, {})
    del damaged.cells[2]
    save(damaged, "submitted", "second", "quiz (1).ipynb")
    page.goto(url("formgrader/manage_submissions/quiz"))
    page.locator("tr", has_text="second").locator("td.autograde a").click()
    page.get_by_text("Successfully autograded").wait_for()
    with course.stock_gradebook() as gradebook:
        assert gradebook.find_submission("quiz", "first").score == 4.5
        assert gradebook.find_submission("quiz", "second").score == 2
    assert filed(course, "quiz", "second").grading.repairs
