"""An assignment on the instructor's own data, corrected after it is out. The data are made up."""

import copy
import csv
import re
import shutil

import nbformat
import pytest
from nbgrader.converters import Autograde, GenerateAssignment

from lmcourse import materials
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.grade.paper import prepare
from lmcourse.classroom.grade.submission import grade_submission
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.gradescope import results as gradescope_results
from lmcourse.classroom.gradescope import run as gradescope_run
from lmcourse.classroom.gradescope.bundle import write_autograder
from lmcourse.classroom.mark.cards import Cards
from lmcourse.classroom.mark.marking import Marking, save_mark
from lmcourse.classroom.release import release as releasing
from lmcourse.classroom.results.standings import standings
from lmcourse.classroom.term.grades import term_of
from lmcourse.grading.notebook.cells import grade_id, role, stamp
from lmcourse.grading.notebook.login_cell import set_login
from lmcourse.study.check import check as check_work
from tests.classroom.making import command, enrolled, write
from tests.grading.running import answer, cell, check, needs_sandbox, notebook

pytestmark = [needs_sandbox, pytest.mark.xdist_group("warm")]

FIRST = "hires\n10\n20\n30\n940\n"  # the mean is 250
FIXED = "hires\n10\n20\n30\n40\n"  # and here 25
FROM_FILE = 'pd.read_csv("bikes.csv")["hires"].mean()'
CARRIED = 'mean = bikes["hires"].mean()'
LOGIN = 'from lmcourse.exercises import Student\nthis_student = Student(login="", course=7)'


def keyed(name, visible, key):
    return f"%%question {name}\n{visible}\n### BEGIN HIDDEN TESTS\n{key}\n### END HIDDEN TESTS"


def text(source, name):
    return cell(source, name, "markdown", locked=True)


def solution(name, code):
    return answer(name, f"### BEGIN SOLUTION\n{code}\n### END SOLUTION")


def bikes():
    choice = "q.choice('b', {'a': 'No.', 'c': 'Not that.'})"
    return notebook(
        text("# Bikes\n\nThis homework is worth 7 points.", "intro"),
        cell(LOGIN),
        cell('import pandas as pd\nbikes = pd.read_csv("bikes.csv")', "setup", locked=True),
        text("## 1. The mean (2 points)\n\nSet `mean` to the mean of the hires.", "q1"),
        solution("mean", CARRIED),
        check("mean", keyed("mean", "q.is_number()", f"q.value({FROM_FILE}, {{}})")),
        text("## 2. A choice (2 points)\n\nSet `pick` to the right letter.", "q2"),
        solution("pick", "pick = 'b'"),
        check("pick", keyed("pick", "q.is_one_of('abc')", choice)),
        text("## 3. Why (3 points)\n\nSay why people hire bikes.", "q3"),
        cell("To ride.", "why", "markdown", grade=True, solution=True, points=3),
    )


def new_course(folder):
    write(folder / "source/hw01/hw01.ipynb", nbformat.writes(bikes()))
    write(folder / "source/hw01/bikes.csv", FIRST)
    shutil.copy(materials.ASSIGNMENTS / "nbgrader_config.py", folder)
    return Course(folder)


