"""Brings a course that lmcourse 0.1 or stock nbgrader left to today's tables.

0.1 kept its facts in JSON files under .lmcourse/. They are read once, and left as they are, so
that they and the backup are together the course as it was.
"""

import contextlib
import dataclasses
import datetime
import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmcourse.classroom.course import CONFIG, Course, CourseError, read_notebook
from lmcourse.classroom.grade import digests, editions
from lmcourse.classroom.grade.filing import bind_marks
from lmcourse.classroom.grade.paper import Paper, points_of, read_paper
from lmcourse.classroom.grade.subjects import documents
from lmcourse.classroom.gradebook import note_in_use, store, was_in_use
from lmcourse.classroom.gradebook.backups import back_up, gradebook_file
from lmcourse.classroom.gradebook.rows import Grading, Receipt, Submission, owner
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.classroom.people import Person, Roster
from lmcourse.classroom.settings import FILE, Settings
from lmcourse.files import digest
from lmcourse.grading.notebook.cells import grade_id, is_locked

_STEPS = ["submitted", "autograded"]
_RESUBMITTED = (
    "Check {} for {}, who handed it in more than once. lmcourse 0.1 kept a mark when only a "
    "picture or a cell below the answer changed, and kept a `handed_in` time for a later upload."
)
_GRADER = "lmcourse.classroom.plugin.Grader"
_GUARDS = """
# With these, nbgrader exports only final scores, shows no hidden test, and runs no student's HTML.
c.ExportApp.plugin_class = "lmcourse.classroom.guards.Export"
c.GenerateFeedback.exporter_class = "lmcourse.classroom.guards.Feedback"
c.HTMLExporter.preprocessors = ["lmcourse.classroom.guards.Sanitise"]
# With this, an assignment that nbgrader generates again is first remembered as it went out.
c.GenerateAssignment.exporter_class = "lmcourse.classroom.guards.Release"
"""


def upgrade(course: Course) -> list[str]:
    """Add our tables in one transaction, after a backup, and return what to tell the instructor."""
    backup = back_up(course).relative_to(course.root)
    told = [f"This course's records are now in its gradebook. It was first copied to {backup}."]
    with store.transaction(gradebook_file(course), writing=True) as gradebook:
        if gradebook.version():  # another program has just done it
            return []
        gradebook.add_our_tables()
        gradebook.save_roster(Roster(Person(**x) for x in _read(course, "roster.json").values()))
        names = {path.stem for path in course.scratch.glob("collected/*.json")}
        for assignment in sorted(names | set(course.assignments())):
            _upgrade_collecting(course, gradebook, assignment)
            _upgrade_grading(course, gradebook, assignment)
            if again := [x for x in course.students(assignment) if course.shelved(assignment, x)]:
                told.append(_RESUBMITTED.format(assignment, ", ".join(again)))
    note_in_use(course)
    path = course.root / CONFIG
    text = path.read_bytes() if path.exists() else b""
    if _GRADER.encode() in text and b"classroom.guards" not in text:
        with path.open("a", encoding="utf-8") as file:
            file.write(_GUARDS)
    return told


def _upgrade_collecting(course: Course, gradebook: Gradebook, assignment: str) -> None:
    receipts = {
        # Attempts that came after the first upgrade are not in these files.
        x: Receipt(**facts, shelved=_shelved(course, assignment, x, facts))
        for x, facts in _read(course, f"collected/{assignment}.json").items()
    }
    for student, time in list(_handed_in(course, assignment, gradebook.roster(), receipts)):
        receipts[student] = dataclasses.replace(receipts[student], handed_in_before=time)
    gradebook.save_receipts(assignment, receipts)
    gradebook.save_arrivals(assignment, _read(course, f"exchange/{assignment}.json"))


def _handed_in(
    course: Course, assignment: str, roster: Roster, receipts: dict[str, Receipt]
) -> Iterator[tuple[str, str]]:
    """The times in course.toml that were certainly written before a later attempt was collected."""
    path = course.root / FILE
    try:
        settings = Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError):  # the next command that needs it says what is wrong
        return
    for name, time in settings.terms(assignment).handed_in.items():
        for student, receipt in receipts.items():
            is_theirs = name == student or roster.named(name) == owner(student, receipt, roster)
            collected = datetime.datetime.fromisoformat(receipt.collected).timestamp()
            if is_theirs and receipt.shelved and path.stat().st_mtime < collected:
                yield student, str(time.astimezone(settings.zone) if time.tzinfo else time)[:19]


def _shelved(course: Course, assignment: str, student: str, facts: dict[str, Any]) -> int:
    return len(facts["seen"]) - 1 if was_in_use(course) else course.shelved(assignment, student)


