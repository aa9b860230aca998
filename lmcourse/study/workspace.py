"""The folder that a learner works in: the lectures, and homework with the answers taken out."""

import contextlib
import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

from lmcourse import materials
from lmcourse.exercises.journal import find_workspace
from lmcourse.files import write_whole
from lmcourse.grading.repair.find import Unreadable, read
from lmcourse.study import shipped
from lmcourse.study.copies import handouts, mending
from lmcourse.study.copies.handouts import file_edition
from lmcourse.study.copies.record import Record
from lmcourse.study.copies.standing import Copy, every_folder
from lmcourse.study.publish import slides

_DEFAULT = Path("lmcourse-workspace")
_COURSE_MARK, _LECTURES = "nbgrader_config.py", "notebooks"
_HANDED_OUT = [_LECTURES, "source", "release"]  # the folders of a course that reach its students
# These pages of nbgrader's look for a course or an exchange, and fail in a workspace.
# The settings in `lab/` take their menu away, and let mending save and reload an open notebook.
_UNWANTED = ["formgrader", "course_list", "assignment_list"]
_LAB_SETTINGS = Path(__file__).resolve().with_name("lab")
# An unencrypted kernel prints a warning, whatever the log level.
_QUIET = [
    "--log-level=ERROR",
    "--LabApp.log_level=ERROR",
    "--MappingKernelManager.transport_encryption=auto",
]


class WorkspaceError(Exception):
    """The workspace cannot be opened as asked; the message says what to do."""


@dataclass(frozen=True)
class Changes:
    """What `lay_out` did, and what it left for the learner to mend or bring up to date."""

    added: list[Path] = field(default_factory=list)
    updated: list[Path] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # on work that was put back, or copied
    notices: list[str] = field(default_factory=list)


def locate(folder: Path | None = None) -> Path:
    """The workspace that is meant, which may not exist yet. It is never inside another."""
    label = materials.label()
    of_class = Path.home() / label if label else None
    if folder is None:
        return find_workspace(Path()) or of_class or _DEFAULT
    return folder if folder == of_class else find_workspace(folder) or folder


def course_to_edit(folder: Path | None = None) -> Path | None:
    """The instructor's course that is meant, if it has lectures of its own.

    That is the course which they are in or, if they name a folder, its root or its lectures'.
    """
    here = (folder or Path()).resolve()
    for place in [here, *here.parents]:
        if (place / _COURSE_MARK).is_file() and 0 in materials.lectures_in(place / _LECTURES):
            return place if folder is None or here in (place, place / _LECTURES) else None
        if place == find_workspace(here):
            break
    return None


def find_notebook(path: Path) -> Path:
    """A notebook, by its path from here or from the workspace, or by a homework's name."""
    workspace = locate()
    names = [x.name for x in handouts.homework() if str(path) in (x.path.stem, x.path.name)]
    meant = workspace / names[0] if names else path
    return next((x for x in [path, workspace / path] if x.is_file()), meant)


def lay_out(folder: Path) -> Changes:
    """Add what the workspace lacks, and bring up to date what the learner has not worked in.

    The start page always follows the course. Other work waits until the learner asks.
    """
    for place in [folder.resolve(), *folder.resolve().parents]:
        if place.name in _HANDED_OUT and place.with_name(_COURSE_MARK).is_file():
            raise WorkspaceError(
                f"A workspace in {place} could be handed out to the class. "
                "Name a folder elsewhere, as in `lmcourse start ~/lmcourse-workspace`."
            )
    record, changes = Record(folder.resolve()), Changes()
    if record.label and materials.has_solutions():
        raise WorkspaceError(
            f"{folder.resolve()} is a class's workspace. Open it with the start.py of your kit."
        )
    record.save()
    (folder / "homework").mkdir(exist_ok=True)  # a hub's Assignment List fails without it
    try:
        for group in every_folder(record):
            _follow_notebooks(group, changes)
        _follow_data(folder.resolve(), record, changes)
        _clear_dropped(folder.resolve(), record)
    finally:
        record.save()
    return changes


def lecture_file(number: int, course: Path | None = None) -> str:
    """A lecture's path in a workspace, or in an instructor's course. 0 is the start page."""
    lectures = materials.lectures_in(course / _LECTURES) if course else materials.lectures()
    if number not in lectures:
        known = ", ".join(map(str, sorted(lectures)))
        raise WorkspaceError(f"There is no lecture {number}. Choose one of: {known}.")
    return f"{_LECTURES}/{lectures[number].name}" if course else lectures[number].name


