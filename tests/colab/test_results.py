"""With Colab's versions, the lectures and the homework give the results that they give here."""

import json
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell

from lmcourse import materials
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.grading.notebook.cells import grade_id, is_test
from lmcourse.grading.notebook.login_cell import set_login
from lmcourse.study.lectures import practice_of
from tests.colab.runtime import PYTHON, complaints, said
from tests.notebooks.test_running import SOLUTION

LESSONS = [*materials.lectures().values(), *materials.NOTEBOOKS.glob("refresher-*.ipynb")]
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
CLOCK = re.compile(r"(Date|Time):\s+(\w{3}, \w\w \w{3} \w{4}|[\w:-]+( \w\w:\w\w)?)")


def numbers(cell):
    return [float(x) for x in NUMBER.findall(CLOCK.sub("", said(cell)))]


def test_the_wheel_is_small_and_upgrades_nothing(kit):
    assert kit.wheel.stat().st_size < 2_000_000
    assert kit.packages_before <= kit.packages_after
    added = {x.partition("==")[0] for x in kit.packages_after - kit.packages_before}
    assert added == {"lmcourse", "latex2mathml"}
    pinned = Path(__file__).with_name("versions.txt").read_text(encoding="utf-8")
    there = {x.lower().replace("_", "-") for x in kit.packages_after}
    assert set(re.findall(r"(?m)^\S+==\S+", pinned.replace("_", "-"))) <= there


@pytest.mark.parametrize("path", sorted(LESSONS), ids=lambda path: path.stem)
def test_a_lecture_shows_the_same_numbers_and_its_solutions_pass(path, kit, runtime):
    saved = kit.read(path.stem)
    names = practice_of(nbformat.read(path, 4)).exercises
    solutions = SOLUTION.findall("\n".join(cell.source for cell in saved.cells))
    checks = [f"{y}\npractice.check({x!r})" for x, y in zip(names, solutions, strict=True)]
    cells = runtime.run(saved, *checks)
    assert complaints(cells) == []
    for old, new in zip(saved.cells[1:], cells[1:], strict=False):
        assert numbers(new) == pytest.approx(numbers(old), rel=1e-9, abs=1e-9), old.source
    assert all(said(cell).endswith("✓ Right.") for cell in cells[len(saved.cells) :])


def test_each_homework_draws_the_same_data_and_its_solutions_give_the_same_values(kit, tmp_path):
    def values(python):
        script = Path(__file__).with_name("values.py")
        command = [python, "-P", script, *materials.homework().glob("*/*.ipynb")]
        settings = os.environ | {"MPLBACKEND": "agg"}
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=settings))

    def flat(value):
        return [x for item in value for x in flat(item)] if isinstance(value, list) else [value]

    here, there = values(sys.executable), values(PYTHON)
    assert len(here) >= 9
    for homework, own in here.items():
        assert sum(isinstance(x, float) for x in flat(list(own.values()))) > 20, homework
        for name, value in own.items():
            close = [
                pytest.approx(x, rel=1e-7, abs=1e-9) if isinstance(x, float) else x
                for x in flat(value)
            ]
            assert flat(there[homework][name]) == close, (homework, name)


def test_a_homework_is_checked_cell_by_cell_and_then_from_a_clean_state(course, kit, runtime):
    answers = reference_answers(course.notebooks("source", "hw01")["hw01.ipynb"])
    work = fill_in(kit.read("homework/hw01/hw01"), answers)
    set_login(work, "zoe")
    work.cells.insert(4, new_code_cell('assert pd.read_csv("birds.csv")["mass"][0] == 3750'))
    cells = runtime.run(work)
    assert complaints(cells) == []
    assert all(said(cell).startswith("? ") for cell in cells if is_test(cell))
    report = said(next(cell for cell in cells if grade_id(cell) == "practice"))
    assert re.search(r"hw01: \d+ right on the practice data", report), report
    assert not re.search("✗|○|Damage|Cells that fail|out of date", report), report


def test_old_habits_that_fail_when_graded_fail_in_colab_and_in_its_clean_run(kit, runtime):
    habits = [
        "pd.Series([1.0, 2.0], index=['a', 'b'])[1]",
        "pd.Series([1, 2]).loc[0] = 0.5",
        "pd.Series([1.0, None]).fillna(method='ffill')",
        "pd.DataFrame({'x': [1.0, None]}).fillna(method='ffill')",
        "pd.DataFrame({'x': [1]}).applymap(str)",
        "pd.Series([1.0]).ravel()",
        "float(pd.Series([1.0]))",
        "int(pd.Series([1.0]))",
        "float(np.ones(1))",
        "np.trapz([1, 2])",
        "np.in1d([1], [1])",
        "data = pd.DataFrame({'x': [1, 2]}); data['x'][0] = 5; assert data['x'][0] == 5",
        *(f"np.{x}(pd.DataFrame({{'x': [1, 2]}}))['x']" for x in ["sum", "prod", "std", "var"]),
        "assert np.argsort(pd.Series([None, 1.0]))[0] == -1",
    ]
    for code in habits:
        with warnings.catch_warnings(action="ignore"), pytest.raises(Exception):  # noqa: B017
            exec(code, {"np": np, "pd": pd})
    work = kit.read("homework/hw01/hw01")
    work.cells[4:4] = map(new_code_cell, habits)
    cells = runtime.run(work)
    for cell in cells[4 : 4 + len(habits)]:
        assert cell.outputs[-1].output_type == "error", cell.source
    assert said(cells[-1]).partition("Cells that fail:")[2].count("\n  - ") == len(habits)
