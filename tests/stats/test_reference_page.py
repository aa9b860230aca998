import re
from pathlib import Path

import matplotlib.pyplot as plt

import lmcourse as lc

PAGE = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")


def test_the_examples_run():
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names)
    assert names["ax"].get_ylabel() == "body_mass_g"
    plt.close(names["ax"].figure)


def test_the_page_names_every_function_and_no_other():
    assert set(re.findall(r"\blc\.(\w+)", PAGE)) == {name for name in lc.__all__ if name.islower()}
