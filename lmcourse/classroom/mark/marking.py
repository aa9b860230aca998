"""The marks that a person gives: what there is to mark, and saving one."""

import datetime
import getpass
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade import digests, rubrics, rulings
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.gradebook.backups import back_up
from lmcourse.classroom.gradebook.rows import Grading, Mark, Rubric, Submission
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.classroom.groups import authors
from lmcourse.classroom.results.status import next_step
from lmcourse.classroom.settings import read_settings
from lmcourse.files import digest
from lmcourse.grading.notebook.points import DROPPED
from lmcourse.grading.notebook.sections import questions


class ChangedMeanwhile(CourseError):
    """The answer or its mark is no longer what the marker was looking at."""


@dataclass(frozen=True)
class Pile:
    """One question."""

    notebook: str  # its file name
    name: str
    title: str
    is_test: bool
    rubric: Rubric = ()

    @property
    def place(self) -> str:
        return f"{self.notebook.removesuffix('.ipynb')}/{self.name}"


@dataclass(frozen=True)
class Given:
    """What a marker gives for one answer. A mark of None takes back the one that is there."""

    mark: float | None
    comment: str = ""
    ticks: Sequence[int] = ()  # places in the pile's rubric
    reason: str = ""
    extra: tuple[float | None, str] | None = None  # credit and its reason; None leaves them be


@dataclass(frozen=True)
class Answer:
    """One student's place in a pile."""

    pile: Pile
    submission: Submission

    @property
    def mark(self) -> Mark:
        return self.submission.marks[self.pile.place]

    @property
    def comment(self) -> str:
        return self.submission.comments.get(self.pile.place, "")

    @property
    def grading(self) -> Grading:
        return self.submission.grading or Grading()

    @property
    def version(self) -> str:
        """It changes with a regrade that changes what the marker sees, or another marker's mark."""
        mark = self.mark
        given = [mark.given_for, mark.manual, mark.extra_credit, mark.note, self.comment]
        return digest([mark.subject, given])[:20]

    def marked(self, given: Given, marker: str) -> Mark:
        """The mark as it would be with this, which is refused if it cannot be right."""
        old, points, rubric = self.mark, given.mark, self.pile.rubric
        if points is not None and not 0 <= points <= old.points:
            raise CourseError(f"Give a mark from 0 to {old.points:g}, not {points:g}.")
        if not all(0 <= at < len(rubric) for at in given.ticks):
            raise CourseError("An item is ticked that the rubric does not have.")
        note = replace(old.note, marker=marker, reason=given.reason.strip(), origin="")
        if self.pile.is_test and points in (old.automatic, None):
            points = None  # agreeing with a test does not override it
            if old.manual is not None and note.reason == old.note.reason:
                note = replace(note, reason="")  # it was the override's
        note = replace(note, rubric=(), ticks=[], adjustment=0)
        if points is not None and (given.ticks or points == 0):  # any other is a plain mark
            ticks = sorted(set(given.ticks))
            beyond = round(points - rubrics.total(rubric, ticks, old.points), 6)
            note = replace(note, rubric=rubric, ticks=ticks, adjustment=beyond)
        extra, why = given.extra or (old.extra_credit, note.extra_reason)
        note = replace(note, extra_reason=why.strip() if extra else "")
        if not old.hold and (points, note.ticks) == (old.manual, old.note.ticks):
            note = replace(note, marker=old.note.marker)  # to leave a mark as it is gives none
        is_unmarked = points is None and old.automatic is None
        new = replace(old, manual=points, extra_credit=extra, is_flagged=is_unmarked, note=note)
        note = replace(note, history=[*note.history, *_changes(old, new, marker)])
        return replace(new, note=note, given_for=old.given_for if is_unmarked else old.subject)

    def write(self, gradebook: Gradebook, assignment: str, mark: Mark, comment: str) -> None:
        gradebook.save_given(mark)
        gradebook.save_comment(assignment, self.submission.student, self.pile.place, comment)