def release(course):
    """With no run of the reference, which takes seconds. Returns the students' notebook."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(releasing, "unproved", lambda *_: [])
        releasing.release(course, "hw01")
    return handed_out(course)


def handed_out(course):
    return course.notebooks("release", "hw01")["hw01.ipynb"]


@pytest.fixture(scope="module")
def first_edition(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("bikes"))
    release(course)
    return course.root


@pytest.fixture
def course(first_edition, tmp_path, warm, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Course(shutil.copytree(first_edition, tmp_path / "Stats 101"))


def edit(course, name, old="", new="", tags=None, points=None, change=lambda cells: None):
    source = course.notebooks("source", "hw01")["hw01.ipynb"]
    (own,) = (x for x in source.cells if grade_id(x) == name)
    assert old in own.source
    own.source = own.source.replace(old, new)
    if tags is not None:
        own.metadata.tags = tags
    if points is not None:
        role(own)["points"] = points
    change(source.cells)
    write(course.root / "source/hw01/hw01.ipynb", nbformat.writes(source))


def fix_row(course):
    write(course.root / "source/hw01/bikes.csv", FIXED)


def hand_in(course, student, blank, mean=CARRIED, pick="b", is_stamped=True, **others):
    work = fill_in(blank, {"mean_answer": mean, "pick_answer": f"pick = {pick!r}", **others})
    set_login(work, student)
    if not is_stamped:
        del work.metadata["lmcourse"]
    folder = course.folder("submitted", "hw01", student)
    return write(folder / "hw01.ipynb", nbformat.writes(work))


def scores(course, again=True):
    """Each final score, or else the status."""
    if again:
        grade(course, "hw01")
    return {x.student: x.status if x.score is None else x.score for x in standings(course, "hw01")}


def marked_on(course):
    return {x.student: x.marked_on for x in standings(course, "hw01")}


def feedback(course, student):
    command(course, "feedback", "hw01")
    return (course.folder("feedback", "hw01", student) / "hw01.html").read_text(encoding="utf-8")


def test_a_key_reads_the_instructors_copy_whatever_the_students_code_does(course):
    blank = handed_out(course)
    hand_in(course, "right", blank)
    hand_in(course, "overwrites", blank, "open('bikes.csv', 'w').write('hires\\n1\\n')\nmean = 1")
    write(hand_in(course, "own-file", blank, "mean = 25").with_name("bikes.csv"), FIXED)
    assert scores(course) == {"right": 4, "overwrites": 2, "own-file": 2}
    assert set(marked_on(course).values()) == {""}


def test_the_stamp_changes_only_with_what_the_student_gets(course):
    first = stamp(handed_out(course))["edition"]
    edit(course, "pick", "'No.'", "'No, not a.'")
    assert stamp(release(course))["edition"] == first
    fix_row(course)
    assert stamp(release(course))["edition"] != first


@pytest.mark.slow
def test_a_row_that_is_fixed_after_release_costs_nobody_who_was_right(course):
    first = handed_out(course)
    fix_row(course)
    assert "This is edition 2." in command(course, "release", "hw01")
    second = handed_out(course)
    hand_in(course, "first", first, "mean = 250", why="To get about.")
    hand_in(course, "second", second, "mean = 25")
    hand_in(course, "carried", first)
    hand_in(course, "only-the-csv", first, "mean = 25")
    hand_in(course, "no-stamp", first, "mean = 250", is_stamped=False)
    hand_in(course, "wrong", first, "mean = 7")
    hand_in(course, "brought-across", second, "mean = 250")
    printed = command(course, "grade", "hw01")
    save_mark(course, "hw01", "first", "why", 3)
    right = dict.fromkeys(["second", "carried", "only-the-csv", "no-stamp"], 4)
    assert scores(course) == right | {"first": 7, "wrong": 2, "brought-across": "unmarked"}

    status = command(course, "status", "hw01")
    for told in [printed, status]:
        assert "Marked on edition 1: carried, first, wrong." in told
        assert "Marked on edition 2, although the notebook is of edition 1: only-the-csv." in told
        assert "edition 1, as the best fit for a notebook with no stamp: no-stamp." in told
    assert "for either answer, tag it `accept-edition-1`" in status
    assert "Your work was marked on edition 1." in feedback(course, "first")
    kept = course.folder("autograded", "hw01", "first") / "bikes.csv"
    assert kept.read_text(encoding="utf-8") == FIRST

    edit(course, "mean", tags=["reject-edition-1"])  # as if nobody had been given it
    assert scores(course, again=False)["brought-across"] == "changed"
    assert scores(course) == right | {"first": 7, "wrong": 2, "brought-across": 2}
    edit(course, "mean", tags=["accept-edition-1"])
    assert scores(course)["brought-across"] == 4
    assert marked_on(course)["brought-across"] == "edition 2, and on edition 1 for mean"


def test_a_correction_after_marking_keeps_the_marks(course):
    hand_in(course, "ann", handed_out(course), "mean = 250", why="To get about.")
    grade(course, "hw01")
    save_mark(course, "hw01", "ann", "why", 2.5)
    fix_row(course)
    edit(course, "q3", "why people hire", "why tourists hire")
    release(course)
    assert scores(course, again=False) == {"ann": "changed"}
    assert scores(course) == {"ann": 6.5}
    assert not any(x.repairs or x.attention for x in grade(course, "hw01").outcomes)
    page = feedback(course, "ann")
    assert "why people hire" in page
    assert "tourists" not in page
    marking = Marking(course, "hw01")
    shown = Cards(marking, "class").answer(marking.answers()[0][0])["work"]
    assert "why people hire" in shown
    assert "run on edition 1" in shown


@pytest.mark.parametrize("changed", ["file", "cell"])
def test_a_fix_in_the_source_that_was_never_released(course, changed):
    for student, mean in {"old": 250, "new": 25 if changed == "file" else 20, "wrong": 7}.items():
        hand_in(course, student, handed_out(course), f"mean = {mean}")
    if changed == "file":
        fix_row(course)
    else:
        edit(course, "setup", '.csv")', '.csv")[:3]')
        edit(course, "mean", '.csv")', '.csv")[:3]', tags=["accept-edition-1"])
    assert "and not released" in " ".join(grade(course, "hw01").notes)
    assert scores(course) == {"old": 4, "new": 4, "wrong": 2}


def test_a_corrected_key_applies_to_everybody_and_stays_corrected(course):
    for letter in "abc":
        hand_in(course, letter, handed_out(course), pick=letter)
    assert scores(course) == {"a": 2, "b": 4, "c": 2}
    edit(course, "pick", "q.choice('b', {'a'", "q.choice('a', {'b'", points=3)
    assert scores(course) == {"a": 5, "b": 2, "c": 2}
    fix_row(course)
    release(course)
    vouch_for_the_letters(course)
    assert scores(course) == {"a": 5, "b": 2, "c": 2}


def test_a_second_letter_is_accepted(course):
    for letter in "abc":
        hand_in(course, letter, handed_out(course), pick=letter)
    edit(course, "pick", "q.choice('b'", "q.choice(['b', 'C']")
    release(course)
    assert scores(course) == {"a": 2, "b": 4, "c": 4}
    edit(course, "pick", "['b', 'C']", "'bc'")
    with pytest.raises(CourseError, match=r'To accept two, write \["b", "c"\]'):
        release(course)


@pytest.mark.slow
@pytest.mark.parametrize("is_released", [True, False])
def test_a_key_that_changed_with_the_wording_is_left_to_the_instructor(course, is_released):
    for letter in "abc":
        hand_in(course, letter, handed_out(course), pick=letter)
    grade(course, "hw01")
    edit(course, "q2", "the right letter", "the wrong letter")
    edit(course, "pick", "q.choice('b', {'a'", "q.choice('a', {'b'")
    if is_released:
        hand_in(course, "later", release(course), pick="a")
    later = {"later": 4} if is_released else {}
    assert scores(course) == {"a": "unmarked", "b": "unmarked", "c": "unmarked"} | later
    assert "pick earns more by today's key than by that of edition 1" in command(course, "status")
    assert "pick earns more by the key of edition 1" in command(course, "status")
    save_mark(course, "hw01", "b", "pick", 2)
    grade(course, "hw01", force=True)
    assert scores(course)["b"] == 4
    edit(course, "pick", tags=["reject-edition-1"])
    assert scores(course) == {"a": 4, "b": "unmarked", "c": "unmarked"} | later  # for the words
    edit(course, "q2", tags=offered(reworded(course)["pick"])[:1])
    assert scores(course) == {"a": 4, "b": 2, "c": 2} | later
    edit(course, "pick", tags=["accept-edition-1"])
    assert scores(course) == {"a": 4, "b": 4, "c": 2} | later
    assert marked_on(course)["b"] == "edition 1, and on the key of edition 1 for pick"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("keep-edition-1", {"first-a": 2, "first-b": 4, "second-a": 4, "second-b": 2}),
        ("accept-edition-1", {"first-b": 4, "second-a": 4}),
        ("reject-edition-1", {"first-a": 4, "second-a": 4, "second-b": 2}),
        ("", {"second-a": 4}),
    ],
)
def test_each_ruling_on_a_question_that_was_turned_round(course, tag, expected):
    first = handed_out(course)
    edit(course, "q2", "the right letter", "the wrong letter")
    edit(course, "pick", "q.choice('b', {'a'", "q.choice('a', {'b'", tags=[tag] * bool(tag))
    for edition, blank in {"first": first, "second": release(course)}.items():
        for letter in "ab":
            hand_in(course, f"{edition}-{letter}", blank, pick=letter)
    assert {x: score for x, score in scores(course).items() if score != "unmarked"} == expected
    if not tag:
        marking = Marking(course, "hw01")
        for held in marking.answers()[1]:
            assert "the higher of two editions" in Cards(marking, "class").answer(held)["work"]
    for student in scores(course, again=False).keys() - expected.keys():
        save_mark(course, "hw01", student, "pick", 0)
    assert "earns more" not in command(course, "grade", "hw01")


@pytest.mark.parametrize("is_released", [True, False])
def test_marks_lost_under_other_words_are_held_though_the_key_is_the_same(course, is_released):
    first = handed_out(course)
    hand_in(course, "misled", first, "mean = 25")
    hand_in(course, "right", first)
    hand_in(course, "wrong-further-on", first, pick="a")
    edit(course, "q1", "mean of the hires", "mean of all four hires")
    if is_released:
        hand_in(course, "later", release(course), "mean = 25")
    others = {"right": 4} | ({"later": 2} if is_released else {})
    assert scores(course) == {"misled": "unmarked", "wrong-further-on": "unmarked"} | others
    status = command(course, "status", "hw01")
    assert "had “mean of the hires.” for “mean of all four hires.”" in status
    same, only_here = offered(status)
    edit(course, "q1", tags=[same[:-1] + "0f"[same[-1] == "0"]])
    assert f"Did you mean `{same}`?" in grade(course, "hw01").notes[-1]
    edit(course, "q1", tags=[only_here])
    assert scores(course) == {"misled": "unmarked", "wrong-further-on": 2} | others
    assert only_here not in command(course, "status", "hw01")
    marking = Marking(course, "hw01")
    (held,) = marking.answers()[1]
    assert "mean of the hires" in Cards(marking, "class").answer(held)["work"]
    edit(course, "q1", tags=[same])
    assert scores(course) == {"misled": 2, "wrong-further-on": 2} | others


def offered(text):
    """The tags that a message names."""
    return list(dict.fromkeys(re.findall(r"(?:same-meaning|only-here|same-answers)-\w+", text)))


def vouch_for_the_letters(course):
    grade(course, "hw01")
    edit(course, "intro", tags=offered(command(course, "status", "hw01")))


def reworded(course):
    """The doubts about each test's words, for those who had edition 1."""
    paper, _ = prepare(course, "hw01", lambda: None)
    found = paper.variants[0].doubts if paper.variants else {}
    texts = {place.partition("/")[2]: " ".join(doubts) for place, doubts in found.items()}
    return {name: text for name, text in texts.items() if "same-meaning" in text}


