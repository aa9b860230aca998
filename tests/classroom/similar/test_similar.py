"""`lmcourse similar`, on a made-up class whose answers a language model wrote."""

import random

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.converters import GenerateAssignment

from lmcourse.classroom.demo import fill_in
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.results.standings import standings
from lmcourse.classroom.similar.likeness import Answers, alike_pairs
from lmcourse.classroom.similar.listing import SOLUTION, look_over
from lmcourse.classroom.similar.numbers import borrowed
from lmcourse.classroom.similar.phrases import Reader
from lmcourse.exercises.students import Student
from lmcourse.grading.notebook.login_cell import set_login
from tests.classroom.making import command, enrolled, write
from tests.grading.running import answer, cell, check, notebook

TEST = """from lmcourse.exercises import question
@question("level")
def check(q):
    q.value(right=100 + 10 * float(q.student.normal(1)[0]), mistakes={})"""
MODEL = (
    "A new observation has an error of its own, which no amount of data can remove. The interval "
    "for the mean allows only for doubt about where the true line lies, and so it shrinks to "
    "a point. The other tends to two standard deviations on either side."
)
ESSAY = (
    "Two things are unknown when we predict one case: the height of the line, and how far that "
    "case will fall from it. Collecting more rows fixes the first problem and does nothing for the "
    "second, so one interval collapses while the other levels off. <script>alert(1)</script>"
)
REWORDED = (
    "Gathering more rows fixes the first problem but does nothing for the second, so one interval "
    "shrinks while the other levels off. Two things are not known when we predict one case: the "
    "height of the line, and how far that case will land from it."
)
OTHER = (
    "I think of it like heights. If I measure thousands of people I will know the average really "
    "well, but I still could not tell you how tall the next person through the door is going to be."
)
CODE = """def f(x):
    count = 0
    width = np.ptp(x) / len(x)  # of a bin
    for value in sorted(x):
        gap = abs(value - np.median(x)) ** 0.5
        if gap > 2 * width and value != max(x):
            count += int(gap // width)
    return [count, round(count / x.size, 3), np.log1p(width)]"""
DISGUISED = """def f(x):
    h = np.ptp(x)/len(x)
    k = 0
    # My own work.
    for v in sorted(x):
        d = abs(v - np.median(x))**0.5
        if (d > 2*h) and (v != max(x)):
            k += int(d//h)
    return [k,
            round(k/x.size, 3), np.log1p(h)]"""
READER = Reader(
    new_notebook(
        cells=[new_code_cell("import numpy as np\ndef f(x): pass"), new_markdown_cell(OTHER)]
    )
)


def level(login):
    return 100 + 10 * float(Student(login, 7).normal(1)[0])


def pairs(*questions, is_code=False):
    return alike_pairs(
        [Answers(is_code, [READER.phrases(x, is_code) for x in own]) for own in questions]
    )


def essay(seed):
    return " ".join(f"w{x}" for x in random.Random(seed).choices(range(500), k=60))


def test_renaming_reordering_layout_and_comments_change_no_phrase():
    assert READER.phrases(CODE, True) == READER.phrases(DISGUISED, True)
    assert pairs(["", CODE, "def f(x): return 1", DISGUISED], is_code=True) == {(1, 3): [0]}
    assert READER.phrases(f"%time\n{CODE} (", True) & READER.phrases(
        CODE, True
    )  # it need not parse


def test_a_reworded_essay_is_listed_and_an_independent_one_is_not():
    assert pairs([MODEL, ESSAY, essay(1), REWORDED]) == {(1, 3): [0]}


def test_short_answers_usual_code_and_the_questions_own_words_are_not_listed():
    assert not pairs(["", "It is wider, because of the new error."] * 2)
    assert not pairs(["", OTHER, OTHER])
    assert not pairs(["", *[CODE] * 30], is_code=True)
    assert not pairs(["", "", ""])
    assert not alike_pairs([])


def test_several_short_answers_in_common_make_a_pair_and_one_does_not():
    def line(seed):
        numbers = random.Random(seed).sample(range(999), 8)
        return f"y = {' + '.join(map(str, numbers))}"

    def question(number, is_copied):
        return [line(f"{number} {1 if is_copied and at == 2 else at}") for at in range(40)]

    assert not pairs(*(question(x, x == 0) for x in range(6)), is_code=True)
    assert pairs(*(question(x, x < 4) for x in range(6)), is_code=True) == {(1, 2): [0, 1, 2, 3]}


def test_copies_of_the_solution_are_listed_with_it_however_many_and_not_with_each_other():
    assert set(pairs([MODEL] * 21)) == {(0, x) for x in range(1, 21)}
    assert set(pairs([CODE, *[DISGUISED] * 20], is_code=True)) == {(0, x) for x in range(1, 21)}


def test_everyone_in_a_large_ring_is_named_in_few_pairs():
    found = pairs([MODEL, *[ESSAY] * 50, essay(1)])
    assert {x for pair in found for x in pair} == set(range(1, 51))
    assert len(found) <= 150


