"""What Moodle's grading worksheet says of each submission: whose it is, when it came, its state."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Literal

from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.lms import moodle
from lmcourse.classroom.lms.overdue import due_between
from lmcourse.classroom.lms.shapes import written_time
from lmcourse.classroom.lms.sheet import Sheet, text_of
from lmcourse.classroom.people import key

Trust = Literal["newest", "unknown", "seems older"]  # beside the worksheets seen before
_EXTENSION = re.compile(r"extension granted until: (.*?)(?: -|$)", re.IGNORECASE)
SLACK = timedelta(minutes=2)  # two times that are this close count as the same
UNDATED = (
    "This work may have changed after the zip was downloaded. Collect again, and say when that "
    'was with --downloaded "YYYY-MM-DD HH:MM".'
)


@dataclass(frozen=True)
class Row:
    """One participant. Times are on Moodle's clock, and "" where there is none."""

    key: str
    name: str
    group: str  # its key, where the assignment is handed in by groups
    status: str
    time: str
    extension: str  # or override. It is in Moodle's own words if they cannot be read as a time
    due: str  # shown only once anyone has an override

    @property
    def is_overridden(self) -> bool:
        return bool(self.extension) and not _EXTENSION.search(self.status)


def read_rows(sheet: Sheet, overrides_after: datetime | None = None) -> list[Row]:
    """Once anyone has an override, each row has its due date. A later one is an extension."""
    rows = []
    for number, keys in sheet.keys().items():
        headings = ["full name", "group", "status", "last modified (submission)"]
        name, group, status, time = (text_of(sheet.cell(number, x)) for x in headings)
        until = found[1] if (found := _EXTENSION.search(status)) else ""
        due = written_time(text_of(sheet.cell(number, "due date")))
        override = due if overrides_after and due > overrides_after.isoformat() else ""
        times = written_time(time), written_time(until) or until or override, due
        rows.append(Row(keys[0], name, group and group_key(group), status.casefold(), *times))
    return rows


def about_times(sheet: Sheet) -> str:
    """What to say if its times are not as Moodle writes them in English."""
    times = (text_of(sheet.cell(x, "last modified (submission)")) for x in sheet.rows)
    if odd := next((x for x in times if x.strip(" -") and not written_time(x)), ""):
        return (
            f"{sheet.name} has times such as {odd!r:.40}, which cannot be read, so it shows "
            "neither when work came nor any override. Download it again, in English, and do not "
            "save it from a spreadsheet."
        )
    return ""


def saved_at(path: Path, zone: tzinfo) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, zone)


def group_key(name: str) -> str:
    """The same for a group's name and for its folder's, from which Moodle takes punctuation out.

    >>> group_key("Ann's_team: 2") == group_key("Anns team 2")
    True
    """
    return key("group", " ".join(re.sub(r"[^\w\s]", "", name).replace("_", " ").split()) or name)


def collected(
    receipts: Mapping[str, Receipt], rows: Sequence[Row], new_zip: str, trust: Trust
) -> dict[str, Receipt]:
    """The receipts, with what the worksheet that came with a download says of them.

    `new_zip` is the time inside the zip, if that is the newest yet.
    """
    found, is_sure = {}, trust == "newest"
    for student, before, receipt, own in _compared(receipts, rows):
        if own and _is_idle(own) and receipt.zipped < new_zip:  # and that zip has nothing of theirs
            receipt = replace(receipt, is_draft=True, has_newer=False)  # our files are the last
            if receipt.may_lack_change:  # their time is that of a change which is now gone
                receipt = replace(receipt, time="")
            receipt = _extended(receipt, own, trust)
        elif own and not "" < _time(own) < receipt.time:
            own = own if is_sure else _without_known_dates(own, before)
            receipt = _extended(receipt, own, trust)
            receipt = _with_statuses(_as_shown(receipt, own, is_sure), own, is_sure)
        if before.members and receipt.members.keys() != before.members.keys():
            receipt = _with_past_members(receipt, before)
        found[student] = receipt
    return found