@pytest.mark.parametrize("corrected", ["bikes.csv", "the cell setup"])
def test_a_letter_that_may_have_been_right_on_the_old_data_is_held(course, corrected):
    def correct(last):
        if corrected == "bikes.csv":
            write(course.root / "source/hw01/bikes.csv", FIRST.replace("940", last))
        else:
            edit(course, "setup", '.csv")', f'.csv").replace(940, {last})')

    hand_in(course, "other-letter", handed_out(course), pick="a")
    hand_in(course, "wrong-number", handed_out(course), "mean = 7")
    correct("40")
    hand_in(course, "later", release(course), "mean = 7", pick="a")
    others = {"wrong-number": 2, "later": 0}
    assert scores(course) == {"other-letter": "unmarked"} | others
    status = command(course, "status", "hw01")
    assert f"another version of {corrected}." in status
    edit(course, "intro", tags=offered(status))
    assert scores(course) == {"other-letter": 2} | others
    correct("50")
    assert scores(course)["other-letter"] == "unmarked"


def without_the_intro(cells):
    del cells[0]


def with_a_remark(cells):
    cells.insert(6, nbformat.v4.new_markdown_cell("From here on, leave out the last day."))


def with_questions_swapped(cells):
    cells[3:9] = cells[6:9] + cells[3:6]


