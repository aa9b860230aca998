"""The editions of an assignment: remembering each one, and how it differs from today's paper."""

import contextlib
import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade import rulings, typed
from lmcourse.classroom.grade.rulings import place_of
from lmcourse.classroom.grade.subjects import LOGIN_LINE
from lmcourse.classroom.grade.wording import Wording, is_document, reworded
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.gradebook.editions import Edition, read_editions, read_file, save_edition
from lmcourse.classroom.gradebook.rows import Key
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.files import digest, files_in
from lmcourse.grading.notebook.cells import (
    grade_id,
    is_answer,
    is_locked,
    is_marked,
    is_solution,
    is_test,
    lines,
    role,
    stamp,
)
from lmcourse.grading.notebook.points import without_amounts
from lmcourse.grading.notebook.sections import heading
from lmcourse.grading.notebook.stripping import students_version, visible_part

Notebooks = dict[str, NotebookNode]
UNRELEASED = 0  # the number of what source/ holds, if that was never released


@dataclass(frozen=True)
class Variant:
    """An edition, by how it differs from today's paper. Cells go by "notebook/cell"."""

    number: int
    releases: Notebooks  # its text, in the cells that the gradebook now has
    files: dict[str, bytes]
    given_code: dict[str, str]
    old_tests: dict[str, str]  # where today's may be for other data or another question
    lacks: list[str]  # questions that were added later
    kept: list[str]  # by the instructor's tags
    accepted: list[str]
    rejected: list[str]
    doubts: dict[str, list[str]]  # about each test at which it may have cost a student marks

    @property
    def name(self) -> str:
        return (
            "the unreleased correction" if self.number == UNRELEASED else f"edition {self.number}"
        )

    @property
    def asked_otherwise(self) -> set[str]:
        """The tests that had another key, for what may have been another question."""
        return self.old_tests.keys() & {*self.doubts, *self.kept}

    @property
    def changes(self) -> list[str]:
        """What it runs on that today's paper does not."""
        return [*self.files, *map(_cell_at, self.given_code)]


def stamp_of(notebook: NotebookNode) -> str:
    """The digest of its edition, if `lmcourse release` wrote it and no editor has removed it."""
    return str(stamp(notebook).get("edition") or "")


def digest_of(notebooks: Mapping[str, NotebookNode], files: Mapping[str, bytes]) -> str:
    """A digest of what a student gets. A change to a hidden key leaves it as it is."""
    cells = {
        name: [
            [x.cell_type, x.source, x.get("attachments") or {}, _kind(x), role(x).get("points")]
            for x in notebook.cells
        ]
        for name, notebook in notebooks.items()
    }
    return digest([cells, _digests(files)])[:16]


def side_files(course: Course, step: str, assignment: str) -> dict[str, bytes]:
    """The files beside the notebooks of the source or the release."""
    return side_files_in(course, course.folder(step, assignment))


def side_files_in(course: Course, folder: Path) -> dict[str, bytes]:
    paths = files_in(folder, [*course.layout.ignore, "*.ipynb"])
    return {name: paths[name].read_bytes() for name in sorted(paths)}


def source_digest(course: Course, assignment: str) -> str:
    """A digest of what students would get if the source were released now."""
    sources = course.notebooks("source", assignment)
    files = side_files_in(course, course.folder("source", assignment))
    return digest_of({name: students_version(x) for name, x in sources.items()}, files)


def has_unreleased_changes(course: Course, assignment: str) -> bool:
    """Only `lmcourse release` notes its source, so of any other release this is never said."""
    noted = {stamp(x).get("source") for x in course.notebooks("release", assignment).values()}
    return any(noted) and noted != {source_digest(course, assignment)}


def released(course: Course, assignment: str) -> Notebooks:
    notebooks = course.notebooks("release", assignment)
    for notebook in notebooks.values():
        stamp(notebook).pop("practice", None)  # it is large, and no mark depends on it
    return notebooks


def remember(course: Course, gradebook: Gradebook, assignment: str) -> None:
    """Keep what release/ holds, whichever program wrote it."""
    files, known = side_files(course, "release", assignment), read_editions(gradebook, assignment)
    latest = _latest(known, released(course, assignment), files, gradebook.keys(assignment))
    if latest not in known:
        save_edition(gradebook, assignment, latest, files)


def remember_if_released(course: Course, assignment: str) -> None:
    """There may be no release yet, or one that cannot be read and is about to be replaced."""
    if course.is_released(assignment):
        with open_gradebook(course, writing=True) as gradebook, contextlib.suppress(CourseError):
            remember(course, gradebook, assignment)


