"""What an edition put in other words. The old words may have misled its students."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from textwrap import shorten

from nbformat import NotebookNode

from lmcourse.classroom.grade.rulings import ONLY_HERE, SAME_MEANING, code_of, place_of
from lmcourse.classroom.grade.subjects import LOGIN_LINE
from lmcourse.files import digest
from lmcourse.grading.notebook.cells import is_solution, is_test
from lmcourse.grading.notebook.points import without_amounts
from lmcourse.grading.notebook.sections import heading
from lmcourse.grading.notebook.stripping import visible_part

_DOCUMENT = re.compile(r"\.(png|jpe?g|gif|svg|webp|pdf|html?|md|docx?|odt|rtf)$", re.IGNORECASE)


@dataclass(frozen=True)
class _Passage:
    """What a student reads in one cell. A test has no words, and its content is its place."""

    section: int
    words: list[str]
    content: str


@dataclass(frozen=True)
class _Change:
    tests: Mapping[str, int]  # the section of each, in the edition that has these words
    section: int
    what: str
    between: list[str]  # the contents before and after


class Wording:
    """All that students read in one edition. `files` has the digest of each side file."""

    def __init__(self, notebooks: Mapping[str, NotebookNode], files: Mapping[str, str]) -> None:
        self.documents = {name: own for name, own in files.items() if is_document(name)}
        self.passages: list[_Passage] = []
        self.tests: dict[str, int] = {}  # the section of each
        section = 0
        for file in sorted(notebooks):
            for at, cell in enumerate(notebooks[file].cells):
                section += bool(heading(cell)) or at == 0
                if is_test(cell):
                    self.tests[place_of(file, cell)] = section
                    self.passages.append(_Passage(section, [], place_of(file, cell)))
                elif own := words(cell):
                    pictures = list((cell.get("attachments") or {}).values())
                    self.passages.append(_Passage(section, own, digest([own, pictures])))


def is_document(side_file: str) -> bool:
    """Whether people read it. Work is run on each edition's own copy of any other file."""
    return bool(_DOCUMENT.search(side_file))


def words(cell: NotebookNode) -> list[str]:
    """Of given code only the comments count, as work is run on each edition's own code."""
    text = LOGIN_LINE.sub("", visible_part(cell.source))
    if cell.cell_type == "code" and not is_solution(cell):
        text = "\n".join(re.findall("#.*", text))
    return without_amounts(text).split()


def reworded(then: Wording, now: Wording, tags: Collection[str]) -> dict[str, list[str]]:
    """Each test that a change bears on, with a doubt for each such change.

    A question may rest on the words of an earlier one, so a change bears on all that follows it.
    """
    found: dict[str, list[str]] = {}
    in_both = then.tests.keys() & now.tests.keys()
    for change in [*_in_cells(then, now), *_in_documents(then, now)]:
        code = code_of(change.between)
        same, only_here = SAME_MEANING.format(code), ONLY_HERE.format(code)
        if same in tags:
            continue
        what = f"In this student's edition, {change.what}."
        remedy = f"If it means the same, tag that cell `{same}` in the source, and grade again."
        here = f"{what} That may have cost them marks. {remedy} If not, confirm or change each one."
        later = (
            f"{what} They lost marks at a later question. {remedy} If the meaning has changed, but "
            f"no later question rests on it, tag it `{only_here}`."
        )
        for place, section in change.tests.items():
            is_later = section > change.section and only_here not in tags
            if (section == change.section or is_later) and place in in_both:
                found.setdefault(place, []).append(later if is_later else here)
    return found


def _in_cells(then: Wording, now: Wording) -> Iterator[_Change]:
    before, after = ([x.content for x in own.passages] for own in [then, now])
    for kind, a, b, c, d in SequenceMatcher(a=before, b=after, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        gone = [x for x in then.passages[a:b] if x.words]
        for new in (x for x in now.passages[c:d] if x.words):
            if old := max(gone, key=lambda x: _compared(x, new).quick_ratio(), default=None):
                gone.remove(old)
                what = f"{_named(new)} had {_edits(old, new)}"
                yield _Change(now.tests, new.section, what, [old.content, new.content])
            else:
                what = f"{_named(new)} was not there"
                yield _Change(now.tests, new.section, what, ["", new.content])
        for old in gone:
            what = f"there was also {_named(old)}"
            yield _Change(then.tests, old.section, what, [old.content, ""])


def _in_documents(then: Wording, now: Wording) -> Iterator[_Change]:
    for name in sorted(then.documents | now.documents):
        old, new = then.documents.get(name, ""), now.documents.get(name, "")
        if old != new:
            naming = (x.section for x in now.passages if name in " ".join(x.words))
            what = f"the file {name} was not as it is now"
            yield _Change(now.tests, next(naming, 1), what, [old, new])


def _compared(old: _Passage, new: _Passage) -> SequenceMatcher[str]:
    return SequenceMatcher(a=old.words, b=new.words, autojunk=False)


def _edits(old: _Passage, new: _Passage) -> str:
    edits = [
        f"{_quoted(old.words[a:b], 80)} for {_quoted(new.words[c:d], 80)}"
        for group in _compared(old, new).get_grouped_opcodes(2)
        for a, b, c, d in [(group[0][1], group[-1][2], group[0][3], group[-1][4])]
    ]
    return ", and ".join(edits) or "another picture"


def _named(passage: _Passage) -> str:
    return f"the cell {_quoted(passage.words, 40)}"


def _quoted(text: list[str], width: int) -> str:
    return f"“{shorten(' '.join(text), width)}”"