@pytest.mark.parametrize(
    ("name", "change", "held", "in_its_section"),
    [
        ("intro", {"old": "Bikes", "new": "Bicycles"}, ["mean", "pick"], []),
        ("intro", {"change": without_the_intro}, ["mean", "pick"], []),
        ("setup", {"old": '.csv")', "new": '.csv")  # in dozens'}, ["mean", "pick"], []),
        ("q1", {"old": "the hires", "new": "all hires"}, ["mean", "pick"], ["mean"]),
        ("q1", {"change": with_a_remark}, ["mean", "pick"], ["mean"]),
        ("pick_answer", {"old": "### BEGIN", "new": "# Not a.\n### BEGIN"}, ["pick"], ["pick"]),
        ("q1", {"change": with_questions_swapped}, ["mean", "pick"], ["pick"]),
        ("q2", {"old": "Set `pick`", "new": "Set\n`pick`"}, [], []),
        ("q3", {"old": "people", "new": "tourists"}, [], []),
        ("setup", {"old": '.csv")', "new": '.csv").dropna()'}, [], []),
        ("mean", {"points": 5}, [], []),
        ("mean", {"tags": ["dropped"]}, [], []),
    ],
)
def test_which_changes_count_as_other_words(course, name, change, held, in_its_section):
    edit(course, name, **change)
    release(course)
    assert sorted(reworded(course)) == held
    tags = offered(" ".join(reworded(course).values()))
    for kind, left in [("only-here", in_its_section), ("same-meaning", [])]:
        edit(course, "q1", tags=[x for x in tags if x.startswith(kind)])
        assert sorted(reworded(course)) == left


