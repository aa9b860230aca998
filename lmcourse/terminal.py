"""Printing for the `lmcourse` command, and the counts and lists in its messages."""

import sys
from pathlib import Path

from rich.console import Console


def print_in_utf8() -> None:
    """A pipe or a file on Windows would get cp1252, which has no ✓ and no ż."""
    for stream in [sys.stdout, sys.stderr]:
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def console(stderr: bool = False) -> Console:
    # Names and paths are the user's text: `[bold]` and `:smile:` must print as they are.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str, stderr: bool = False) -> None:
    console(stderr).print(text, soft_wrap=True)


def say_list(names: list[str], title: str) -> None:
    if names:
        say(printable(f"{title}: {', '.join(names)}."))


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], most: int) -> str:
    """The first few names, and how many more there are."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest} more" if rest > 0 else "")


def printable(text: str) -> str:
    """A student's name or file must not steer the terminal."""
    return "".join(x if x.isprintable() else " " for x in text)
