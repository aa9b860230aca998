"""`grade` on whole courses: the gradebook, reruns, kills, and nbgrader beside it."""

import shutil
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from nbgrader.converters import Autograde, GenerateAssignment

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.grade import filing
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import filed
from tests.grading.running import answer, cell, check, needs_sandbox, notebook

pytestmark = [needs_sandbox, pytest.mark.xdist_group("autograde")]

AUTOTESTS = """python3:
    setup: ""
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    success: "print('Success!')"
    templates:
        default:
            - test: "{{snippet}}"
              fail: "wrong value"
"""


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def quiz(right=42, points=2):
    return notebook(
        cell("Set x to the answer to the great question.", kind="markdown"),
        answer("x", f"x = {right}"),
        check("x", hidden(f"assert x == {right}"), points),
        cell("Say why it must be so.", kind="markdown"),
        cell("Because.", "why", "markdown", grade=True, solution=True, points=3),
    )


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else nbformat.writes(content)
    path.write_text(text, encoding="utf-8")
    return path


def hand_in(course, student, name="quiz.ipynb", saved_as=None, **answers):
    work = fill_in(course.notebooks("release", "quiz")[name], answers)
    return write(course.folder("submitted", "quiz", student) / (saved_as or name), work)


def earned(run):
    return {o.student: o.earned for o in run.outcomes}


def fresh(run):
    return [outcome.student for outcome in run.outcomes if outcome.is_fresh]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    create(folder)
    shutil.rmtree(folder / "source")
    write(folder / "source/quiz/quiz.ipynb", quiz())
    Course(folder).convert(GenerateAssignment, assignment_id="quiz")
    return folder


@pytest.fixture
def course(released, tmp_path):
    return Course(shutil.copytree(released, tmp_path / "Stats 101"))


def test_only_what_changed_is_graded_again(course, warm):
    hand_in(course, "a", x_answer="x = 42")
    hand_in(course, "b [2]", x_answer="x = 43")
    first = grade(course, "quiz")
    assert (earned(first), first.backup) == ({"a": 2, "b [2]": 0}, None)
    again = grade(course, "quiz")
    assert (earned(again), fresh(again), again.backup) == (earned(first), [], None)

    hand_in(course, "b [2]", x_answer="x = 44")
    assert fresh(grade(course, "quiz")) == ["b [2]"]
    write(course.folder("submitted", "quiz", "a") / "helper.py", "")
    assert fresh(grade(course, "quiz")) == ["a"]
    shutil.rmtree(course.folder("autograded", "quiz", "a"))
    assert fresh(grade(course, "quiz")) == ["a"]

    release = course.notebooks("release", "quiz")
    write(course.root / "source/quiz/quiz.ipynb", quiz(right=44, points=5))
    changed = grade(course, "quiz")
    assert earned(changed) == {"a": 0, "b [2]": 5}
    assert [outcome.before for outcome in changed.outcomes] == [2, 0]
    assert changed.notes == ["Changed in the source: x."]
    assert course.notebooks("release", "quiz") == release
    assert fresh(grade(course, "quiz")) == []
    shutil.copy(changed.backup, course.root / "gradebook.db")
    with course.stock_gradebook() as gradebook:
        submission = gradebook.find_submission("quiz", "a")
        assert (submission.score, submission.max_score) == (2, 5)


def test_manual_marks_survive_and_are_flagged_when_they_may_be_stale(course, warm):
    def flagged():
        with course.stock_gradebook() as gradebook:
            grades = gradebook.find_submission_notebook("quiz", "quiz", "a").grades
            return {grade.name for grade in grades if grade.needs_manual_grade}

    hand_in(course, "a", x_answer="x = 0", why="Mine.")
    grade(course, "quiz")
    assert flagged() == {"why"}
    with course.stock_gradebook() as gradebook:
        for name, mark in [("x", 1), ("why", 2.5)]:
            marked = gradebook.find_grade(name, "quiz", "quiz", "a")
            marked.manual_score, marked.needs_manual_grade = mark, False
        gradebook.find_comment("why", "quiz", "quiz", "a").manual_comment = "Nearly."
        gradebook.db.commit()
    (outcome,) = grade(course, "quiz", force=True).outcomes
    assert (outcome.earned, outcome.attention, flagged()) == (3.5, [], set())

    hand_in(course, "a", x_answer="x = 42", why="Another.")
    (outcome,) = grade(course, "quiz").outcomes
    assert (outcome.earned, outcome.out_of, flagged()) == (0, 0, {"x", "why"})
    assert sorted(outcome.attention) == [
        "why must be marked again: changed since it was marked.",
        "x must be marked again: changed since it was marked.",
    ]
    with course.stock_gradebook() as gradebook:
        assert gradebook.find_comment("why", "quiz", "quiz", "a").comment == "Nearly."


