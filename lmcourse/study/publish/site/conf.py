"""Sphinx's settings for the book. `parts.json`, which the build writes, holds its side bar."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

_UNSEEN = (nodes.system_message, nodes.Invisible)

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.githubpages"]
include_patterns = ["**.ipynb", "reference.rst"]
smartquotes = False  # as in Jupyter

nb_execution_mode = "off"
nb_ipywidgets_js: dict[str, object] = {}  # the default fetches scripts from another site
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
nb_render_markdown_format = "myst"
myst_enable_extensions = ["amsmath", "dollarmath", "strikethrough"]
myst_disable_syntax = ["myst_line_comment", "myst_target", "myst_role", "front_matter"]
myst_dmath_allow_digits = False  # so that "$5 or $6" is no formula
myst_dmath_double_inline = True
myst_all_links_external = True  # finishing.py follows them

default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
toc_object_entries_show_parents = "hide"

html_theme = "basic"
templates_path = ["templates"]
html_static_path = ["_static"]
html_copy_source = html_use_index = html_domain_indices = html_scaled_image_link = False
html_permalinks = False
pygments_style = "default"


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _give_one_title, priority=100)  # before Sphinx reads the title
    app.connect("html-page-context", _add_side_bar)


def _give_one_title(app: Sphinx, page: nodes.document) -> None:
    """A page is one section. It takes its first heading if that is at the top, or else its name."""
    sections = [x for x in page.children if isinstance(x, nodes.section)]
    text = [x for x in page.children if x.astext().strip() and not isinstance(x, _UNSEEN)]
    if sections and (sections[0] is text[0] or len(sections) == 1):
        top = sections[0]
    else:
        name = app.env.docname.rpartition("/")[2]
        title = app.config.project if name == "index" else re.sub("[-_]", " ", name)
        top = nodes.section("", nodes.title(text=title[:1].upper() + title[1:]), ids=["top"])
        page.insert(0, top)
    place = page.index(top)
    before, after = page.children[:place], page.children[place + 1 :]
    page.children = [top]
    top[1:1] = before
    top.extend(after)


def _add_side_bar(app: Sphinx, name: str, _: str, context: dict[str, Any], __: object) -> None:
    parts = json.loads(Path(app.confdir, "parts.json").read_bytes())
    listed = ["index", *(page for pages in parts.values() for page in pages)]
    context["parts"] = parts
    context["titles"] = {page: title.astext() for page, title in app.env.titles.items()}
    context["before"] = {second: first for first, second in pairwise(listed)}.get(name)
    context["after"] = dict(pairwise(listed)).get(name)
