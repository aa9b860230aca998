"""What a workspace remembers, in its folder `.lmcourse`."""

import copy
import json
from pathlib import Path

from nbformat import NotebookNode

from lmcourse import materials
from lmcourse.files import digest, write_whole
from lmcourse.grading.repair.find import Unreadable, read
from lmcourse.study.copies.handouts import Handout, as_bytes

_FILE, _VERSION = ".lmcourse/workspace.json", 1


class Record:
    """Which edition of each file the learner has, and each notebook as it was handed out.

    Outside a workspace, or in one that a later lmcourse made, it knows and keeps nothing.
    """

    def __init__(self, workspace: Path | None) -> None:
        self.workspace = workspace
        self.editions: dict[str, str] = {}
        self.label: str | None = None  # of the class whose kit laid it out
        self._folder = workspace / ".lmcourse" if workspace else None
        try:
            stored = json.loads((workspace / _FILE).read_bytes()) if workspace else {}
            if stored["version"] == _VERSION:
                self.editions, self.label = dict(stored["editions"]), stored.get("class")
            else:
                self._folder = None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            pass  # a record that is lost or damaged is begun again

    def original(self, handout: Handout, edition: str) -> NotebookNode | None:
        """A notebook as it was handed out here, if this edition of it ever was."""
        try:
            return read(self._original(self._folder, handout, edition)) if self._folder else None
        except Unreadable:
            return None

    def note(self, handout: Handout) -> None:
        """The learner now has the installed edition of this notebook."""
        self.editions[handout.name] = handout.edition
        if not self._folder:
            return
        if not (path := self._original(self._folder, handout, handout.edition)).exists():
            bare = copy.deepcopy(handout.blank)
            for cell in (cell for cell in bare.cells if cell.cell_type == "code"):
                cell.outputs = []
            write_whole(path, as_bytes(bare))

    def last_checked(self, handout: Handout) -> Path | None:
        """Where a notebook is copied at each check, in case its file is lost."""
        return self._folder / "checked" / handout.name if self._folder else None

    def save(self) -> None:
        if self.workspace and self._folder:
            label = materials.label() or self.label
            stored = {"version": _VERSION, "editions": self.editions, "class": label}
            write_whole(self.workspace / _FILE, json.dumps(stored, indent=1).encode())

    @staticmethod
    def _original(folder: Path, handout: Handout, edition: str) -> Path:
        return folder / "originals" / f"{digest([handout.name, edition])[:16]}.ipynb"


class RecordOfOne(Record):
    """Colab has no workspace, so a homework there brings its own original."""

    def __init__(self, original: NotebookNode | None) -> None:
        super().__init__(None)
        self._only = original

    def original(self, handout: Handout, edition: str) -> NotebookNode | None:
        return self._only
