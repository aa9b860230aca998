"""Reads a class's graded notebooks, and lists the pairs for a person to look at."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbformat import NotebookNode

from lmcourse.classroom.course import Course, read_notebook
from lmcourse.classroom.grade.editions import as_given
from lmcourse.classroom.grade.logins import known_logins
from lmcourse.classroom.grade.paper import instructors_files
from lmcourse.classroom.grade.rulings import place_of
from lmcourse.classroom.grade.subjects import Script
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.results.standings import Standing, require_graded, standings
from lmcourse.classroom.similar.likeness import Answers, alike_pairs
from lmcourse.classroom.similar.numbers import borrowed
from lmcourse.classroom.similar.phrases import Reader
from lmcourse.exercises import side_files
from lmcourse.exercises.students import Student
from lmcourse.grading.notebook.cells import grade_id, is_solution, is_task, is_test
from lmcourse.grading.notebook.stripping import without_markers
from lmcourse.terminal import count

SOLUTION = "the assignment's solution"


@dataclass
class Pair:
    """Two folders of work, or one and the solution."""

    first: str
    second: str
    reasons: list[str] = field(default_factory=list)
    answers: dict[str, tuple[str, str]] = field(default_factory=dict)  # by question

    @property
    def summary(self) -> str:
        return " ".join(self.reasons)


@dataclass(frozen=True)
class Findings:
    compared: int
    pairs: list[Pair]
    passed_over: list[str]


@dataclass(frozen=True)
class _Question:
    place: str
    test: str  # the place of the test cell that follows it, if one does
    answers: Answers
    texts: dict[str, str]  # by folder, after the solution


def look_over(course: Course, assignment: str) -> Findings:
    """A group has one folder, so its members are never compared with each other."""
    course.require(assignment)
    everyone = standings(course, assignment, with_dropped=True)
    require_graded(assignment, everyone)
    work = {x.folder: x for x in everyone if x.marks}
    questions = list(_questions(course, assignment, work))
    authors, pairs = [SOLUTION, *work], dict[frozenset[str], Pair]()

    def add(first: str, second: str, reason: str, shown: list[_Question]) -> None:
        pair = pairs.setdefault(frozenset([first, second]), Pair(first, second))
        pair.reasons.append(reason)
        for x in shown:
            pair.answers[x.place] = x.texts[pair.first], x.texts.get(pair.second, "")

    logins = _logins(course, assignment, work)
    for folder, owner in _on_others_logins(everyone, logins):
        login = f"{logins[folder].name!r:.60}"
        add(folder, owner, f"{folder} used the login {login}, and so {owner}'s data.", [])
    wrong, tests = _wrong_answers(course, assignment, questions, work)
    with side_files.beside(instructors_files(course, assignment)):
        numbers = borrowed(wrong, tests, logins)
    for (folder, owner), places in numbers.items():
        reason = f"{folder} typed numbers that are right for {owner}'s data, and not for their own."
        add(folder, owner, reason, [x for x in questions if x.test in places])
    for (first, second), alike in alike_pairs([x.answers for x in questions]).items():
        reason = f"Alike in {len(alike)} of {count(len(questions), 'answer')}."
        names = (authors[first], authors[second]) if first else (authors[second], SOLUTION)
        add(*names, reason, [questions[at] for at in alike])
    passed_over = [x.student for x in everyone if x.folder and x.folder not in work]
    # Many students may match the solution, and would bury the rest.
    return Findings(
        len(work), sorted(pairs.values(), key=lambda x: x.second == SOLUTION), passed_over
    )


def _questions(course: Course, assignment: str, work: dict[str, Standing]) -> Iterator[_Question]:
    sources, releases = (course.notebooks(step, assignment) for step in ["source", "release"])
    # Against today's release, the wording of an earlier edition would pass for the student's own.
    given = {
        n: as_given(course, assignment, releases, n) for n in {x.edition for x in work.values()}
    }
    for file, release in releases.items():
        paths = {x: course.folder("autograded", assignment, x) / file for x in work}
        texts = {SOLUTION: {grade_id(x): _solution(x) for x in sources[file].cells}}
        texts |= {
            x: _answers(read_notebook(path), given[work[x].edition][file]) if path.is_file() else {}
            for x, path in paths.items()
        }
        reader = Reader(release)
        for at, cell in enumerate(release.cells):
            if is_solution(cell) or is_task(cell):
                name, is_code = grade_id(cell), cell.cell_type == "code"
                own = {x: answers.get(name, "") for x, answers in texts.items()}
                test = next((place_of(file, x) for x in release.cells[at:] if is_test(x)), "")
                answers = Answers(is_code, [reader.phrases(x, is_code) for x in own.values()])
                yield _Question(place_of(file, cell), test if is_code else "", answers, own)


def _solution(cell: NotebookNode) -> str:
    return without_markers(cell.source) if is_solution(cell) else ""


def _answers(notebook: NotebookNode, release: NotebookNode) -> dict[str, str]:
    """Each answer, with any cells that the student added below it."""
    script, found = Script(notebook, release), {}
    for cell in (x for x in notebook.cells if is_solution(x) or is_task(x)):
        own = [x for x in script.parts(grade_id(cell))[0] if not script.is_given(x)]
        is_code = cell.cell_type == "code"  # which is read as code, so it can hold no prose
        found[grade_id(cell)] = "\n\n".join(
            x.source for x in own if x.cell_type == "code" or not is_code
        )
    return found


def _logins(course: Course, assignment: str, work: dict[str, Standing]) -> dict[str, Student]:
    with open_gradebook(course) as gradebook:
        runs = {x: own.grading for x, own in gradebook.submissions(assignment).items() if x in work}
    return {x: Student(*run.logins[0]) for x, run in runs.items() if run and run.logins}


def _on_others_logins(
    everyone: list[Standing], logins: dict[str, Student]
) -> Iterator[tuple[str, str]]:
    """A login that is nobody's goes to the first who used it."""
    owners = defaultdict(list)
    for standing in everyone:
        for name in known_logins([standing.person]):
            owners[name.casefold()].append(standing.folder or standing.student)
    for folder, login in logins.items():
        if login.name and folder not in owners.setdefault(login.name, [folder]):
            yield folder, owners[login.name][0]


def _wrong_answers(
    course: Course, assignment: str, questions: list[_Question], work: dict[str, Standing]
) -> tuple[dict[str, dict[str, str]], dict[str, str]]:
    """By test: the code of those who lost marks on it, and its own code."""
    wrong = defaultdict[str, dict[str, str]](dict)
    for question in (x for x in questions if x.test):
        for folder, standing in work.items():
            if (standing.marks[question.test] or 0) < standing.points[question.test]:
                before = wrong[question.test].get(folder, "")
                wrong[question.test][folder] = f"{before}\n{question.texts[folder]}"
    sources = course.notebooks("source", assignment).items()
    return wrong, {place_of(file, x): x.source for file, source in sources for x in source.cells}
