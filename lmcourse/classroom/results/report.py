"""`lmcourse report`: how the class did, and what to teach again. It names no student."""

import ast
import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from lmcourse.classroom.course import Course, read_notebook
from lmcourse.classroom.results.asked import questions_of
from lmcourse.classroom.results.markers import Comparison, ItemUse, compare, item_uses
from lmcourse.classroom.results.pages import template
from lmcourse.classroom.results.standings import Standing, require_graded, standings
from lmcourse.classroom.settings import read_settings
from lmcourse.classroom.teaching.lectures import lecture_title
from lmcourse.files import write_whole
from lmcourse.grading.notebook.cells import grade_id, is_test
from lmcourse.grading.notebook.names import parse
from lmcourse.grading.notebook.sections import MarkedCell, questions

_BINS = 10


@dataclass(frozen=True)
class QuestionSummary:
    """How the class did on one question. There is no mean until every answer is marked."""

    question: MarkedCell
    points: float
    mean: float | None
    full: int  # students with all the points
    waiting: int

    @property
    def share(self) -> float:
        return (self.mean or 0) / self.points


@dataclass(frozen=True)
class Mistake:
    """A mistake that a key names, and how many students made it."""

    question: MarkedCell
    message: str
    students: int


@dataclass(frozen=True)
class Lesson:
    """The questions on one lecture, or on several, and the share of their points earned."""

    name: str
    share: float
    points: float


@dataclass(frozen=True)
class Report:
    """Scores are final once all are. Until then they cover the questions marked for everyone."""

    assignment: str
    statuses: dict[str, int]
    scores: list[float]
    out_of: float
    basis: str
    results: list[QuestionSummary]  # hardest first
    waiting: list[QuestionSummary]
    mistakes: list[Mistake]  # commonest first
    lessons: list[Lesson]  # weakest first
    items: list[ItemUse]  # question by question
    comparisons: list[Comparison]
    is_entered: bool  # the marks were given elsewhere, so there are no notebooks

    @property
    def bins(self) -> list[int]:
        """How many scored in each tenth of the points. The last holds full marks too."""
        tenths = (math.floor(round(_BINS * x / self.out_of, 9)) for x in self.scores)
        counts = Counter(max(0, min(tenth, _BINS - 1)) for tenth in tenths)
        return [counts[tenth] for tenth in range(_BINS)]

    def headlines(self) -> list[str]:
        """The report in a few sentences."""
        found = [", ".join(f"{n} {status}" for status, n in self.statuses.items()) + "."]
        if self.scores:
            median, mean = statistics.median(self.scores), statistics.fmean(self.scores)
            found.append(
                f"{self.basis}, out of {self.out_of:g}: median {median:g}, mean {mean:.1f}, "
                f"from {min(self.scores):g} to {max(self.scores):g}."
            )
        if self.results and (hardest := self.results[0]).share < 1:
            found.append(f"Hardest: “{hardest.question.title}” ({hardest.share:.0%} earned).")
        if self.mistakes:
            first = self.mistakes[0]
            found.append(
                f"Commonest mistake ({first.students} of the class), "
                f"in “{first.question.title}”: {first.message}"
            )
        if (
            worst := max(self.items, key=lambda x: x.cost / x.answers, default=None)
        ) and worst.cost:
            found.append(
                f"Commonest rubric item {'missed' if worst.item.points > 0 else 'ticked'} "
                f"({worst.cost} of {worst.answers}), in “{worst.question.title}”: {worst.item.text}"
            )
        for x in (x for x in self.comparisons if x.differs):
            means = ", ".join(f"{who} {statistics.fmean(own):.1f}" for who, own in x.marks.items())
            found.append(f"Markers differ on “{x.question.title}”. Their means are: {means}.")
        if self.comparisons and not any(x.differs for x in self.comparisons):
            found.append("There is no clear sign that markers differ.")
        if self.lessons and (weakest := self.lessons[0]).share < 1:
            found.append(f"Revisit {weakest.name} ({weakest.share:.0%} earned).")
        return found


