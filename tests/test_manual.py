"""The manual's links lead somewhere, and its reference pages leave nothing out."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest
import typer

from lmcourse.classroom import settings
from lmcourse.cli import app

ROOT = Path(__file__).parents[1]
DOCS = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def links(page):
    """Each relative link, as written, with the file and the anchor that it names."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)", text):
        file, _, anchor = unquote(target).partition("#")
        yield target, (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    """Its headings, as GitHub spells them in an address."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        target
        for target, file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = {file for _, file, _ in links(ROOT / "README.md")}
    assert [page.name for page in DOCS if page.resolve() not in linked] == []


def test_every_command_is_listed():
    listed = re.findall(r"(?m)^\| `lmcourse (\w+)", prose(ROOT / "docs" / "commands.md"))
    assert set(listed) == set(typer.main.get_command(app).commands)


def test_every_setting_is_listed():
    listed = set(re.findall(r"`\[?(\w+)", prose(ROOT / "docs" / "course.md")))
    sections = [settings.Settings, settings.Calendar, settings.Late, settings.Terms]
    keys = {key for section in [*sections, settings.Category] for key in section.model_fields}
    assert keys - listed == set()
