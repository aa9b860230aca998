"""All that the marking page shows of a question or an answer, as plain data for the browser."""

import functools
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, Literal

from nbformat import NotebookNode

from lmcourse.classroom.course import read_notebook
from lmcourse.classroom.grade import editions, rubrics
from lmcourse.classroom.grade.subjects import Script
from lmcourse.classroom.grade.wording import words
from lmcourse.classroom.gradebook import read_roster
from lmcourse.classroom.groups import authors
from lmcourse.classroom.mark import panes
from lmcourse.classroom.mark.marking import Answer, Marking, Pile
from lmcourse.classroom.mark.names import Hider, Names
from lmcourse.classroom.results import rendering
from lmcourse.files import digest
from lmcourse.grading import scores
from lmcourse.grading.notebook.cells import grade_id, is_test
from lmcourse.grading.notebook.points import restate

Card = dict[str, Any]


class Cards:
    """For the instructor's look at the "class" or at one "student", or for a "packet"."""

    def __init__(self, marking: Marking, purpose: Literal["class", "student", "packet"]) -> None:
        self._marking, self._purpose = marking, purpose
        self._read = functools.lru_cache(maxsize=1)(lambda path, outcome: read_notebook(path))
        self._hider = functools.lru_cache(maxsize=1)(self._new_hider)
        course, assignment = marking.course, marking.assignment
        self._sources = course.notebooks("source", assignment)
        self._as_given = functools.cache(
            functools.partial(editions.as_given, course, assignment, marking.releases)
        )
        self._read_names()

    def question(self, pile: Pile) -> Card:
        self._sources = self._marking.course.notebooks("source", self._marking.assignment)
        restate(self._sources[pile.notebook])
        items = [{"html": rendering.markdown(x.text), "points": x.points} for x in pile.rubric]
        guide = panes.guide(self._sources[pile.notebook], pile.name)
        return {"guide": guide, "items": items, "rubric": digest(pile.rubric)}

    def answer(self, answer: Answer) -> Card:
        mark, pile, is_packet = answer.mark, answer.pile, self._purpose == "packet"
        points, ticks = mark.automatic if mark.manual is None else mark.manual, []
        if mark.note.rubric and pile.rubric:
            carried = rubrics.carried(mark, pile.rubric)
            points, ticks = carried.manual, carried.note.ticks
        # A mark out of other points is not filled in, or Enter would keep 5 / 5 as 5 / 10.
        is_rescaled = mark.hold and mark.was_out_of is not None
        card = {
            "ticket": mark.ticket,
            "place": pile.place,
            "title": pile.title,
            "version": answer.version,
            "subject": mark.subject,
            "state": mark.hold or _settled(answer),
            "points": mark.points,
            "is_test": pile.is_test,
            "mark": "" if is_rescaled else _typed(points),
            "ticks": ticks,
            "comment": self.hider(answer)(answer.comment) if is_packet else answer.comment,
            "is_blank": pile.place in answer.submission.blanks,
        }
        # The page has a box for each of these only if the card has it.
        if not is_packet and (pile.is_test or mark.note.reason or self._purpose == "student"):
            card["reason"] = mark.note.reason
        if self._purpose == "student":
            card |= {"extra": _typed(mark.extra_credit), "extra_reason": mark.note.extra_reason}
        return card | self._work(answer)

    def hider(self, answer: Answer) -> Hider:
        logins = (login for login, _ in answer.grading.logins)
        return (
            str if self._purpose == "student" else self._hider(answer.submission.student, *logins)
        )

    def _new_hider(self, student: str, *logins: str) -> Hider:
        if student not in self._authors:  # they were collected while the page was open
            self._read_names()
        return self._names.hider(self._authors.get(student, []), [student, *logins])

    def _read_names(self) -> None:
        course, releases = self._marking.course, self._marking.releases.values()
        self._authors = authors(course, self._marking.assignment)
        people = read_roster(course).people | {x.id: x for y in self._authors.values() for x in y}
        ours = " ".join(cell.source for notebook in releases for cell in notebook.cells)
        self._names = Names(people.values(), ours)

    def _work(self, answer: Answer) -> Card:
        marking, pile, run, hide = self._marking, answer.pile, answer.grading, self.hider(answer)
        folder = marking.course.folder("autograded", marking.assignment, answer.submission.student)
        path, released = folder / pile.notebook, self._as_given(run.edition)[pile.notebook]
        script = Script(self._read(path, run.outcome) if path.exists() else released, released)
        is_packet, files = self._purpose == "packet", []
        for number, name in enumerate(run.documents, 1):
            # A file's name may hold its author's in any form.
            kind = PurePath(name).suffix if len(PurePath(name).suffix) <= 6 else ""
            title = name if self._purpose == "student" else hide(f"file-{number}{kind}")
            remedy = (
                "Leave this answer to the instructor." if is_packet else f"Open {folder / name}."
            )
            files.append(panes.document(folder / name, title, hide, remedy))
        if is_packet:  # a doubt may quote the name of a file
            doubts = ["Grading was unsure of this notebook, so look at the rest of their work too."]
            remarks = doubts * bool(run.doubts)
        else:
            # A doubt about one test begins with that test's name.
            others = {grade_id(x) for x in released.cells if is_test(x)} - {pile.name}
            starts = tuple(name + end for name in others for end in [": ", " earns more "])
            remarks = [x for x in run.doubts if not x.startswith(starts)]
            remarks += answer.mark.note.history
        remarks += _remarks(answer, script, path.exists())
        if files:
            titles = ", ".join(file["title"] for file in files)
            remarks.append(f"This came with the notebook, and is under the tabs above: {titles}.")
        then, now = (panes.wording(x, pile.name) for x in [released, self._sources[pile.notebook]])
        changed = [x for x in then if words(x) not in map(words, now)]
        earlier = (changed or then) if _words(then) != _words(now) else []
        return {"work": panes.work(script, pile.name, remarks, hide, earlier), "files": files}