def exported(
    receipts: Mapping[str, Receipt], rows: Sequence[Row], trust: Trust
) -> dict[str, Receipt]:
    """Likewise, for a worksheet of any age. It can only add an extension, or hold a score."""
    found = {}
    for student, before, receipt, own in _compared(receipts, rows):
        if own and _time(own) >= receipt.time:
            own = _without_known_dates(own, before)
            receipt = _with_statuses(_extended(receipt, own, trust), own, is_sure=False)
            receipt = replace(receipt, is_draft=receipt.is_draft or _is_draft(own))
        if receipt.is_regrouped and not before.is_regrouped:
            receipt = _with_past_members(receipt, before)
        found[student] = receipt
    return found


def is_outdated(rows: Sequence[Row], saved: datetime, receipts: Mapping[str, Receipt]) -> bool:
    """Whether these rows know less than a worksheet that was collected, and so have no news."""
    since, now = (saved + SLACK).isoformat(), datetime.now(saved.tzinfo).isoformat()
    if any(x.is_real and since < x.downloaded < now for x in receipts.values()):
        return True
    by_key = _by_key(rows)
    times = [(_time(by_key.get(x.key, [])), x.time) for x in receipts.values() if x.time]
    is_behind = any("" < shown < known for shown, known in times)
    is_ahead = any(shown > known for shown, known in times)
    return (is_behind and not is_ahead) or not any(row.status or row.time for row in rows)


def _compared(
    receipts: Mapping[str, Receipt], rows: Sequence[Row]
) -> Iterator[tuple[str, Receipt, Receipt, list[Row]]]:
    """Each student, their receipt, that with these rows' due dates and holds, and their rows."""
    by_key, latest = _by_key(rows), _time(rows)
    for student, before in receipts.items():
        own = by_key.get(before.key, [])
        dates = {*before.due_dates, *(x.due for x in own)} - {""}
        receipt = replace(before, due_dates=sorted(dates))
        if receipt.members and any(
            (row.key in receipt.members) != (row.group == receipt.key) for row in rows
        ):
            receipt = replace(receipt, is_regrouped=True)
        time = _time(own)
        if own and _is_idle(own):
            if "" < receipt.time < latest:  # so the worksheet is not from before their work came
                receipt = replace(receipt, is_draft=True)
        elif "" < receipt.time < time or (not receipt.time and "" < receipt.downloaded <= time):
            receipt = replace(receipt, has_newer=True)  # until a newer zip is collected
        yield student, before, receipt, own


def _without_known_dates(own: Sequence[Row], before: Receipt) -> list[Row]:
    """Bringing `due` forward must not turn an old worksheet's date into an override for all."""
    known = set(before.due_dates) - {before.extension, *before.past_extensions}
    return [replace(x, extension="") if x.is_overridden and x.due in known else x for x in own]


def _extended(receipt: Receipt, own: Sequence[Row], trust: Trust) -> Receipt:
    """A worksheet of unknown age can give more time, to a date that none has shown before.

    Any other change that it shows raises a doubt, which only a new download settles.
    """
    until, seen = _extension(own), {*receipt.past_extensions, receipt.extension}
    is_grant = until > receipt.extension and until not in seen and not receipt.doubted_extension
    if trust == "newest" or (trust == "unknown" and is_grant):
        is_overridden = any(x.is_overridden for x in own)
        receipt = replace(
            receipt, extension=until, is_overridden=is_overridden, doubted_extension=""
        )
    elif until != receipt.extension:
        latest = max(until, receipt.extension, receipt.doubted_extension)
        receipt = replace(receipt, doubted_extension=latest)
    return replace(receipt, past_extensions=sorted({*seen, until} - {receipt.extension, ""}))


def _with_statuses(receipt: Receipt, own: Sequence[Row], is_sure: bool) -> Receipt:
    """A worksheet that may be old cannot take back a later due date that another one showed."""
    # Moodle counts lateness from an extension, so such a row says nothing of the due date.
    shown = [[x.time, x.status] for x in own if x.time and not x.extension]
    kept = receipt.statuses if _is_idle(own) or not is_sure else []
    return replace(receipt, statuses=[x for x in kept if x not in shown] + shown)