class Marking:
    """One assignment's questions, and the answers to them."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.marker = os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
        self.releases = course.notebooks("release", assignment)
        self.piles = [
            Pile(file, x.name, x.title, is_test=not x.is_manual)
            for file, released in self.releases.items()
            for x in questions(released)
        ]
        self.read_rubrics()
        self._verdicts: dict[tuple[str, str], bool] = {}
        self._backup: Path | None = None
        self._last: Answer | None = None  # the last whose mark this sitting changed

    def read_rubrics(self) -> bool:
        """Take the rubrics as the source now has them, and say whether any has changed."""
        before, now = self.piles, rubrics.read(self.course, self.assignment)
        self.piles = [replace(pile, rubric=now.get(pile.place, ())) for pile in before]
        return self.piles != before

    def answers(self) -> list[list[Answer]]:
        """What a person has a say in, by pile, with tests last. The order tells nothing."""
        with open_gradebook(self.course) as gradebook:
            everyone = gradebook.submissions(self.assignment)
        dropped = set(read_settings(self.course).dropped)
        groups = authors(self.course, self.assignment).items()
        present = {folder for folder, group in groups if {x.id for x in group} - dropped}
        graded = [x for x in everyone.values() if x.student in present and self._was_graded(x)]
        rubrics.hold_outdated(self.course, self.assignment, graded)
        piles, counted = [], self.counted()
        for pile in sorted(self.piles, key=lambda pile: pile.is_test):
            answers = [Answer(pile, x) for x in graded if pile in counted and pile.place in x.marks]
            answers = [x for x in answers if x.mark.is_by_hand or not pile.is_test]
            piles.append(sorted(answers, key=lambda answer: answer.mark.ticket))
        return piles

    def answers_of(self, student: str) -> list[Answer]:
        """Every answer in one folder of work, in the assignment's order, if it is graded."""
        with open_gradebook(self.course) as gradebook:
            work = gradebook.submission(self.assignment, student)
        rubrics.hold_outdated(self.course, self.assignment, [work])
        piles = self.counted() if self.is_graded(work) else []
        return [Answer(pile, work) for pile in piles if pile.place in work.marks]

    def is_graded(self, submission: Submission) -> bool:
        """Whether the notebook in autograded/ is the one that the gradebook's marks are about."""
        run = submission.grading or Grading()
        outcome = digests.of_outcome(self.course, self.assignment, submission)
        verdict = not run.failure and run.outcome == outcome
        self._verdicts[submission.student, run.outcome] = verdict
        return verdict

    def save(self, answer: Answer, given: Given) -> None:
        """Commit a mark, unless the answer or its mark has changed since it was read."""
        with open_gradebook(self.course, writing=True) as gradebook:
            now = self._reread(gradebook, answer)
            if not self.is_graded(now.submission) or now.version != answer.version:
                raise ChangedMeanwhile("This answer was regraded, or marked by someone else.")
            if self._last and not self._still_stands(gradebook, self._last):
                self._backup = self._last = None  # after an undo, only that copy has those marks
            mark = now.marked(given, self.marker)
            now.write(gradebook, self.assignment, mark, given.comment.strip())
            if (saved := self._reread(gradebook, now)).version != now.version:
                self._last = saved
        # One copy for each sitting, which always has its last mark.
        last, self._backup = self._backup, back_up(self.course)
        if last and last != self._backup:
            last.unlink(missing_ok=True)

    def counted(self) -> list[Pile]:
        """The questions that are not dropped."""
        dropped = rulings.tagged(self.course.notebooks("source", self.assignment), DROPPED)
        return [pile for pile in self.piles if pile.place not in dropped]

    def _reread(self, gradebook: Gradebook, answer: Answer) -> Answer:
        return Answer(answer.pile, gradebook.submission(self.assignment, answer.submission.student))

    def _still_stands(self, gradebook: Gradebook, answer: Answer) -> bool:
        now = self._reread(gradebook, answer)
        return answer.pile.place in now.submission.marks and now.version == answer.version

    def _was_graded(self, submission: Submission) -> bool:
        """`is_graded` as it last was: to ask again would read the whole class's notebooks."""
        key = submission.student, (submission.grading or Grading()).outcome
        return self._verdicts.get(key) or self.is_graded(submission)


def save_mark(
    course: Course, assignment: str, student: str, question: str, mark: float, comment: str = ""
) -> None:
    """Save one mark, as the marking page would. `question` is the cell's grade id."""
    marking = Marking(course, assignment)
    if [pile.name for pile in marking.piles].count(question) != 1:
        known = ", ".join(pile.name for pile in marking.piles) or "none"
        raise CourseError(f"{question!r} is not one question. They are: {known}.")
    answers = [x for x in marking.answers_of(student) if x.pile.name == question]
    if question not in [pile.name for pile in marking.counted()]:
        raise CourseError(f"{question} is dropped. To mark it, take off its tag in the source.")
    if not answers:
        raise CourseError(f"This is not graded. Run `lmcourse grade {assignment}`.")
    marking.save(answers[0], Given(mark, comment))


def nothing_to_mark(course: Course, assignment: str) -> CourseError:
    return CourseError(f"There is nothing to mark by hand. Next: {next_step(course, assignment)}")


def _changes(old: Mark, new: Mark, marker: str) -> list[str]:
    """Lines for a mark's history. To give a first mark is no change."""
    start, lines = f"On {datetime.date.today()}, {marker}", []
    was, now = (x.automatic if x.manual is None else x.manual for x in [old, new])
    if was is not None and was != now:
        whose = f"{old.note.marker}'s mark" if old.note.marker else "the mark"
        to = "no mark" if now is None else f"{now:g}"
        lines.append(f"{start} changed {whose} from {was:g} to {to}. {new.note.reason}")
    if (old.extra_credit or 0) != (new.extra_credit or 0):
        lines.append(
            f"{start} made the extra credit {new.extra_credit or 0:g}. {new.note.extra_reason}"
        )
    return [line.strip() for line in lines]
