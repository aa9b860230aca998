"""Whether a test lost marks because the work behaves otherwise here than it did for the student.

Their packages may be of other versions. Google Colab's are known to be.
"""

import ast
import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from lmcourse.exercises.questions import judge_cell, names_in
from lmcourse.exercises.work import Plain, to_plain
from lmcourse.grading import scores
from lmcourse.grading.notebook import names
from lmcourse.grading.notebook.cells import grade_id, is_locked
from lmcourse.grading.repair.own_run import OwnRun
from lmcourse.grading.session import Ran, Session

_ERROR = re.compile(r"\b(\w+Error): ?.{0,40}")
# No version makes these. A NameError comes of cells that were deleted, or run out of order.
_OWN_FAULTS = {"NameError", "NotImplementedError", "SyntaxError", "IndentationError", "TabError"}
# These give another result in pandas 3 than in pandas 2, and no error.
_CHANGED = re.compile(
    r"""\b(object|to_datetime|parse_dates|pct_change|Categorical|q?cut(?=\())\b"""
    r"""|["'](O|category)["']|\.stack\(\)|astype\(["']?str|sort=False"""
)
_WHY = "Their packages may be of other versions than the grader's."


def doubt(
    test: NotebookNode,
    visible: str,
    above: Sequence[tuple[NotebookNode, Ran]],
    session: Session,
    own: OwnRun,
) -> str:
    """Why a person should look at a test that has just lost marks, or "" if nobody need."""
    if scores.verdict(test).status != "wrong":
        return ""
    theirs = [(cell, ran) for cell, ran in above if not is_locked(cell)]
    found = next(_signs(test, visible, theirs, session, own), "")
    return found and f"{found} {_WHY}"


def _signs(
    test: NotebookNode,
    visible: str,
    theirs: Sequence[tuple[NotebookNode, Ran]],
    session: Session,
    own: OwnRun,
) -> Iterator[str]:
    name, asked, last = grade_id(test), names_in(test.source), test.outputs[-1]
    failure = f"{last.ename}: {last.evalue}" if last.output_type == "error" else ""
    for cell, ran in theirs:
        error = _error_in(f"{ran.error.ename}: {ran.error.evalue}") if ran.error else ""
        if error and (own.ran_soundly(cell.source) or (own.is_from_colab and not own.shows(error))):
            yield f"A cell stops with “{error}”, which the student's saved notebook does not show."
    if any(fault in failure for fault in _OWN_FAULTS):
        return
    if (error := _error_in(failure)) and own.is_from_colab and not own.shows(error):
        yield f"{name} stops with “{error}”, which the student's saved notebook does not show."
    if asked and set(asked) <= own.values.keys():
        saved = judge_cell(test.source, _Saved(own, session))
        if saved.earned(scores.points(test)) > scores.earned(test):
            yield f"The value that {name} had in the student's own run earns more than it has here."
        return
    if own.ran_soundly(visible) and _fails_visibly(visible, test, session):
        yield f"{name} passed its visible check in the student's own run, but fails it here."
    for cell, _ in theirs if own.is_from_colab and "q.is_one_of(" not in visible else []:
        if (code := names.parse(cell.source)) and (changed := _CHANGED.search(ast.unparse(code))):
            yield f"This notebook from Colab uses `{changed[0]}`, whose result changed in pandas 3."


def _error_in(text: str) -> str:
    """The start of an error that another version of a package could raise."""
    found = _ERROR.search(text)
    return found[0] if found and found[1] not in {*_OWN_FAULTS, "AssertionError"} else ""


def _fails_visibly(visible: str, test: NotebookNode, session: Session) -> bool:
    if names_in(visible):
        session.begin_question()
        status = judge_cell(visible, session).status
        session.outputs.take()
        return status == "wrong"
    # An ordinary test is not run again, as it may change what later tests find.
    before_hidden = names.parse(test.source.partition("BEGIN HIDDEN TESTS")[0])
    ran = session.last_run
    return bool(ran.error and before_hidden and ran.statements <= len(before_hidden.body))


@dataclass(frozen=True)
class _Saved:
    """The work, with the values of the student's own run. The login is the one that is graded."""

    own: OwnRun
    session: Session

    def value(self, name: str) -> Plain:
        with contextlib.suppress(KeyError, OverflowError, RecursionError):
            return to_plain(self.own.values[name])
        return self.session.value(name)

    def call(self, name: str, arguments: Sequence[Any], **options: Any) -> Plain:
        return self.session.call(name, arguments, **options)