def lab_command(folder: Path, notebook: str, options: Sequence[str] = ()) -> list[str]:
    """The command that serves the workspace in JupyterLab, open at this notebook."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    # Jupyter still prints an address with a token of its own making, but no other.
    is_plain = all(x.startswith(("--port", "--no-browser")) or x.isdigit() for x in options)
    is_quiet = is_plain and "JUPYTER_TOKEN" not in os.environ
    # Unless it is given a shell, Jupyter may start a login shell, whose PATH has no `lmcourse`.
    shell = os.environ.get("SHELL")
    return [
        *[sys.executable, "-P", "-m", "jupyterlab"],  # -P: a learner's random.py is not Python's
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{quote(notebook)}",
        *(
            f"--ServerApp.jpserver_extensions=nbgrader.server_extensions.{x}=False"
            for x in _UNWANTED
        ),
        *([f"--ServerApp.terminado_settings=shell_command={shlex.quote(shell)}"] if shell else []),
        *slides.lab_options(),
        *(_QUIET if is_quiet else []),
        *(["--allow-root"] if is_root and "--allow-root" not in options else []),
        *options,
    ]


def open_lab(folder: Path, notebook: str, options: Sequence[str] = ()) -> NoReturn:
    """Hand this process over to JupyterLab."""
    command = lab_command(folder, notebook, options)
    # So that `lmcourse` and `pip` in JupyterLab's terminal are this environment's.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment = os.environ | {"PATH": path} | slides.lab_environment()
    settings = [environment.get("JUPYTER_CONFIG_PATH"), str(_LAB_SETTINGS)]
    environment["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    os.chdir(folder)  # JupyterLab's terminals open where it was started
    if sys.platform == "win32":  # where exec would return to the prompt, and lose Ctrl+C
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


def _follow_notebooks(group: list[Copy], changes: Changes) -> None:
    """Notebooks that share side files change together with them, or not at all."""
    if any(copy.is_foreign for copy in group):
        return
    stale = [copy for copy in group if copy.notice]
    held = [x for x in stale if not (x.is_missing or x.is_untouched or x.handout.is_start_page)]
    if held:
        changes.notices.extend(copy.notice for copy in held)
        return
    notebooks = {}
    for copy in stale:
        # A learner may rename a homework to begin it again, and then it must come back blank.
        is_renamed = any(x.handout == copy.handout and not x.is_missing for x in group)
        is_lost = copy.handout.is_homework and copy.recorded() and not is_renamed
        if copy.is_untouched or (copy.is_missing and not is_lost):
            notebooks[copy.path] = copy.handout.blank
        else:
            notebooks[copy.path], report = mending.rebuilt(copy)
            changes.remarks.append(report[0])
    # A side file that only the learner has changed stays, and `check` tells them of it.
    files = {
        path: content
        for path, content in mending.stale_files(group[0]).items()
        if not path.exists() or any(x.is_out_of_date for x in stale) or len(stale) == len(group)
    }
    for path in [*notebooks, *files]:
        (changes.updated if path.exists() else changes.added).append(path)
    if kept := mending.rewrite(group, notebooks, files):
        changes.remarks.append(f"What you had before is kept in {kept}.")


def _follow_data(workspace: Path, record: Record, changes: Changes) -> None:
    """A lecture's data file takes each correction. If the learner edited it, a copy is kept."""
    for name, latest in handouts.lecture_data().items():
        path, edition = workspace / name, file_edition(latest)
        own, given = mending.held_in(path), record.editions.get(name)
        if own is None or (own != latest and given != edition):
            if own is not None and file_edition(own) != given:
                kept = mending.keep(workspace, path.stem, {path.name: own})
                changes.remarks.append(f"You had changed {name}. Yours is kept in {kept}.")
            write_whole(path, latest)
            (changes.added if own is None else changes.updated).append(path)
        record.editions[name] = edition


def _clear_dropped(workspace: Path, record: Record) -> None:
    """A lecture that the course has dropped or renamed goes, unless the learner worked in it."""
    installed = {handout.name for handout in handouts.lessons()}
    for path in workspace.glob(materials.LECTURE_NAMES):
        if path.name not in installed and path.name in record.editions:
            with contextlib.suppress(Unreadable):
                if shipped.edition(read(path)) == record.editions[path.name]:
                    path.unlink()
