"""Every slide of every lecture, presented from `lmcourse start` on a screen of 1280 × 720."""

import nbformat
import pytest
from playwright.sync_api import expect

from lmcourse.materials import NOTEBOOKS

pytestmark = pytest.mark.xdist_group("slides")
expect.set_options(timeout=60_000)
LECTURES = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
CONTROLS = 75  # pixels: the most that any widget's controls add to its enlarged still picture
READOUT_LINE = 24

PRESENT = """async ([path, live]) => {
    const until = async (test) => {
        for (let tries = 0; !test(); tries++) {
            if (tries === 900) throw new Error(`Gave up waiting for ${test}`);
            await new Promise((done) => setTimeout(done, 100));
        }
    };
    const previous = window.panel;
    const kernelPreference = live ? undefined : {shouldStart: false, canStart: false};
    window.panel = await jupyterapp.commands.execute("docmanager:open", {path, kernelPreference});
    await panel.context.ready;
    await until(() => {
        jupyterapp.shell.activateById(panel.id);
        return jupyterapp.shell.currentWidget === panel;
    });
    await jupyterapp.commands.execute("deck:start");
    await until(() => panel.hasClass("jp-Deck"));
    previous?.dispose();
    if (live) {
        await until(() => panel.sessionContext.session?.kernel?.connectionStatus === "connected");
        await jupyterapp.commands.execute("notebook:run-all-cells");
    }
    const prose = panel.content.widgets.filter((cell) => cell.model.type === "markdown");
    await until(() => prose.every((cell) => /^[^$]+$/.test(
        cell.node.querySelector(".jp-RenderedMarkdown")?.textContent ?? ""
    )));
    await document.fonts.ready;
}"""

# Each slide's cells, its foot with every fold open, and whether anything in it scrolls sideways.
WALK = """(starts) => {
    panel.node.querySelectorAll("details").forEach((fold) => (fold.open = true));
    const boxes = ".jp-RenderedMarkdown, .jp-OutputArea-output, .cm-scroller, pre";
    return starts.map((start) => {
        panel.content.activeCellIndex = start;
        const outer = panel.node.querySelector(".jp-WindowedPanel-outer");
        const cells = panel.content.widgets.filter((x) => x.hasClass("jp-deck-mod-onscreen"));
        const parts = [outer, ...cells.flatMap((x) => [...x.node.querySelectorAll(boxes)])];
        return {
            cells: cells.map((x) => panel.content.widgets.indexOf(x)),
            foot: cells.at(-1).node.getBoundingClientRect().bottom + outer.scrollTop,
            wide: parts.some((x) => x.scrollWidth > x.clientWidth + 2),
        };
    });
}"""


@pytest.fixture(scope="module")
def lab(browser, serve, tmp_path_factory):
    url = serve("start", tmp_path_factory.mktemp("workspace"))
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(120_000)
    page.goto(url("lab/workspaces/slides"))
    page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
    yield page
    page.close()


def kind(cell):
    return cell.metadata.get("slideshow", {}).get("slide_type")


def room_to_go_live(cell):
    for output in cell.get("outputs", []):
        if output.output_type == "execute_result" and "image/png" in output.data:
            return CONTROLS + READOUT_LINE * len(output.data["text/plain"].splitlines())
    return 0


def overflowing(lab, cells, reserve):
    starts = [index for index, cell in enumerate(cells) if kind(cell) == "slide"]
    slides = lab.evaluate(WALK, starts)
    shown = [index for slide in slides for index in slide["cells"]]
    assert shown == [index for index, cell in enumerate(cells) if kind(cell) != "skip"]
    for slide in slides:
        slide["foot"] += sum(reserve(cells[index]) for index in slide["cells"])
    return [slide for slide in slides if slide["foot"] > 720 or slide["wide"]]


@pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
def test_every_saved_slide_fits(lab, path):
    cells = nbformat.read(path, 4).cells
    # Deck jumps over some subslides, and spends an idle key press on a cell with no type.
    assert {kind(cell) for cell in cells} <= {"slide", "fragment", "skip"}
    lab.evaluate(PRESENT, [path.name, False])
    assert overflowing(lab, cells, room_to_go_live) == []


def test_a_lecture_is_live_and_follows_the_keys(lab):
    path = NOTEBOOKS / "02-least-squares.ipynb"
    cells = nbformat.read(path, 4).cells
    lab.evaluate(PRESENT, [path.name, True])
    expect(lab.locator(".jp-Deck .lmcourse-pager")).to_be_attached()
    assert overflowing(lab, cells, lambda cell: 0) == []

    def go_to(text):
        index = next(index for index, cell in enumerate(cells) if text in cell.source)
        lab.evaluate("(index) => panel.content.activeCellIndex = index", index)
        return index

    def press(key, index):
        lab.keyboard.press(key)
        lab.wait_for_function("(index) => panel.content.activeCellIndex === index", arg=index)

    slide = lab.locator(".jp-deck-mod-visible")
    here = go_to("move_a_line")
    slide.get_by_role("slider").nth(1).press("ArrowRight")
    expect(slide.get_by_role("status")).to_contain_text("slope 0.11")
    slide.get_by_role("status").click()  # or the slider would keep the keys
    keys = [("PageDown", 1), ("Space", 2), ("Space", 3), ("ArrowLeft", 2), ("ArrowRight", 3)]
    for key, step in keys:
        press(key, here + step)

    go_to("practice.quiz()")
    expect(slide.get_by_text("1. Which distances")).to_be_visible()
    slide.get_by_role("button", name="2", exact=True).click()
    expect(slide.get_by_text("1. Which distances")).to_be_hidden()
    slide.get_by_role("radio").first.check()
    expect(slide.get_by_role("status")).to_be_in_viewport(ratio=1)
