"""The shipped lectures and assignments, and bringing a course's copies of them up to date."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import nbformat

from lmcourse import materials
from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.teaching.identity import read_identity, settled_identity
from lmcourse.classroom.teaching.lectures import FOLDER
from lmcourse.files import digest, files_in, is_cut_short, write_whole
from lmcourse.grading.notebook.cells import role
from lmcourse.grading.notebook.login_cell import SELF_STUDY, seed_of, set_seed

SPARE = "updates"  # the folder for the new version of what was kept
_UNSEEN = [".*", "__*"]
_FIRST_RELEASE = Path(__file__).with_name("first_release.json")  # its courses noted no digests


@dataclass(frozen=True)
class Piece:
    """What is replaced together or not at all: an assignment, or a lecture with its keys."""

    name: str
    files: dict[str, tuple[Path, Path]]  # the shipped file and the course's, by a name for both
    assignment: str | None = None


@dataclass(frozen=True)
class Changes:
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)  # why, by name


def add_missing(course: Course) -> list[Path]:
    """Copy in each shipped file that the course lacks. A rerun carries on from a killed run."""
    identity, added = settled_identity(course), []
    try:
        for piece in _pieces(course):
            for name, (shipped, own) in piece.files.items():
                if not own.exists() or is_cut_short(own, shipped.read_bytes()):
                    _copy(shipped, own, identity.seed)
                    identity.shipped[name] = fingerprint(shipped)
                    added.append(own)
        if len(added) == len(identity.shipped) == sum(len(x.files) for x in _pieces(course)):
            identity.updated_by = version("lmcourse")
    finally:
        identity.save(course)
    return added


def update(course: Course, is_dry_run: bool = False) -> Changes:
    """Add what is new, and replace what was never edited. What was deleted stays deleted."""
    require_sources()
    identity, changes = settled_identity(course), Changes()
    known = json.loads(_FIRST_RELEASE.read_bytes()) | identity.shipped
    for piece in _pieces(course):
        new = {name: fingerprint(shipped) for name, (shipped, _) in piece.files.items()}
        own = {name: fingerprint(path) for name, (_, path) in piece.files.items()}
        given = {name: known.get(name, "") for name in piece.files}
        is_deleted = any(given.values()) and not next(iter(own.values()))
        if given == new or is_deleted:
            continue
        reason = ""
        if any(own[name] not in (given[name], new[name]) for name in own):
            reason = "you have edited it"
        elif piece.assignment and course.is_released(piece.assignment) and own != new:
            reason = "it is released"
        if reason:
            changes.kept[piece.name] = reason
        elif own != new:
            (changes.replaced if any(own.values()) else changes.added).append(piece.name)
        for name, (shipped, path) in piece.files.items():
            if not is_dry_run and own[name] != new[name]:
                _copy(shipped, course.root / SPARE / name if reason else path, identity.seed)
        identity.shipped |= {} if reason else new
    if not is_dry_run:
        identity.updated_by = version("lmcourse")
        identity.save(course)
    return changes


def is_behind(course: Course) -> bool:
    return read_identity(course).updated_by != version("lmcourse")


def fingerprint(path: Path) -> str:
    """It changes with an edit, but not with the seed, the line ends, or running the notebook."""
    if not path.is_file():
        return ""
    try:
        notebook = read_notebook(path) if path.suffix == ".ipynb" else None
    except CourseError:
        notebook = None
    if notebook is None:
        return digest(b"\n".join(path.read_bytes().splitlines()))[:16]
    set_seed(notebook, SELF_STUDY)
    cells = [
        [
            *[cell.cell_type, cell.source, role(cell), cell.get("attachments") or {}],
            cell.metadata.get("tags", []),
            cell.metadata.get("slideshow", {}).get("slide_type", ""),
        ]
        for cell in notebook.cells
    ]
    return digest(cells)[:16]


def require_sources() -> None:
    if not materials.has_solutions():
        raise CourseError("A class kit has no assignments to teach from. Install lmcourse itself.")


def _pieces(course: Course) -> Iterator[Piece]:
    assignments = defaultdict[str, dict[str, tuple[Path, Path]]](dict)
    for name, path in files_in(materials.homework(), _UNSEEN).items():
        assignment, _, file = name.partition("/")
        own = course.folder("source", assignment) / file
        assignments[assignment][f"source/{name}"] = path, own
    yield from (Piece(name, files, name) for name, files in assignments.items())

    files = files_in(materials.NOTEBOOKS, _UNSEEN)
    # The start page comes last, since a course teaches from its own folder once that is there.
    for name in sorted((x for x in files if x.endswith(".ipynb")), reverse=True):
        names = [x for x in [name, materials.keys_of(name)] if x in files]
        yield Piece(name, {f"{FOLDER}/{x}": (files[x], course.root / FOLDER / x) for x in names})


def _copy(shipped: Path, own: Path, seed: int) -> None:
    content = shipped.read_bytes()
    if shipped.suffix == ".ipynb" and seed_of(notebook := read_notebook(shipped)) == SELF_STUDY:
        set_seed(notebook, seed)
        content = f"{nbformat.writes(notebook)}\n".encode()
    write_whole(own, content)
