"""Proves an assignment by grading it: the reference gets full marks, and the blank none."""

import copy
import gc
import json
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nbformat import NotebookNode, from_dict

from lmcourse.classroom.grade.paper import Paper
from lmcourse.classroom.grade.submission import GradedWork, grade_submission, start_runner
from lmcourse.classroom.release.leaks import place
from lmcourse.exercises.questions import MAGIC, questions_in
from lmcourse.exercises.soundness import lasting_faults
from lmcourse.grading import scores
from lmcourse.grading.notebook.cells import grade_id, is_solution, is_test
from lmcourse.grading.notebook.login_cell import set_login


def unproved(paper: Paper, references: Mapping[str, NotebookNode]) -> list[str]:
    """What stands in the way of a release, each with its remedy."""
    solved = {name: _solved(paper.releases[name], references[name]) for name in references}
    gc.disable()  # in early Python 3.11, `ast.parse` fails if a collection lets another thread in
    try:
        # The judge changes the warning filters, which the two threads share.
        with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor() as pool:
            right, blank = pool.map(lambda work: _grade(work, paper), [solved, paper.releases])
    finally:
        gc.enable()
    for who, result in [("reference", right), ("blank", blank)]:
        if result.failure:
            return [f"The {who} could not be graded. {result.failure}"]
    return [*_lost_marks(right, paper), *_free_marks(blank, paper)]


def unsound_questions(paper: Paper, references: Mapping[str, NotebookNode]) -> Iterator[str]:
    """What is wrong with the keys themselves. Call it beside the files that they read."""
    for name, release in paper.releases.items():
        pairs = zip(references[name].cells, release.cells, strict=True)
        for number, (full, released) in enumerate(pairs, start=1):
            if not is_test(full):
                continue
            where = place(name, number, full)
            above = (x.source for x in release.cells[: number - 1] if x.cell_type == "code")
            if MAGIC in full.source and not any("lmcourse.exercises" in code for code in above):
                yield f"{where}: `{MAGIC}` needs `import lmcourse.exercises` in a cell above it."
            try:
                for fault in lasting_faults(full.source):
                    yield f"{where}: {fault} Mend the key, or ask for something that shows it."
            except FileNotFoundError as error:
                yield (
                    f"{where}: the key stopped with {_describe(error)}. A key reads the files that "
                    "students get, by the same path. Put the file beside the source notebook."
                )
                continue
            except Exception as error:  # the key is the instructor's code
                yield f"{where}: the key stopped with {_describe(error)}. Mend it."
                continue
            try:
                visible = questions_in(released.source)
            except Exception as error:
                yield (
                    f"{where}: without its hidden region, the test stops with {_describe(error)}. "
                    "Give it a visible check that needs nothing hidden."
                )
                continue
            for question in visible:
                if question.keys:
                    yield f"{where}: students would see the key. Move it into the hidden region."
                elif not question.visible:
                    yield f"{where}: students have no check to run. Add a visible one."


def _solved(release: NotebookNode, reference: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(release)
    set_login(notebook, "made-up")
    for cell, full in zip(notebook.cells, reference.cells, strict=True):
        if is_solution(cell):
            cell.source = full.source
    return notebook


def _grade(notebooks: Mapping[str, NotebookNode], paper: Paper) -> GradedWork:
    """The instructor's own code needs no sandbox, so this works on any system."""
    with tempfile.TemporaryDirectory() as folder, start_runner(paper, sandbox=False) as runner:
        for name, notebook in notebooks.items():
            Path(folder, name).write_text(json.dumps(notebook), encoding="utf-8")
        return grade_submission(Path(folder), paper, runner)


def _lost_marks(result: GradedWork, paper: Paper) -> Iterator[str]:
    for where, cell in _cells(result, paper):
        errors = [_error(x) for x in cell.get("outputs", []) if x.output_type == "error"]
        if is_test(cell) and (verdict := scores.verdict(cell)).status != "right":
            yield (
                f"{where}: the reference solution fails this test. "
                f"{errors[-1] if errors else verdict.message} Mend the solution or the test."
            )
        elif errors and grade_id(cell) and "raises-exception" not in cell.metadata.get("tags", []):
            yield (
                f"{where} stops, with the reference solutions in place. {errors[-1]} "
                "Mend it or, if it is meant to, tag it raises-exception."
            )


def _free_marks(result: GradedWork, paper: Paper) -> Iterator[str]:
    for where, cell in _cells(result, paper):
        if is_test(cell) and scores.earned(cell):
            yield (
                f"{where}: a blank notebook earns {scores.earned(cell):g} of its "
                f"{scores.points(cell):g} points. Check that the solution is in an answer cell, "
                "between markers, and that the test needs it."
            )


def _cells(result: GradedWork, paper: Paper) -> Iterator[tuple[str, NotebookNode]]:
    for name in paper.releases:
        notebook = from_dict(json.loads(result.notebooks[name]))
        for number, cell in enumerate(notebook.cells, start=1):
            yield place(name, number, cell), cell


def _error(output: NotebookNode) -> str:
    if output.ename in {"WrongAnswer", "Unanswered"}:
        return f'It is told: "{output.evalue}"'
    return f"{output.ename}: {output.evalue[:200]}".rstrip(":. ") + "."


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error)[:200]}".rstrip(".")
