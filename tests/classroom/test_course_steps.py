"""Release, grade and feedback, on a small course of ordinary nbgrader cells."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.demo import demo_course, fill_in
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.mark.marking import save_mark
from lmcourse.classroom.release.release import release
from lmcourse.classroom.results.feedback import write_feedback

TEST = """assert isinstance(x, int)
### BEGIN HIDDEN TESTS
print("secret output")
assert x == 42, "secret message"
### END HIDDEN TESTS"""


def tagged(name, **flags):
    roles = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": roles | flags | {"grade_id": name, "schema_version": 3}}


def write_source(course, test=TEST, extra=()):
    cells = [
        new_code_cell("x = 42", metadata=tagged("x", solution=True)),
        new_code_cell(test, metadata=tagged("test", grade=True, locked=True, points=2)),
        new_markdown_cell("secret", metadata=tagged("why", grade=True, solution=True, points=3)),
        *extra,
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    folder = course.folder("source", "quiz")
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "quiz.ipynb"
    )


def hand_in(course, student, damage=None, name="quiz.ipynb", **answers):
    notebook = fill_in(course.notebooks("release", "quiz")["quiz.ipynb"], answers)
    if damage:
        damage(notebook.cells)
    folder = course.folder("submitted", "quiz", student)
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, folder / name)
    return folder / name


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Made once and copied, because a new gradebook takes seconds."""
    folder = tmp_path_factory.mktemp("released")
    create(folder)
    write_source(Course(folder))
    release(Course(folder), "quiz")
    return folder


@pytest.fixture
def course(released, tmp_path):
    return Course(shutil.copytree(released, tmp_path / "Stats 101"))


def test_init_again_overwrites_nothing(course):
    config = course.root / "nbgrader_config.py"
    config.write_bytes(b"# mine")
    assert create(course.root) == []
    assert config.read_bytes() == b"# mine"


def test_the_demo_refuses_a_real_course(course):
    with pytest.raises(CourseError, match="not empty"):
        demo_course(course.root)


def test_a_path_that_nbgrader_would_read_as_a_pattern_is_refused(tmp_path):
    with pytest.raises(CourseError, match="Use a path with no"):
        create(tmp_path / "Stats [2]")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("### Begin solution\ny = 1\n### End solution", "cell 4 has '### Begin solution'"),
        ("### BEGIN HIDDEN TEST\ny = 1\n### END HIDDEN TEST", "hides nothing"),
        ("### BEGIN SOLUTION\ny = 1\n### END SOLUTION", "non-solution cell"),
    ],
)
def test_a_release_that_would_leak_is_refused_and_the_last_one_stays(course, code, cause):
    before = course.notebooks("release", "quiz")
    write_source(course, extra=[new_code_cell(code)])
    with pytest.raises(CourseError, match=cause):
        release(course, "quiz")
    assert course.notebooks("release", "quiz") == before
    assert not list(course.root.glob(".release-*"))


def test_feedback_and_marks_through_a_regrade(course):
    def so_far():
        (outcome,) = grade(course, "quiz").outcomes
        return outcome.earned, outcome.out_of

    def feedback():
        (page,) = write_feedback(course, "quiz")["a"]
        return page.read_text(encoding="utf-8")

    html = "from IPython.display import HTML\nx = 1\nHTML('<script>steal()</script>')"
    hand_in(course, "a", x=html, why="<script>steal()</script> $a<b$ [x](javascript:steal())")
    assert so_far() == (0, 2)
    page = feedback()
    assert "3 points are not marked yet" in page
    assert "stopped with AssertionError" in page
    for unwanted in ["secret", "x == 42", "<script>steal", 'href="javascript']:
        assert unwanted not in page

    with course.stock_gradebook() as gradebook:
        gradebook.find_grade("why", "quiz", "quiz", "a").manual_score = 2.5
        gradebook.find_comment("why", "quiz", "quiz", "a").manual_comment = "Nearly."
        gradebook.db.commit()
    path = hand_in(course, "a", x="x = 42", why="Because.")
    assert so_far() == (2, 2)
    assert "3 points are not marked yet" in feedback()  # the answer changed after it was marked
    assert "Nearly." not in feedback()
    save_mark(course, "quiz", "a", "why", 2.5, "Nearly.")
    assert "4.5 out of 5" in feedback()
    assert "Nearly." in feedback()

    path.write_bytes(b"")
    assert so_far() == (None, 0)
    with course.stock_gradebook() as gradebook:
        assert gradebook.find_grade("test", "quiz", "quiz", "a").auto_score is None
        assert gradebook.find_grade("why", "quiz", "quiz", "a").manual_score == 2.5
    with pytest.raises(CourseError, match="Nothing is graded"):
        feedback()
    assert list(course.root.glob("feedback/**/*.html"))  # a command that fails removes nothing
    hand_in(course, "b")
    grade(course, "quiz")
    assert write_feedback(course, "quiz")["a"] == []
    assert not list(course.root.glob("feedback/a/**/*.html"))
