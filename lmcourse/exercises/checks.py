"""The kinds of check that a question is made of. Each raises `WrongAnswer`, or passes."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from lmcourse.exercises.matching import Tolerance, brief, flaw
from lmcourse.exercises.verdicts import WrongAnswer
from lmcourse.exercises.work import Plain, Work, to_plain

_TRIALS = 6
_SIMULATED_TRIALS = 3


class Check(Protocol):
    def run(self, name: str, work: Work) -> None: ...


@dataclass(frozen=True)
class Example:
    """A worked example that the learner can see."""

    arguments: tuple[Any, ...]
    gives: Any
    tolerance: Tolerance

    def run(self, name: str, work: Work) -> None:
        answer, right = work.call(name, self.arguments, quiet=False), to_plain(self.gives)
        if not self.tolerance.accepts(answer, right):
            call = f"{name}({', '.join(brief(to_plain(item)) for item in self.arguments)})"
            raise WrongAnswer(f"`{call}` should give {brief(right)}, but gave {brief(answer)}.")


@dataclass(frozen=True)
class Shape:
    """The answer is finite numbers, of this shape."""

    shape: tuple[int, ...]

    def run(self, name: str, work: Work) -> None:
        if problem := flaw(work.value(name), to_plain(np.zeros(self.shape))):
            raise WrongAnswer(f"`{name}` is not in the form asked for. {problem}")


@dataclass(frozen=True)
class Options:
    """The answer is one of these letters."""

    letters: str

    def run(self, name: str, work: Work) -> None:
        if _letter(work.value(name)) not in list(self.letters):
            choices = ", ".join(f'"{letter}"' for letter in self.letters)
            raise WrongAnswer(f"`{name}` should be one letter in quotes: one of {choices}.")


@dataclass(frozen=True)
class FunctionKey:
    """The right function and the usual wrong ones, compared on inputs drawn from a fixed seed."""

    draw: Callable[[np.random.Generator], Sequence[Any]]
    right: Callable[..., Any]
    mistakes: Mapping[str, Callable[..., Any]]
    tolerance: Tolerance
    se: Callable[..., Any] | None = None

    def inputs(self, name: str) -> list[Sequence[Any]]:
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        return [self.draw(rng) for _ in range(_SIMULATED_TRIALS if self.se else _TRIALS)]

    def run(self, name: str, work: Work) -> None:
        inputs = self.inputs(name)
        errors = [to_plain(self.se(*arguments)) if self.se else 0.0 for arguments in inputs]
        _compare(
            f"The result of `{name}`",
            [work.call(name, arguments, quiet=True) for arguments in inputs],
            [self.right(*arguments) for arguments in inputs],
            {
                message: [mistake(*arguments) for arguments in inputs]
                for message, mistake in self.mistakes.items()
            },
            [replace(self.tolerance, se=se) for se in errors],
            advice="Does it use only its arguments, and work for any number of points?",
        )


@dataclass(frozen=True)
class ValueKey:
    """The right value and the usual wrong ones."""

    right: Any
    mistakes: Mapping[str, Any]
    tolerance: Tolerance

    def run(self, name: str, work: Work) -> None:
        _compare(
            f"`{name}`",
            [work.value(name)],
            [self.right],
            {message: [mistake] for message, mistake in self.mistakes.items()},
            [self.tolerance],
            advice="Check which rows and columns you used, and their units.",
        )


@dataclass(frozen=True)
class ChoiceKey:
    """The right letter, and what is mistaken about each of the others."""

    right: str
    mistakes: Mapping[str, str]

    def run(self, name: str, work: Work) -> None:
        letter = _letter(work.value(name))
        if letter != self.right:
            Options("".join(sorted([self.right, *self.mistakes]))).run(name, work)
            raise WrongAnswer(self.mistakes[letter])


def _letter(answer: Plain) -> str:
    return answer.strip(" \t\n().").lower() if isinstance(answer, str) else ""


def _compare(
    subject: str,
    answers: list[Plain],
    rights: list[Any],
    mistakes: Mapping[str, list[Any]],
    tolerances: list[Tolerance],
    advice: str,
) -> None:
    """Pass if every answer is right; otherwise raise the most specific message that fits."""

    def all_match(values: list[Any], within: list[Tolerance] = tolerances) -> bool:
        return all(map(Tolerance.accepts, within, answers, map(to_plain, values)))

    if all_match(rights):
        return
    for message, values in mistakes.items():
        if all_match(values):
            raise WrongAnswer(message)
    for answer, right in zip(answers, rights, strict=True):
        if problem := flaw(answer, to_plain(right)):
            raise WrongAnswer(f"{subject} is not in the form asked for. {problem}")
    if all_match(rights, [Tolerance(rtol=0.01)] * len(rights)):
        raise WrongAnswer(f"{subject} is close, but not close enough. Did you round on the way?")
    raise WrongAnswer(f"{subject} is not right. {advice}")
