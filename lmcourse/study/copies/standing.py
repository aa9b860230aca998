"""Which of the course's notebooks a learner's file is a copy of, and whether it is the latest."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.exercises.journal import find_workspace
from lmcourse.files import is_cut_short
from lmcourse.grading.notebook.cells import is_locked, lines, stamp
from lmcourse.grading.notebook.login_cell import seed_of
from lmcourse.grading.repair.find import Unreadable, read
from lmcourse.study import shipped
from lmcourse.study.copies import handouts
from lmcourse.study.copies.handouts import Handout, as_bytes, file_edition, stamped_edition
from lmcourse.study.copies.record import Record

EARLIER = "earlier-copies"  # the folder where whatever is replaced is kept


@dataclass(frozen=True)
class Copy:
    """A learner's copy of a handout. It has no `notebook` if its file is gone or unreadable."""

    path: Path
    handout: Handout
    record: Record
    notebook: NotebookNode | None

    @property
    def name(self) -> str:
        """Its path, as JupyterLab's file browser shows it."""
        return shown(self.path, self.record.workspace)

    @property
    def is_in_its_folder(self) -> bool:
        root = self.record.workspace
        return root is not None and (root / self.handout.name).parent == self.path.parent

    @property
    def is_in_its_place(self) -> bool:
        return self.is_in_its_folder and self.path.name == self.handout.path.name

    @property
    def is_missing(self) -> bool:
        if self.notebook is not None:
            return False
        return not os.path.lexists(self.path) or is_cut_short(
            self.path, as_bytes(self.handout.blank)
        )

    @property
    def is_foreign(self) -> bool:
        """Whether it is homework from another class, or from none. That is never rewritten."""
        if self.notebook is None or not self.handout.is_homework:
            return False
        theirs, seed = stamp(self.notebook), seed_of(self.notebook)
        if materials.has_solutions():
            return bool(seed) or "cells" in theirs
        if "edition" in theirs and self.original is not None:
            return False
        return "self_study" in theirs or seed not in (None, seed_of(self.handout.blank))

    @cached_property
    def is_out_of_date(self) -> bool:
        if self.notebook is None:
            return False
        if "edition" in stamp(self.notebook) and "edition" in stamp(self.handout.blank):
            return self._edition != self.handout.edition  # the stamp covers the side files too
        return self._has_other_cells or any(map(self._is_corrected, self.handout.side_files))

    @cached_property
    def original(self) -> NotebookNode | None:
        """This copy as it was handed out, if that is known."""
        if not self.is_out_of_date:
            return self.handout.blank
        kept = self.record.original(self.handout, self._edition)
        is_fit = kept and self.notebook and shipped.has_no_other_cells(self.notebook, kept)
        return kept if is_fit else None

    @property
    def is_untouched(self) -> bool:
        """Whether it says just what it did when it was handed out."""
        if self.notebook is None:
            return False
        handed_out = shipped.edition(self.original) if self.original else self.recorded()
        return shipped.edition(self.notebook) == handed_out

    @property
    def notice(self) -> str:
        """What the learner should be told before they go on with this copy, if anything."""
        if self.notebook is None:
            return f"{self.name} {'is missing' if self.is_missing else 'cannot be opened'}."
        if not self.is_out_of_date:
            return ""
        if "edition" in stamp(self.notebook) and not self.original:
            return (
                f"{self.name} is not the version that your kit holds. Unless you downloaded it "
                "after you got that kit, it is out of date. If you did, get the latest kit first."
            )
        changed = "it or its data" if self.handout.side_files else "it"
        return f"{self.name} is out of date: the course has changed {changed} since you got it."

    def recorded(self, side_file: str = "") -> str:
        """The edition that the workspace's record gives for the notebook, or for a side file."""
        name = self.handout.name
        name = f"{name.rpartition('/')[0]}/{side_file}" if side_file else name
        return self.record.editions.get(name, "") if self.is_in_its_folder else ""

    @property
    def _edition(self) -> str:
        return (self.notebook and stamped_edition(self.notebook)) or self.recorded()

    @property
    def _has_other_cells(self) -> bool:
        assert self.notebook is not None
        blank = self.handout.blank
        latest = shipped.edition(blank)
        if shipped.edition(self.notebook) == latest:
            return False
        is_other = self._edition not in ("", latest, self.handout.edition)
        return is_other or not shipped.has_no_other_cells(self.notebook, blank)

    def _is_corrected(self, name: str) -> bool:
        """Whether the course, and not the learner, has changed a side file."""
        path, latest = self.path.parent / name, self.handout.side_files[name]
        if not path.is_file():
            return self.recorded(name) not in ("", file_edition(latest))
        # lmcourse 0.1 put a correction beside the old file, and recorded it as given.
        was_offered = path.with_stem(f"{path.stem}-new").exists()
        is_changed = was_offered or self.recorded(name) != file_edition(latest)
        return is_changed and path.read_bytes() != latest


