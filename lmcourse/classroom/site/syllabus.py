"""The syllabus: the instructor's own words, and then the rules as course.toml sets them."""

import re
from collections.abc import Iterator

from lmcourse.classroom.course import Course, read_text
from lmcourse.classroom.settings import Category, Settings
from lmcourse.classroom.teaching.links import as_text
from lmcourse.terminal import count

OWN_TEXT = "syllabus.md"
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)  # a note to oneself, which a page's source shows


def syllabus(course: Course, settings: Settings, topics: list[str]) -> str:
    """No student is named: their extensions and excuses are not read."""
    path = course.root / OWN_TEXT
    own = _COMMENT.sub("", read_text(path)) if path.exists() else ""
    sections = {
        "Lectures": "\n".join(f"- {topic}" for topic in topics),
        "Your grade": "\n\n".join(_grade(settings)),
        "Late work": " ".join(_lateness(settings)),
    }
    title = "" if own.lstrip().startswith("# ") else "# Syllabus"
    return "\n\n".join([title, own, *(f"## {x}\n\n{text}" for x, text in sections.items() if text)])


def _grade(settings: Settings) -> Iterator[str]:
    if settings.categories:
        yield "\n".join(_category(name, x) for name, x in settings.categories.items())
    if settings.letters:
        letters = sorted(settings.letters.items(), key=lambda pair: -pair[1])
        rows = (f"| {as_text(letter)} | {lowest:g} |" for letter, lowest in letters)
        yield "\n".join(["| Letter | Lowest percentage |", "| :-- | --: |", *rows])


def _category(name: str, category: Category) -> str:
    weight = "by its points" if category.weight is None else f"for {category.weight:g}%"
    line = (
        f"- **{as_text(name)}** counts {weight}: {', '.join(map(as_text, category.assignments))}."
    )
    if category.count_equally:
        line += " These count equally."
    if category.drop_lowest:
        line += (
            f" We leave out the {count(category.drop_lowest, 'score')} that would hurt you most."
        )
    return line


def _lateness(settings: Settings) -> Iterator[str]:
    late = settings.late
    if late.grace_minutes:
        yield f"Work is on time up to {count(late.grace_minutes, 'minute')} after its due date."
    if late.percent_per_day:
        yield (
            f"Each day late, or part of a day, costs {late.percent_per_day:g}% of the "
            "assignment's points."
        )
    if late.slip_days:
        yield (
            f"You have {count(late.slip_days, 'slip day')} for the term. A slip day covers one "
            "day late at no cost, and they go to your late work in the order of its due dates."
        )
    own = {
        x: days for x in settings.assignments if (days := settings.terms(x).last_day) is not None
    }
    if late.last_day is not None:
        yield f"Work that is {_beyond(late.last_day)} scores 0{', except as follows' * bool(own)}."
    for name, days in own.items():
        yield f"{as_text(name)} scores 0 if it is {_beyond(days)}."


def _beyond(days: int) -> str:
    return f"more than {count(days, 'day')} late" if days else "late"
