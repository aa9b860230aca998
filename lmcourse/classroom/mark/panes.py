"""The two panes of the marking page: a student's work, and the guide to marking it."""

import base64
import mimetypes
import re
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from lmcourse.classroom.grade import rubrics
from lmcourse.classroom.grade.subjects import LOGIN_LINE, Script
from lmcourse.classroom.mark.names import Hider
from lmcourse.classroom.results import rendering
from lmcourse.classroom.results.pages import message, template
from lmcourse.grading.notebook.cells import grade_id, is_marked, is_solution, is_test
from lmcourse.grading.notebook.sections import heading

_MARKER = re.compile(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME|HIDDEN TESTS).*\n?")
_LARGEST_SENT, _LARGEST_TEXT = 25 * 10**6, 10**6  # bytes in one file


def guide(source: NotebookNode, name: str) -> str:
    """The model answer, then the question as it was put. The page lists the rubric's items."""
    cells = source.cells
    place = [grade_id(cell) for cell in cells].index(name)
    start, text = _start(cells, place), wording(source, name)

    def shown(*some: NotebookNode) -> list[Markup]:
        texts = (_MARKER.sub("\n" * (x.cell_type != "code"), rubrics.split(x)[1]) for x in some)
        return list(map(rendering.source, some, texts))

    parts = [("Model answer", shown(cells[place])), ("Question", shown(*text))]
    if is_test(cells[place]):
        models = shown(*filter(is_solution, cells[start:place]))
        parts = [parts[1], ("Model answers", models), ("The test", parts[0][1])]
    return _page(parts)


def wording(notebook: NotebookNode, name: str) -> list[NotebookNode]:
    """The text that puts a question."""
    place = [grade_id(cell) for cell in notebook.cells].index(name)
    cells = notebook.cells[_start(notebook.cells, place) : place]
    return [x for x in cells if x.cell_type == "markdown" and not _is_marked(x)]


def _start(cells: Sequence[NotebookNode], place: int) -> int:
    return max((i for i in range(place + 1) if heading(cells[i])), default=0)


def work(
    script: Script,
    name: str,
    remarks: Sequence[str],
    hide: Hider,
    earlier_wording: Sequence[NotebookNode] = (),
) -> str:
    """The answer, the student's work around it, and folded away, the rest of their work."""

    def shown(some: Sequence[NotebookNode]) -> list[Markup]:
        found = []
        for cell in some:
            is_login = cell.cell_type == "code" and LOGIN_LINE.search(cell.source)
            if is_test(cell) or (is_login and not is_solution(cell)):
                continue
            if not script.is_given(cell) and cell.source.strip():
                found.append(rendering.source(cell, hide(cell.source)))
            found += [rendering.output(_unnamed(x, hide)) for x in cell.get("outputs", [])]
        return found

    answer, lead_up, rest = script.parts(name)
    nothing = Markup(
        '<p class="quiet">Nothing is written here. Look at the rest of their work.</p>'
    )
    parts = [
        ("Before you mark", [Markup("<p>{}</p>").format(message(hide(x))) for x in remarks]),
        ("Answer", shown(answer) or [nothing]),
        ("They had the question in other words", list(map(rendering.source, earlier_wording))),
        ("Their figures and work that lead up to it", shown(lead_up)),
    ]
    return _page(parts, shown(rest))


def document(path: Path, title: str, hide: Hider, remedy: str) -> dict[str, str]:
    """A file that came with the notebook: a `page` that we made of it, or its `content`."""
    kind = mimetypes.guess_type(path.name)[0] or ""
    if not path.is_file() or path.stat().st_size > _LARGEST_SENT:
        why = Markup("<p>This file cannot be shown here. {}</p>").format(remedy)
        return {"title": title, "page": _page([(title, [why])])}
    content = path.read_bytes()
    packed = base64.b64encode(content).decode()
    if kind in rendering.PICTURES:
        data = {kind: packed}
    elif kind.startswith("text/") and len(content) < _LARGEST_TEXT:
        text = hide(content.decode(errors="replace"))
        data = {"text/plain": text, kind: text}
    else:
        return {"title": title, "content": packed, "kind": kind}
    shown = rendering.output({"output_type": "display_data", "data": data})
    return {"title": title, "page": _page([(title, [shown])])}


def _page(parts: Sequence[tuple[str, list[Markup]]], folded: Sequence[Markup] = ()) -> str:
    return template("pane.html.j2").render(parts=parts, folded=folded)


def _is_marked(cell: NotebookNode) -> bool:
    return is_solution(cell) or is_marked(cell)


def _unnamed(output: NotebookNode, hide: Hider) -> dict[str, object]:
    data = {
        kind: hide(content) if kind.startswith("text/") else content
        for kind, content in output.get("data", {}).items()
    }
    texts = {key: hide(output[key]) for key in ["text", "evalue"] if key in output}
    return {**output, **texts, "data": data}
