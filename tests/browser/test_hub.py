"""A homework's round trip through a real JupyterHub, as an instructor and two made-up students."""

import functools
import os
import secrets
import shutil
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course
from lmcourse.classroom.release.handout import handout
from lmcourse.classroom.release.kit import write_kit
from lmcourse.grading.notebook.cells import grade_id
from lmcourse.grading.notebook.login_cell import set_login
from tests.browser.hub import running_hub, wait_until
from tests.grading.running import answer, notebook

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (os.environ.get("CI") or os.environ.get("LMCOURSE_TEST_HUB")),
        reason="It adds and removes system users. To allow that, set LMCOURSE_TEST_HUB=1, as root.",
    ),
]
expect.set_options(timeout=60_000)
WORK = "homework/hw01/hw01.ipynb"


@pytest.fixture
def hub(tmp_path):
    assert sys.platform == "linux" and os.getuid() == 0, "The hub's test needs root, on Linux."
    create(tmp_path)
    shutil.rmtree(tmp_path / "source")
    for step in ["source", "release"]:  # a kit needs one homework, and hw01 is to come later
        (tmp_path / step / "warmup").mkdir(parents=True)
        nbformat.write(notebook(answer("x", "")), tmp_path / step / "warmup/warmup.ipynb")
    write_kit(handout(Course(tmp_path)), tmp_path / "kit.zip")
    with running_hub(tmp_path / "kit.zip", ["ann", "bob"]) as hub:
        yield hub


class Session:
    """One user's browser. Loading JupyterLab is costly, so it starts with their server's API."""

    def __init__(self, browser, hub, user):
        self.name, self.home, self.url = user.name, user.home, f"{hub.url}/user/{user.name}"
        self.page = browser.new_page(viewport={"width": 1000, "height": 700})
        self.page.set_default_timeout(240_000)
        self.page.goto(f"{hub.url}/hub/login?next=/hub/home")
        self.page.get_by_label("Username").fill(user.name)
        self.page.get_by_label("Password").fill(user.password)
        self.page.get_by_label("Password").press("Enter")
        self.page.wait_for_url("**/hub/home")
        self.get = functools.partial(self.page.request.get, timeout=240_000)
        self.get(f"{hub.url}/hub/spawn")

    def arrive(self):
        # Until the server is up, the hub answers in its place.
        wait_until(lambda: self.get(f"{self.url}/api", max_redirects=0).status == 200)
        self.get(f"{self.url}/lab")  # signs in to the server

    def api(self, method, path, data=None):
        (cookie,) = (x for x in self.page.context.cookies(f"{self.url}/") if x["name"] == "_xsrf")
        options = {"method": method, "data": data, "headers": {"X-XSRFToken": cookie["value"]}}
        reply = self.page.request.fetch(f"{self.url}/{path}", timeout=240_000, **options)
        assert reply.ok, reply.text()
        return reply.json()

    def press(self, button):
        """Send what a button of the Assignment List sends."""
        homework = {"course_id": self.name.partition("-")[0], "assignment_id": "hw01"}
        assert self.api("POST", f"assignments/{button}", homework)["success"]

    def shell(self, command):
        """Type in a new terminal on the hub. The output comes back in a file, free of prompts."""
        output = self.home / f".{secrets.token_hex(4)}"
        terminal = self.api("POST", "api/terminals", {})["name"]
        self.page.evaluate(
            """([url, line]) => {
                const socket = window.terminal = new WebSocket(url);
                socket.onopen = () => socket.send(JSON.stringify(["stdin", line]));
            }""",
            [
                f"{self.url.replace('http', 'ws', 1)}/terminals/websocket/{terminal}",
                f"{{ {command}; }} &> ~/.out; mv ~/.out {output}; exit\r",
            ],
        )
        wait_until(output.exists)
        text = output.read_text(encoding="utf-8")
        print(f"{self.name}$ {command}\n{text}")
        return text


def assignments(page, section):
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name="Assignment List").click()
    return page.locator(f"#{section}_assignments_list")


def hand_in_through_jupyterlab(student, letter):
    page = student.page
    page.goto(f"{student.url}/lab")
    page.add_style_tag(content="* { animation: none !important }")
    assignments(page, "released").get_by_role("button", name="Fetch").click()
    page.locator("#fetched_assignments_list a[href$='-hw01']").click()
    page.locator("#fetched_assignments_list [id$='-hw01'] a").click()
    cells = page.locator(".jp-Notebook .jp-CodeCell")
    page.locator("#jp-main-statusbar", has_text="| Idle").wait_for()
    work = nbformat.read(student.home / WORK, 4)
    set_login(work, student.name)
    cells.first.scroll_into_view_if_needed()
    login = cells.first.locator(".cm-content")
    login.fill(work.cells[1].source)
    login.press("Control+Enter")
    cells.first.locator(".jp-OutputArea-output", has_text=student.name).wait_for()
    cells.nth(3).scroll_into_view_if_needed()
    cells.nth(3).locator(".cm-content").fill(f'not_linear = "{letter}"')
    page.keyboard.press("Control+s")
    wait_until(lambda: f'not_linear = \\"{letter}'.encode() in (student.home / WORK).read_bytes())
    row = assignments(page, "fetched").locator(".list_item", has_text="hw01").first
    row.get_by_role("button", name="Submit").click()
    page.get_by_role("button", name="Fetch Feedback").wait_for()


