"""`lmcourse init DIR --from OLD`: the material and the settings, with no student and no secret."""

import ast
import datetime
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat

from lmcourse.classroom.adopt.course_file import course_file
from lmcourse.classroom.calendar import WEEK, monday_of
from lmcourse.classroom.course import (
    CONFIG,
    Course,
    CourseError,
    check_path,
    read_notebook,
    read_text,
)
from lmcourse.classroom.grade.rulings import ON_AN_EDITION, tagged
from lmcourse.classroom.settings import FILE, Settings, read_settings
from lmcourse.classroom.site.syllabus import OWN_TEXT
from lmcourse.classroom.teaching.identity import Identity, new_seed, read_identity
from lmcourse.classroom.teaching.lectures import FOLDER
from lmcourse.files import files_in, write_whole
from lmcourse.grading.notebook.cells import tags
from lmcourse.grading.notebook.login_cell import seed_of, set_seed
from lmcourse.grading.notebook.points import DROPPED

_KEPT = [OWN_TEXT, "autotests.yml", "exams/kinds.py", "exams/*/blueprint.toml"]
_OF_STUDENTS = {"extensions", "handed_in", "chosen", "excused", "accept_drafts", "groups"}
_OF_ONE_TERM = {*_OF_STUDENTS, "ignore_moodle_due"}
_OF_ONE_COURSE = {"root", "db_url", "db_students", "student_id", "student_id_exclude"}
_YEAR = datetime.timedelta(days=365.25)


def copy_course(old: Course, folder: Path, start: datetime.date | None) -> list[str]:
    """Make the whole of the new course or none of it, and return what there is to check."""
    folder = folder.resolve()
    check_path(folder)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise CourseError(f"{folder} is not empty. Give next year's course a new folder.")
    settings, notes = _settings(old, start)
    notes += [
        f"{place} still has the tag `{DROPPED}`. Mend that question, and then remove the tag."
        for name in old.assignments()
        for place in tagged(old.notebooks("source", name), DROPPED)
    ]
    identity = read_identity(old)
    while (seed := new_seed()) == identity.seed:
        pass
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".lmcourse-") as scratch:
        draft = Path(scratch, "course")
        write_whole(draft / CONFIG, _config(old))
        write_whole(draft / FILE, course_file(settings))
        new = Course(draft)
        if not new.folder("source", "any").resolve().is_relative_to(draft):
            raise CourseError(
                f"{old.root / CONFIG} gives a whole path for the course or its sources, so both "
                "years would share them. Give that path from the course's own folder."
            )
        for path in _material(old):
            _copy(path, draft / path.relative_to(old.root), seed)
        shipped = identity.model_dump(include={"shipped", "updated_by"})
        Identity(seed=seed, label=f"lmcourse-{seed}", **shipped).save(new)
        if folder.exists():  # it may be someone's current folder, so it stays
            for path in list(draft.iterdir()):
                path.rename(folder / path.name)
        else:
            draft.rename(folder)
    return notes


def _material(old: Course) -> Iterator[Path]:
    folders = [old.root / old.layout.source_directory, old.root / FOLDER]
    for folder in [*folders, *(old.folder("source", name) for name in old.assignments())]:
        yield from files_in(folder, [".*", "__pycache__"]).values()
    yield from (path for pattern in _KEPT for path in old.root.glob(pattern))


def _copy(path: Path, to: Path, seed: int) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, to)
    if path.suffix == ".ipynb":
        notebook = read_notebook(path)
        if seed_of(notebook) is not None:
            set_seed(notebook, seed)
        for cell in filter(tags, notebook.cells):  # next year's editions are numbered afresh
            cell.metadata.tags = [x for x in tags(cell) if not ON_AN_EDITION.fullmatch(x)]
        if notebook != read_notebook(path):
            nbformat.write(notebook, to)


def _config(old: Course) -> bytes:
    """nbgrader's settings, without those that name the old course's files or its students."""
    content = (old.root / CONFIG).read_bytes()
    dropped = {
        number
        for node in ast.parse(content).body
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "attr", "") in _OF_ONE_COURSE
        for number in range(node.lineno, (node.end_lineno or node.lineno) + 1)
    }
    return b"".join(x for n, x in enumerate(content.splitlines(True), 1) if n not in dropped)


def _settings(old: Course, start: datetime.date | None) -> tuple[dict[str, Any], list[str]]:
    """Comments are not carried over, since one may name a student."""
    checked, path = read_settings(old), old.root / FILE
    settings = tomllib.loads(read_text(path)) if path.exists() else {}
    settings.pop("dropped", None)
    notes = [
        f"`{key}` was the old course's, and is left out. Give the new one its own."
        for key in ["exchange", "site"]
        if settings.pop(key, None)
    ]
    shift = _shift(checked, start)
    for name, terms in settings.get("assignments", {}).items():
        for key in _OF_ONE_TERM.intersection(terms):
            del terms[key]
        for key in ["opens", "due"]:
            if isinstance(terms.get(key), datetime.datetime):
                terms[key] = getattr(checked.terms(name), key).replace(tzinfo=None) + shift
    if first := checked.calendar.start:
        breaks = [day + shift for day in checked.calendar.breaks]
        settings["calendar"] |= {"start": start or first + shift, "breaks": breaks}
    elif start:
        settings.setdefault("calendar", {})["start"] = start
    if shift:
        notes.append(
            f"Every date has moved by {shift // WEEK} weeks, and keeps its day of the week. "
            f"Check the dates and the breaks in {FILE}."
        )
    return settings, notes


def _shift(settings: Settings, start: datetime.date | None) -> datetime.timedelta:
    """Whole weeks. By default they are whole years, enough that nothing is open already."""
    times = (time for terms in settings.assignments.values() for time in [terms.opens, terms.due])
    days = [time.date() for time in times if isinstance(time, datetime.datetime)]
    first = settings.calendar.start or min(days, default=None)
    if first is None:
        return datetime.timedelta()
    if start and not settings.calendar.start:
        raise CourseError(
            f"The old {FILE} has no calendar.start, so --start cannot say how far its dates move. "
            "Give it one, or leave out --start to move them by a year."
        )
    if start:
        return monday_of(start) - monday_of(first)
    years = max((datetime.date.today() - first) // _YEAR, 0) + 1
    return round(years * _YEAR / WEEK) * WEEK
