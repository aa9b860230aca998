"""All that the students may have today. A kit and a site hold this, and nothing else."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.grade.editions import has_unreleased_changes
from lmcourse.classroom.release.leaks import leaks
from lmcourse.classroom.settings import read_settings
from lmcourse.classroom.teaching import links
from lmcourse.classroom.teaching.identity import settled_identity
from lmcourse.classroom.teaching.lectures import (
    FOLDER,
    Lecture,
    lectures,
    lectures_folder,
    needs_of,
    unmet_needs,
)
from lmcourse.classroom.teaching.opens import why_kept_back
from lmcourse.files import files_in
from lmcourse.grading.notebook.cells import is_solution

_UNSEEN = [".*", "__pycache__"]
_KEYS = re.compile(rf"{materials.KEYS}/(lecture\d\d|refresher_\w+)\.py")
_HIDDEN_REGION = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


@dataclass(frozen=True)
class Handout:
    """Files go by their path: `notebooks` has 01-NAME.ipynb, and `homework` hw01/hw01.ipynb."""

    label: str
    site: str | None
    lectures: list[Lecture]  # the start page comes first
    notebooks: dict[str, bytes]  # with the lectures' keys and data
    homework: dict[str, bytes]
    kept_back: dict[str, str]  # why, by name
    notes: list[str]

    @property
    def assignments(self) -> list[str]:
        return list(dict.fromkeys(path.partition("/")[0] for path in self.homework))

    @property
    def materials(self) -> dict[str, bytes]:
        """The files as `lmcourse.materials` finds them in a student's installation."""
        about = {"label": self.label, "lectures": [x.number for x in self.lectures]}
        return {
            materials.ABOUT: json.dumps(about).encode(),
            **{f"notebooks/{name}": content for name, content in self.notebooks.items()},
            **{f"assignments/release/{name}": content for name, content in self.homework.items()},
        }


def handout(course: Course) -> Handout:
    label, taught = settled_identity(course).label, lectures(course)
    reasons = {name: why_kept_back(course, name) for name in course.assignments()}
    homework = {
        f"{name}/{file}": content
        for name in (name for name, reason in reasons.items() if not reason)
        for file, content in _release(course, name).items()
    }
    files = files_in(lectures_folder(course), _UNSEEN)
    notebooks = _lecture_files(files, taught, _then_do(course, taught, reasons))
    kept_back = {name: reason for name, reason in reasons.items() if reason}
    for name in (name for name in files if name not in notebooks):
        is_dropped = _is_lecture(name) or _KEYS.fullmatch(name)
        reason = "it is not in the calendar" if is_dropped else "no notebook that goes out names it"
        kept_back[f"{FOLDER}/{name}"] = reason
    notes = [*_unused_folder(course), *unmet_needs(course), *_saved_errors(notebooks)]
    notes += [
        f"{name} goes out as it was released, without your later changes. To hand those out, run "
        f"`lmcourse release {name}` first."
        for name, reason in reasons.items()
        if not reason and has_unreleased_changes(course, name)
    ]
    return Handout(label, read_settings(course).site, taught, notebooks, homework, kept_back, notes)


def _release(course: Course, assignment: str) -> dict[str, bytes]:
    """The released files. They are checked again: someone may have added to the folder since."""
    notebooks = course.notebooks("release", assignment)
    paths = files_in(course.folder("release", assignment), _UNSEEN)
    files = {name: path.read_bytes() for name, path in paths.items()}
    others = {name: content for name, content in files.items() if name not in notebooks}
    if leak := next(leaks(notebooks, notebooks, others), None):
        raise CourseError(
            f"Nothing was written, as the release of {assignment} may give answers away: {leak} "
            f"Then run `lmcourse release {assignment}`."
        )
    return files


def _then_do(
    course: Course, taught: list[Lecture], reasons: Mapping[str, str]
) -> dict[int, list[str]]:
    """The homework that follows each lecture. What has no date and is not out is not named."""
    order, settings = [lecture.number for lecture in taught], read_settings(course)
    found: dict[int, list[str]] = {}
    for name, reason in reasons.items():
        if (not reason or settings.terms(name).opens) and (
            needs := needs_of(course, name) & set(order)
        ):
            found.setdefault(max(needs, key=order.index), []).append(name)
    return found


