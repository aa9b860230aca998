"""The term's schedule, as a page and as a file for a calendar program."""

import datetime
from collections.abc import Iterator, Mapping

from lmcourse.classroom.calendar import WEEK, InWeek, monday_of, spelt
from lmcourse.classroom.release.handout import Handout
from lmcourse.classroom.settings import Settings
from lmcourse.classroom.teaching.links import as_text, link_to

CALENDAR_FILE = "calendar.ics"


def schedule(settings: Settings, handout: Handout, pages: Mapping[str, str]) -> str:
    """`pages` has the page of each assignment that is open."""
    text = ["# Schedule"]
    if has_dates(settings):
        text.append(f"[Add these dates to your calendar]({CALENDAR_FILE}).")
    text += ["## Week by week", _table(_weeks(settings, handout))]
    dated = [x for x, terms in settings.assignments.items() if terms.opens or terms.due]
    rows = [
        [
            f"[{as_text(name)}]({pages[name]})" if name in pages else as_text(name),
            *(_when(time) for time in [settings.terms(name).opens, settings.terms(name).due]),
        ]
        for name in sorted({*dated, *pages}, key=lambda x: (_due(settings, x), x))
    ]
    if rows:
        text.append("## Assignments")
        if (
            any(terms.due or terms.opens for terms in settings.assignments.values())
            and settings.timezone
        ):
            text.append(f"Times are in the time zone {as_text(settings.timezone)}.")
        text.append(_table(iter([["Assignment", "Opens", "Due"], *rows])))
    return "\n\n".join(text)


def has_dates(settings: Settings) -> bool:
    return bool(settings.calendar.start or any(_times(settings)))


def calendar_file(settings: Settings, handout: Handout) -> bytes:
    """An event keeps its id when its date moves, so that a calendar moves it and adds no other."""
    import icalendar

    calendar, titles = icalendar.Calendar(), {x.number: x.title for x in handout.lectures}
    calendar.update({"version": "2.0", "prodid": "lmcourse", "x-wr-calname": settings.title})
    now = datetime.datetime.now(datetime.UTC)

    def add(name: str, words: str, start: datetime.date, end: datetime.date) -> None:
        event = icalendar.Event()
        fields = {"uid": f"{name}.{handout.label}", "summary": f"{settings.title}: {words}"}
        for field, value in (fields | {"dtstamp": now, "dtstart": start, "dtend": end}).items():
            event.add(field, value)
        calendar.add_component(event)

    for number, week in enumerate(settings.calendar.weeks if settings.calendar.start else [], 1):
        day = _first_day(settings, number)
        topics = "; ".join(titles[x] if isinstance(x, int) else x for x in week)
        words = f"week {number}. {topics}".removesuffix(". ")
        add(f"week-{number}", words, day, day + datetime.timedelta(days=1))
    for number, day in enumerate(sorted(set(map(monday_of, settings.calendar.breaks))), 1):
        add(f"break-{number}", "no class this week", day, day + WEEK)
    for name, words, time in _times(settings):
        time = time.astimezone(datetime.UTC)
        add(f"{name}-{words.split()[-1]}", f"{name} {words}", time, time)
    return bytes(calendar.to_ical())


def _weeks(settings: Settings, handout: Handout) -> Iterator[list[str]]:
    calendar, lectures = settings.calendar, {x.number: link_to(x) for x in handout.lectures[1:]}
    if not calendar.weeks:
        yield from [["Lectures, in order"], *([link] for link in lectures.values())]
        return
    yield ["Week", *["From"] * bool(calendar.start), "In class"]
    breaks = sorted(set(map(monday_of, calendar.breaks)))
    for number, week in enumerate(calendar.weeks, 1):
        while breaks and breaks[0] < calendar.monday(number):
            yield ["–", _day(breaks.pop(0)), "No class"]
        topics = "<br>".join(lectures[x] if isinstance(x, int) else as_text(x) for x in week)
        day = [_day(_first_day(settings, number))] if calendar.start else []
        yield [str(number), *day, topics]


def _times(settings: Settings) -> Iterator[tuple[str, str, datetime.datetime]]:
    for name, terms in settings.assignments.items():
        for words, time in [("opens", terms.opens), ("is due", terms.due)]:
            if isinstance(time, datetime.datetime):
                yield name, words, time


def _first_day(settings: Settings, week: int) -> datetime.date:
    assert settings.calendar.start
    return max(settings.calendar.monday(week), settings.calendar.start)


def _due(settings: Settings, name: str) -> float:
    return due.timestamp() if (due := settings.terms(name).due) else float("inf")


def _when(time: datetime.datetime | InWeek | None) -> str:
    return f"week {time.week}" if isinstance(time, InWeek) else spelt(time) if time else ""


def _day(day: datetime.date) -> str:
    return f"{day.day} {day:%b}"


def _table(rows: Iterator[list[str]]) -> str:
    head = next(rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, [":--"] * len(head), *rows])
