"""The LMS's own gradebook file, with one column filled, and nothing that could undo a mark."""

import re
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from lmcourse.classroom.course import CourseError
from lmcourse.classroom.gradebook.rows import Receipt
from lmcourse.classroom.lms import canvas, moodle, plain
from lmcourse.classroom.lms.shapes import Column, heading
from lmcourse.classroom.lms.sheet import FIRST, LAST, WHOLE, Sheet, as_csv, as_text
from lmcourse.classroom.people import Person, Roster, unpadded
from lmcourse.classroom.results.standings import Standing
from lmcourse.classroom.settings import FILE

_NAMES = {*FIRST, *LAST, *WHOLE}


@dataclass
class Export:
    """`empty` pairs a student with the reason why they have no score in the file."""

    scores: int = 0
    empty: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    entries: dict[str, str] = field(default_factory=dict)  # each student's score, or their excusal
    replaced: dict[str, str] = field(default_factory=dict)  # what was in the cell of each entry
    refused: set[str] = field(default_factory=set)  # whose score or work did not get through
    is_whole: bool = True  # not if the LMS has work that was never collected


def choose_column(sheet: Sheet, assignment: str, wanted: str | None) -> Column:
    columns = sheet.lms.columns(sheet.header, list(sheet.rows.values()))
    if sheet.lms is moodle.LMS:
        if sheet.index("scale") is not None:
            raise CourseError(
                "This Moodle assignment is graded on a scale, so Moodle would skip every score. "
                "Set its grade's type to Point, and download the worksheet again."
            )
        return columns[0]
    found = headed(sheet, columns, wanted) if wanted else titled(columns, assignment)
    if len(found) == 1:
        return found[0]
    options = "; ".join(sheet.header[x.index].strip() for x in found or columns) or "none"
    raise CourseError(
        f"{sheet.name} has {len(found) or 'no'} columns for {wanted or assignment}. To choose "
        f'from: {options}. Name one with --column "TITLE", or as `column` under '
        f"[assignments.{assignment}] in {FILE}. If it is not there, make the assignment in the LMS "
        "and export the gradebook again."
    )


def headed(sheet: Sheet, columns: list[Column], wanted: str) -> list[Column]:
    """The columns with this heading or, failing that, with this title in their heading."""
    found = [x for x in columns if heading(sheet.header[x.index]) == heading(wanted)]
    return found or [x for x in columns if heading(x.title) == heading(wanted)]


def titled(columns: list[Column], name: str) -> list[Column]:
    """The title "Homework 1: Lines" is hw01's, but "Homework 1 corrections" is not."""
    return [x for x in columns if _words(re.split(r":|\s[-–—(]", x.title)[0]) == _words(name)]


