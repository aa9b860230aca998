"""course.toml: the calendar, due dates, the late policy and its exceptions, groups and grades."""

import datetime
import functools
import re
import tomllib
import zoneinfo
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from lmcourse.classroom.calendar import Calendar, InWeek, monday_of, spelt
from lmcourse.classroom.course import Course, CourseError, read_text
from lmcourse.classroom.gradebook import read_receipts, read_roster
from lmcourse.classroom.gradebook.rows import owner
from lmcourse.classroom.people import Roster
from lmcourse.spelling import did_you_mean

FILE = "course.toml"
TOTAL = "total"  # the one question of marks that are entered by total


def _moment(value: object) -> datetime.datetime:
    if isinstance(value, dict):
        raise ValueError('put a name that has a dot in quotes, as in "ann.lee"')
    if not isinstance(value, datetime.datetime) or not 1970 < value.year < 3000:
        raise ValueError("give a date and a time, without quotes, as in 2026-10-01 23:59:00")
    return value


def _moment_or_week(value: object) -> object:
    return value if isinstance(value, InWeek) else _moment(value)


def _by_question(value: object) -> object:
    return value if isinstance(value, dict) else {TOTAL: value}


Moment = Annotated[datetime.datetime, BeforeValidator(_moment)]
Points = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Percent = Annotated[float, Field(ge=0, le=100)]
Days = Annotated[int, Field(ge=0, le=1000)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Late(_Section):
    grace_minutes: int = Field(default=0, ge=0, le=100_000)
    percent_per_day: Percent = 0
    slip_days: Days = 0
    last_day: Days | None = None  # counted from the student's own due date

    @property
    def has_policy(self) -> bool:
        """Whether lateness can cost anything."""
        return bool(self.percent_per_day) or self.last_day is not None


class Category(_Section):
    assignments: list[str] = Field(min_length=1)
    weight: Percent | None = None
    drop_lowest: int = Field(default=0, ge=0)
    count_equally: bool = False


class Terms(_Section):
    """The settings of one assignment."""

    # A time in a week stays so only while the term has no start.
    opens: Annotated[datetime.datetime | InWeek, BeforeValidator(_moment_or_week)] | None = None
    due: Moment | None = None
    last_day: Days | None = None
    entered_points: Annotated[dict[str, Points], BeforeValidator(_by_question)] = {}
    practice: bool = True
    column: str | None = None
    out_of: Points | None = None
    extensions: dict[str, Moment] = {}
    handed_in: dict[str, Moment] = {}
    chosen: dict[str, Moment] = {}
    excused: list[str] = []
    accept_drafts: list[str] = []
    ignore_moodle_due: bool = False
    groups: list[list[str]] = []

    @property
    def entered(self) -> bool:
        """Whether its marks are given elsewhere."""
        return bool(self.entered_points)


class Settings(_Section):
    """As `read_settings` returns them, students go by their id, and every time has its zone."""

    format: Literal[1]
    title: str = "Linear regression"
    site: str | None = None
    timezone: str | None = None
    exchange: str | None = None
    dropped: list[str] = []
    calendar: Calendar = Calendar()
    late: Late = Late()
    categories: dict[str, Category] = {}
    letters: dict[str, Percent] = {}
    assignments: dict[str, Terms] = {}

    @property
    def zone(self) -> datetime.tzinfo:
        """UTC stands in only where no date is set, so that no lateness depends on it."""
        return zoneinfo.ZoneInfo(self.timezone) if self.timezone else datetime.UTC

    def terms(self, assignment: str) -> Terms:
        return self.assignments.get(assignment) or Terms()

    def names(self, course: Course) -> list[str]:
        """The course's assignments, with those whose marks are entered."""
        return sorted(
            {*course.assignments(), *(x for x in self.assignments if self.terms(x).entered)}
        )

    def last_day(self, assignment: str) -> int | None:
        own = self.terms(assignment).last_day
        return self.late.last_day if own is None else own

    def overrides_after(self, assignment: str) -> datetime.datetime | None:
        """A student's due date in Moodle counts if it is later than this."""
        terms, grace = self.terms(assignment), datetime.timedelta(minutes=self.late.grace_minutes)
        return terms.due + grace if terms.due and not terms.ignore_moodle_due else None

    def charges_lateness(self, assignment: str) -> bool:
        return bool(self.late.percent_per_day) or self.last_day(assignment) is not None


def read_settings(course: Course) -> Settings:
    """The course's settings, or the defaults if it has no course.toml."""
    path = course.root / FILE
    if not path.exists():
        return Settings(format=1)
    try:
        written = tomllib.loads(read_text(path))
        settings = Settings.model_validate(_with_dates(written))
    except tomllib.TOMLDecodeError as error:
        raise CourseError(
            f"Mend {FILE}: {error}. Text goes in straight quotes, a key is set only once, "
            'a letter reads "B+" = 87, and a time reads 2026-10-01 23:59:00.'
        ) from error
    except ValidationError as error:
        raise CourseError("\n".join(str(_explain(x)) for x in error.errors())) from error

    if settings.timezone is not None:
        try:
            check_zone(settings.timezone)
        except CourseError as error:
            raise _mistake("timezone", str(error)) from None
    roster, known, checked = read_roster(course), settings.names(course), {}
    for name in settings.assignments:
        if name not in known:
            raise _mistake(f"assignments.{name}", _no_assignment(name, known))
        checked[name] = _check(course, roster, settings, name)
    _check_calendar(settings.calendar)
    _check_course_grade(settings, known)
    if settings.site is not None and not re.fullmatch(r"https?://[\w.:/~%-]+", settings.site):
        raise _mistake("site", 'give its whole address, as in "https://example.edu/stats101".')
    if settings.late.slip_days and not settings.late.percent_per_day:
        remedy = "Set late.percent_per_day too: with 100, work that they do not cover scores 0."
        raise _mistake("late.slip_days", f"there is no penalty for them to save. {remedy}")
    dropped = [_student(course, roster, known, x, "dropped") for x in settings.dropped]
    return settings.model_copy(update={"assignments": checked, "dropped": dropped})


def _with_dates(written: dict[str, Any]) -> dict[str, Any]:
    """Turn each time like "week 3 Friday 23:59" into a date and a time."""
    settings = Settings.model_validate({x: written[x] for x in written if x != "assignments"})
    sections = written.get("assignments")
    for name, terms in sections.items() if isinstance(sections, dict) else []:
        for key in ["opens", "due"]:
            if isinstance(terms, dict) and isinstance(terms.get(key), str):
                terms[key] = _dated(settings, name, key, terms)
    return written


def _dated(settings: Settings, name: str, key: str, terms: dict[str, Any]) -> object:
    if not (time := InWeek.read(terms[key])):
        raise _mistake(
            f"assignments.{name}.{key}",
            "give a date and a time, without quotes, as in 2026-10-01 23:59:00, or a week of the "
            'calendar, in quotes, as in "week 3 Friday 23:59".',
        )
    if settings.calendar.start:
        return settings.calendar.when(time)
    needs_date = settings.late.has_policy or terms.keys() & {"last_day", "extensions", "handed_in"}
    if key == "due" and needs_date:
        cause = f"the lateness of {name} needs the first day of term, as in start = 2026-09-07."
        raise _mistake("calendar.start", cause)
    return time if key == "opens" else None


def _check_calendar(calendar: Calendar) -> None:
    for number, times in Counter(calendar.lectures).items():
        if times > 1 or not 0 < number < 100:
            raise _mistake(
                "calendar.weeks",
                f"list each lecture, from 1 to 99, once. For {number}, write a note in quotes, "
                f'such as "Lecture {number}, continued".',
            )
    for day in calendar.breaks:
        if not calendar.start or monday_of(day) <= monday_of(calendar.start):
            raise _mistake("calendar.breaks", f"{day} must be in a week after calendar.start.")


def _no_assignment(name: str, known: list[str]) -> str:
    return (
        f"the assignments are {', '.join(known)}.{did_you_mean(name, known)} For marks that are "
        f"given elsewhere, set `entered_points` under [assignments.{name}]."
    )


def _student(course: Course, roster: Roster, assignments: list[str], name: str, key: str) -> str:
    if person := roster.named(name):
        return person.id
    for assignment in assignments:
        if name in course.students(assignment):
            return owner(name, read_receipts(course, assignment).get(name), roster).id
    hint = did_you_mean(name, roster.people, 0.75)
    hint = hint or " Use their login, after `lmcourse roster FILE`."
    raise _mistake(key, f"there is no student {name!r}.{hint}")


def _check_course_grade(settings: Settings, known: list[str]) -> None:
    places: dict[str, str] = {}
    is_weighted = any(x.weight is not None for x in settings.categories.values())
    for name, category in settings.categories.items():
        key = f"categories.{name}"
        for assignment in category.assignments:
            if assignment not in known:
                raise _mistake(f"{key}.assignments", _no_assignment(assignment, known))
            if assignment in places:
                cause = f"{assignment} is already in {places[assignment]}. List it once."
                raise _mistake(f"{key}.assignments", cause)
            places[assignment] = name
        if category.drop_lowest >= len(category.assignments):
            raise _mistake(f"{key}.drop_lowest", "it would leave no assignment. Drop fewer.")
        if category.weight is None and (is_weighted or category.count_equally):
            raise _mistake(f"{key}.weight", "give every category a weight, out of 100 in all.")
    total = sum(x.weight or 0 for x in settings.categories.values())
    if is_weighted and round(total, 6) != 100:
        raise _mistake("categories", f"the weights add up to {total:g}. Make that 100.")
    lowest = list(settings.letters.values())
    if lowest and (0 not in lowest or len(set(lowest)) < len(lowest)):
        cause = "give each letter its own lowest percentage, and the last one 0, as in F = 0."
        raise _mistake("letters", cause)


def _check(course: Course, roster: Roster, settings: Settings, assignment: str) -> Terms:
    terms, where = settings.assignments[assignment], f"assignments.{assignment}"
    if terms.entered:
        if not re.fullmatch(r"[\w-]+", assignment):
            raise _mistake(where, "name it with letters, digits, - and _ only.")
        if course.students(assignment):
            cause = "its work is in submitted/. Enter other marks under another name."
            raise _mistake(f"{where}.entered_points", cause)
        for key in sorted(terms.model_fields_set & {"last_day", "handed_in", "chosen", "groups"}):
            raise _mistake(f"{where}.{key}", "entered marks count as they are given. Remove it.")
    if terms.last_day is not None and not terms.due:
        raise _mistake(f"{where}.last_day", f"this needs a due date, {where}.due.")

    def student(name: str, key: str) -> str:
        return _student(course, roster, [assignment], name, key)

    def by_student(table: str, times: Mapping[str, datetime.datetime]) -> dict[str, Any]:
        found = {}
        for name, time in times.items():
            key = f"{where}.{table}.{name}"
            if due is None and table != "chosen":
                raise _mistake(key, f"this needs a due date, {where}.due.")
            if (who := student(name, key)) in found:
                raise _mistake(key, f"{who} is listed twice.")
            found[who] = _placed(time, settings, key)
            if due and table == "extensions" and found[who] < due:
                raise _mistake(
                    key,
                    f"the extension ends before the due date, which is now {spelt(due)}. "
                    "Make it later, or remove it.",
                )
        return found

    groups = [[student(name, f"{where}.groups") for name in group] for group in terms.groups]
    for member, times in Counter(member for group in groups for member in group).items():
        if times > 1:
            raise _mistake(f"{where}.groups", f"{member} is listed twice.")
    due = terms.due and _placed(terms.due, settings, f"{where}.due")
    opens = terms.opens
    if isinstance(opens, datetime.datetime):
        opens = _placed(opens, settings, f"{where}.opens")
        if due and opens >= due:
            raise _mistake(f"{where}.opens", "it must come before the due date.")
    checked = {
        "opens": opens,
        "due": due,
        "extensions": by_student("extensions", terms.extensions),
        "handed_in": by_student("handed_in", terms.handed_in),
        "chosen": by_student("chosen", terms.chosen),
        "excused": [student(name, f"{where}.excused") for name in terms.excused],
        "accept_drafts": [student(name, f"{where}.accept_drafts") for name in terms.accept_drafts],
        "groups": groups,
    }
    return terms.model_copy(update=checked)


def _placed(time: datetime.datetime, settings: Settings, key: str) -> datetime.datetime:
    if settings.timezone is None:
        raise _mistake("timezone", f'{key} needs one, as in timezone = "America/New_York".')
    if time.tzinfo:
        return time.astimezone(settings.zone)
    time = time.replace(tzinfo=settings.zone)
    if time.utcoffset() != time.replace(fold=1).utcoffset():
        raise _mistake(
            key,
            f"the clocks change then, so {time:%H:%M} comes twice or not at all. "
            f"Choose another time, or add the offset, as in {time.isoformat(' ')}.",
        )
    return time


def check_zone(name: str) -> str:
    if name not in _zones():
        hint = did_you_mean(name, _zones(), 0.75) or ' Name a city, as in "America/New_York".'
        raise CourseError(f"{name!r} is not a place's time zone.{hint}")
    return name


@functools.cache
def _zones() -> frozenset[str]:
    """Not EST or Etc/GMT+5: they are valid names, but ignore daylight saving."""
    places = {x for x in zoneinfo.available_timezones() if "/" in x and not x.startswith("Etc/")}
    return frozenset({*places, "UTC"})


def _explain(error: Any) -> CourseError:
    key = ".".join(map(str, error["loc"]))
    if key == "format":
        return _mistake(key, "this version of lmcourse reads files that begin with format = 1.")
    if error["type"] == "extra_forbidden":
        *above, wrong = error["loc"]
        sections: dict[str, type[BaseModel]] = {
            "late": Late,
            "categories": Category,
            "calendar": Calendar,
        }
        keys = (sections.get(above[0], Terms) if above else Settings).model_fields
        hint = did_you_mean(wrong, keys)
        if wrong in Settings.model_fields:
            hint = " Move it to the top of the file, above every [section]."
        return _mistake(key, f"no such key.{hint} The keys here are {', '.join(keys)}.")
    if error["loc"][-1] == "last_day":
        return _mistake(key, "give a number of days after the due date, as in last_day = 3.")
    if error["loc"][:-1] == ("letters",):
        return _mistake(key, 'give its lowest percentage, from 0 to 100, as in "B+" = 87.')
    message = error["msg"].removeprefix("Value error, ")
    return _mistake(key, f"{message[0].lower()}{message[1:]}.")


def _mistake(key: str, cause: str) -> CourseError:
    return CourseError(f"Mend {key} in {FILE}: {cause}")
