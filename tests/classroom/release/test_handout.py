"""What goes out: the course's own lectures, and no assignment before it opens."""

import re
import shutil
from urllib.parse import unquote

import nbformat
import pytest

from lmcourse.classroom.course import CourseError, read_notebook
from lmcourse.classroom.release.authoring import course_seed, new_lecture
from lmcourse.classroom.release.handout import handout
from lmcourse.classroom.results.status import state_of
from lmcourse.classroom.teaching.lectures import lecture_title
from lmcourse.exercises import Practice
from tests.classroom.making import command, write
from tests.classroom.own_course import add_cell, as_released, edit, settle, text_of

PAST, FUTURE = "2020-01-06 09:00:00", "2999-01-07 09:00:00"


def test_an_assignment_goes_out_only_when_it_may(own):
    for name in ["hw01", "hw02"]:
        as_released(own, name)
    for name in ["midterm", "quiz", "final", "undated"]:
        as_released(own, name, copy_of="hw01")
    times = {"hw02": FUTURE, "quiz": PAST, "final": FUTURE, "undated": '"week 1 Mon 00:00"'}
    settle(own, "".join(f"assignments.{x}.opens = {time}\n" for x, time in times.items()))
    given = handout(own)
    assert given.assignments == ["hw01", "quiz"]
    assert given.kept_back["final"] == "it opens on Mon 7 Jan 2999, 09:00"
    assert "has no `opens`" in given.kept_back["midterm"]
    assert "calendar.start" in given.kept_back["undated"]
    assert "set `opens` under [assignments.midterm]" in state_of(own, "midterm").step
    assert "midterm" not in text_of(given.notebooks["00-start-here.ipynb"])
    printed = command(own, "kit", "kit.zip")
    assert "Assignments: hw01, quiz." in printed and "final, hw02: it opens on" in printed


def test_a_copied_assignment_does_not_change_the_workspace_or_the_seed(own):
    before = handout(own).label, course_seed(own)
    shutil.copytree(own.folder("source", "hw01"), own.folder("source", "aaa"))
    edit(own.folder("source", "aaa") / "hw01.ipynb", str(course_seed(own)), "4242")
    as_released(own, "aaa")
    assert (handout(own).label, course_seed(own)) == before


def test_dropped_and_moved_lectures_leave_no_dead_link_and_are_named(own):
    order = [1, 2, 3, 5, 4, 6, 7, 8, 10, 14, 11]
    settle(own, f"calendar.weeks = [{order}]\nassignments.hw05.opens = {FUTURE}")
    (own.root / "notebooks/03-the-estimates-are-random.ipynb").rename(
        own.root / "notebooks/03-standard errors.ipynb"
    )
    given = handout(own)
    texts = {x: text_of(y) for x, y in given.notebooks.items() if x.endswith(".ipynb")}
    links = {unquote(x) for y in texts.values() for x in re.findall(r"\]\(([^)#]+\.ipynb)", y)}
    assert links == texts.keys()
    rows = re.findall(r"(?m)^\| \[(\d\d) .*\| ?(\w*) \|$", texts["00-start-here.ipynb"])
    assert [int(number) for number, _ in rows] == order
    assert [row for row in rows if row[1]] == [("10", "hw05")]
    assert "Before: [08 The missing" in texts["10-diagnostics.ipynb"]
    assert "**Next: [14 Choosing" in texts["10-diagnostics.ipynb"]
    assert "Next:" not in texts["11-unequal-and-dependent-errors.ipynb"]
    assert "odds ratio" not in texts["glossary.ipynb"]
    assert given.notes == [
        "Lecture 10 needs lecture 9, which you have dropped.",
        "hw05 needs lecture 9, which you have dropped.",
    ]
    settle(own, "calendar.weeks = [[1], [3], [2]]")
    assert handout(own).notes == ["Lecture 3 needs lecture 2, which you teach after it."]


def test_the_shipped_course_goes_out_as_it_is_written(own):
    for name in own.assignments():
        as_released(own, name)
    given = handout(own)
    assert not given.kept_back and not given.notes
    for path in (own.root / "notebooks").glob("*.ipynb"):
        written = "\n".join(cell.source for cell in read_notebook(path).cells)
        assert text_of(given.notebooks[path.name]) == written


