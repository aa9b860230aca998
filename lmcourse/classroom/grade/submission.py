"""One student's folder to graded notebooks. Nothing here writes to the course."""

import json
import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from lmcourse.classroom.grade import trials
from lmcourse.classroom.grade.editions import Variant
from lmcourse.classroom.grade.paper import Paper
from lmcourse.classroom.grade.rulings import place_of
from lmcourse.classroom.grade.subjects import Script, documents
from lmcourse.classroom.gradebook.rows import Key
from lmcourse.exercises.students import PRACTICE_LOGINS, Student
from lmcourse.files import digest, files_in
from lmcourse.grading import scores
from lmcourse.grading.judge import grade_notebook
from lmcourse.grading.notebook.cells import grade_id, is_locked, is_solution, is_test, role
from lmcourse.grading.notebook.stripping import checksum
from lmcourse.grading.repair import repair
from lmcourse.grading.repair.find import Found, Unreadable, find
from lmcourse.grading.sandbox.canary import proved_runner
from lmcourse.grading.sandbox.confinement import Unconfined, sandboxes
from lmcourse.grading.sandbox.limits import MEGABYTE, Ungradable
from lmcourse.grading.sandbox.runner import Runner, libraries


@dataclass
class GradedWork:
    """What grading made of one student's folder. A question goes by "notebook/cell"."""

    failure: str = ""  # why there are no marks, and what to do. All else is then empty
    notebooks: dict[str, str] = field(default_factory=dict)  # as JSON, by file name
    files: dict[str, bytes] = field(default_factory=dict)  # besides the instructor's
    documents: list[str] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)  # None is for a person to mark
    blanks: set[str] = field(default_factory=set)
    subjects: dict[str, str] = field(default_factory=dict)
    doubted: set[str] = field(default_factory=set)  # tests whose marks a doubt may have cost
    repairs: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    logins: list[Student] = field(default_factory=list)
    edition: int = 0  # these two are as in `Grading`
    marked_on: str = ""

    @property
    def remarks(self) -> list[str]:
        return [self.failure] if self.failure else [*self.doubts, *self.notes]


_Tried = tuple[trials.Trial, GradedWork]


def start_runner(paper: Paper, sandbox: bool) -> Runner:
    """Raises `SandboxError` unless the sandbox is proved to hold."""
    preload = libraries(paper.releases.values())
    if not sandbox:
        return Runner(Unconfined(), paper.limits, preload)
    return proved_runner(sandboxes(paper.view), paper.limits, preload, paper.scratch)


def grade_submission(folder: Path, paper: Paper, runner: Runner) -> GradedWork:
    try:
        return _grade(folder, paper, runner)
    except (Unreadable, Ungradable) as error:
        return GradedWork(str(error))
    except Exception as error:  # one submission never stops another
        return GradedWork(f"Grading failed with {type(error).__name__}: {str(error)[:300]}")


def _grade(folder: Path, paper: Paper, runner: Runner) -> GradedWork:
    found = trials.find_work(folder, paper)
    if paper.variants:
        result = _on_their_edition(folder, found, paper, runner)
    else:
        result = _run(folder, found, paper, runner)
    if trials.is_of_unknown_edition(found, paper):
        for place in _lost(result, paper):
            _hold(result, place, trials.UNKNOWN_EDITION)
    return result


def _on_their_edition(
    folder: Path, found: dict[str, Found], paper: Paper, runner: Runner
) -> GradedWork:
    """The best of the sure runs, with each test that does better in any other run."""
    theirs = trials.editions_of(found, paper)
    found = find(folder, theirs[0].releases)
    runs: list[_Tried] = []
    failures: dict[int, Ungradable] = {}
    contested = theirs[0].asked_otherwise  # today's right answer may have been a wrong one there
    for trial in trials.trials(paper, theirs):
        lost = {place for _, work in runs for place in _lost(work, paper)}
        lost |= contested if trial.edition in theirs else set()
        if trial.has_old_tests and not failures and lost.isdisjoint(trial.edition.old_tests):
            continue  # else each draft that was ever released would cost the class another run
        try:
            runs.append((trial, _run(folder, found, trial.paper, runner)))
        except Ungradable as error:  # today's key may be unable to read an earlier file
            failures.setdefault(trial.edition.number, error)
            continue
        if trial.is_sure and not (contested or _lost(runs[-1][1], paper)):
            break
    if not (sure := [run for run in runs if run[0].is_sure]):
        raise next(iter(failures.values()))

    best, result = max(sure, key=lambda run: sum(x or 0 for x in run[1].scores.values()))
    result.edition, result.marked_on = theirs[0].number, best.edition.name
    result.files = best.edition.files | result.files
    if best.edition not in theirs:
        result.marked_on += f", although the notebook is of {theirs[0].name}"
    elif len(theirs) > 1:
        result.marked_on += ", as the best fit for a notebook with no stamp"
    _weigh_runs(result, [(best, result), *runs], theirs, paper)

    untried = failures.keys() - {trial.edition.number for trial, _ in runs}
    for edition in theirs:
        for place in _lost(result, paper) if edition.number in untried else []:
            _hold(
                result, place, f"It could not be run on {edition.name}. {failures[edition.number]}"
            )
        for place in _lost(result, paper):
            for doubt in edition.doubts.get(place, []):
                _hold(result, place, doubt)
        for place in edition.lacks:
            if place in _lost(result, paper) or result.scores[place] == 0:
                why = (
                    f"{place.partition('/')[2]} was not in {edition.name}, which this student had."
                )
                _hold(result, place, f"{why} Give it a mark, or tag it `dropped` in the source.")
    return result


