"""Whether a test lost marks because the work behaves otherwise here than it did for the student.

Their Python and its packages may be of other versions. Google Colab's are known to be.
"""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from nbformat import NotebookNode

from lmcourse.exercises.matching import brief
from lmcourse.exercises.questions import judge_cell, names_in
from lmcourse.exercises.verdicts import WrongAnswer
from lmcourse.exercises.work import Plain, Work, to_plain
from lmcourse.grading import portable, scores
from lmcourse.grading.notebook import names
from lmcourse.grading.notebook.cells import grade_id, is_locked
from lmcourse.grading.repair.own_run import OwnRun
from lmcourse.grading.session import Ran, Session

_ERROR = re.compile(r"\b(\w+Error): ?.*?(?= \(\S+, line \d+\)|$)", re.MULTILINE)
# No version makes these. A NameError comes of cells that were deleted, or run out of order.
_OWN_FAULTS = {"NameError", "NotImplementedError", "IndentationError", "TabError"}
_F_STRING = re.compile(r"""\br?fr?["']""", re.IGNORECASE)  # Python 3.12 allows more in one
_WHY = "Their Python or its packages may be of other versions than the grader's."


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
    last, asked = test.outputs[-1], names_in(test.source)
    failure = f"{last.ename}: {last.evalue}" if last.output_type == "error" else ""
    theirs = [(cell, ran) for cell, ran in above if not is_locked(cell)]
    signs = list(_new_errors(theirs, failure, own))[:1]
    if not signs and any(fault in failure for fault in _OWN_FAULTS):
        return ""
    saved, is_known = _Saved(own, session), False
    if asked and set(asked) <= own.values.keys():
        earned = judge_cell(test.source, saved).earned(scores.points(test))
        then, here = _values(asked, saved), _values(asked, session)
        is_known = then == here  # else the student may have changed the answer since its check
        if signs or earned > scores.earned(test):
            signs.append(
                f"In the student's own run it was {shorten(then, 200)}, which would earn "
                f"{earned:g} of {scores.points(test):g}. Here it is {shorten(here, 200)}."
            )
    elif own.ran_soundly(visible) and _fails_visibly(visible, test, session):
        signs.append("It passed its visible check in the student's own run, but fails it here.")
    if own.is_from_colab and not (signs or is_known):
        needed = asked or names.needs(test.source)
        if used := portable.suspect(needed, [cell for cell, _ in above]):
            signs.append(
                f"It is from Colab, where `{used}` may give another result, and the notebook "
                "does not show what this answer gave there."
            )
    return f"{grade_id(test)}: {' '.join(signs)} {_WHY}" if signs else ""


def _new_errors(
    theirs: Sequence[tuple[NotebookNode, Ran]], failure: str, own: OwnRun
) -> Iterator[str]:
    """The errors, in the student's cells or in the test, that they seem not to have met."""
    errors = [
        (f"{ran.error.ename}: {ran.error.evalue}", cell.source) for cell, ran in theirs if ran.error
    ]
    for text, code in [*errors, (failure, "")]:
        found = _ERROR.search(text)
        if not found or found[1] in {*_OWN_FAULTS, "AssertionError"}:
            continue
        is_newer_python = found[1] == "SyntaxError" and _F_STRING.search(code)
        may_differ = (own.is_from_colab or is_newer_python) and not own.shows(found[0][:60])
        if may_differ or (code and own.ran_soundly(code)):
            yield f"The saved notebook does not show the error “{shorten(found[0], 200)}”."


def _values(asked: Sequence[str], work: Work) -> str:
    try:
        return " and ".join(brief(work.value(name)) for name in asked)
    except WrongAnswer:
        return "not set"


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
