"""An instructor's own made-up pages as a book, opened from a disk."""

import dataclasses
import json
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from PIL import Image
from playwright.sync_api import expect

from lmcourse.study.publish.book import Contents, build
from tests.browser.axe import serious_findings
from tests.classroom.marked_course import DOT
from tests.study.test_book import write

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("an instructor's book")]
expect.set_options(timeout=60_000)

TEXT = r"""# 21 · Tides

$\newcommand{\E}{\mathbb{E}}$ So $\E y$ costs $5 or $6.
![A map](my%20map.png) ![Dot](attachment:a.png)

#### Deep

Get [the data](tides.csv), [the kit](kit.zip), [the keys](keys/lecture21.py),
[their notes](keys/notes.md) or [drills](drills.ipynb).

**Quick check.** What is $2 + 2$?

<details><summary>Answer</summary>

It is four.

</details>

# Another title

**Predict first, then try.** Set the gain to 3.
"""
WIDGET = """import pandas as pd
from lmcourse.explore.canvas import Explorer
from lmcourse.explore.controls import Counter, menu, slider, switch
from lmcourse.plots import figure

height = pd.read_csv("tides.csv")["height"].sum()
fig, ax = figure(size=(3, 2))
(line,) = ax.plot([], [], animated=True)
ax.set(xlim=(0, 1), ylim=(0, 40))

def update(gain, port, mirror):
    open("scribble.txt", "w").close()
    line.set_data([0, 1], [0, gain * height][:: -1 if mirror else 1])
    return f"{port} <b> {gain * height}{' mirrored' * mirror}"

controls = {"gain": slider("gain", 1, 4, 2), "port": menu("port", ["Hull", "Bo'ness"])}
Explorer(fig, controls | {"mirror": switch("mirror")}, update, 'A "line".')"""
KEYS = """from lmcourse.exercises.quizzes import Item
QUIZ = [Item("Is 1 < 2?", {"Yes": "It is less.", "No": "Count again.", "<i>": "A tag."}, "Yes")]"""
QUIZ = "from lmcourse.exercises import Practice\nPractice(lecture=21).quiz()"
LIVE = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}, "text/plain": "VBox(...)"}


def notebook(*cells, **metadata):
    return nbformat.writes(new_notebook(cells=list(cells), metadata=metadata))


@pytest.fixture(scope="module")
def contents(tmp_path_factory):
    text = new_markdown_cell(TEXT, attachments={"a.png": {"image/png": DOT}})
    lecture = notebook(
        text,
        new_code_cell(WIDGET, outputs=[new_output("execute_result", LIVE, execution_count=1)]),
        new_code_cell("import ipywidgets\nprint('height', height)\nipywidgets.IntSlider()"),
        new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]}),
        new_code_cell("%reset -f"),
        new_raw_cell("For the printer."),
        new_code_cell(QUIZ),
        kernelspec={"name": "my-conda", "display_name": "Mine", "language": "python"},
        widgets={"application/vnd.jupyter.widget-state+json": {"state": {}}},
    )
    homework = new_markdown_cell(
        "# Sheet\n\n[Back](../../21-tides.ipynb#Deep), [kit](../../kit.zip)"
    )
    files = {
        "index.md": "Welcome. See [the notes](notes.md), [more](gone.md) and [up](../x.pdf).",
        "notes.md": "---\n\n% of marks\n\n### Small\n\n## Large\n\n![Map](<my map.png>)\n\n---",
        "21-tides.ipynb": lecture,
        "homework/hw01/hw01.ipynb": notebook(homework, new_code_cell("raise SystemExit")),
        "drills.ipynb": notebook(new_code_cell("raise SystemExit")),
        "keys/lecture21.py": KEYS,
        "keys/notes.md": "# The answers",
        "tides.csv": "height\n3\n4\n",
        "private.csv": "unused",
    }
    folder = write(tmp_path_factory.mktemp("my pages"), files)
    Image.new("RGB", (900, 30), "teal").save(folder / "my map.png")
    parts = {"Ours & <yours>": ["21-tides.ipynb"], "Homework": ["homework/hw01/hw01.ipynb"]}
    return Contents("Tides & <times>", folder, parts, {"kit.zip": b"zipped"})


@pytest.fixture(scope="module")
def site(contents, tmp_path_factory):
    return build(tmp_path_factory.mktemp("my site"), contents).parent


@pytest.fixture
def lecture(page, site):
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / "21-tides.html").as_uri())
    yield page
    assert errors == []


def test_the_widget_follows_its_controls(lecture):
    readout, picture = lecture.locator(".readout"), lecture.get_by_alt_text('A "line".')
    pictures = {picture.get_attribute("src")}
    for act, text in [
        (lambda: lecture.get_by_role("slider").press("ArrowRight"), "Hull <b> 21"),
        (lambda: lecture.get_by_label("mirror").check(), "Hull <b> 21 mirrored"),
        (lambda: lecture.get_by_label("port").select_option("Bo'ness"), "Bo'ness <b> 21 mirrored"),
        (lambda: lecture.get_by_role("button", name="Start again").click(), "Hull <b> 14"),
    ]:
        act()
        expect(readout).to_have_text(text)
        pictures.add(picture.get_attribute("src"))
    assert len(pictures) == 4  # the port changes only the readout
    expect(lecture.get_by_role("slider")).to_have_attribute("aria-valuetext", "2")
    assert lecture.evaluate("document.documentElement.scrollWidth") == 390
    assert serious_findings(lecture) == []


