"""`lmcourse gradescope`: an autograder for one assignment, as the zip that Gradescope takes."""

import ast
import contextlib
import dataclasses
import json
import stat
import sys
import zipfile
from collections.abc import Iterable, Iterator
from importlib.metadata import packages_distributions, version
from pathlib import Path

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.grade.paper import Paper, prepare
from lmcourse.classroom.gradebook import course_lock
from lmcourse.classroom.gradebook.backups import back_up
from lmcourse.classroom.gradescope import results
from lmcourse.classroom.gradescope.run import PAPER, REFERENCE
from lmcourse.classroom.release.kit import library_wheel
from lmcourse.classroom.settings import FILE, read_settings
from lmcourse.files import replacing
from lmcourse.grading.notebook.cells import grade_id, is_answer, is_test
from lmcourse.grading.sandbox import wire

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ["setup.sh", "run_autograder"]
_PINNED = ["numpy", "scipy", "pandas", "matplotlib", "formulaic"]  # a mark may depend on these
_SPARE_SECONDS = 20  # for Gradescope's own work
_OWN_MEMORY_MB = 768  # the judge, and the libraries in the student's process


@dataclasses.dataclass(frozen=True)
class Bundle:
    """What to enter in Gradescope."""

    automatic: float
    manual: dict[str, float]
    memory_mb: int
    notes: list[str]


def write_autograder(course: Course, assignment: str, path: Path, minutes: int = 10) -> Bundle:
    """Write the zip. `minutes` is the autograder's timeout, as it is set in Gradescope."""
    if path.suffix.lower() != ".zip":
        raise CourseError(f"An autograder is a zip file. Give a name such as {assignment}.zip.")
    if path.exists() and not (zipfile.is_zipfile(path) and zipfile.Path(path, PAPER).exists()):
        raise CourseError(f"{path} is there already, and is not an autograder. Give another name.")
    for step in ["source", "release"]:
        if path.resolve().is_relative_to(course.folder(step, assignment).parent.resolve()):
            raise CourseError(f"The zip holds the key, and students get what is in {step}/.")
    policy = _policy_notes(course, assignment)
    with course_lock(course):
        paper, notes = prepare(course, assignment, before_change=lambda: back_up(course))
    if paper.view.shared:
        raise CourseError(
            "Gradescope will not have the folders in c.Sandbox.shared. Put the files that "
            f"{assignment} needs in its source folder, and take that setting out."
        )
    if not any(is_test(cell) for x in paper.releases.values() for cell in x.cells):
        raise CourseError(f"{assignment} has no test cell, so it needs no autograder.")

    reference = {
        name: {grade_id(cell): cell.source for cell in filter(is_answer, source.cells)}
        for name, source in course.notebooks("source", assignment).items()
    }
    seconds = 60 * minutes - _SPARE_SECONDS
    texts = {name: _script(name, seconds) for name in _SCRIPTS} | {
        PAPER: _packed(paper, seconds),
        REFERENCE: json.dumps(reference),
        "requirements.txt": _requirements(paper, reference),
        "failed.json": json.dumps(results.failed("It did not start.")),
    }
    wheel, library = library_wheel()
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in [*((x, y.encode()) for x, y in texts.items()), (wheel, library)]:
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or unzip would ignore the mode of a zip from Windows
            entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    items = results.items(paper)
    manual = {item.name: item.points for item in items if not item.is_test}
    automatic = sum(item.points for item in items if item.is_test)
    return Bundle(automatic, manual, paper.limits.memory_mb + _OWN_MEMORY_MB, [*notes, *policy])


def _policy_notes(course: Course, assignment: str) -> list[str]:
    """Gradescope knows nothing of course.toml, so its scores must not seem to follow it."""
    settings = read_settings(course)
    terms = settings.terms(assignment)
    way = (
        f"set `entered_points` under [assignments.{assignment}] in {FILE}, and give Gradescope's "
        f"scores to `lmcourse enter {assignment}`. They then count as given, and use no slip day."
    )
    has_limits = settings.late.slip_days or settings.last_day(assignment) is not None
    if terms.due and has_limits and not terms.entered:
        raise CourseError(
            f"Gradescope cannot apply the slip days or the last day in {FILE}, so its scores would "
            f"differ from lmcourse's. Grade {assignment} with `lmcourse grade`. Or else {way}"
        )
    notes = [] if terms.entered else [f"For {assignment} to count in `lmcourse term`, {way}"]
    if names := ", ".join([*terms.excused, *settings.dropped]):
        notes.append(f"Gradescope does not know who is excused or has dropped: {names}.")
    return notes


def _script(name: str, seconds: int) -> str:
    text = (_TEMPLATES / name).read_text(encoding="utf-8")  # which turns CRLF into LF
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return text.replace("@PYTHON@", python).replace("@SECONDS@", str(seconds))


def _packed(paper: Paper, seconds: int) -> str:
    return json.dumps(
        {
            "releases": paper.releases,
            "keys": {name: dataclasses.asdict(key) for name, key in paper.keys.items()},
            "files": {name: wire.pack(content) for name, content in paper.files.items()},
            "variants": [
                vars(x) | {"files": {name: wire.pack(data) for name, data in x.files.items()}}
                for x in paper.variants
            ],
            "dropped": paper.dropped,
            "stamps": paper.stamps,
            "ignore": paper.ignore,
            "limits": dataclasses.asdict(paper.limits),
            "seconds": seconds,
        }
    )


def _requirements(paper: Paper, reference: dict[str, dict[str, str]]) -> str:
    """The numerical libraries and whatever the assignment imports, at the versions in use here."""
    code = [x.source for y in paper.releases.values() for x in y.cells if x.cell_type == "code"]
    code += [x for key in paper.keys.values() for x in key.sources.values()]
    code += [x for answers in reference.values() for x in answers.values()]
    code += [x.decode(errors="replace") for name, x in paper.files.items() if name.endswith(".py")]
    own = {name.partition("/")[0].removesuffix(".py") for name in paper.files}
    imported = set(_imports(code)) - own - sys.stdlib_module_names - {"lmcourse", *_PINNED}
    providers = packages_distributions() if imported else {}
    names = {*_PINNED, *(name for module in imported for name in providers.get(module, []))}
    return "".join(f"{name}=={version(name).partition('+')[0]}\n" for name in sorted(names))


def _imports(code: Iterable[str]) -> Iterator[str]:
    for text in code:
        for part in [text, *text.splitlines()]:  # a cell with a magic is not Python as a whole
            with contextlib.suppress(SyntaxError, ValueError):
                for node in ast.walk(ast.parse(part.strip())) if "import " in part else []:
                    if isinstance(node, ast.Import):
                        yield from (alias.name.partition(".")[0] for alias in node.names)
                    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                        yield node.module.partition(".")[0]
