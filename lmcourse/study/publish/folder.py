"""Putting a built book into a folder that may also hold its owner's files."""

import hashlib
import json
import os
import shutil
from pathlib import Path

_RECORD = ".lmcourse-book.json"  # the digest of each file as it was written


class BookError(Exception):
    """The book cannot be built as asked; the message says what to do."""


def publish(built: Path, folder: Path) -> None:
    """Copy the book in. Only an earlier book's files, if unedited, are replaced or removed."""
    files = (path for path in built.rglob("*") if path.is_file())
    new = {path.relative_to(built).as_posix(): _digest(path) for path in files}
    changed = [name for name, digest in new.items() if _digest(folder / name) != digest]
    check_room(folder, *changed)
    for name in _unedited(folder).difference(new):
        (folder / name).unlink()
        for above in Path(name).parents[:-1]:
            if not any((folder / above).iterdir()):
                (folder / above).rmdir()
    for name in changed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built / name, folder / name)
    (folder / _RECORD).write_text(json.dumps(new, indent=1), encoding="utf-8")


def check_room(folder: Path, *names: str) -> None:
    """Refuse if writing any of these files would lose something."""
    if folder.exists() and not folder.is_dir():
        raise BookError(f"{folder} is a file. Give the name of a folder.")
    ours = _unedited(folder)
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            raise BookError(
                f"The book would replace {folder / name}, which is yours or has been edited. "
                "Move that file, or give another folder."
            )


def _unedited(folder: Path) -> set[str]:
    try:
        record = dict(json.loads((folder / _RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return set()
    inside = (name for name in record if (folder / name).resolve().is_relative_to(folder.resolve()))
    return {name for name in inside if _digest(folder / name) == record[name]}


def _digest(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