def correct_keys(course: Course, gradebook: Gradebook, assignment: str) -> None:
    """If a key has changed and nothing that students saw has, it was wrong. So forget it."""
    keys, files = gradebook.keys(assignment), _digests(side_files(course, "source", assignment))
    today = _today(released(course, assignment), course.notebooks("source", assignment), keys)
    tests = _tests(today, keys)
    for edition in read_editions(gradebook, assignment):
        its_own = {x: tests[x] for x in _asked(edition.notebooks) if x in tests}
        its_own |= _old_tests(edition, today, files, tests)
        if its_own != edition.tests:
            save_edition(gradebook, assignment, replace(edition, tests=its_own), {})


def variants(
    course: Course,
    gradebook: Gradebook,
    assignment: str,
    releases: Notebooks,
    sources: Notebooks,
    keys: dict[str, Key],
    files: Mapping[str, bytes],
) -> list[Variant]:
    """Every edition, with the latest last. There are none if all students had today's paper."""
    known, at_hand = read_editions(gradebook, assignment), side_files(course, "release", assignment)
    latest = _latest(known, releases, at_hand, keys)
    today, digests = _today(releases, sources, keys), _digests(files)
    tests, wording, found = _tests(today, keys), Wording(today, digests), []
    now = {place_of(file, x): x.source for file in today for x in today[file].cells}
    ruled = rulings.every_tag(sources)
    for edition in [*(x for x in known if x.number != latest.number), latest]:
        notebooks = _fitted(edition, releases)
        rejected = rulings.tagged(sources, rulings.REJECT.format(edition.number))
        kept = rulings.tagged(sources, rulings.KEEP.format(edition.number))
        old_tests = _old_tests(edition, today, digests, tests)
        its_files = {
            name: at_hand[name] if edition is latest else read_file(gradebook, own)
            for name, own in edition.files.items()
            if own != digests.get(name) and name not in students_own(course, assignment)
        }
        code = _other_code(notebooks, now)
        changes = {_cell_at(x): [_code(own), _code(now[x])] for x, own in code.items()} | {
            x: [edition.files[x], digests.get(x, "")] for x in its_files if not is_document(x)
        }
        doubts = reworded(Wording(edition.notebooks, edition.files), wording, ruled)
        for place, doubt in typed.in_doubt(sources, changes, ruled).items():
            doubts.setdefault(place, []).append(doubt)
        found.append(
            Variant(
                number=edition.number,
                releases=notebooks,
                files=its_files,
                given_code=code,
                old_tests={x: test for x, test in old_tests.items() if x not in rejected},
                lacks=_lacks(edition, releases),
                kept=kept,
                accepted=rulings.tagged(sources, rulings.ACCEPT.format(edition.number)),
                rejected=rejected,
                # With no key of its own to mark by, keeping an edition settles no doubt.
                doubts={x: why for x, why in doubts.items() if not (x in kept and x in old_tests)},
            )
        )
    if found[-1].changes:  # it may have gone out by another way, such as the LMS
        found.append(Variant(UNRELEASED, releases, {}, {}, {}, [], [], [], [], {}))
    return found if len(found) > 1 or found[0].old_tests or found[0].doubts else []


def students_own(course: Course, assignment: str) -> list[str]:
    """The side files that students are meant to change."""
    names: list[str] = course.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
    return names


def as_given(course: Course, assignment: str, releases: Notebooks, number: int) -> Notebooks:
    """The release, as those who had this edition read it."""
    if not number:
        return releases
    with open_gradebook(course) as gradebook:
        known = read_editions(gradebook, assignment)
    return next((_fitted(x, releases) for x in known if x.number == number), releases)


def _latest(
    known: Sequence[Edition], releases: Notebooks, files: Mapping[str, bytes], keys: dict[str, Key]
) -> Edition:
    """The edition that release/ holds. It may be one that went out before."""
    own = digest_of(releases, files)
    same = next((x for x in known if x.digest == own), None)
    if not same:
        return Edition(len(known) + 1, own, releases, _digests(files), _tests(releases, keys))
    # nbgrader writes the same cells with no stamp. Students may have either, so keep the stamp.
    return replace(same, notebooks=releases) if any(map(stamp_of, releases.values())) else same


