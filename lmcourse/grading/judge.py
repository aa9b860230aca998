"""Runs a repaired notebook, and reaches a verdict on each of its tests."""

import contextlib
import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from lmcourse.exercises.checks import Check
from lmcourse.exercises.questions import judge_cell, names_in, without_questions
from lmcourse.exercises.side_files import SideFiles
from lmcourse.exercises.students import VARIABLE, Student, student_of
from lmcourse.exercises.verdicts import Verdict, WrongAnswer, stopped_by
from lmcourse.exercises.work import Namespace
from lmcourse.grading import differences, lacks, outputs, scores
from lmcourse.grading.notebook import names
from lmcourse.grading.notebook.cells import (
    NOT_PYTHON,
    grade_id,
    is_locked,
    is_solution,
    is_test,
    other_language,
)
from lmcourse.grading.repair.own_run import OwnRun
from lmcourse.grading.sandbox.limits import Ungradable
from lmcourse.grading.sandbox.runner import Runner
from lmcourse.grading.sandbox.wire import Files
from lmcourse.grading.session import STOPPED, Ran, Session


@dataclass(frozen=True)
class Graded:
    """The notebook as it ran, what a person should look at, and the files that it wrote.

    `scores.verdict` and `scores.earned` read each test's outcome from the notebook.
    """

    notebook: NotebookNode
    notes: list[str]
    doubts: list[str]  # marks may have been lost to something that grading lacks
    files: dict[str, bytes]
    logins: list[Student]  # whose data it was marked on
    differing: dict[str, str]  # a doubt about each test that may have gone better for the student


