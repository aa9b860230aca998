"""Checking the exercises in a learner's copy of a lecture or a refresher."""

import itertools
import re
from pathlib import Path

from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.exercises.practice import Practice, keys_folder
from lmcourse.grading.notebook.cells import role
from lmcourse.grading.sandbox.runner import Runner
from lmcourse.grading.session import Session
from lmcourse.study.checked import Answer, Checked, CheckError
from lmcourse.study.running import describe_error, enter, label
from lmcourse.study.shipped import read_installed

_PRACTICE = re.compile(
    r"""^practice = Practice\((?:(?:lecture=)?(\d{1,9})|refresher=["']([\w-]+)["'])\)""",
    re.MULTILINE,
)
_CHECK = re.compile(r"""^practice\.check\(["'](\w+)["']\)""", re.MULTILINE)
_SOLUTION = re.compile(r"<summary>Solution</summary>(.*?)</details>", re.DOTALL)


def practice_of(notebook: NotebookNode, beside: Path = Path()) -> Practice | None:
    """The exercises of the lecture or refresher that this is, or None if it is neither."""
    if any(role(cell).get("grade") for cell in notebook.cells):
        return None
    found = (_PRACTICE.search(cell.source) for cell in notebook.cells if cell.cell_type == "code")
    if not (line := next(filter(None, found), None)):
        return None
    number, refresher = line.groups()
    try:
        return Practice(int(number) if number else None, refresher=refresher, beside=beside)
    except ValueError as error:
        raise CheckError(f"`{line[0]}` fails. {error}") from error


def check(practice: Practice, notebook: NotebookNode, folder: Path, runner: Runner) -> Checked:
    """Judge each exercise where its check stands or, if that was deleted, at the end."""
    answers, errors = {}, []
    session = Session(runner, {}, questions=len(practice.exercises))

    def judge(name: str, failure: str = "") -> Answer:
        session.begin_question()
        verdict = practice.question(name).judge(session)
        if verdict.status == "unanswered" and failure:
            return Answer(name, "wrong", f"Its cell fails. {failure}", earned=0)
        message = verdict.message if verdict.status == "wrong" else ""
        return Answer(name, verdict.status, message, earned=float(verdict.status == "right"))

    try:
        session.run(enter(folder), is_instructors=False)
        for cell in notebook.cells:
            if cell.cell_type != "code":
                continue
            error = session.run(_CHECK.sub("", cell.source), is_instructors=False).error
            session.outputs.take()
            if error:
                errors.append(f"{label(cell)}: {describe_error(error)}")
            for name in set(_CHECK.findall(cell.source)).intersection(practice.exercises):
                answers[name] = judge(name, describe_error(error) if error else "")
        found = [answers.get(name) or judge(name) for name in practice.exercises]
    finally:
        session.close()
    return Checked(practice.source, found, has_keys=True, errors=errors)


def solutions(practice: Practice, beside: Path) -> dict[str, str]:
    """The solution that is folded under each exercise, by name."""
    found = {}
    for cell, below in itertools.pairwise(read_installed(installed(practice, beside)).cells):
        if (name := _CHECK.search(cell.source)) and (folded := _SOLUTION.search(below.source)):
            found[name[1]] = folded[1].strip()
    return found


def installed(practice: Practice, beside: Path = Path()) -> Path:
    """The course's own copy of the notebook that sets these exercises."""
    folder = keys_folder(beside)
    if practice.lecture is None:
        return folder / f"{practice.source}.ipynb"
    if practice.lecture not in (lectures := materials.lectures_in(folder)):
        raise CheckError(f"Lecture {practice.lecture} is no longer part of this course.")
    return lectures[practice.lecture]
