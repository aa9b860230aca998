"""Which questions an edition put in other words. The old words may have misled its students."""

import textwrap

from nbformat import NotebookNode

from lmcourse.classroom.grade.rulings import SAME_AS, place_of
from lmcourse.files import digest
from lmcourse.grading.notebook.cells import grade_id, is_answer, is_marked, is_test, tags
from lmcourse.grading.notebook.points import without_amounts
from lmcourse.grading.notebook.sections import heading
from lmcourse.grading.notebook.stripping import visible_part


def reworded(
    file: str, then: NotebookNode, now: NotebookNode, source: NotebookNode, number: int
) -> dict[str, str]:
    """Each test whose question has changed since edition `number`, with its doubt."""
    tag = SAME_AS.format(number)
    settled = {_name(x) for x in source.cells if tag in tags(x)}
    before, today, found = _questions(then), _questions(now), {}
    for test in filter(is_test, now.cells):
        if grade_id(test) in settled or grade_id(test) not in before:
            continue
        old, cells = list(map(_words, before[grade_id(test)])), today[grade_id(test)]
        changed = [x for x in cells if _words(x) not in old]
        if unsettled := [x for x in changed if _name(x) not in settled]:
            what, where = f"The cell “{textwrap.shorten(unsettled[0].source, 50)}”", "that cell"
        elif len(old) > len(cells):
            what, where = f"The text above {grade_id(test)}", "its test"
        else:
            continue
        found[place_of(file, test)] = (
            f"{what} was different in edition {number}, which this student had, and that may have "
            f"cost them marks. If it means what it did, tag {where} `{tag}` in the source, and "
            "grade again. If not, confirm or change each mark."
        )
    return found


def _questions(notebook: NotebookNode) -> dict[str, list[NotebookNode]]:
    """The cells that put each test's question: its own section's, and those of no question's."""
    found = {}
    general: list[NotebookNode] = []
    section: list[NotebookNode] = []
    claimed = 0  # how many of the section's cells have a question below them
    for cell in notebook.cells:
        if heading(cell):
            general, section, claimed = general + section[claimed:], [], 0
        if is_test(cell):
            found[grade_id(cell)] = general + section
        elif is_answer(cell) or (cell.cell_type == "markdown" and not is_marked(cell)):
            section.append(cell)
        claimed = len(section) if is_marked(cell) else claimed
    return found


def _name(cell: NotebookNode) -> str:
    return grade_id(cell) or _words(cell)


def _words(cell: NotebookNode) -> str:
    text = without_amounts(visible_part(cell.source))
    return digest([text.split(), list((cell.get("attachments") or {}).values())])