@pytest.mark.parametrize(
    ("typed", "is_found"),
    [
        (f"{level('b')!r}", True),
        (f"{level('b'):.4f}", True),
        (f"{level('b'):.1f}", False),
        (f"{level('a'):.5f}", False),
    ],
)
def test_a_number_points_to_a_student_only_with_too_many_digits_for_chance(typed, is_found):
    logins = {x: Student(x, 7) for x in "abcdef"}
    found = borrowed({"q": {"a": f"level = {typed}"}}, {"q": TEST}, logins)
    assert found == ({("a", "b"): ["q"]} if is_found else {})


def test_a_class_is_listed_side_by_side_and_no_mark_changes(course):
    source = notebook(
        cell('from lmcourse.exercises import Student\nthis_student = Student(login="", course=7)'),
        answer("level", "level = 100 + 10 * this_student.normal(1)[0]"),
        check("level", TEST),
        cell(MODEL, "why", "markdown", grade=True, solution=True, points=3),
    )
    write(course.root / "source/hw02/hw02.ipynb", nbformat.writes(source))
    course.convert(GenerateAssignment, assignment_id="hw02")
    classroom = {  # the login that was typed, whose number, and the essay
        "author": ("author", "author", ESSAY),
        "reworder": ("reworder", "reworder", REWORDED),
        "looked-up": ("looked-up", "looked-up", MODEL),
        "typist": ("typist", "author", essay(1)),
        "borrower": ("honest", "honest", essay(2)),
        "honest": ("honest", "honest", OTHER),
        "team-a": ("team-b", "team-b", essay(3)),
    }
    enrolled(course, "\n".join([*classroom, "team-b", "sent-a-pdf"]))
    write(
        course.root / "course.toml", 'format = 1\nassignments.hw02.groups = [["team-a", "team-b"]]'
    )
    blank = course.notebooks("release", "hw02")["hw02.ipynb"]
    for student, (login, whose, text) in classroom.items():
        work = fill_in(blank, {"level_answer": f"level = {level(whose)!r}", "why": "See below."})
        work.cells.append(new_markdown_cell(text))
        set_login(work, login)
        write(course.folder("submitted", "hw02", student) / "hw02.ipynb", nbformat.writes(work))
    write(course.folder("submitted", "hw02", "sent-a-pdf") / "hw02.pdf", "%PDF")
    assert "Run `lmcourse grade hw02` first" in command(course, "similar", "hw02", status=1)
    grade(course, "hw02", sandbox=False, jobs=1)

    before = standings(course, "hw02")
    found = {(x.first, x.second): x.summary for x in look_over(course, "hw02").pairs}
    assert found == {
        ("borrower", "honest"): "borrower used the login 'honest', and so honest's data.",
        (
            "typist",
            "author",
        ): "typist typed numbers that are right for author's data, and not for their own.",
        ("author", "reworder"): "Alike in 1 of 2 answers.",
        ("looked-up", SOLUTION): "Alike in 1 of 2 answers.",
    }
    printed = command(course, "similar", "hw02")
    assert "Compared 7 submissions: 4 pairs to look at." in printed
    assert "cannot be read: sent-a-pdf." in printed
    page = (course.root / "hw02-similar.html").read_text(encoding="utf-8")
    assert "the height of the line, and how far that case will</mark> land" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert standings(course, "hw02") == before


def hand_in(course, student, answers):
    work = fill_in(course.notebooks("release", "hw02")["hw02.ipynb"], answers)
    set_login(work, student)
    write(course.folder("submitted", "hw02", student) / "hw02.ipynb", nbformat.writes(work))


def set_homework(course, *cells):
    write(course.root / "source/hw02/hw02.ipynb", nbformat.writes(notebook(*cells)))
    course.convert(GenerateAssignment, assignment_id="hw02")


def test_a_borrowed_number_is_found_when_the_key_reads_a_side_file(course, warm):
    write(course.root / "source/hw02/mean.txt", "100")
    set_homework(
        course,
        cell('from lmcourse.exercises import Student\nthis_student = Student(login="", course=7)'),
        answer("level", "level = 100 + 10 * this_student.normal(1)[0]"),
        check("level", TEST.replace("100", 'float(np.loadtxt("mean.txt"))')),
    )
    for student in ["author", "typist"]:
        hand_in(course, student, {"level_answer": f"level = {level('author')!r}"})
    grade(course, "hw02")
    assert [(x.first, x.second) for x in look_over(course, "hw02").pairs] == [("typist", "author")]


def test_the_wording_of_an_earlier_edition_is_not_taken_for_an_answer(course, warm):
    def edition(second_question):
        set_homework(
            course,
            cell(MODEL, "why", "markdown", grade=True, solution=True, points=3),
            cell(second_question, kind="markdown"),
            cell("Yes.", "so", "markdown", grade=True, solution=True, points=1),
        )

    edition(ESSAY)
    for student, text in [("ann", "It is wider."), ("ben", "No idea.")]:
        hand_in(course, student, {"why": text})
    grade(course, "hw02")
    edition(OTHER)
    grade(course, "hw02")
    assert {x.edition for x in standings(course, "hw02") if x.marks} == {1}
    assert not look_over(course, "hw02").pairs