def _words(title: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+|\d+", title.casefold())
    short = {"homework": "hw", "question": "q"}
    return [short.get(word, word.lstrip("0")) for word in words]


def scale_of(sheet: Sheet, column: Column, assignment: str, setting: float | None) -> float:
    text, title = column.out_of.strip(), sheet.header[column.index].strip()
    # 1,000 and 1.000 could each be one or a thousand.
    found = re.fullmatch(r"(\d+)(?:[.,](\d\d?|\d{4,}))?", text)
    stated = float(f"{found[1]}.{found[2] or 0}") if found else None
    if stated and setting and stated != setting:
        raise CourseError(
            f"{sheet.name} has {title} out of {text}, but assignments.{assignment}.out_of in "
            f"{FILE} is {setting:g}. Mend one of them."
        )
    if scale := stated or setting:
        return scale
    raise CourseError(
        f"{sheet.name} does not make clear what {title} is out of{f' ({text})' if text else ''}. "
        f"Set `out_of` under [assignments.{assignment}] in {FILE}."
    )


def rows_of(
    sheet: Sheet, everyone: list[Standing], receipts: dict[str, Receipt]
) -> dict[int, Standing | None]:
    """Whose each student row is."""
    keys, by_student = sheet.keys(), {x.student: x for x in everyone}
    collected = {key for receipt in receipts.values() for key in [receipt.key, *receipt.members]}
    participants = {x for x in collected if x.startswith("moodle:")}
    is_foreign = participants and not participants & {row[0] for row in keys.values()}
    if sheet.lms is moodle.LMS and is_foreign:
        raise CourseError(f"{sheet.name} is another assignment's worksheet. Download this one's.")
    people = Roster(
        Person(x.student, keys=x.person.keys or [f"login:{x.student.casefold()}"]) for x in everyone
    )
    in_file = {own for row in keys.values() for own in row}
    rows: dict[int, Standing | None] = {}
    for number, row in keys.items():
        found = set()
        for own in row:
            for student in people.candidates(own):
                alike = {x for x in people.people[student].keys if unpadded(x) == unpadded(own)}
                if own not in alike and alike & in_file:
                    continue  # that student has a row of their own
                if own == row[0] and len(own) < min(map(len, alike)):
                    raise CourseError(
                        f"{sheet.name}, row {number}: {min(alike).partition(':')[2]} has lost its "
                        "leading zeros in a spreadsheet, so the LMS would not know the student. "
                        "Download the file again, and do not save it from Excel."
                    )
                found.add(student)
        if len({by_student[student].person.id for student in found}) > 1:
            raise CourseError(
                f"{sheet.name}, row {number}: its ids belong to {' and '.join(sorted(found))}. "
                "Download the file again, and give it to `lmcourse roster` first."
            )
        rows[number] = by_student[min(found)] if found else None
    if not any(x and x.status != "missing" for x in rows.values()):
        raise CourseError(f"No work belongs to anyone in {sheet.name}. {_how_to_link(collected)}")
    return rows


def _how_to_link(keys: set[str]) -> str:
    if any(x.startswith(canvas.ANONYMOUS) for x in keys):
        return (
            "It is anonymous: end anonymous grading in Canvas, download the submissions again and "
            "collect them. The marks are kept."
        )
    if any(x.startswith("moodle:") for x in keys):
        return "Use this assignment's grading worksheet, or first give that to `lmcourse roster`."
    if any(x.startswith("brightspace:") for x in keys):
        return "Fill in the list of ids that `collect` wrote, and give it to `lmcourse roster`."
    return "Check that it is this class's file, and give it to `lmcourse roster` first."


def fill(
    sheet: Sheet,
    column: Column,
    scale: float,
    rows: dict[int, Standing | None],
    everyone: list[Standing],
    result: Export,
) -> bytes:
    out_of, point = everyone[0].out_of, _decimal_point(sheet, column)
    if not out_of:
        raise CourseError("This assignment has no points to export.")
    title = sheet.header[column.index].strip()
    result.notes.append(f"Filled {title}: {out_of:g} points here are {scale:g} there.")
    filled, kept = {}, []
    for number, standing in rows.items():
        old = sheet.rows[number][column.index].strip()
        if standing is None:
            who = sheet.rows[number][sheet.index(*WHOLE, *LAST) or 0]
            result.empty.append((f"row {number} ({who})", "Not on the roster, and has no work."))
        elif standing.status == "dropped":
            continue
        elif standing.status == "excused" and sheet.lms.excused:
            filled[number] = result.entries[standing.student] = sheet.lms.excused
            result.empty.append((standing.student, f"Excused: {sheet.lms.excused} in the file."))
        elif standing.status == "missing" and _is_submitted(sheet, number):
            reason = "Moodle has work that was not collected. Download it, and collect again."
            result.empty.append((standing.student, reason))
            result.refused.add(standing.student)
            result.is_whole = False
        elif standing.score is None:
            result.empty.append((standing.student, standing.reason))
            if old.strip("-"):
                kept.append(f"{standing.student} ({old})")
        elif old.upper() in ("EX", "N/A"):
            result.empty.append((standing.student, f"{sheet.name} says {old}, which is left."))
        elif refusal := _refusal(sheet, number, standing.score * scale / out_of, scale):
            result.empty.append((standing.student, refusal))
            score = standing.score * scale / out_of
            if _as_written(old) not in map(two_decimals, [score, min(score, scale)]):
                result.refused.add(standing.student)  # else it has been entered by hand
        else:
            new = two_decimals(standing.score * scale / out_of)
            filled[number], result.entries[standing.student] = new.replace(".", point), new
            result.scores += 1
        if standing and number in filled:
            entry = result.entries[standing.student]
            result.replaced[standing.student] = _as_written(old) or old.strip("-").upper()
            if _as_written(old) not in ("", entry):
                result.notes.append(f"{standing.student}: the file's {old} becomes {entry}.")
    if kept:
        result.notes.append(
            f"These have no score here, so what {sheet.name} says is left: {', '.join(kept)}."
        )
    placed = {standing.person.id for standing in rows.values() if standing}
    for x in everyone:
        if x.person.id not in placed and x.status != "missing":
            reason = f"Has no row in {sheet.name}. {_how_to_link(set(x.person.keys))}"
            result.empty.append((x.student, reason))

    return _written(sheet, column, filled, result.notes)


def _as_written(cell: str) -> str:
    """A cell's number as we would write it, or "" if it holds none."""
    is_number = re.fullmatch(r"-?\d{1,9}([.,]\d+)?", cell)
    return two_decimals(float(cell.replace(",", "."))) if is_number else ""


def _is_submitted(sheet: Sheet, number: int) -> bool:
    status = sheet.cell(number, "status").casefold()
    return sheet.lms is moodle.LMS and status.startswith("submitted")


def _refusal(sheet: Sheet, number: int, score: float, most: float) -> str:
    """Why the LMS would pass over this score without a word, if it would."""
    if sheet.lms is not moodle.LMS:
        return ""
    if sheet.cell(number, "grade can be changed").strip().casefold() == "no":
        return (
            "The grade is locked or overridden in Moodle, which would skip it. Undo that in its "
            "gradebook, download the worksheet again, and export again."
        )
    if float(two_decimals(score)) > most:
        return (
            f"Moodle would skip {two_decimals(score)}, which is above the maximum of {most:g}. "
            "Enter it in Moodle by hand."
        )
    return ""


def _written(sheet: Sheet, column: Column, filled: dict[int, str], notes: list[str]) -> bytes:
    """An LMS takes every cell that it is given as a change, and an empty one as an erasure.

    So it gets only the rows that were filled, and only the columns by which it knows a student.
    """
    is_whole = sheet.lms is plain.LMS  # the instructor's own table, which nothing imports
    wanted = _NAMES | sheet.lms.ids.keys() | sheet.lms.needs
    places = [
        at
        for at, cell in enumerate(sheet.header)
        if is_whole or at == column.index or heading(cell) in wanted
    ]
    header, table = list(sheet.header), []
    for number, cells in sheet.rows.items():
        if not (is_whole or number in filled or canvas.is_points_row(cells)):
            continue
        row = list(cells)
        row[column.index] = filled.get(number, row[column.index])
        for at in (at for at in places if heading(header[at]) in _NAMES):
            if row[at].strip() != "-" and as_text(row[at]) != row[at]:
                row[at] = as_text(row[at])
                notes.append(f"Row {number}: put ' before text that would be a formula.")
        table.append(row)
    if sheet.lms is canvas.LMS and canvas.looks_like_total(header[column.index]):
        header[column.index] = header[column.index].lower()
        notes.append(
            "Canvas passes over a column whose heading looks like one of its totals, such as Final "
            "Score. This one is written in small letters so that it does not. Check that Canvas "
            "lists it before you save the changes."
        )
    if sheet.delimiter == ";" and sheet.lms is not canvas.LMS:
        notes.append(f"{sheet.name} has semicolons, and so has this. The LMS may want commas.")
    rows = ([row[at] for at in places] for row in [header, *table])
    return as_csv(rows, sheet.delimiter, sheet.has_mark)


def _decimal_point(sheet: Sheet, column: Column) -> str:
    """As the file writes its own numbers."""
    columns = [column, *sheet.lms.columns(sheet.header, list(sheet.rows.values()))]
    cells = [column.out_of, *(row[x.index] for x in columns for row in sheet.rows.values())]
    numbers = filter(None, (re.fullmatch(r"\d+([.,])\d\d?", cell.strip()) for cell in cells))
    return next((found[1] for found in numbers), "," if sheet.delimiter == ";" else ".")


def two_decimals(value: float | None) -> str:
    """To two decimals, with a half rounded up.

    >>> two_decimals(2.675), two_decimals(40.0), two_decimals(None)
    ('2.68', '40', '')
    """
    if value is None:
        return ""
    rounded = Decimal(f"{value:.8f}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    return f"{rounded.normalize():f}"
