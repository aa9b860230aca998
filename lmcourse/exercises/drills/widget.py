"""The drill widget: one problem at a time, without end."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import traitlets

from lmcourse.exercises.drills import KINDS, mastery, page
from lmcourse.exercises.journal import Journal, Outcome
from lmcourse.plots.live import Scripted, stand_in

_EXAMPLE = KINDS["line_from_sums"]
_SCRIPT = Path(__file__).with_suffix(".js")
_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")


class Drill(Scripted):
    """Exam-style problems. `kind` is a name in `KINDS`; without one, weak ideas come up most.

    Each problem counts once towards progress: by its first check, or as a miss if its solution
    is shown before that.
    """

    menus = traitlets.Dict().tag(sync=True)
    sheet = traitlets.Dict().tag(sync=True)  # the problem, which changes only on `next`
    feedback = traitlets.Dict().tag(sync=True)

    def __init__(self, kind: str | None = None, seed: int | None = None) -> None:
        kinds = mastery.kinds()
        if not kinds:
            raise ValueError("The lectures of this course have no drills.")
        if kind is not None and kind not in kinds:
            raise ValueError(f"There is no drill {kind!r}. Give one of: {', '.join(kinds)}.")
        menus = {
            "kinds": [[name, f"{x.lecture:02} · {x.title}"] for name, x in kinds.items()],
            "lectures": mastery.lectures(),
            "kind": kind or "",
        }
        super().__init__(_SCRIPT, _STYLE, menus=menus)
        self._journal, self._rng = Journal(), np.random.default_rng(seed)
        self._example = kinds[kind] if kind else _EXAMPLE
        self._outcomes: dict[int, Outcome] = {}  # by the problem's number
        self._number, self._notice = 0, ""
        self.next(kind)
        self.on_msg(self._follow)

    def next(self, kind: str | None = None, up_to: int | None = None) -> None:
        """Set a new problem. One that was passed over counts for nothing."""
        history = self._journal.read()
        self.kind = mastery.kinds()[kind] if kind else mastery.choose(history, self._rng, up_to)
        self.problem = self.kind.problem(self._rng)
        self._number += 1
        self._replies, self._solution = [""] * len(self.problem.parts), ""
        self.sheet = {
            "number": self._number,
            "question": page.question(self.kind, self.problem),
            "fields": page.fields(self.problem),
        }
        self._show()

    def check(self, answers: Sequence[str]) -> None:
        """Judge what was typed or chosen for each part."""
        verdicts = [x.judge(typed) for x, typed in zip(self.problem.parts, answers, strict=True)]
        statuses = {verdict.status for verdict in verdicts}
        if "wrong" in statuses or statuses == {"right"}:
            self._record("wrong" if "wrong" in statuses else "right")
        self._replies = [verdict._repr_html_() for verdict in verdicts]
        self._show()

    def solve(self) -> None:
        """Show the steps."""
        self._record("shown")
        self._solution = page.solution(self.problem)
        self._show()

    def _record(self, outcome: Outcome) -> None:
        if self._number not in self._outcomes:
            self._outcomes[self._number] = outcome
            self._journal.record_drill(self.kind.name, outcome)

    def _show(self) -> None:
        self._notice = self._journal.notice() or self._notice
        outcomes = list(self._outcomes.values())
        tally = f"Right first time: {outcomes.count('right')} of {len(outcomes)}."
        self.feedback = {
            "turn": self.feedback.get("turn", 0) + 1,  # so that a repeated reply is sent too
            "replies": self._replies,
            "solution": self._solution,
            "note": f"{tally if outcomes else ''} {self._notice}".strip(),
        }

    def _follow(self, _drill: object, request: dict[str, Any], _buffers: object) -> None:
        if request["action"] == "next":
            self.next(request["kind"], request["up_to"])
        elif request["number"] != self._number:
            return  # it was meant for a problem that has just been replaced
        elif request["action"] == "check":
            self.check(request["answers"])
        else:
            self.solve()

    def __repr__(self) -> str:
        return f"Drills of {len(mastery.kinds())} kinds."

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        example = page.still(self._example, self._example.problem(seed=1))
        stand_in(self, example)
        return super()._repr_mimebundle_(**kwargs) | {"text/html": example}, {}
