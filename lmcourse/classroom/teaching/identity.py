"""lmcourse.json: what a course is known by, and the shipped files as they were put in it.

It is beside the material, and not in the gradebook, so that it goes with it into version control.
"""

import contextlib
import secrets
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, ValidationError

from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.files import write_whole
from lmcourse.grading.notebook.cells import stamp
from lmcourse.grading.notebook.login_cell import seed_of

FILE = "lmcourse.json"


class Identity(BaseModel):
    format: Literal[1] = 1
    seed: int  # with a login, it chooses a student's data
    label: str  # the name of each student's workspace
    already_out: list[str] = []  # released by a lmcourse that had no `opens`
    updated_by: str = ""  # the version of lmcourse that last brought the shipped files up to date
    shipped: dict[str, str] = {}  # each file's digest

    def save(self, course: Course) -> None:
        write_whole(course.root / FILE, f"{self.model_dump_json(indent=1)}\n".encode())


def read_identity(course: Course) -> Identity:
    """Without the file, it is what the course's notebooks show."""
    try:
        return Identity.model_validate_json((course.root / FILE).read_bytes())
    except ValidationError as error:
        raise CourseError(
            f"{FILE} is damaged, or is from a later lmcourse. Put back a copy of it, or upgrade. "
            "Failing that, delete it: it is then made again from the course's notebooks."
        ) from error
    except FileNotFoundError:
        released = list(filter(course.is_released, course.assignments()))
        seed = next(_seeds(course, "release"), None) or next(_seeds(course, "source"), new_seed())
        return Identity(
            seed=seed,
            label=f"lmcourse-{next(_seeds(course, 'release'), 'class') if released else seed}",
            already_out=[name for name in released if not _has_edition(course, name)],
        )


def settled_identity(course: Course) -> Identity:
    """The identity, which no assignment that is added later can change."""
    identity = read_identity(course)
    if not (course.root / FILE).exists():
        identity.save(course)
    return identity


def new_seed() -> int:
    return 100_000 + secrets.randbelow(900_000)


def _seeds(course: Course, step: str) -> Iterator[int]:
    for assignment in course.assignments():
        for path in sorted(course.folder(step, assignment).glob("*.ipynb")):
            with contextlib.suppress(CourseError):  # releasing that one will report it
                if seed := seed_of(read_notebook(path)):
                    yield seed


def _has_edition(course: Course, assignment: str) -> bool:
    return any("edition" in stamp(x) for x in course.notebooks("release", assignment).values())
