"""Each student's slip days, which go to their late work in the order of its due dates."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from lmcourse.classroom import attempts
from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.groups import authors, former_members
from lmcourse.classroom.people import Person
from lmcourse.classroom.results.lateness import TO_NAME_WORK, Lateness, lateness
from lmcourse.classroom.settings import Settings

_MAY_BE_THEIRS = f"Late work on it may be theirs, as some work has no name yet. {TO_NAME_WORK}"


def with_slip_days(
    course: Course,
    settings: Settings,
    assignment: str,
    late: Mapping[str, Lateness],
    people: Mapping[str, Person],
) -> dict[str, Lateness]:
    """Each student's lateness, with the slip days that it takes. No mark has a bearing on that."""
    found, each = dict(late), settings.late.slip_days
    # Work that scores 0 anyway takes none.
    left = {x: each for x, own in late.items() if each and own.days and not own.is_too_late}
    dated = sorted((x.due, name) for name, x in settings.assignments.items() if x.due)
    order, unsettled = [name for _, name in dated], dict[str, str]()
    for earlier in order[: order.index(assignment)] if left else []:
        for student, own in _on_earlier(course, settings, earlier, left.keys(), people):
            if own.days is None:
                cause = f"Their slip days depend on how late their {earlier} was."
                unsettled.setdefault(student, f"{cause} {own.remedy}")
            elif not own.is_too_late:
                left[student] -= own.days
    for student, days in left.items():
        if days > 0 and student in unsettled:
            found[student] = replace(late[student], slip_days=None, remedy=unsettled[student])
        elif days > 0:
            found[student] = replace(late[student], slip_days=min(days, late[student].days or 0))
    return found


def _on_earlier(
    course: Course,
    settings: Settings,
    assignment: str,
    students: Collection[str],
    later: Mapping[str, Person],
) -> Iterator[tuple[str, Lateness]]:
    """How late these students were, where their work counts. `later` all have later work."""
    terms, people = settings.terms(assignment), authors(course, assignment)
    wanted = set(students) - set(terms.excused)
    with open_gradebook(course) as gradebook:
        roster, receipts = gradebook.roster(), gradebook.receipts(assignment)
        former = {x: former_members(receipts.get(x), group, roster) for x, group in people.items()}
        whose = {x: wanted & {*former[x], *(y.id for y in group)} for x, group in people.items()}
        absent = [later[x] for x in sorted(wanted.difference(*whose.values()))]
        others = {x: [y for y in own if y.id not in later] for x, own in people.items()}
        maybe = {
            folder: [x.id for x in absent if any(x.may_be_anyone or y.may_be_anyone for y in group)]
            for folder, group in others.items()
        }
        works = {x: gradebook.submission(assignment, x) for x in people if whose[x] or maybe[x]}
        is_held = attempts.why_all_are_held(course, gradebook, assignment)
    folders = Counter(student for own in whose.values() for student in own)
    unknown = Lateness(None, remedy=f"See `lmcourse status {assignment}`.")
    in_doubt = wanted if is_held else wanted & set(attempts.lacking(course, assignment, people))
    for student in in_doubt:
        yield student, unknown
    for folder, work in works.items():
        receipt, names = receipts.get(folder), [folder, *(x.id for x in people[folder])]
        late = lateness(course, settings, assignment, names, work, receipt)
        if receipt and receipt.is_draft and not set(names) & set(terms.accept_drafts):
            late = Lateness()
        if former[folder] or (receipt and receipt.is_in_doubt):
            late = unknown
        for student in whose[folder] - in_doubt:
            yield student, unknown if folders[student] > 1 else late
        for student in maybe[folder] if late.days != 0 else []:
            yield student, Lateness(None, remedy=_MAY_BE_THEIRS)
