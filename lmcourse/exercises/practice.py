"""A notebook's exercises and quiz. The keys are in the course's `keys/`, out of sight."""

import contextlib
import runpy
import sys
from pathlib import Path
from typing import Any

from lmcourse import materials
from lmcourse.exercises.journal import Journal, lecture_source
from lmcourse.exercises.questions import Question
from lmcourse.exercises.quizzes import Quiz
from lmcourse.exercises.verdicts import Verdict
from lmcourse.exercises.work import Namespace

REFRESHERS = ("probability", "linear-algebra", "numpy-pandas")


class Practice:
    """The exercises and the quiz of a lecture or a refresher. In a workspace, answers are recorded.

    >>> practice = Practice(lecture=2)
    >>> practice.check("sse_of_line")
    ○ Not answered yet. `sse_of_line` is not defined. Write your answer, then run its cell.
    >>> Practice(refresher="probability").source
    'refresher-probability'
    """

    def __init__(
        self, lecture: int | None = None, *, refresher: str | None = None, beside: Path = Path()
    ) -> None:
        """An instructor's keys are `beside` the notebook. A student's are installed."""
        if lecture is not None and refresher is None:
            self.source = lecture_source(lecture)  # what its answers are filed under
        elif lecture is None and refresher in REFRESHERS:
            self.source = f"refresher-{refresher}"
        else:
            raise ValueError(
                "Give either a lecture, as in `Practice(lecture=2)`, or a refresher, as in "
                f'`Practice(refresher="probability")`. The refreshers are {", ".join(REFRESHERS)}.'
            )
        self.lecture = lecture
        self._journal = Journal()
        self._folder = keys_folder(beside)
        path = self._folder / materials.keys_of(self.source)
        if not path.is_file() and lecture not in materials.lectures_in(self._folder):
            raise ValueError(
                f"This course has no {self.source}. Check the number in `Practice`. "
                "If it is right, your instructor has taken the lecture out of the course."
            )
        keys = read_keys(path) if path.is_file() else {}
        self._exercises = {declare.__name__: declare for declare in keys.get("EXERCISES", [])}
        self._quiz = keys.get("QUIZ", [])

    @property
    def exercises(self) -> list[str]:
        """The names of the answers that this notebook asks for."""
        return list(self._exercises)

    @property
    def quiz_names(self) -> list[str]:
        """The names under which the quiz's questions are recorded."""
        return [item.name for item in self._quiz]

    def question(self, name: str) -> Question:
        """The checks on the answer called `name`."""
        if name not in self.exercises:
            owner = "This refresher" if self.lecture is None else f"Lecture {self.lecture}"
            raise ValueError(
                f"{owner} has no exercise {name!r}. "
                f"Give one of these names, in quotes: {', '.join(self.exercises)}."
            )
        declared = Question(name)
        with contextlib.chdir(self._folder):
            self._exercises[name](declared)
        return declared

    def check(self, name: str) -> Verdict:
        """Check the notebook's variable or function called `name`."""
        verdict = self.question(name).judge(Namespace(sys._getframe(1).f_globals))
        if notice := self._record(name, verdict):
            print(notice)
        return verdict

    def quiz(self) -> Quiz:
        """The notebook's quiz."""
        return Quiz(self._quiz, self._record)

    def _record(self, name: str, verdict: Verdict) -> str:
        """Note an answer, and give whatever the learner must be told about the progress file."""
        if verdict.status != "unanswered":
            self._journal.record(self.source, {name: verdict.status})
        return self._journal.notice()


def keys_folder(beside: Path = Path()) -> Path:
    """The folder of lectures whose keys serve a notebook in this one."""
    has_own = any((beside / materials.KEYS).glob("lecture[0-9][0-9].py"))
    return beside.resolve() if has_own else materials.NOTEBOOKS


def read_keys(path: Path) -> dict[str, Any]:
    """Run a file of keys among the lectures, so that it finds their data and modules by name."""
    folder = str(path.parents[1])
    sys.path.append(folder)
    try:
        with contextlib.chdir(folder):
            return runpy.run_path(str(path))
    finally:
        sys.path.remove(folder)
