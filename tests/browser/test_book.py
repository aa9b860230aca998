"""The whole book, built once from a wheel and read in a browser. Only one lecture is run."""

import functools
import http.server
import os
import re
import subprocess
import sys
import threading
import zipfile
from html import unescape

import nbformat
import pytest
from playwright.sync_api import expect

from lmcourse.materials import NOTEBOOKS
from lmcourse.study.publish.book import RUN_ONLY
from tests.browser.axe import serious_findings

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("the book")]
expect.set_options(timeout=60_000)
REFRESHERS = sorted(NOTEBOOKS.glob("refresher-*.ipynb"))
LESSONS = [*sorted(NOTEBOOKS.glob("[0-9]*.ipynb")), *REFRESHERS]
LIVE = "00-start-here"
PHONE = {"width": 390, "height": 800}
REFERENCE = ["formula-sheet", "glossary", "library", "reference"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=NOTEBOOKS.parent, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "installed")
    command = [sys.executable, "-m", "lmcourse", "book", folder / "my site"]
    subprocess.run(
        command, cwd=folder / "installed", env=os.environ | {RUN_ONLY: f"{LIVE}.*"}, check=True
    )
    return folder / "my site"


@pytest.fixture(scope="module")
def address(site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def visit(page, address):
    """Open a page, with its font. An outside or failed request fails the test."""
    faults = []
    page.on(
        "request", lambda x: x.url.startswith((address, "data:", "about:")) or faults.append(x.url)
    )
    page.on("response", lambda x: x.status < 400 or faults.append(x.url))
    page.on("pageerror", lambda error: faults.append(error.message))

    def visit(name):
        page.goto(address + name)
        page.evaluate("document.fonts.ready")

    yield visit
    assert faults == []


def test_has_the_lessons_and_the_reference_and_no_homework(site):
    pages = {path.stem for path in site.glob("*.html")}
    assert pages == {"index", "search", *REFERENCE, *(path.stem for path in LESSONS)}
    assert not list(site.rglob("*.ipynb"))
    assert "Fit a formula to a data frame" in (site / "reference.html").read_text(encoding="utf-8")
    for path in site.glob("*.html"):
        text = path.read_text(encoding="utf-8")
        assert not re.search("BEGIN (SOLUTION|HIDDEN)", text)
        assert not re.search(r"""<(script|link|img)[^>]*=["'](https?:)?//""", text), path.name


def test_the_front_page_names_the_subject_and_lists_every_lesson(page, visit):
    visit("index.html")
    expect(page.locator("article h1")).to_contain_text("Linear regression")
    links = page.locator(".listing a").evaluate_all("xs => xs.map(x => x.href)")
    listed = [link.rpartition("/")[2].removesuffix(".html") for link in links]
    assert sorted(listed) == sorted([*REFERENCE, *(path.stem for path in LESSONS)])


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_keeps_every_figure_fold_and_formula(site, path):
    text = (site / f"{path.stem}.html").read_text(encoding="utf-8")
    cells = nbformat.read(path, 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    alts = [x.metadata["image/png"]["alt"] for x in outputs if "image/png" in x.get("data", {})]
    assert [unescape(x) for x in re.findall(r'<img alt="([^"]*)"', text)] == alts
    written = [cell.source for cell in cells]
    if path.stem != LIVE:  # a quiz that was not run has folded answers
        written += [x.get("data", {}).get("text/html", "") for x in outputs]
    assert text.count("<details>") == "".join(written).count("<details>")
    prose = re.sub(r"<(pre|script|code)\b.*?</\1>", "", text, flags=re.DOTALL)
    assert not re.search(r"[$\\]", re.sub("<.*?>", "", prose))


def test_the_heaviest_lecture_is_under_a_megabyte_with_all_its_pictures(site):
    always = ["maths.woff", "book.css", "book.js", "explorer.js", "pygments.css"]
    for path in LESSONS:
        name = f"{path.stem}.html"
        pictures = re.findall(r'<img [^>]*src="([^"]+)"', (site / name).read_text(encoding="utf-8"))
        files = [name, *pictures, *(f"_static/{x}" for x in always)]
        assert sum((site / x).stat().st_size for x in files) < 900_000  # with room for widgets


def test_a_lecture_loads_no_frame_until_a_control_is_moved(page, visit):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url.rpartition("/")[2]))
    visit(f"{LIVE}.html")
    files = {name for name in loaded if not name.endswith(".png")}
    assert files - {"maths.woff"} == {
        f"{LIVE}.html",
        *["book.css", "pygments.css", "book.js", "explorer.js"],
    }
    for _ in range(10):
        page.get_by_role("button", name="New sample").click()
    expect(page.locator(".readout")).to_contain_text("The 11 slopes shown run from 2.1 to 4.7.")
    page.get_by_label("students", exact=False).first.press("End")
    expect(page.locator(".readout")).to_contain_text("run from 2.5 to 3.5.")


@pytest.mark.parametrize("name", ["index", *(path.stem for path in LESSONS), *REFERENCE])
def test_fits_a_phone(page, visit, name):
    page.set_viewport_size(PHONE)
    visit(f"{name}.html")
    page.evaluate("document.querySelectorAll('article details').forEach(x => x.open = true)")
    assert page.locator(".math:not(:has(math))").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize(
    ("name", "width"),
    [
        *((name, 390) for name in ["index", LIVE, "07-analysis-of-variance", "search"]),
        *((name, 1440) for name in [LIVE, "library", "reference"]),
    ],
)
def test_axe_finds_nothing_serious(page, visit, name, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(f"{name}.html")
    page.evaluate("document.querySelectorAll('article details').forEach(x => x.open = true)")
    page.evaluate("document.querySelectorAll('.quiz input').forEach(x => x.click())")
    assert serious_findings(page) == []


def test_both_menus_work_on_a_phone(page, visit):
    page.set_viewport_size(PHONE)
    visit(f"{LIVE}.html")
    expect(page.get_by_role("navigation")).to_have_count(0)
    page.get_by_role("button", name="Contents").click()
    assert serious_findings(page, within="#contents") == []
    page.get_by_role("navigation").get_by_role("link", name="02 · Least squares").click()
    expect(page.locator("h1")).to_have_text("02 · Least squares")
    page.get_by_role("button", name="On this page").click()
    page.get_by_role("navigation").get_by_role("link", name="Summary").click()
    expect(page.get_by_role("heading", name="Summary")).to_be_in_viewport()
    expect(page.get_by_role("navigation")).to_have_count(0)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_quick_check_takes_an_answer(page, visit, path):
    visit(f"{path.stem}.html")
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    asked = re.findall(r"^\*\*Quick check", text, re.MULTILINE)  # the start page only names them
    assert page.locator("form.quick-check + details").count() == len(asked)


def test_a_hint_unfolds(page, visit):
    visit(f"{LIVE}.html")
    fold = page.locator("details", has=page.get_by_text("Hint 1", exact=True)).first
    expect(fold.locator("p").first).to_be_hidden()
    fold.locator("summary").click()
    expect(fold.locator("p").first).to_be_visible()


def test_search_finds_a_term(page, visit):
    visit("search.html?q=leverage")
    for name in ["10-diagnostics", "glossary", "library"]:
        expect(page.locator(f'ul.search a[href^="{name}.html"]').first).to_be_visible()