def test_what_cannot_be_graded_has_no_score_and_stops_nobody(course, warm):
    hand_in(course, "cut").write_text('{"cells": [', encoding="utf-8")
    write(hand_in(course, "dateless").with_name("timestamp.txt"), "soon")
    original = hand_in(
        course, "renamed", saved_as="work/final.ipynb", x_answer="from mine import x"
    )
    write(original.with_name("mine.py"), "x = 42")
    linked = hand_in(course, "linked", x_answer="x = 42 * ('42' in open('link').read())")
    linked.with_name("link").symlink_to(course.root / "source/quiz/quiz.ipynb")
    before = original.read_bytes()
    run = grade(course, "quiz")
    assert earned(run) == {"cut": None, "dateless": None, "linked": 0, "renamed": 2}
    assert original.read_bytes() == before
    assert "cut short" in filed(course, "quiz", "cut").grading.failure
    assert "work/final.ipynb" in filed(course, "quiz", "renamed").grading.repairs[0]
    with course.stock_gradebook() as gradebook:
        submissions = gradebook.assignment_submissions("quiz")
        assert {submission.student.id for submission in submissions} == {"linked", "renamed"}


@pytest.mark.parametrize("step", ["remove_folder", "_write", "printable"])
def test_a_run_that_ends_at_any_step_of_filing_is_made_good(course, warm, monkeypatch, step):
    real = getattr(filing, step)

    def then_stop(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    hand_in(course, "a", x_answer="x = 42")
    grade(course, "quiz")
    hand_in(course, "a", x_answer="x = 41")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(filing, step, then_stop)
        grade(course, "quiz", force=True)
    hand_in(course, "a", x_answer="x = 42")  # so that only autograded/ tells of the lost run
    assert [x.status for x in standings(course, "quiz")] == ["changed"]
    run = grade(course, "quiz")
    assert (earned(run), fresh(run)) == ({"a": 2}, ["a"])


def test_a_killed_run_leaves_nothing_running_and_a_waiting_one_finishes(course):
    def start():
        command = [sys.executable, "-m", "lmcourse", "grade", "quiz", "--jobs=1"]
        return psutil.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True)

    hand_in(course, "a", x_answer="x = 42")
    hand_in(course, "b", x_answer="import time; time.sleep(600)")
    first = start()
    while not filed(course, "quiz", "a").grading:
        assert first.poll() is None
        time.sleep(0.1)
    second, family = start(), first.children(recursive=True)
    hand_in(course, "b", x_answer="x = 42")
    first.kill()
    first.communicate()
    assert "1 graded, 1 unchanged" in second.communicate()[0]
    assert not [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert earned(grade(course, "quiz")) == {"a": 2, "b": 2}


def test_with_no_sandbox_nothing_runs_unless_asked(course, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("Only forked workers inherit the patch.")
    monkeypatch.setattr("lmcourse.classroom.grade.submission.sandboxes", lambda view: [])
    hand_in(course, "a", x_answer="x = 42")
    with pytest.raises(CourseError, match="--no-sandbox"):
        grade(course, "quiz")
    assert filed(course, "quiz", "a").grading is None
    assert earned(grade(course, "quiz", sandbox=False)) == {"a": 2}


def test_nbgraders_own_command_repairs_and_confines(course):
    peek = f"import os; x = 0 if os.path.exists({str(course.root / 'source')!r}) else 42"
    path = hand_in(course, "a", saved_as="quiz (1).ipynb", x_answer=peek)
    work = nbformat.read(path, 4)
    del work.cells[2]
    write(path, "\ufeff" + nbformat.writes(work))
    course.convert(Autograde, assignment_id="quiz")
    with course.stock_gradebook() as gradebook:
        assert gradebook.find_submission("quiz", "a").score == 2
    assert len(filed(course, "quiz", "a").grading.repairs) >= 2


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("c.Sandbox.memory = 1", "memory_mb"), ("c.Sandbox.shared = ['nowhere']", "that exist")],
)
def test_a_mistaken_setting_is_refused(course, setting, cause):
    hand_in(course, "a")
    write(course.root / "nbgrader_config.py", setting)
    with pytest.raises(CourseError, match=cause):
        grade(Course(course.root), "quiz")


