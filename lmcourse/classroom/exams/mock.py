"""`lmcourse mock`: an exam to practise on. It reads no course, and its secret is thrown away."""

import itertools
import secrets
from pathlib import Path

from lmcourse.classroom.exams.blueprint import Blueprint, first_blueprint, read_blueprint
from lmcourse.classroom.exams.drawing import draw, stream
from lmcourse.classroom.exams.paper import paper_and_key
from lmcourse.classroom.exams.reference import formula_sheet
from lmcourse.exercises.drills import mastery
from lmcourse.files import write_whole


def write_mock(place: Path, asked: list[int] | None, minutes: int | None) -> tuple[Path, Blueprint]:
    """Write paper.html and solutions.html into a new folder in `place`."""
    bank = mastery.kinds()
    lectures = [x for x in mastery.lectures() if asked is None or x in asked]
    number = next(n for n in itertools.count(1) if not (place / f"mock-{n}").exists())
    folder, secret = place / f"mock-{number}", secrets.token_hex(32)
    text = first_blueprint(f"Mock exam {number}", lectures, 1, minutes, bank, stream(secret))
    blueprint = read_blueprint(text, bank, "the mock exam")
    questions = [pool[0] for pool in draw(blueprint, bank, 1, secret, "mock")]
    paper, key = paper_and_key(blueprint, "A", questions, formula_sheet(lectures))
    write_whole(folder / "paper.html", paper.encode())
    write_whole(folder / "solutions.html", key.encode())
    return folder, blueprint
