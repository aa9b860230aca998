"""`lmcourse check`: reruns a learner's notebook in a fresh process, and says how it stands."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.exercises.journal import Journal
from lmcourse.exercises.questions import names_in
from lmcourse.files import replacing
from lmcourse.grading import scores
from lmcourse.grading.judge import grade_notebook
from lmcourse.grading.notebook.cells import (
    grade_id,
    is_solution,
    is_test,
    lines,
    role,
    stamp,
)
from lmcourse.grading.notebook.login_cell import logins_in, seed_of
from lmcourse.grading.notebook.stripping import CODE_STUB, TEXT_STUB, checksum, without_markers
from lmcourse.grading.repair import repair
from lmcourse.grading.repair.find import Unreadable, read
from lmcourse.grading.repair.schema import make_cell, tidy
from lmcourse.grading.sandbox.confinement import Unconfined
from lmcourse.grading.sandbox.limits import Limits, Ungradable
from lmcourse.grading.sandbox.runner import Runner
from lmcourse.study import lectures, rehearsal, shipped
from lmcourse.study.checked import Answer, Checked, CheckError, Status
from lmcourse.study.copies.damage import damage
from lmcourse.study.copies.mending import how_to_go_back, stale_files
from lmcourse.study.copies.standing import Copy, copy_at, is_earlier_copy, twins_of
from lmcourse.study.running import describe_error, enter, headings, label

_MEND = "To mend it, go to “Mend a notebook” on the start page."
_SLOWER_GRADER = 3  # times: what is in time here must be in time on the instructor's computer


def check(path: Path, practice: bool = False, given: Mapping[str, Any] | None = None) -> Checked:
    """Run a homework, a lecture or a refresher from a clean state. The file is not changed.

    With `practice`, a class's homework is also run on the practice data in its release.
    A notebook that is `given` as data is run as if it were at `path`, which need not exist.
    """
    if is_earlier_copy(path):
        raise CheckError(_about_earlier_copy(path))
    notebook = tidy(given) if given else _read(path)
    copy = copy_at(path, notebook)
    if copy and not given:
        _keep_safe(copy)
    try:
        with Runner(Unconfined()) as runner:
            if exercises := lectures.practice_of(notebook, path.parent):
                checked = lectures.check(exercises, notebook, path.parent, runner)
            else:
                checked = _check_homework(notebook, path, copy, runner, practice)
    except Ungradable as error:
        raise CheckError(f"{path.name} could not be run. {error}") from error
    return replace(checked, can_mend=True, out_of_date=copy.notice) if copy else checked


def solution(path: Path, question: str, journal: Journal | None = None) -> str:
    """The worked solution or model answer to a question, by the name that `check` gives it."""
    notebook = _read(path)
    if practice := lectures.practice_of(notebook, path.parent):
        name, solutions = practice.source, lectures.solutions(practice, path.parent)
    elif (homework := shipped.keys_for(notebook)) and homework.source:
        name = homework.path.stem
        solutions = {
            grade_id(cell): "\n\n".join(without_markers(x.source) for x in answers)
            for cell, answers, _ in _questions(homework.source)
        }
    else:
        raise CheckError(f"There are no solutions for {path.name}. {_why_no_keys(notebook)}")
    if question not in solutions:
        names = ", ".join(solutions)
        raise CheckError(f"{path.name} has no question {question!r}. Give one of: {names}.")
    if journal:
        journal.record(name, {question: "shown"})
    return solutions[question]


def _read(path: Path) -> NotebookNode:
    if not path.is_file():
        remedy = "Give the path of a notebook, with its .ipynb, or a homework's name such as hw01."
        raise CheckError(f"There is no file {path}. {_MEND if copy_at(path) else remedy}")
    try:
        return read(path.resolve())
    except Unreadable as error:
        cause = str(error).partition(" Ask for")[0]  # the rest is worded for an instructor
        remedy = _MEND if copy_at(path) else "Use the .ipynb file, as Jupyter saves it."
        raise CheckError(f"{cause} {remedy}") from error


def _about_earlier_copy(path: Path) -> str:
    warning = f"{path.name} is an earlier copy, kept for safety. Do not hand it in."
    copy = copy_at(path)
    return f"{warning} {how_to_go_back(copy.handout.name)}" if copy else warning


def _keep_safe(copy: Copy) -> None:
    """From this copy, a notebook that is later deleted or broken gets its answers back."""
    spare = copy.record.last_checked(copy.handout)
    if spare and copy.is_in_its_place and not copy.is_untouched:
        with contextlib.suppress(OSError), replacing(spare) as draft:
            shutil.copy2(copy.path, draft)


def _check_homework(
    notebook: NotebookNode, path: Path, copy: Copy | None, runner: Runner, practice: bool
) -> Checked:
    if copy and not copy.handout.is_homework:
        raise CheckError(
            f"{path.name} has no line `practice = Practice(...)`, so nothing to check."
        )
    homework = None if copy and copy.is_out_of_date else shipped.keys_for(notebook)
    source = homework.source if homework else None
    note = "" if source else f"Only the visible checks were run. {_why_no_keys(notebook)}"
    original = copy.original if copy else None
    faults = damage(notebook, original)
    had_login = seed_of(notebook) is not None
    if original:
        notebook = repair(notebook, original).notebook
    elif not any(role(cell).get("grade") for cell in notebook.cells):
        raise CheckError(
            f"{path.name} is not a homework or a lecture, or its cells have lost the hidden labels "
            f"that mark the questions. {_MEND if copy else 'If so, use a fresh copy.'}"
        )
    for marks in map(role, notebook.cells):
        if marks.get("grade") and not isinstance(marks.get("points"), int | float):
            marks["points"] = 0
    if copy and not copy.is_out_of_date:
        faults += _file_faults(copy)
    tests = {grade_id(x): x.source for x in source.cells if is_test(x)} if source else {}
    notebook.cells.insert(0, make_cell("code", enter(path.parent), {}, None, "enter"))
    if "seconds" in stamp(notebook):
        runner.limits = Limits(seconds=stamp(notebook)["seconds"] / _SLOWER_GRADER)
    samples = rehearsal.samples(notebook)
    # The student's own data come last, so that any file which the notebook writes is theirs.
    rehearsed = rehearsal.rehearse(notebook, samples, runner) if practice and not source else None
    graded = grade_notebook(notebook, tests, {}, runner, rehearsal.inputs(samples))
    cells = graded.notebook.cells
    answers = [_answer(*found, has_key=bool(source)) for found in _questions(graded.notebook)]
    if rehearsed is not None:
        answers = [rehearsal.amended(x, rehearsed.get(x.name)) for x in answers]
        note = rehearsal.NOTE if rehearsed else f"This homework has no practice data. {note}"
    elif any(x[0].has_values for x in samples.values()):
        note += " For full messages on practice data, add `practice=True`, or `--practice`."
    return Checked(
        name=copy.handout.path.stem if copy else path.stem,
        answers=answers,
        has_keys=bool(source),
        note=note,
        errors=[f"{label(x)}: {_failure(x)}" for x in cells if not is_test(x) and _failure(x)],
        damage=faults,
        # A login cell that is gone is damage, and there is nowhere to type yet.
        login_is_blank=had_login and any(not login.name for login in graded.logins),
        logins=logins_in(notebook),
        hand_in=_which_to_hand_in(copy) if copy else "",
    )


def _file_faults(copy: Copy) -> Iterator[str]:
    for path, latest in stale_files(copy).items():
        if latest is not None:
            fault = "was changed" if path.exists() else "is missing"
            yield f"The file {path.name} {fault}. Your work is marked with the course's own file."


def _which_to_hand_in(copy: Copy) -> str:
    others = ", ".join(x.path.name for x in twins_of(copy) if x.path != copy.path)
    return others and (
        f"This check was of {copy.path.name}. Its folder also holds {others}, "
        "so take care to hand in the one with your work."
    )


def _why_no_keys(notebook: NotebookNode) -> str:
    if seed_of(notebook) or "cells" in stamp(notebook) or not materials.has_solutions():
        return "This is a class's homework: your instructor has the hidden checks and solutions."
    if "self_study" in stamp(notebook):
        return "The installed homework is a different version from this copy."
    return "It did not come from `lmcourse start`, so the installed answers may not fit it."


def _questions(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, list[NotebookNode], str]]:
    """Each cell that is marked, with its answer cells and the heading above it."""
    answers: list[NotebookNode] = []
    is_tested = False
    for cell, section in zip(notebook.cells, headings(notebook), strict=True):
        if is_solution(cell) and role(cell).get("grade"):
            yield cell, [cell], section
        elif is_solution(cell):
            answers, is_tested = [cell] if is_tested else [*answers, cell], False
        elif is_test(cell):
            is_tested = True
            yield cell, answers, section


def _answer(cell: NotebookNode, answers: list[NotebookNode], section: str, has_key: bool) -> Answer:
    name, points, is_blank = grade_id(cell), scores.points(cell), any(map(_is_blank, answers))
    if not is_test(cell):
        if is_blank:
            return Answer(name, "unanswered", "", points, None, section)
        return Answer(name, "written", "", points, None, section)
    verdict, last = scores.verdict(cell), cell.outputs[-1]
    status: Status = verdict.status
    message = verdict.message
    if status == "right":
        # A test whose checks are all hidden passes whatever stands above it.
        if is_blank and all(line.startswith("#") for line in lines(cell.source)):
            status = "unanswered"
        elif not has_key:
            status = "passing"
    elif last.get("ename") != "WrongAnswer" and not verdict.share:
        if is_blank:
            status, message = "unanswered", ""
        elif failure := next(filter(None, map(_failure, answers)), ""):
            status, message = "wrong", f"Its answer cell fails. {failure}"
        elif status == "wrong" and last.output_type == "error":
            message = describe_error(last)
    earned, asked = scores.earned(cell) if has_key else None, ", ".join(names_in(cell.source))
    return Answer(name, status, message, points, earned, section, asked)


def _is_blank(cell: NotebookNode) -> bool:
    is_stub = lines(cell.source) in ([], [TEXT_STUB], lines(CODE_STUB))
    return is_stub or role(cell).get("checksum") == checksum(cell)


def _failure(cell: NotebookNode) -> str:
    """Why a cell stopped, unless it is meant to, or is only waiting for an answer."""
    error = next((x for x in cell.get("outputs", []) if x.output_type == "error"), None)
    if not error or "raises-exception" in cell.metadata.get("tags", []):
        return ""
    if error.ename != "NotImplementedError":
        return describe_error(error)
    is_left_in = "raise NotImplementedError" in cell.source and not _is_blank(cell)
    return "Delete the line `raise NotImplementedError()`." if is_left_in else ""
