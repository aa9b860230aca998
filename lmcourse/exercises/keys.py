"""The hidden checks: the right answer, and the usual wrong ones. Each raises, or passes."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lmcourse.exercises.checks import Options, letter
from lmcourse.exercises.matching import Tolerance, flaw, leaves, shaped_like
from lmcourse.exercises.verdicts import WrongAnswer
from lmcourse.exercises.work import Plain, Work, to_plain

_TRIALS = 6
_SIMULATED_TRIALS = 3
_EXACTLY, _NEARLY = Tolerance(rtol=1e-9), Tolerance(rtol=1e-7)


@dataclass(frozen=True)
class Case:
    """What one answer should be: a variable's value, or a function's result for these arguments."""

    arguments: Sequence[Any] | None
    right: Plain
    mistakes: Mapping[str, Plain]
    tolerance: Tolerance

    def ask(self, name: str, work: Work) -> Plain:
        if self.arguments is None:
            return shaped_like(work.value(name), self.right)
        return shaped_like(work.call(name, self.arguments, quiet=True), self.right)

    def accepts(self, answer: Plain) -> bool:
        """Within the tolerance is right, unless it is a named mistake to the last digit."""
        if not self.tolerance.accepts(answer, self.right):
            return False
        if _NEARLY.accepts(answer, self.right) or _is_rounded(answer):
            return True
        return not any(_EXACTLY.accepts(answer, wrong) for wrong in self.mistakes.values())

    def accepts_entry(self, answer: Plain, i: int) -> bool:
        right, se = self.right, self.tolerance.se
        assert isinstance(right, list), "A key with entries gives a list or a tuple."

        def entry(whole: Plain) -> Plain:
            return whole[i] if isinstance(whole, list) and len(whole) == len(right) else None

        mistakes = {message: entry(wrong) for message, wrong in self.mistakes.items()}
        tolerance = replace(self.tolerance, se=se[i] if isinstance(se, list) else se)
        return Case(None, right[i], mistakes, tolerance).accepts(entry(answer))


@dataclass(frozen=True)
class FunctionKey:
    """The right function and the usual wrong ones, compared on inputs drawn from a fixed seed."""

    draw: Callable[[np.random.Generator], Sequence[Any]]
    right: Callable[..., Any]
    mistakes: Mapping[str, Callable[..., Any]]
    tolerance: Tolerance
    se: Callable[..., Any] | None = None
    entries: Sequence[str] = ()
    _made: dict[str, list[Case]] = field(default_factory=dict, init=False)

    def inputs(self, seed: str) -> list[Sequence[Any]]:
        rng = np.random.default_rng(zlib.crc32(seed.encode()))
        return [self.draw(rng) for _ in range(_SIMULATED_TRIALS if self.se else _TRIALS)]

    def cases(self, seed: str) -> list[Case]:
        if seed not in self._made:
            self._made[seed] = self._cases(seed)
        return self._made[seed]

    def _cases(self, seed: str) -> list[Case]:
        return [
            Case(
                arguments,
                to_plain(self.right(*arguments)),
                {message: to_plain(wrong(*arguments)) for message, wrong in self.mistakes.items()},
                replace(self.tolerance, se=to_plain(self.se(*arguments)) if self.se else 0.0),
            )
            for arguments in self.inputs(seed)
        ]

    def run(self, name: str, work: Work) -> None:
        compare(name, work, self.cases(name), self.entries)


@dataclass(frozen=True)
class ValueKey:
    """The right value and the usual wrong ones."""

    right: Any
    mistakes: Mapping[str, Any]
    tolerance: Tolerance
    entries: Sequence[str] = ()

    def cases(self, seed: str) -> list[Case]:
        mistakes = {message: to_plain(wrong) for message, wrong in self.mistakes.items()}
        return [Case(None, to_plain(self.right), mistakes, self.tolerance)]

    def run(self, name: str, work: Work) -> None:
        compare(name, work, self.cases(name), self.entries)


@dataclass(frozen=True)
class ChoiceKey:
    """The right letter, and what is mistaken about each of the others."""

    right: str
    mistakes: Mapping[str, str]
    also_right: Sequence[str] = ()
    offered: str = ""  # the letters that the student was shown, if the question says

    def run(self, name: str, work: Work) -> None:
        chosen, accepted = letter(work.value(name)), [self.right, *self.also_right]
        if chosen not in accepted:
            Options("".join(sorted({*accepted, *self.mistakes, *self.offered}))).run(name, work)
            raise WrongAnswer(self.mistakes.get(chosen, f"`{name}` is not the right letter."))


Key = FunctionKey | ValueKey | ChoiceKey


def compare(name: str, work: Work, cases: Sequence[Case], entries: Sequence[str]) -> None:
    """Pass if the answer is right in every case. If not, each right entry earns its share."""
    found = [(case.ask(name, work), case) for case in cases]
    if all(case.accepts(answer) for answer, case in found):
        return
    message = _diagnosis(name, found)
    wrong = [
        entry
        for i, entry in enumerate(entries)
        if not all(case.accepts_entry(answer, i) for answer, case in found)
    ]
    if right := [entry for entry in entries if wrong and entry not in wrong]:
        message += f" Right: {_listed(right)}. Not right: {_listed(wrong)}."
    elif entries:
        message += " No entry is right."
    raise WrongAnswer(message, len(right) / max(len(entries), 1))


def _diagnosis(name: str, found: list[tuple[Plain, Case]]) -> str:
    """The named mistake that fits best. Failing that, what is known, with no guess at a cause."""
    first = found[0][1]
    distances = {
        message: max(x.tolerance.distance(answer, x.mistakes[message]) for answer, x in found)
        for message in first.mistakes
    }
    if fitting := [message for message in distances if distances[message] <= 1]:
        return min(fitting, key=distances.__getitem__)
    subject = f"`{name}`" if first.arguments is None else f"The result of `{name}`"
    for answer, case in found:
        if problem := flaw(answer, case.right):
            return f"{subject} is not in the form asked for. {problem}"
    if all(Tolerance(rtol=0.01).accepts(answer, case.right) for answer, case in found):
        return f"{subject} is within 1% of the right answer, but that is not close enough."
    return f"{subject} is not right, and it is none of the mistakes that this check knows."


def _is_rounded(answer: Plain) -> bool:
    return all(float(f"{x:.8g}") == x for x in leaves(answer) if isinstance(x, float))


def _listed(entries: Sequence[str]) -> str:
    return ", ".join(f"`{entry}`" for entry in entries)
