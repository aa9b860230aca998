"""A test cell as it runs in a notebook, for a student or under stock nbgrader."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from lmcourse.exercises import saved
from lmcourse.exercises.checks import Example, Shape
from lmcourse.exercises.questions import MAGIC, Question, declared, names_in, questions_in
from lmcourse.exercises.shortcuts import SCRATCH_IN_WORDS
from lmcourse.exercises.verdicts import Unanswered, WrongAnswer, stopped_by
from lmcourse.exercises.work import Namespace

_VALIDATED = (  # in short lines, as `nbgrader validate` cuts long ones off
    "This is only a notice, and costs you no marks: this answer passes its visible check.\n"
    "Validate runs no hidden check, so it cannot tell whether any answer is right.\n"
    "The check in this notebook's last cell can tell you more."
)

_cells_run: list[tuple[str, BaseException | None]] = []
_notices: set[str] = set()


class NotChecked(Exception):
    """Keeps nbgrader's Validate from announcing a success that it cannot know of."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def question(name: str) -> Callable[[Callable[[Question], None]], None]:
    """As a decorator, this makes a function's body what `%%question NAME` makes of a cell."""

    def check_now(declare: Callable[[Question], None]) -> None:
        work = Namespace(declare.__globals__)
        _check(lambda: declared(name, declare, work), work)

    return check_now


def register() -> None:
    """Teach the notebook that is running, if any, `%%question`."""
    if shell := get_ipython():

        def magic(line: str, cell: str) -> None:
            work = Namespace(shell.user_ns)
            _check(lambda: questions_in(f"{MAGIC} {line}\n{cell}", work)[0], work)

        def note(result: Any) -> None:
            if result:
                error = result.error_before_exec or result.error_in_exec
                _cells_run.append((result.info.raw_cell, error))
                del _cells_run[:-20]

        shell.register_magic_function(magic, "cell", MAGIC.lstrip("%"))
        shell.events.register("post_run_cell", note)


def _check(declare: Callable[[], Question], work: Namespace) -> None:
    # nbgrader gives no marks to a cell that writes to stderr, as a warning in the key would.
    with contextlib.redirect_stderr(sys.stdout):
        asked = declare()
        failure = _last_failure(asked.name)
        if failure and work.has(asked.name):
            print(f"{failure}\nSo what follows may be about an earlier answer.")
        try:
            asked.check(work)
        except Unanswered as blank:
            raise failure or blank from None
        except WrongAnswer as wrong:
            if not (wrong.share and (points := _points(asked.name))):
                raise
            print(repr(wrong.verdict))
            sys.displayhook(wrong.verdict.earned(points))  # nbgrader takes this for the score
            return
    if asked.keys:
        print(f"✓ `{asked.name}` is right.")
    elif os.environ.get("NBGRADER_EXECUTION") == "validate" and _VALIDATED not in _notices:
        _notices.add(_VALIDATED)
        raise NotChecked(_VALIDATED)
    elif any(isinstance(check, Example) for check in asked.visible):
        print(f"? `{asked.name}` gives the example's result. It is marked on other inputs.")
        if asked.rules.allowed:
            print(f"  {SCRATCH_IN_WORDS}")
    else:
        print(f"? `{asked.name}` has the right form. This check cannot tell whether it is right.")
        if any(isinstance(check, Shape) for check in asked.visible):
            saved.keep(asked.name, work.value(asked.name))


def _last_failure(name: str) -> WrongAnswer | None:
    """The error of the last cell that was meant to set this name, if it had one."""
    sets = re.compile(rf"^\s*(def {re.escape(name)}\b|{re.escape(name)}\s*=)", re.MULTILINE)
    errors = [error for code, error in _cells_run if sets.search(code)]
    return stopped_by(type(errors[-1]).__name__, str(errors[-1])) if errors and errors[-1] else None


def _points(name: str) -> float:
    """What a question is worth. Under `nbgrader autograde`, its notebook is in this folder."""
    is_grading = os.environ.get("NBGRADER_EXECUTION") == "autograde"
    for path in Path().glob("*.ipynb") if is_grading else []:
        for cell in json.loads(path.read_bytes())["cells"]:
            role = cell["metadata"].get("nbgrader", {})
            if role.get("grade") and names_in("".join(cell["source"])) == [name]:
                return float(role["points"])
    return 0