def test_a_tag_does_not_vouch_for_a_later_change_to_its_cell(course):
    edit(course, "q2", "right letter", "correct letter")
    edit(course, "q2", tags=offered(reworded(course)["pick"])[:1])
    edit(course, "pick", tags=["accept-edition-1"])
    assert not reworded(course)
    edit(course, "q2", "correct letter", "wrong letter")
    assert list(reworded(course)) == ["pick"]


@pytest.mark.parametrize(
    ("file", "held"), [("plot.png", ["pick"]), ("README.md", ["mean", "pick"]), ("more.csv", [])]
)
def test_a_picture_or_a_document_beside_the_notebook_counts_as_words(tmp_path, file, held):
    course = new_course(tmp_path)
    edit(course, "q2", "letter.", "letter. ![Residuals](plot.png)")
    for content in ["before", "after"]:
        write(course.root / "source/hw01" / file, content)
        release(course)
    assert list(reworded(course)) == held


def test_keeping_an_edition_settles_nothing_once_its_key_is_forgotten(course):
    hand_in(course, "right-then", handed_out(course), pick="b")
    edit(course, "pick", "q.choice('b', {'a'", "q.choice('a', {'b'")
    grade(course, "hw01")  # only the key has changed, so it is taken to have been wrong
    edit(course, "q2", "the right letter", "the wrong letter")
    edit(course, "pick", tags=["keep-edition-1"])
    assert scores(course) == {"right-then": "unmarked"}


def test_a_key_that_changed_with_an_earlier_notebook_is_remembered(tmp_path):
    course = new_course(tmp_path)
    for unit in ["dozens", "hundreds"]:
        first = notebook(text(f"# The data\n\nHires are in {unit}.", "data"))
        write(course.root / "source/hw01/about.ipynb", nbformat.writes(first))
        if unit == "hundreds":
            edit(course, "pick", "q.choice('b', {'a'", "q.choice('a', {'b'")
        release(course)
    paper, _ = prepare(course, "hw01", lambda: None)
    assert paper.variants[0].asked_otherwise == {"hw01/pick"}