def _today(releases: Notebooks, sources: Notebooks, keys: dict[str, Key]) -> Notebooks:
    """The release, with the text that the instructor has changed since."""
    today = {}
    for file, release in releases.items():
        locked = keys[file].sources if file in keys else {}
        source = sources.get(file, release)
        unlocked = {x.id: x.source for x in source.cells if "id" in x and not is_solution(x)}
        today[file] = NotebookNode(cells=[copy.copy(cell) for cell in release.cells])
        for cell in today[file].cells:
            text = locked.get(grade_id(cell)) or unlocked.get(cell.get("id"))
            cell.source = cell.source if text is None else visible_part(text)
    return today


def _tests(notebooks: Notebooks, keys: dict[str, Key]) -> dict[str, str]:
    return {
        place_of(file, cell): keys[file].sources.get(grade_id(cell), cell.source)
        for file in notebooks.keys() & keys.keys()
        for cell in filter(is_test, notebooks[file].cells)
    }


def _old_tests(
    edition: Edition, today: Notebooks, files: Mapping[str, str], tests: Mapping[str, str]
) -> dict[str, str]:
    """The edition's tests that have since changed together with something that students saw."""
    changed = {x: old for x, old in edition.tests.items() if lines(tests.get(x, old)) != lines(old)}
    if not changed or any(files.get(name, own) != own for name, own in edition.files.items()):
        return changed
    then, now = _asked(edition.notebooks), _asked(today)

    def asks_the_same(place: str) -> bool:
        (old_words, old_checks), (words, checks) = then[place], now[place]
        return old_words == words and old_checks <= checks  # a check may have been added

    return {place: old for place, old in changed.items() if not asks_the_same(place)}


def _asked(notebooks: Notebooks) -> dict[str, tuple[list[str], set[str]]]:
    """For each test, the words and pictures up to the end of its section, and its visible lines."""
    found = {}
    so_far: list[str] = []
    for file in sorted(notebooks):
        for at, cell in enumerate(notebooks[file].cells):
            if heading(cell) or at == 0:
                so_far = list(so_far)  # the tests of the last section keep the list that they have
            if is_test(cell):
                found[place_of(file, cell)] = so_far, set(lines(cell.source))
            else:
                so_far += without_amounts(LOGIN_LINE.sub("", cell.source)).split()
                so_far += map(digest, (cell.get("attachments") or {}).values())
    return found


def _cell_at(place: str) -> str:
    return f"the cell {place.partition('/')[2]}"


def _other_code(notebooks: Notebooks, now: Mapping[str, str]) -> dict[str, str]:
    """The given code cells that are not as today's."""
    return {
        place_of(file, cell): cell.source
        for file, notebook in notebooks.items()
        for cell in notebook.cells
        if is_locked(cell) and cell.cell_type == "code" and not is_test(cell)
        if _code(cell.source) != _code(now[place_of(file, cell)])
    }


def _fitted(edition: Edition, releases: Notebooks) -> Notebooks:
    """Its notebooks. If cells have since been added or removed, today's cells with its text."""
    fitted = {}
    for file, release in releases.items():
        own = edition.notebooks.get(file, release)
        if _kinds(own) != _kinds(release):
            texts = {_kind(x) or x.get("id"): x.source for x in own.cells}
            texts.pop(None, None)
            own = NotebookNode(release, metadata=own.metadata, cells=copy.deepcopy(release.cells))
            for cell in own.cells:
                cell.source = texts.get(_kind(cell) or cell.get("id"), cell.source)
        fitted[file] = own
    return fitted


def _lacks(edition: Edition, releases: Notebooks) -> list[str]:
    """The questions that the edition had no place for. A new test of an old answer is not one."""
    found = []
    for file, release in releases.items():
        had = _kinds(edition.notebooks[file]) if file in edition.notebooks else set()
        answer = None
        for cell in release.cells:
            answer = cell if is_answer(cell) else answer
            if is_marked(cell) and _kind((is_test(cell) and answer) or cell) not in had:
                found.append(place_of(file, cell))
    return found


def _kind(cell: NotebookNode) -> tuple[str, str, bool, bool, bool] | None:
    """What nbgrader knows a cell by, if it tracks it."""
    roles = is_solution(cell), is_locked(cell), is_marked(cell)
    return (grade_id(cell), cell.cell_type, *roles) if grade_id(cell) else None


def _kinds(notebook: NotebookNode) -> set[object]:
    return set(filter(None, map(_kind, notebook.cells)))


def _code(text: str) -> list[str]:
    """Without the login line, into which `release` writes the seed."""
    return [x.rstrip() for x in LOGIN_LINE.sub("", text).splitlines() if x.strip()]


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: digest(content) for name, content in files.items()}
