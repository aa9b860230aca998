"""Find a student's notebooks in the folder they handed in, by what the files hold."""

import json
import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from lmcourse.grading.notebook.cells import grade_id, is_locked, is_solution, is_task, lines
from lmcourse.grading.notebook.names import defines
from lmcourse.grading.repair.outline import Slot, outline
from lmcourse.grading.repair.own_run import OwnRun, own_run
from lmcourse.grading.repair.rebuild import repair
from lmcourse.grading.repair.schema import tidy

MAX_MEGABYTES = 50
MAX_CELLS = 10_000
MAX_FILES = 5_000
_MOST_NAMED = 8  # files in one message
_ASK = "Ask for the .ipynb file, as Jupyter saves it."
_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"<": "an HTML page",
    b"{\\rtf": "a rich-text document",
    b"\x89PNG": "a picture",
}


class Unreadable(Exception):
    """There is nothing to grade. The message gives the cause and the remedy."""


class _BadFile(Unreadable):
    def __init__(self, path: Path, cause: str, remedy: str = _ASK) -> None:
        super().__init__(f"{path.name} {cause}. {remedy}")
        self.cause, self.remedy = cause, remedy


@dataclass(frozen=True)
class Found:
    """A student's notebook, and what the instructor should know about how it was chosen."""

    path: Path
    notebook: NotebookNode
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # for a person to look at
    unread: list[str] = field(default_factory=list)  # likewise: files that may hold work
    own_run: OwnRun = field(default_factory=OwnRun)


def read(path: Path) -> NotebookNode:
    """The notebook in a file, without its outputs. Raises `Unreadable`, and follows no link."""
    return _read(path)[0]


def _read(path: Path) -> tuple[NotebookNode, dict[str, Any]]:
    """The notebook, and the file's own JSON."""
    try:
        content = json.loads(_bytes(path), strict=False)
        if not isinstance(content, dict) or not isinstance(content.get("cells"), list):
            raise _BadFile(path, "is JSON, but not a notebook of format 4")
        if len(content["cells"]) > MAX_CELLS:
            cause = f"has more than the limit of {MAX_CELLS:,} cells"
            raise _BadFile(path, cause, "Ask for a copy without the extra cells.")
        return tidy(content), content
    except OSError as error:
        cause = f"cannot be opened ({error.strerror})"
        raise _BadFile(path, cause, "Check that it is there and that you may read it.") from error
    except UnicodeDecodeError as error:
        raise _BadFile(path, "is cut short, or was saved in an encoding that is not UTF") from error
    except (ValueError, RecursionError) as error:
        raise _BadFile(path, "is cut short or garbled: it is not valid JSON") from error


def find(folder: Path, releases: Mapping[str, NotebookNode]) -> dict[str, Found]:
    """The student's version of each released notebook, by the release's file name.

    One that was not handed in is left out. If none was, `Unreadable` says what the folder holds.
    """
    outlines = {name: outline(release) for name, release in releases.items()}
    versions: dict[str, list[Found]] = {name: [] for name in releases}
    refused: dict[Path, _BadFile] = {}
    foreign: dict[Path, _BadFile] = {}
    for path in _files(folder):
        try:
            notebook, saved = _read(path)
        except _BadFile as error:
            refused[path] = error
            continue
        fits = {name: _fit(notebook, slots) for name, slots in outlines.items()}
        best = max(fits, key=lambda name: (fits[name], name == path.name), default=None)
        if best is None or not fits[best]:
            cause = "is a notebook, but not this assignment"
            foreign[path] = _BadFile(path, cause, "Ask for the right notebook.")
            continue
        partial = f"Only part of {best} is in {path.name}. Check that it is this assignment."
        doubts = [partial] if fits[best] <= 0.5 else []
        versions[best].append(Found(path, notebook, doubts=doubts, own_run=own_run(saved)))

    broken = {
        path: error
        for path, error in refused.items()
        if ".ipynb" in path.name.lower() and not _is_backup(path.relative_to(folder))
    }
    found = {}
    for name, candidates in versions.items():
        if not candidates:
            continue
        chosen = _choose(folder, name, candidates, releases[name])
        is_blank = bool(refused) and _is_blank(chosen.notebook, releases[name])
        if broken and is_blank and len(releases) == 1:
            # The work is probably in the broken file, so a zero would be a guess.
            foreign[chosen.path] = _BadFile(chosen.path, "has no answers in it")
            continue
        if unread := refused if is_blank else broken:
            chosen.unread.append(f"Check for work that was not read: {_describe(folder, unread)}.")
        found[name] = chosen
    if found:
        return found
    held = foreign | broken | refused
    if not held:
        raise Unreadable(
            f"The folder is empty: nothing came, or it was too large to unpack. {_ASK}"
        )
    remedy = next(iter((broken or held).values())).remedy
    raise Unreadable(f"No notebook to grade: {_describe(folder, held)}. {remedy}")


def _bytes(path: Path) -> bytes:
    """The file's content, if it is of a fit size and begins as a notebook does."""
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        raise _BadFile(path, "is a link or a special file, which is not opened")
    if status.st_size > MAX_MEGABYTES * 10**6:
        cause = f"is larger than the limit of {MAX_MEGABYTES} MB"
        raise _BadFile(path, cause, "Ask for the notebook with its outputs cleared.")
    with path.open("rb") as file:
        head = file.read(1024)
        start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        if not start:
            raise _BadFile(path, "is empty")
        for signature, what in _SIGNATURES.items():
            if start.startswith(signature):
                unpack = f"If it holds the notebook, unpack it. {_ASK}"
                raise _BadFile(path, f"is {what}", unpack if "zip" in what else _ASK)
        if not start.startswith(b"{"):
            is_script = path.suffix == ".py" or b"# In[" in start or b"# %%" in start
            raise _BadFile(path, "is a Python script" if is_script else "is not a notebook")
        return head + file.read()


