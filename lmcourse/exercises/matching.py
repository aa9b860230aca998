"""Whether an answer is the right value, and if not, how it differs without giving it away."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lmcourse.exercises.work import Plain

# A normal result strays this far twice in a billion runs, which leaves room for some skew.
STANDARD_ERRORS = 6
_ROUND_OFF = 1e-10  # of the largest entry beside it: lets a residual of 1e-16 count as zero


@dataclass(frozen=True)
class Tolerance:
    """A number is right within `atol + rtol * |right|`, plus six of its standard errors.

    `se` is the Monte Carlo error of a simulated answer: one for all its numbers, or one each.
    """

    rtol: float
    atol: float = 0.0
    se: Plain = 0.0

    def accepts(self, answer: Plain, right: Plain) -> bool:
        if form(answer) != form(right):
            return False
        pairs = list(zip(_leaves(answer), _leaves(right), strict=True))
        sizes = [abs(wanted) for _, wanted in pairs if isinstance(wanted, float)]
        if not all(map(math.isfinite, sizes)):
            return False  # an infinite tolerance would accept anything
        floor = self.atol + _ROUND_OFF * max(sizes, default=0)
        errors = np.broadcast_to(np.array(list(_leaves(self.se)), dtype=float), len(pairs))
        return all(
            abs(got - wanted) <= floor + self.rtol * abs(wanted) + STANDARD_ERRORS * se
            if isinstance(got, float) and isinstance(wanted, float)
            else str(got).strip().casefold() == str(wanted).strip().casefold()
            for (got, wanted), se in zip(pairs, errors, strict=True)
        )


def form(value: Plain) -> str:
    """The shape of a value in words. Two values can be equal only if their forms are.

    >>> form(2.0), form([2.0]), form([1.0, 2.0]), form([[1.0], [2.0]])
    ('one number', 'one number', '2 numbers', 'a 2 × 1 table of numbers')
    """
    match value:
        case float() | [float()] | [[float()]]:
            return "one number"
        case str():
            return "text"
        case None | []:
            return "nothing"
        case dict():
            entries = ", ".join(f"{key!r}: {form(value[key])}" for key in sorted(value))
            return f"a dict of {{{entries}}}"
    assert isinstance(value, list)
    if _is_row(value):
        return f"{len(value)} numbers"
    rows = [row for row in value if isinstance(row, list) and _is_row(row)]
    if len(rows) == len(value) and len({len(row) for row in rows}) == 1:
        return f"a {len(rows)} × {len(rows[0])} table of numbers"
    parts = [form(item) for item in value]
    if set(parts) == {"one number"}:  # a number beside an array of one, as some fitters return
        return f"{len(parts)} numbers"
    if len(set(parts)) == 1:
        return f"{len(parts)} items, each {parts[0]}"
    return f"({', '.join(parts)})"


def flaw(answer: Plain, right: Plain) -> str | None:
    """What is wrong with the kind of an answer, whatever its value."""
    if form(answer) != form(right):
        return f"It should be {form(right)}, but it is {form(answer)[:200]}."
    if any(isinstance(leaf, float) and not math.isfinite(leaf) for leaf in _leaves(answer)):
        return "It holds NaN or infinity. Look for missing values, or a division by zero."
    return None


def brief(value: Plain) -> str:
    """A value as a learner would type it, cut short if it is long."""
    match value:
        case float():
            return f"{value:.8g}"
        case list():
            return f"[{', '.join(map(brief, value[:8]))}{', ...' if len(value) > 8 else ''}]"
        case dict():
            return "{" + ", ".join(f"{key!r}: {brief(item)}" for key, item in value.items()) + "}"
    return repr(value)[:80]


def _is_row(items: list[Plain]) -> bool:
    return all(isinstance(item, float) for item in items)


def _leaves(value: Plain) -> Iterator[float | str | None]:
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    else:
        yield value
