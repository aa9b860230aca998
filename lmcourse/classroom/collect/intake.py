"""Decides what becomes of each attempt in a download, and moves them all into place."""

import dataclasses
import datetime
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lmcourse.classroom.attempts import chosen_time, is_set_aside, outdated
from lmcourse.classroom.collect.download import (
    Attempt,
    Download,
    Work,
)
from lmcourse.classroom.collect.rechecking import recheck
from lmcourse.classroom.collect.reconciling import Reconciler
from lmcourse.classroom.course import Course
from lmcourse.classroom.gradebook import open_gradebook, read_receipts, read_roster, unchecked
from lmcourse.classroom.gradebook.refiling import forget_stale, maybe_swapped, stale_folders
from lmcourse.classroom.gradebook.rows import Receipt, owner
from lmcourse.classroom.groups import authors, former_members
from lmcourse.classroom.joining import join_work
from lmcourse.classroom.lms import canvas, moodle
from lmcourse.classroom.lms.sheet import as_csv, own_text
from lmcourse.classroom.lms.worksheet import Row
from lmcourse.classroom.people import Person, Roster, key, student_id
from lmcourse.classroom.roster import enter_names
from lmcourse.classroom.settings import Terms, read_settings
from lmcourse.files import digest, digest_of_files, digest_of_folder, files_in, write_whole
from lmcourse.terminal import shown

Change = Literal["new", "replaced", "unchanged", "older"]
LINKS = "brightspace-ids.csv"
_KEPT_ON = [
    *["handed_in_before", "chosen_before", "choice", "is_draft", "members", "past_members"],
    *["extension", "past_extensions", "doubted_extension"],
    *["is_overridden", "due_dates", "statuses"],
]
_VOUCHED = (
    "Moodle may have later files than this zip, but with --force these count as the latest. If "
    "you are not sure of that, download the zip and the worksheet again, and collect them."
)
_CHOICE_ENDED = "The attempt in this download now counts, in place of the one you chose."


@dataclass
class Collection:
    """What became of a download. Each of its files is counted once in `files`."""

    lms: str
    changes: dict[str, Change] = field(default_factory=dict)  # by student
    files: Counter[str] = field(default_factory=Counter)  # by what became of them
    notes: dict[str, list[str]] = field(default_factory=dict)  # by student
    strays: list[str] = field(default_factory=list)  # files that name no student
    strangers: dict[str, str] = field(default_factory=dict)  # not on the roster, with their names
    missing: list[str] = field(default_factory=list)
    groups: dict[str, list[str]] = field(default_factory=dict)  # the members, by folder
    joined: dict[str, str] = field(default_factory=dict)  # see `join_work`
    links: Path | None = None  # a list for the instructor to complete
    dating: str = ""