def _files(folder: Path) -> Iterator[Path]:
    """Every file and link below the folder, in a fixed order."""
    if folder.is_symlink() or not folder.is_dir():
        raise Unreadable(f"{folder} is missing, or is a link. Put the work in a real folder there.")
    count = 0
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(set(folders) - {".git", "__pycache__", "site-packages"})
        count += len(folders) + len(files)
        if count > MAX_FILES:
            raise Unreadable(
                f"The folder holds more than the limit of {MAX_FILES:,} files. "
                "Remove those that are not part of the work."
            )
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for name in sorted(files + links):
            if name != "timestamp.txt" and name != ".DS_Store" and not name.startswith("._"):
                yield Path(parent, name)


def _fit(notebook: NotebookNode, slots: list[Slot]) -> float:
    """The share of the release's questions that the notebook has; 0 for another assignment.

    Only the questions' own text counts: homeworks share their opening cells and grade ids.
    """
    held = {line for cell in notebook.cells for line in lines(cell.source)}

    ids = {grade_id(cell) for cell in notebook.cells}

    def text_of(group: list[Slot]) -> list[str]:
        telling = [x for s in group for x in s.telling if not x.startswith(("import ", "from "))]
        return [x for x in telling if not x.startswith("#")] or telling

    def has(group: list[Slot]) -> bool:
        telling = text_of(group)
        return sum(len(x) for x in telling if x in held) > 0.6 * sum(map(len, telling))

    questions = [slot for slot in slots if slot.is_solution]
    if not questions:
        graded = [s for s in slots if s.is_test or is_task(s.cell)]
        return float(has(graded) or (has(slots) and not any(s.telling for s in graded)))

    def is_present(question: Slot) -> bool:
        own, prompt = [question, *question.tests], slots[question.index - 1 : question.index]
        if text_of([*own, *prompt]):
            return has(own) or has(prompt)
        # A bare stub above wholly hidden tests: the rest of the notebook must speak for it.
        return has(slots) if text_of(slots) else question.grade_id in ids

    present = set(filter(is_present, questions))
    if 2 * len(present) > len(questions):
        return len(present) / len(questions)

    # Few of our questions: a student who cut the notebook down, unless it has others instead.
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    defined = {name for text in code for name in defines(text)}
    present |= {slot for slot in questions if slot.asks_for & defined}
    ours = {line for slot in slots for line in slot.lines}
    others = sum(_is_another_question(cell, ours) for cell in notebook.cells)
    return len(present) / len(questions) / 2 if 2 * others < len(present) else 0


def _is_another_question(cell: NotebookNode, ours: set[str]) -> bool:
    text = lines(cell.source)
    new = [line for line in text if line not in ours]
    is_section = cell.cell_type == "markdown" and len(text) > 1 and text[0].startswith("#")
    if is_locked(cell) or is_section:
        return 2 * len(new) >= len(text) > 0
    return not is_solution(cell) and any(
        x.startswith(("assert ", "@question", "%%question")) for x in new
    )


def _choose(folder: Path, name: str, candidates: list[Found], release: NotebookNode) -> Found:
    """The version with the most answers; then one that is no backup, has the name, says most."""
    shown = {found.path: found.path.relative_to(folder) for found in candidates}
    if len(candidates) == 1:
        chosen, others = candidates[0], []
    else:
        work = {found.path: _work(found.notebook, release) for found in candidates}
        chosen, *others = sorted(
            candidates,
            key=lambda found: (
                -sum(map(bool, work[found.path])),
                _is_backup(shown[found.path]),
                found.path.name != name,
                -sum(map(len, work[found.path])),
            ),
        )
    if shown[chosen.path] != Path(name):
        chosen.notes.append(f"Took {shown[chosen.path].as_posix()} as {name}.")
    for other in others:
        pairs = list(zip(work[other.path], work[chosen.path], strict=True))
        report = chosen.notes
        if not any(work[other.path]):
            why = "which has no answers."
        elif all(theirs == ours for theirs, ours in pairs):
            why = "which has the same answers."
        elif all(theirs in ("", ours) for theirs, ours in pairs):
            why = "which has only some of the same answers."
        elif _is_backup(shown[other.path]):
            why = "which is an automatic backup."
        else:
            why = "which has different answers. Check which one the student meant."
            report = chosen.doubts
        report.append(
            f"Took {shown[chosen.path].as_posix()}, not {shown[other.path].as_posix()}, {why}"
        )
    return chosen


def _work(notebook: NotebookNode, release: NotebookNode) -> list[str]:
    """The answer to each question, or "" where there is none."""
    questions = [slot for slot in outline(release) if slot.is_solution]
    answers = [c.source for c in repair(notebook, release).notebook.cells if is_solution(c)]
    return [
        text.strip() if slot.is_answered_by(text) else ""
        for slot, text in zip(questions, answers, strict=True)
    ]


def _is_blank(notebook: NotebookNode, release: NotebookNode) -> bool:
    work = _work(notebook, release)
    return bool(work) and not any(work)


def _is_backup(path: Path) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


def _describe(folder: Path, files: dict[Path, _BadFile]) -> str:
    causes = [f"{path.relative_to(folder).as_posix()} {bad.cause}" for path, bad in files.items()]
    more = len(causes) - _MOST_NAMED
    return "; ".join(causes[:_MOST_NAMED]) + (f"; and {more} more" if more > 0 else "")