def test_a_test_added_since_the_release_is_refused(course):
    hand_in(course, "a")
    write(course.root / "source/quiz/quiz.ipynb", notebook(*quiz().cells, check("new", "pass")))
    with pytest.raises(CourseError, match="'new' was never released"):
        grade(course, "quiz")


def test_an_ordinary_course_gets_exactly_stock_nbgraders_gradebook(tmp_path, warm):
    folder = tmp_path / "ours"
    settings = "c.LateSubmissionPlugin.penalty_method = 'zero'\nc.Execute.timeout = 120\n"
    settings += "c.Autograde.exclude_overwriting = {'quiz': ['own.py']}"
    write(folder / "nbgrader_config.py", settings)
    write(folder / "autotests.yml", AUTOTESTS)
    write(folder / "source/quiz/data/n.txt", "21")
    write(folder / "source/quiz/own.py", "factor = 2")
    first = notebook(
        cell("from own import factor\nn = int(open('data/n.txt').read())", "setup", locked=True),
        answer("x", "x = factor * n"),
        check("x", "### AUTOTEST x"),
        check("part", hidden("x / 84"), 1),
        cell("open('saved', 'w').write(str(x))"),
        cell("Tidy your code.", "tidy", "markdown", task=True, locked=True, points=1),
    )
    second = notebook(
        answer("y", "y = int(open('saved').read()) + 1"),
        check("y", "import os\nassert y == 43 and os.environ['NBGRADER_EXECUTION']"),
        cell("Because.", "why", "markdown", grade=True, solution=True, points=3),
        cell("print('Also.')", "plot", grade=True, solution=True, points=1),
    )
    write(folder / "source/quiz/one.ipynb", first)
    write(folder / "source/quiz/two.ipynb", second)
    ours = Course(folder)
    ours.convert(GenerateAssignment, assignment_id="quiz")
    with ours.stock_gradebook() as gradebook:
        gradebook.update_or_create_assignment("quiz", duedate="2030-01-01")
    for student, factor, date in [("both", 2, "2029-12-31"), ("late", 3, "2030-01-02")]:
        path = hand_in(ours, student, "one.ipynb", x_answer="x = factor * n")
        write(path.with_name("own.py"), f"factor = {factor}")
        write(path.with_name("data") / "n.txt", "1000")
        write(path.with_name("timestamp.txt"), date)
    hand_in(ours, "both", "two.ipynb", y_answer=second.cells[0].source, why="Mine.")

    def contents(course):
        with course.stock_gradebook() as gradebook:
            return {
                (submission.student.id, work.name): (
                    submission.timestamp,
                    work.late_submission_penalty or 0,
                    {g.name: (g.auto_score, g.needs_manual_grade) for g in work.grades},
                    {comment.name: comment.comment for comment in work.comments},
                )
                for submission in gradebook.assignment_submissions("quiz")
                for work in submission.notebooks
            }

    stock = Course(shutil.copytree(folder, tmp_path / "stock"))
    stock.convert(Autograde, assignment_id="quiz")
    assert earned(grade(ours, "quiz")) == {"both": 4.5, "late": 0}
    assert contents(ours) == contents(stock)
    assert contents(ours)["late", "one"][1] == 0.75
    assert fresh(grade(ours, "quiz")) == []
