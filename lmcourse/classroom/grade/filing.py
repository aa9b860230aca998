"""Files a student's graded work: in autograded/, and then in one transaction of the gradebook.

A run that is killed between the two leaves them apart, which `digests.what_changed` notices.
"""

import datetime
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.grade import digests, rulings
from lmcourse.classroom.grade.paper import Paper
from lmcourse.classroom.grade.subjects import Script, documents
from lmcourse.classroom.grade.submission import GradedWork
from lmcourse.classroom.grade.timestamps import read_timestamp
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.gradebook.rows import Grading, Mark, Submission
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.files import remove_folder
from lmcourse.grading.sandbox.wire import write_files
from lmcourse.terminal import printable


def file_work(
    course: Course, assignment: str, student: str, paper: Paper, work: GradedWork, run: Grading
) -> Submission:
    """`run` has the digests of the work and the paper, as they were before it was graded."""
    folder = course.folder("autograded", assignment, student)
    try:
        time = read_timestamp(course.folder("submitted", assignment, student))
    except ValueError as error:
        time, work = None, GradedWork(failure=str(error))
    with open_gradebook(course, writing=True) as gradebook:
        bind_marks(gradebook, paper, gradebook.submission(assignment, student), folder, folder)
        may_add = course.config.Autograde.get("create_student", True)
        if not may_add and student not in gradebook.student_ids():
            work = GradedWork(failure="This student is not in the gradebook. Add them.")

    remove_folder(folder)
    if not work.failure:
        _write(folder, paper, work, course.layout.groupshared)
    with open_gradebook(course, writing=True) as gradebook:
        if not work.failure:
            gradebook.add_submission(assignment, student)
        for place, mark in gradebook.submission(assignment, student).marks.items():
            gradebook.save_mark(_regraded(mark, place, work))
        gradebook.save_blanks(assignment, student, work.blanks)
        now = rulings.without(paper.dropped, gradebook.submission(assignment, student))
        due = gradebook.due(assignment)
        if time:
            now.timestamp = time.astimezone(datetime.UTC).replace(tzinfo=None)
        penalties = _penalties(course, due, now)
        gradebook.save_lateness(assignment, student, now.timestamp, penalties)
        now.penalty = sum(penalties.values())
        now.grading = replace(
            run,
            outcome=digests.of_outcome(course, assignment, now),
            penalty=digests.of_penalty(course, due, now),
            failure=printable(work.failure),
            repairs=list(map(printable, work.repairs)),
            doubts=list(map(printable, work.doubts)),
            notes=list(map(printable, work.notes)),
            documents=work.documents,
            logins=list(work.logins),
            edition=work.edition,
            marked_on=work.marked_on,
        )
        gradebook.save_grading(assignment, student, now.grading)
    return now


def bind_marks(
    gradebook: Gradebook, paper: Paper, submission: Submission, graded: Path, beside: Path
) -> None:
    """Bind marks that have no subject to what was marked: the notebooks in `graded`, and the
    documents in `beside`. Stock nbgrader leaves such marks, and so did lmcourse 0.1."""
    unbound = {place: mark for place, mark in submission.marks.items() if mark.subject is None}
    if not unbound:
        return
    files = documents(beside, paper.ignore, paper.files)
    for file, release in paper.releases.items():
        try:
            is_missing = not (graded / file).exists() and any(graded.glob("*.ipynb"))
            script = Script(release if is_missing else read_notebook(graded / file), release)
            for name in paper.keys[file].points:
                if mark := unbound.get(f"{file.removesuffix('.ipynb')}/{name}"):
                    subject = script.subject(name, files, mark.automatic, [])
                    gradebook.save_mark(replace(mark, subject=subject))
        except (CourseError, KeyError):
            continue  # what they were given for is not known, so they come round again


def _regraded(mark: Mark, place: str, work: GradedWork) -> Mark:
    """The mark with its new automatic score. It is flagged if a person must look at it."""
    if work.failure:  # the same work may yet come in a file that can be read
        return replace(mark, automatic=None, is_flagged=bool(mark.hold) or mark.manual is None)
    mark = replace(
        mark,
        automatic=work.scores.get(place),
        subject=work.subjects.get(place),
        is_doubted=place in work.doubted,
        is_flagged=False,
    )
    # An override that the test now agrees with leaves nothing to decide.
    is_agreed = mark.manual == mark.automatic is not None and not (
        mark.extra_credit or mark.is_doubted
    )
    return replace(mark, is_flagged=bool(mark.hold) and not is_agreed)


def _write(folder: Path, paper: Paper, work: GradedWork, is_shared: bool) -> None:
    notebooks = {name: text.encode() for name, text in work.notebooks.items()}
    others = {
        x: data for x, data in (paper.files | work.files).items() if ".ipynb" not in x.lower()
    }
    write_files(folder, others | notebooks)  # the notebooks last: they vouch for the rest
    for path in [folder.parent, folder, *folder.rglob("*")]:  # nbgrader's permissions
        if path.is_file():
            path.chmod(0o664 if is_shared else 0o444)
        elif is_shared and path.stat().st_mode & 0o2770 != 0o2770:
            path.chmod(path.stat().st_mode | 0o2770)


def _penalties(
    course: Course, due: datetime.datetime | None, submission: Submission
) -> dict[str, float]:
    """As nbgrader does: its plugin's penalty for each notebook, at most that notebook's score."""
    if not (late := digests.seconds_late(due, submission)):
        return {}
    from nbgrader.preprocessors import AssignLatePenalties

    step = AssignLatePenalties(config=course.config)
    step.init_plugin()
    scores, penalties = defaultdict[str, float](float), {}
    for place, mark in submission.marks.items():
        scores[place.partition("/")[0]] += mark.value or 0
    for name, score in scores.items():
        penalty = step.plugin_inst.late_submission_penalty(submission.student, score, late)
        if penalty is not None:
            penalties[name] = max(0, min(penalty, score))
    return penalties
