"""`lmcourse exam`: exams/NAME/ from its blueprint. What was built is never written over."""

import itertools
import json
import re
import runpy
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmcourse import materials
from lmcourse.classroom.course import Course, CourseError, read_text
from lmcourse.classroom.exams import marks
from lmcourse.classroom.exams.blueprint import Bank, Blueprint, first_blueprint, read_blueprint
from lmcourse.classroom.exams.canvas import canvas_zip
from lmcourse.classroom.exams.drawing import draw, sample, stream
from lmcourse.classroom.exams.moodle import moodle_xml
from lmcourse.classroom.exams.paper import paper_and_key, version_name
from lmcourse.classroom.exams.reference import formula_sheet
from lmcourse.classroom.results.asked import RECORD
from lmcourse.classroom.settings import FILE
from lmcourse.classroom.teaching.lectures import lectures_folder
from lmcourse.exercises.drills import KINDS, Kind
from lmcourse.files import digest, files_in, is_device, write_whole

_SHEET = "marks.csv"
_OUTPUTS = ("papers", "keys", "moodle.xml", "canvas.zip")


@dataclass(frozen=True)
class Built:
    folder: Path
    blueprint: Blueprint
    written: list[str]
    notes: list[str]
    sheet: Path | None


def bank_of(root: Path) -> Bank:
    """Our kinds, and those in the course's exams/kinds.py."""
    bank, path = dict(KINDS), root / "exams" / "kinds.py"
    try:
        own = list(runpy.run_path(str(path)).get("KINDS", [None])) if path.exists() else []
    except Exception as error:  # the file is Python, so it can fail in any way
        raise CourseError(f"Mend exams/kinds.py. {type(error).__name__}: {error}") from error
    for kind in own:
        if not isinstance(kind, Kind):
            raise CourseError('End exams/kinds.py with KINDS = [Kind("Title", lecture, function)].')
        if kind.name in bank:
            raise CourseError(f"There are two kinds named {kind.name}. Rename yours in kinds.py.")
        if len({tuple((type(x), x.points) for x in sample(kind, n).parts) for n in range(20)}) > 1:
            raise CourseError(f"Mend the kind {kind.name}: every version needs the same parts.")
        bank[kind.name] = kind
    return bank


def build(
    course: Course,
    name: str,
    lectures: list[int] | None = None,
    versions: int | None = None,
    minutes: int | None = None,
    rebuild: bool = False,
) -> Built:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name) or is_device(name):
        raise CourseError(f"{name!r} cannot name an exam. Use up to 40 letters, digits, - and _.")
    if name in course.assignments():
        raise CourseError(f"{name} is an assignment already. Give the exam another name.")
    folder, where = course.root / "exams" / name, f"exams/{name}/blueprint.toml"
    path, bank = folder / "blueprint.toml", bank_of(course.root)
    if not path.exists() and not lectures:
        raise CourseError(f"There is no {where}. To start one, add --lectures, as in 1-7.")
    secret = _secret(folder.parent)
    if path.exists():
        text = read_text(path)
    else:
        title, rng = name[0].upper() + name[1:], stream(secret, name, "blueprint")
        others = "\n".join(map(read_text, folder.parent.glob("*/blueprint.toml")))
        used = re.findall(r'(?m)^[^#\n]*kind = "(\w+)"', others)
        text = first_blueprint(title, lectures or [], versions or 2, minutes, bank, rng, used)
    blueprint = read_blueprint(text, bank, where)
    for key, given in {"lectures": lectures, "versions": versions, "minutes": minutes}.items():
        if given and given != getattr(blueprint, key):
            raise CourseError(
                f"{where} has {key} = {getattr(blueprint, key)}. Edit it and leave out --{key}, "
                "or delete it to have a new one written."
            )

    files = render(name, blueprint, bank, secret, lectures_folder(course))
    digests, old = {x: digest(content) for x, content in files.items()}, _record(folder)
    asked = [bank[x.kind] for x in blueprint.questions]
    record = {
        "blueprint": text,
        "secret": digest(secret),
        "points": blueprint.points,
        "kinds": [{"name": x.name, "title": x.title, "lecture": x.lecture} for x in asked],
    }
    is_changed = not old["files"].items() <= digests.items()
    if is_changed and not rebuild:
        raise CourseError(
            f"{name} is built already, and would now come out differently, because "
            f"{_cause(old, record)}. Nothing was changed. If nobody has sat it and no copy is in "
            f"use, run `lmcourse exam {name} --rebuild`, which keeps the earlier build."
        )
    was_asked = [x["name"] for x in old.get("kinds", [])]
    if was_asked not in ([], [x.name for x in asked]) and marks.are_entered(course, name):
        raise CourseError(
            f"{name} has marks entered, which would no longer belong to its questions. Nothing "
            f"was changed. Put the questions in {where} back as they were: "
            f"{', '.join(was_asked)}. For other questions, build an exam under another name."
        )
    settings = marks.settings_with(course, name, blueprint.points, old.get("points", {}))

    notes = _doubts(blueprint, bank)
    if is_changed:
        what = f"build, with its {_SHEET}," if (folder / _SHEET).exists() else "build"
        notes.append(f"The earlier {what} is in exams/{name}/earlier/{_shelve(folder)}.")
    if not path.exists():
        write_whole(path, text.encode())
    if settings and (is_changed or not old["files"]):
        write_whole(course.root / FILE, settings.encode())
        notes.append(f"Its points are now in {FILE}, so the course grade waits for its marks.")
    elif settings:
        notes.append(f"{FILE} has no `entered_points` for it, so it does not count in the grade.")
    # The record goes first, so that the next run finishes one that was killed.
    write_whole(folder / RECORD, json.dumps(record | {"files": digests}, indent=1).encode())
    written = [x for x in files if not (folder / x).exists()]
    for each in written:
        write_whole(folder / each, files[each])
    if edited := [x for x in files if (folder / x).read_bytes() != files[x]]:
        notes.append(f"Changed since they were built, and left so: {', '.join(edited)}.")
    sheet = folder / _SHEET
    if not sheet.exists() and (content := marks.blank_sheet(course, blueprint.points)):
        write_whole(sheet, content)
    return Built(folder, blueprint, written, notes, sheet if sheet.exists() else None)


