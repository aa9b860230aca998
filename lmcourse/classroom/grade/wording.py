"""Which questions an edition put in other words. The old words may have misled its students."""

from difflib import SequenceMatcher
from textwrap import shorten

from nbformat import NotebookNode

from lmcourse.classroom.grade.rulings import SAME_AS, place_of
from lmcourse.files import digest
from lmcourse.grading.notebook.cells import grade_id, is_answer, is_marked, is_test, tags
from lmcourse.grading.notebook.points import without_amounts
from lmcourse.grading.notebook.sections import heading
from lmcourse.grading.notebook.stripping import visible_part


def reworded(
    file: str, then: NotebookNode, now: NotebookNode, source: NotebookNode, number: int
) -> dict[str, list[str]]:
    """Each test whose question has changed since edition `number`, with a doubt for each change."""
    tag = SAME_AS.format(number)
    settled = {_name(x) for x in source.cells if tag in tags(x)}
    before, today, found = _questions(then), _questions(now), {}
    # Each cell bears on many tests, and `status` and `export` come here for every assignment.
    digests = {
        id(x): _digest(x) for x in [*then.cells, *now.cells] if is_answer(x) or not is_marked(x)
    }

    def not_in(others: list[NotebookNode], cells: list[NotebookNode]) -> list[NotebookNode]:
        known = {digests[id(x)] for x in others}
        return [x for x in cells if digests[id(x)] not in known]

    for test in filter(is_test, now.cells):
        if grade_id(test) in settled or grade_id(test) not in before:
            continue
        old, new = before[grade_id(test)], today[grade_id(test)]
        gone, changed = not_in(new, old), not_in(old, new)
        changes = [
            (f"The cell “{shorten(x.source, 40)}” {_difference(x, gone)}", "that cell")
            for x in changed
            if _name(x) not in settled
        ]
        if len(old) > len(new):
            changes.append((f"There was more text above {grade_id(test)}", "its test"))
        if changes:
            found[place_of(file, test)] = [
                f"{what} in edition {number}, which this student had. That may have cost them "
                f"marks. If the meaning is the same, tag {where} `{tag}` in the source, and grade "
                "again. If not, confirm or change each mark."
                for what, where in changes
            ]
    return found


def _difference(cell: NotebookNode, gone: list[NotebookNode]) -> str:
    """How the likest of the cells that have gone differed from this one."""
    new = words(cell)
    pairs = [(SequenceMatcher(a=x, b=new, autojunk=False), x) for x in map(words, gone)]
    if not pairs:
        return "was not there"
    matcher, old = max(pairs, key=lambda pair: pair[0].ratio())
    edits = [
        f"“{shorten(' '.join(old[a:b]), 80)}” for “{shorten(' '.join(new[c:d]), 80)}”"
        for group in matcher.get_grouped_opcodes(2)
        for a, b, c, d in [(group[0][1], group[-1][2], group[0][3], group[-1][4])]
    ]
    return f"had {', and '.join(edits)}" if edits else "had another picture"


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
    return grade_id(cell) or _digest(cell)


def words(cell: NotebookNode) -> list[str]:
    return without_amounts(visible_part(cell.source)).split()


def _digest(cell: NotebookNode) -> str:
    return digest([words(cell), list((cell.get("attachments") or {}).values())])
