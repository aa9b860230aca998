"""Rubric items: read from the source, added up, and followed when the instructor edits them."""

import contextlib
import difflib
import itertools
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from nbformat import NotebookNode

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook.rows import Item, Mark, Rubric, Submission
from lmcourse.grading.notebook.cells import grade_id, is_task, is_written, role

_HEADING = re.compile(r"^[#*_ ]*Rubric\b.*", re.MULTILINE | re.IGNORECASE)
# A bullet runs on through its further lines. In a code cell, each line begins with `#`.
_BULLET = r"^{0} *[-*+] +(.*(?:\n{0}(?! *[-*+] |.*END (?:SOLUTION|MARK SCHEME)){1}\S.*)*)\n?"
_VALUE = re.compile(r"\(([-+]?\d*\.?\d+) (?:point|mark)s?\):? (.+)")
SCALED = "scaled to the question's points"  # in the heading, it makes the values into shares


def split(cell: NotebookNode) -> tuple[Rubric, str]:
    """A question's items, and its text without them. A rubric in any other form has no items."""
    if not (is_written(cell) or is_task(cell)) or not (heading := _HEADING.search(cell.source)):
        return (), cell.source
    margins = ("#", " {2,}") if cell.cell_type == "code" else ("", " *")
    bullet = re.compile(_BULLET.format(*margins), re.MULTILINE)
    above, below = cell.source[: heading.end()], cell.source[heading.end() :]
    lines = [" ".join(x.replace(f"\n{margins[0]}", " ").split()) for x in bullet.findall(below)]
    found = [_VALUE.fullmatch(line.replace("(−", "(-", 1)) for line in lines]
    items = tuple(Item(x[2], float(x[1])) for x in found if x)
    if len({item.text for item in items}) != len(lines):
        return (), cell.source
    title = heading[0].replace("’", "'").lower()
    if SCALED in title:
        items = _scaled(items, float(role(cell).get("points", 0)))
    if items and title.replace(SCALED, "").strip("#*_ ,.:()") == "rubric":  # it would head nothing
        above = cell.source[: heading.start()]
    return items, above + bullet.sub("", below)


def most(rubric: Rubric) -> float:
    """What its items can earn together."""
    return round(sum(max(0, item.points) for item in rubric), 6)


def one_each(cell: NotebookNode) -> int:
    """How many things a rubric in plain text lists under "One point each", or 0."""
    heading = _HEADING.search(cell.source) if is_written(cell) or is_task(cell) else None
    if not heading or "one point each" not in heading[0].lower():
        return 0
    return len(re.findall(r"(?m)^(?:# )?(?:[-*+]|\d+\.) ", cell.source[heading.end() :]))


def _scaled(rubric: Rubric, points: float) -> Rubric:
    """In hundredths, rounded so that the items which earn points add up to the question's."""
    factor = points / most(rubric) if most(rubric) else 1
    ends = [round(factor * most(rubric[:at]), 2) for at in range(len(rubric) + 1)]
    values = [
        end - start if item.points > 0 else factor * item.points
        for item, (start, end) in zip(rubric, itertools.pairwise(ends), strict=True)
    ]
    return tuple(Item(x.text, round(value, 2)) for x, value in zip(rubric, values, strict=True))


def read(course: Course, assignment: str) -> dict[str, Rubric]:
    """Each question's items as the source now has them, by "notebook/cell"."""
    return {
        f"{file.removesuffix('.ipynb')}/{grade_id(cell)}": split(cell)[0]
        for file, source in course.notebooks("source", assignment).items()
        for cell in source.cells
    }


def hold_outdated(course: Course, assignment: str, everyone: Collection[Submission]) -> None:
    """Hold each mark that was added up from other items than the source now has."""
    rubrics = {}
    with contextlib.suppress(CourseError):  # with no source, no item can be vouched for
        rubrics = read(course, assignment)
    for work in everyone:
        for place, mark in work.marks.items():
            if mark.note.rubric and mark.note.rubric != rubrics.get(place):
                work.marks[place] = replace(mark, is_outdated=True)


def total(rubric: Rubric, ticks: Iterable[int], points: float) -> float:
    """The sum of the ticked items, kept between 0 and the question's points."""
    return _within(sum(rubric[at].points for at in ticks), points)


def successors(old: Rubric, new: Rubric) -> dict[int, int]:
    """The place in `new` of each item of `old`. For one that is reworded, it is a guess."""
    before, after = [item.text for item in old], [item.text for item in new]
    found = {at: after.index(text) for at, text in enumerate(before) if text in after}
    for at in sorted(set(range(len(old))) - set(found)):
        free = [text for place, text in enumerate(after) if place not in found.values()]
        if alike := difflib.get_close_matches(before[at], free, 1):
            found[at] = after.index(alike[0])
    if len(old) == len(new):  # wholly rewritten where it stood
        found |= {at: at for at in range(len(old)) if at not in found and at not in found.values()}
    return found


def carried(mark: Mark, rubric: Rubric) -> Mark:
    """The mark with its ticks moved to this rubric, and added up again."""
    places = successors(mark.note.rubric, rubric)
    ticks = sorted(places[at] for at in mark.note.ticks if at in places)
    manual = _within(total(rubric, ticks, mark.points) + mark.note.adjustment, mark.points)
    note = replace(mark.note, rubric=rubric, ticks=ticks)
    return replace(mark, manual=manual, note=note, is_outdated=False)


def can_follow(mark: Mark, rubric: Rubric, is_accepted: bool) -> bool:
    """Whether it can be carried with nobody looking at the answer again.

    New wording may ask for something else, so the instructor must first have accepted it.
    """
    old = mark.note.rubric
    is_known = {item.text for item in rubric} <= {item.text for item in old}
    keeps_ticks = set(mark.note.ticks) <= successors(old, rubric).keys()
    return bool(rubric) and keeps_ticks and (is_known or is_accepted)


def _within(mark: float, points: float) -> float:
    return round(max(0.0, min(mark, points)), 6)
