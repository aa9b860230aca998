"""The progress file: one small SQLite database at the root of a learner's workspace.

SQLite makes notebooks take turns, on every system, and undoes a write that was cut short. Nothing
here raises: a file that cannot be used is left as it is, and the learner is told once.
"""

import contextlib
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

FILE_NAME = "lmcourse-progress.db"
VERSION = 1

# "shown": the solution was asked for. "passing": only the visible checks were run, and they pass.
Outcome = Literal["right", "wrong", "shown", "passing", "written"]

_WORKSPACE_MARK = ".lmcourse/workspace.json"
_MOST_ANSWERS, _RECENT_DRILLS = 2000, 10
_PATIENCE = 10  # seconds to wait for another notebook's write
_SCHEMA = [
    """CREATE TABLE answers (
        source TEXT NOT NULL, name TEXT NOT NULL, first TEXT NOT NULL, latest TEXT NOT NULL,
        PRIMARY KEY (source, name))""",
    "CREATE TABLE drills (kind TEXT PRIMARY KEY, recent TEXT NOT NULL)",
    f"PRAGMA user_version = {VERSION}",
]
_UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PERM")

_told: set[Path] = set()


class _Newer(Exception):
    """The file is in a format that came after this one."""


@dataclass(frozen=True)
class Entry:
    """How a question went the first time, and how it stands. Repeats change neither."""

    first: str
    latest: str

    @property
    def is_done(self) -> bool:
        return self.latest in ("right", "passing", "written")

    @property
    def was_missed(self) -> bool:
        return self.first in ("wrong", "shown")


@dataclass(frozen=True)
class History:
    """Answers by source (such as "lecture02" or "hw01") and name; drills by kind, oldest first."""

    answers: dict[str, dict[str, Entry]] = field(default_factory=dict)
    drills: dict[str, list[str]] = field(default_factory=dict)


def lecture_source(number: int) -> str:
    """What a lecture's exercises and quiz are filed under."""
    return f"lecture{number:02}"


def find_workspace(folder: Path) -> Path | None:
    """The workspace that is, or holds, this folder."""
    with contextlib.suppress(OSError):
        folder = folder.resolve()
        return next((x for x in [folder, *folder.parents] if (x / _WORKSPACE_MARK).is_file()), None)
    return None


class Journal:
    """The progress of the workspace around `folder`. Outside a workspace it keeps nothing."""

    def __init__(self, folder: Path = Path()) -> None:
        self.workspace = find_workspace(folder)
        self.path = self.workspace / FILE_NAME if self.workspace else None
        self.trouble = ""  # why the file could not be used, the last time that it was needed

    def record(self, source: str, outcomes: Mapping[str, Outcome], may_undo: bool = False) -> None:
        """Note how questions stand. One that is done stays done, unless `may_undo`."""
        if not (self.path and outcomes):
            return
        with self._reporting(), _opened(self.path, to_write=True) as (database, history):
            for name, outcome in outcomes.items():
                old = history.answers.get(source, {}).get(name)
                if old and old.latest == outcome:
                    continue
                if old and old.is_done and (outcome == "shown" or not may_undo):
                    continue
                row = (source, name, old.first if old else outcome, outcome)
                database.execute("REPLACE INTO answers VALUES (?, ?, ?, ?)", row)
            database.execute(
                "DELETE FROM answers WHERE rowid IN "
                "(SELECT rowid FROM answers ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                [_MOST_ANSWERS],
            )

    def forget(self, source: str, names: Collection[str]) -> None:
        """Make these questions untried. Misses go too, or only the misses would be left."""
        if not (self.path and self.path.exists() and names):
            return
        with self._reporting(), _opened(self.path, to_write=True) as (database, _):
            rows = [(source, name) for name in names]
            database.executemany("DELETE FROM answers WHERE source = ? AND name = ?", rows)

    def record_drill(self, kind: str, outcome: Outcome) -> None:
        """Note how the first try at one problem went."""
        if not self.path:
            return
        with self._reporting(), _opened(self.path, to_write=True) as (database, history):
            recent = [*history.drills.get(kind, []), outcome][-_RECENT_DRILLS:]
            database.execute("REPLACE INTO drills VALUES (?, ?)", (kind, " ".join(recent)))

    def read(self) -> History:
        """All that is recorded: nothing, if the file cannot be used."""
        with self._reporting():
            if self.path and self.path.exists():
                with _opened(self.path, to_write=False) as (_, history):
                    return history
        return History()

    def notice(self) -> str:
        """The trouble with the file, if this process has not told the learner of it yet."""
        if not (self.trouble and self.path) or self.path in _told:
            return ""
        _told.add(self.path)
        return self.trouble

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError, _Newer) as error:
            self.trouble = f"Your progress is not being saved: {self.path} {_explain(error)}"


@contextlib.contextmanager
def _opened(path: Path, to_write: bool) -> Iterator[tuple[sqlite3.Connection, History]]:
    """One transaction. The whole file is read and checked before anything is written to it."""
    database = sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)
    with contextlib.closing(database):
        database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise _Newer
        is_new = version == 0 and not database.execute("SELECT 1 FROM sqlite_master").fetchall()
        if is_new and to_write:
            for statement in _SCHEMA:
                database.execute(statement)
        yield database, History() if is_new else _load(database, version)
        database.execute("COMMIT")


def _load(database: sqlite3.Connection, version: int) -> History:
    if version != VERSION or database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
        raise ValueError("not a sound progress file")
    history, outcomes = History(), set()
    for source, name, first, latest in database.execute("SELECT * FROM answers").fetchall():
        history.answers.setdefault(source, {})[name] = Entry(first, latest)
        outcomes |= {first, latest}
    for kind, recent in database.execute("SELECT * FROM drills").fetchall():
        history.drills[kind] = str(recent).split()
        outcomes.update(history.drills[kind])
    if not outcomes <= set(get_args(Outcome)):
        raise ValueError("an unknown outcome")
    return history


def _explain(error: Exception) -> str:
    code = getattr(error, "sqlite_errorname", "")
    if isinstance(error, _Newer):
        cause = "is from a newer lmcourse. Upgrade lmcourse to use it."
    elif code.startswith("SQLITE_BUSY"):
        cause = "is locked by another program. Close that program."
    elif isinstance(error, OSError) or code.startswith(_UNWRITABLE):
        cause = "cannot be written. Check its permissions, and that the disk has room."
    else:
        cause = "is damaged. Restore a copy, or rename it to begin a new record."
    return f"{cause} The file is left as it is, and everything else works."