def grade_notebook(
    notebook: NotebookNode,
    tests: Mapping[str, str],
    files: Files,
    runner: Runner,
    further: Mapping[str, Sequence[Check]] | None = None,
    for_keys: Files | None = None,
    own_run: OwnRun | None = None,
) -> Graded:
    """Grade a repaired notebook, beside these files. Raises `Ungradable`.

    `tests` holds the full source of the instructor's cells, by grade id. A locked cell that is
    not in it runs as the notebook has it, which after repair is as it was released. `further`
    holds more checks for some of the tests. Keys may read the files in `for_keys`, from copies
    that the student's process does not share. A test that loses marks is compared with `own_run`.
    """
    if language := other_language(notebook):
        raise Ungradable(NOT_PYTHON.format(language))
    notebook = copy.deepcopy(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    visible = {grade_id(cell): cell.source for cell in filter(is_test, code)}
    for cell in filter(is_locked, notebook.cells):
        cell.source = tests.get(grade_id(cell), cell.source)
    session = Session(runner, files, questions=sum(bool(grade_id(cell)) for cell in code))
    side_files = SideFiles(for_keys or {})
    notes: list[str] = []
    ran: list[tuple[NotebookNode, Ran]] = []
    differing: dict[str, str] = {}
    try:
        for count, cell in enumerate(code, start=1):
            if is_test(cell):
                extra = (further or {}).get(name := grade_id(cell), ())
                with side_files.entered():
                    cell.outputs = _test(cell, session, ran, extra, notes)
                    doubt = own_run and differences.doubt(
                        cell, visible[name], ran, session, own_run
                    )
                differing |= {name: doubt} if doubt else {}
            else:
                ran.append((cell, _run(cell, session)))
            notes += _remarks(cell, count)
            cell.execution_count = count
            for output in cell.outputs:
                if output.output_type == "execute_result":
                    output.execution_count = count
        written = session.new_files()
        logins = _logins(session) if any(VARIABLE in cell.source for cell in code) else []
    finally:
        session.close()
        side_files.close()
    lacked, is_costly = _lacked(code, ran)
    notes = list(dict.fromkeys(notes + session.stops + ([] if is_costly else lacked)))
    return Graded(notebook, notes, lacked if is_costly else [], written, logins, differing)


def _logins(session: Session) -> list[Student]:
    if not session.logins:  # no key has asked
        with contextlib.suppress(WrongAnswer):
            session.value(VARIABLE)
    logins = []
    for found in session.logins:
        with contextlib.suppress(WrongAnswer):
            logins.append(student_of(Namespace({VARIABLE: found})))
    return list(dict.fromkeys(logins))


def _run(cell: NotebookNode, session: Session) -> Ran:
    is_skipped = "skip-execution" in cell.metadata.get("tags", [])  # as nbgrader would
    if is_skipped or not cell.source.strip():
        cell.outputs = []
        return Ran("", is_instructors=False)
    ran = session.run(cell.source, is_instructors=is_locked(cell))
    errors = [*(error for _, error in ran.passed_over), *filter(None, [ran.error])]
    cell.outputs = [*session.outputs.take(), *errors]
    return ran


def _test(
    cell: NotebookNode,
    session: Session,
    above: Sequence[tuple[NotebookNode, Ran]],
    further: Sequence[Check],
    notes: list[str],
) -> list[NotebookNode]:
    ordinary = without_questions(cell.source)
    last = scores.award(scores.points(cell))
    if ordinary.strip():
        last = _assertions(cell, session.run(ordinary, is_instructors=True), notes)
    if ordinary != cell.source and last.output_type != "error":
        outcome = _questions(cell, session, further)
        if outcome.status == "unanswered":
            outcome = _why_unanswered(cell, [answer for answer, _ in above]) or outcome
        if outcome.status != "right":
            last = scores.refuse(outcome, scores.points(cell))
    shown = session.outputs.take()
    for output in shown:  # nbgrader would take these for the verdict
        if output.output_type == "stream":
            output.name = "stdout"
        elif output.output_type == "execute_result":
            output.output_type = "display_data"
            del output["execution_count"]
    return [*(x for x in shown if x.get("data") != last.get("data", {})), last]


def _assertions(cell: NotebookNode, ran: Ran, notes: list[str]) -> NotebookNode:
    """The verdict on an ordinary test, which has run in the student's process."""
    if ran.error:
        return ran.error
    if ran.complaint:
        return outputs.error("TestFailed", ran.complaint)
    lines = (line.strip() for line in ran.code.splitlines())
    if not ran.statements and any(line and not line.startswith("#") for line in lines):
        notes.append(f"The student's code kept test {grade_id(cell)} from running.")
        return outputs.error(STOPPED, "This test did not run.")
    score = scores.partial_credit(ran.result, scores.points(cell))
    if score is None:
        raise Ungradable(
            f"Test {grade_id(cell)} ended in {ran.result}, which nbgrader takes for a score, but "
            f"it is worth {scores.points(cell):g}. End the test with an assert, or a lower number."
        )
    return scores.award(score)


def _questions(cell: NotebookNode, session: Session, further: Sequence[Check]) -> Verdict:
    """The verdict on a cell's questions. Their keys run here, and nowhere else."""
    session.begin_question()
    try:
        with warnings.catch_warnings(action="ignore"):
            return judge_cell(cell.source, session, further)
    except Ungradable:
        raise
    except Exception as error:  # the key is the instructor's code, so it can fail in any way
        raise Ungradable(
            f"The key of test {grade_id(cell)} failed with {type(error).__name__}: "
            f"{str(error)[:300]}. Mend it in the source, and grade again."
        ) from error


def _why_unanswered(test: NotebookNode, above: Sequence[NotebookNode]) -> Verdict | None:
    """The error of the last cell that was meant to give the answer, if it had one."""
    asked = set(names_in(test.source))
    tried = [cell for cell in above if asked & names.defines(cell.source)]
    errors = [x for x in tried[-1].outputs if x.output_type == "error"] if tried else []
    wrong = stopped_by(errors[-1].ename, errors[-1].evalue) if errors else None
    return wrong.verdict if wrong else None


def _remarks(cell: NotebookNode, count: int) -> Iterator[str]:
    """What the instructor should know of the error in which a cell ended, if anything."""
    if cell.outputs and (error := cell.outputs[-1]).output_type == "error":
        if is_locked(cell) and not is_test(cell):
            yield f"The given cell {grade_id(cell)} failed. {_describe(error)}"
        elif error.ename == STOPPED and "This cell" in error.evalue:
            yield str(error.evalue).replace("This cell", _where(cell, count))


def _lacked(
    code: Sequence[NotebookNode], ran: Sequence[tuple[NotebookNode, Ran]]
) -> tuple[list[str], bool]:
    """Where the notebook needed what grading lacks, and whether marks may have been lost to it."""
    passed_over = {id(cell): run.passed_over for cell, run in ran}
    statements = [statement for found in passed_over.values() for statement, _ in found]
    asked = [name for test in filter(is_test, code) for name in names_in(test.source)]
    matters = bool(statements) and not lacks.are_harmless(
        statements, (x.source for x in code), asked
    )
    remarks, is_at_risk, is_costly = [], False, False
    for count, cell in enumerate(code, start=1):
        errors = [error for _, error in passed_over.get(id(cell), [])]
        is_at_risk |= matters and bool(errors)
        if is_locked(cell) and cell.outputs and lacks.is_one(cell.outputs[-1]):
            errors, is_at_risk = cell.outputs[-1:], True
        if errors:
            where = _where(cell, count)
            remarks.append(f"{where} may need something that grading lacks. {_describe(errors[0])}")
        is_costly |= is_at_risk and is_test(cell) and scores.earned(cell) < scores.points(cell)
    return remarks, is_costly


def _where(cell: NotebookNode, count: int) -> str:
    kind = "Test" if is_test(cell) else "Answer" if is_solution(cell) else ""
    return f"{kind} {grade_id(cell)}" if kind else f"Code cell {count}"


def _describe(error: NotebookNode) -> str:
    return f"{error.ename}: {error.evalue[:200]}"
