"""A made-up class, whose work is derived from an assignment's own solutions and named mistakes."""

import copy
import itertools
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.lms.sheet import as_csv
from lmcourse.classroom.mark.marking import Answer, Given
from lmcourse.classroom.mark.packets import Packet, marks_file
from lmcourse.classroom.release.kit import zipped
from lmcourse.classroom.settings import FILE
from lmcourse.exercises.keys import ChoiceKey, ValueKey
from lmcourse.exercises.questions import questions_in
from lmcourse.exercises.students import VARIABLE, Student
from lmcourse.exercises.work import Namespace, to_plain
from lmcourse.grading.notebook.cells import is_test, role
from lmcourse.grading.notebook.login_cell import seed_of, set_login
from lmcourse.grading.notebook.stripping import without_markers

UNMARKED = "not-marked-yet"  # left for whoever tries the demo
_PROSE = "This made-up student's written answer would stand here."
_LABEL = "MADE-UP.txt"
_SETTINGS = """\
# Made-up terms for a made-up class.
format = 1
timezone = "America/New_York"
dropped = ["left-the-course"]

[late]
grace_minutes = 15
percent_per_day = 10

[assignments.{assignment}]
due = 2025-10-01 23:59:00
excused = ["excused"]

# Canvas flags this student as late, and gives no time.
[assignments.{assignment}.handed_in]
"a-day-late" = 2025-10-02 09:14:00

[assignments.midterm]
entered_points = {{ q1 = 20, q2 = 30 }}

[categories.homework]
assignments = ["{assignment}"]
weight = 40

[categories.exams]
assignments = ["midterm"]
weight = 60

[letters]
A = 90
B = 80
C = 70
D = 60
F = 0
"""


def unused_folder() -> Path:
    """lmcourse-demo or, if that is taken, lmcourse-demo-2 and so on."""
    names = itertools.chain(["lmcourse-demo"], (f"lmcourse-demo-{n}" for n in itertools.count(2)))
    return next(folder for folder in map(Path, names) if not folder.exists())


def demo_course(folder: Path) -> Course:
    """A new course. The demo grades with no sandbox, so it must meet no work but its own."""
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(
            f"{folder} is not empty. Give the demo a new folder: `lmcourse demo DIR`."
        )
    create(folder)
    label = "`lmcourse demo` made this course. Its students and their work are made up.\n"
    (folder / _LABEL).write_text(label, encoding="utf-8")
    return Course(folder)


@dataclass(frozen=True)
class MadeUp:
    """A made-up student, and the one file that they handed in."""

    login: str
    file: str = ""
    content: bytes = b""
    is_late: bool = False


def made_up_class(course: Course, assignment: str) -> list[MadeUp]:
    """Students whose logins say what they did. This also writes their terms in course.toml."""
    ((name, blank),) = course.notebooks("release", assignment).items()
    source = course.notebooks("source", assignment)[name]
    right = reference_answers(source)
    first_half = dict(list(right.items())[: len(right) // 2])

    def work(login: str, answers: dict[str, str], *, errs: bool = False) -> MadeUp:
        mistakes = mistaken_answers(source, Student(login, seed_of(blank) or 0)) if errs else {}
        notebook = fill_in(blank, answers | mistakes)
        set_login(notebook, login)
        return MadeUp(login, name, nbformat.writes(notebook).encode())

    (course.root / FILE).write_text(_SETTINGS.format(assignment=assignment), encoding="utf-8")
    archive = zipped({f"{assignment}/{name}": work("sent-a-zip", right, errs=True).content})
    return [
        work("all-right", right),
        work("mistaken", right, errs=True),
        work("stopped-halfway", first_half),
        work("blank", {}),
        work(UNMARKED, right),
        replace(work("a-day-late", right), is_late=True),
        MadeUp("sent-a-zip", f"{assignment}.zip", archive),
        MadeUp("sent-a-pdf", f"{assignment}.pdf", b"%PDF-1.4 made up"),
        MadeUp("sent-nothing"),
        MadeUp("excused"),
        MadeUp("left-the-course"),
    ]


def canvas_files(folder: Path, assignment: str, students: list[MadeUp]) -> tuple[Path, Path]:
    """Write these students' gradebook and download as Canvas would, and return the two."""
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{assignment} (901)"],
        ["    Points Possible", "", "", "", "", "100.00"],
    ]
    files = {}
    for number, student in enumerate(students, start=1001):
        name = f"Made-Up, {student.login.capitalize()}"
        rows.append([name, str(number), f"00{number}", student.login, "Made-up section", ""])
        start = "".join(filter(str.isalnum, name.lower())) + "_LATE" * student.is_late
        if student.file:
            files[f"{start}_{number}_7{number}_{student.file}"] = student.content
    gradebook, download = folder / "canvas-gradebook.csv", folder / "canvas-submissions.zip"
    gradebook.write_bytes(as_csv(rows, has_mark=False))
    download.write_bytes(zipped(files))
    return gradebook, download


def mark_in_full(packet: Packet) -> Path:
    """Write the file that a marker would save, with made-up marks for all but one student."""

    def give(answer: Answer) -> Given | None:
        if answer.submission.student == UNMARKED:
            return None
        ticks = [at for at, item in enumerate(answer.pile.rubric) if item.points > 0]
        is_whole = sum(answer.pile.rubric[at].points for at in ticks) == answer.mark.points
        return Given(answer.mark.points, "A made-up comment.", ticks=ticks if is_whole else [])

    return marks_file(packet, give)


def exam_marks(folder: Path, students: list[MadeUp]) -> Path:
    """Write made-up marks on a midterm, by question, as an instructor might in a spreadsheet."""
    rows = [[x.login, str(20 - at % 4), str(30 - at % 10)] for at, x in enumerate(students)]
    (path := folder / "midterm.csv").write_bytes(as_csv([["login", "q1", "q2"], *rows]))
    return path


def fill_in(blank: NotebookNode, answers: dict[str, str]) -> NotebookNode:
    """The students' version with these answers typed in, by cell id."""
    notebook = copy.deepcopy(blank)
    for cell in notebook.cells:
        cell.source = answers.get(role(cell).get("grade_id", ""), cell.source)
    return notebook


def reference_answers(source: NotebookNode, prose: str = _PROSE) -> dict[str, str]:
    """Each answer cell's solution. Prose is a stand-in, as the model answer holds the rubric."""
    return {
        role(cell)["grade_id"]: without_markers(cell.source) if cell.cell_type == "code" else prose
        for cell in source.cells
        if role(cell).get("solution")
    }


def mistaken_answers(source: NotebookNode, student: Student) -> dict[str, str]:
    """Every other value or choice, answered with a mistake that its key names."""
    answers = {}
    answer_cell, work = "", Namespace({VARIABLE: student})
    for cell in source.cells:
        if role(cell).get("solution"):
            answer_cell = role(cell)["grade_id"]
        for question in questions_in(cell.source, work) if is_test(cell) else []:
            for key in question.keys:
                if isinstance(key, ChoiceKey) and key.mistakes:
                    answers[answer_cell] = f"{question.name} = {next(iter(key.mistakes))!r}"
                elif isinstance(key, ValueKey) and key.mistakes:
                    wrong = to_plain(next(iter(key.mistakes.values())))
                    answers[answer_cell] = f"{question.name} = {wrong!r}"
    return dict(list(answers.items())[1::2])
