"""Mending a learner's notebook, and bringing it and its side files to the latest edition.

Whatever is replaced, and may hold work, is first copied to the folder `earlier-copies`.
"""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode

from lmcourse.exercises.journal import Journal
from lmcourse.files import files_in, write_whole
from lmcourse.grading.notebook.login_cell import seed_of, set_seed
from lmcourse.grading.repair import repair
from lmcourse.study import shipped
from lmcourse.study.checked import CheckError
from lmcourse.study.copies.carrying import carried, changed_sections
from lmcourse.study.copies.damage import damage, named_in, places
from lmcourse.study.copies.handouts import UNSEEN, as_bytes, file_edition
from lmcourse.study.copies.salvage import salvaged
from lmcourse.study.copies.standing import (
    EARLIER,
    Copy,
    copy_at,
    group_of,
    is_earlier_copy,
    shown,
    twins_of,
)

Contents = dict[Path, bytes | None]  # what each file is to hold, or None if it is to go


@dataclass(frozen=True)
class Mended:
    """The files that were written, and what to tell the learner, a paragraph at a time."""

    written: list[Path]
    report: list[str]


def mend(path: Path, afresh: bool = False) -> Mended:
    """Mend a notebook under its own name, or begin it `afresh`. It is then the latest edition."""
    if is_earlier_copy(path):
        raise CheckError(f"{path.name} is an earlier copy, and is kept just as it was.")
    if not (asked := copy_at(path)):
        raise CheckError(
            f"{path.name} is not one of the notebooks of the course that is installed here, so "
            "there is no original to mend it from. If it is a class's homework, use your kit."
        )
    group = group_of(asked)
    # They share their side files, so no copy may stay behind in an older edition.
    others = [x for x in group if x.path != asked.path and x.is_out_of_date]
    reports: list[str] = []
    notebooks = {}
    for copy in [asked, *others]:
        is_reset = afresh and copy is asked
        notebook, report = (copy.handout.blank, []) if is_reset else rebuilt(copy)
        if is_reset or report:
            notebooks[copy.path] = notebook
            reports += report or [f"{copy.name} is now a fresh copy, with no answers in it."]
    files = stale_files(asked)
    if not notebooks and not files:
        return Mended([], [f"{asked.name} needs no mending, and is the latest version."])
    kept = rewrite(group, notebooks, files)
    if afresh and asked.handout.is_homework:
        _forget_progress(asked)
    return Mended([*notebooks, *files], [*reports, *_closing(asked, files, kept, afresh)])


def rebuilt(copy: Copy) -> tuple[NotebookNode, list[str]]:
    """The latest edition with the learner's work in it, and what that took: nothing, if sound."""
    latest, report = copy.handout.blank, []
    if copy.notebook is None:
        notebook, source = salvaged(copy)
        report, copy = [f"{copy.name} is back. {source}"], replace(copy, notebook=notebook)
    assert copy.notebook is not None
    notebook, original = copy.notebook, copy.original
    if copy.is_out_of_date and not original and not copy.handout.is_homework:
        # Without the original, a lecture's own text cannot be told from the learner's.
        note = "Your work in the old version could not be brought across, but its copy has it all."
        return latest, [*report, f"{copy.name} is now the latest version. {note}"]
    if copy.is_out_of_date:
        report.append(f"{copy.name} is now the latest version, with your answers in it.")
        if sections := changed_sections(original or notebook, latest):
            report.append(f"Read these parts again, as they have changed: {'; '.join(sections)}.")
    if not copy.handout.is_homework:
        whole = carried(notebook, original, latest)
        if not report and shipped.edition(whole) != shipped.edition(notebook):
            report = [f"{copy.name} has all of its cells again, in their order."]
        return whole, report

    if faults := damage(notebook, original):
        report.append(f"{copy.name} is mended, and your answers are kept. What was wrong:")
        report += [f"- {fault}" for fault in faults]
    doubts = []
    if copy.is_out_of_date and original:
        repaired = repair(notebook, original)
        notebook, doubts = repaired.notebook, repaired.doubts
    repaired = repair(
        carried(notebook, original, latest) if copy.is_out_of_date else notebook, latest
    )
    if (seed := seed_of(latest)) is not None:
        set_seed(repaired.notebook, seed)
        if seed_of(copy.notebook) is None:
            report.append(
                "Look at the cell near the top, and type your login again if it is blank."
            )
    if report:
        report += _to_look_at([*doubts, *repaired.doubts], latest)
    return repaired.notebook, report


