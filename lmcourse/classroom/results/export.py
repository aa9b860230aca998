"""`lmcourse export`: final scores as a CSV file. Work with no final score never gets a number."""

import json
from pathlib import Path

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import open_gradebook, read_receipts, unchecked
from lmcourse.classroom.lms import SYSTEMS, canvas, moodle, plain
from lmcourse.classroom.lms.sheet import as_csv, own_text, read_sheet
from lmcourse.classroom.lms.worksheet import about_times
from lmcourse.classroom.results import filling
from lmcourse.classroom.results.filling import Export, two_decimals
from lmcourse.classroom.results.from_moodle import disagreements, learn_from
from lmcourse.classroom.results.standings import Standing, standings
from lmcourse.classroom.results.status import note_left_out, note_made
from lmcourse.classroom.settings import FILE, read_settings
from lmcourse.files import write_whole
from lmcourse.terminal import count

Exported = dict[str, list[str]]  # every entry that each student has had, the latest last


def export(
    course: Course, assignment: str, out: Path, into: Path | None = None, column: str | None = None
) -> Export:
    """Write a plain table to `out` or, given `into`, that gradebook with one column filled."""
    if out.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise CourseError(f"The export is a CSV file. Call it {out.stem or 'grades'}.csv.")
    if into and out.exists() and out.samefile(into):
        raise CourseError(f"Give --out another name, so that {into.name} is kept as it is.")
    sheet, result = read_sheet(into) if into else None, Export()
    settings = read_settings(course)
    if sheet and into:
        result.notes += learn_from(course, assignment, sheet, into, settings)
    if sheet and (remark := about_times(sheet)):
        result.notes.append(remark)
    everyone = standings(course, assignment)
    terms, receipts = settings.terms(assignment), read_receipts(course, assignment)
    if all(standing.status == "missing" for standing in everyone):
        step = "enter" if terms.entered else "collect"
        raise CourseError(f"Nobody has handed in {assignment}. Run `lmcourse {step}` first.")
    if sheet:
        chosen = filling.choose_column(sheet, assignment, column or terms.column)
        scale = filling.scale_of(sheet, chosen, assignment, terms.out_of)
        listed = standings(course, assignment, with_dropped=True) if settings.dropped else everyone
        rows = filling.rows_of(sheet, listed, receipts)
        content = filling.fill(sheet, chosen, scale, rows, everyone, result)
    else:
        content = _table(everyone, result)
    write_whole(out, content)
    systems = {lms.name for lms in SYSTEMS if lms is not plain.LMS}
    before = {}
    if sheet or not any(x.lms in systems for x in receipts.values()):  # else it is only a look
        before = _note_entries(course, assignment, result.entries)
        delivered = [x for x in everyone if x.student not in result.refused]
        note_made(course, assignment, "export", delivered if result.is_whole else [])
        if terms.entered:  # nothing is collected, so only the export was in doubt
            unchecked.sign(course, assignment).unlink(missing_ok=True)
        why, refused = dict(result.empty), [x for x in everyone if x.student in result.refused]
        note_left_out(course, assignment, [(x.student, x.status, why[x.student]) for x in refused])
        if stale := _no_longer_scored(before, everyone, result):
            result.notes.append(
                "An earlier export had an entry for these students, and this one has none, so the "
                f"LMS may still show it: {', '.join(stale)}. Settle each, or remove it there."
            )

    if late := [x for x in everyone if x.penalty]:
        each = ", ".join(f"{x.student} (-{two_decimals(x.penalty)})" for x in late)
        unit = f" Each is out of the {late[0].out_of:g} points here." if sheet else ""
        result.notes.append(f"Less a penalty for lateness: {each}.{unit}")
    if slips := [f"{x.student} ({x.lateness.slip_days})" for x in everyone if x.lateness.slip_days]:
        result.notes.append(f"Slip days used: {', '.join(slips)}.")
    times = terms.chosen.values()
    if picked := [x for x in everyone if x.score is not None and x.lateness.handed_in in times]:
        each = ", ".join(f"{x.student} ({x.lateness.handed_in:%Y-%m-%d %H:%M})" for x in picked)
        result.notes.append(f"Attempts that you chose, each with the time that you gave: {each}.")
    by_moodle = [x for x in receipts.values() if x.lms == moodle.LMS.name]
    is_spared = settings.charges_lateness(assignment) and any(x.extension for x in by_moodle)
    if by_moodle and (late or slips or is_spared):
        result.notes.append(
            "Extensions and overrides count as the worksheets have shown them. If you have changed "
            "anyone's date in Moodle since, download the zip and the worksheet again, and collect."
        )
    result.notes += disagreements(everyone, receipts, settings, assignment)
    if (late or slips) and sheet and sheet.lms is canvas.LMS:
        result.notes.append("Turn off Canvas's own late policy, or it will deduct again.")
    if settings.late.has_policy and not (terms.due or terms.entered):
        result.notes.append(
            f"{FILE} gives {assignment} no due date, so its penalty is not applied."
        )
    elif not settings.late.percent_per_day:
        unpunished = [x for x in everyone if x.score and not x.penalty]
        if names := [x.student for x in unpunished if x.lateness.days or x.lateness.is_flagged]:
            result.notes.append(f"Late, but {FILE} sets no penalty: {', '.join(names)}.")
    if sheet and sheet.lms is not plain.LMS and result.entries:
        step = f"enter {assignment} FILE.csv" if terms.entered else f"mark {assignment}"
        result.notes += _what_is_replaced(sheet.name, step, before, result)
    if sheet and sheet.lms.how_to_import and result.scores:
        result.notes.append(sheet.lms.how_to_import)
    return result


