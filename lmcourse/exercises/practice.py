"""A lecture's exercises and quiz. Their keys are in `lectures/`, out of the reader's sight."""

import importlib
import sys

from lmcourse.exercises.journal import Journal, lecture_source
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Quiz
from lmcourse.exercises.verdicts import Verdict
from lmcourse.exercises.work import Namespace


class Practice:
    """The exercises and the quiz of one lecture. In a workspace, answers count as progress.

    >>> practice = Practice(lecture=2)
    >>> practice.check("sse_of_line")
    ○ Not answered yet. `sse_of_line` is not defined. Write your answer, then run its cell.
    """

    def __init__(self, lecture: int) -> None:
        self.lecture = lecture
        self._journal = Journal()
        self._keys = importlib.import_module(f"lmcourse.exercises.lectures.lecture{lecture:02}")

    @property
    def exercises(self) -> list[str]:
        """The names of the answers that this lecture asks for."""
        return [declare.__name__ for declare in self._keys.EXERCISES]

    @property
    def quiz_names(self) -> list[str]:
        """The names under which the quiz's questions are recorded."""
        return [item.name for item in self._keys.QUIZ]

    def question(self, name: str) -> Question:
        """The checks on the answer called `name`."""
        if name not in self.exercises:
            raise ValueError(
                f"Lecture {self.lecture} has no exercise {name!r}. "
                f"Give one of these names, in quotes: {', '.join(self.exercises)}."
            )
        declared = Question(name)
        getattr(self._keys, name)(declared)
        return declared

    def check(self, name: str) -> Verdict:
        """Check the notebook's variable or function called `name`."""
        verdict = self.question(name).judge(Namespace(sys._getframe(1).f_globals))
        if notice := self._record(name, verdict):
            print(notice)
        return verdict

    def quiz(self) -> Quiz:
        """The lecture's quiz."""
        return Quiz(self._keys.QUIZ, self._record)

    def _record(self, name: str, verdict: Verdict) -> str:
        """Note an answer, and give whatever the learner must be told about the progress file."""
        if verdict.status != "unanswered":
            self._journal.record(lecture_source(self.lecture), {name: verdict.status})
        return self._journal.notice()
