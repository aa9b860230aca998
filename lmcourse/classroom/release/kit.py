"""`lmcourse kit`: one zip with all that a student needs, and no solution, key or rubric.

It holds a script that starts the course, and a wheel. The wheel is put together from the installed
package, so making a kit needs neither the source tree nor a build tool.
"""

import base64
import csv
import datetime
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterable, Mapping
from importlib.metadata import distribution
from pathlib import Path

import lmcourse
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.release.handout import Handout
from lmcourse.files import files_in, write_whole

_HERE = Path(__file__).parent
_FOLDER = "lmcourse-kit"
# The templates include the sample assignment, which an instructor may have built on.
_KEPT_BACK = ("_materials/", "classroom/release/templates/")
_INSTRUCTORS = {"jinja2", "markupsafe", "nbconvert", "nbgrader", "nh3", "python-dateutil"}
_INSTRUCTORS |= {"pyzmq", "tomlkit", "tzdata"}


def write_kit(handout: Handout, path: Path) -> None:
    save(kit_bytes(handout), path, f"{_FOLDER}/kit.json")


def kit_bytes(handout: Handout) -> bytes:
    files = package() | under("_materials", handout.materials)
    about = {"course": handout.label, "wheel": wheel_name(), "made": now()}
    readme = (_HERE / "templates" / "kit.txt").read_text(encoding="utf-8")
    homework = ", ".join(handout.assignments) or "none yet"
    kit = {
        "README.txt": readme.format(label=handout.label, homework=homework).encode(),
        "start.py": (_HERE / "kit_start.py").read_bytes(),
        "kit.json": json.dumps(about).encode(),
        wheel_name(): wheel(files, students_requirements().values()),
    }
    return zipped(under(_FOLDER, kit))


def save(kit: bytes, path: Path, sign: str) -> None:
    """Write a kit. It replaces only one of its own kind, which holds the file `sign`."""
    if path.suffix.lower() != ".zip":
        raise CourseError(f"A kit is a zip file. Give a name such as {path.stem or 'kit'}.zip.")
    if path.exists() and not (zipfile.is_zipfile(path) and zipfile.Path(path, sign).exists()):
        raise CourseError(
            f"{path} is there already, and is not a kit of this kind. Give another name."
        )
    write_whole(path, kit)


def library_wheel() -> tuple[str, bytes]:
    """The name and content of a wheel of the library, which installs all that a grader needs."""
    return wheel_name(), wheel(package(), _requirements().values())


def package() -> dict[str, bytes]:
    """The installed package's files, with no lecture and no solution."""
    files = files_in(Path(lmcourse.__file__).parent, [".*", "__pycache__"])
    return {x: path.read_bytes() for x, path in files.items() if not x.startswith(_KEPT_BACK)}


def students_requirements() -> dict[str, str]:
    return {name: line for name, line in _requirements().items() if name not in _INSTRUCTORS}


def _requirements() -> dict[str, str]:
    lines = (x for x in distribution("lmcourse").requires or [] if "extra ==" not in x)
    return {re.split(r"[^\w.-]", line)[0]: line for line in lines}


def now() -> str:
    """The time, as text that sorts in order."""
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")


def wheel_name(build: str = "") -> str:
    return f"lmcourse-{distribution('lmcourse').version}{build}-py3-none-any.whl"


def wheel(files: Mapping[str, bytes], requirements: Iterable[str], build: str = "") -> bytes:
    """A wheel with these files in the package lmcourse. A `build`, "+NAME", ends its version."""
    installed = distribution("lmcourse")
    stem = f"lmcourse-{installed.version}{build}"
    metadata = [
        "Metadata-Version: 2.1",
        "Name: lmcourse",
        f"Version: {installed.version}{build}",
        f"Requires-Python: {installed.metadata['Requires-Python']}",
        *(f"Requires-Dist: {line}" for line in requirements),
    ]
    about = {
        "METADATA": "\n".join(metadata),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "LICENSE": installed.read_text("licenses/LICENSE") or "MIT",
    }
    if "cli/__init__.py" in files:
        about["entry_points.txt"] = "[console_scripts]\nlmcourse = lmcourse.cli:app"
    files = under("lmcourse", files)
    files |= {f"{stem}.dist-info/{x}": f"{y}\n".encode() for x, y in about.items()}
    record = io.StringIO()
    rows = [(name, f"sha256={_hash(content)}", len(content)) for name, content in files.items()]
    csv.writer(record).writerows([*rows, (f"{stem}.dist-info/RECORD", "", "")])
    files[f"{stem}.dist-info/RECORD"] = record.getvalue().encode()
    return zipped(files)


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def under(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
