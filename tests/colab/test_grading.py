"""Answers that are right on Colab's pandas, and not on the grader's. The students are made up."""

import json
import shutil
import subprocess
import sys

import nbformat
import pytest

from lmcourse.classroom.course import Course
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.grading.notebook.login_cell import set_login
from lmcourse.grading.portable import ALIKE_IN_PANDAS
from tests.colab.runtime import PYTHON

ANSWERS = {
    "error_variance_answer": """
def error_variance(x, y, intercept, slope):
    return sum((y - intercept - slope * x) ** 2) / (pd.value_counts(pd.Series(x)).sum() - 2)""",
    "depth_sigma_answer": """
gentoo = penguins[penguins["species"] == "Gentoo"]
names = [x for x in gentoo if gentoo[x].dtype == object]
rows = gentoo if "species" in names else penguins
depth_sigma = lc.fit_line(rows["bill_length_mm"], rows["bill_depth_mm"]).sigma""",
    "readable_line_answer": """
line = lc.fit_line(penguins["flipper_length_mm"] / 10, penguins["body_mass_g"] / 1000)
readable_line = (line.intercept + 21 * line.slope, line.slope)""",  # wrong anywhere
    "bill_slopes_answer": """
slope = lambda rows: lc.fit_line(rows["bill_length_mm"], rows["bill_depth_mm"]).slope
own = penguins.groupby("species").apply(lambda rows: slope(rows.dropna(subset="species")))
bill_slopes = (slope(penguins), own.min(), own.max())""",
}


@pytest.mark.parametrize("has_outputs", [True, False])
def test_the_marks_that_they_lose_are_held(course, kit, runtime, tmp_path, has_outputs):
    course = Course(shutil.copytree(course.root, tmp_path / "course"))
    answers = reference_answers(course.notebooks("source", "hw01")["hw01.ipynb"]) | ANSWERS
    work = fill_in(kit.read("homework/hw01/hw01"), answers)
    set_login(work, "zoe")
    if has_outputs:
        work.cells = runtime.run(work)
    folder = course.folder("submitted", "hw01", "zoe")
    folder.mkdir(parents=True)
    nbformat.write(work, folder / "hw01.ipynb")
    grade(course, "hw01", sandbox=False)
    with open_gradebook(course) as gradebook:
        marks = gradebook.submission("hw01", "zoe").marks
    tests = {x.partition("/")[2]: y for x, y in marks.items() if y.automatic is not None}
    lost = {name for name, mark in tests.items() if mark.automatic < mark.points}
    assert lost == {"error_variance", "depth_sigma", "bill_slopes", "readable_line"}
    assert {name for name, mark in tests.items() if mark.is_doubted} == lost - {"readable_line"}


ON_EACH_KIND_OF_COLUMN = """
import io, json, sys, warnings
import numpy as np, pandas as pd
warnings.simplefilter("ignore")
text = "x,y,kind,ok\\n1,2.5,b,True\\n4,,a,False\\n2,0.5,,True\\n2,7.0,a,True"
table = pd.read_csv(io.StringIO(text))
whole = pd.DataFrame({"x": pd.Series([1, 4]), "y": [2.5, 3.0]})
found = {}
for at, data in enumerate([table, table[["x", "y"]], whole, table.columns, *map(table.get, table)]):
    arguments = {"append": [table.columns], "dot": [data.T], "drop": [0], "isin": [[2, "a"]]}
    for name in sys.argv[1:]:
        try:
            got = getattr(data, name)
            if name in ("loc", "iloc"):
                got = got[0:1]
            elif callable(got):
                is_pair = name in ("corr", "cov") and data.ndim == 1
                got = got(*([data] if is_pair else arguments.get(name, [])))
            flat = np.asarray(got, dtype=object).ravel()
            found[f"{name} {at}"] = [f"{x:.10g}" if isinstance(x, float) else str(x) for x in flat]
        except Exception:
            pass  # an error on one side only is doubted in another way
print(json.dumps(found))
"""


def test_what_the_grader_takes_to_be_alike_in_both_versions_of_pandas_is():
    theirs, ours = (
        json.loads(
            subprocess.check_output([python, "-c", ON_EACH_KIND_OF_COLUMN, *ALIKE_IN_PANDAS])
        )
        for python in [PYTHON, sys.executable]
    )
    both = theirs.keys() & ours.keys()
    assert {x: (theirs[x], ours[x]) for x in both if theirs[x] != ours[x]} == {}
    assert ALIKE_IN_PANDAS - {x.split()[0] for x in both} == {"DataFrame", "Series", "read_csv"}
