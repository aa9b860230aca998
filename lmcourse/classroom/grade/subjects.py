"""The subject of a manual mark: what the marker is shown, and the points that it is out of.

A mark stands while its subject's digest is the one that it was given for. Outputs are left out of
the digest, as they can differ from run to run; the code and the login that made them are in it.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

from nbformat import NotebookNode

from lmcourse.files import digest, files_in
from lmcourse.grading.notebook.cells import grade_id, is_solution, is_task, is_test, lines, role
from lmcourse.grading.notebook.sections import heading

LOGIN_LINE = re.compile(r"^[ \t]*this_student\s*=.*", re.MULTILINE)  # its module loads numpy
# Any other file may hold a written answer: a PDF, a photograph, a Word file, the LMS's text box.
_NO_DOCUMENT = [".*", "__*", "timestamp.txt", "*.ipynb*", "*.py", "*.pyc", "*.[ct]sv", "*.json"]
_NO_DOCUMENT += ["*.np[yz]", "*.pkl", "*.parquet"]

Cells = list[NotebookNode]


def documents(folder: Path, ignore: Sequence[str], given: Collection[str]) -> dict[str, str]:
    """The digest of each file beside the notebook that a marker should see. `given` are ours."""
    ours = {PurePosixPath(name).name for name in given}
    return {
        name: digest(path.read_bytes())
        for name, path in files_in(folder, [*ignore, *_NO_DOCUMENT]).items()
        if path.name not in ours and path.is_file() and not path.is_symlink()
    }


class Script:
    """A student's repaired notebook, as a marker reads it."""

    def __init__(self, notebook: NotebookNode, released: NotebookNode) -> None:
        self.cells: Cells = notebook.cells
        self._given = {cell.source for cell in released.cells if not is_solution(cell)}
        self._places = {grade_id(cell): at for at, cell in enumerate(self.cells)}
        self._headings = [at for at, x in enumerate(self.cells) if self.is_given(x) and heading(x)]

    def cell(self, name: str) -> NotebookNode:
        return self.cells[self._places[name]]

    def is_given(self, cell: NotebookNode) -> bool:
        return not is_solution(cell) and (bool(grade_id(cell)) or cell.source in self._given)

    def parts(self, name: str) -> tuple[Cells, Cells, Cells]:
        """The answer to a question, the work under its heading that leads up to it, and the rest.

        An answer runs on through any cells that the student added below it.
        """
        cells, place = self.cells, self._places[name]
        start = max((at for at in self._headings if at <= place), default=0)
        if is_test(cells[place]):
            return cells[start:place], [], [*cells[:start], *cells[place + 1 :]]

        def ends_answer(at: int) -> bool:
            if is_task(cells[place]):
                return is_task(cells[at]) or at in self._headings
            return self.is_given(cells[at]) or is_solution(cells[at])

        end = next(filter(ends_answer, range(place + 1, len(cells))), len(cells))
        return cells[place:end], cells[start:place], [*cells[:start], *cells[end:]]

    def own(self, cells: Cells) -> list[object]:
        """What the student put in these cells, without the white space that editors change."""
        return [
            [text, _pictures(cell)]
            for cell in cells
            if not self.is_given(cell)
            and (text := [x.rstrip() for x in cell.source.splitlines() if x.strip()])
        ]

    def subject(
        self, name: str, files: Mapping[str, str], automatic: float | None, doubts: Sequence[str]
    ) -> str:
        """`files` holds the digest of each document. `doubts` are those that hold this mark."""
        cell, (answer, lead_up, _) = self.cell(name), self.parts(name)
        work = self.own(self.cells if is_task(cell) else [*lead_up, *answer])
        code = (x.source for x in self.cells if x.cell_type == "code")
        logins = [line.strip() for text in code for line in LOGIN_LINE.findall(text)]
        points = float(role(cell)["points"])
        verdict = []
        if is_test(cell):  # an override must not outlast the test, or any code that it ran on
            above = [x for x in self.cells[: self._places[name]] if x.cell_type == "code"]
            verdict = [float(automatic or 0), doubts, lines(cell.source), self.own(above)]
        return f"{digest([work, logins, sorted(files.values()), verdict])}/{points}"


def _pictures(cell: NotebookNode) -> list[str]:
    bundles = cell.get("attachments", {}).values()
    return sorted("".join("".join(x).split()) for bundle in bundles for x in bundle.values())