def _note_entries(course: Course, assignment: str, entries: dict[str, str]) -> Exported:
    """Store this export's entries, and return those from before it."""
    with open_gradebook(course, writing=True) as gradebook:
        before: Exported = json.loads(gradebook.made_from(assignment, "exports") or "{}")
        after = {
            student: [*(x for x in before.get(student, []) if x != entry), entry]
            for student, entry in entries.items()
        }
        gradebook.save_made_from(assignment, "exports", json.dumps(before | after))
    return before


def _what_is_replaced(name: str, step: str, before: Exported, result: Export) -> list[str]:
    """An export may never have been imported, so the next one has to have every score again."""
    cells, notes = {x: cell for x, cell in result.replaced.items() if x in before}, []
    if edited := [
        x for x, cell in cells.items() if cell not in ("", *before[x], result.entries[x])
    ]:
        notes.append(
            f"{name} has scores that no export gave, so they may have been changed by hand: "
            f"{', '.join(edited)}. The import would undo that. To keep one, give the same "
            f"mark in `lmcourse {step}`, and export again."
        )
    if missing := [x for x, cell in cells.items() if not cell]:
        notes.append(
            f"{name} lacks {count(len(missing), 'score')} that you exported before. If you "
            "imported that export, this file is out of date, and importing again would undo any "
            "change made by hand in the LMS since. Download it again and export into that, to have "
            "those listed."
        )
    else:
        notes.append(
            "The import also replaces any score that was typed into the LMS for these students "
            f"after {name} was downloaded."
        )
    return notes


def _no_longer_scored(before: Exported, everyone: list[Standing], result: Export) -> list[str]:
    unscored = {x.student for x in everyone if x.score is None} - result.entries.keys()
    return [f"{student} ({before[student][-1]})" for student in sorted(unscored & before.keys())]


def _table(everyone: list[Standing], result: Export) -> bytes:
    places = list(everyone[0].points)
    is_one_notebook = len({place.partition("/")[0] for place in places}) == 1
    questions = [place.partition("/")[2] if is_one_notebook else place for place in places]
    header = ["student", "last_name", "first_name", "status", "score", "out_of", "penalty"]
    rows = [[*header, "days_late", "handed_in", *map(own_text, questions), "note"]]
    for x in everyone:
        late, has_work = x.lateness, x.status not in ("missing", "excused")
        numbers = [x.score, x.out_of, x.penalty, late.days if has_work and late.due else None]
        rows.append(
            [
                *map(own_text, [x.student, x.person.last, x.person.first, x.status]),
                *map(two_decimals, numbers),
                late.handed_in.isoformat(" ") if late.handed_in else "",
                *(two_decimals(None if q in x.dropped else x.marks.get(q)) for q in places),
                own_text(x.reason),
            ]
        )
    result.empty = [(x.student, x.reason) for x in everyone if x.score is None]
    result.entries = {x.student: two_decimals(x.score) for x in everyone if x.score is not None}
    result.scores = len(result.entries)
    return as_csv(rows)
