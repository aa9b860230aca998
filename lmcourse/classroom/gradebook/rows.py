"""What the gradebook holds about a student's work, as plain data."""

import datetime
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lmcourse.classroom.people import Person, Roster, key


@dataclass(frozen=True)
class Key:
    """One notebook's tests, by grade id."""

    sources: dict[str, str]  # of locked cells, hidden tests included
    points: dict[str, float]


@dataclass(frozen=True)
class Receipt:
    """What `collect` learnt about a student's current attempt at one assignment."""

    lms: str
    key: str  # whose it is, as the download says
    reply: str  # what the LMS wants before the name of a feedback file
    time: str = ""  # on the LMS's clock, which names no zone; the exchange's is in UTC
    is_late: bool | None = None  # the LMS's flag, if it has one
    uploads: list[int] = field(default_factory=list)  # Canvas's ids of the files
    collected: str = ""  # in UTC
    digest: str = ""
    seen: list[str] = field(default_factory=list)  # digests of every version that is kept
    time_before: str = ""  # that of the attempt which this one replaced
    handed_in_before: str = ""  # likewise, as course.toml gave it
    chosen_before: str = ""  # likewise, for an attempt that the instructor had chosen
    choice: list[str] = field(default_factory=list)  # a chosen time, and the digest it was used for
    shelved: int = 0  # attempts in superseded/. If there are more now, this receipt is out of date
    senders: list[str] = field(default_factory=list)  # a group's keys; this attempt's comes last
    # These five say how old Moodle's zip is.
    zipped: str = ""  # the time inside it, in a zone that is not known
    downloaded: str = ""  # the earliest that it can have been, on the worksheet's clock
    clock_offset: float | None = None  # the hours by which that is ahead of the zip's, if known
    is_estimate: bool = False  # it may have been downloaded well after `downloaded`
    is_real: bool = False  # Moodle wrote it, and not a script that rehearses with made-up dates
    # These come from Moodle's worksheet.
    extension: str = ""  # on the LMS's clock
    is_overridden: bool = False  # `extension` may be a later due date, and not a real extension
    due_dates: list[str] = field(default_factory=list)  # all that worksheets have shown
    past_extensions: list[str] = field(default_factory=list)  # all others that were shown
    doubted_extension: str = ""  # the latest of those that worksheets disagree about
    statuses: list[list[str]] = field(default_factory=list)  # each with its time; the latest last
    is_draft: bool = False  # or it was removed, or reopened
    has_newer: bool = False  # the LMS has a later attempt than this
    is_regrouped: bool = False  # the LMS has other members than these
    members: dict[str, str] = field(default_factory=dict)  # of a group: each one's key and `reply`
    past_members: list[list[str]] = field(default_factory=list)  # that a worksheet has replaced

    @property
    def is_linked_by_hand(self) -> bool:
        """Whether the instructor says whose `key` is, and so may correct that later."""
        return self.key.startswith("brightspace:")

    @property
    def may_lack_change(self) -> bool:
        """Whether the student may have changed their work since the zip was downloaded."""
        return self.has_newer or "" < self.downloaded <= self.time

    @property
    def is_in_doubt(self) -> bool:
        return self.may_lack_change or self.is_regrouped


class SheetAge(NamedTuple):
    """How new the newest of an assignment's Moodle worksheets was, in seconds."""

    saved: float = 0  # its file's timestamp
    overdue: float = 0  # the wait that it showed for someone with no work


@dataclass(frozen=True)
class Grading:
    """The last run on a submission. The first four are digests: see `grade.digests`."""

    work: str = ""
    paper: str = ""
    outcome: str = ""
    penalty: str = ""
    was_confined: bool = True
    failure: str = ""  # why there are no marks, and what to do
    repairs: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # these hold the marks that they may have cost
    notes: list[str] = field(default_factory=list)  # these are only listed
    documents: list[str] = field(default_factory=list)  # files beside the notebook, for the marker
    logins: list[tuple[str, int]] = field(default_factory=list)  # as marked on, each with its seed
    # These two are set only for an assignment that was corrected after it went out.
    edition: int = 0  # whose wording the student had
    marked_on: str = ""  # in words


class Item(NamedTuple):
    """One line of a rubric. It is known by its wording."""

    text: str
    points: float


Rubric = tuple[Item, ...]


