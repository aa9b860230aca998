"""Every slide of every lecture, presented from `lmcourse start` on a screen of 1280 × 720."""

import nbformat
import pytest
from playwright.sync_api import expect

from lmcourse.exercises import Practice
from lmcourse.materials import NOTEBOOKS
from tests.browser.lab import command, cut_off, go_to, open_notebook, present, visit

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("slides")]
expect.set_options(timeout=60_000)
LECTURES = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
REFRESHERS = sorted(NOTEBOOKS.glob("refresher-*.ipynb"))
CONTROLS = 75  # pixels: the most that any widget's controls add to its enlarged still picture
READOUT_LINE = 24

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
    visit(page, url("lab/workspaces/slides"))
    yield page
    page.close()


def kind(cell):
    return cell.metadata.get("slideshow", {}).get("slide_type")


def readout(cell):
    """What a widget said as it was saved, or "" if the cell holds none."""
    for output in cell.get("outputs", []):
        if output.output_type == "execute_result" and "image/png" in output.data:
            return output.data["text/plain"]
    return ""


def room_to_go_live(cell):
    lines = readout(cell).splitlines()
    return CONTROLS + READOUT_LINE * len(lines) if lines else 0


def present_live(lab, path):
    open_notebook(lab, path.name)
    command(lab, "notebook:run-all-cells")
    present(lab)
    cells = nbformat.read(path, 4).cells
    deck = lab.locator(".jp-Deck")
    expect(deck.locator(".lmcourse-picture")).to_have_count(sum(map(bool, map(readout, cells))))
    expect(deck.locator(".lmcourse-pager")).to_be_attached()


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
    open_notebook(lab, path.name, live=False)
    present(lab)
    assert overflowing(lab, cells, room_to_go_live) == []


def test_a_lecture_is_live_and_follows_the_keys(lab):
    path = NOTEBOOKS / "02-least-squares.ipynb"
    cells = nbformat.read(path, 4).cells
    present_live(lab, path)
    shown = [index for index, cell in enumerate(cells) if kind(cell) != "skip"]
    slide = lab.locator(".jp-deck-mod-visible")

    def go_to_cell_with(text):
        index = next(index for index in shown if text in cells[index].source)
        go_to(lab, index)
        return shown.index(index)

    here = go_to_cell_with("move_a_line")
    slide.get_by_role("slider").nth(1).press("ArrowRight")
    expect(slide.get_by_role("status")).to_contain_text("slope 0.11")
    keys = [("PageDown", 1), ("Space", 2), ("Space", 3), ("ArrowLeft", 2), ("ArrowRight", 3)]
    for key, step in keys:
        lab.keyboard.press(key)
        is_there = "(index) => panel.content.activeCellIndex === index"
        lab.wait_for_function(is_there, arg=shown[here + step])

    go_to_cell_with("practice.quiz()")
    first = slide.locator(".lmcourse-live").get_by_text(Practice(2).quiz().items[0].prompt)
    expect(first).to_be_visible()
    slide.get_by_role("button", name="2", exact=True).click()
    expect(first).to_be_hidden()
    slide.get_by_role("radio").first.check()
    expect(slide.get_by_role("status")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("path", LECTURES + REFRESHERS, ids=lambda path: path.stem)
def test_every_live_widget_opens_as_saved_and_fits(lab, path):
    cells = nbformat.read(path, 4).cells
    present_live(lab, path)
    if path in LECTURES:
        assert overflowing(lab, cells, lambda cell: 0) == []
    widgets = {index: readout(cell) for index, cell in enumerate(cells) if readout(cell)}
    for index in widgets:
        go_to(lab, index)
        assert cut_off(lab) == []

    command(lab, "deck:stop")
    for index, saved in widgets.items():
        widget = lab.locator(".jp-Notebook:visible .jp-Cell").nth(index).locator(".lmcourse-live")
        widget.scroll_into_view_if_needed()
        assert widget.get_by_role("status").text_content() == saved
        assert widget.locator("img").evaluate("(image) => image.naturalWidth") > 0
        assert cut_off(lab) == []
    expect(lab.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