def _lecture_files(
    files: Mapping[str, Path], taught: list[Lecture], then_do: Mapping[int, list[str]]
) -> dict[str, bytes]:
    """The lectures, each file that they name, and so on. A stray list of grades stays behind."""
    wanted = [lecture.path.name for lecture in taught]
    wanted += [x for lecture in taught if (x := materials.keys_of(lecture.path.name)) in files]
    found: dict[str, bytes] = {}
    for name in wanted:  # it grows as it is read
        content, text = files[name].read_bytes(), ""
        has_answers = bool(_HIDDEN_REGION.search(content))
        if name.endswith(".ipynb"):
            notebook = read_notebook(files[name])
            has_answers |= any(map(is_solution, notebook.cells))
            _fit_to_course(notebook, name, taught, then_do)
            content = f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
            text = unquote("\n".join(cell.source for cell in notebook.cells))
        elif name.endswith(".py"):
            text = content.decode(errors="ignore")
        if has_answers:
            raise CourseError(
                f"Nothing was written, as {FOLDER}/{name} is part of an assignment, and may hold "
                f"its solutions. Move it out of {FOLDER}/."
            )
        found[name] = content
        wanted += [x for x in files if x not in wanted and not _is_lecture(x) and _names(text, x)]
    # A student keeps their copy of a lecture that is dropped in mid-term, and it should still run.
    # Only shipped keys are public, though: the instructor's own wait until their lecture goes out.
    for name in filter(_KEYS.fullmatch, files):
        shipped, content = materials.NOTEBOOKS / name, files[name].read_bytes()
        is_public = shipped.is_file() and shipped.read_bytes().split() == content.split()
        if is_public or f"{Path(name).stem.replace('_', '-')}.ipynb" in found:
            found[name] = content
    return found


def _fit_to_course(
    notebook: NotebookNode, name: str, taught: list[Lecture], then_do: Mapping[int, list[str]]
) -> None:
    place = next((i for i, lecture in enumerate(taught) if lecture.path.name == name), None)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        if place is None:
            cell.source = links.without_dropped_rows(cell.source, taught)
        elif place == 0:
            cell.source = links.with_map(cell.source, taught, then_do)
        else:
            cell.source = links.with_neighbours(cell.source, taught, place)
        cell.source = links.relinked(cell.source, taught)


def _names(text: str, file: str) -> bool:
    """
    >>> [_names("read('data/cars.csv')", x) for x in ["data/cars.csv", "rs.csv", "old/cars.csv"]]
    [True, False, False]
    >>> _names("from tools import spread", "tools.py"), _names("DATA / 'x.csv'", "data/x.csv")
    (True, True)
    """
    path = PurePosixPath(file)
    if path.suffix == ".py" and re.search(rf"\b(from|import) +{re.escape(path.stem)}\b", text):
        return True
    is_there = all(folder.lower() in text.lower() for folder in path.parent.parts)
    return is_there and bool(re.search(rf"(?<![\w.-]){re.escape(path.name)}(?![\w-]|\.\w)", text))


def _is_lecture(name: str) -> bool:
    return "/" not in name and PurePosixPath(name).match(materials.LECTURE_NAMES)


def _saved_errors(files: Mapping[str, bytes]) -> Iterator[str]:
    """A kit runs no lecture, but one that was saved as it failed will fail for students too."""
    for name in (name for name in files if name.endswith(".ipynb")):
        errors = (
            (number, output["ename"])
            for number, cell in enumerate(json.loads(files[name])["cells"], start=1)
            if "raises-exception" not in cell["metadata"].get("tags", [])
            for output in cell.get("outputs", [])
            if output["output_type"] == "error"
        )
        if first := next(errors, None):
            yield (
                f"{FOLDER}/{name} was saved with an error in cell {first[0]} ({first[1]}). Mend "
                "it, run it to its end and save it, before you hand this out."
            )


def _unused_folder(course: Course) -> Iterator[str]:
    if (course.root / FOLDER).is_dir() and lectures_folder(course) == materials.NOTEBOOKS:
        yield (
            f"{FOLDER}/ has no start page, 00-NAME.ipynb, so the installed lectures go out in its "
            "place. To teach from that folder, run `lmcourse init .`, which adds what it lacks."
        )