def test_a_key_that_changed_with_a_remark_below_its_test_is_remembered(course):
    edit(course, "mean", FROM_FILE, "20", change=with_a_remark)
    release(course)
    paper, _ = prepare(course, "hw01", lambda: None)
    assert paper.variants[0].asked_otherwise == {"hw01/mean"}


def test_a_later_notebook_may_rest_on_the_words_of_an_earlier_one(tmp_path):
    course = new_course(tmp_path)
    for unit in ["dozens", "hundreds"]:
        first = notebook(text(f"# The data\n\nHires are in {unit}.", "data"))
        write(course.root / "source/hw01/about.ipynb", nbformat.writes(first))
        release(course)
    assert list(reworded(course)) == ["mean", "pick"]


@pytest.mark.slow
def test_a_release_with_no_stamp_and_a_typed_key_is_remembered(tmp_path, warm):
    """So lmcourse 0.1 left a course, whose keys could read no file."""
    course = new_course(tmp_path)
    edit(course, "mean", FROM_FILE, "250")
    course.convert(GenerateAssignment, assignment_id="hw01")
    first = handed_out(course)
    fix_row(course)
    edit(course, "mean", "250", "25")
    release(course)
    for student, mean in {"carried": CARRIED, "typed": "mean = 250", "wrong": "mean = 7"}.items():
        hand_in(course, student, first, mean)
    assert scores(course) == {"carried": 4, "typed": "unmarked", "wrong": 2}
    edit(course, "mean", tags=["accept-edition-1"])
    assert scores(course) == {"carried": 4, "typed": 4, "wrong": 2}


@pytest.mark.slow
def test_a_file_that_todays_key_cannot_read(course):
    first = handed_out(course)
    write(course.root / "source/hw01/bikes.csv", FIXED.replace("hires", "rides"))
    edit(course, "mean", '"hires"', '"rides"')
    release(course)
    hand_in(course, "ann", first)
    hand_in(course, "bo", first, "mean = 7")
    assert scores(course) == {"ann": "unmarked", "bo": 2}
    edit(course, "mean", tags=["accept-edition-1"])
    assert scores(course) == {"ann": 4, "bo": 2}


@pytest.mark.slow
def test_with_no_stamp_the_text_tells_the_edition(course):
    first = handed_out(course)
    edit(course, "setup", '.csv")', '.csv").dropna()')
    fix_row(course)
    second = release(course)
    hand_in(course, "ann", first, "mean = 250", is_stamped=False)
    hand_in(course, "bo", second, "mean = 25", is_stamped=False)
    assert not any(x.repairs or x.attention for x in grade(course, "hw01").outcomes)
    assert marked_on(course) == {"ann": "edition 1", "bo": "edition 2"}
    assert scores(course) == {"ann": 4, "bo": 4}


@pytest.mark.slow
def test_corrections_that_stock_nbgrader_releases(course):
    first = handed_out(course)
    edit(course, "pick", "q.choice('b', {'a'", "q.choice('a', {'b'")
    course.convert(GenerateAssignment, assignment_id="hw01")
    hand_in(course, "ann", first, "mean = 250", pick="a")
    hand_in(course, "bo", first, "mean = 7", pick="b")
    assert scores(course) == {"ann": 4, "bo": 0}

    fix_row(course)
    course.convert(GenerateAssignment, assignment_id="hw01")
    hand_in(course, "cy", handed_out(course), "mean = 25", pick="a")
    vouch_for_the_letters(course)
    assert scores(course) == {"ann": 4, "bo": 0, "cy": 4}
    assert marked_on(course)["ann"] == "edition 1"


