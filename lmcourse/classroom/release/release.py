"""`lmcourse release`: proves an assignment, and only then writes the students' version."""

import copy
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment

from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.grade import editions, rubrics, rulings
from lmcourse.classroom.grade.paper import (
    instructors_files,
    note_tests_saved,
    sandbox_settings,
    trial_paper,
)
from lmcourse.classroom.gradebook import course_lock, open_gradebook
from lmcourse.classroom.gradebook.backups import back_up
from lmcourse.classroom.gradebook.editions import read_editions
from lmcourse.classroom.gradebook.staging import staging
from lmcourse.classroom.release.authoring import course_seed
from lmcourse.classroom.release.leaks import leaks, marker_faults, place
from lmcourse.classroom.release.proving import unproved, unsound_questions
from lmcourse.classroom.settings import read_settings
from lmcourse.exercises import side_files
from lmcourse.exercises.practice_data import pack
from lmcourse.grading.notebook.cells import (
    grade_id,
    is_locked,
    is_solution,
    is_task,
    is_test,
    other_language,
    stamp,
    tags,
)
from lmcourse.grading.notebook.login_cell import SELF_STUDY, seed_of, set_seed
from lmcourse.grading.notebook.points import DROPPED, restate, worth
from lmcourse.grading.notebook.stripping import settle_points, students_version

_MOST_SHOWN = 10


def release(course: Course, assignment: str) -> list[Path]:
    """Write the students' version, and return its files.

    A refusal leaves the last release and the gradebook as they were.
    """
    sources = course.notebooks("source", assignment)
    destination, seed = course.folder("release", assignment), course_seed(course)
    for name, source in sources.items():
        _refuse(assignment, _not_python(source))
        _refuse(assignment, marker_faults(name, source, course.config))
    rulings.refuse_misplaced(sources)
    made_from = editions.source_digest(course, assignment)
    with staging(course) as folder:
        references: dict[str, NotebookNode] = {}
        draft = _generate(course, assignment, _drafter(references), folder / "draft", seed)
        drafts = {name: read_notebook(draft / name) for name in references}
        files = {
            path.relative_to(draft).as_posix(): path.read_bytes()
            for path in _files(draft)
            if path.parent != draft or path.name not in drafts
        }
        _refuse(assignment, leaks(references, drafts, files))
        _refuse(assignment, _too_late(course, assignment, drafts))
        trial = trial_paper(course, drafts, references, files)
        with side_files.beside(instructors_files(course, assignment)):
            _refuse(assignment, unsound_questions(trial, references))
        _refuse(assignment, unproved(trial, references))
        with side_files.beside(files):
            notes = {
                x: _for_check(course, assignment, full, seed) for x, full in references.items()
            }
        with course_lock(course):
            if course.students(assignment):
                back_up(course)
            editions.remember_if_released(course, assignment)  # nbgrader may have made the last
            final = _generate(course, assignment, GenerateAssignment, folder / "final", seed)
            notebooks = {name: read_notebook(final / name) for name in notes}
            edition = editions.digest_of(notebooks, editions.side_files_in(course, final))
            for name, notebook in notebooks.items():
                stamp(notebook).update(notes[name], edition=edition, source=made_from)
                nbformat.write(notebook, final / name)
            _swap(final, destination, folder / "last")
            editions.remember_if_released(course, assignment)
            note_tests_saved(course, assignment)
    return _files(destination)


def remarks(course: Course, assignment: str) -> Iterator[str]:
    """What the instructor should know of a release that has just been made."""
    with open_gradebook(course) as gradebook:
        known = read_editions(gradebook, assignment)
    if len(known) > 1:
        own = editions.stamp_of(next(iter(course.notebooks("release", assignment).values())))
        number = next(x.number for x in known if x.digest == own)
        yield (
            f"This is edition {number}. Each student is marked on the edition "
            "that they had, and `grade` holds any mark that the change puts in doubt."
        )
    for name, source in course.notebooks("source", assignment).items():
        yield from (f"Mend the points in {name}. {x}" for x in restate(students_version(source)))
        for number, cell in enumerate(source.cells, start=1):
            where, items = place(name, number, cell), rubrics.split(cell)[0]
            if DROPPED in tags(cell):
                yield f"{where} is dropped, so students are told that it is worth 0 points."
            elif items and rubrics.most(items) != worth(cell):
                yield (
                    f"Mend the points in {where}. It is worth {worth(cell):g}, but its rubric adds "
                    f"up to {rubrics.most(items):g}. Change the items, or head them "
                    f"“Rubric, {rubrics.SCALED}”."
                )
            elif not items and (listed := rubrics.one_each(cell)) not in (0, worth(cell)):
                yield (
                    f"Mend the points in {where}. It is worth {worth(cell):g}, but its rubric "
                    f"gives one point each for {listed} things."
                )


def _refuse(assignment: str, found: Iterable[str]) -> None:
    if problems := list(dict.fromkeys(found)):
        if len(problems) > _MOST_SHOWN:
            problems[_MOST_SHOWN:] = [f"And {len(problems) - _MOST_SHOWN} more."]
        listed = "".join(f"\n- {problem}" for problem in problems)
        raise CourseError(f"{assignment} was not released, and nothing was changed.{listed}")


