"""Questions whose model answer is typed, such as a letter. Other data may have called for another.

Work is run on its own edition's data, but that cannot help where the key never looks at them.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping

from nbformat import NotebookNode

from lmcourse.classroom.grade.rulings import SAME_ANSWERS, code_of, place_of
from lmcourse.grading.notebook import names
from lmcourse.grading.notebook.cells import is_answer, is_test


def in_doubt(
    sources: Mapping[str, NotebookNode], changes: Mapping[str, object], tags: Collection[str]
) -> dict[str, str]:
    """A doubt about each such test. `changes` has each file and given cell, then and now."""
    tag = SAME_ANSWERS.format(code_of(changes))
    doubt = (
        f"This student's edition had another version of {' and '.join(changes)}. They lost marks "
        "at a question whose model answer is typed, such as a letter. If such answers are the same "
        f"on both versions, add the tag `{tag}` to any cell in the source, and grade again. If "
        "not, confirm or change each mark."
    )
    return {
        place_of(file, test): doubt
        for file, source in sources.items()
        for test in _with_typed_answer(source)
        if tag not in tags and any(name not in test.source for name in changes)
    }


def _with_typed_answer(source: NotebookNode) -> Iterator[NotebookNode]:
    trees = [tree for x in source.cells if is_answer(x) and (tree := names.parse(x.source))]
    assignments = [x for tree in trees for x in tree.body if isinstance(x, ast.Assign)]
    typed = {name for x in assignments if not names.read_in(x) for name in names.bound_by(x)}
    steps = (x for tree in trees for x in tree.body if not isinstance(x, ast.Expr))
    typed = typed.difference(*map(names.read_in, steps))  # one that is used is only on the way
    return (x for x in source.cells if is_test(x) and typed & set(re.findall(r"\w+", x.source)))
