"""What `lmcourse check` found, as plain data and as text."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from lmcourse.exercises.journal import Journal, Outcome

# "passing" passes the visible checks, which cannot tell whether it is right.
# "written" is an answer that is there, and that only a person can mark.
Status = Literal["right", "passing", "wrong", "unanswered", "written"]

_SIGNS = {"right": "✓", "passing": "?", "wrong": "✗", "unanswered": "○", "written": "✎"}


class CheckError(Exception):
    """The notebook cannot be checked; the message gives the cause and the remedy."""


@dataclass(frozen=True)
class Answer:
    """One question. `earned` is None unless its key was run; a lecture's exercise is worth 1."""

    name: str
    status: Status
    message: str = ""
    points: float = 1
    earned: float | None = None
    section: str = ""  # the heading that it stands under
    asks_for: str = ""  # the variables that its test asks for, which the student knows it by


@dataclass(frozen=True)
class Checked:
    """A notebook's state. Without `has_keys`, "right" means right on the practice data."""

    name: str  # such as "hw01" or "lecture02"; the file's own, if it is not one that is installed
    answers: list[Answer]
    has_keys: bool
    note: str = ""  # why there are no keys
    errors: list[str] = field(default_factory=list)  # of cells, apart from the checks
    damage: list[str] = field(default_factory=list)
    login_is_blank: bool = False
    logins: list[str] = field(default_factory=list)  # that are typed in it
    out_of_date: str = ""  # what to say, if the course has another version
    can_mend: bool = False  # whether there is an original to mend it from
    hand_in: str = ""  # which file to hand in, where there could be a doubt

    @property
    def needs_mending(self) -> bool:
        return bool(self.damage or self.out_of_date)

    @property
    def is_clean(self) -> bool:
        """Whether nothing is unanswered, failing, damaged or out of date."""
        is_answered = all(answer.status not in ("wrong", "unanswered") for answer in self.answers)
        has_one_login = not self.login_is_blank and len(self.logins) <= 1
        return is_answered and has_one_login and not (self.errors or self.needs_mending)

    @property
    def outcomes(self) -> dict[str, Outcome]:
        """What to record as progress. A blank is no attempt."""
        return {
            x.name: "passing" if x.status == "right" and not self.has_keys else x.status
            for x in self.answers
            if x.status != "unanswered"
        }

    def record(self, journal: Journal) -> None:
        """Make the learner's progress say what this check found."""
        journal.record(self.name, self.outcomes, may_undo=True)
        blank = {x.name for x in self.answers if x.status == "unanswered"}
        # A question whose solution was asked for is still waiting for its answer.
        tried = journal.read().answers.get(self.name, {})
        journal.forget(self.name, [x for x in tried if x in blank and tried[x].latest != "shown"])

    @property
    def marks(self) -> tuple[float, float]:
        """The automatic points earned, and what they are out of. Without keys, (0, 0)."""
        marked = [(x.earned, x.points) for x in self.answers if x.earned is not None]
        return sum(earned for earned, _ in marked), sum(points for _, points in marked)


def describe(checked: Checked, width: int = 100, how: str = "") -> Iterator[str]:
    """The report, a paragraph at a time. `how` to mend is, say, "Press the button below"."""

    def fill(text: str, first: str = "", rest: str = "") -> str:
        text = "".join(x if x.isprintable() else " " for x in text)
        return textwrap.fill(text, max(width, 40), initial_indent=first, subsequent_indent=rest)

    section = ""
    for answer in checked.answers:
        if answer.section != section:
            yield fill(section := answer.section)
        score = "" if answer.earned is None else f"  {answer.earned:g}/{answer.points:g}"
        yield fill((answer.asks_for or answer.name) + score, f"  {_SIGNS[answer.status]} ")
        if answer.message:
            yield fill(answer.message, " " * 6, " " * 6)
    for title, items in [("Cells that fail:", checked.errors), ("Damage:", checked.damage)]:
        if items:
            yield f"\n{title}"
            yield from (fill(item, "  - ", "    ") for item in items)
    for paragraph in filter(None, [*_summary(checked), _remedy(checked, how), checked.hand_in]):
        yield "\n" + fill(paragraph)


def _remedy(checked: Checked, how: str) -> str:
    if not checked.needs_mending:
        return ""
    if not (checked.can_mend and how):
        remedy = "Download a fresh copy from your instructor, and copy your answers into it."
        return f"{checked.out_of_date} {remedy}".strip()
    job = "bring your answers into the latest version" if checked.out_of_date else "mend it"
    promise = "Your answers and your own cells are kept, and so is a copy of the file as it is now."
    return f"{checked.out_of_date or 'This notebook is damaged.'} {how} to {job}. {promise}"


def _summary(checked: Checked) -> Iterator[str]:
    if checked.login_is_blank:
        yield (
            "Your login is blank. Type it in the cell near the top. It chooses your data, so "
            "run the notebook again afterwards, and look over any number that you typed in."
        )
    elif len(checked.logins) > 1:
        yield (
            f"This notebook has more than one login: {', '.join(checked.logins)}. Keep only your "
            "own, in the cell near the top. Then run the notebook again, and look over any number "
            "that you typed in."
        )
    elif checked.logins:
        yield f"Your data are those of the login {checked.logins[0]}."
    if checked.note:
        yield checked.note
    words = {
        "right": "right" if checked.has_keys else "right on the practice data",
        "passing": "passing the visible checks",
        "wrong": "not right yet",
        "unanswered": "unanswered",
        "written": "written, for a person to mark",
    }
    statuses = [answer.status for answer in checked.answers]
    counts = ", ".join(f"{statuses.count(x)} {words[x]}" for x in _SIGNS if x in statuses)
    marks = " Automatic marks: {:g} of {:g}.".format(*checked.marks) if checked.has_keys else ""
    yield f"{checked.name}: {counts or 'no questions'}.{marks}"
