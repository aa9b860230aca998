"""What the Gradescope autograder runs, as root: `prove` in its build, `grade` for a submission.

A notebook is run twice. The first run has only the released checks, and all that a student sees
before publication is settled by it, before their code has met a hidden input.
"""

import copy
import json
import signal
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from pathlib import Path

import psutil
from nbformat import from_dict

from lmcourse.classroom.grade import trials
from lmcourse.classroom.grade.editions import Variant
from lmcourse.classroom.grade.logins import oddities
from lmcourse.classroom.grade.paper import Paper
from lmcourse.classroom.grade.rulings import place_of
from lmcourse.classroom.grade.submission import GradedWork, grade_submission
from lmcourse.classroom.gradebook.rows import Key
from lmcourse.classroom.gradescope import results
from lmcourse.classroom.gradescope.deadline import TimedRunner
from lmcourse.exercises.students import Student
from lmcourse.files import write_whole
from lmcourse.grading.notebook.cells import grade_id, is_locked
from lmcourse.grading.notebook.login_cell import set_login
from lmcourse.grading.repair.find import Unreadable
from lmcourse.grading.sandbox import canary, wire
from lmcourse.grading.sandbox.confinement import SandboxError, View
from lmcourse.grading.sandbox.limits import Limits
from lmcourse.grading.sandbox.runner import Runner, libraries
from lmcourse.grading.sandbox.unprivileged import Unprivileged

PAPER, REFERENCE = "paper.json", "reference.json"
_METADATA = "submission_metadata.json"
_VISIBLE_ENDS, _HIDDEN_ENDS = 0.3, 0.95  # as shares of the time


def grade(home: Path, began: float) -> None:
    """Grade the submission in Gradescope's folder. Whenever this is killed, the results say so."""
    _write(home, results.failed("It ran out of time or memory."))
    try:
        paper, seconds = _load(home)
        trials.find_work(home / "submission", paper)
        _prove_confinement(home, paper)
        first = _run(home / "submission", _as_released(paper), began + _VISIBLE_ENDS * seconds)
        shown = results.visible(paper, *first)
    except Unreadable as error:
        _write(home, results.unreadable(str(error)))
        return
    except Exception as error:
        traceback.print_exc()
        cause = error if isinstance(error, SandboxError) else f"It met {type(error).__name__}."
        _write(home, results.failed(str(cause)))
        return

    unfinished = GradedWork("The autograder failed, or ran out of time or memory.")
    _write(home, results.document(shown + results.withheld(paper, unfinished, False)))
    result, was_hurried = _run(home / "submission", paper, began + _HIDDEN_ENDS * seconds)
    _write(home, results.document(shown + results.withheld(paper, result, was_hurried)))
    notes = results.for_staff(result, was_hurried, _login_notes(home, paper, result.logins))
    sys.stdout.buffer.write(f"{notes}\n".encode())  # whatever the container's locale


def prove(home: Path, began: float) -> list[str]:
    """Why the reference solutions do not get full marks here, if they do not."""
    paper, seconds = _load(home)
    _prove_confinement(home, paper)
    reference = json.loads((home / "source" / REFERENCE).read_bytes())
    with tempfile.TemporaryDirectory(dir=home) as folder:
        for name, notebook in copy.deepcopy(paper.releases).items():
            for cell in notebook.cells:
                cell.source = reference[name].get(grade_id(cell), cell.source)
            set_login(notebook, "made-up")
            Path(folder, name).write_text(json.dumps(notebook), encoding="utf-8")
        result, was_hurried = _run(Path(folder), paper, began + _HIDDEN_ENDS * seconds)
    entries = results.withheld(paper, result, was_hurried)
    if all(entry["score"] == entry["max_score"] for entry in entries):
        return []
    faults = [f"{x['name']}: {x['output']}" for x in entries if x["status"] == "failed"]
    return [*faults, *result.remarks]


def _load(home: Path) -> tuple[Paper, float]:
    packed = json.loads((home / "source" / PAPER).read_bytes())
    paper = Paper(
        releases={name: from_dict(notebook) for name, notebook in packed["releases"].items()},
        keys={name: Key(**key) for name, key in packed["keys"].items()},
        files=_unpacked(packed["files"]),
        ignore=packed["ignore"],
        limits=Limits(**packed["limits"]),
        view=View(),
        scratch=home,
        variants=[
            Variant(**x | {"releases": from_dict(x["releases"]), "files": _unpacked(x["files"])})
            for x in packed["variants"]
        ],
        dropped=packed["dropped"],
        stamps=packed["stamps"],
    )
    return paper, packed["seconds"]


def _unpacked(files: dict[str, str]) -> dict[str, bytes]:
    return {name: wire.unpack(text) for name, text in files.items()}


def _as_released(paper: Paper) -> Paper:
    keys = {
        name: Key(
            {grade_id(cell): cell.source for cell in filter(is_locked, release.cells)},
            paper.keys[name].points,
        )
        for name, release in paper.releases.items()
    }
    variants = []
    for edition in paper.variants:
        cells = ((file, x) for file, release in edition.releases.items() for x in release.cells)
        visible = {place_of(file, cell): cell.source for file, cell in cells}
        variants.append(replace(edition, old_tests={x: visible[x] for x in edition.old_tests}))
    return replace(paper, keys=keys, variants=variants)


def _prove_confinement(home: Path, paper: Paper) -> None:
    secret = [home, *(home / "source").iterdir(), home / _METADATA, home / "results"]
    package = Path(__file__).parents[2]
    code = [Path(sys.executable), package, *package.parents, *package.rglob("*")]
    # In a sticky folder, such as /tmp, nobody can replace another's files.
    code = [path for path in code if not (path.is_dir() and path.stat().st_mode & 0o1000)]
    with Runner(Unprivileged(), paper.limits) as runner:
        if failure := canary.breach(runner, home, secret, [*secret, *code]):
            raise SandboxError(f"Students' code cannot be confined, so none was run. {failure}")


def _run(folder: Path, paper: Paper, ends: float) -> tuple[GradedWork, bool]:
    preload = libraries(paper.releases.values())
    with TimedRunner(Unprivileged(), paper.limits, preload, ends) as runner:
        result = grade_submission(folder, paper, runner)
    return result, runner.was_hurried


def _login_notes(home: Path, paper: Paper, logins: list[Student]) -> list[str]:
    """Whether these are the student's own data. What is odd never changes a mark."""
    try:
        users = json.loads((home / _METADATA).read_bytes())["users"]
    except (OSError, ValueError, KeyError):
        users = []
    own = [str(user[kind]) for user in users for kind in ["email", "sid"] if user.get(kind)]
    own += [name.partition("@")[0] for name in own]
    return [x for login in logins for x in oddities(login, own, paper.releases.values())]


def _write(home: Path, document: results.Entry) -> None:
    write_whole(home / "results" / "results.json", json.dumps(document, indent=1).encode())


def main(step: str, home: Path) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that students' processes are ended
    began = time.monotonic() - (time.time() - psutil.Process().create_time())  # imports count too
    if step == "grade":
        grade(home, began)
    elif faults := prove(home, began):
        sys.exit("\n".join(["The reference solutions do not get full marks here.", *faults]))
    else:
        print("Students' code is confined, and the reference solutions get full marks.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