def copy_at(path: Path, notebook: NotebookNode | None = None) -> Copy | None:
    """What this file is a copy of, if it is one of the installed course's."""
    path = path.parent.resolve() / path.name
    record = Record(find_workspace(path.parent))
    notebook = notebook or _read(path)
    homework = handouts.homework()
    for handout in [*handouts.lessons(), *homework]:
        if (found := Copy(path, handout, record, notebook)).is_in_its_place:
            return None if found.is_foreign else found
    return _best_fit(path, notebook, homework, record)


def group_of(copy: Copy) -> list[Copy]:
    """A copy, and then the others that share its side files."""
    if not copy.handout.is_homework:
        return [copy]
    assignment = copy.handout.path.parent.name
    found = _copies_in(copy.path.parent, assignment, handouts.homework(), copy.record)
    return [copy, *(x for x in found if x.path != copy.path and not x.is_foreign)]


def twins_of(copy: Copy) -> list[Copy]:
    """Every copy of the same notebook in its folder, this one included."""
    return [x for x in group_of(copy) if x.handout == copy.handout and x.path.exists()]


def every_folder(record: Record) -> Iterator[list[Copy]]:
    """The copies in a workspace, in groups that must stay of one edition. Homework comes first."""
    assert record.workspace
    homework = handouts.homework()
    for name in dict.fromkeys(x.path.parent.name for x in homework):
        yield _copies_in(record.workspace / "homework" / name, name, homework, record)
    for handout in handouts.lessons():
        path = record.workspace / handout.name
        yield [Copy(path, handout, record, _read(path))]


def every_copy(workspace: Path) -> list[Copy]:
    groups = every_folder(Record(workspace))
    return [copy for group in groups for copy in group if not copy.is_foreign]


def is_earlier_copy(path: Path) -> bool:
    return path.resolve().parent.parent.name == EARLIER


def shown(path: Path, workspace: Path | None) -> str:
    is_inside = workspace and path.is_relative_to(workspace)
    return path.relative_to(workspace).as_posix() if workspace and is_inside else str(path)


def _copies_in(
    folder: Path, assignment: str, homework: Sequence[Handout], record: Record
) -> list[Copy]:
    """The notebooks of one assignment that are in this folder, or that should be."""
    own = [x for x in homework if x.path.parent.name == assignment]
    expected = (Copy(path := folder / x.path.name, x, record, _read(path)) for x in own)
    placed = {copy.path: copy for copy in expected if copy.is_in_its_place}
    paths = (path for path in sorted(folder.glob("[!.]*.ipynb")) if path not in placed)
    others = (_best_fit(path, _read(path), homework, record) for path in paths)
    return [*placed.values(), *(x for x in others if x and x.handout in own)]


def _best_fit(
    path: Path, notebook: NotebookNode | None, homework: Sequence[Handout], record: Record
) -> Copy | None:
    """Two homeworks may share most of their text, so likeness alone is not enough."""

    def fit(copy: Copy) -> list[bool]:
        is_named = re.sub(r"-new\d*$", "", path.stem) == copy.handout.path.stem
        is_like = notebook is not None and _shares_text(notebook, copy.handout.blank)
        return [
            bool(notebook and is_like and shipped.has_no_other_cells(notebook, copy.handout.blank)),
            is_like and (is_named or copy.is_in_its_folder),
            is_named and copy.is_in_its_folder,
        ]

    copies = (Copy(path, handout, record, notebook) for handout in homework)
    return max((x for x in copies if any(fit(x)) and not x.is_foreign), key=fit, default=None)


def _shares_text(notebook: NotebookNode, blank: NotebookNode) -> bool:
    given = {x for cell in blank.cells if is_locked(cell) for x in lines(cell.source)}
    present = {x for cell in notebook.cells for x in lines(cell.source)}
    return 2 * len(given & present) > len(given)


def _read(path: Path) -> NotebookNode | None:
    with contextlib.suppress(Unreadable):
        return read(path.resolve())
    return None
