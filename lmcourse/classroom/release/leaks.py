"""What would give an answer away. Each finding is a cause and a remedy, for the instructor."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import PurePosixPath

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from traitlets.config import Config

from lmcourse.grading.notebook.cells import grade_id, lines

_REGIONS = ["solution", "hiddentests", "hidden", "markscheme", "markingscheme", "rubric"]
_EDGES = {"start", "starts", "stop", "end", "ends", "edn", "ned"}  # and whatever is like "begin"
_LABEL = re.compile(
    r"^[\s#*_>-]*(rubric|model (answer|solution)|mark(ing)? scheme)[*_]*\s*([.:(]|, scaled|$)",
    re.IGNORECASE,
)
_TELLING_NAME = re.compile(
    r"(?<![a-z])(solutions?|solns?|sols?|solved|answers?|answerkey|rubrics?|hidden"
    r"|mark(ing)?[ _-]?schemes?)(?![a-z])"
)
_EXPORTS = {".html", ".pdf", ".tex"}
_SHORTEST_SECRET = 12  # characters: `x = 1` may well stand in two places
_KEEP_BACK = "Move it out of the source folder or, if students are meant to have it, rename it."


def place(notebook: str, number: int, cell: NotebookNode) -> str:
    """Where a cell is, for a message. Cells count from 1."""
    return f"{notebook}, cell {number}" + (f" ({grade_id(cell)})" if grade_id(cell) else "")


def marker_faults(name: str, source: NotebookNode, config: Config) -> Iterator[str]:
    """Markers that are misspelt or have no partner, and so do not hide what they should."""
    solutions, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
    scheme = ClearMarkScheme(config=config)
    pairs = [
        (solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
        (tests.begin_test_delimeter, tests.end_test_delimeter),
        (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
    ]
    markers = [marker for pair in pairs for marker in pair]
    for number, cell in enumerate(source.cells, start=1):
        where, rows = place(name, number, cell), lines(cell.source)
        misspelt = [x for x in rows if _is_like_marker(x) and not any(m in x for m in markers)]
        if misspelt:
            yield (
                f"{where} has {misspelt[0]!r:.80}, which hides nothing. "
                f"Write each marker exactly: {', '.join(markers)}."
            )
            continue
        for begin, end in pairs:
            order = [begin in row for row in rows if begin in row or end in row]
            if order != [True, False] * (len(order) // 2):
                yield f"{where}: {begin} and {end} do not come in pairs. Add the missing one."


def leaks(
    references: Mapping[str, NotebookNode],
    drafts: Mapping[str, NotebookNode],
    files: Mapping[str, bytes],
) -> Iterator[str]:
    """What the students' notebooks and side files still hold of the instructor's version."""
    secrets = {}
    for name, draft in drafts.items():
        for number, (full, cell) in enumerate(
            zip(references[name].cells, draft.cells, strict=True), start=1
        ):
            kept = set(lines(cell.source))
            removed = [x for x in lines(full.source) if x not in kept and not x.startswith("#")]
            if len("".join(removed)) >= _SHORTEST_SECRET:
                secrets[place(name, number, cell)] = removed

    for name, draft in drafts.items():
        if not any(map(grade_id, draft.cells)) and _has_telling_name(name):
            yield f"{name} would be released whole, and its name suggests solutions. {_KEEP_BACK}"
        for number, cell in enumerate(draft.cells, start=1):
            where, rows = place(name, number, cell), lines(cell.source)
            if marker := next(filter(_is_like_marker, rows), None):
                yield f"{where} has {marker!r:.80}, which hides nothing. Correct the marker."
            elif label := next(filter(_LABEL.search, rows), None):
                yield (
                    f"{where} shows students {label!r:.80}. Move it into a solution or mark "
                    "scheme region or, if they are meant to see it, head it 'How this is marked'."
                )
            elif original := _copied(secrets, rows):
                yield f"{where} repeats what is hidden in {original}. Delete the copy."
            elif cell.get("outputs"):
                yield f"{where} has outputs. Turn nbgrader's ClearOutput step back on."

    stems = {name.removesuffix(".ipynb").lower() for name in drafts}
    for name, content in files.items():
        path, text = PurePosixPath(name.lower()), content.decode(errors="ignore")
        if re.search(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)", text):
            yield f"The file {name} holds a hidden region. Move it out of the source folder."
        elif original := _copied(secrets, lines(text)):
            yield f"The file {name} repeats what is hidden in {original}. Move it out of source."
        elif ".ipynb" in path.name or (path.stem in stems and path.suffix in _EXPORTS):
            yield f"The file {name} may be a copy of the notebook, solutions and all. {_KEEP_BACK}"
        elif _has_telling_name(name):
            yield f"The file {name} would be released, and looks like solutions. {_KEEP_BACK}"


def _is_like_marker(line: str) -> bool:
    """Whether the line, or its comment, was meant to begin or end a region.

    >>> [_is_like_marker(x) for x in ["x = 1  # Begin soluton", "SOLUTION END", "BeginSolution"]]
    [True, True, True]
    >>> [_is_like_marker(x) for x in ["## Hidden tests", "# find solution", "end = solution"]]
    [False, False, False]
    """
    comment = line.rstrip("# ").rpartition("#")[2]
    if len(comment) > 80 or re.search(r"\w\s*[=(.,]+\s*\w", comment):
        return False
    words = re.findall(r"[a-z]+", re.sub(r"^\W*(begin|end)", r"\1 ", comment.lower()))
    return len(words) > 1 and any(
        (edge in _EDGES or get_close_matches(edge, ["begin"], cutoff=0.75))
        and get_close_matches("".join(rest), _REGIONS, cutoff=0.85)
        for edge, rest in [(words[0], words[1:]), (words[-1], words[:-1])]
    )


def _has_telling_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(_TELLING_NAME.search(words))


def _copied(secrets: Mapping[str, list[str]], rows: list[str]) -> str | None:
    """The place of a secret that these lines hold nearly all of, even as comments."""
    present = {row.lstrip("# ") for row in rows}
    for where, secret in secrets.items():
        if sum(len(row) for row in secret if row in present) >= 0.8 * len("".join(secret)):
            return where
    return None
