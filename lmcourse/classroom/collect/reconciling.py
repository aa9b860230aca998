"""Squares Moodle's zip and its worksheet with each other, and with what was collected before.

The zip has the files and the worksheet has their times, and either may be out of date.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC

from lmcourse.classroom.collect.download import Download
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.classroom.lms import worksheet
from lmcourse.classroom.lms.worksheet import Row, Trust
from lmcourse.classroom.lms.worksheet_order import seen_after, trust_in

_AGE_OF_ZIP = ["zipped", "downloaded", "clock_offset", "is_estimate", "is_real"]
_MISMATCH = (
    "The worksheet does not know of the files from {}, so it does not go with this zip, and no new "
    "work takes its time from it. Download the zip and the worksheet again, and collect them."
)
_OLDER = "A newer download has been collected, and this one undoes nothing that it showed."


class Reconciler:
    """`before` are the receipts from earlier collects. `remark` is for the instructor."""

    def __init__(self, download: Download, before: Mapping[str, Receipt], force: bool) -> None:
        self._download, self._before, self._force = download, before, force
        self._unknown: set[str] = set()  # students whose files the worksheet does not know
        self.remark = ""

    def unchanged(self, old: Receipt, new: Receipt) -> Receipt:
        """The receipt for files that were collected before, though their time may be later now.

        Either they were submitted unchanged, or the zip is too old to have the change.
        """
        if self._force or new.zipped > old.zipped:
            return new
        # It is no newer than the last zip, so it can vouch for nothing but its own time.
        is_better = self._download.is_told or "" < old.downloaded < new.downloaded
        dated = new if is_better and new.zipped == old.zipped else old
        kept = {x: getattr(dated, x) for x in _AGE_OF_ZIP}
        time = min(old.time or new.time, new.time)
        return replace(new, time=time, has_newer=old.has_newer, **kept)

    def time_before(self, old: Receipt, new: Receipt) -> str:
        """The time of the attempt that these files replaced, unless it may as well be theirs."""
        if old.digest != new.digest:
            # `--force` blanks the time of a download that was too early.
            is_after = old.downloaded <= old.time if old.downloaded else old.is_real
            came_after_its_zip = is_after and not old.is_estimate
            return ("" if came_after_its_zip else old.time) or old.time_before
        # A worksheet that was saved after these files were collected knows of them.
        saved = self._download.sheet_saved.astimezone(UTC).isoformat()
        is_known = not old.time and saved > old.collected
        return "" if is_known else old.time_before

    def timed(self, staged: Mapping[str, Receipt], rows: Sequence[Row]) -> dict[str, Receipt]:
        """A worksheet that lacks one student's files may give anyone the time of earlier ones."""
        idle, found = worksheet.without_work(rows), dict(staged)
        self._unknown = {x for x, y in staged.items() if y.key in idle or self._has_old_time(x, y)}
        if self._unknown:
            self.remark = _MISMATCH.format(", ".join(sorted(self._unknown)[:5]))
            for student, new in staged.items():
                old = self._before.get(student)
                time = old.time if old and old.digest == new.digest else ""
                found[student] = replace(new, time=time)
        return found

    def learn(
        self, rows: Sequence[Row], gradebook: Gradebook, assignment: str
    ) -> list[tuple[str, str]]:
        """Store a worksheet's drafts, extensions and groups, and return notes on students."""
        now, zipped = gradebook.receipts(assignment), self._download.zipped
        saved, seen = self._download.sheet_saved, gradebook.sheet_age(assignment)
        newest = max((x.zipped for x in self._before.values()), default="")
        new_zip = zipped if zipped > newest else ""
        sent = (self._download.sent or saved) if new_zip else None
        trust: Trust = "newest" if self._force else trust_in(rows, saved, seen, sent)
        after = worksheet.collected(now, rows, new_zip, trust)
        is_outdated = worksheet.is_outdated(rows, saved, self._before)
        is_old = self._unknown or is_outdated or "" < zipped < newest
        if is_old and self._before and not self._force:
            known, trust = {x: now[x] for x in self._before}, trust_in(rows, saved, seen)
            after |= known if is_outdated else worksheet.exported(known, rows, trust)
            self.remark = self.remark or _OLDER
        gradebook.save_receipts(assignment, after)
        gradebook.save_sheet_age(assignment, seen_after(rows, saved, seen, trust))
        at_least = {} if trust == "newest" else gradebook.extensions(assignment)
        gradebook.save_extensions(assignment, worksheet.extensions(rows, at_least))
        zone = self._download.sheet_saved.tzinfo or UTC
        return [(x, note) for x in after for note in worksheet.changes(now[x], after[x], zone)]

    def _has_old_time(self, student: str, new: Receipt) -> bool:
        """Whether the worksheet gave these files the time of some that came before them."""
        old = self._before.get(student, new)
        latest = max(new.time_before, old.time if old.digest != new.digest else "")
        return "" < new.time == new.time_before or ("" < new.time < latest and not self._force)
