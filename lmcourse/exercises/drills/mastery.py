"""Which ideas a learner has mastered, which are weak, and so what to drill next."""

import functools
import json
import re
from pathlib import Path
from typing import Literal

import numpy as np

from lmcourse import materials
from lmcourse.exercises.drills import KINDS
from lmcourse.exercises.drills.problems import Kind, Rng
from lmcourse.exercises.journal import Entry, History, lecture_source

Grip = Literal["weak", "untried", "begun", "solid"]

LECTURES = sorted({kind.lecture for kind in KINDS.values()})

_ODDS = {"weak": 6, "untried": 3, "begun": 2, "solid": 1}
_GOES_WITH = re.compile(r"goes with lectures? (\d+)(?: (?:and|to) (\d+))?")


def grip(kind: Kind, history: History) -> Grip:
    """Only drills make an idea solid: nobody can have seen the answer to a fresh problem."""
    recent = history.drills.get(kind.name, [])[-2:]
    if not recent:
        return "weak" if _is_shaky(kind.lecture, history) else "untried"
    if set(recent) != {"right"}:
        return "weak"
    return "solid" if len(recent) == 2 else "begun"


def reached(history: History) -> int:
    """The furthest lecture on which anything is answered, or the first that has drills."""
    return max((x for x in LECTURES if _answers_on(x, history)), default=LECTURES[0])


def choose(history: History, rng: Rng, up_to: int | None = None) -> Kind:
    """A kind from the lectures reached, or up to this one. Weak ideas come up most."""
    last = up_to or reached(history)
    kinds = [
        x for x in KINDS.values() if x.lecture <= last or (not up_to and x.name in history.drills)
    ]
    odds = np.array([_ODDS[grip(kind, history)] for kind in kinds])
    return kinds[rng.choice(len(kinds), p=odds / odds.sum())]


@functools.cache
def lectures_for(homework: Path) -> range:
    """The lectures that a homework's first cell says it "goes with", if it does."""
    found = _GOES_WITH.search("".join(json.loads(homework.read_bytes())["cells"][0]["source"]))
    return range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)


@functools.cache
def _homework_on(lecture: int, folder: Path) -> list[str]:
    return [path.stem for path in folder.glob("*/*.ipynb") if lecture in lectures_for(path)]


def _answers_on(lecture: int, history: History) -> list[Entry]:
    sources = [lecture_source(lecture), *_homework_on(lecture, materials.homework())]
    entries = (x for source in sources for x in history.answers.get(source, {}).values())
    return [entry for entry in entries if entry.first != "written"]


def _is_shaky(lecture: int, history: History) -> bool:
    answers = _answers_on(lecture, history)
    missed = sum(entry.was_missed for entry in answers)
    return missed >= 2 and 2 * missed >= len(answers)
