"""What Moodle's grading worksheet says of each submission: whose it is, when it came, its state."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.lms import moodle
from lmcourse.classroom.lms.shapes import written_time
from lmcourse.classroom.lms.sheet import Sheet, text_of
from lmcourse.classroom.people import key

_EXTENSION = re.compile(r"extension granted until: (.*?)(?: -|$)", re.IGNORECASE)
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
    extension: str  # Moodle's own words, if they cannot be read as a time


def read_rows(sheet: Sheet) -> list[Row]:
    rows = []
    for number, keys in sheet.keys().items():
        headings = ["full name", "group", "status", "last modified (submission)"]
        name, group, status, time = (text_of(sheet.cell(number, x)) for x in headings)
        until = found[1] if (found := _EXTENSION.search(status)) else ""
        times = written_time(time), written_time(until) or until
        rows.append(Row(keys[0], name, group and group_key(group), status.casefold(), *times))
    return rows


def group_key(name: str) -> str:
    """The same for a group's name and for its folder's, from which Moodle takes punctuation out.

    >>> group_key("Ann's_team: 2") == group_key("Anns team 2")
    True
    """
    return key("group", " ".join(re.sub(r"[^\w\s]", "", name).replace("_", " ").split()) or name)


def updated(
    receipts: Mapping[str, Receipt], rows: Sequence[Row], is_collecting: bool, force: bool = False
) -> dict[str, Receipt]:
    """The receipts, with what these rows say of them.

    A worksheet has no date. One that comes with a download is taken for the latest, unless it shows
    its age. Any other can only add an extension, or hold work that it shows to be out of date.
    """
    by_key, found = _by_key(rows), {}
    for student, receipt in receipts.items():
        before = receipt
        if receipt.members and any(
            (row.key in receipt.members) != (row.group == receipt.key) for row in rows
        ):
            receipt = replace(receipt, is_regrouped=True)
        if own := by_key.get(receipt.key):
            time, extension = max(x.time for x in own), max(x.extension for x in own)
            if "" < receipt.time < time or (not receipt.time and "" < receipt.downloaded <= time):
                receipt = replace(receipt, has_newer=True)  # until a newer zip is collected
            if not is_collecting:
                receipt = replace(receipt, extension=max(extension, receipt.extension))
            elif not time or time >= receipt.time:
                receipt = _as_shown(replace(receipt, extension=extension), own, force)
        is_doubted = receipt.is_regrouped and not before.is_regrouped and not is_collecting
        if before.members and (is_doubted or receipt.members.keys() != before.members.keys()):
            receipt = replace(receipt, past_members=[*receipt.past_members, sorted(before.members)])
        if own or receipt != before:
            found[student] = receipt
    return found


def extensions(rows: Sequence[Row]) -> dict[str, str]:
    """Each participant's extension, by their key. One for a member of a group is for all."""
    return {
        row.key: until
        for own in _by_key(rows).values()
        if (until := max(x.extension for x in own))
        for row in own
    }


def _as_shown(receipt: Receipt, own: Sequence[Row], force: bool) -> Receipt:
    """With the state and the members that its own rows show, unless those were replaced before."""
    members = {x.key: moodle.reply(x.name, x.key) for x in own if x.group}
    has_work = any(x.time for x in own)
    is_draft = any(x.status.startswith("draft") for x in own) if has_work else receipt.is_draft
    is_from_before = receipt.time and not has_work and members.keys() != receipt.members.keys()
    if not force and (is_from_before or sorted(members) in receipt.past_members):
        return replace(receipt, is_regrouped=True)
    past = [x for x in receipt.past_members if x != sorted(members)]
    return replace(
        receipt, is_draft=is_draft, is_regrouped=False, members=members, past_members=past
    )


def changes(before: Receipt, after: Receipt) -> Iterator[str]:
    """What a collect's worksheet did that would be wrong if it is an old one."""
    again = "If the worksheet is an old one, collect again with a new one."
    if after.extension < before.extension:
        yield (
            f"The extension to {before.extension} no longer counts, as this worksheet does not "
            f"have it. {again}"
        )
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
    if after.is_regrouped:
        yield (
            "Another worksheet gave this group other members, so its score is held. "
            f"{again} If it is new, add --force."
        )
    elif before.members and before.members.keys() != after.members.keys():
        yield f"The group's members have changed. {again}"


def extensions_not_in(rows: Sequence[Row], receipts: Mapping[str, Receipt]) -> dict[str, str]:
    """The extensions that an earlier worksheet had, and that these rows end sooner or lack."""
    until = {whose: max(x.extension for x in own) for whose, own in _by_key(rows).items()}
    return {
        x: y.extension for x, y in receipts.items() if until.get(y.key, y.extension) < y.extension
    }


def _by_key(rows: Sequence[Row]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    for row in rows:
        found.setdefault(row.group or row.key, []).append(row)
    return found
