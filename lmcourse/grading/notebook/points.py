"""Keeps what a notebook's text says about points in line with its cells' metadata.

A number is rewritten only where its place shows that it counts marks: at the end of a heading,
after the label of a part, and in the opening words on the whole assignment.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from nbformat import NotebookNode

from lmcourse.grading.notebook.cells import grade_id, is_marked, is_solution, is_test, role, tags

DROPPED = "dropped"  # the tag of a question that no longer counts

_NUMBER = r"\d+(?:\.\d+)?"
_AMOUNT = re.compile(rf"(?P<number>{_NUMBER})(?P<gap>\s+)(?P<unit>point|mark|pt)s?\b", re.I)
_BRACKETED = re.compile(rf"[(\[]{_AMOUNT.pattern}[)\]]", re.I)
_WORTH = re.compile(rf"\bworth\s+{_AMOUNT.pattern}", re.I)
_WHOLE = re.compile(
    r"^This (?:homework|assignment|project|quiz|exam|lab|problem set)"
    rf"(?: goes with [^.]*\.\s+It)?(?:\s+takes [^.]*\sand)?\s+is\s+worth\s+{_AMOUNT.pattern}"
    r"(?=[.,:]|\s+in\s+(?:all|total))"
    rf"(?::\s+(?P<tests>{_NUMBER}) for [\w ]*automatic[\w ]*, and (?P<rest>{_NUMBER}) for work"
    r" that a person marks)?",
    re.MULTILINE,
)
_HEADING = re.compile(r"^(#{1,6}) .*", re.MULTILINE)
_PART = re.compile(r"^(?:\*\*)?\(\w{1,4}\)", re.MULTILINE)
_LABEL = re.compile(r"\*\*[^*]+\*\*|(?:\*\*)?(?:\(\w{1,4}\)|(?:Question|Part) [\w.]+:?)")
_OF_DATA = re.compile(r"\b(through|of|with|between|using|from|the|these|to|only)\W*$", re.I)
_NOT_PROSE = re.compile(r"^```.*?^```|`[^`\n]*`", re.MULTILINE | re.DOTALL)

_Place = tuple[int, int]  # a cell, and a character in it
_END = 10**9  # a cell's points come after all of its text


@dataclass
class _Statement:
    """A number of points in brackets."""

    at: int
    found: re.Match[str]
    kind: str  # "heading", "label", or "loose" for one that may count something else
    cells: list[int] = field(default_factory=list)  # those that it may be about
    is_sure: bool = False  # whether it is about all of those, and they have no other part

    @property
    def start(self) -> _Place:
        """That of its line."""
        return self.at, self.found.string.rfind("\n", 0, self.found.start()) + 1

    @property
    def number(self) -> float:
        return float(self.found["number"])


def worth(cell: NotebookNode) -> float:
    """What a cell counts for."""
    counts = is_marked(cell) and DROPPED not in tags(cell)
    return float(role(cell).get("points", 0)) if counts else 0


def without_amounts(text: str) -> str:
    """The text with its numbers of points left out, to compare what two versions ask."""
    text = _WHOLE.sub(lambda found: re.sub(r"[\d.]", "", found[0]), text)
    for statement in reversed(list(_statements(0, text))):
        if statement.kind != "loose":
            text = text[: statement.found.start()] + text[statement.found.end() :]
    return text


def restate(notebook: NotebookNode, points: Mapping[str, float] | None = None) -> list[str]:
    """Rewrite the stated points, and return a line on each that disagrees and is left as it is.

    `points`, by grade id, take the place of those in the metadata.
    """
    cells = notebook.cells
    worths = {
        at: (points or {}).get(grade_id(cell), worth(cell))
        for at, cell in enumerate(cells)
        if is_marked(cell)
    }
    texts = {
        at: _NOT_PROSE.sub(lambda found: " " * len(found[0]), cell.source)
        for at, cell in enumerate(cells)
        if cell.cell_type == "markdown" and not is_solution(cell) and worths
    }
    edits: list[tuple[int, tuple[int, int], str]] = []
    left, known = [], {*worths.values(), round(sum(worths.values()), 6)}

    for group in _groups(texts, list(worths)):
        first, stated = group[0], round(sum(x.number for x in group), 6)
        sums = [round(sum(map(worths.__getitem__, x)), 6) for x in _readings(first, cells)]
        known.update(sums)
        if stated in sums:
            continue
        if len(group) == len(sums) == 1 and first.is_sure:
            edits.append((first.at, *_amount(first.found, sums[0])))
        elif sums[-1]:
            said = " and ".join(x.found[0] for x in group)
            names = " and ".join(grade_id(cells[at]) for at in first.cells)
            left.append(f"Cell {first.at + 1} says {said}, but {names} is worth {sums[-1]:g}.")

    for at, text in texts.items():
        whole = _WHOLE.search(text) if at < min(worths) else None
        if whole:
            tests = sum(x for place, x in worths.items() if is_test(cells[place]))
            edits.append((at, *_amount(whole, sum(worths.values()))))
            for name, number in [("tests", tests), ("rest", sum(worths.values()) - tests)]:
                edits += [(at, whole.span(name), f"{number:g}")] if whole[name] else []
        for found in _WORTH.finditer(text):
            is_whole = whole and whole.start("number") == found.start("number")
            if not is_whole and float(found["number"]) not in known:
                left.append(
                    f"Cell {at + 1} says “{' '.join(found[0].split())}”, but no question is, and "
                    f"the whole is worth {sum(worths.values()):g}."
                )

    for at, (start, end), text in sorted(edits, reverse=True):
        cells[at].source = cells[at].source[:start] + text + cells[at].source[end:]
    return left


def _amount(found: re.Match[str], number: float) -> tuple[tuple[int, int], str]:
    """Where a match has its number and unit, and what belongs there."""
    end = found.end("unit") + (found.string[found.end("unit") :][:1].lower() == "s")
    unit = found["unit"] + "s" * (number != 1)
    return (found.start("number"), end), f"{number:g}{found['gap']}{unit}"


def _groups(texts: Mapping[int, str], marked: Sequence[int]) -> Iterator[list[_Statement]]:
    """The statements. Those that share one answer, such as its criteria, come together."""
    found = [x for at, text in texts.items() for x in _statements(at, text)]
    headings = [
        ((at, x.start()), len(x[1])) for at, text in texts.items() for x in _HEADING.finditer(text)
    ]
    parts = [(at, x.start()) for at, text in texts.items() for x in _PART.finditer(text)]
    parts += [x.start for x in found if x.kind == "label"]

    def level(statement: _Statement) -> int:
        above = [x for place, x in headings if place <= statement.start]
        return above[-1] if above else 6

    for own in found:
        start = own.start
        ends: list[_Place] = [x for x, depth in headings if x > start and depth <= level(own)]
        if own.kind != "heading":
            ends += [*parts, *(x for x, _ in headings)]
        # What ends it comes after its first answer, for several parts may share that.
        first = next(((at, _END) for at in marked if at >= own.at), (_END, 0))
        end = min((x for x in ends if x > first), default=(_END, 0))
        own.cells = [at for at in marked if start < (at, _END) < end]
        if own.kind == "heading":
            own.is_sure = not any(start < x < first for x in ends)
        elif own.kind == "label":
            last = max(((at, _END) for at in marked if at < own.at), default=(-1, 0))
            own.is_sure = all(x == start for x in parts if last < x < first)

    def share(statement: _Statement) -> tuple[str, int, list[int]]:
        depth = level(statement) if statement.kind == "heading" else 0
        return statement.kind, depth, statement.cells[:1]

    for _, group in itertools.groupby(sorted((x for x in found if x.cells), key=share), share):
        yield list(group)


def _statements(at: int, text: str) -> Iterator[_Statement]:
    for found in _BRACKETED.finditer(text):
        before = text[: found.start()].rpartition("\n")[2].strip()
        after = text[found.end() :].partition("\n")[0]
        is_heading = _HEADING.match(before) and not after.strip(" *_#")
        kind = "heading" if is_heading else "label" if _LABEL.fullmatch(before) else "loose"
        if not _OF_DATA.search(before):
            yield _Statement(at, found, kind)
        elif kind != "loose":
            yield _Statement(at, found, "loose")


def _readings(statement: _Statement, cells: Sequence[NotebookNode]) -> list[list[int]]:
    """The cells that it is about. If more text comes between them, it may mean only the first."""
    own = statement.cells
    prose = (at for at in range(own[0] + 1, own[-1]) if cells[at].cell_type == "markdown")
    end = next((at for at in prose if not is_solution(cells[at])), None)
    if end is None or statement.kind == "heading":
        return [own]
    return [[at for at in own if at < end], own]
