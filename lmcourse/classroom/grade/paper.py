"""An assignment as it is graded: the release, the current tests, side files and limits."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade import editions, rulings
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.gradebook.editions import read_editions
from lmcourse.classroom.gradebook.rows import Key
from lmcourse.classroom.gradebook.staging import staging
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.files import digest
from lmcourse.grading.notebook.cells import (
    NOT_PYTHON,
    grade_id,
    is_locked,
    is_marked,
    other_language,
    role,
)
from lmcourse.grading.notebook.points import DROPPED
from lmcourse.grading.sandbox.confinement import View
from lmcourse.grading.sandbox.limits import Limits

_STEPS = ["source", "release", "submitted", "autograded", "feedback"]


@dataclass(frozen=True)
class Paper:
    """All that a worker needs to grade anyone's submission."""

    releases: dict[str, NotebookNode]
    keys: dict[str, Key]
    files: dict[str, bytes]  # the instructor's, which replace a student's copies
    ignore: list[str]
    limits: Limits
    view: View
    scratch: Path  # a folder of the course's, which the sandbox must not see
    variants: list[editions.Variant] = field(default_factory=list)  # if it has been corrected
    dropped: list[str] = field(default_factory=list)  # questions, which are still run
    stamps: list[str] = field(default_factory=list)  # of every edition that is known


def prepare(
    course: Course, assignment: str, before_change: Callable[[], object]
) -> tuple[Paper, list[str]]:
    """The paper, and notes. Tests that changed in the source are first saved in the gradebook."""
    with open_gradebook(course) as gradebook:
        changed = changed_in_source(course, gradebook, assignment)
    if changed:
        before_change()
    with open_gradebook(course, writing=True) as gradebook:
        editions.remember(course, gradebook, assignment)  # while the gradebook has its tests
    if changed:
        _save_tests(course, assignment)
    with open_gradebook(course, writing=True) as gradebook:
        editions.correct_keys(course, gradebook, assignment)  # nbgrader too may have saved one
        paper = read_paper(course, gradebook, assignment)
    notes = [f"Changed in the source: {', '.join(changed)}."] if changed else []
    if paper.variants and paper.variants[-1].number == editions.UNRELEASED:
        notes.append(
            f"Changed in the source, and not released: {', '.join(paper.variants[-2].changes)}. "
            "Work that is right either way gets its marks. To hand out the correction, run "
            f"`lmcourse release {assignment}`."
        )
    if doubts := {x for own in paper.variants for each in own.doubts.values() for x in each}:
        notes += rulings.mistyped(course.notebooks("source", assignment), doubts)
    if names := ", ".join(place.partition("/")[2] for place in paper.dropped):
        notes.append(f"Dropped, and so in no total: {names}.")
    return paper, notes


def read_paper(course: Course, gradebook: Gradebook, assignment: str) -> Paper:
    """The paper with the tests that the gradebook has, whatever the source now says."""
    releases, saved = editions.released(course, assignment), gradebook.keys(assignment)
    keys = {name: saved.get(name, Key({}, {})) for name in releases}
    for name, key in keys.items():
        if odd := key.points.keys() ^ points_of(releases[name]).keys():
            raise _out_of_date(assignment, f"The cell {min(odd)!r} is no longer in the source")
    limits, shared = sandbox_settings(course)
    private = [course.root, *(course.folder(step, assignment).parent for step in _STEPS)]
    view = View(tuple(private), shared)
    ignore = [*course.layout.ignore, "*.ipynb"]
    sources = course.notebooks("source", assignment)
    files = instructors_files(course, assignment)
    variants = editions.variants(course, gradebook, assignment, releases, sources, keys, files)
    dropped = rulings.tagged(sources, DROPPED)
    stamps = [x.digest for x in read_editions(gradebook, assignment)]
    return Paper(
        releases, keys, files, ignore, limits, view, course.scratch, variants, dropped, stamps
    )


def trial_paper(
    course: Course,
    drafts: dict[str, NotebookNode],
    references: dict[str, NotebookNode],
    files: dict[str, bytes],
) -> Paper:
    """The paper for an assignment that is not yet released, and so not in the gradebook."""
    keys = {
        name: Key({grade_id(x): x.source for x in filter(is_locked, full.cells)}, points_of(full))
        for name, full in references.items()
    }
    ignore = [*course.layout.ignore, "*.ipynb"]
    return Paper(drafts, keys, files, ignore, sandbox_settings(course)[0], View(), course.scratch)


