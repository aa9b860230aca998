"""`lmcourse check`, and mending, for a cell of a notebook."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from IPython.display import display

from lmcourse.exercises.journal import Journal, find_workspace
from lmcourse.study import colab
from lmcourse.study.check import check, solution
from lmcourse.study.checked import Checked, CheckError, describe
from lmcourse.study.copies.buttons import Buttons
from lmcourse.study.copies.standing import every_copy

_SOLUTIONS = """To see a solution or a model answer, run these lines in a new cell:
    from lmcourse.study.notebook import show_solution
    show_solution("{}")"""


def check_notebook(name: str | None = None, *, practice: bool = False) -> None:
    """Rerun this notebook, as it was last saved, from a clean state, and print how it stands."""
    if "NBGRADER_EXECUTION" in os.environ:  # it is being checked or graded already
        return
    if colab.is_in_colab():
        return colab.with_own_notebook(lambda path, given: print_check(path, practice, given))
    if not (path := _own_file(name)):
        return
    saved = datetime.fromtimestamp(path.stat().st_mtime)
    print(f"Checking {path.name} as it was saved at {saved:%H:%M:%S}.\n", flush=True)
    if not (checked := print_check(path, practice)):
        return
    left = [answer.name for answer in checked.answers if answer.status != "right"]
    if checked.needs_mending and checked.can_mend:
        label = "Bring my answers across" if checked.out_of_date else "Mend this notebook"
        display(Buttons({path.resolve(): path.name}, label))
    elif checked.has_keys and left:
        print(_SOLUTIONS.format(left[0]))


def print_check(
    path: Path, practice: bool, given: Mapping[str, Any] | None = None
) -> Checked | None:
    """Check a notebook, record how it stands, and print that. It may be `given` as data."""
    try:
        checked = check(path, practice, given)
    except CheckError as error:
        print(error)
        return None
    journal = Journal(path.parent)
    checked.record(journal)
    how = "Run the lines below in a new cell" if given else "Press the button below"
    print(*describe(checked, how=how), journal.notice(), sep="\n")
    return checked


def show_solution(question: str, name: str | None = None) -> None:
    """Print the solution to a question of this notebook, if the course has it to give."""
    if path := _own_file(name):
        try:
            print(solution(path, question, Journal(path.parent)))
        except CheckError as error:
            print(error)


def mend_notebook() -> None:
    """Show a menu of the workspace's notebooks, with buttons to mend one or to start it again."""
    if not (workspace := find_workspace(Path())):
        print("In your workspace, this cell shows a menu of your notebooks, and two buttons.")
        return
    lines = {}
    for copy in sorted(every_copy(workspace), key=lambda copy: not copy.notice):
        state = " (out of date)" if copy.is_out_of_date else ""
        lines[copy.path] = copy.name + state if copy.notebook else copy.notice.removesuffix(".")
    display(Buttons(lines, "Mend and update"))


def _own_file(name: str | None) -> Path | None:
    path = Path(name or Path(os.environ.get("JPY_SESSION_NAME", "")).name)
    if path.is_file():
        return path
    print(
        "This notebook's file was not found. If you have renamed it, restart the kernel and "
        'try again. Or add a cell that runs `check_notebook("NAME.ipynb", practice=True)`.'
    )
    return None
