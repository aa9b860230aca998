import pytest

from lmcourse.grading.portable import suspect
from tests.grading.running import cell

GIVEN = """
import numpy as np, pandas as pd, lmcourse as lc, matplotlib.pyplot as plt
from scipy import stats
from sklearn.linear_model import LassoCV
data = pd.read_csv("a.csv").astype({"kind": "category"})
"""


def found(*codes):
    return suspect(["x"], [cell(GIVEN, "given", locked=True), *map(cell, codes)])


@pytest.mark.parametrize(
    ("codes", "name"),
    [
        (["x = data.groupby('kind').size()"], "groupby"),
        (["a = data.select_dtypes(object)", "b = a", "x = len(b)"], "select_dtypes"),
        (["def x(a): return helper(a)", "def helper(a): return a.pct_change()"], "pct_change"),
        (["data['z'] = pd.qcut(data.y, 3)", "x = data.z.max()"], "qcut"),
        (["data.replace('?', 0, inplace=True)", "x = len(data)"], "replace"),
        (["x = []", "for name in data:\n    x.append(data[name].dtype)"], "dtype"),
        (["a = data.dtypes", "a = a[1:]", "a += 1", "x = a"], "dtypes"),
        (["f = lambda: a", "a = data.dtypes", "x = f()", "a = 1"], "dtypes"),
        (["x = LassoCV().fit(a, b).alpha_"], "LassoCV"),
        (["from pandas import to_datetime as when", "x = when(data.day)"], "when"),
        (["def x(a):\n    import statsmodels.api as sm\n    return sm.OLS(a)"], "sm"),
        (["from pandas import *", "x = cut(data.y, 2)"], "pandas.*"),
    ],
)
def test_what_the_answer_rests_on_is_followed(codes, name):
    assert found(*codes) == name


@pytest.mark.parametrize(
    "codes",
    [
        ["x = 3.5"],
        ["x = lc.fit_line(data.height, data['mass']).slope / data.height.std()"],
        ["x = np.where(data.y > stats.t.ppf(0.9, 3), 1, 0).sum()"],
        ["other = data.groupby('kind').mean()", "x = len(data)"],
        ["def x(a): return np.sum(a)", "plt.plot(x(data.y.rank()))"],
        ["line = data.astype(str)", "line = 3", "x = line"],
        ["y = data.astype(str)", "def x(y): return y"],
        ["x = (("],
    ],
)
def test_code_that_is_alike_or_beside_the_answer_is_passed(codes):
    assert found(*codes) == ""