def changed_in_source(course: Course, gradebook: Gradebook, assignment: str) -> list[str]:
    """The cells that differ from the gradebook's. A change that needs a release is refused."""
    releases, sources = (course.notebooks(step, assignment) for step in ["release", "source"])
    saved, changed = gradebook.keys(assignment), set()
    rulings.refuse_misplaced(sources)
    has_frame = any(course.config.IncludeHeaderFooter.get(x) for x in ["header", "footer"])
    if odd := releases.keys() ^ sources.keys():
        raise _out_of_date(assignment, f"{min(odd)} is in only one of source and release")
    for name, notebook in sources.items():
        if language := other_language(releases[name]):
            raise CourseError(NOT_PYTHON.format(language))
        key, points = saved.get(name, Key({}, {})), points_of(notebook)
        if added := points.keys() - points_of(releases[name]).keys():
            raise _out_of_date(assignment, f"The cell {min(added)!r} was never released")
        ids = points.keys() if has_frame else points.keys() | key.points.keys()
        changed |= {cell for cell in ids if points.get(cell) != key.points.get(cell)}
        for cell in filter(is_locked, notebook.cells):
            if "AUTOTEST" in cell.source:
                if gradebook.made_from(assignment, "autotests") != _autotests(course, assignment):
                    changed.add(grade_id(cell))
            elif cell.source.strip() != key.sources.get(grade_id(cell), "").strip():
                changed.add(grade_id(cell))
    return sorted(changed)


def _autotests(course: Course, assignment: str) -> str:
    """An autotest is made by running the solutions, so any change to the source may change it."""
    paths = sorted(course.root.glob("autotests.yml"))
    paths += sorted(course.folder("source", assignment).rglob("*"))
    return digest([digest(path.read_bytes()) for path in paths if path.is_file()])


def _save_tests(course: Course, assignment: str) -> None:
    """nbgrader saves the tests in the gradebook as it makes a release, which is thrown away."""
    from nbgrader.converters import GenerateAssignment

    with staging(course) as unused:
        folder = str(unused.relative_to(course.root))
        try:
            course.convert(GenerateAssignment, assignment_id=assignment, release_directory=folder)
        except CourseError as error:
            raise CourseError(
                f"The source of {assignment} has changed, and cannot be used. {error}"
            ) from error
    note_tests_saved(course, assignment)


def note_tests_saved(course: Course, assignment: str) -> None:
    with open_gradebook(course, writing=True) as gradebook:
        gradebook.save_made_from(assignment, "autotests", _autotests(course, assignment))
        editions.correct_keys(course, gradebook, assignment)


def points_of(notebook: NotebookNode) -> dict[str, float]:
    """What each question is worth, by grade id."""
    return {grade_id(x): float(role(x).get("points", 0)) for x in notebook.cells if is_marked(x)}


def _out_of_date(assignment: str, cause: str) -> CourseError:
    return CourseError(f"{cause}. Undo that change, or run `lmcourse release {assignment}`.")


def instructors_files(course: Course, assignment: str) -> dict[str, bytes]:
    """The side files that keys may read, and that replace a student's copies."""
    files = editions.side_files(course, "source", assignment)
    return {x: files[x] for x in files if x not in editions.students_own(course, assignment)}


def sandbox_settings(course: Course) -> tuple[Limits, tuple[Path, ...]]:
    """`c.Sandbox` and the time limit of nbgrader_config.py."""
    given = dict(course.config.Sandbox)
    shared = given.pop("shared", [])
    timeouts = {**course.config.ExecutePreprocessor, **course.config.Execute}
    known = [x.name for x in dataclasses.fields(Limits) if x.name != "seconds"]
    for name, value in given.items():
        if name not in known or not isinstance(value, int) or value < 1:
            raise CourseError(
                f"Mend c.Sandbox.{name} in nbgrader_config.py. The settings are `shared`, a list "
                f"of folders, and these positive whole numbers: {', '.join(known)}."
            )
    if not isinstance(shared, list) or not all((course.root / x).exists() for x in shared):
        raise CourseError("c.Sandbox.shared in nbgrader_config.py must list folders that exist.")
    if "timeout" in timeouts:  # nbgrader takes None and -1 for no limit
        given["seconds"] = timeouts["timeout"] if (timeouts["timeout"] or 0) > 0 else 3600
    return Limits(**given), tuple((course.root / x).resolve() for x in shared)
