"""A question: the checks on one named answer, declared in a homework's test cell."""

import ast
import builtins
import functools
import types
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import lmcourse.library  # loaded now, so that the grader has it ready for every student
from lmcourse.exercises import checks, side_files
from lmcourse.exercises.keys import ChoiceKey, FunctionKey, Key, ValueKey
from lmcourse.exercises.matching import Tolerance
from lmcourse.exercises.shortcuts import FITTERS, SCRATCH, Rules
from lmcourse.exercises.students import Student, student_of
from lmcourse.exercises.verdicts import Verdict, WrongAnswer
from lmcourse.exercises.work import Plain, Work, to_plain

MAGIC = "%%question"


class Question:
    """The checks on the variable or function called `name`.

    `function`, `value` and `choice` are keys, and belong in the hidden region. The others are for
    the learner to see.

    >>> from lmcourse.exercises.work import Namespace
    >>> q = Question("double")
    >>> q.example(2, gives=4)
    >>> q.function(
    ...     draw=lambda rng: (rng.normal(),),
    ...     right=lambda x: 2 * x,
    ...     mistakes={"This squares x.": lambda x: x**2},
    ... )
    >>> q.judge(Namespace({"double": lambda x: x * x}))
    ✗ Not yet. This squares x.
    """

    def __init__(self, name: str, work: Work | None = None) -> None:
        self.name = name
        self._work = work
        self.rules = Rules()
        self.entries: list[str] = []
        self.visible: list[checks.Check] = []
        self.keys: list[Key] = []

    @functools.cached_property
    def student(self) -> Student:
        """Whose data to mark on. With no work in hand, that of a blank login."""
        return student_of(self._work) if self._work else Student("", 0)

    @property
    def has_own_data(self) -> bool:
        """Whether its checks have asked for `student`."""
        return "student" in vars(self)

    def from_scratch(self, *also_allowed: str) -> None:
        """The function may use only arithmetic, linear algebra, distributions and these modules."""
        self.rules = replace(self.rules, allowed=(*SCRATCH, *also_allowed))
        self.forbid(*FITTERS)

    def forbid(self, *names: str) -> None:
        """The function may not call library functions or methods that have these names."""
        self.rules = replace(self.rules, forbidden=(*self.rules.forbidden, *names))

    def example(
        self, *arguments: Any, gives: Any, rtol: float = 1e-6, atol: float = 1e-9, se: Any = 0
    ) -> None:
        """The function gives this for these arguments. Lists reach it as numpy arrays."""
        self.visible.append(checks.Example(arguments, gives, Tolerance(rtol, atol, to_plain(se))))

    def returns(self, *entries: str) -> None:
        """The function returns these things, in order. Each earns an equal share of the points."""
        self.entries += entries

    def is_number(self, between: checks.Range | None = None) -> None:
        """The value is one finite number, in this range."""
        self.has_shape(between=between)

    def has_shape(self, *shape: int, between: checks.Range | None = None) -> None:
        """The value is finite numbers in this shape and range: `has_shape(2)` is a pair."""
        self.visible.append(checks.Shape(shape))
        if between:
            self.visible.append(checks.Ranges([between]))

    def has_entries(self, **ranges: checks.Range) -> None:
        """The value is these numbers, in order, each in its range. Each earns an equal share."""
        self.entries += ranges
        self.has_shape(len(ranges))
        self.visible.append(checks.Ranges(list(ranges.values()), list(ranges)))

    def is_one_of(self, letters: str) -> None:
        """The value is one of these letters, typed in either case."""
        self.visible.append(checks.Options(letters.lower()))

    def function(
        self,
        draw: Callable[[np.random.Generator], Sequence[Any]],
        right: Callable[..., Any],
        mistakes: Mapping[str, Callable[..., Any]],
        rtol: float = 1e-6,
        atol: float = 0.0,
        se: Callable[..., Any] | None = None,
    ) -> None:
        """The function agrees with `right` on arguments from `draw`.

        `mistakes` maps each message to the wrong function that earns it. For a simulation, `right`
        and the mistakes give the expected result, and `se` gives its Monte Carlo error.
        """
        self.keys.append(
            FunctionKey(draw, right, mistakes, Tolerance(rtol, atol), se, self.entries)
        )

    def value(
        self,
        right: Any,
        mistakes: Mapping[str, Any],
        rtol: float = 1e-3,
        atol: float = 0.0,
        se: Any = 0,
    ) -> None:
        """The value is `right`; by default, four significant digits are enough.

        `mistakes` maps each message to the wrong value that earns it. `se` is the Monte Carlo
        error of a simulated value.
        """
        tolerance = Tolerance(rtol, atol, to_plain(se), may_be_copied=True)
        self.keys.append(ValueKey(right, mistakes, tolerance, self.entries))

    def choice(self, right: str | Sequence[str], mistakes: Mapping[str, str]) -> None:
        """The value is the letter `right` or, if that is a list, any one of its letters.

        `mistakes` maps each other letter to its message.
        """
        accepted = [x.lower() for x in ([right] if isinstance(right, str) else right)]
        if not accepted or (set(map(len, mistakes)) == {1} and set(map(len, accepted)) != {1}):
            raise ValueError(f'{right!r} is not one letter. To accept two, write ["b", "c"]')
        messages = {x.lower(): text for x, text in mistakes.items() if x.lower() not in accepted}
        offered = "".join(x.letters for x in self.visible if isinstance(x, checks.Options))
        self.keys.append(ChoiceKey(accepted[0], messages, accepted[1:], offered))

    def check(self, work: Work, further: Sequence[checks.Check] = ()) -> None:
        """Raise `WrongAnswer` unless every check passes, and these further ones."""
        if not self.keys and not self.visible:
            raise ValueError(f"The question on `{self.name}` has no check. Give it at least one.")
        # Keys go first: they can name the mistake, where an example can only show it.
        for check in [*self.keys, *further, *self.visible]:
            check.run(self.name, _Restricted(work, self.rules))

    def judge(self, work: Work) -> Verdict:
        """The outcome of `check`, as a value."""
        try:
            self.check(work)
        except WrongAnswer as wrong:
            return wrong.verdict
        return Verdict("right")