def _words(cells: list[NotebookNode]) -> list[str]:
    return [word for cell in cells for word in words(cell)]


def _typed(number: float | None) -> str:
    return "" if number is None else f"{number:.12g}"


def _settled(answer: Answer) -> str:
    if marker := answer.mark.note.marker:
        return f"marked by {marker}"
    if answer.mark.manual is not None:
        return "marked"
    return "marked by its test" if answer.pile.is_test else "left blank, so 0"


def _remarks(answer: Answer, script: Script, was_handed_in: bool) -> Iterator[str]:
    """What the answer itself does not tell the marker."""
    mark, rubric = answer.mark, answer.pile.rubric
    if answer.grading.marked_on:
        yield (
            f"This work was run on {answer.grading.marked_on}. If the editions have different "
            "data, the student's numbers may differ from the model answer's."
        )
    if not was_handed_in:
        yield f"{answer.pile.notebook} was not handed in."
    elif answer.pile.is_test:
        told = scores.verdict(script.cell(answer.pile.name)).message
        yield f"The test gives {mark.automatic:g} of {mark.points:g}. {told}"
        if any(x.startswith(f"{answer.pile.name} earns more ") for x in answer.grading.doubts):
            yield "That is the higher of two editions' marks. On their own edition it may be lower."
    if answer.pile.is_test and mark.manual is not None:
        yield f"It was overridden with {mark.manual:g}. Empty the box to use the test's own mark."
    if mark.is_outdated:
        ticked = " ".join(f"“{mark.note.rubric[at].text}”" for at in mark.note.ticks) or "no item."
        yield f"Under the earlier rubric this had {mark.manual:g}, for {ticked}"
    if mark.extra_credit:
        yield f"Extra credit of {mark.extra_credit:g} is added to this mark."
    most = rubrics.most(rubric)
    if rubric and most < mark.points:
        yield f"The rubric's items add up to only {most:g} of this question's {mark.points:g}."
