"""A page for each student: their work, their marks, and a message for each mistake.

nbgrader's own page prints hidden tests and mark schemes. This one takes the instructor's cells from
the release, and never reads the source. A rubric's items come with the mark that used them.
"""

import copy
import functools
import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.grade.editions import as_given
from lmcourse.classroom.gradebook.rows import Mark
from lmcourse.classroom.results import rendering
from lmcourse.classroom.results.pages import message, template
from lmcourse.classroom.results.standings import Standing, require_graded, standings
from lmcourse.classroom.settings import read_settings
from lmcourse.files import write_whole
from lmcourse.grading import scores
from lmcourse.grading.notebook.cells import grade_id, is_solution, is_test, lines
from lmcourse.grading.notebook.points import restate
from lmcourse.grading.notebook.sections import MarkedCell, questions

_SHORTEST_SECRET = 12  # characters: `x = 1` may well stand in two places
_WITHHELD = "This is not shown, as it quotes a hidden check."


@dataclass
class _Block:
    """One cell, as the page shows it."""

    parts: list[Markup] = field(default_factory=list)
    is_answer: bool = False
    comment: str = ""
    question: MarkedCell | None = None
    points: float = 0
    mark: float | None = None
    given: Mark | None = None
    is_dropped: bool = False
    message: Markup = field(default_factory=Markup)


def write_feedback(
    course: Course, assignment: str, everyone: Sequence[Standing] | None = None
) -> dict[str, list[Path]]:
    """Write the page of each student who handed in. Work whose grading does not stand gets none."""
    if read_settings(course).terms(assignment).entered:
        raise CourseError(
            f"The marks of {assignment} were given elsewhere, so it has no feedback pages. "
            "`lmcourse term` writes each student a statement."
        )
    releases = course.notebooks("release", assignment)
    pages: dict[str, list[Path]] = {}
    everyone = standings(course, assignment) if everyone is None else everyone
    require_graded(assignment, everyone)
    for standing in everyone:
        page = course.folder("feedback", assignment, standing.student) / f"{assignment}.html"
        if not standing.marks:
            page.unlink(missing_ok=True)  # it would show marks that no longer stand
            if standing.status not in ["missing", "excused"]:
                pages[standing.student] = []
            continue
        text = feedback_page(course, assignment, releases, standing)
        write_whole(page, text.encode(errors="replace"))
        pages[standing.student] = [page]
    return pages


def feedback_page(
    course: Course, assignment: str, releases: dict[str, NotebookNode], standing: Standing
) -> str:
    folder = course.folder("autograded", assignment, standing.folder)
    releases = as_given(course, assignment, releases, standing.edition)
    blocks = [x for name in releases for x in _blocks(folder / name, releases[name], standing)]
    return template("feedback.html.j2").render(
        rendering=rendering, assignment=assignment, standing=standing, blocks=blocks
    )


def _blocks(path: Path, released: NotebookNode, standing: Standing) -> Iterator[_Block]:
    asked = {question.name: question for question in questions(released)}
    released = NotebookNode(cells=[copy.copy(cell) for cell in released.cells])
    restate(released, {x: standing.points[f"{path.stem}/{x}"] for x in asked})  # as they now are
    if not path.is_file():
        yield _Block([Markup("<p><b>{} was not handed in.</b></p>").format(path.name)])
    cells = read_notebook(path).cells if path.is_file() else released.cells
    given = {grade_id(x): x for x in released.cells if grade_id(x) and not is_solution(x)}
    secrets = _secrets(cells, given)
    for cell in cells:
        name, place = grade_id(cell), f"{path.stem}/{grade_id(cell)}"
        public = given.get(name, cell)
        block = _Block([rendering.source(public)], is_solution(cell))
        block.comment = standing.comments.get(place, "")
        has_hidden_part = lines(public.source) != lines(cell.source)
        if not has_hidden_part:  # else anything that it printed, drew or raised may be a secret
            block.parts += [_unless_secret(rendering.output(x), secrets) for x in _outputs(cell)]
        if name in asked and place in standing.points:
            block.question = asked[name]
            block.points, block.mark = standing.points[place], standing.marks[place]
            block.given, block.is_dropped = standing.given.get(place), place in standing.dropped
            tested = block.given.automatic if block.given else None  # before any override
            if is_test(cell) and path.is_file() and (tested or 0) < block.points:
                block.message = _message(cell, has_hidden_part, secrets)
        yield block


def _outputs(cell: NotebookNode) -> list[NotebookNode]:
    outputs: list[NotebookNode] = cell.get("outputs", [])
    verdicts = ["execute_result", "error"] if is_test(cell) else []
    return [output for output in outputs if output.output_type not in verdicts]


def _message(test: NotebookNode, has_hidden_part: bool, secrets: list[str]) -> Markup:
    """Why a test cost marks. An ordinary assert's own message shows only if none is hidden."""
    last = test.outputs[-1] if test.outputs else NotebookNode()
    if "ename" not in last and "lmcourse" not in last.get("metadata", {}):
        return Markup()
    text = scores.verdict(test).message or "Not answered."
    if not has_hidden_part and last.get("evalue", "") not in text:
        text = f"{text} {last.evalue}"
    return _unless_secret(message(text), secrets)


def _secrets(cells: Sequence[NotebookNode], given: dict[str, NotebookNode]) -> list[str]:
    """The hidden lines of code. A student's cell can print them, from IPython's history."""
    public = "\n".join(given.get(grade_id(cell), cell).source for cell in cells)
    hidden = (
        line
        for cell in cells
        if grade_id(cell) in given
        for line in _hidden_lines(cell.source, given[grade_id(cell)].source)
    )
    return [line for line in hidden if line not in public]


@functools.lru_cache(maxsize=512)
def _hidden_lines(full: str, public: str) -> list[str]:
    removed = set(lines(full)) - set(lines(public))
    # Lines of prose belong to a mistake's message, which is there to be shown.
    return [x for x in removed if len(x) >= _SHORTEST_SECRET and re.search(r"[=(#]|assert", x)]


def _unless_secret(shown: Markup, secrets: list[str]) -> Markup:
    text = html.unescape(re.sub(r"<[^>]*>", "", shown))
    is_telling = any(secret in text for secret in secrets)
    return Markup('<span class="quiet">{}</span>').format(_WITHHELD) if is_telling else shown
