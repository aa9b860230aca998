"""What a reader gets from the saved lectures and refreshers, with no kernel."""

import json
import re
from urllib.parse import unquote

import nbformat
import pytest

from lmcourse.exercises import Practice
from lmcourse.exercises.practice import REFRESHERS
from lmcourse.materials import NOTEBOOKS
from lmcourse.study.lectures import installed, practice_of

NUMBERED = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
WITH_A_CORE_PATH = NUMBERED[1:]
REFRESHER_FILES = sorted(NOTEBOOKS.glob("refresher-*.ipynb"))
LESSONS = [*NUMBERED, *REFRESHER_FILES]
PAGES = sorted(NOTEBOOKS.glob("*.ipynb"))


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def prose(path):
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def sections(path):
    """The prose under each `##` heading, in order."""
    _, *parts = re.split(r"^## (.+)\n?", prose(path), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def figures(path):
    outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
    return [output for output in outputs if "image/png" in output.get("data", {})]


@each(LESSONS)
def test_is_small_and_holds_no_dead_widget(path):
    assert path.stat().st_size < 700_000
    assert "vnd.jupyter.widget" not in json.dumps(nbformat.read(path, 4))


@each(LESSONS)
def test_every_figure_has_alt_text(path):
    for output in figures(path):
        assert len(output.metadata.get("image/png", {}).get("alt", "")) > 30


@each(LESSONS)
def test_folds_have_the_blank_lines_that_markdown_needs(path):
    text = prose(path)
    assert text.count("<details>") == text.count("</summary>\n\n") == text.count("\n\n</details>")


@each(LESSONS)
def test_each_quiz_item_has_its_answer_among_its_options(path):
    for item in practice_of(nbformat.read(path, 4)).quiz().items:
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


@each(LESSONS)
def test_sets_its_own_exercises(path):
    assert installed(practice_of(nbformat.read(path, 4))) == path


@each(REFRESHER_FILES)
def test_has_the_parts_of_a_refresher(path):
    text, exercises = prose(path), practice_of(nbformat.read(path, 4)).exercises
    assert len(exercises) >= 4
    for fold in ["Hint 1", "Hint 2", "Solution"]:
        assert text.count(f"<summary>{fold}<") == len(exercises)
    assert [title[:2] for title in sections(path)][:7] == [f"{x}." for x in range(1, 8)]


def test_the_start_page_links_to_every_refresher():
    for name in REFRESHERS:
        assert f"](refresher-{name}.ipynb)" in prose(NUMBERED[0])


@each([*WITH_A_CORE_PATH, *REFRESHER_FILES])
def test_opens_with_what_you_need(path):
    opening = prose(path).partition("\n## 1. ")[0]
    assert "**You need" in opening
    assert ".ipynb" in opening.partition("**You need")[2], "link to the prerequisites"


@each([*WITH_A_CORE_PATH, *REFRESHER_FILES])
def test_every_numbered_section_has_a_quick_check_with_its_answer(path):
    numbered = {title: text for title, text in sections(path).items() if title[0].isdigit()}
    assert numbered
    assert [int(title.partition(".")[0]) for title in numbered] == [*range(1, len(numbered) + 1)]
    for title, text in numbered.items():
        assert "<summary>Answer</summary>" in text.partition("**Quick check.**")[2], title


@each([*WITH_A_CORE_PATH, *REFRESHER_FILES])
def test_has_pencil_exercises_with_worked_solutions(path):
    parts = re.split(r"^### ", sections(path)["Exercises"], flags=re.MULTILINE)
    pencil = [part for part in parts if re.match(r"Pencil exercise \d+\. ", part)]
    assert pencil
    for part in pencil:
        assert "<summary>Worked solution</summary>" in part, part.partition("\n")[0]


@each(WITH_A_CORE_PATH)
def test_ends_in_practice_with_r_and_reading(path):
    title, text = sections(path).popitem()
    assert title == "In practice"
    assert "statsmodels" in text
    fold, _, after = text.partition("<summary>The same in R</summary>")[2].partition("</details>")
    assert fold.count("```r\n") == 1
    assert re.search(r"\b(chapter|section)s? \d", after, re.IGNORECASE), "name what to read"


@each(LESSONS)
def test_folded_code_says_what_it_draws(path):
    for cell in nbformat.read(path, 4).cells:
        if "hide-input" in cell.metadata.get("tags", []):
            assert cell.metadata.get("jupyter", {}).get("source_hidden"), cell.source
            assert cell.source.startswith("# "), cell.source


@each(PAGES)
def test_no_link_is_broken(path):
    text = re.sub(r"```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$\n]*\$", "", prose(path), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", text):
        assert (path.parent / unquote(target)).exists(), target
