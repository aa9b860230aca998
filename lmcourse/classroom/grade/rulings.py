"""What the instructor has decided about a question, by a tag on its cell in the source."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from nbformat import NotebookNode

from lmcourse.classroom.course import CourseError
from lmcourse.classroom.gradebook.rows import Submission
from lmcourse.grading.notebook.cells import grade_id, is_marked, tags
from lmcourse.grading.notebook.points import DROPPED

ACCEPT, REJECT = "accept-edition-{}", "reject-edition-{}"
SAME_MEANING, ONLY_HERE = "same-meaning-{}", "only-here-{}"  # with the code of a change of words
ON_AN_EDITION = re.compile(r"(accept|reject)-edition-[1-9]\d*|(same-meaning|only-here)-[\da-f]{6}")
_RULING = re.compile(rf"{DROPPED}|{ON_AN_EDITION.pattern}")
_LIKE_ONE = re.compile(r"(?i)drop(p?ed)?|((accept|reject).?edition|same.?meaning|only.?here).*")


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


def refuse_misplaced(sources: Mapping[str, NotebookNode]) -> None:
    """A misspelt or misplaced tag would do nothing, while the instructor believed that it did."""
    for file, source in sources.items():
        for number, cell in enumerate(source.cells, start=1):
            for tag in filter(_LIKE_ONE.fullmatch, tags(cell)):
                has = f"Cell {number} of {file} has the tag `{tag}`"
                if not _RULING.fullmatch(tag):
                    raise CourseError(
                        f"{has}, which does nothing. Remove it, or spell it as in `{DROPPED}`, "
                        f"`{ACCEPT.format(1)}` or `{REJECT.format(1)}`. A tag for a change of "
                        "words ends in the code that `grade` printed for that change."
                    )
                if not is_marked(cell) and not tag.startswith(("same-meaning", "only-here")):
                    raise CourseError(
                        f"{has}, but no points. Move the tag to the cell that has the question's "
                        "points: its test, or its written answer."
                    )


def without(dropped: Collection[str], work: Submission) -> Submission:
    """The work as it counts. The gradebook keeps the marks, in case the tag is taken off again."""
    left_out = {x: replace(work.marks[x], is_dropped=True) for x in dropped if x in work.marks}
    return replace(work, marks=work.marks | left_out)