@pytest.mark.slow
def test_an_edition_that_only_stock_nbgrader_ever_touched_is_remembered(course):
    for hires in [FIXED, FIXED.replace("40", "80"), FIXED.replace("40", "20")]:
        write(course.root / "source/hw01/bikes.csv", hires)
        course.convert(GenerateAssignment, assignment_id="hw01")
    for student, mean in {"ann": 25, "bo": 35, "cy": 20, "wrong": 7}.items():
        hand_in(course, student, handed_out(course), f"mean = {mean}")
    assert scores(course) == {"ann": 4, "bo": 4, "cy": 4, "wrong": 2}


def test_a_damaged_edition_is_named_as_damage_to_the_gradebook(course):
    hand_in(course, "ann", handed_out(course))
    with open_gradebook(course, writing=True) as gradebook:
        gradebook._run("UPDATE lmcourse_edition SET facts = substr(facts, 1, 50)")
    assert "gradebook.db is damaged" in command(course, "grade", "hw01", status=1)


@pytest.mark.slow
def test_a_backup_from_before_the_correction_still_knows_the_first_edition(course):
    hand_in(course, "ann", handed_out(course), "mean = 250")
    fix_row(course)
    hand_in(course, "bo", release(course), "mean = 25")
    backup = max(course.root.glob("backups/*.db"))
    assert scores(course) == {"ann": 4, "bo": 4}
    shutil.copy(backup, course.root / "gradebook.db")
    assert scores(course) == {"ann": 4, "bo": 4}
    assert marked_on(course) == {"ann": "edition 1", "bo": "edition 2"}


def test_an_edition_that_the_course_has_no_record_of_holds_lost_marks(course):
    other = copy.deepcopy(handed_out(course))
    stamp(other)["edition"] = "another"
    hand_in(course, "right", other)
    hand_in(course, "unsure", other, "mean = 25")
    assert scores(course) == {"right": 4, "unsure": "unmarked"}


@pytest.mark.slow
def test_a_question_that_was_added_or_removed_before_any_work_came(course):
    def swap(cells):
        key = keyed("most", "q.is_number()", "q.value(940, {})")
        cells[7:9] = [solution("most", "most = 940"), check("most", key)]

    first = handed_out(course)
    edit(course, "q2", "`pick` to the right letter", "`most` to the most hires", change=swap)
    second = release(course)
    hand_in(course, "ann", first, why="To get about.")
    work = fill_in(second, {"mean_answer": CARRIED})
    write(course.folder("submitted", "hw01", "bo") / "hw01.ipynb", nbformat.writes(work))
    grade(course, "hw01")
    save_mark(course, "hw01", "ann", "why", 3)
    assert scores(course) == {"ann": "unmarked", "bo": 2}
    assert "most was not in edition 1" in command(course, "status")
    assert "q.value" not in feedback(course, "ann")
    edit(course, "most", tags=["dropped"])
    assert scores(course, again=False) == {"ann": 5, "bo": 2}
    edit(course, "most", "940", "30")  # a key that the first edition never had
    assert scores(course) == {"ann": 5, "bo": 2}


@pytest.mark.slow
def test_a_dropped_question_leaves_every_total_and_can_be_taken_back(course):
    enrolled(course, "login\nann\nbo\n")
    hand_in(course, "ann", handed_out(course), why="To get about.")
    hand_in(course, "bo", handed_out(course), pick="a", why="Who knows?")
    grade(course, "hw01")
    save_mark(course, "hw01", "ann", "why", 1)
    before = scores(course)
    assert before == {"ann": 5, "bo": "unmarked"}

    edit(course, "why", tags=["dropped"])
    assert scores(course, again=False) == {"ann": 4, "bo": 2}
    assert term_of(course).points == {"hw01": 4}
    assert [float(x.total.percent) for x in term_of(course).grades] == [100, 50]
    assert not any(Marking(course, "hw01").answers())
    command(course, "export", "hw01", "--out", "out.csv")
    with (course.root / "out.csv").open(encoding="utf-8-sig") as file:
        _, bo = csv.DictReader(file)
    assert (bo["score"], bo["out_of"], bo["pick"], bo["why"]) == ("2", "4", "0", "")
    assert "2 final; out of 4, without why" in command(course, "status", "hw01")
    page = feedback(course, "ann")
    for told in ["4 out of 4", "worth 4 points", "Why (0 points)", "dropped for the whole class"]:
        assert told in page
    assert "ann: 4 / 4" in command(course, "grade", "hw01", "--force")
    command(course, "report", "hw01")
    assert write_autograder(course, "hw01", course.root / "a.zip").manual == {}
    assert "(0 points)" in release(course).cells[-2].source

    edit(course, "why", tags=[])
    assert scores(course) == before
    edit(course, "q3", tags=["dropped"])
    assert "Move the tag" in command(course, "status")
    assert "Move the tag" in command(course, "grade", "hw01", status=1)
    edit(course, "q3", tags=[])
    edit(course, "why", tags=["Drop"])
    assert "`Drop`, which does nothing" in command(course, "grade", "hw01", status=1)


