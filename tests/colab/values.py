"""Runs a homework's reference solutions for one login, and prints all the values that result."""

import contextlib
import io
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd


def plain(value):
    if isinstance(value, pd.DataFrame):
        return [list(map(str, value.index)), *([str(x), plain(value[x].array)] for x in value)]
    if isinstance(value, pd.Series | dict):
        return [[str(key), plain(item)] for key, item in value.items()]
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple | pd.api.extensions.ExtensionArray):
        return [plain(item) for item in value]
    return value if isinstance(value, int | float | str) and value == value else None


def values_of(path):
    space = {"__name__": "__main__"}
    for cell in json.loads(Path(path).read_bytes())["cells"]:
        code = "".join(cell["source"]).replace('login=""', 'login="zoë"')
        is_check = code.startswith("%%question") or "check_notebook" in code
        if cell["cell_type"] == "code" and not is_check:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(code, space)
    assert space["this_student"].login == "zoë"
    return {name: plain(value) for name, value in space.items() if not name.startswith("_")}


if __name__ == "__main__":
    print(json.dumps({Path(path).stem: values_of(path) for path in sys.argv[1:]}))