def _weigh_runs(
    result: GradedWork, runs: list[_Tried], theirs: list[Variant], paper: Paper
) -> None:
    """Settle or hold each test on which the runs disagree. The first run is that of `result`."""
    taken: dict[str, list[str]] = {}
    own = theirs[0]
    by_own_key = [run for run in runs if run[0].has_old_tests and run[0].edition in theirs]
    for place in sorted({*_lost(result, paper), *(own.asked_otherwise & result.scores.keys())}):
        is_kept = place in own.kept and place in own.old_tests and by_own_key
        rivals = by_own_key if is_kept else [run for run in runs if run[0].counts_for(place)]
        trial, other = max(rivals, key=lambda run: run[1].scores[place] or 0)
        if other is not result:
            _take(result, other, place)
            if doubt := trial.doubt(place):
                _hold(result, place, doubt)
            else:
                by = f"{'the key of ' * trial.has_old_tests}{trial.edition.name}"
                taken.setdefault(by, []).append(place.partition("/")[2])
        then = max((work.scores[place] or 0 for _, work in by_own_key), default=0)
        if place in own.asked_otherwise and (result.scores[place] or 0) > then:
            _hold(result, place, trials.only_by_todays_key(place, own.number))
    result.marked_on += "".join(f", and on {by} for {', '.join(x)}" for by, x in taken.items())


def _lost(result: GradedWork, paper: Paper) -> list[str]:
    """The tests that gave less than their points."""
    return [
        place_of(file, cell)
        for file, release in paper.releases.items()
        for cell in filter(is_test, release.cells)
        if (result.scores[place_of(file, cell)] or 0) < paper.keys[file].points[grade_id(cell)]
    ]


def _take(result: GradedWork, other: GradedWork, place: str) -> None:
    """Put another run's verdict on one test in the place of this one's."""
    result.scores[place], result.subjects[place] = other.scores[place], other.subjects[place]
    result.doubted.discard(place)
    stem, _, name = place.partition("/")
    result.doubts = [x for x in result.doubts if not x.startswith(f"{name}: ")]  # of that verdict
    if place in other.doubted:
        result.doubted.add(place)
        result.doubts += [x for x in other.doubts if x not in result.doubts]
    ours, theirs = (json.loads(x.notebooks[f"{stem}.ipynb"]) for x in [result, other])
    verdict = next(cell for cell in theirs["cells"] if grade_id(cell) == name)
    ours["cells"] = [verdict if grade_id(cell) == name else cell for cell in ours["cells"]]
    result.notebooks[f"{stem}.ipynb"] = _as_text(ours)


def _hold(result: GradedWork, place: str, doubt: str) -> None:
    """Leave one mark to a person. What they confirmed before this doubt does not settle it."""
    seen, _, points = result.subjects[place].partition("/")
    result.subjects[place] = f"{digest([seen, doubt])}/{points}"
    result.doubted.add(place)
    if doubt not in result.doubts:
        result.doubts.append(doubt)


def _as_text(notebook: object) -> str:
    return json.dumps(notebook, indent=1, sort_keys=True) + "\n"


