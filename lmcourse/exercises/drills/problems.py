"""What a problem is made of, and how a typed answer is judged.

Text is HTML with TeX between dollar signs. In it, `@name` stands for one of the problem's numbers,
and `@(name)` for the same in brackets if it is negative.
"""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from lmcourse.exercises.drills.pictures import Picture
from lmcourse.exercises.verdicts import Verdict

Rng = np.random.Generator
T = TypeVar("T")

_DECIMAL = r"([+-]?) *([0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"
_TYPED = re.compile(rf"{_DECIMAL}(?: */ *{_DECIMAL})?")
_SPELLINGS = str.maketrans("−–,\N{NO-BREAK SPACE}", "--. ")
_PLACEHOLDER = re.compile(r"@(\()?([A-Za-z][A-Za-z0-9]*)(?(1)\))")
_MOST_DRAWS = 2000
_FUZZ = 1e-9


def read_number(typed: str) -> float | None:
    """A decimal or a simple fraction, as people type it. None if it is neither.

    >>> read_number("−1,5"), read_number(" 3 / 4"), read_number("2 + 2")
    (-1.5, 0.75, None)
    """
    if not (found := _TYPED.fullmatch(typed.translate(_SPELLINGS).strip())):
        return None
    above, below = float(found[1] + found[2]), float(found[3] + found[4]) if found[4] else 1.0
    return above / below if below else None


@dataclass(frozen=True)
class Number:
    """A part whose answer is a number. `mistakes` maps each message to the value that earns it.

    `carried` is what a learner gets by working on from rounded values. It is right too.
    """

    label: str
    right: float
    mistakes: Mapping[str, float]
    decimals: int = 2
    carried: Sequence[float] = ()

    @property
    def points(self) -> int:
        return 2 if self.decimals else 1

    @property
    def rounding(self) -> str:
        return f"{self.decimals} decimals" if self.decimals else "a whole number"

    @property
    def answer(self) -> str:
        # The nudge sends a tie away from zero, as people round.
        return f"{self.right * (1 + 1e-12):.{self.decimals}f}".replace("-", "−")

    def judge(self, typed: str) -> Verdict:
        """Only a wrong value is "wrong". One that is unreadable or too rough is "unanswered"."""
        if (value := read_number(typed)) is None:
            advice = "Type one number, such as −1.25, 1,25 or 5/4." if typed.strip() else ""
            return Verdict("unanswered", advice)
        if self.accepted[0] < value < self.accepted[1]:
            return Verdict("right")
        for message, mistake in self.mistakes.items():
            if abs(value - mistake) <= self.margin:
                return Verdict("wrong", message)
        if any(math.isclose(value, rough) for rough in self._rough()):
            return Verdict("unanswered", f"That is close. Give {self.rounding}.")
        return Verdict("wrong", "Check each step of your working.")

    def is_fair(self) -> bool:
        """Whether the answer and the mistakes can all be told apart, however they are rounded."""
        values = sorted([self.right, *self.mistakes.values()])
        return (
            # Two digits survive rounding, and a comma cannot be one that marks thousands.
            (10 * self._unit <= abs(self.right) < 1000)
            and all(map(math.isfinite, values))
            and all(high - low > 2 * self.margin for low, high in itertools.pairwise(values))
            and not any(
                abs(rough - mistake) <= self.margin
                for rough in self._rough()
                for mistake in self.mistakes.values()
            )
        )

    @property
    def _unit(self) -> float:
        return 10.0**-self.decimals if self.decimals else 0.0

    @property
    def margin(self) -> float:
        """How near a value must be to a mistake's, to earn its message."""
        drift = max((abs(value - self.right) for value in self.carried), default=0.0)
        return self._unit + drift + _FUZZ

    @property
    def accepted(self) -> tuple[float, float]:
        """Rounding up or down will do, and so an answer that needs no rounding must be met."""
        fair = [self.right, *self.carried]
        reach = max(self._unit - _FUZZ, _FUZZ)
        return min(fair) - reach, max(fair) + reach

    def _rough(self) -> list[float]:
        coarser = (round(self.right * (1 + 1e-12), places) for places in range(self.decimals))
        return [value for value in coarser if math.isclose(value, self.right, rel_tol=0.1)]


@dataclass(frozen=True)
class Choice:
    """A part whose answer is one of `options`, each with what to say if it is wrongly chosen."""

    label: str
    answer: str
    options: Mapping[str, str]
    points: int = 1

    def judge(self, typed: str) -> Verdict:
        if typed not in self.options:
            return Verdict("unanswered")
        return Verdict("right") if typed == self.answer else Verdict("wrong", self.options[typed])

    def is_fair(self) -> bool:
        return self.answer in self.options