def test_the_gradescope_bundle_marks_each_student_on_their_edition(course, runner, tmp_path):
    first = handed_out(course)
    fix_row(course)
    release(course)
    write_autograder(course, "hw01", tmp_path / "a.zip")
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "source")
    paper, _ = gradescope_run._load(tmp_path)
    folder = hand_in(course, "ann", first, "mean = 250").parent
    mean, _ = gradescope_results.withheld(paper, grade_submission(folder, paper, runner), False)
    assert (mean["score"], mean["output"]) == (2, "Right.\nYour work was marked on edition 1.")
    seen = grade_submission(folder, gradescope_run._as_released(paper), runner)
    assert "q.value" not in seen.notebooks["hw01.ipynb"]


@pytest.mark.slow
def test_own_data_from_release_to_practice_and_stock_nbgrader(tmp_path):
    course = new_course(tmp_path / "course")
    write(
        course.root / "source/hw01/bikes.csv", "hires\n" + "".join(f"{x**3}\n" for x in range(99))
    )
    edit(
        course,
        "setup",
        'pd.read_csv("bikes.csv")',
        'this_student.sample(pd.read_csv("bikes.csv"), 9)',
    )
    edit(
        course, "mean", 'pd.read_csv("bikes.csv")', 'q.student.sample(pd.read_csv("bikes.csv"), 9)'
    )
    releasing.release(course, "hw01")
    for student, mean, status in [("ann", CARRIED, "right"), ("bo", CARRIED + " / 2", "wrong")]:
        path = hand_in(course, student, handed_out(course), mean)
        shutil.copy(course.folder("release", "hw01") / "bikes.csv", path.parent)
        assert check_work(path, practice=True).answers[0].status == status
    assert scores(course) == {"ann": 4, "bo": 2}

    write(course.root / "nbgrader_config.py", "c = get_config()\n")
    Course(course.root).convert(Autograde, assignment_id="hw01")
    with course.stock_gradebook() as gradebook:
        assert [gradebook.find_submission("hw01", x).score for x in ["ann", "bo"]] == [4, 2]

    (course.root / "source/hw01/bikes.csv").unlink()
    with pytest.raises(CourseError, match="key stopped with FileNotFoundError"):
        releasing.release(course, "hw01")


@pytest.mark.slow
def test_a_release_states_the_new_points_and_names_what_it_cannot_rewrite(course):
    hand_in(course, "ann", handed_out(course))
    edit(course, "mean", points=5)
    edit(course, "q1", "the hires.", "the hires. (2 points)")
    edit(course, "why", "To ride.", "**Rubric.**\n\n- (3 points) Says to ride.", points=4)
    printed = command(course, "release", "hw01")
    assert "Cell 4 says (2 points), but mean is worth 5." in printed
    assert "It is worth 4, but its rubric adds up to 3." in printed
    stated = " ".join(x.source for x in handed_out(course).cells)
    for told in ["worth 11 points", "The mean (5 points)", "Why (4 points)"]:
        assert told in stated
    assert scores(course) == {"ann": 7}
    page = feedback(course, "ann")
    assert "7 out of 11" in page
    assert "worth 11 points" in page
    path = hand_in(course, "bo", handed_out(course))
    shutil.copy(course.folder("release", "hw01") / "bikes.csv", path.parent)
    assert check_work(path).damage == []