def with_plan(lecture, **changes):
    """Bring the widget to life again, with another plan."""
    plan = json.loads(lecture.locator(".explorer").get_attribute("data-plan")) | changes
    lecture.locator(".explorer").evaluate(
        """(box, plan) => {
            box.querySelectorAll(".controls, .note").forEach((x) => x.remove());
            box.dataset.plan = plan;
            bringToLife(box);
        }""",
        json.dumps(plan),
    )
    return lecture.get_by_role("slider"), lecture.locator(".explorer .note")


def test_controls_only_rest_on_what_was_drawn(lecture):
    drawn = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [2, 0, 0], [2, 1, 0], [3, 0, 0]]
    gain, note = with_plan(lecture, drawn=drawn, opening=1)
    gain.press("ArrowRight")
    expect(gain).to_have_attribute("aria-valuetext", "3")
    gain.fill("1")
    expect(gain).to_have_value("0")
    expect(note).to_be_empty()
    gain.press("End")
    expect(lecture.get_by_label("port")).to_have_value("Hull")
    expect(note).to_have_text("The book has this picture only when port is Hull.")


def test_a_frame_that_cannot_be_loaded_puts_the_control_back(lecture):
    gain, note = with_plan(lecture, folder="gone")
    gain.press("ArrowRight")
    expect(note).to_contain_text("could not be loaded")
    expect(gain).to_have_attribute("aria-valuetext", "2")
    expect(lecture.locator(".readout")).to_have_text("Hull <b> 14")


def test_each_option_of_the_quiz_is_explained(lecture):
    replies = lecture.locator(".quiz .reply:visible")
    expect(replies).to_have_count(0)
    for option, reply in [
        ("No", "✗ Not yet. Count again."),
        ("<i>", "✗ Not yet. A tag."),
        ("Yes", "✓ Right. It is less."),
    ]:
        lecture.get_by_label(option, exact=True).check()
        expect(replies).to_have_text([reply])


def test_a_quick_check_takes_an_answer_and_then_shows_its_own(lecture):
    compare = lecture.get_by_role("button", name="Compare with the answer")
    compare.click()
    expect(lecture.get_by_text("It is four.")).to_be_hidden()
    lecture.get_by_label("Your answer").fill("5")
    compare.click()
    expect(lecture.get_by_text("It is four.")).to_be_visible()
    expect(lecture.get_by_label("Your answer")).to_have_value("5")
    expect(lecture.get_by_label("Your answer")).not_to_be_editable()


def test_the_lecture_has_its_text_its_pictures_and_fresh_outputs(lecture):
    article = lecture.locator("article")
    for text in ["𝔼y costs $5 or $6.", "height 7", "open the notebook in", "ZeroDivisionError"]:
        expect(article).to_contain_text(text)
    assert not any(x in article.text_content() for x in ["VBox", "printer", "IntSlider(value"])
    expect(article.locator("h1")).to_have_text(["21 · Tides"])
    expect(lecture.get_by_alt_text("A map")).to_have_js_property("naturalWidth", 900)
    expect(lecture.get_by_alt_text("Dot")).to_have_js_property("naturalWidth", 1)
    expect(lecture).to_have_title("21 · Tides · Tides & <times>")
    expect(lecture.locator("#contents .caption")).to_have_text(
        ["Ours & <yours>", "Homework", "Reference"]
    )


def links(page):
    found = page.locator("article a").all()
    return {x.text_content(): (x.get_attribute("href"), x.get_attribute("download")) for x in found}


def test_links_lead_to_pages_and_downloads_or_are_plain_text(lecture, site, contents):
    assert links(lecture) == {"the data": ("tides.csv", ""), "the kit": ("kit.zip", "")}
    lecture.goto((site / "homework/hw01/hw01.html").as_uri())
    assert links(lecture) == {
        "Back": ("../../21-tides.html#deep", None),
        "kit": ("../../kit.zip", ""),
    }
    lecture.goto((site / "index.html").as_uri())
    assert links(lecture) == {"the notes": ("notes.html", None)}
    expect(lecture.locator("h1")).to_have_text("Tides & <times>")
    lecture.get_by_role("link", name="the notes").click()
    expect(lecture.locator("article")).to_contain_text("Notes % of marks Small Large")
    expect(lecture.get_by_alt_text("Map")).to_have_js_property("naturalWidth", 900)

    assert (site / "kit.zip").read_bytes() == b"zipped"
    assert (site / "tides.csv").is_file()
    for name in ["keys", "private.csv", "drills.html", "scribble.txt"]:
        assert not (site / name).exists()
    assert not (contents.folder / "scribble.txt").exists()


def test_frames_are_kept_until_their_data_change(site, contents, tmp_path):
    shutil.copytree(site, tmp_path / "site")
    contents = dataclasses.replace(
        contents, folder=shutil.copytree(contents.folder, tmp_path / "pages"), downloads={}
    )
    (frames,) = (tmp_path / "site/_frames").iterdir()
    (frames / "1.js").write_text("// a mark that drawing again would remove")
    write(contents.folder, {"keys/lecture22.py": "", "notes.md": "# Next week's"})
    build(tmp_path / "site", contents)
    assert (frames / "1.js").read_text().startswith("// a mark")
    assert not (tmp_path / "site/kit.zip").exists()

    write(contents.folder, {"tides.csv": "height\n2\n5\n"})  # the first frame is the same
    build(tmp_path / "site", contents)
    assert not frames.exists()
    assert len(list((tmp_path / "site/_frames").iterdir())) == 1
