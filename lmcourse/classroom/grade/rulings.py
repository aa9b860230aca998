"""What the instructor has decided about a question, by a tag on its cell in the source."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches

from nbformat import NotebookNode

from lmcourse.classroom.course import CourseError
from lmcourse.classroom.gradebook.rows import Submission
from lmcourse.files import digest
from lmcourse.grading.notebook.cells import grade_id, is_marked, tags
from lmcourse.grading.notebook.points import DROPPED

KEEP, ACCEPT, REJECT = "keep-edition-{}", "accept-edition-{}", "reject-edition-{}"
SAME_MEANING, ONLY_HERE, SAME_ANSWERS = "same-meaning-{}", "only-here-{}", "same-answers-{}"
_ON_A_CHANGE = re.compile(r"(same-meaning|only-here|same-answers)-[\da-f]{6}")
ON_AN_EDITION = re.compile(rf"(keep|accept|reject)-edition-[1-9]\d*|{_ON_A_CHANGE.pattern}")
_RULING = re.compile(rf"{DROPPED}|{ON_AN_EDITION.pattern}")
_LIKE_ONE = re.compile(
    r"(?i)drop(p?ed)?|((keep|accept|reject).?edition|same.?(meaning|answer)|only.?here).*"
)


def code_of(change: object) -> str:
    """What ends a tag on this very change, so that the tag cannot vouch for a later one."""
    return digest(change)[:6]


def place_of(file: str, cell: NotebookNode) -> str:
    """A cell as marks know it: "notebook/cell"."""
    return f"{file.removesuffix('.ipynb')}/{grade_id(cell)}"


def tagged(sources: Mapping[str, NotebookNode], tag: str) -> list[str]:
    """The questions that have this tag."""
    return [
        place_of(file, cell)
        for file, source in sources.items()
        for cell in source.cells
        if is_marked(cell) and tag in tags(cell)
    ]


def every_tag(sources: Mapping[str, NotebookNode]) -> list[str]:
    return [tag for source in sources.values() for cell in source.cells for tag in tags(cell)]


def refuse_misplaced(sources: Mapping[str, NotebookNode]) -> None:
    """A misspelt or misplaced tag would do nothing, while the instructor believed that it did."""
    for file, source in sources.items():
        for number, cell in enumerate(source.cells, start=1):
            for tag in filter(_LIKE_ONE.fullmatch, tags(cell)):
                has = f"Cell {number} of {file} has the tag `{tag}`"
                if not _RULING.fullmatch(tag):
                    raise CourseError(
                        f"{has}, which does nothing. Remove it, or spell it as in `{DROPPED}`, "
                        f"`{KEEP.format(1)}`, `{ACCEPT.format(1)}` or `{REJECT.format(1)}`. "
                        "Copy any other tag whole from what `grade` printed."
                    )
                if not is_marked(cell) and not _ON_A_CHANGE.fullmatch(tag):
                    raise CourseError(
                        f"{has}, but no points. Move the tag to the cell that has the question's "
                        "points: its test, or its written answer."
                    )


def mistyped(sources: Mapping[str, NotebookNode], doubts: Iterable[str]) -> list[str]:
    """A note on each tag whose code is nearly one that a doubt still asks for."""
    asked = {x[0][-6:] for doubt in doubts for x in _ON_A_CHANGE.finditer(doubt)}
    return [
        f"The tag `{tag}` is for no change that is in doubt. Did you mean `{tag[:-6]}{near}`?"
        for tag in filter(_ON_A_CHANGE.fullmatch, every_tag(sources))
        for near in get_close_matches(tag[-6:], asked, n=1, cutoff=0.8)
        if near != tag[-6:]
    ]


def without(dropped: Collection[str], work: Submission) -> Submission:
    """The work as it counts. The gradebook keeps the marks, in case the tag is taken off again."""
    left_out = {x: replace(work.marks[x], is_dropped=True) for x in dropped if x in work.marks}
    return replace(work, marks=work.marks | left_out)