def render(
    name: str, blueprint: Blueprint, bank: Bank, secret: str, notebooks: Path = materials.NOTEBOOKS
) -> dict[str, bytes]:
    files, formulas = {}, formula_sheet(blueprint.formulas, notebooks)
    on_paper = draw(blueprint, bank, blueprint.versions, secret, f"{name}/paper")
    for index, questions in enumerate(zip(*on_paper, strict=True)):
        version = version_name(index)
        paper, key = paper_and_key(blueprint, version, questions, formulas)
        files[f"papers/paper-{version}.html"] = paper.encode()
        files[f"keys/key-{version}.html"] = key.encode()
    pools = draw(blueprint, bank, blueprint.variants, secret, f"{name}/online")
    return files | {
        "moodle.xml": moodle_xml(name, pools),
        "canvas.zip": canvas_zip(blueprint, pools),
    }


def _secret(exams: Path) -> str:
    path = exams / "secret.txt"
    if not path.exists():
        if any(exams.glob(f"*/{RECORD}")):
            raise CourseError(
                "exams/secret.txt is missing. Restore it from a copy. If you have none, move the "
                "built exams out of exams/: they can still be used, but not built again."
            )
        write_whole(path, f"{secrets.token_hex(32)}\n".encode())
    if not re.fullmatch(r"[0-9a-f]{64}", secret := read_text(path).strip()):
        raise CourseError("exams/secret.txt is damaged. Restore it from a copy, or delete it.")
    return secret


def _record(folder: Path) -> dict[str, Any]:
    """What was built. With no record that can be read, the files must speak for themselves."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        return {**record, "files": dict(record["files"])}
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        found = {x: y for x, y in files_in(folder, [".*"]).items() if x.startswith(_OUTPUTS)}
        return {"files": {x: digest(path.read_bytes()) for x, path in found.items()}}


def _cause(old: dict[str, Any], new: dict[str, Any]) -> str:
    for key, what in {"secret": "exams/secret.txt", "blueprint": "its blueprint"}.items():
        if old.get(key, new[key]) != new[key]:
            return f"{what} has changed"
    return "lmcourse, a package that it uses or exams/kinds.py has changed"


def _shelve(folder: Path) -> int:
    number = next(n for n in itertools.count(1) if not (folder / "earlier" / str(n)).exists())
    (shelf := folder / "earlier" / str(number)).mkdir(parents=True)
    for each in [*_OUTPUTS, _SHEET, RECORD]:
        if (folder / each).exists():
            (folder / each).rename(shelf / each)
    return number


def _doubts(blueprint: Blueprint, bank: Bank) -> list[str]:
    asked, notes = {bank[x.kind].lecture for x in blueprint.questions}, []
    if (needed := sum(x.minutes for x in blueprint.questions)) > blueprint.minutes:
        notes.append(f"Its questions need {needed} minutes, but it allows {blueprint.minutes}.")
    for lectures, note in [
        (set(blueprint.lectures) - asked, "No question is on these lectures"),
        (asked - set(blueprint.lectures), "It has questions on lectures that it does not list"),
    ]:
        notes += [f"{note}: {', '.join(map(str, sorted(lectures)))}."] * bool(lectures)
    return notes