def _to_look_at(doubts: list[str], blank: NotebookNode) -> Iterator[str]:
    if doubted := list(itertools.compress(places(blank), named_in(doubts, blank))):
        yield "These cells may not hold what you meant. Look at them, and at the cells beside them:"
        yield from (f"- {place}." for place in doubted)
    if any("different versions" in doubt for doubt in doubts):
        yield "Every version of an answer is kept. The last one above its check is what counts."


def stale_files(copy: Copy) -> Contents:
    """The side files that are not as the course now hands them out."""
    folder, latest = copy.path.parent, copy.handout.side_files
    found: Contents = {folder / x: y for x, y in latest.items() if held_in(folder / x) != y}
    if copy.handout.is_homework and copy.is_in_its_folder:
        # Code that still reads a file which was withdrawn would run here, but not in grading.
        for name, path in files_in(folder, UNSEEN).items():
            if copy.recorded(name) and name not in latest and path.suffix != ".ipynb":
                found[path] = None
    return found


def rewrite(
    group: Sequence[Copy], notebooks: Mapping[Path, NotebookNode], files: Contents
) -> Path | None:
    """Write notebooks and their side files, all or none. Give the folder of what was kept."""
    first = group[0]
    folder, record = first.path.parent, first.record
    worked = [x.path for x in group if x.path in notebooks and not (x.is_missing or x.is_untouched)]
    kept = {f"{path.stem}-earlier{path.suffix}": path.read_bytes() for path in worked}
    for path in [*(folder / name for name in first.handout.side_files), *files]:
        name, content = path.relative_to(folder).as_posix(), held_in(path)
        # An earlier copy has its own data beside it, so that it still gives the same results.
        if content is not None and (
            worked or (path in files and file_edition(content) != first.recorded(name))
        ):
            kept[name] = content
    where = keep(record.workspace or folder, first.handout.path.stem, kept) if kept else None
    _write_together(files | {path: as_bytes(notebook) for path, notebook in notebooks.items()})
    for copy in (x for x in group if x.is_in_its_folder):
        record.note(copy.handout)
        inside = copy.handout.name.rpartition("/")[0]
        for name, content in copy.handout.side_files.items():
            record.editions[f"{inside}/{name}"] = file_edition(content)
    if first.is_in_its_folder:
        for path in (path for path, content in files.items() if content is None):
            record.editions.pop(shown(path, record.workspace), None)
        record.save()
    return where


def keep(root: Path, name: str, files: Mapping[str, bytes]) -> Path:
    """Put these files in a new folder of `earlier-copies`."""
    stem = f"{name} {datetime.now():%Y-%m-%d %H.%M}"
    stems = itertools.chain([stem], (f"{stem} ({number})" for number in itertools.count(2)))
    folder = next(x for stem in stems if not (x := root / EARLIER / stem).exists())
    for file, content in files.items():
        write_whole(folder / file, content)
    return folder


def how_to_go_back(name: str) -> str:
    """How to put an earlier copy in the place of the notebook with this path."""
    return (
        "To go back to the earlier copy, close the notebook's tab and open the copy. Choose File ▸ "
        f"Save Notebook As…, type `{name}`, and press Overwrite. Then close the copy, and go on "
        "in that file."
    )


def held_in(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _write_together(contents: Contents) -> None:
    """One file may fail, as when a spreadsheet has it open. The others are then put back."""

    def put(path: Path, content: bytes | None) -> None:
        if content is None:
            path.unlink(missing_ok=True)
        else:
            write_whole(path, content)

    with contextlib.ExitStack() as undo:
        for path, content in contents.items():
            before = held_in(path)
            put(path, content)
            undo.callback(put, path, before)
        undo.pop_all()


def _forget_progress(copy: Copy) -> None:
    journal, name = Journal(copy.path.parent), copy.handout.path.stem
    journal.forget(name, list(journal.read().answers.get(name, {})))


def _closing(asked: Copy, files: Contents, kept: Path | None, afresh: bool) -> Iterator[str]:
    folder = asked.path.parent
    if names := [x.relative_to(folder).as_posix() for x, y in files.items() if y is not None]:
        yield (
            f"These files are now as the course hands them out: {', '.join(names)}. "
            "Your results may change, so look over every number that you typed in or wrote about."
        )
    twins = [x.path.name for x in twins_of(asked)]
    if len(twins) > 1:
        yield f"There are several copies here: {', '.join(twins)}. Hand in the one with your work."
    if kept:
        yield f"What you had before is kept in the folder {shown(kept, asked.record.workspace)}."
    if kept and afresh:
        yield how_to_go_back(asked.name)
    yield f"Go on in {asked.name}, and run its cells again from the top."
    if asked.handout.is_homework:
        yield "The run stops with `NotImplementedError` at any question that you have not answered."