@dataclass(frozen=True)
class Written:
    """A part that a person marks, by a model `answer` and rubric `items` with their points."""

    label: str
    answer: str
    items: Mapping[str, int]

    @property
    def points(self) -> int:
        return sum(self.items.values())

    def judge(self, typed: str) -> Verdict:
        """A learner's own marking: a 1 for each item that they met, and a 0 for each other."""
        if len(typed) != len(self.items) or "1" not in typed:
            return Verdict("unanswered", "Open the model answer, and tick the items that you met.")
        if set(typed) == {"1"}:
            return Verdict("right")
        earned = sum(x for x, tick in zip(self.items.values(), typed, strict=True) if tick == "1")
        return Verdict("wrong", f"By your own marking, {earned} of {self.points} points.")

    def is_fair(self) -> bool:
        return bool(self.items)


Part = Number | Choice | Written


@dataclass(frozen=True)
class Problem:
    """`text` quotes the `given` numbers, and `steps` quotes those that are `found` as well."""

    text: str
    given: Mapping[str, Any]
    parts: Sequence[Part]
    steps: Sequence[str]
    found: Mapping[str, float] = field(default_factory=dict)
    output: str = ""  # what a program printed, as plain text
    picture: Picture | None = None
    tables: Mapping[str, str] = field(default_factory=dict)  # the rows needed of "t", "F", "chi2"
    is_clear: bool = True  # False if these numbers would make a poor question

    @property
    def points(self) -> int:
        return sum(part.points for part in self.parts)

    def is_fair(self) -> bool:
        return self.is_clear and all(part.is_fair() for part in self.parts)

    def fill(self, text: str) -> str:
        """The text, with this problem's numbers in it."""
        numbers = {**self.given, **self.found}

        def quote(place: re.Match[str]) -> str:
            value = numbers[place[2]]
            shown = ",\\ ".join(map(_tex, value)) if np.ndim(value) else _tex(value)
            return f"({shown})" if place[1] and value < 0 else shown

        return _PLACEHOLDER.sub(quote, text)


@dataclass(frozen=True)
class Kind:
    """One idea to practise. Progress is filed under the name of `draw`, so keep that name."""

    title: str
    lecture: int
    draw: Callable[[Rng], Problem]
    minutes: int = 5  # to work it on paper

    @property
    def name(self) -> str:
        return self.draw.__name__

    def problem(self, seed: int | Rng | None = None) -> Problem:
        """A fresh problem, in which no known mistake gives the right answer."""
        rng = np.random.default_rng(seed)
        for _ in range(_MOST_DRAWS):
            if (problem := self.draw(rng)).is_fair():
                return problem
        raise RuntimeError(f"{self.name} draws no problem whose mistakes can be told apart.")


def pick(rng: Rng, *options: T) -> T:
    return options[rng.integers(len(options))]


def whole(rng: Rng, low: int, high: int) -> int:
    """A whole number from `low` to `high`, both included."""
    return int(rng.integers(low, high + 1))


def signed(rng: Rng, *sizes: float) -> float:
    return pick(rng, -1, 1) * pick(rng, *sizes)


def shuffled(rng: Rng, options: Mapping[str, str]) -> dict[str, str]:
    """A choice's options, in an order that gives nothing away."""
    pairs = list(options.items())
    return dict(pairs[i] for i in rng.permutation(len(pairs)))


def decision(label: str, is_rejected: bool, rule: str) -> Choice:
    """Whether to reject the null hypothesis. A wrong choice is told the `rule`."""
    reject, keep = "Reject the null hypothesis", "Do not reject it"
    return Choice(label, reject if is_rejected else keep, {reject: rule, keep: rule})


def table(head: Sequence[str], *rows: Sequence[str]) -> str:
    """An HTML table, with headings along the top and down the side."""
    top = "".join(f'<th scope="col">{cell}</th>' for cell in head)
    body = "".join(
        f'<tr><th scope="row">{name}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
        for name, *cells in rows
    )
    return f"<table><tr>{top}</tr>{body}</table>"


def _tex(value: float) -> str:
    digits = f"{abs(value):.{4 if abs(value) >= 0.1 else 5}f}".rstrip("0").rstrip(".")
    return f"{{-{digits}}}" if value < 0 and digits != "0" else digits
