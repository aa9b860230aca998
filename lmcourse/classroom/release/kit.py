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
import zipfile
from collections.abc import Mapping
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


def write_kit(handout: Handout, path: Path) -> None:
    if path.suffix.lower() != ".zip":
        raise CourseError(f"A kit is a zip file. Give a name such as {path.stem or 'kit'}.zip.")
    if path.exists() and not _is_kit(path):
        raise CourseError(f"{path} is there already, and is not a kit. Give another name.")
    write_whole(path, kit_bytes(handout))


def kit_bytes(handout: Handout) -> bytes:
    name, wheel = library_wheel(_under("_materials", handout.materials))
    made = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")
    readme = (_HERE / "templates" / "kit.txt").read_text(encoding="utf-8")
    homework = ", ".join(handout.assignments) or "none yet"
    kit = {
        "README.txt": readme.format(label=handout.label, homework=homework).encode(),
        "start.py": (_HERE / "kit_start.py").read_bytes(),
        "kit.json": json.dumps({"course": handout.label, "wheel": name, "made": made}).encode(),
        name: wheel,
    }
    return _zipped(_under(_FOLDER, kit))


def library_wheel(added: Mapping[str, bytes]) -> tuple[str, bytes]:
    """The name and content of a wheel of the library, with these files and no solution."""
    package = _files(Path(lmcourse.__file__).parent)
    contents = {name: data for name, data in package.items() if not name.startswith(_KEPT_BACK)}
    return _wheel(_under("lmcourse", {**contents, **added}))


def _is_kit(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, f"{_FOLDER}/kit.json").exists()


def _wheel(files: Mapping[str, bytes]) -> tuple[str, bytes]:
    installed = distribution("lmcourse")
    stem = f"lmcourse-{installed.version}"
    metadata = [
        "Metadata-Version: 2.1",
        "Name: lmcourse",
        f"Version: {installed.version}",
        f"Requires-Python: {installed.metadata['Requires-Python']}",
        *(f"Requires-Dist: {x}" for x in installed.requires or [] if "extra ==" not in x),
    ]
    about = {
        "METADATA": "\n".join(metadata),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "entry_points.txt": "[console_scripts]\nlmcourse = lmcourse.cli:app",
        "LICENSE": installed.read_text("licenses/LICENSE") or "MIT",
    }
    files = {**files, **{f"{stem}.dist-info/{x}": f"{y}\n".encode() for x, y in about.items()}}
    record = io.StringIO()
    rows = [(name, f"sha256={_hash(content)}", len(content)) for name, content in files.items()]
    csv.writer(record).writerows([*rows, (f"{stem}.dist-info/RECORD", "", "")])
    files[f"{stem}.dist-info/RECORD"] = record.getvalue().encode()
    return f"{stem}-py3-none-any.whl", _zipped(files)


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def _files(folder: Path) -> dict[str, bytes]:
    return {x: path.read_bytes() for x, path in files_in(folder, [".*", "__pycache__"]).items()}


def _under(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
