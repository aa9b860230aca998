"""Making a notebook's links fit the course: none is dead, and the next lecture is the right one."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from lmcourse.classroom.teaching.lectures import Lecture

_LINK = re.compile(r"\[([^\]\n]+)\]\((\d\d)-[^)#\n]*\.ipynb(#[^)\n]*)?\)")
_NEIGHBOURS = re.compile(r"^Before: \[[^\n]*?\.ipynb\)( · \*\*Next: [^\n]*?\)\*\*)?", re.MULTILINE)
_ROW = re.compile(r"^\|.*\n?", re.MULTILINE)
_LEARNT = re.compile(r"\]\((\d\d)-[^)]*\) *\| *(.*?) *(?<!\\)\|")
_MAP = re.compile(r"(?:^\| \[[^\]\n]+\]\(\d\d-.*\n?)+", re.MULTILINE)


def relinked(text: str, lectures: Sequence[Lecture]) -> str:
    """A link follows its lecture's number, whatever the file is now called."""
    files = {lecture.number: quote(lecture.path.name) for lecture in lectures}

    def link(found: re.Match[str]) -> str:
        if file := files.get(int(found[2])):
            return f"[{found[1]}]({file}{found[3] or ''})"
        return f"{found[1]} (not in this course)"

    return _LINK.sub(link, text)


def with_neighbours(text: str, lectures: Sequence[Lecture], place: int) -> str:
    """The line "Before: ... · Next: ...", for the lecture at this place in the order."""
    line = f"Before: {link_to(lectures[place - 1])}"
    line += "".join(f" · **Next: {link_to(x)}**" for x in lectures[place + 1 : place + 2])
    return _NEIGHBOURS.sub(lambda _: line, text)


def without_dropped_rows(text: str, lectures: Sequence[Lecture]) -> str:
    """A table, such as the glossary's, loses each row that is only about dropped lectures."""
    kept = {lecture.number for lecture in lectures}

    def row(found: re.Match[str]) -> str:
        linked = {int(number) for _, number, _ in _LINK.findall(found[0])}
        return found[0] if linked & kept or not linked else ""

    return _ROW.sub(row, text)


def with_map(text: str, lectures: Sequence[Lecture], then_do: Mapping[int, list[str]]) -> str:
    """The start page's table of lectures. A row keeps what it says that one learns."""

    def table(found: re.Match[str]) -> str:
        learnt = {int(number): words for number, words in _LEARNT.findall(found[0])}
        rows = (
            [link_to(x), learnt.get(x.number, ""), ", ".join(then_do.get(x.number, []))]
            for x in lectures[1:]
        )
        return "".join(f"| {' | '.join(row)} |\n".replace("|  |", "| |") for row in rows)

    return _MAP.sub(table, text, count=1)


def link_to(lecture: Lecture) -> str:
    title = f"{lecture.number:02} {lecture.title}" if lecture.number else "Start here"
    return f"[{as_text(title)}]({quote(lecture.path.name)})"


def as_text(text: str) -> str:
    r"""Words that stay words in Markdown, in a link or in a table.

    >>> print(as_text("Odds [and] <b>ends | bits"))
    Odds \[and\] \<b\>ends \| bits
    """
    return re.sub(r"[\[\]<>|*`&]", r"\\\g<0>", " ".join(text.split()))
