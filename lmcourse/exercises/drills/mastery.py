"""Which ideas a learner has mastered, which are weak, and so what to drill next."""

import functools
import json
from pathlib import Path
from typing import Literal

import numpy as np

from lmcourse import materials
from lmcourse.exercises.drills import KINDS
from lmcourse.exercises.drills.problems import Kind, Rng
from lmcourse.exercises.journal import Entry, History, lecture_source
from lmcourse.exercises.practice import read_keys

Grip = Literal["weak", "untried", "begun", "solid"]

_ODDS = {"weak": 6, "untried": 3, "begun": 2, "solid": 1}


@functools.cache
def kinds() -> dict[str, Kind]:
    """The drills of the installed course, in its order: ours, and any in a lecture's keys."""
    found: dict[str, Kind] = {}
    for number, notebook in materials.lectures().items():
        keys = materials.NOTEBOOKS / materials.keys_of(notebook.name)
        has_own = keys.is_file() and b"DRILLS" in keys.read_bytes()
        own = read_keys(keys).get("DRILLS", []) if has_own else []
        found |= {x.name: x for x in [*KINDS.values(), *own] if x.lecture == number}
    return found


def lectures() -> list[int]:
    """Those that have drills, in the course's order."""
    return list(dict.fromkeys(kind.lecture for kind in kinds().values()))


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
    begun = (x for x in reversed(lectures()) if _answers_on(x, history))
    return next(begun, lectures()[0])


def choose(history: History, rng: Rng, up_to: int | None = None) -> Kind:
    """A kind from the lectures reached, or up to this one. Weak ideas come up most."""
    met = lectures()[: lectures().index(up_to or reached(history)) + 1]
    tried = {} if up_to else history.drills
    among = [x for x in kinds().values() if x.lecture in met or x.name in tried]
    odds = np.array([_ODDS[grip(kind, history)] for kind in among])
    return among[rng.choice(len(among), p=odds / odds.sum())]


@functools.cache
def lectures_for(homework: Path) -> list[int]:
    """The lectures that a homework's first cell says it "goes with", if it does."""
    return materials.goes_with("".join(json.loads(homework.read_bytes())["cells"][0]["source"]))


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
