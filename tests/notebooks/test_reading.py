"""What a reader gets from the saved lectures, with no kernel."""

import json
import re
from urllib.parse import unquote

import nbformat
import pytest

from lmcourse.exercises import Practice
from lmcourse.materials import NOTEBOOKS

ROOT = NOTEBOOKS.parent
NUMBERED = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
PAGES = [*sorted(NOTEBOOKS.glob("*.ipynb")), *sorted(ROOT.glob("docs/*.md")), ROOT / "README.md"]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def prose(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def figures(path):
    outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
    return [output for output in outputs if "image/png" in output.get("data", {})]


@each(NUMBERED)
def test_is_small_and_holds_no_dead_widget(path):
    assert path.stat().st_size < 700_000
    assert "vnd.jupyter.widget" not in json.dumps(nbformat.read(path, 4))


@each(NUMBERED)
def test_every_figure_has_alt_text(path):
    for output in figures(path):
        assert len(output.metadata.get("image/png", {}).get("alt", "")) > 30


@each(NUMBERED)
def test_folds_have_the_blank_lines_that_markdown_needs(path):
    text = prose(path)
    assert text.count("<details>") == text.count("</summary>\n\n") == text.count("\n\n</details>")


@each(NUMBERED)
def test_each_quiz_item_has_its_answer_among_its_options(path):
    for item in Practice(int(path.name[:2])).quiz().items:
        assert [item.judge(option).status for option in item.options].count("right") == 1


@each(NUMBERED[1:])
def test_has_the_parts_of_a_lecture(path):
    text, cells = prose(path), nbformat.read(path, 4).cells
    exercises = Practice(int(path.name[:2])).exercises
    assert len(exercises) >= 4
    assert text.count("<summary>Hint 2") == len(exercises)
    assert len(figures(path)) >= 5
    for part in ["you will be able to", "Predict first", "**Discuss.**", "## Quiz", "## Summary"]:
        assert part in text
    assert cells[0].metadata.slideshow.slide_type == "slide"


@each(PAGES)
def test_no_link_is_broken(path):
    text = re.sub(r"```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$\n]*\$", "", prose(path), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", text):
        assert (path.parent / unquote(target)).exists(), target
