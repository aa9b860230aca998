"""Reads a download, zipped or not, without trusting the names or the sizes in it."""

import contextlib
import datetime
import functools
import io
import math
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from lmcourse.classroom.course import CourseError

MEGABYTE = 10**6
MAX_DOWNLOAD_MB, MAX_DOWNLOAD_FILES = 4_000, 100_000  # unpacked, with every zip inside
MAX_ATTEMPT_MB, MAX_ATTEMPT_FILES = 200, 5_000
MAX_STUDENT_MB = 400  # all of one student's attempts in a download
MAX_DEPTH = 3  # zips within zips
_LONGEST_PATH = 1_000
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)

Writer = Literal["Moodle", "script", "other"]


class Refused(CourseError):
    """The message completes a sentence that begins with the archive's name."""


@dataclass(frozen=True)
class Member:
    """A file, not yet read."""

    path: str
    size: int
    read: Callable[[], bytes]
    time: datetime.datetime | None = None  # as a zip gives it, with no zone
    writer: Writer = "other"  # of its zip. Any other may have dated it by a later copy

    @property
    def is_litter(self) -> bool:
        return any(part in _LITTER or part.startswith("._") for part in self.path.split("/"))

    @property
    def is_zip(self) -> bool:
        return self.path.lower().endswith(".zip")


@dataclass
class Allowance:
    """How much may be unpacked. It is spent before anything is read."""

    megabytes: float
    files: int
    _bytes_spent: int = 0
    _files_spent: int = 0

    def spend(self, size: int, files: int) -> None:
        self._bytes_spent += size
        self._files_spent += files
        if self._bytes_spent > self.megabytes * MEGABYTE:
            raise Refused(f"is over the limit of {self.megabytes:,} MB when unpacked")
        if self._files_spent > self.files:
            raise Refused(f"holds more than the limit of {self.files:,} files")


@contextlib.contextmanager
def opened(path: Path) -> Iterator[list[Member]]:
    """The files in a zip or a folder. They are weighed later, once it is known whose they are."""
    allowance = Allowance(math.inf, MAX_DOWNLOAD_FILES)
    if path.is_dir():
        yield _folder_items(path, allowance)
    else:
        with path.open("rb") as file:
            yield zip_items(file, allowance)


def zip_items(file: IO[bytes], allowance: Allowance) -> list[Member]:
    """zipfile never returns more than an entry's declared size, so those sizes can be trusted."""
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE as error:
        raise Refused("is not a zip file, or is cut short") from error
    entries = archive.infolist()
    allowance.spend(sum(entry.file_size for entry in entries), len(entries))
    items = []
    for entry in entries:
        name = _name(entry)
        if re.match(r"/|[A-Za-z]:/", name) or ".." in name.split("/"):
            raise Refused(f"has a path that leads outside it, {name!r:.80}")
        if len(name) > _LONGEST_PATH:
            raise Refused(f"has a path of more than {_LONGEST_PATH:,} characters")
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise Refused(f"holds a link, {name!r:.80}")
        if entry.flag_bits & 1:
            raise Refused("needs a password")
        # zipfile would unpack bzip2 and LZMA whole before it looked at the size.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused("is not compressed as an ordinary zip is")
        path = "/".join(part for part in name.split("/") if part not in ("", "."))
        if path and not name.endswith("/"):
            read = functools.partial(_read, archive, entry)
            items.append(Member(path, entry.file_size, read, _time(entry), _writer(entry)))
    return items


def unpacked_size(item: Member) -> int:
    """The bytes that a file will take, going by a zip's own list. 0 if it is left out."""
    if item.size > MAX_ATTEMPT_MB * MEGABYTE:
        return 0
    if item.is_zip:
        with contextlib.suppress(Refused):  # it will stay unopened
            allowance = Allowance(MAX_ATTEMPT_MB, MAX_ATTEMPT_FILES)
            return item.size + sum(x.size for x in zip_items(io.BytesIO(item.read()), allowance))
    return item.size


def unzipped(content: bytes, allowance: Allowance, depth: int = 1) -> list[tuple[str, bytes]]:
    """Every file in a student's zip, and in the zips within it."""
    if depth > MAX_DEPTH:
        raise Refused(f"has zips within zips, past the limit of {MAX_DEPTH} deep")
    files = []
    for item in zip_items(io.BytesIO(content), allowance):
        if item.is_litter:
            continue
        files.append((item.path, item.read()))
        if item.is_zip and zipfile.is_zipfile(io.BytesIO(files[-1][1])):
            inner = unzipped(files[-1][1], allowance, depth + 1)
            if any(path.lower().endswith(".ipynb") for path, _ in inner):  # else it is data
                files[-1:] = [(f"{item.path[:-4]}/{path}", data) for path, data in inner]
    return files


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & 0x800:  # macOS writes UTF-8 without setting the flag that says so
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _time(entry: zipfile.ZipInfo) -> datetime.datetime | None:
    with contextlib.suppress(ValueError):
        if entry.date_time[0] > 1980:  # that year stands for no date
            return datetime.datetime(*entry.date_time)
    return None


def _writer(entry: zipfile.ZipInfo) -> Writer:
    if entry.create_system == 6:  # Moodle's library, ZipStream, says that it runs on OS/2
        return "Moodle"
    # `ZipFile.writestr` gives this mode, which no file on a disk has.
    return "script" if entry.external_attr == 0o600 << 16 else "other"


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _DAMAGE as error:
        raise Refused(f"is damaged at {_name(entry)!r:.80}") from error


def _folder_items(folder: Path, allowance: Allowance) -> list[Member]:
    def fail(error: OSError) -> None:
        raise error

    items = []
    for parent, folders, files in os.walk(folder, onerror=fail):
        folders.sort()
        for path in (Path(parent, name) for name in sorted(folders + files)):
            status = path.lstat()
            name = unicodedata.normalize("NFC", path.relative_to(folder).as_posix())
            if stat.S_ISREG(status.st_mode):
                allowance.spend(status.st_size, 1)
                time = datetime.datetime.fromtimestamp(status.st_mtime)
                items.append(Member(name, status.st_size, path.read_bytes, time))
            elif not stat.S_ISDIR(status.st_mode):
                raise Refused(f"holds a link or a special file, {name!r:.80}")
    return items
