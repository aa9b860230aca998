"""`new`, the course's seed, the proof before a release, and the logins that grading flags."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from lmcourse import materials
from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.release.authoring import TEMPLATE, course_seed, new_assignment
from lmcourse.classroom.release.release import release
from lmcourse.exercises.soundness import lasting_faults
from lmcourse.grading.notebook.cells import grade_id
from lmcourse.grading.notebook.login_cell import seed_of, set_login, set_seed
from lmcourse.grading.sandbox.confinement import View, sandboxes

SLOPE = 'food_slope = lc.fit_line(households["income"], households["foodexp"]).slope'


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A new assignment, with things in it that nbgrader would release, and with no seed."""
    folder = tmp_path_factory.mktemp("released")
    shutil.copy(materials.ASSIGNMENTS / "nbgrader_config.py", folder)
    path = new_assignment(Course(folder), "quiz")
    notebook = nbformat.read(path, 4)
    set_seed(notebook, 0)
    notebook.metadata.widgets = {"state": "secret"}
    cell(notebook, "reading").attachments = {"answer.png": {"image/png": "secret"}}
    cell(notebook, "setup").outputs = [new_output("stream", text="secret")]
    nbformat.write(notebook, path)
    path.with_name("resolution.csv").write_text("a,b\n", encoding="utf-8")
    release(Course(folder), "quiz")
    return folder


@pytest.fixture
def course(released, tmp_path):
    return Course(shutil.copytree(released, tmp_path / "Stats 101"))


def cell(notebook, name):
    return next(x for x in notebook.cells if grade_id(x) == name)


def quiz(course, step):
    return course.notebooks(step, "quiz")["quiz.ipynb"]


def edit(course, *changes, add=()):
    notebook = quiz(course, "source")
    for name, old, new in changes:
        assert old in cell(notebook, name).source
        cell(notebook, name).source = cell(notebook, name).source.replace(old, new)
    notebook.cells += add
    nbformat.write(notebook, course.folder("source", "quiz") / "quiz.ipynb")


def marked(text, name, **flags):
    roles = {"grade": False, "solution": False, "locked": False, "task": False} | flags
    roles |= {"grade_id": name, "schema_version": 3}
    return new_code_cell(text, metadata={"nbgrader": roles})


def hand_in(course, student, notebook):
    folder = course.folder("submitted", "quiz", student)
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / "quiz.ipynb")


def refusal(course):
    """The reason. Nothing of the last release, or of the gradebook, may have changed."""
    kept = [course.root / "gradebook.db", *course.folder("release", "quiz").iterdir()]
    before = [path.read_bytes() for path in kept]
    with pytest.raises(CourseError, match="not released") as error:
        release(course, "quiz")
    assert [path.read_bytes() for path in kept] == before
    assert not list(course.root.glob(".release-*"))
    return str(error.value)


def test_the_students_version_has_a_seed_its_side_files_and_no_secret(course):
    folder = course.folder("release", "quiz")
    assert sorted(path.name for path in folder.iterdir()) == ["quiz.ipynb", "resolution.csv"]
    for secret in ["secret", "SOLUTION", "HIDDEN", "mistakes=", "Rubric", "fit_line"]:
        assert secret not in (folder / "quiz.ipynb").read_text(encoding="utf-8")
    assert seed_of(quiz(course, "release")) == course_seed(course) > 0


def test_a_course_has_one_seed_and_another_course_another(tmp_path, monkeypatch):
    shipped = tmp_path / "shipped"
    shutil.copytree(materials.ASSIGNMENTS / "source/hw01", shipped / "source/hw01")
    shutil.copy(materials.ASSIGNMENTS / "nbgrader_config.py", shipped)
    monkeypatch.setattr(materials, "ASSIGNMENTS", shipped)
    for name in "abc":
        create(tmp_path / name)
    assert len({course_seed(Course(tmp_path / name)) for name in "abc"}) > 1

    course = Course(tmp_path / "a")
    seed = course_seed(course)
    (shipped / "source/later").mkdir()
    shutil.copy(TEMPLATE, shipped / "source/later/later.ipynb")
    create(course.root)
    new_assignment(course, "mine")
    sources = [nbformat.read(path, 4) for path in course.root.glob("source/*/*.ipynb")]
    assert list(map(seed_of, sources)) == [seed] * 3