def _upgrade_grading(course: Course, gradebook: Gradebook, assignment: str) -> None:
    """Scores that stood get today's digests. The others get none, and so wait for `grade`."""
    with contextlib.suppress(FileNotFoundError):
        stamp = (course.scratch / "grading" / f"{assignment}.autotests").read_text("utf-8")
        gradebook.save_made_from(assignment, "autotests", stamp)
    try:
        paper = read_paper(course, gradebook, assignment)
    except CourseError:
        return
    editions.remember(course, gradebook, assignment)
    rules, due = digests.of_paper(paper), gradebook.due(assignment)
    old_rules = _old_rules(course, paper, due)
    for student in course.students(assignment):
        work, record = gradebook.submission(assignment, student), {}
        with contextlib.suppress(CourseError):  # 0.1 took a damaged record for none
            record = _read(course, f"grading/{assignment}/{student}.json")
        handed_in, graded = (course.folder(x, assignment, student) for x in _STEPS)
        now = Grading(digests.of_work(handed_in), rules)
        if record.get("status") == "not graded":
            failure = " ".join(record["doubts"][:1]) or "It could not be graded."
            gradebook.save_grading(assignment, student, dataclasses.replace(now, failure=failure))
        if not work.marks:
            continue

        prints = {digest([x, work.extension, digests.contents(handed_in)]): y for x, y in old_rules}
        scores = {place: mark.automatic for place, mark in work.marks.items()}
        if record.get("status", "graded") != "graded" or not any(graded.glob("*.ipynb")):
            stands = False
        elif record.get("fingerprint"):
            stands = record["fingerprint"] in prints and record["scores"] == scores
        else:
            stands = not was_in_use(course) and _looks_current(paper, handed_in, graded)
        if not stands and was_in_use(course):
            # An old backup was put back, so autograded/ may be later than its marks.
            for mark in work.marks.values():
                gradebook.save_mark(dataclasses.replace(mark, subject=""))
            continue
        bind_marks(gradebook, paper, work, graded, handed_in if stands else graded)
        if record.get("status") == "not graded":
            continue
        beside = list(documents(handed_in, paper.ignore, paper.files))
        if beside:
            _reopen_blanks(gradebook, gradebook.submission(assignment, student))
        work = gradebook.submission(assignment, student)
        now = dataclasses.replace(
            now,
            # 0.1 marked everyone on what source/ held, even if that was never released.
            work=now.work
            if stands and not any(x.changes or x.old_tests for x in paper.variants)
            else "",
            outcome=digests.of_outcome(course, assignment, work),
            penalty=digests.of_penalty(course, due, work),
            was_confined=prints.get(record.get("fingerprint", ""), bool(record)),
            repairs=record.get("repairs", []),
            notes=record.get("doubts", []),  # `grade` listed these, and the scores may be out
            documents=beside,
            logins=record.get("logins", []),
        )
        gradebook.save_grading(assignment, student, now)


def _old_rules(course: Course, paper: Paper, due: object) -> list[tuple[str, bool]]:
    """0.1's digest of what is the same for the class, with the sandbox and without."""
    keys = {name: dataclasses.asdict(key) for name, key in paper.keys.items()}
    settings = ["0.1.0", repr(paper.limits), repr(paper.view.shared), paper.ignore]
    files = {name: digest(content) for name, content in paper.files.items()}
    own = digest([paper.releases, keys, settings, files])
    lateness = [due, course.config.LateSubmissionPlugin, course.config.AssignLatePenalties]
    return [(digest([own, lateness, sandbox]), sandbox) for sandbox in (True, False)]


def _looks_current(paper: Paper, handed_in: Path, graded: Path) -> bool:
    """`nbgrader autograde` left no digest: only its files' times, and the tests that it ran."""

    def newest(paths: list[Path]) -> int:
        return max((path.lstat().st_mtime_ns for path in paths), default=0)

    paths = list(graded.glob("*.ipynb"))
    for path in (x for x in paths if x.name in paper.keys):
        try:
            notebook, key = read_notebook(path), paper.keys[path.name]
        except CourseError:
            return False
        ran = {grade_id(cell): cell.source for cell in filter(is_locked, notebook.cells)}
        tests = key.points.keys() & key.sources.keys()
        if points_of(notebook) != key.points or any(ran.get(x) != key.sources[x] for x in tests):
            return False
    return newest(list(handed_in.rglob("*"))) <= newest(paths)


def _reopen_blanks(gradebook: Gradebook, work: Submission) -> None:
    """0.1 gave a blank written answer 0, unseen, even with a document beside it."""
    for place in work.blanks & work.marks.keys():
        if work.marks[place].manual is None:
            mark = dataclasses.replace(work.marks[place], automatic=None, is_flagged=True)
            gradebook.save_mark(mark)


def _read(course: Course, name: str) -> dict[str, Any]:
    path = course.scratch / name
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Restore it from a copy of the course.") from error
