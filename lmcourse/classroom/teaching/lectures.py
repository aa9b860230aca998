"""A course's lectures, in its order, and what each lecture and assignment rests on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.settings import FILE, read_settings
from lmcourse.grading.notebook.sections import questions

FOLDER = "notebooks"
_LINKED = re.compile(r"\]\((?:\.\./)*(\d\d)-[^)\n]*\.ipynb")
# The paragraph that begins with these words, and a list that follows it.
_YOU_NEED = re.compile(r"\*\*You need\b.*?(?:\n\n(?![-*] )|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Lecture:
    number: int
    path: Path
    notebook: NotebookNode

    @property
    def title(self) -> str:
        return materials.title_of(self.notebook, self.path)

    @property
    def needs(self) -> set[int]:
        """The lectures that it links to under "You need"."""
        found = (_YOU_NEED.search(cell.source) for cell in self.notebook.cells)
        paragraph = next((x[0] for x in found if x), "")
        return set(map(int, _LINKED.findall(paragraph))) - {0, self.number}


def lectures_folder(course: Course) -> Path:
    """A course that has no start page of its own teaches the installed lectures."""
    own = course.root / FOLDER
    return own if 0 in materials.lectures_in(own) else materials.NOTEBOOKS


def lecture_paths(course: Course) -> dict[int, Path]:
    """The start page, and then the lectures in the calendar or, without one, all that there are."""
    folder = lectures_folder(course)
    found = materials.lectures_in(folder)
    for path in sorted(folder.glob(materials.LECTURE_NAMES)):
        if (other := found[int(path.name[:2])]) != path:
            raise CourseError(
                f"{path.name} and {other.name} in {FOLDER}/ are both lecture {path.name[:2]}. "
                "Move one out of that folder, or give it a number that is free."
            )
    listed = read_settings(course).calendar.lectures
    for number in listed:
        if number not in found:
            raise CourseError(
                f"Mend calendar.weeks in {FILE}: it lists lecture {number}, but {FOLDER}/ has no "
                f"{number:02}-NAME.ipynb. Take it off the list, or put the file back."
            )
    return {number: found[number] for number in ([0, *listed] if listed else found)}


def lectures(course: Course) -> list[Lecture]:
    """The start page comes first."""
    return [Lecture(x, path, read_notebook(path)) for x, path in lecture_paths(course).items()]


def lecture_title(course: Course, number: int) -> str:
    """How a report names a lecture."""
    path = materials.lectures_in(lectures_folder(course)).get(number)
    title = f", “{materials.title_of(read_notebook(path), path)}”" if path else ""
    return f"lecture {number}{title}"


def needs_of(course: Course, assignment: str) -> set[int]:
    """The lectures that its first cell names or links to, and those in its questions' tags."""
    found: set[int] = set()
    for notebook in course.notebooks("source", assignment).values():
        first = notebook.cells[0].source if notebook.cells else ""
        found.update(materials.goes_with(first), map(int, _LINKED.findall(first)))
        found.update(number for question in questions(notebook) for number in question.lectures)
    return found - {0}


def unmet_needs(course: Course) -> Iterator[str]:
    """Each lecture, and each assignment in use, that needs a lecture which does not come first."""
    taught, settings = lectures(course), read_settings(course)
    order = [lecture.number for lecture in taught]
    for place, lecture in enumerate(taught):
        if dropped := lecture.needs.difference(order):
            yield f"Lecture {lecture.number} needs {named(dropped)}, which you have dropped."
        if later := lecture.needs.intersection(order[place:]):
            yield f"Lecture {lecture.number} needs {named(later)}, which you teach after it."
    for name in course.assignments():
        if name not in settings.assignments and not course.is_released(name):
            continue
        needs = needs_of(course, name)
        if dropped := needs.difference(order):
            yield f"{name} needs {named(dropped)}, which you have dropped."
        if (due := settings.terms(name).due) and settings.calendar.start:
            weeks = enumerate(settings.calendar.weeks, 1)
            after = [
                x for n, week in weeks if settings.calendar.monday(n) > due.date() for x in week
            ]
            if later := needs.intersection(after):
                yield f"{name} needs {named(later)}, which you teach after it is due."


def named(numbers: set[int]) -> str:
    """
    >>> named({9}), named({11, 9, 10})
    ('lecture 9', 'lectures 9, 10 and 11')
    """
    *rest, last = map(str, sorted(numbers))
    return f"lectures {', '.join(rest)} and {last}" if rest else f"lecture {last}"
