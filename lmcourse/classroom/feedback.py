"""A page for each student: their work, their marks, and a message for each mistake.

nbgrader's own page prints hidden tests and mark schemes. This one takes the instructor's cells from
the release, so it cannot.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from rich.text import Text

from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.marks import score, total
from lmcourse.grading.cells import is_test, role

_VERDICTS = {"WrongAnswer", "Unanswered"}  # errors whose message was written for the student


@dataclass
class _Block:
    """One cell, as the page shows it."""

    kind: str
    source: str
    texts: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    name: str = ""
    points: float | None = None
    score: float | None = None
    comment: str | None = None
    message: str = ""


def write_feedback(course: Course, assignment: str) -> dict[str, list[Path]]:
    """Write the pages, and return each student's. Work that is not graded gets none."""
    released = course.notebooks("release", assignment)
    template = _template()
    pages: dict[str, list[Path]] = {student: [] for student in course.students(assignment)}
    with course.gradebook() as gradebook:
        for student in pages:
            for name, original in released.items():
                graded = course.folder("autograded", assignment, student) / name
                page = course.folder("feedback", assignment, student) / f"{graded.stem}.html"
                record = _record(gradebook, graded, assignment, student)
                if record is None:
                    page.unlink(missing_ok=True)  # it would show marks that no longer stand
                    continue
                blocks = _blocks(read_notebook(graded), original, record)
                text = template.render(
                    title=graded.stem, student=student, marks=total([record]), blocks=blocks
                )
                page.parent.mkdir(parents=True, exist_ok=True)
                page.write_text(text, encoding="utf-8")
                pages[student].append(page)
    if not any(pages.values()):
        raise CourseError(f"Nothing is graded yet. Run `lmcourse grade {assignment}` first.")
    return pages


def _record(gradebook: Any, graded: Path, assignment: str, student: str) -> Any:
    try:
        record = gradebook.find_submission_notebook(graded.stem, assignment, student)
    except MissingEntry:
        return None
    return record if graded.is_file() else None


def _template() -> jinja2.Template:
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
    environment.filters["markdown"] = MarkdownWithMath(renderer=IPythonRenderer(escape=True)).render
    return environment.get_template("feedback.html.j2")


def _blocks(graded: NotebookNode, released: NotebookNode, record: Any) -> list[_Block]:
    given = {role(cell).get("grade_id"): cell.source for cell in released.cells}
    grades = {grade.name: grade for grade in record.grades}
    comments = {comment.name: comment.comment for comment in record.comments}
    blocks = []
    for cell in graded.cells:
        name = role(cell).get("grade_id", "")
        is_students = not name or role(cell).get("solution")
        block = _Block(cell.cell_type, cell.source if is_students else given.get(name, ""))
        block.comment = comments.get(name)
        if name in grades:
            grade = grades[name]
            block.name, block.points, block.score = name, grade.max_score, score(grade)
        has_hidden_part = block.source.strip() != cell.source.strip()
        for output in cell.get("outputs", []):
            if is_test(cell) and output.get("ename") in _VERDICTS:
                block.message = output.evalue
            elif not has_hidden_part:
                _show(output, block)
            elif output.output_type == "error":
                block.message = f"The check stopped with {output.ename}."
        blocks.append(block)
    return blocks


def _show(output: NotebookNode, block: _Block) -> None:
    """Keep text and pictures: HTML could run a script, and a traceback could quote a test."""
    data = output.get("data", {})
    if output.output_type == "error":
        block.texts.append(f"{output.ename}: {output.evalue}")
    elif "image/png" in data:
        block.images.append(data["image/png"])
    else:
        text = output.get("text") or data.get("text/plain", "")
        block.texts.append(Text.from_ansi(text).plain)
