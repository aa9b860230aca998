"""The weeks of a term, and times that are given by week and day."""

import datetime
import itertools
import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

WEEK = datetime.timedelta(weeks=1)
_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_IN_WEEK = re.compile(r"week +([1-9]\d?),? +([a-z]{3,9}),? +([01]?\d|2[0-3]):([0-5]\d)")


@dataclass(frozen=True)
class InWeek:
    """A time that moves with the start of term and with its breaks."""

    week: int
    day: int  # Monday is 0
    time: datetime.time

    @classmethod
    def read(cls, text: str) -> "InWeek | None":
        """
        >>> InWeek.read("Week 3, Fri 23:59")
        InWeek(week=3, day=4, time=datetime.time(23, 59))
        """
        if not (found := _IN_WEEK.fullmatch(text.strip().lower())):
            return None
        time = datetime.time(int(found[3]), int(found[4]))
        days = (number for number, name in enumerate(_DAYS) if name.startswith(found[2]))
        return next((cls(int(found[1]), day, time) for day in days), None)


def _date(value: object) -> datetime.date:
    if type(value) is not datetime.date or not 1970 < value.year < 3000:
        raise ValueError("give a date, without quotes or a time, as in 2026-09-07")
    return value


def _week(value: object) -> object:
    if not isinstance(value, list) or any(type(entry) not in (int, str) for entry in value):
        raise ValueError('give each week as a list of lectures and notes, as in [7, "Midterm"]')
    return value


Date = Annotated[datetime.date, BeforeValidator(_date)]


class Calendar(BaseModel):
    """Weeks run from Monday to Sunday. A break is a whole week, and has no number."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    start: Date | None = None
    breaks: list[Date] = []
    weeks: list[Annotated[list[int | str], BeforeValidator(_week)]] = []

    @property
    def lectures(self) -> list[int]:
        """In the order of teaching."""
        return [entry for week in self.weeks for entry in week if isinstance(entry, int)]

    def monday(self, week: int) -> datetime.date:
        """The first day of a week. The numbers go on after the last week of teaching."""
        assert self.start
        off = set(map(monday_of, self.breaks))
        mondays = (monday_of(self.start) + passed * WEEK for passed in itertools.count())
        return next(itertools.islice((x for x in mondays if x not in off), week - 1, None))

    def when(self, time: InWeek) -> datetime.datetime:
        day = self.monday(time.week) + datetime.timedelta(days=time.day)
        return datetime.datetime.combine(day, time.time)


def monday_of(day: datetime.date) -> datetime.date:
    return day - datetime.timedelta(days=day.weekday())


def spelt(time: datetime.datetime) -> str:
    """
    >>> spelt(datetime.datetime(2026, 10, 2, 23, 59))
    'Fri 2 Oct 2026, 23:59'
    """
    return f"{time:%a} {time.day} {time:%b %Y, %H:%M}"