def _run(folder: Path, found: dict[str, Found], paper: Paper, runner: Runner) -> GradedWork:
    result = GradedWork(files=_side_files(folder, found, paper))
    notebooks = {}
    for name, release in paper.releases.items():
        where = f"{name}: " if len(paper.releases) > 1 else ""
        if name not in found:
            result.notes.append(_missing(name, found))
            continue
        repaired = repair(found[name].notebook, release)
        notebooks[name] = repaired.notebook
        result.repairs += found[name].notes
        result.doubts += found[name].doubts + found[name].unread
        result.repairs += [where + text for text in repaired.repairs]
        result.doubts += [where + text for text in repaired.doubts]

    files = paper.files | {x: data for x, data in result.files.items() if x not in paper.files}
    if len(notebooks) > 1:  # one may `%run` another
        files |= {name: json.dumps(notebook).encode() for name, notebook in notebooks.items()}
    differing: dict[str, str] = {}
    for name, notebook in notebooks.items():
        _stamp(notebook, paper.releases[name], paper.keys[name])
        tests, own_run = paper.keys[name].sources, found[name].own_run
        graded = grade_notebook(
            notebook, tests, files, runner, for_keys=paper.files, own_run=own_run
        )
        if any(login.name in PRACTICE_LOGINS for login in graded.logins):
            raise Ungradable(
                f"{name} is set to a practice login, whose answers are in the release. "
                "Put the student's own login in its login cell, and grade again."
            )
        files |= graded.files  # as under nbgrader, a later notebook finds what an earlier wrote
        result.files |= {x: data for x, data in graded.files.items() if x != "timestamp.txt"}
        result.doubts += graded.doubts
        differing |= {f"{name.removesuffix('.ipynb')}/{x}": y for x, y in graded.differing.items()}
        result.notes += graded.notes
        result.logins += graded.logins
        notebooks[name] = graded.notebook
        result.notebooks[name] = _as_text(graded.notebook)

    beside = documents(folder, paper.ignore, paper.files)
    result.documents = list(beside)
    for name, release in paper.releases.items():
        _score(name, notebooks.get(name), release, paper.keys[name], beside, result)
    for place, doubt in differing.items():
        _hold(result, place, doubt)
    return result


def _side_files(folder: Path, found: dict[str, Found], paper: Paper) -> dict[str, bytes]:
    """The student's other files. A link is left out: it could point at the solutions."""
    names = {x: path for x, path in files_in(folder, paper.ignore).items() if _is_plain(path)}
    for notebook in found.values():  # one found in a subfolder expects its files beside it
        inner = notebook.path.parent.relative_to(folder).as_posix() + "/"
        beside = {x.removeprefix(inner): path for x, path in names.items() if x.startswith(inner)}
        names = beside | names
    names = {x: path for x, path in names.items() if posixpath.normpath(x) not in paper.files}
    if sum(path.stat().st_size for path in set(names.values())) > paper.limits.disk_mb * MEGABYTE:
        raise Unreadable(
            f"The files beside the notebook are over the limit of {paper.limits.disk_mb} MB. "
            "Remove those that are not part of the work."
        )
    return {name: path.read_bytes() for name, path in names.items()}


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _stamp(notebook: NotebookNode, release: NotebookNode, key: Key) -> None:
    """Give each cell today's points, and the checksum by which nbgrader knows a blank answer."""
    blanks = {grade_id(cell): cell.source for cell in release.cells}
    for cell in notebook.cells:
        name = grade_id(cell)
        if name in key.points:
            role(cell)["points"] = key.points[name]
        if name and (is_solution(cell) or is_locked(cell)):
            source = key.sources.get(name, blanks[name])
            role(cell)["checksum"] = checksum(NotebookNode(cell, source=source))


def _score(
    file: str,
    graded: NotebookNode | None,
    release: NotebookNode,
    key: Key,
    beside: dict[str, str],
    result: GradedWork,
) -> None:
    """Score one notebook. One that was not handed in is scored as the release, left blank."""
    stem, script = file.removesuffix(".ipynb"), Script(graded or release, release)
    for cell in filter(is_solution, graded.cells if graded else []):
        if role(cell)["checksum"] == checksum(cell):
            result.blanks.add(f"{stem}/{grade_id(cell)}")
    may_be_elsewhere = bool(beside or result.doubts)
    for name, points in key.points.items():
        place, cell = f"{stem}/{name}", script.cell(name)
        if is_test(cell):
            score = scores.earned(cell) if graded else 0
            if score < points and (result.doubts or (beside and not graded)):
                result.doubted.add(place)
            result.scores[place] = score
        else:
            is_blank = not graded or (
                place in result.blanks and not script.own(script.parts(name)[0][1:])
            )
            result.scores[place] = 0 if is_blank and not may_be_elsewhere else None
        doubts = result.doubts if place in result.doubted else []
        result.subjects[place] = script.subject(name, beside, result.scores[place], doubts)


def _missing(name: str, found: dict[str, Found]) -> str:
    if unread := [note for other in found.values() for note in other.unread]:
        # It may be among those files, so a zero would be a guess.
        raise Unreadable(f"{name} was not found. {unread[0]} Ask for it again.")
    return f"{name} was not handed in, so it counts as blank."
