"""The questions of every assignment that ships, run in this process for many logins."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

from lmcourse import materials
from lmcourse.classroom.grade import rubrics
from lmcourse.exercises.checks import Example, Ranges
from lmcourse.exercises.keys import ChoiceKey, FunctionKey, ValueKey
from lmcourse.exercises.practice_data import pack, unpack
from lmcourse.exercises.questions import questions_in
from lmcourse.exercises.soundness import faults, near_mistakes
from lmcourse.exercises.students import VARIABLE, Student
from lmcourse.exercises.work import Namespace
from lmcourse.grading.notebook.cells import grade_id, is_answer, is_test, is_written, role

LOGINS = ["", "Zoë Ng", "20260123", *(f"made-up{number}" for number in range(17))]
SECOND_SOLUTIONS = Path(__file__).with_name("second_solutions")

pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")


@pytest.fixture(
    params=sorted((materials.ASSIGNMENTS / "source").glob("*/*.ipynb")), ids=lambda path: path.stem
)
def path(request):
    plt.switch_backend("agg")
    yield request.param
    plt.close("all")


@pytest.fixture
def cells(path):
    return nbformat.read(path, 4).cells


def given(cells, login):
    """The variables that a student has before the first question."""
    variables = {"__name__": "__main__"}
    for cell in cells[: next(i for i, cell in enumerate(cells) if is_answer(cell))]:
        if cell.cell_type == "code" and "figure" not in cell.metadata.get("tags", []):
            exec(cell.source.replace('login="", course=0', f"{login!r}, 271828"), variables)
    assert variables["this_student"].login == login
    return variables


def answered(cells, login):
    """Each question with the reference answer to it alone, so none can lean on another."""
    start = given(cells, login)
    for cell in cells:
        if is_answer(cell):
            variables = dict(start)
            exec(cell.source, variables)
        elif is_test(cell):
            (question,) = questions_in(cell.source, Namespace(variables))
            yield question, Namespace(variables)


def test_the_reference_passes_and_each_mistake_is_named_for_every_login(cells):
    for login in LOGINS:
        blank = Namespace(given(cells, login))
        for question, work in answered(cells, login):
            assert repr(question.judge(work)) == "✓ Right.", (login, question.name)
            assert question.judge(blank).status == "unanswered", (login, question.name)
            assert [*faults(question), *near_mistakes(question)] == [], login


def own_questions(cells, logins):
    """Each question that is on a student's own data, as it is for each of these logins."""
    for cell in filter(is_test, cells):
        works = (Namespace({VARIABLE: Student(login, 314159)}) for login in logins)
        if "q.student" in cell.source:
            yield [questions_in(cell.source, work)[0] for work in works]


@pytest.mark.slow
def test_each_mistake_is_told_apart_even_when_rounded_for_a_large_class(cells):
    for questions in own_questions(cells, [f"student{number}" for number in range(500)]):
        assert [x for asked in questions for x in [*faults(asked), *near_mistakes(asked)]] == []
        assert len({frozenset(asked.keys[0].mistakes) for asked in questions}) == 1


def test_no_one_answer_fits_many_students(cells):
    for questions in own_questions(cells, [f"student{number}" for number in range(40)]):
        keys = [asked.keys[0] for asked in questions]
        if isinstance(keys[0], ValueKey):
            cases = [key.cases("")[0] for key in keys]
            fits = [sum(x.accepts(mine.right) for x in cases) for mine in cases]
            assert max(fits) <= 4, questions[0].name


def test_a_value_is_right_as_the_library_prints_it_and_has_a_range(cells):
    for login in LOGINS:
        for cell in filter(is_test, cells):
            (question,) = questions_in(cell.source, Namespace({VARIABLE: Student(login, 7)}))
            if isinstance(key := question.keys[0], ValueKey):
                assert any(isinstance(check, Ranges) for check in question.visible), question.name
                printed = np.vectorize(lambda x: float(f"{x:.4g}"))(np.array(key.right, float))
                assert question.judge(Namespace({question.name: printed})).status == "right"


def test_hidden_inputs_are_of_the_examples_kinds_and_no_key_allows_for_chance(cells):
    def kinds(arguments):
        arrays = [x for x in arguments if isinstance(x, np.ndarray)]
        return [np.ndim(x) for x in arguments], [x.dtype.kind for x in arrays]

    for cell in filter(is_test, cells):
        (question,) = questions_in(cell.source)
        (key,) = question.keys
        if isinstance(key, FunctionKey):
            shown = [kinds(x.given()) for x in question.visible if isinstance(x, Example)]
            assert all(kinds(x) in shown for x in key.inputs(question.name)), question.name
        if not isinstance(key, ChoiceKey):
            assert not key.cases(question.name)[0].tolerance.se, question.name


def test_every_value_and_function_has_practice_data_of_a_fair_size(cells):
    tests = {grade_id(cell): cell.source for cell in filter(is_test, cells)}
    packed = pack(tests, 271828, with_values=True)
    assert set(unpack(packed)) == {name for name in tests if "q.choice(" not in tests[name]}
    assert len(packed) < 250_000


def test_the_notebook_states_its_points_its_time_limit_and_what_its_figures_show(cells):
    total = sum(role(cell).get("points", 0) for cell in cells)
    assert re.search(rf"worth\s+{total:g}\s+points", cells[0].source)
    assert re.search(r"10\s+seconds", cells[0].source)
    assert "check_notebook(practice=True)" in cells[-1].source
    assert cells[-1].metadata.tags == ["skip-execution"]
    for cell in cells:
        if "figure" in cell.metadata.get("tags", []):
            assert "plots.show(" in cell.source


def test_every_question_has_a_visible_check_and_knows_two_mistakes(cells):
    for cell in filter(is_test, cells):
        (question,) = questions_in(cell.source)
        (key,) = question.keys
        assert question.visible
        assert len(key.mistakes) >= 2


def test_a_second_solution_in_another_style_passes(path, cells):
    for login in LOGINS[:3]:
        variables = given(cells, login)
        exec((SECOND_SOLUTIONS / f"{path.stem}.py").read_text(encoding="utf-8"), variables)
        for cell in filter(is_test, cells):
            (question,) = questions_in(cell.source, Namespace(variables))
            assert repr(question.judge(Namespace(variables))) == "✓ Right.", question.name


def test_a_friends_numbers_do_not_fit(cells):
    pairs = zip(answered(cells, "made-up1"), answered(cells, "made-up2"), strict=True)
    assert sum(mine.judge(friends).status == "wrong" for (mine, _), (_, friends) in pairs) >= 2


def test_the_share_of_automatic_points(path, cells):
    points = [(role(cell).get("points", 0), is_test(cell)) for cell in cells]
    share = sum(worth for worth, automatic in points if automatic) / sum(w for w, _ in points)
    assert 0 < share < 0.5 if path.stem == "project" else 0.7 <= share <= 0.8


def test_written_answers_keep_a_model_answer_and_rubric_in_the_solution_region(cells):
    written = [cell.source for cell in cells if is_written(cell) and cell.cell_type == "markdown"]
    assert written
    for text in written:
        assert text.startswith("### BEGIN SOLUTION\n**Model answer.**")
        assert f"**Rubric, {rubrics.SCALED}.**" in text
        assert text.endswith("### END SOLUTION")


def test_each_rubric_is_items_that_add_up_to_its_points(cells):
    for cell in filter(is_written, cells):
        items, _ = rubrics.split(cell)
        assert sum(max(item.points, 0) for item in items) == role(cell)["points"], grade_id(cell)
