"""The course as a static site: its notebooks are run, and Sphinx lays out their pages."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.exercises.practice import REFRESHERS
from lmcourse.files import files_in, write_whole
from lmcourse.study.publish.folder import BookError, check_room, publish
from lmcourse.study.publish.live.running import run

RUN_ONLY = "LMCOURSE_BOOK_RUN"  # a pattern: other notebooks show the outputs that they have saved
_SITE = Path(__file__).with_name("site")
_EXTRA = ["icalendar", "sphinx", "myst_nb", "ziamath"]
_LIBRARY = ["library.md", "reference.rst"]
_MOST_KERNELS = 4


@dataclass(frozen=True)
class Contents:
    """What goes into a book.

    Every notebook and Markdown file below `folder` is a page, and `index.md` is the front page's
    text. Other files there are data and images that the pages use. Nothing in `keys/` is
    published, and nothing in `homework/` is run.
    """

    title: str
    folder: Path
    parts: dict[str, list[str]]  # the side bar: each caption's pages, as paths below the folder
    downloads: dict[str, bytes]  # files put in the site as they are, by path


def check_packages() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise BookError(
            "The book needs more packages. In the folder that you installed lmcourse from, run\n"
            '    pip install ".[book]"'
        )


def build(folder: Path, contents: Contents | None = None) -> Path:
    """Write the book into `folder`, and return its first page. If it fails, nothing is written."""
    check_packages()
    # These import the packages that were just looked for.
    from lmcourse.study.publish import finishing, formulas, sources

    check_room(folder, "index.html")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        work, source, site = scratch / "work", scratch / "source", scratch / "site"
        contents = contents or _installed(scratch / "installed")
        pages = _pages(contents)
        _copy_files(contents.folder, work)  # a notebook's code may write files
        _copy_files(contents.folder, source, leaving=["*.ipynb", "*.md", materials.KEYS])
        notebooks = {page: sources.read(contents.folder, page) for page in pages}
        runnable = {x: notebooks[x] for x in pages if sources.is_runnable(notebooks[x])}
        _run_all(runnable, work, site, folder)
        notebooks["library.md"] = sources.read(materials.LIBRARY_GUIDE.parent, "library.md")
        for page, notebook in notebooks.items():
            sources.write(notebook, (source / page).with_suffix(".ipynb"))
        _run_sphinx(contents, source, site)

        for name, data in contents.downloads.items():
            write_whole(site / name, data)
        finisher = finishing.Finisher(source, site, pages + _LIBRARY, contents.downloads)
        symbols = "".join(map(finisher.finish, pages + _LIBRARY))
        formulas.write_font(symbols, site / "_static/maths.woff")
        publish(site, folder)
    return folder / "index.html"


def _installed(folder: Path) -> Contents:
    _copy_files(materials.NOTEBOOKS, folder)
    shutil.copyfile(_SITE / "index.md", folder / "index.md")
    parts = {
        "Lectures": [path.name for path in materials.lectures().values()],
        "Refreshers": [f"refresher-{name}.ipynb" for name in REFRESHERS],
        "Reference": ["formula-sheet.ipynb", "glossary.ipynb"],
    }
    present = {caption: [x for x in parts[caption] if (folder / x).is_file()] for caption in parts}
    return Contents("Linear regression", folder, present, {})


def _pages(contents: Contents) -> list[str]:
    names = sorted(files_in(contents.folder, ignore=[".*", materials.KEYS, "drills.ipynb"]))
    pages = [x for x in names if x.endswith((".ipynb", ".md"))]
    taken = dict.fromkeys(["library", "reference", "search"], "one of the book's own")
    for page in pages:
        if (other := taken.setdefault(page.rpartition(".")[0].lower(), page)) != page:
            raise BookError(f"{page} would be the same page as {other}. Give it another name.")
    for page in ["index.md", *(page for part in contents.parts.values() for page in part)]:
        if page not in pages:
            raise BookError(f"The book is to have the page {page}, but there is no such file.")
    return pages


def _copy_files(folder: Path, target: Path, leaving: Collection[str] = ()) -> None:
    for name, path in files_in(folder, ignore=[".*", "__pycache__", *leaving]).items():
        write_whole(target / name, path.read_bytes())


def _run_all(notebooks: dict[str, NotebookNode], work: Path, site: Path, last_site: Path) -> None:
    pattern = os.environ.get(RUN_ONLY, "*")
    pages = [x for x in notebooks if fnmatch(x, pattern) and not x.startswith("homework/")]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_KERNELS)) as pool:
        list(pool.map(lambda page: run(notebooks[page], work, page, site, last_site), pages))


def _run_sphinx(contents: Contents, source: Path, site: Path) -> None:
    settings = source.with_name("settings")
    _copy_files(_SITE, settings)
    shutil.copyfile(_SITE / "reference.rst", source / "reference.rst")
    parts = contents.parts | {"Reference": [*contents.parts.get("Reference", []), *_LIBRARY]}
    names = {x: [page.rpartition(".")[0] for page in parts[x]] for x in parts if parts[x]}
    (settings / "parts.json").write_text(json.dumps(names), encoding="utf-8")
    command = [sys.executable, "-X", "utf8", "-m", "sphinx", str(source), str(site), "--quiet"]
    command += ["--conf-dir", str(settings), "--doctree-dir", str(source.with_name("doctrees"))]
    command += ["--define", f"project={contents.title}", "--no-color"]
    # Sphinx warns of much that is ordinary Markdown, so we make our own checks in its place.
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise BookError(f"Sphinx, which lays out the pages, has failed:\n{done.stderr.strip()}")
