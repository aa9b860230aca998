"""Whether an answer rests only on code that gives the same result with Colab's packages as here.

Colab's pandas is a whole version behind, so all of pandas is suspect but for a tested list.
"""

import ast
from collections.abc import Collection, Iterator, Sequence

import pandas as pd
from nbformat import NotebookNode

from lmcourse.grading.notebook import names
from lmcourse.grading.notebook.cells import is_locked

# tests/colab compares each of these on both versions. Most are names that arrays have too.
ALIKE_IN_PANDAS = {
    *["DataFrame", "Series", "read_csv", "T", "abs", "all", "any", "append", "argmax", "argmin"],
    *["columns", "copy", "corr", "count", "cov", "cumsum", "dot", "drop", "dropna"],
    *["head", "idxmax", "idxmin", "iloc", "index", "isin", "isna", "loc", "max", "mean", "median"],
    *["min", "ndim", "notna", "quantile", "round", "shape", "size", "squeeze", "std", "sum"],
    *["to_numpy", "tolist", "transpose", "values", "var"],
}
_SUSPECT = {*dir(pd), *dir(pd.DataFrame), *dir(pd.Series), *dir(pd.Index)} - ALIKE_IN_PANDAS
_ALIKE_PACKAGES = {"collections", "itertools", "lmcourse", "math", "numpy", "scipy", "statistics"}

_Function = names.Definition | ast.Lambda


def suspect(asked: Collection[str], cells: Sequence[NotebookNode]) -> str:
    """Something in the student's code that may work otherwise in Colab, or "" if nothing may.

    >>> from nbformat.v4 import new_code_cell
    >>> cells = [new_code_cell("kinds = data.dtypes\\nx = len(kinds)\\ny = data['y'].mean()")]
    >>> suspect(["x"], cells), suspect(["y"], cells)
    ('dtypes', '')
    """
    trees = [(cell, tree) for cell in cells if (tree := names.parse(cell.source))]
    imports = dict(x for _, tree in trees for x in _imports(tree))
    alike = {name for name, source in imports.items() if _package(source) in _ALIKE_PACKAGES}
    others = {name for name, source in imports.items() if source != "pandas"} - alike
    theirs = {x for cell, tree in trees if not is_locked(cell) for x in tree.body}
    behind = _behind(asked, [x for _, tree in trees for x in tree.body], imports.keys())
    if "*" in others:  # nothing shows which names it brought
        return imports["*"]
    for node in (node for x in behind if x in theirs for node in ast.walk(x)):
        match node:
            case ast.Name(name) if name in others:
                return name
            case ast.Attribute(_, name) if name in _SUSPECT and _owner(node) not in alike:
                return name
    return ""


def _behind(
    asked: Collection[str], statements: list[ast.stmt], imported: Collection[str]
) -> list[ast.stmt]:
    """The statements that set these names, or that may change their values, and so on back."""
    fixed = {*imported, *(x.name for x in statements if isinstance(x, names.Definition))}
    when_called: set[str] = set()  # a function reads these at any time after it is defined
    while True:
        needed, found = set(asked), []
        for statement in reversed(statements):
            changed = _may_change(statement) - fixed | names.bound_by(statement)
            if changed & (needed | when_called):
                found.append(statement)
                if isinstance(statement, ast.Assign):  # students use one name for many things
                    needed -= names.bound_by(statement)
                if not isinstance(statement, names.Definition):
                    needed |= names.read_in(statement)
        bodies = (ast.unparse(x) for y in found for x in ast.walk(y) if isinstance(x, _Function))
        if not (more := {name for x in bodies for name in names.needs(x)} - when_called):
            return found
        when_called |= more


def _may_change(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Assign):
        return {name for target in statement.targets for name in names.read_in(target)}
    return set() if isinstance(statement, names.Definition) else names.read_in(statement)


def _imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that is imported, with the full name of what it stands for."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((x.asname or _package(x.name), module + x.name) for x in node.names)


def _package(name: str) -> str:
    return name.partition(".")[0]


def _owner(node: ast.expr) -> str:
    """`np` for `np.linalg.norm`, and "" for an attribute of something that was worked out."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