def summarise(course: Course, assignment: str) -> Report:
    """The report on those whose grading stands, and who are not excused."""
    everyone = standings(course, assignment)
    counted = [x for x in everyone if x.marks and x.status != "excused"]
    require_graded(assignment, counted or [x for x in everyone if not x.marks])
    mistakes: list[Mistake] = []
    terms = read_settings(course).terms(assignment)
    is_entered = bool(terms.entered)
    results = {
        place: _result(question, place, counted)
        for place, question in questions_of(course, assignment, terms.entered_points).items()
        if is_entered or counted[0].points.get(place)
    }
    for name, source in ({} if is_entered else course.notebooks("source", assignment)).items():
        stem = name.removesuffix(".ipynb")
        asked = {x.name: x for x in questions(source) if f"{stem}/{x.name}" in results}
        paths = {
            x.student: course.folder("autograded", assignment, x.folder) / name for x in counted
        }
        mistakes += _mistakes(source, asked, [(x, paths[x.student]) for x in counted])

    items, comparisons = [], []
    for place, result in results.items():
        once = {x.folder: x.given[place] for x in counted if place in x.given}  # for a group too
        items += item_uses(result.question, list(once.values()))
        if result.question.is_manual:
            comparisons += compare(result.question, list(once.values()))

    marked = {place: result for place, result in results.items() if result.mean is not None}
    if all(x.score is not None for x in counted):
        scores, out_of = [x.score or 0 for x in counted], counted[0].out_of
        basis = "Final scores"
    else:  # those who are finished first are no fair sample: a blank answer needs no marking
        scores = [sum(x.marks[place] or 0 for place in marked) for x in counted]
        out_of = sum(result.points for result in marked.values())
        basis = "Scores on the questions marked for everyone, before any late penalty"
    return Report(
        assignment=assignment,
        statuses={str(x): n for x, n in Counter(x.status for x in everyone).most_common()},
        scores=scores if out_of else [],
        out_of=out_of,
        basis=basis,
        results=sorted(marked.values(), key=lambda result: result.share),
        waiting=[result for result in results.values() if result.mean is None],
        mistakes=sorted(mistakes, key=lambda mistake: -mistake.students),
        lessons=_lessons(course, list(marked.values())),
        items=items,
        comparisons=comparisons,
        is_entered=is_entered,
    )


def write_report(course: Course, report: Report) -> Path:
    """Write the report as a page that needs no other file."""
    page = course.root / f"{report.assignment}-report.html"
    write_whole(page, template("report.html.j2").render(report=report).encode())
    return page


def _result(question: MarkedCell, place: str, counted: Sequence[Standing]) -> QuestionSummary:
    points = counted[0].points[place]
    marks = [mark for x in counted if (mark := x.marks[place]) is not None]
    waiting, full = len(counted) - len(marks), sum(mark >= points for mark in marks)
    return QuestionSummary(
        question, points, None if waiting else statistics.fmean(marks), full, waiting
    )


def _mistakes(
    source: NotebookNode, asked: dict[str, MarkedCell], work: list[tuple[Standing, Path]]
) -> list[Mistake]:
    """Only the messages that a key holds are counted, so no student's text gets into the report."""
    named = {grade_id(x): _messages(x) for x in source.cells if is_test(x) and grade_id(x) in asked}
    made = Counter[tuple[str, str]]()
    for standing, path in work:
        places = {name: f"{path.stem}/{name}" for name in named if named[name]}
        lost = {x for x, p in places.items() if (standing.marks[p] or 0) < standing.points[p]}
        for cell in read_notebook(path).cells if lost and path.is_file() else []:
            if grade_id(cell) in lost:
                told = {_told(output) for output in cell.get("outputs", [])}
                made.update((grade_id(cell), message) for message in named[grade_id(cell)] & told)
    return [Mistake(asked[name], message, n) for (name, message), n in sorted(made.items())]


def _told(output: NotebookNode) -> str | None:
    """A key's message, if this is one, without what it adds about the answer's entries."""
    is_refusal = output.get("ename") == "WrongAnswer"
    text = output.evalue if is_refusal else output.get("metadata", {}).get("lmcourse")
    return text and re.sub(r" (Right: `.*|No entry is right\.)$", "", text)


def _messages(test: NotebookNode) -> set[str]:
    """Every text that the test spells out. Running its key to ask would load the library."""
    nodes = ast.walk(tree) if (tree := parse(test.source)) else []
    return {x.value for x in nodes if isinstance(x, ast.Constant) and isinstance(x.value, str)}


def _lessons(course: Course, results: list[QuestionSummary]) -> list[Lesson]:
    groups = defaultdict(list)
    for result in results:
        if result.question.lectures:
            groups[result.question.lectures].append(result)
    lessons = []
    for numbers, group in groups.items():
        points = sum(result.points for result in group)
        share = sum(result.mean or 0 for result in group) / points
        lessons.append(
            Lesson(" and ".join(lecture_title(course, x) for x in numbers), share, points)
        )
    return sorted(lessons, key=lambda lesson: lesson.share)
