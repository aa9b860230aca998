"""A widget, a quiz and a drill with ipywidgets 7, in the classic Notebook that Colab has."""

import os
import re
import secrets
import socket
import subprocess
import time
import urllib.request

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from tests.browser import lab
from tests.colab.runtime import PYTHON

expect.set_options(timeout=60_000)


@pytest.fixture
def address(runtime):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex()
    settings = os.environ | runtime.environment() | {"HOME": str(runtime.folder)}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command = [PYTHON, "-m", "nbclassic", *options, f"--IdentityProvider.token={token}"]
    server = subprocess.Popen(command, cwd=runtime.folder / "content", env=settings)
    try:
        while server.poll() is None:
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/api/status?token={token}").close()
                break
            except OSError:
                time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/notebooks/live.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(60)


def test_a_widget_a_quiz_and_a_drill_are_drawn_and_used(page, kit, runtime, address):
    notebook = kit.read("00-*")
    set_up = [cell for cell in notebook.cells if cell.cell_type == "code"][:2]
    shown = [
        "first_look.new_samples()",
        "from lmcourse.explore.least_squares import move_a_line\nmove_a_line([1, 2, 3], [2, 5, 4])",
        "practice.quiz()",
        "from lmcourse.exercises.drills.widget import Drill\nDrill()",
    ]
    notebook.cells = [*set_up, *map(new_code_cell, shown)]
    nbformat.write(notebook, runtime.folder / "content/live.ipynb")
    page.goto(address)
    page.wait_for_function("window.Jupyter?.notebook?.kernel?.info_reply?.status === 'ok'")
    page.wait_for_function("Jupyter.WidgetManager?._managers.length")
    page.evaluate("Jupyter.notebook.execute_all_cells()")
    samples, line, quiz, drill = (page.locator(".lmcourse-live").nth(i) for i in range(4))
    expect(drill.get_by_label("Kind")).to_be_visible()

    def changes(widget, act):
        picture, readout = widget.locator("img"), widget.get_by_role("status")
        before, words = picture.get_attribute("src"), readout.text_content()
        act()
        expect(readout).not_to_have_text(words)
        expect(picture).not_to_have_attribute("src", before)
        page.wait_for_function("(x) => x.naturalWidth > 300", arg=picture.element_handle())

    changes(samples, samples.get_by_role("button", name="New sample").click)
    changes(samples, lambda: samples.locator(".ui-slider-handle").first.press("ArrowRight"))
    changes(line, lambda: lab.drag(page, line.locator("img"), (0.3, 0.5), (0.3, 0.3)))

    quiz.get_by_role("radio").first.check()
    expect(quiz.locator(".widget-html").nth(1)).to_contain_text(re.compile("✓|✗"))

    drill.get_by_label("Kind").select_option("sigma_from_sse")
    expect(drill.locator(".question")).to_contain_text("Estimating σ from SSE")
    n, _, sse = map(float, drill.locator(".question mn").all_text_contents())
    drill.get_by_label("Estimate of σ (2 decimals)").fill(f"{(sse / (n - 2)) ** 0.5:.2f}")
    page.keyboard.press("Enter")
    expect(drill.get_by_text("✓ Right.")).to_have_count(1)
    page.set_viewport_size({"width": 1100, "height": 2900})
    page.screenshot(path=runtime.folder / "widgets.png")
