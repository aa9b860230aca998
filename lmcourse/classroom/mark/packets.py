"""Packets: a marker's share of the answers, and the marking page, in one offline file."""

import base64
import hashlib
import itertools
import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.mark.cards import Card, Cards
from lmcourse.classroom.mark.marking import Answer, Given, Marking, nothing_to_mark
from lmcourse.classroom.results.pages import template
from lmcourse.classroom.results.rendering import COMMENT_MARKUP
from lmcourse.files import digest, write_whole

FORMAT = 1  # of the file that a packet saves
MARKER = re.compile(r"\w[\w.-]{0,39}")

_SLACK = 0.15  # of a share: how far one may stretch, so as to end where a question does
_BETWEEN_CELLS = "<!-- cell -->"  # in pane.html.j2


@dataclass(frozen=True)
class Packet:
    """One marker's share."""

    path: Path
    assignment: str
    marker: str
    answers: list[Answer]

    @property
    def header(self) -> Card:
        """What its saved file says besides the marks."""
        rubrics = {x.pile.place: x.pile.rubric for x in self.answers}
        versions = [(x.mark.ticket, x.version) for x in self.answers]
        packet = digest([self.marker, versions, rubrics])[:20]
        whose = {"assignment": self.assignment, "marker": self.marker, "packet": packet}
        return {"lmcourse_marks": FORMAT, **whose, "rubrics": rubrics}


def write_packets(course: Course, assignment: str, markers: Sequence[str]) -> list[Packet]:
    """Share out the written answers that await a mark. A marker with no share gets no packet."""
    if not all(map(MARKER.fullmatch, markers)) or len({x.lower() for x in markers}) < len(markers):
        raise CourseError(
            "Give each marker a different name, of letters and digits, with commas between: "
            "`--pack ana,ben`."
        )
    marking = Marking(course, assignment)
    held = [[x for x in pile if x.mark.hold] for pile in marking.answers()]
    piles = [[x for x in pile if not x.pile.is_test] for pile in held]
    if not (waiting := [answer for pile in piles for answer in pile]):
        if any(held):
            raise CourseError(
                "Only doubts about tests are left, and a packet does not carry those. Settle them "
                f"with `lmcourse mark {assignment}`."
            )
        raise nothing_to_mark(course, assignment)
    cuts = itertools.pairwise(_cuts(list(map(len, piles)), len(markers)))
    packets = [
        Packet(
            course.root / "packets" / f"{assignment}-{x}.html", assignment, x, waiting[start:end]
        )
        for x, (start, end) in zip(markers, cuts, strict=True)
        if start < end
    ]
    cards = Cards(marking, "packet")
    for packet in packets:
        write_whole(packet.path, _page(packet, cards).encode(errors="replace"))
    return packets


def marks_file(packet: Packet, give: Callable[[Answer], Given | None]) -> Path:
    """Write, beside a packet, the file that its page would save. It is for made-up markers."""
    marks = {
        x.mark.ticket: {
            "version": x.version,
            "subject": x.mark.subject,
            "time": int(time.time() * 1000),
        }
        | {"mark": given.mark, "ticks": list(given.ticks), "comment": given.comment}
        for x in packet.answers
        if (given := give(x))
    }
    path = packet.path.with_name(f"{packet.path.stem}-marks.json")
    write_whole(path, json.dumps(packet.header | {"marks": marks}).encode())
    return path


def _cuts(sizes: list[int], markers: int) -> list[int]:
    """Where the shares begin and end, when the piles are laid end to end.

    >>> _cuts([120, 120], 3), _cuts([116, 120], 2)
    ([0, 80, 160, 240], [0, 116, 236])
    """
    share, ends = sum(sizes) / markers, list(itertools.accumulate(sizes))
    cuts = [0]
    for even in (share * number for number in range(1, markers + 1)):
        nearest = min((abs(end - even), end) for end in ends)[1]
        cuts.append(nearest if abs(nearest - even) <= _SLACK * share else round(even))
    return cuts


def _page(packet: Packet, cards: Cards) -> str:
    pieces: dict[str, int] = {}
    made, kept = {}, dict[str, str]()
    # A student's notebook is read once, however many of their answers are here.
    for answer in sorted(packet.answers, key=lambda answer: answer.submission.student):
        card = made[answer.mark.ticket] = cards.answer(answer)
        for name, text in [("work", card["work"]), ("files", json.dumps(card["files"]))]:
            card[name] = [kept.setdefault(x, x) for x in text.split(_BETWEEN_CELLS)]
    # A cell or a file is stored once, and numbered in the answers' order, not the students'.
    answers = [made[answer.mark.ticket] for answer in packet.answers]
    for card, name in itertools.product(answers, ["work", "files"]):
        card[name] = [pieces.setdefault(x, len(pieces)) for x in card[name]]
    questions = {x.place: cards.question(x) for x in dict.fromkeys(x.pile for x in packet.answers)}
    data = {"header": packet.header, "questions": questions, "cards": answers}
    text = json.dumps(data | {"pieces": list(pieces), "markup": COMMENT_MARKUP}, ensure_ascii=False)
    script = _beside("page.js") + _beside("packet.js")
    return template("packet.html.j2").render(
        packet=packet,
        # Only these two can end a script element, or change where it ends.
        data=Markup(text.replace("</", r"<\/").replace("<!--", r"\u003c!--")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=Markup(_beside("page.css")),
    )


def _beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