@dataclass(frozen=True)
class Note:
    """Who gave a mark on our page, and why. It is about `manual` and `extra_credit`."""

    subject: str | None = None
    manual: float | None = None
    marker: str = ""
    rubric: Rubric = ()  # as it was for this mark; a plain mark has none
    ticks: list[int] = field(default_factory=list)  # places in `rubric`
    adjustment: float = 0  # what the marker added to their sum, by typing another mark
    reason: str = ""  # for an override or a regrade
    origin: str = ""  # if it came in a packet: a digest of that packet's id and the comment
    extra_credit: float | None = None
    extra_reason: str = ""
    history: list[str] = field(default_factory=list)  # each change of a mark that was given
    merged: dict[str, int] = field(default_factory=dict)  # by packet: when its last mark was given

    def about(self, mark: "Mark") -> "Note":
        """What is still true of a mark that formgrader, or a new grading, may have changed."""
        note = self
        if mark.manual != self.manual or (mark.subject != self.subject and not mark.is_by_hand):
            note = Note(history=self.history, merged=self.merged)
        why = self.extra_reason if mark.extra_credit == self.extra_credit else ""
        return note if why == note.extra_reason else replace(note, extra_reason=why)


@dataclass(frozen=True)
class Mark:
    """One student's mark on one question."""

    ticket: str  # the id of its row: random, so it hides the student
    points: float
    automatic: float | None = None  # a test's score, or 0 for an answer that was left blank
    manual: float | None = None
    extra_credit: float | None = None
    is_flagged: bool = True  # nbgrader's `needs_manual_grade`
    subject: str | None = None  # what a marker sees now, as "digest/points": see `grade.subjects`
    given_for: str | None = None  # the subject when a person last saved this mark
    is_doubted: bool = False
    note: Note = field(default_factory=Note)
    is_outdated: bool = False  # its rubric is not today's. Only `grade.rubrics` sets this
    is_dropped: bool = False  # its question no longer counts. Only `grade.rulings` sets this

    @property
    def is_by_hand(self) -> bool:
        """Whether a person has had a say in it, or must have one."""
        has_say = self.manual is not None or bool(self.extra_credit)
        return has_say or self.is_doubted or self.automatic is None

    @property
    def hold(self) -> str:
        """Why it waits for a person, or "" if it stands."""
        if self.is_dropped:
            return ""
        if self.manual is None and self.automatic is None:
            return "not marked"
        if self.manual is not None and self.manual > self.points and self.was_out_of is None:
            return f"marked {self.manual:g}, but it is out of {self.points:g}"
        is_confirmed = self.subject and self.given_for == self.subject and not self.is_flagged
        if is_confirmed or not self.is_by_hand:
            return "the rubric has changed" if self.is_outdated else ""
        if self.was_out_of is not None:
            return f"marked {self.manual:g} / {self.was_out_of:g}, but now out of {self.points:g}"
        is_new_doubt = self.is_doubted and self.manual is None
        return "in doubt" if is_new_doubt else "changed since it was marked"

    @property
    def was_out_of(self) -> float | None:
        """The points that a manual mark was given out of, if they are not today's."""
        points = (self.given_for or "").partition("/")[2]
        is_other = self.manual is not None and points and float(points) != self.points
        return float(points) if is_other else None

    @property
    def value(self) -> float | None:
        """The points that count, or None while it is held."""
        if self.is_dropped:
            return 0
        points = self.automatic if self.manual is None else self.manual
        return None if self.hold or points is None else points + (self.extra_credit or 0)


@dataclass
class Submission:
    """One student's rows for one assignment. Marks and comments go by "notebook/cell"."""

    student: str
    grading: Grading | None = None
    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # a marker's
    blanks: set[str] = field(default_factory=set)
    timestamp: datetime.datetime | None = None  # these three are nbgrader's own late policy
    extension: datetime.timedelta | None = None
    penalty: float = 0

    @property
    def earned(self) -> float:
        """The sum of the marks that stand."""
        return round(sum(mark.value or 0 for mark in self.marks.values()), 6)


def owner(student: str, receipt: Receipt | None, roster: Roster) -> Person:
    """Whose folder this is. Work may have been collected before the roster knew its id."""
    named = roster.people.get(student)
    if not receipt:  # it may have been left behind when their work moved to another folder
        return named or roster.find(key("folder", student)) or Person(student)
    sender = roster.find(receipt.key)
    if sender and receipt.is_linked_by_hand:  # the link may have been corrected since
        return sender
    return named or sender or Person(student, keys=[receipt.key])


def is_misfiled(student: str, receipt: Receipt, roster: Roster) -> bool:
    """Whether work is in this student's folder by a link that has been corrected or undone."""
    named = roster.people.get(student)
    return bool(named and receipt.is_linked_by_hand and roster.find(receipt.key) != named)