def test_a_file_goes_out_only_with_a_lecture_that_names_it(own):
    folder = own.root / "notebooks"
    for name in ["data/bikes.csv", "marks.csv", "tools.py", "my plot.png", "later.csv", "k.csv"]:
        write(folder / name, "x\n1\n")
    lecture = folder / "02-least-squares.ipynb"
    add_cell(lecture, "import tools\npd.read_csv('data/bikes.csv')  # remarks.csv", "code")
    add_cell(lecture, "![A plot](my%20plot.png)")
    edit(folder / "keys/lecture02.py", "QUIZ", "pd.read_csv('k.csv')\nQUIZ")
    add_cell(folder / "03-the-estimates-are-random.ipynb", "pd.read_csv('later.csv')", "code")
    settle(own, "calendar.weeks = [[1, 2]]")
    given = handout(own)
    assert {"data/bikes.csv", "tools.py", "my plot.png", "k.csv"} < given.notebooks.keys()
    assert {"notebooks/marks.csv", "notebooks/later.csv"} < given.kept_back.keys()
    assert not {"marks.csv", "later.csv"} & given.notebooks.keys()


@pytest.mark.parametrize(
    ("name", "message"),
    [("17-review.ipynb", "may hold its solutions"), ("02-Copy1.ipynb", "both lecture 02")],
)
def test_an_assignment_or_a_double_among_the_lectures_is_refused(own, name, message):
    shutil.copy(own.folder("source", "hw01") / "hw01.ipynb", own.root / "notebooks" / name)
    with pytest.raises(CourseError, match=message):
        handout(own)


def test_a_lecture_in_the_calendar_must_be_there(own):
    settle(own, "calendar.weeks = [[1], [21]]")
    with pytest.raises(CourseError, match="it lists lecture 21"):
        handout(own)


def test_a_new_lecture_has_working_keys_that_read_its_data(own):
    (own.root / "notebooks/16-a-case-study.ipynb").unlink()
    notebook, keys = new_lecture(own, 'Vélos & "rain" | ../x')
    assert notebook.name == "17-vélos-rain-x.ipynb"
    assert lecture_title(own, 17) == 'lecture 17, “Vélos & "rain" | ../x”'
    write(notebook.with_name("bikes.csv"), "flipper_length_mm,body_mass_g\n1,3\n2,5\n3,7.0001\n")
    edit(keys, 'lc.datasets.load("penguins")', '__import__("pandas").read_csv("bikes.csv")')
    practice = Practice(17, beside=notebook.parent)
    for answer, status in [(20, "right"), (2, "wrong")]:
        assert (
            eval(
                "practice.check('heavier_by')", {"practice": practice, "heavier_by": answer}
            ).status
            == status
        )
    assert len(practice.quiz_names) == 1
    assert '| [17 Vélos \\& "rain" \\| ../x](17-v' in text_of(
        handout(own).notebooks["00-start-here.ipynb"]
    )
    assert new_lecture(own, "Another")[0].name == "18-another.ipynb"


def test_your_own_keys_wait_for_their_lecture(own):
    new_lecture(own, "Midterm review")
    for name in ["lecture03", "refresher_probability"]:
        edit(own.root / f"notebooks/keys/{name}.py", "QUIZ", "# mine\nQUIZ")
    settle(own, "calendar.weeks = [[1], [2]]")
    given = handout(own)
    assert {"keys/lecture04.py", "keys/refresher_probability.py"} < given.notebooks.keys()
    for name in ["keys/lecture03.py", "keys/lecture17.py"]:
        assert name not in given.notebooks and f"notebooks/{name}" in given.kept_back


def test_a_lecture_that_was_saved_with_an_error_is_named(own):
    path = next(own.root.glob("notebooks/02-*"))
    lecture = nbformat.read(path, 4)
    error = nbformat.v4.new_output("error", ename="NameError", evalue="np", traceback=[])
    lecture.cells.insert(2, nbformat.v4.new_code_cell("np", outputs=[error]))
    nbformat.write(lecture, path)
    assert f"{path.name} was saved with an error in cell 3 (NameError)" in handout(own).notes[-1]