def _with_past_members(receipt: Receipt, before: Receipt) -> Receipt:
    return replace(receipt, past_members=[*receipt.past_members, sorted(before.members)])


def without_work(rows: Sequence[Row]) -> set[str]:
    """The keys of those who, by this worksheet, have no files."""
    return {whose for whose, own in _by_key(rows).items() if _is_idle(own)}


def extensions(rows: Sequence[Row], at_least: Mapping[str, str]) -> dict[str, str]:
    """Each participant's extension, by their key. One for a member of a group is for all."""
    owns = _by_key(rows).values()
    shown = {row.key: until for own in owns if (until := _extension(own)) for row in own}
    return {x: max(shown.get(x, ""), at_least.get(x, "")) for x in {*shown, *at_least}}


def _as_shown(receipt: Receipt, own: Sequence[Row], is_sure: bool) -> Receipt:
    """With the state and the members that its own rows show, unless those were replaced before."""
    members = {x.key: moodle.reply(x.name, x.key) for x in own if x.group}
    # A worksheet from before the work was withdrawn shows it as submitted, at the same time.
    is_news = _time(own) > ("" if is_sure else receipt.time) and not _is_idle(own)
    is_draft = _is_draft(own) or (receipt.is_draft and not is_news)
    is_from_before = receipt.time and not _time(own) and members.keys() != receipt.members.keys()
    if not is_sure and (is_from_before or sorted(members) in receipt.past_members):
        return replace(receipt, is_regrouped=True)
    past = [x for x in receipt.past_members if x != sorted(members)]
    return replace(
        receipt, is_draft=is_draft, is_regrouped=False, members=members, past_members=past
    )


def changes(before: Receipt, after: Receipt, zone: tzinfo) -> Iterator[str]:
    """What a collect's worksheet did that would be wrong if it is an old one."""
    again = "If the worksheet is an old one, collect again with a new one."
    if after.extension < before.extension:
        instead = f", but one to {after.extension} does" if after.extension else ""
        yield f"The extension to {before.extension} no longer counts{instead}. {again}"
    elif after.extension in before.past_extensions:
        yield f"The extension to {after.extension}, which was seen before, now counts. {again}"
    was_due, is_due = (due_between(x.statuses, zone) for x in (before, after))
    if was_due and is_due and is_due.latest < was_due.earliest:
        yield f"Moodle now has an earlier due date for this work than it had. {again}"
    if after.has_newer or (after.may_lack_change and not after.is_estimate):
        yield (
            "A worksheet shows a change that this zip may be too old to have, so the score is "
            "held. Download the zip and the worksheet again, and collect them. If you know that "
            "these are the latest files, add --force."
        )
    elif after.may_lack_change:
        yield f"The score is held. {UNDATED}"
    elif before.is_draft and not after.is_draft:
        yield f"This is no longer held as a draft. {again}"
    elif after.is_draft and not before.is_draft:
        yield "Moodle does not show this work as submitted, so its score is held as a draft's is."
    if after.is_regrouped:
        yield (
            "Two worksheets disagree about this group's members, so its score is held. If the "
            "group no longer exists, move its folder out of submitted/. If it does, download the "
            "zip and the worksheet again, and collect them."
        )
    elif before.members and before.members.keys() != after.members.keys():
        yield f"The group's members have changed. {again}"


def _time(rows: Sequence[Row]) -> str:
    return max((x.time for x in rows), default="")


def _extension(rows: Sequence[Row]) -> str:
    return max(x.extension for x in rows)


def _is_draft(rows: Sequence[Row]) -> bool:
    return any(x.time and x.status.startswith("draft") for x in rows)


def _is_idle(rows: Sequence[Row]) -> bool:
    return all(x.status.startswith(("no submission", "reopened")) for x in rows)


def _by_key(rows: Sequence[Row]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    for row in rows:
        found.setdefault(row.group or row.key, []).append(row)
    return found
