"""Writing a course.toml that has settings in it, and still explains the others."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

TEMPLATE = Path(__file__).with_name("course.toml")
_EXAMPLES = "# The rest of this file"


def course_file(settings: Mapping[str, Any]) -> bytes:
    head, mark, examples = TEMPLATE.read_text(encoding="utf-8").partition(_EXAMPLES)
    tables = {key: value for key, value in settings.items() if isinstance(value, dict)}
    plain = {key: value for key, value in settings.items() if key not in tables}
    for key, value in (plain | tables.pop("late", {})).items():
        line = tomlkit.dumps({key: value}).replace("\\", r"\\")
        head = re.sub(rf"(?m)^(# )?{key} = .*\n", line, head)
    document = tomlkit.item(tables)
    if "calendar" in tables:
        head += _calendar(tables["calendar"])
        del document["calendar"]
    return f"{head}{tomlkit.dumps(document)}\n{mark}{examples}".encode()


def _calendar(calendar: Mapping[str, Any]) -> str:
    """A line for each week, so that one can be moved."""
    start = f"start = {calendar['start']}" if "start" in calendar else "# start = 2026-09-07"
    breaks = tomlkit.item(calendar.get("breaks", [])).as_string()
    weeks = (f"  {tomlkit.item(week).as_string()},\n" for week in calendar.get("weeks", []))
    return (
        f"[calendar]\n{start}  # the first day of term\n"
        f"breaks = {breaks}  # any one day of each week that has no class\n"
        "# A line for each week: the numbers of its lectures, and any notes in quotes.\n"
        f"weeks = [\n{''.join(weeks)}]\n\n"
    )
