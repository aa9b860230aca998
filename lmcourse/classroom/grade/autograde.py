"""`lmcourse grade`: grades what is new or changed, and files the results."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lmcourse.classroom.attempts import note_choices
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade import digests, rulings, workers
from lmcourse.classroom.grade.filing import file_work
from lmcourse.classroom.grade.logins import login_notes
from lmcourse.classroom.grade.paper import prepare
from lmcourse.classroom.gradebook import course_lock, open_gradebook
from lmcourse.classroom.gradebook.backups import back_up
from lmcourse.classroom.gradebook.rows import Grading, Submission
from lmcourse.classroom.joining import join_work
from lmcourse.classroom.settings import read_settings
from lmcourse.exercises.students import Student


@dataclass
class Outcome:
    """How one student stands after a run."""

    student: str
    earned: float | None  # by the marks that stand; None if the work could not be graded
    out_of: float  # the points of those marks
    repairs: list[str]
    attention: list[str]  # what the instructor should read
    logins: list[Student]
    held: float = 0  # the points of the marks that wait for a person
    marked_on: str = ""  # which edition, if there is more than one
    is_fresh: bool = False  # graded in this run
    before: float | None = None  # the score that this run replaced


@dataclass(frozen=True)
class Run:
    """Every student's outcome, in order of name."""

    outcomes: list[Outcome]
    notes: list[str]
    backup: Path | None


def grade(
    course: Course,
    assignment: str,
    *,
    sandbox: bool = True,
    force: bool = False,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Run:
    """Grade whatever changed, or with `force` everything. Manual marks and comments are kept."""
    course.notebooks("release", assignment)
    read_settings(course)  # a mistake in them is better met before the run than after it
    backup = functools.cache(lambda: back_up(course))
    with course_lock(course):
        joined = join_work(course)
        note_choices(course, assignment)
        students = [x for x in course.students(assignment) if x not in course.excluded]
        if not students:
            raise CourseError(
                f"Nobody has handed in {assignment}. Run `lmcourse collect {assignment} ZIP`, or "
                f"put each student's work in {course.folder('submitted', assignment, 'STUDENT')}."
            )
        paper, notes = prepare(course, assignment, before_change=backup)
        notes += [f"The work of {old} is now filed under {new}." for old, new in joined.items()]
        rules = digests.of_paper(paper)
        outcomes, folders, runs, before = {}, {}, {}, {}
        for student in students:
            with open_gradebook(course) as gradebook:
                last, due = gradebook.submission(assignment, student), gradebook.due(assignment)
            last = rulings.without(paper.dropped, last)
            if (
                not force
                and last.grading
                and not last.grading.failure
                and last.grading.was_confined == sandbox
                and last.grading.penalty == digests.of_penalty(course, due, last)
                and not digests.what_changed(course, assignment, rules, last)
            ):
                outcomes[student] = _outcome(last)
                continue
            folders[student] = course.folder("submitted", assignment, student)
            runs[student] = Grading(digests.of_work(folders[student]), rules, was_confined=sandbox)
            if any(mark.value is not None for mark in last.marks.values()):
                before[student] = last.earned - last.penalty

        progress(0, len(folders))
        with contextlib.closing(workers.results(folders, paper, sandbox, jobs)) as results:
            for done, (student, work) in enumerate(results, start=1):
                if student in before:
                    backup()
                outcome = _outcome(
                    file_work(course, assignment, student, paper, work, runs[student])
                )
                outcome.is_fresh, outcome.before = True, before.get(student)
                outcomes[student] = outcome
                progress(done, len(folders))
    # These are not filed: whether a login is shared or known depends on the rest of the class.
    used = {student: outcomes[student].logins for student in students}
    for student, found in login_notes(course, assignment, paper.releases.values(), used).items():
        outcomes[student].attention += found
    was_backed_up = backup.cache_info().currsize
    return Run([outcomes[x] for x in students], notes, backup() if was_backed_up else None)


def _outcome(submission: Submission) -> Outcome:
    run, marks = submission.grading or Grading(), submission.marks
    if run.failure:
        return Outcome(submission.student, None, 0, [], [run.failure], [])
    in_doubt = [mark for mark in marks.values() if mark.is_doubted]
    is_settled = in_doubt and not any(mark.hold for mark in in_doubt)
    attention = [*([] if is_settled else run.doubts), *run.notes]
    held = {place.partition("/")[2]: mark for place, mark in marks.items() if mark.hold}
    for name, mark in held.items():
        if mark.manual is not None or mark.extra_credit:
            attention.append(f"{name} must be marked again: {mark.hold}.")
    if doubted := [name for name, mark in held.items() if mark.is_doubted]:
        attention.append(f"Held until a marker has looked: {', '.join(doubted)}.")
    if run.documents and submission.blanks & {x for x in marks if marks[x].hold == "not marked"}:
        attention.append(f"A blank answer may be in {', '.join(run.documents)}, so it has no mark.")
    return Outcome(
        student=submission.student,
        earned=submission.earned - submission.penalty,
        out_of=sum(mark.points for mark in marks.values() if not (mark.hold or mark.is_dropped)),
        held=sum(mark.points for mark in held.values()),
        marked_on=run.marked_on,
        repairs=run.repairs,
        attention=attention,
        logins=[Student(*login) for login in run.logins],
    )