@pytest.mark.parametrize(
    "name", ["", "../x", "a/b", "hw 1", "a+b", "hw*", ".x", "x.ipynb", "x\n", "NUL", "quiz", "QUIZ"]
)
def test_a_bad_name_is_refused(course, name):
    with pytest.raises(CourseError, match=r"cannot name|another name"):
        new_assignment(course, name)
    assert [path.name for path in (course.root / "source").iterdir()] == ["quiz"]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("new_units", "BEGIN HIDDEN", "BEGIN HIDEN", "cell 12 (new_units) has '### BEGIN HIDEN"),
        ("new_units", "### BEGIN HIDDEN TESTS", "", "do not come in pairs"),
        ("new_units_answer", "### END SOLUTION", "", "do not come in pairs"),
        ("new_units_answer", "SOLUTION", "solution", "hides nothing"),
        ("new_units", "HIDDEN TESTS", "", "students would see the key"),
        ("new_units", 'q.is_one_of("abc")', "", "Add a visible one"),
        ("reading", "END SOLUTION", "END SOLUTION\nRubric, scaled to 2.", "shows students 'Rubric"),
        ("reading", "END SOLUTION", "END SOLUTION\n**Rubric.** Two.", "shows students '**Rubric"),
        (
            "setup",
            "households.head()",
            f"# {SLOPE}",
            "repeats what is hidden in quiz.ipynb, cell 8",
        ),
        ("sample_means", "ddof=0", "ddof=1", "can earn the mark: 'The standard deviation"),
        ("sample_means", "*given, ddof=0", "*given[:2], given[2] ** 2", "is told 'This multiplies"),
        ("sample_means", "%%question", "# First.\n%%question", "the key stopped with SyntaxError"),
        ("food_slope", '"engel"', '"angel"', "the key stopped with"),
    ],
)
def test_a_leak_or_an_unsound_key_is_refused(course, name, old, new, cause):
    edit(course, (name, old, new))
    assert cause in refusal(course)


def test_copies_in_unmarked_cells_and_side_files_are_refused(course):
    source = quiz(course, "source")
    prose = cell(source, "reading").source.split("\n", 1)[1]
    edit(course, add=[new_code_cell(SLOPE), new_markdown_cell(prose.rpartition("\n")[0])])
    files = {
        "MySolutions.pdf": "",
        "quiz.html": "",
        "quiz.ipynb.bak": "",
        "notes.txt": "### BEGIN SOLUTION",
        "util.py": SLOPE,
        "answers.ipynb": nbformat.writes(nbformat.v4.new_notebook()),
    }
    for name, text in files.items():
        (course.folder("source", "quiz") / name).write_text(text, encoding="utf-8")
    reason = refusal(course)
    for culprit in [*files, "cell 20 repeats", "cell 21 shows"]:
        assert culprit in reason


def test_the_reference_and_the_blank_are_really_run(course):
    ordinary = [
        marked("answer = 41", "answer", solution=True),
        marked("assert answer == 42, 'Off by one'", "exact", grade=True, locked=True, points=1),
        marked("assert callable(origin_slope)", "free", grade=True, locked=True, points=2),
    ]
    edit(course, ("food_slope_answer", ".slope", ".intercept"), add=ordinary)
    assert [line.split(". ")[:2] for line in refusal(course).split("\n- quiz.ipynb, ")[1:]] == [
        [
            "cell 9 (food_slope): the reference solution fails this test",
            'It is told: "`food_slope` is not right, and it is none of the mistakes that this '
            'check knows." Mend the solution or the test.',
        ],
        ["cell 21 (exact): the reference solution fails this test", "AssertionError: Off by one"],
        [
            "cell 22 (free): a blank notebook earns 2 of its 2 points",
            "Check that the solution is in an answer cell, between markers, and that the test "
            "needs it.",
        ],
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "faults"),
    [
        ("1", "2", 0),
        ("1", "1 if rare else 2", 1),
        ("np.nan if rare else 1", "2", 1),
        ("np.pi", "np.pi * 1.0001 if rare else 2", 0),  # told apart, unless it is rounded
        ("np.pi", "2 if rare else np.pi * 1.0001", 1),
    ],
)
def test_a_mistake_must_be_told_from_the_right_answer_for_every_login(right, wrong, faults):
    source = (
        "@question('x')\ndef check(q):\n    rare = q.student.login == 'made-up2'\n"
        f"    q.value({right}, {{'Wrong.': {wrong}}})"
    )
    assert len(lasting_faults(source)) == faults


def test_odd_logins_are_flagged_and_cost_nothing_and_then_no_cell_can_be_added(course):
    right = reference_answers(quiz(course, "source"))
    logins = {"ann": " ANN", "bob": "bob", "cy": "bob", "di": "", "ed": "ed", "flo": "flo"}
    for student, login in logins.items():
        notebook = fill_in(quiz(course, "release"), right)
        set_login(notebook, login)
        if student == "ed":
            del notebook.cells[1]
        elif student == "flo":
            set_seed(notebook, 0)
        hand_in(course, student, notebook)

    original = quiz(course, "source")
    edit(course, add=[marked("late = 1", "late", solution=True)])
    assert "a question that they never saw" in refusal(course)
    nbformat.write(original, course.folder("source", "quiz") / "quiz.ipynb")

    blank = "The login is blank, so the data are not this student's own."
    for _ in ["graded", "unchanged"]:
        outcomes = grade(course, "quiz", sandbox=bool(sandboxes(View())), jobs=1).outcomes
        assert [outcome.earned for outcome in outcomes] == [7] * 6
        assert {outcome.student: outcome.attention for outcome in outcomes} == {
            "ann": [],
            "bob": ["The login 'bob' was also used by cy."],
            "cy": [
                "The login 'bob' is not known as this student's.",
                "The login 'bob' was also used by bob.",
            ],
            "di": [blank],
            "ed": [blank],
            "flo": ["The course seed is 0, which is not the released one."],
        }

    edit(course, add=[marked("assert new_units", "more", grade=True, locked=True, points=1)])
    assert "'more' is new" in refusal(course)
