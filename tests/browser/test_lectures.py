import re

import pytest
from playwright.sync_api import expect

from lmcourse.exercises import Practice
from tests.browser.lab import drag

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("lectures in a browser")]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def url(browser, serve, tmp_path_factory):
    return serve("start", tmp_path_factory.mktemp("workspace"))


def run_lecture(page, url, name):
    page.goto(url(f"lab/tree/{name}.ipynb?reset"))
    page.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
            ?.connectionStatus === 'connected'"""
    )
    page.evaluate(
        """async () => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.notebookConfig = {...notebook.notebookConfig, windowingMode: 'none'};
            await jupyterapp.commands.execute('notebook:run-all-cells');
        }"""
    )


def widget(page, alt):
    """The picture whose alt text holds these words, and the output that it is in."""
    picture = page.locator(f'img.lmcourse-picture[alt*="{alt}"]')
    output = page.locator(".jp-OutputArea-output", has=picture)
    output.scroll_into_view_if_needed()
    return picture, output


def test_least_squares_is_live(page, url):
    run_lecture(page, url, "02-least-squares")

    picture, output = widget(page, "a square on each residual")
    before = picture.screenshot()
    output.get_by_role("slider").nth(1).press("ArrowRight")
    expect(output.get_by_role("status")).to_contain_text("slope 0.11")
    assert picture.screenshot() != before

    question = Practice(2).quiz().items[0]
    page.get_by_role("radio", name=question.right, exact=True).check()
    expect(page.get_by_role("status").filter(has_text="✓")).to_contain_text(
        question.options[question.right]
    )
    expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)


def test_the_projection_turns(page, url):
    run_lecture(page, url, "05-matrices-and-projection")
    picture, output = widget(page, "3-D")
    status = output.get_by_role("status")
    expect(status).to_contain_text("turn -60°, tilt 42°")

    before = picture.screenshot()
    output.get_by_role("slider").first.press("ArrowRight")
    expect(status).to_contain_text("turn -59°, tilt 42°")
    assert picture.screenshot() != before

    before = picture.screenshot()
    drag(page, picture, (0.2, 0.3), (0.4, 0.9))
    expect(status).to_contain_text(re.compile(r"turn -14\d°, tilt 90°"))
    assert picture.screenshot() != before

    output.get_by_label("hold at the nearest point").check()
    expect(status).to_contain_text("90° to x₁ and 90° to x₂")
    expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)


def test_the_line_up_judges_a_choice_only_when_asked(page, url):
    run_lecture(page, url, "10-diagnostics")
    _, output = widget(page, "Twenty small numbered plots")
    status, choice = output.get_by_role("status"), output.get_by_role("slider")
    reveal = output.get_by_label("show the answer")
    expect(status).to_contain_text("One of these 20 plots")

    choice.press("ArrowRight")
    expect(status).to_contain_text("You have chosen plot 1.")
    for typed in ["11", "18"]:
        number = output.locator(".widget-readout")
        number.fill("")
        number.press_sequentially(typed, delay=300)
        number.press("Enter")
        expect(status).to_contain_text(f"You have chosen plot {typed}.")
    reveal.check()
    expect(status).to_contain_text("Yes, it is plot 18.")

    output.get_by_role("button", name="New line-up").click()
    expect(status).to_contain_text("One of these 20 plots")
    expect(reveal).not_to_be_checked()

    number.fill("7")  # and no Enter
    reveal.check()
    expect(status).to_contain_text(re.compile("Yes, it is plot 7|No, plot 7 is simulated"))

    _, output = widget(page, "can be dragged")
    listed = output.locator(".widget-slider", has_text="other points").locator(".widget-readout")
    listed.press_sequentially("5")  # this slider would not follow, so its number must not change
    expect(listed).to_have_text("20", timeout=5000)
    number = output.locator(".widget-slider", has_text="its x").locator(".widget-readout")
    number.fill("")
    number.press_sequentially("16", delay=300)
    expect(output.get_by_role("slider").first).to_have_attribute("aria-valuenow", "4.0")
    number.press("Enter")
    expect(output.get_by_role("status")).to_contain_text("Leverage 0.69")
    expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