def _not_python(source: NotebookNode) -> Iterator[str]:
    if other_language(source):
        yield "lmcourse can prove only Python. Release it with `nbgrader generate_assignment`."


def _drafter(references: dict[str, NotebookNode]) -> Callable[..., Any]:
    """nbgrader's converter without the gradebook. It fills `references` as it goes.

    A reference is a notebook with its header and autotests in, and nothing yet taken out.
    """

    def keep(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        reference = copy.deepcopy(notebook)
        restate(reference)  # or a line with old points would seem to have been hidden
        references[f"{resources['nbgrader']['notebook']}.ipynb"] = reference
        return notebook, resources

    def draft(**settings: Any) -> Any:
        converter = GenerateAssignment(**settings)
        converter.no_database, converter.post_convert_hook = True, None
        steps = [step for step in converter.preprocessors if "SaveCells" not in str(step)]
        first = next((i for i, step in enumerate(steps) if "Clear" in str(step)), len(steps))
        converter.preprocessors = [*steps[:first], keep, *steps[first:]]
        return converter

    return draft


def _generate(
    course: Course, assignment: str, converter: Callable[..., Any], folder: Path, seed: int
) -> Path:
    directory = str(folder.relative_to(course.root))
    try:
        course.convert(converter, assignment_id=assignment, release_directory=directory)
    except CourseError as error:
        _refuse(assignment, [f"nbgrader stopped with {error} Mend the source."])
    written = course.folder_under(directory, assignment)
    for path in written.glob("*.ipynb"):
        notebook = read_notebook(path)
        _finish(notebook, seed)
        nbformat.write(notebook, path)
    return written


def _finish(notebook: NotebookNode, seed: int) -> None:
    if seed_of(notebook) == SELF_STUDY:  # a source that was copied in, and not made by `init`
        set_seed(notebook, seed)
    # nbgrader leaves in what widgets displayed, and the pictures of a model answer.
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if is_solution(cell) or is_task(cell):
            for name in list(cell.get("attachments", {})):
                if name not in unquote(cell.source):
                    del cell.attachments[name]
    settle_points(notebook)
    # By this, `lmcourse check` can tell a student which cells they have lost.
    notebook.metadata.lmcourse = {"cells": sorted(_ids(notebook))}


def _for_check(course: Course, assignment: str, full: NotebookNode, seed: int) -> dict[str, Any]:
    """What `lmcourse check` needs, to try a student's work as grading will."""
    tests = {grade_id(cell): cell.source for cell in filter(is_test, full.cells)}
    with warnings.catch_warnings(action="ignore"):
        practice = pack(
            tests, seed_of(full) or seed, read_settings(course).terms(assignment).practice
        )
    return {"seconds": sandbox_settings(course)[0].seconds, "practice": practice}


def _too_late(course: Course, assignment: str, drafts: Mapping[str, NotebookNode]) -> Iterator[str]:
    """Changes that work already handed in cannot be held to."""
    graded = _graded_cells(course, assignment)
    now = {(name, cell) for name, draft in drafts.items() for cell in _ids(draft)}
    for name, cell in sorted(now - graded if graded else []):
        yield (
            f"{name}: the cell {cell!r} is new, and the gradebook can take no new cell once work "
            "is graded. Put new checks in a test cell that is already there: its text and its "
            "points may change."
        )
    for name, cell in sorted(graded - now):
        yield (
            f"{name}: the cell {cell!r} is gone, and the gradebook can drop no cell once work is "
            f"graded. Put it back. To stop it counting, give it the tag `{DROPPED}`."
        )
    last = course.folder("release", assignment)
    if not graded and course.students(assignment) and course.is_released(assignment):
        seen = {(x.name, cell) for x in last.glob("*.ipynb") for cell in _ids(read_notebook(x))}
        for name, draft in drafts.items():
            for cell in map(grade_id, filter(is_solution, draft.cells)):
                if (name, cell) not in seen:
                    yield (
                        f"{name}: the answer {cell!r} is new, so those who have handed in would "
                        "be marked on a question that they never saw. Remove it, or first move "
                        "their work out of the submitted folder."
                    )


def _graded_cells(course: Course, assignment: str) -> set[tuple[str, str]]:
    """Each cell in the gradebook, with its notebook, if any work on the assignment is graded."""
    with open_gradebook(course) as gradebook:
        is_graded = any(x.marks for x in gradebook.submissions(assignment).values())
        cells = gradebook.tracked_cells(assignment) if is_graded else []
    return {(notebook, cell) for notebook, cell, _ in cells}


def _ids(notebook: NotebookNode) -> set[str]:
    return {grade_id(x) for x in notebook.cells if is_solution(x) or is_locked(x) or is_task(x)}


def _swap(new: Path, destination: Path, spare: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    if destination.exists():
        shutil.move(destination, spare)
    try:
        shutil.move(new, destination)
    except BaseException:
        if spare.exists() and not destination.exists():
            shutil.move(spare, destination)
        raise


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())
