"""The names that a cell's code defines and uses. The code is parsed, and never run."""

import ast
import builtins
import re
import textwrap
import warnings
from collections.abc import Iterator
from functools import lru_cache

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_SCOPE = Definition | ast.Lambda | ast.comprehension
_MAGIC = re.compile(r"^([ \t]*)(?:%%?[a-z]|![^=]).*$", re.MULTILINE)
_BINDING = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_LONGEST_PARSED = 100_000  # characters; past this a cell is pasted data


@lru_cache(maxsize=512)
def parse(code: str) -> ast.Module | None:
    """The syntax tree, with IPython's magics passed over, or None if this is not Python."""
    if len(code) > _LONGEST_PARSED:
        return None
    with warnings.catch_warnings(action="ignore"):
        for text in (code, _MAGIC.sub(r"\1pass", code)):
            try:
                return ast.parse(text)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    return None


def outer_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """The nodes that are not inside a function, a class or a comprehension's loop."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, _SCOPE):
            waiting.extend(ast.iter_child_nodes(node))


def runs_alone(code: str) -> bool:
    """Whether the code could be a cell, and is not a part cut from one."""
    tree = parse(textwrap.dedent(code))
    return tree is not None and not any(isinstance(node, ast.Return) for node in outer_nodes(tree))


def bound_by(tree: ast.AST) -> frozenset[str]:
    """The global names that a statement or a module sets."""
    return frozenset(name for node in outer_nodes(tree) if (name := _binding(node)))


def read_in(tree: ast.AST) -> set[str]:
    """Every name whose value the code looks up."""
    return {x.id for x in ast.walk(tree) if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Load)}


@lru_cache(maxsize=512)
def defines(code: str) -> frozenset[str]:
    """The global names that the code sets, or was meant to set if it has a syntax error."""
    if tree := parse(code):
        return bound_by(tree)
    return frozenset(first or second for first, second in _BINDING.findall(code))


def functions(code: str) -> frozenset[str]:
    """The functions and classes that the code defines."""
    tree = parse(code)
    return frozenset(n.name for n in (tree.body if tree else []) if isinstance(n, Definition))


@lru_cache(maxsize=512)
def needs(code: str) -> frozenset[str]:
    """The names that the code reads and nowhere sets."""
    nodes = list(ast.walk(tree)) if (tree := parse(code)) else []
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    return frozenset(read - {_binding(node) for node in nodes} - vars(builtins).keys())


def _binding(node: ast.AST) -> str:
    if isinstance(node, Definition):
        return node.name
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return node.arg if isinstance(node, ast.arg) else ""