def hand_in_through_the_api(student, letter):
    student.press("fetch")
    saved = student.api("GET", f"api/contents/{WORK}")
    work = nbformat.from_dict(saved["content"])
    set_login(work, student.name)
    (cell,) = (x for x in work.cells if grade_id(x) == "not_linear_answer")
    cell.source = f'not_linear = "{letter}"'
    student.api("PUT", f"api/contents/{WORK}", saved | {"content": work})
    student.press("submit")


def test_a_homework_goes_round_and_students_see_only_their_own(browser, hub):
    exchange = hub.folder / "exchange" / hub.folder.name
    prof, ann, bob = (Session(browser, hub, user) for user in hub.users)
    prof.arrive()
    prof.shell("lmcourse init course")
    course = prof.home / "course"
    (course / "course.toml").write_text(
        f'format = 1\nexchange = "{exchange}"\ntimezone = "Asia/Tokyo"\n'
        "[assignments.hw01]\ndue = 2999-01-01 00:00:00\n",
        encoding="utf-8",
    )
    assert "in their Assignment List" in prof.shell("cd course; lmcourse release hw01")

    ann.arrive()
    assert (ann.home / "02-least-squares.ipynb").is_file()
    hand_in_through_jupyterlab(ann, "a")
    bob.arrive()
    hand_in_through_the_api(bob, "c")

    # Bob also hands in under Ann's name, and with a link to the solutions.
    source, inbound = course / "source/hw01/hw01.ipynb", exchange / "inbound"
    own = "~/.local/share/jupyter/nbgrader_cache/*/*"
    bob.shell(f"cp -r {own} {inbound}/{ann.name}+hw01+9+x")
    bob.shell(f"cp -r {own} {inbound}/{bob.name}+hw01+9+x && ln -sf {source} $_/hw01.ipynb")
    collected = prof.shell("cd course; lmcourse collect hw01")
    assert "2 students: 2 new" in collected
    assert f"{ann.name}+hw01+9+x was not collected: it belongs to another account" in collected
    assert f"{bob.name}+hw01+9+x was not collected: it holds a link" in collected

    graded = prof.shell("cd course; lmcourse grade hw01")
    assert f"{ann.name}: 0 / 44" in graded and f"{bob.name}: 2 / 44" in graded
    assert "No sandbox" not in graded and "Needs attention" not in graded
    assert "2 students can fetch it" in prof.shell("cd course; lmcourse feedback hw01")
    ann.page.get_by_role("button", name="Fetch Feedback").click()
    ann.page.get_by_text("(view feedback)").click()
    ann.page.locator(".jp-DirListing-item", has_text="hw01.html").dblclick()
    shown = ann.page.frame_locator(".jp-HTMLViewer iframe").locator("body")
    expect(shown).to_contain_text("This is curved in x")  # the message for her mistake
    assert ann.name in shown.inner_text() and "HIDDEN TESTS" not in shown.inner_html()
    bob.press("fetch_feedback")
    (fetched,) = bob.home.glob("homework/hw01/feedback/*/*")
    assert fetched.read_bytes() == (course / "feedback" / bob.name / "hw01/hw01.html").read_bytes()

    installed = next(
        hub.folder.glob("instructor/lib/*/*/lmcourse/_materials/*/source/hw01/*.ipynb")
    )
    closed = [source, installed, course / "gradebook.db", ann.home / WORK]
    closed += [
        course / "submitted" / ann.name / "hw01/hw01.ipynb",
        hub.folder / "state/cookie_secret",
    ]
    unlisted = [inbound, exchange / "feedback"]
    assert all(path.exists() for path in closed + unlisted)
    tried = bob.shell(f"cat {' '.join(map(str, closed))}; ls {' '.join(map(str, unlisted))}")
    assert [x.endswith("Permission denied") for x in tried.splitlines()] == [True] * 8

    # Of all that the hub's folders let Bob find, only his own work has an answer in it.
    found = bob.shell(f"grep -rlsE --include=hw*.ipynb 'not_linear = ..[ac]' {hub.folder.parent}")
    assert found and all(x.startswith(f"{bob.home}/") for x in found.splitlines())
    probe = "from lmcourse import materials; print(materials.has_solutions())"
    assert bob.shell(f"python -c '{probe}'") == "False\n"
