"""A course folder, laid out as its nbgrader_config.py says.

Importing nbgrader takes seconds, so it is imported only by the steps that run one of its own.
"""

import contextlib
import copy
import glob
import itertools
import logging
import os
import shutil
import sys
import sysconfig
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from traitlets import Bool, List, Unicode
from traitlets.config import Config, Configurable, LoggingConfigurable
from traitlets.config.loader import PyFileConfigLoader

from lmcourse.files import is_disk_full
from lmcourse.spelling import did_you_mean

CONFIG = "nbgrader_config.py"
STEPS = ["source", "release", "submitted", "autograded", "feedback"]
_ADDRESS = "sqlite:///gradebook.db"


class CourseError(Exception):
    """A step cannot be done; the message gives the cause and the remedy."""


class CourseDirectory(Configurable):
    """What we use of nbgrader's class of this name, with its defaults."""

    root = Unicode(config=True)
    course_id = Unicode(config=True)
    db_url = Unicode(config=True)
    directory_structure = Unicode("{nbgrader_step}/{student_id}/{assignment_id}", config=True)
    source_directory = Unicode("source", config=True)
    release_directory = Unicode("release", config=True)
    submitted_directory = Unicode("submitted", config=True)
    autograded_directory = Unicode("autograded", config=True)
    feedback_directory = Unicode("feedback", config=True)
    student_id_exclude = Unicode(config=True)
    groupshared = Bool(config=True)
    ignore = List(
        Unicode(), [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"], config=True
    )


class Course:
    """The folders of the nbgrader course in `folder`."""

    def __init__(self, folder: Path, config: Config | None = None) -> None:
        folder = folder.resolve()
        if config is None and not (folder / CONFIG).is_file():
            raise CourseError(
                f"{folder} is not a course: it has no {CONFIG}. "
                "Change to your course folder, or make one with `lmcourse init DIR`."
            )
        try:
            self.config: Config = config or PyFileConfigLoader(CONFIG, str(folder)).load_config()
            self.config.CourseDirectory.setdefault("root", str(folder))
            known = CourseDirectory.class_trait_names()
            given = {x: value for x, value in self.config.CourseDirectory.items() if x in known}
            self.layout = CourseDirectory(config=Config(CourseDirectory=given))
        except Exception as error:  # the file is Python, so it can fail in any way
            raise CourseError(f"Mend {folder / CONFIG}. {_describe(error)}") from error
        self.root = folder / self.layout.root
        self.scratch = self.root / ".lmcourse"  # working files, and copies of facts kept elsewhere
        self.excluded = self.layout.student_id_exclude.split(",")
        check_path(self.root)

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """An assignment's folder at one of the `STEPS`."""
        return self.folder_under(getattr(self.layout, f"{step}_directory"), assignment, student)

    def folder_under(self, directory: str, assignment: str, student: str = ".") -> Path:
        parts = {"nbgrader_step": directory, "student_id": student, "assignment_id": assignment}
        return self.root / self.layout.directory_structure.format(**parts)

    def shelf(self, assignment: str, student: str) -> Path:
        """Where a student's other attempts are kept, each in a numbered folder."""
        return self.root / "superseded" / student / assignment

    def free_shelf(self, assignment: str, student: str) -> Path:
        """Where the next of them goes."""
        places = (self.shelf(assignment, student) / str(number) for number in itertools.count(1))
        return next(place for place in places if not place.exists())

    def shelved(self, assignment: str, student: str) -> int:
        return len(list(self.shelf(assignment, student).glob("[0-9]*")))

    def assignments(self) -> list[str]:
        """The names of the assignments that have a source notebook."""
        pattern = self.folder("source", "*") / "*.ipynb"
        return sorted({path.parent.name for path in self.matches(pattern)})

    def students(self, assignment: str) -> list[str]:
        """Everyone with a folder of submitted work for this assignment."""
        pattern = self.folder("submitted", assignment, "*")
        depth = pattern.parts.index("*")
        return sorted(path.parts[depth] for path in self.matches(pattern) if path.is_dir())

    def is_released(self, assignment: str) -> bool:
        return any(self.folder("release", assignment).glob("*.ipynb"))

    def notebooks(self, step: str, assignment: str) -> dict[str, NotebookNode]:
        """The source or release notebooks of an assignment, by file name."""
        self.require(assignment)
        paths = sorted(self.folder(step, assignment).glob("*.ipynb"))
        if not paths:
            raise CourseError(f"{assignment} is not released. Run `lmcourse release {assignment}`.")
        return {path.name: read_notebook(path) for path in paths}

    def require(self, assignment: str) -> None:
        """Refuse a name that is not one of this course's assignments."""
        if assignment not in (known := self.assignments()):
            raise CourseError(
                f"There is no assignment {assignment!r}.{did_you_mean(assignment, known)} "
                f"This course has: {', '.join(known) or 'none yet'}."
            )

    def stock_gradebook(self, new_in: Path | None = None) -> Any:
        """The gradebook as nbgrader opens it, or a new one in a folder. Use it in a `with`."""
        from nbgrader.api import Gradebook

        _put_scripts_on_path()
        with contextlib.chdir(new_in or self.root):
            return Gradebook(_ADDRESS if new_in else self._address(), self.layout.course_id)

    def _address(self) -> str:
        """The gradebook's URL, from the course folder: a whole path may hold %20 or the like."""
        return (self.layout.db_url or _ADDRESS).replace(f":///{self.root}{os.sep}", ":///")

    def convert(self, converter: Callable[..., Any], **layout: str) -> None:
        """Run one of nbgrader's converters afresh, raising `CourseError` with its first failure."""
        import zmq
        from nbgrader import converters, coursedir

        _put_scripts_on_path()
        config = copy.deepcopy(self.config)
        config.CourseDirectory.update(layout, root=str(self.root), db_url=self._address())
        if zmq.has("curve"):  # an unencrypted kernel prints a warning for every student
            config.KernelManager.setdefault("transport_encryption", "auto")
        failures = _Failures()
        log = logging.Logger("nbgrader")
        log.addHandler(failures)
        directory = coursedir.CourseDirectory(config=config)
        parent = LoggingConfigurable(config=config, log=log)  # hands the log to every step
        try:
            with warnings.catch_warnings(), contextlib.chdir(self.root):
                # SQLAlchemy's remarks on nbgrader's own code are nothing an instructor can act on.
                warnings.filterwarnings("ignore", module=r"nbgrader\.api")
                converter(coursedir=directory, parent=parent, force=True).start()
        except converters.NbGraderException as error:
            cause = failures.cause
            if cause and (is_disk_full(cause) or hasattr(cause, "orig")):
                raise cause from None  # the disk's fault or the gradebook's, and not the source's
            raise CourseError(_describe(cause) if cause else str(error)) from error

    def matches(self, pattern: Path) -> list[Path]:
        anchor = Path(pattern.anchor)
        return list(anchor.glob(str(pattern.relative_to(anchor))))


def read_notebook(path: Path) -> NotebookNode:
    """The notebook at `path`, or a `CourseError` that says why it is not one."""
    try:
        text = path.read_text(encoding="utf-8")
        # `nbformat.reads` would validate it too, which is slow and only logs what it finds.
        notebook: NotebookNode = nbformat.convert(nbformat.reader.reads(text), 4)
    except Exception as error:  # nbformat has no one error for JSON of the wrong shape
        raise CourseError(
            f"{path.name} cannot be read as a notebook: it is empty, cut short or in another "
            "format. Get a copy saved from Jupyter."
        ) from error
    return notebook


def read_text(path: Path) -> str:
    """A file that the instructor writes, with or without the mark that Notepad begins it with."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CourseError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from error


def check_path(root: Path) -> None:
    if glob.escape(str(root)) != str(root):
        raise CourseError(f"nbgrader cannot work in {root}. Use a path with no [, * or ? in it.")


def _put_scripts_on_path() -> None:
    """nbgrader runs `alembic` by name to make a gradebook, active environment or not."""
    if shutil.which("alembic") is None:
        schemes = [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
        scripts = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), *scripts])


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).strip()[:300]}"


class _Failures(logging.Handler):
    """nbgrader logs the exception that stopped it, then raises another that does not say why."""

    cause: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        error = sys.exception()
        if record.levelno >= logging.ERROR and error and not self.cause:
            self.cause = error
