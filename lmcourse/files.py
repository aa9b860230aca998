"""Listing, replacing and removing files in the same way on every system, and digests."""

import contextlib
import errno
import fnmatch
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import psutil

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$)", re.IGNORECASE)
_DRAFT = re.compile(r"\..+\.([0-9]{1,9})\.draft(-journal)?")  # SQLite adds the journal


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which then takes the place of `path`. Nobody meets half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _clear_drafts(path.parent)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _clear_drafts(folder: Path) -> None:
    """Remove the drafts of processes that were killed."""
    with contextlib.suppress(OSError):  # another user's, or a folder that may not be listed
        for path in folder.glob(".*.draft*"):
            if (found := _DRAFT.fullmatch(path.name)) and not psutil.pid_exists(int(found[1])):
                path.unlink()


def write_whole(path: Path, content: bytes) -> None:
    """Write all of a file or none of it."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def is_cut_short(path: Path, whole: bytes) -> bool:
    """Whether a notebook is only the start of `whole`, so that mending it can lose nothing."""
    if path.suffix != ".ipynb" or path.is_symlink() or not path.is_file():
        return False
    return path.stat().st_size < len(whole.rstrip()) and whole.startswith(path.read_bytes())


def files_in(folder: Path, ignore: Sequence[str] = ()) -> dict[str, Path]:
    """The files below a folder, by their place in it, but for names that fit `ignore`."""

    def fits(name: str, pattern: str) -> bool:  # as in a shell, * passes over a hidden name
        return fnmatch.fnmatch(name, pattern) and name.startswith(".") == pattern.startswith(".")

    def wanted(names: list[str]) -> list[str]:
        return sorted(x for x in names if not any(fits(x, pattern) for pattern in ignore))

    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = wanted(folders)
        for path in (Path(parent, name) for name in wanted(names)):
            found[path.relative_to(folder).as_posix()] = path
    return found


def remove_folder(folder: Path) -> None:
    """Remove a folder, if it is there."""
    for path in files_in(folder).values() if os.name == "nt" else []:
        path.chmod(0o644)  # Windows removes no read-only file
    if folder.exists():
        shutil.rmtree(folder)


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def is_device(name: str) -> bool:
    """Whether Windows keeps this name for itself, and allows no such file."""
    return bool(_DEVICE.match(name))


def digest(content: object) -> str:
    """A short text that changes whenever these bytes, or these plain data, change."""
    if not isinstance(content, bytes):
        content = json.dumps(content, sort_keys=True, default=str).encode()
    return hashlib.sha256(content).hexdigest()


def digest_of_files(files: Mapping[str, bytes]) -> str:
    return digest({name: digest(content) for name, content in files.items()})


def digest_of_folder(folder: Path) -> str:
    return digest_of_files({name: path.read_bytes() for name, path in files_in(folder).items()})
