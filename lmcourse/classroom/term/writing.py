"""`lmcourse term`: the table of grades, each student's statement, and the instructor's page."""

import datetime
import statistics
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.lms.sheet import as_csv, own_text
from lmcourse.classroom.results.filling import two_decimals
from lmcourse.classroom.results.pages import template
from lmcourse.classroom.teaching.lectures import lecture_title
from lmcourse.classroom.term.behind import Progress
from lmcourse.classroom.term.grades import Grade, Term, counts
from lmcourse.files import write_whole


def write_table(term: Term, out: Path) -> None:
    """A grade that is not final has no number under `percent`, and no letter."""
    if out.suffix.lower() != ".csv":
        raise CourseError(f"The grades go in a CSV file. Call it {out.stem or 'term'}.csv.")
    named = [x for x in term.categories if x]
    header = ["student", "last_name", "first_name", "status", "percent", "letter", "percent_so_far"]
    header += [f"{x} (%)" for x in named]
    header += [f"{x} (out of {points:g})" for x, points in term.points.items()]
    rows = [[*map(own_text, header), "slip_days_used", "note"]]
    for grade in term.grades:
        person, total = grade.person, grade.total
        final = [_shown(total.percent), own_text(total.letter(term.settings.letters))]
        rows.append(
            [
                *map(own_text, [person.id, person.last, person.first]),
                *(["final", *final] if grade.is_final else ["not final", "", ""]),
                _shown(total.percent),
                *(_shown(total.parts[x].percent) for x in named),
                *(
                    two_decimals(x.score or 0) if counts(x) else ""
                    for x in grade.standings.values()
                ),
                str(grade.slip_days),
                own_text(_note(grade)),
            ]
        )
    write_whole(out, as_csv(rows))


def _note(grade: Grade) -> str:
    lists = {
        "Missing and past due, so counted as 0": grade.zeros,
        "Excused": [name for name, x in grade.standings.items() if x.status == "excused"],
        "Dropped": [name for part in grade.total.parts.values() for name in part.dropped],
    }
    notes = [f"{title}: {', '.join(names)}." for title, names in lists.items() if names]
    return " ".join([*notes, *(f"{name}: {why}" for name, why in grade.doubts.items())])


def write_statements(course: Course, term: Term) -> Path:
    """A page for each student, which names no other. Returns their folder."""
    folder, page = course.root / "statements", template("statement.html.j2")
    for student in term.settings.dropped:
        (folder / f"{student}.html").unlink(missing_ok=True)
    folder.mkdir(exist_ok=True)
    today = datetime.date.today()
    for grade in term.grades:
        text = page.render(term=term, grade=grade, shown=_shown, today=today)
        (folder / f"{grade.person.id}.html").write_text(text, encoding="utf-8", errors="replace")
    return folder


def write_page(course: Course, term: Term, everyone: list[Progress], below: float) -> Path:
    shares = defaultdict(list)
    for own in everyone:
        for number, share in own.lectures.items():
            shares[number].append(share)
    lectures = [
        (
            lecture_title(course, x),
            statistics.fmean(own),
            sum(share < below for share in own),
            len(own),
        )
        for x, own in sorted(shares.items())
    ]
    letters = term.settings.letters
    given = Counter(grade.total.letter(letters) for grade in term.grades)
    text = template("term.html.j2").render(
        term=term,
        behind=[x for x in everyone if x.signs],
        below=below,
        lectures=lectures,
        letters={x: given[x] for x in sorted(letters, key=letters.__getitem__, reverse=True)},
        shown=_shown,
    )
    write_whole(page := course.root / "term-report.html", text.encode(errors="replace"))
    return page


def _shown(number: Fraction | None) -> str:
    return "" if number is None else two_decimals(float(number))