@dataclass(frozen=True)
class _Restricted:
    """Work whose functions may not call certain library functions."""

    work: Work
    rules: Rules

    def value(self, name: str) -> Plain:
        return self.work.value(name)

    def call(
        self, name: str, arguments: Sequence[Any], *, quiet: bool, rules: Rules | None = None
    ) -> Plain:
        return self.work.call(name, arguments, quiet=quiet, rules=self.rules)


def questions_in(source: str, work: Work | None = None) -> list[Question]:
    """The questions that a test cell declares, with no answer checked.

    This runs their declarations, so give it the instructor's cell, never a student's. `work`
    says whose data the keys are for, and raises `WrongAnswer` if one asks and it cannot.
    """
    return [declared(name, declare, work) for name, declare in _compiled(source)]


def declared(name: str, declare: Callable[[Question], None], work: Work | None) -> Question:
    """The question that this function declares.

    It sees `np`, `pd` and `lc`, and none of the notebook's variables: a student who has a variable
    called `sum`, or has changed a data frame, cannot upset the key.
    """
    clean = {"__builtins__": builtins, "np": np, "pd": pd, "lc": lmcourse}
    asked = Question(name, work)
    types.FunctionType(declare.__code__, clean, closure=declare.__closure__)(asked)
    return asked


def names_in(source: str) -> list[str]:
    """The names that a test cell's questions ask for. Nothing is run."""
    return [name for name, _ in _declarations(source)]


def judge_cell(source: str, work: Work, further: Sequence[checks.Check] = ()) -> Verdict:
    """The verdict on an instructor's test cell. With several questions, it is all or nothing."""
    try:
        # Keys that are alike for everyone are worked out once for a whole class.
        is_own, files = "student" in source, side_files.in_use.get()
        for asked in questions_in(source, work) if is_own else _alike(source, files):
            asked.check(work, further)
    except WrongAnswer as wrong:
        return wrong.verdict if len(names_in(source)) == 1 else replace(wrong.verdict, share=0)
    return Verdict("right")


def without_questions(source: str) -> str:
    """What is left of a test cell when its questions, and so its keys, are taken out."""
    if source.lstrip().startswith(MAGIC):
        return ""
    lines = source.split("\n")
    for _, node in reversed(_declarations(source)):
        del lines[node.decorator_list[0].lineno - 1 : node.end_lineno]
    if len(lines) == source.count("\n") + 1:
        return source
    return ast.unparse(ast.parse("\n".join(lines)))  # a comment could quote a key


@functools.lru_cache(maxsize=256)
def _alike(source: str, files: str) -> list[Question]:
    return questions_in(source)


@functools.lru_cache(maxsize=256)
def _compiled(source: str) -> list[tuple[str, Callable[[Question], None]]]:
    found = []
    for name, node in _declarations(source):
        node.decorator_list = []
        defined: dict[str, Any] = {}
        exec(compile(ast.Module([node], []), f"<question {name}>", "exec"), defined)
        found.append((name, defined[node.name]))
    return found


def _declarations(source: str) -> list[tuple[str, ast.FunctionDef]]:
    first, _, body = source.lstrip().partition("\n")
    if first.startswith(MAGIC):
        (function,) = ast.parse("def check(q): pass").body
        assert isinstance(function, ast.FunctionDef)
        function.body += ast.parse(f"\n{body}").body
        return [(first.removeprefix(MAGIC).strip(), function)]
    try:
        statements = ast.parse(source).body if "question" in source else []
    except SyntaxError:  # IPython's magics are not Python
        if "@question(" in source or MAGIC in source:
            raise
        return []
    found = []
    for node in statements:
        match node:
            case ast.FunctionDef(
                decorator_list=[
                    ast.Call(ast.Name("question"), [ast.Constant(str(name))])
                    | ast.Call(ast.Name("question"), [], [ast.keyword("name", ast.Constant(name))])
                ]
            ):
                found.append((str(name), node))
    return found