class Intake:
    """Call `stage` for each student, and then `commit`: only that changes the course."""

    def __init__(
        self,
        course: Course,
        assignment: str,
        roster: Roster,
        download: Download,
        staging: Path,
        force: bool,
    ) -> None:
        self._course, self._assignment, self._roster = course, assignment, roster
        self._download, self._staging, self._force = download, staging, force
        self._staged = itertools.count()
        self._now = datetime.datetime.now(datetime.UTC).isoformat()
        with open_gradebook(course) as gradebook:
            self._before = gradebook.receipts(assignment)
            self._unfiled = gradebook.unfiled(assignment)  # by a collect that was stopped
            self._stale = set(stale_folders(course, gradebook, assignment))
            self._is_unchecked = assignment in unchecked.assignments(course, gradebook)
        in_doubt = self._before if self._is_unchecked else {}
        self._swapped = maybe_swapped(course, assignment, in_doubt)
        self._stale |= self._swapped | outdated(course, assignment, self._before)
        self._regrouped = {
            student
            for student, group in authors(course, assignment).items()
            if former_members(self._before.get(student), group, roster)
        }
        self._after: dict[str, Receipt] = {}
        self._current: dict[str, Path] = {}
        self._earlier: dict[str, list[Path]] = {}
        self._offered: set[str] = set()  # the digest of every attempt in this download
        self._superseded: set[str] = set()  # students whose last attempt no longer counts
        self._moodle = Reconciler(download, self._before, force)
        self._names: dict[str, str] = {}
        self._folders: dict[str, str] = {}  # by key, by upload and by person
        claimed = {*self._before, *roster.people, *(student for student, _ in self._unfiled)}
        self._unclaimed = set(course.students(assignment)) - claimed
        self._taken = {x.casefold() for x in [*roster.people, *self._unclaimed]}
        for student, receipt in self._before.items():
            signs = [receipt.key, owner(student, receipt, roster).id]
            self._folders |= dict.fromkeys([*signs, *(f"#{x}" for x in receipt.uploads)], student)
            self._taken.add(student.casefold())
        self._result = Collection(download.lms, strays=download.strays)
        self._result.files["ignored as system files"] += len(download.litter)
        self._result.files["naming no student"] += len(download.strays)

    def stage(self, attempts: list[Attempt], works: list[Work]) -> None:
        """Take one student's attempts, the latest last. A PDF sent afterwards replaces nothing."""
        usable = [at for at, work in enumerate(works) if work.has_notebook or work.notes]
        latest = max(usable, default=len(works) - 1)
        new, work = self._receipt(attempts[latest], works[latest]), works[latest]
        student = self._student(new)
        self._names[student] = attempts[latest][0][1].name
        folder = self._course.folder("submitted", self._assignment, student)
        old, notes = self._before.get(student), list(work.notes)
        is_still_behind = old and old.has_newer and old.digest == new.digest
        if self._force and (new.may_lack_change or is_still_behind):
            new = dataclasses.replace(new, downloaded="")
            notes.append(_VOUCHED)
        # What a group had is no measure of which attempt is the latest, once its members change.
        rival = None if student in self._regrouped else old
        change = self._change(rival, new, folder, student in self._stale)
        if old and new.digest == old.digest and self._stays_aside(student, old):
            change = "unchanged"
            notes.append(
                "Their work stays in superseded/, where you put it. To count it, add --force."
            )
        if student in self._stale and change == "new" and folder.exists():
            notes.append("Their folder held something else, which is now in superseded/.")
        if old and change == "older":
            if new.digest != old.digest:
                notes.append(
                    "This attempt is older than the one collected. To use it, add --force."
                )
            new = dataclasses.replace(old, key=new.key)
        elif old and change == "unchanged":
            if new.lms == moodle.LMS.name:
                new = self._moodle.unchanged(old, new)
            is_same = (new.uploads, new.time or old.time) == (old.uploads, old.time)
            collected = old.collected if is_same else new.collected
            new = dataclasses.replace(new, time=new.time or old.time, collected=collected)
        elif change != "unchanged":
            self._current[student] = self._write(work)
        if old:
            kept_on = {name: getattr(old, name) for name in _KEPT_ON}
            before = self._moodle.time_before(old, new)
            new = dataclasses.replace(new, time_before=before, **kept_on)
        if change == "replaced" or (old and old.digest != new.digest):
            self._superseded.add(student)
        if old and new.key.startswith(canvas.ANONYMOUS):
            new = dataclasses.replace(new, key=old.key)  # which may say who it is
        if work.left_out and not work.files and (student in self._current or not files_in(folder)):
            notes.append(f"Put their notebook in {shown(folder)} yourself.")
        shelf = f"superseded/{student}/{self._assignment}"
        if work is not works[-1]:
            notes.append(f"A later attempt has no notebook, and is set aside in {shelf}.")
        if change != "older" and not work.has_notebook and (work.files or not work.notes):
            held = ", ".join(itertools.islice(work.files, 5)) or "no file"
            notes.append(f"No notebook was handed in, only {held}.")
            if change == "replaced" or any(earlier.has_notebook for earlier in works):
                notes.append(f"An earlier attempt is in {shelf}.")

        seen = dict.fromkeys([*(old.seen if old else []), new.digest])
        for attempt, version in zip(attempts, works, strict=True):
            is_current = version is work and change != "older"
            fate = "already collected" if change == "unchanged" else "collected"
            kept = max(0, len(attempt) - len(version.left_out))
            self._result.files[fate if is_current else "set aside in superseded/"] += kept
            self._result.files["too large"] += len(version.left_out)
            self._offered.add(fingerprint := digest_of_files(version.files))
            if fingerprint not in seen:
                seen[fingerprint] = None
                self._earlier.setdefault(student, []).append(self._write(version))
        senders = _senders([*attempts, attempts[latest]], rival, change)
        self._after[student] = dataclasses.replace(new, seen=list(seen), senders=senders)
        self._result.changes[student] = change
        if notes:
            self._result.notes[student] = notes

    def commit(self, worksheet: Sequence[Row] = ()) -> Collection:
        course, assignment, done = self._course, self._assignment, {}
        if worksheet:
            self._after = self._moodle.timed(self._after, worksheet)
        terms = read_settings(course).terms(assignment)
        people = authors(course, assignment) if self._superseded else {}
        unfiled = {(x, self._after[x].digest) for x in self._current} | self._unfiled
        with open_gradebook(course, writing=True) as gradebook:
            gradebook.save_unfiled(assignment, unfiled)
            if self._is_unchecked:
                unchecked.forget_what_went_out(gradebook, assignment)
        try:
            for student, receipt in self._after.items():
                for staged in self._earlier.get(student, []):
                    self._keep(student, staged)
                if student in self._current:
                    folder = course.folder("submitted", assignment, student)
                    if folder.exists():
                        self._keep(student, folder)
                    folder.parent.mkdir(parents=True, exist_ok=True)
                    self._current[student].rename(folder)
                if student in self._superseded:
                    names = [student, *(person.id for person in people.get(student, []))]
                    receipt = self._with_times_spent(student, receipt, terms, names)
                shelved = course.shelved(assignment, student)
                is_vouched = student in self._superseded or student in self._current or self._force
                if student in self._before and not is_vouched:
                    # This download does not vouch for any attempt that came in between.
                    added = len(self._earlier.get(student, []))
                    expected = self._before[student].shelved + added
                    shelved = expected if student in self._stale else min(shelved, expected)
                done[student] = dataclasses.replace(receipt, shelved=shelved)
            # An older download does not finish the job of one that was stopped.
            unfiled = {(x, y) for x, y in unfiled if not (self._force or y in self._offered)}
        finally:
            with open_gradebook(course, writing=True) as gradebook:
                gradebook.save_receipts(assignment, done)
                gradebook.save_unfiled(assignment, unfiled)
                forget_stale(gradebook, assignment, self._stale if self._force else self._current)
                if worksheet:
                    for student, note in self._moodle.learn(worksheet, gradebook, assignment):
                        self._result.notes.setdefault(student, []).append(note)
                enter_names(course, gradebook)
        if self._is_unchecked:
            doubts = recheck(course, assignment, self._result.changes, self._offered, self._swapped)
            for student, doubt in doubts.items():
                self._result.notes.setdefault(student, []).append(doubt)
        about_sheet = self._moodle.remark or self._download.sheet_age
        self._result.dating = f"{self._download.dating} {about_sheet}".strip()
        self._result.joined = join_work(course)
        return self._summary()

    def _with_times_spent(
        self, student: str, receipt: Receipt, terms: Terms, names: list[str]
    ) -> Receipt:
        """A time that the instructor gave was for the attempt that is being replaced."""
        if chosen_time(terms, names, receipt):
            self._result.notes.setdefault(student, []).append(_CHOICE_ENDED)
        handed_in, chosen = (
            str(max((times[x] for x in names if x in times), default=""))[:19]
            for times in [terms.handed_in, terms.chosen]
        )
        return dataclasses.replace(receipt, handed_in_before=handed_in, chosen_before=chosen)

    def _summary(self) -> Collection:
        result, receipts = self._result, read_receipts(self._course, self._assignment)
        result.changes = {result.joined.get(x, x): kind for x, kind in result.changes.items()}
        result.notes = {result.joined.get(x, x): notes for x, notes in result.notes.items()}
        people, roster = authors(self._course, self._assignment), read_roster(self._course).people
        result.missing = sorted(roster.keys() - {x.id for own in people.values() for x in own})
        result.groups = {x: [y.id for y in own] for x, own in people.items() if len(own) > 1}
        result.strangers = {
            x: name
            for x, name in self._names.items()
            if x in people and not any(person.id in roster for person in people[x])
        }
        result.files = +result.files
        rows = [
            [receipts[x].key.removeprefix("brightspace:"), own_text(name), ""]
            for x, name in result.strangers.items()
            if receipts[x].is_linked_by_hand
        ]
        if rows:
            result.links = self._course.root / LINKS
            if result.links.exists():  # it may be half filled in
                result.links = self._course.root / f"{digest(rows)[:6]}-{LINKS}"
            if not result.links.exists():
                write_whole(result.links, as_csv([["Brightspace ID", "Name", "Username"], *rows]))
        return result

    def _receipt(self, attempt: Attempt, work: Work) -> Receipt:
        uploads = [upload for _, upload in attempt]
        main = max(uploads, key=lambda x: (x.file.endswith(".ipynb"), x.number or 0))
        numbers = sorted(upload.number for upload in uploads if upload.number)
        facts = (main.key, main.reply, main.time, main.is_late, numbers)
        return dataclasses.replace(
            Receipt(self._result.lms, *facts, self._now, digest_of_files(work.files)),
            zipped=self._download.zipped,
            downloaded=self._download.downloaded,
            clock_offset=self._download.clock_offset,
            is_estimate=not self._download.is_told and self._download.clock_offset != 0,
            is_real=self._download.is_real,
        )

    def _student(self, new: Receipt) -> str:
        """The folder that this student has, or should have.

        Canvas's ids of the files tie anonymous work to its author, once a download names them.
        """
        person = self._roster.find(new.key)
        signs = [*(f"#{x}" for x in new.uploads), new.key, person.id if person else ""]
        known = [self._folders[x] for x in signs if x in self._folders]
        if not new.key.startswith(canvas.ANONYMOUS):  # a group's members share their uploads
            known = [x for x in known if self._may_be(x, person.id if person else "", new.key)]
        known += [person.id] if person else []
        known += [x for x in self._unclaimed if key("login", x) == new.key]
        free = (student for student in known if student not in self._after)
        student = next(free, None) or student_id(Person("", keys=[new.key]), self._taken)
        self._taken.add(student.casefold())
        return student

    def _stays_aside(self, student: str, old: Receipt) -> bool:
        is_wanted = self._force or (student, old.digest) in self._unfiled
        return not is_wanted and is_set_aside(self._course, self._assignment, student, old)

    def _may_be(self, student: str, person: str, own: str) -> bool:
        old = self._before[student]
        is_open = old.key == own or old.key.startswith(canvas.ANONYMOUS)
        return is_open or owner(student, old, self._roster).id == person

    def _change(self, old: Receipt | None, new: Receipt, folder: Path, is_stale: bool) -> Change:
        if is_stale and old and old.digest == new.digest:  # it was collected on another computer
            return "new"
        if not is_stale and not folder.exists():
            return "new"
        # Which of Moodle's zips is the newer does not depend on their worksheets.
        is_newer_zip = old and old.zipped < new.zipped and "" < old.downloaded < new.downloaded
        if old and not self._force and not (is_newer_zip and new.digest != old.digest):
            before, after = (old.time, old.uploads[-1:]), (new.time, new.uploads[-1:])
            is_dated = bool((old.time and new.time) or (old.uploads and new.uploads))
            if is_dated and after < before:
                return "older"
            if new.digest == old.digest:  # the folder may have been mended by hand since
                return "unchanged"
            is_later = is_dated and after > before and new.zipped >= old.zipped
            if new.digest in old.seen and not is_later:
                return "older"
        return "unchanged" if digest_of_folder(folder) == new.digest else "replaced"

    def _write(self, work: Work) -> Path:
        folder = self._staging / str(next(self._staged))
        folder.mkdir()
        for name, content in work.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    def _keep(self, student: str, folder: Path) -> None:
        place = self._course.free_shelf(self._assignment, student)
        place.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(place)


def _senders(attempts: list[Attempt], old: Receipt | None, change: Change) -> list[str]:
    """Who has uploaded a group's work. The author of the attempt that counts comes last."""
    if not (new := [upload.sender for (_, upload), *_ in attempts if upload.sender]):
        return old.senders if old else []
    before = (old.senders or [old.key]) if old else []
    keys = new + before if change == "older" else before + new
    return list(dict.fromkeys(reversed(keys)))[::-1]
