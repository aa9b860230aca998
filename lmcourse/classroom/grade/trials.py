"""Which edition a student had, and the ways in which their work may rightly be run.

A notebook's stamp is evidence, and no proof: a corrected file can reach an old notebook, and
answers can be brought across to a new one. So work that loses marks is tried on the others too.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode

from lmcourse.classroom.grade.editions import Variant, stamp_of
from lmcourse.classroom.grade.paper import Paper
from lmcourse.classroom.grade.rulings import ACCEPT, KEEP, REJECT, place_of
from lmcourse.classroom.gradebook.rows import Key
from lmcourse.files import digest
from lmcourse.grading.notebook.cells import grade_id, is_locked, is_solution, lines
from lmcourse.grading.repair.find import Found, Unreadable, find

UNKNOWN_EDITION = (
    "The notebook is of an edition that this course has no record of, so it may have had other "
    "data or questions. Confirm each mark that it lost, or change it."
)


@dataclass(frozen=True)
class Trial:
    """One run of a student's work: on the files of `edition`, by today's keys or by its own."""

    paper: Paper
    edition: Variant
    is_earlier: bool  # than the student's notebook
    has_old_tests: bool = False

    @property
    def is_sure(self) -> bool:
        """Whether every mark that it gives is the student's by right."""
        return not (self.is_earlier or self.has_old_tests)

    def counts_for(self, place: str) -> bool:
        return not (self.is_earlier and place in [*self.edition.rejected, *self.edition.kept])

    def doubt(self, place: str) -> str:
        """Why a mark that only this run gives must wait for a person, if it must."""
        name, number = place.partition("/")[2], self.edition.number
        if self.is_earlier and place in self.edition.asked_otherwise:  # accepting is not enough
            return (
                f"{name} earns more by the key of edition {number}, but this student had a later "
                f"edition, which may ask something else. {_to_settle(number)}"
            )
        if place in [*self.edition.accepted, *self.edition.kept]:
            return ""
        if self.is_earlier:
            why = f"{name} earns more on edition {number}, which is earlier than this notebook."
        elif self.has_old_tests and place in self.edition.old_tests:
            why = f"{name} earns more by the key of edition {number} than by today's."
        else:
            return ""
        accept = f"To give the marks for either answer, tag it `{ACCEPT.format(number)}`."
        return f"{why} {_to_settle(number)} {accept}"


def only_by_todays_key(place: str, number: int) -> str:
    return (
        f"{place.partition('/')[2]} earns more by today's key than by that of edition {number}, "
        f"which this student had. {_to_settle(number)}"
    )


def _to_settle(number: int) -> str:
    return (
        f"To mark each student by their own edition, tag its test `{KEEP.format(number)}` in the "
        f"source, and grade again. If edition {number} was wrong, tag it `{REJECT.format(number)}`."
    )


def find_work(folder: Path, paper: Paper) -> dict[str, Found]:
    """The student's notebooks, even if they have little text in common with today's."""
    for edition in reversed(paper.variants):
        with contextlib.suppress(Unreadable):
            return find(folder, edition.releases)
    return find(folder, paper.releases)


def is_of_unknown_edition(found: dict[str, Found], paper: Paper) -> bool:
    known = {"", *paper.stamps, *map(stamp_of, paper.releases.values())}
    return any(stamp_of(x.notebook) not in known for x in found.values())


def editions_of(found: dict[str, Found], paper: Paper) -> list[Variant]:
    """Those that the notebooks may be of, likeliest first: by their stamps, or else their text."""
    editions = [x for x in reversed(paper.variants) if x.number]
    theirs = {name: stamp_of(x.notebook) for name, x in found.items()}

    def shares_stamp(edition: Variant) -> bool:
        return any(stamp_of(edition.releases[name]) == own for name, own in theirs.items())

    def differences(edition: Variant) -> int:
        """How many of its lines the student lacks, and how many they have of the others'."""
        count = 0
        for name, work in found.items():
            of_any = set().union(*(_given(x.releases[name]) for x in editions))
            count += len(_given(edition.releases[name]) ^ (_lines(work.notebook) & of_any))
        return count

    if all(theirs.values()) and (stamped := list(filter(shares_stamp, editions))):
        return stamped
    distances = [differences(x) for x in editions]
    alike = [x for x, own in zip(editions, distances, strict=True) if own == min(distances)]
    # For a notebook with no stamp, an edition that never had one is the likeliest.
    return sorted(alike, key=lambda x: not shares_stamp(x))


def trials(paper: Paper, theirs: Sequence[Variant]) -> list[Trial]:
    """Each run that could give other marks than those before it. The sure ones come first."""
    order = [x.number for x in paper.variants]
    oldest = min(order.index(x.number) for x in theirs)
    others = [x for x in reversed(paper.variants) if x not in theirs]
    every = [
        trial
        for edition in [*theirs, *others]
        for trial in _trials(paper, theirs[0], edition, order.index(edition.number) < oldest)
    ]
    distinct: dict[str, Trial] = {}
    for trial in sorted(every, key=lambda x: (x.is_earlier, x.has_old_tests)):
        files = {name: digest(content) for name, content in trial.edition.files.items()}
        distinct.setdefault(digest([files, [x.sources for x in trial.paper.keys.values()]]), trial)
    return list(distinct.values())


def _trials(paper: Paper, own: Variant, edition: Variant, is_earlier: bool) -> Iterator[Trial]:
    """The notebook is always repaired against its own edition, and keeps that one's wording."""

    def with_code(code: dict[str, str]) -> Paper:
        keys = {
            file: Key(
                {
                    grade_id(x): code.get(place_of(file, x), key.sources.get(grade_id(x), x.source))
                    for x in own.releases[file].cells
                    if is_locked(x) and x.cell_type == "code"
                },
                key.points,
            )
            for file, key in paper.keys.items()
        }
        return replace(paper, releases=own.releases, keys=keys, files=paper.files | edition.files)

    yield Trial(with_code(own.given_code), edition, is_earlier)  # only the files reached them
    yield Trial(with_code(edition.given_code), edition, is_earlier)
    if edition.old_tests:
        yield Trial(with_code(edition.given_code | edition.old_tests), edition, is_earlier, True)


def _lines(notebook: NotebookNode) -> set[str]:
    return {line for cell in notebook.cells for line in lines(cell.source)}


def _given(release: NotebookNode) -> set[str]:
    return {line for cell in release.cells if not is_solution(cell) for line in lines(cell.source)}
