"""The course as a static site, built by Sphinx from the saved lectures and the files in `site/`."""

import html
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_output

from lmcourse import materials
from lmcourse.exercises.practice import REFRESHERS
from lmcourse.study.publish.folder import BookError, check_room, publish
from lmcourse.study.shipped import read_installed

_SITE = Path(__file__).with_name("site")
_EXTRA = ["sphinx", "myst_nb", "sphinx_book_theme", "jupyter_server_mathjax"]
_WORKSPACE_LINK = re.compile(r"\[([^\]]+)\]\((?:drills\.ipynb|homework\b)[^)]*\)")


@dataclass(frozen=True)
class Contents:
    """What goes into a book.

    Every notebook and Markdown file below `folder` is a page, and `index.md` is the front page's
    text. Other files there are data and images that the pages use.
    """

    title: str
    folder: Path
    parts: dict[str, list[str]]  # the side bar: each caption's pages, as paths below the folder
    downloads: dict[str, bytes]  # files put in the site as they are, by path


def build(folder: Path, contents: Contents | None = None) -> Path:
    """Write the book into `folder`, and return its first page. If it fails, nothing is written."""
    if not all(map(find_spec, _EXTRA)):
        raise BookError(
            "The book needs more packages. In the folder that you installed lmcourse from, run\n"
            '    pip install ".[book]"'
        )
    check_room(folder, "index.html")
    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        _gather(source, contents or _installed(Path(scratch, "installed")))
        _run_sphinx(source, built)
        _copy_mathjax(built / "html/_static/mathjax")
        for name, data in (contents.downloads if contents else {}).items():
            (built / "html" / name).parent.mkdir(parents=True, exist_ok=True)
            (built / "html" / name).write_bytes(data)
        publish(built / "html", folder)
    return folder / "index.html"


def _installed(folder: Path) -> Contents:
    shutil.copytree(materials.NOTEBOOKS, folder, copy_function=shutil.copyfile)
    shutil.copyfile(_SITE / "index.md", folder / "index.md")
    parts = {
        "Lectures": [path.name for path in materials.lectures().values()],
        "Refreshers": [f"refresher-{name}.ipynb" for name in REFRESHERS],
        "Reference": ["formula-sheet.ipynb", "glossary.ipynb"],
    }
    return Contents("Linear regression", folder, parts, {})


def _gather(source: Path, contents: Contents) -> None:
    shutil.copytree(_SITE, source, copy_function=shutil.copyfile)
    skipped = shutil.ignore_patterns("drills.ipynb", ".*")
    shutil.copytree(contents.folder, source, ignore=skipped, dirs_exist_ok=True)
    shutil.copyfile(materials.LIBRARY_GUIDE, source / "library.md")
    for path in source.rglob("*.ipynb"):
        notebook = read_installed(path)
        for cell in notebook.cells:
            _adapt(cell)
        nbformat.write(notebook, path)
    library = [*contents.parts.get("Reference", []), "library.md", "reference.rst"]
    with (source / "index.md").open("a", encoding="utf-8") as front:
        for caption, pages in (contents.parts | {"Reference": library}).items():
            listed = "\n".join(pages)
            front.write(f"\n```{{toctree}}\n:caption: {caption}\n:maxdepth: 1\n\n{listed}\n```\n")
    with (source / "conf.py").open("a", encoding="utf-8") as settings:
        settings.write(f"project = html_title = {contents.title!r}\n")


def _adapt(cell: NotebookNode) -> None:
    """Fit a cell to a page, which has no kernel and no workspace."""
    if cell.cell_type == "markdown":
        cell.source = _WORKSPACE_LINK.sub(r"\1", cell.source)
    if "exercise" in cell.metadata.get("tags", []):
        cell.outputs = []  # "Not answered yet"
    for output in list(cell.get("outputs", [])):
        if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
            cell.metadata.mystnb = {"image": {"alt": alt}}
            if output.output_type == "execute_result":
                cell.outputs.append(_widget_caption("".join(output.data["text/plain"])))


def _widget_caption(readout: str) -> NotebookNode:
    caption = (
        f'<p class="readout">{html.escape(readout)}</p>'
        '<p class="still">A still picture. To move it, open this lecture in JupyterLab.</p>'
    )
    output: NotebookNode = new_output("display_data", {"text/html": caption})
    return output


def _run_sphinx(source: Path, built: Path) -> None:
    command = [sys.executable, "-X", "utf8", "-m", "sphinx", "-M", "html", str(source), str(built)]
    run = subprocess.run(
        [*command, "--quiet", "--no-color", "--fail-on-warning"],
        capture_output=True,
        encoding="utf-8",
    )
    if run.returncode:
        complaints = run.stderr.replace(str(source.resolve()), "").strip()
        raise BookError(f"The book was not written. Mend these, and try again:\n{complaints}")


def _copy_mathjax(target: Path) -> None:
    """Jupyter's copy of MathJax goes with the pages, so that they ask no other site for it."""
    package = find_spec("jupyter_server_mathjax")
    assert package and package.origin
    unused = shutil.ignore_patterns("SVG", "localization", "mathmaps", "mathjax-sre.js")
    shutil.copytree(Path(package.origin).with_name("static"), target, ignore=unused)
