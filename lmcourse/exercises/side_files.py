"""The files that a key may read: the instructor's own copies, in a folder that only keys enter."""

import contextlib
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path

from lmcourse.files import digest

# A digest of the files that keys now see. Whatever remembers a key's result must go by it too.
in_use = ContextVar("in_use", default="")
_one_at_a_time = threading.RLock()  # threads share their working folder


class SideFiles:
    """While it is entered, these files are in the working folder. With none, that stays put."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._digest = digest({name: digest(content) for name, content in files.items()})
        self._folder = None
        if files:
            self._folder = tempfile.TemporaryDirectory(prefix="keys-", ignore_cleanup_errors=True)
            for name, content in files.items():
                path = Path(self._folder.name, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        if not self._folder:
            yield
            return
        token = in_use.set(self._digest)
        try:
            with _one_at_a_time, contextlib.chdir(self._folder.name):
                yield
        finally:
            in_use.reset(token)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()


@contextlib.contextmanager
def beside(files: Mapping[str, bytes]) -> Iterator[None]:
    """Let the keys that run in this block read these files."""
    with contextlib.closing(SideFiles(files)) as folder, folder.entered():
        yield
