"""The gradebook's file: nbgrader's tables, ours beside them, and most of the SQL for both.

It uses nbgrader's tables and not its objects, which take seconds to import, and add up the whole
class's marks whenever one is loaded.
"""

import contextlib
import dataclasses
import datetime
import json
import sqlite3
import uuid
import zlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from lmcourse.classroom.gradebook.rows import (
    Grading,
    Item,
    Key,
    Mark,
    Note,
    Receipt,
    SheetAge,
    Submission,
)
from lmcourse.classroom.people import Person, Roster

VERSION = 1
NO_RESPONSE = "No response."  # nbgrader's comment on a blank answer

_PATIENCE = 60  # seconds to wait for another program's transaction
_EPOCH = datetime.datetime(1970, 1, 1)  # nbgrader stores a length of time as that long after this
_SCHEMA = [
    "CREATE TABLE lmcourse_version (version INTEGER NOT NULL)",
    f"INSERT INTO lmcourse_version VALUES ({VERSION})",
    # `facts` is the JSON of a Person, a Receipt, a Grading or a Note.
    "CREATE TABLE lmcourse_person (id TEXT PRIMARY KEY, facts TEXT NOT NULL)",
    """CREATE TABLE lmcourse_receipt (
        assignment TEXT, student TEXT, facts TEXT NOT NULL, PRIMARY KEY (assignment, student))""",
    """CREATE TABLE lmcourse_grading (
        assignment TEXT, student TEXT, facts TEXT NOT NULL, PRIMARY KEY (assignment, student))""",
    """CREATE TABLE lmcourse_entered (
        assignment TEXT, student TEXT, question TEXT, mark REAL NOT NULL, points REAL NOT NULL,
        PRIMARY KEY (assignment, student, question))""",
    """CREATE TABLE lmcourse_arrival (
        assignment TEXT, attempt TEXT, time TEXT NOT NULL, PRIMARY KEY (assignment, attempt))""",
    """CREATE TABLE lmcourse_made (
        assignment TEXT, what TEXT, digest TEXT NOT NULL, PRIMARY KEY (assignment, what))""",
    # `shown` is the subject as formgrader last showed it: its page may have been open a long time.
    """CREATE TABLE lmcourse_mark (grade_id TEXT PRIMARY KEY,
        subject TEXT, given_for TEXT, is_doubted BOOLEAN NOT NULL, shown TEXT)""",
    "CREATE TABLE lmcourse_note (grade_id TEXT PRIMARY KEY, facts TEXT NOT NULL)",
    # `facts` is the JSON of an Edition. It and `content` are compressed.
    """CREATE TABLE lmcourse_edition (
        assignment TEXT, number INTEGER, facts BLOB NOT NULL, PRIMARY KEY (assignment, number))""",
    "CREATE TABLE lmcourse_file (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    # This binds a mark that is saved in formgrader. Adding extra credit to one does not renew it.
    """CREATE TRIGGER IF NOT EXISTS lmcourse_bind
        AFTER UPDATE OF manual_score, extra_credit, needs_manual_grade ON grade
        WHEN NOT NEW.needs_manual_grade AND (NEW.extra_credit IS OLD.extra_credit
            OR NEW.manual_score IS NULL OR NEW.manual_score IS NOT OLD.manual_score)
        BEGIN
            UPDATE lmcourse_mark SET given_for = coalesce(shown, subject) WHERE grade_id = NEW.id;
        END""",
]
_OF_FACTS = ["lmcourse_person", "lmcourse_receipt", "lmcourse_grading", "lmcourse_note"]
_COMPRESSED = "SELECT facts FROM lmcourse_edition UNION ALL SELECT content FROM lmcourse_file"
_TABLES = ["lmcourse_mark", "assignment", "student", "submitted_assignment", "grade", "comment"]
_CELLS = """
    SELECT cell.id, notebook.id, notebook.name, cell.name, cell.type,
        coalesce(grade_cells.max_score, task_cells.max_score)
    FROM base_cell AS cell
    JOIN notebook ON notebook.id = cell.notebook_id
    JOIN assignment ON assignment.id = notebook.assignment_id
    LEFT JOIN grade_cells ON grade_cells.id = cell.id
    LEFT JOIN task_cells ON task_cells.id = cell.id
    WHERE assignment.name = ?"""
# Each student's copy of each notebook. CROSS JOIN fixes the order that nbgrader's indexes need.
_COPIES = """
    FROM assignment
    CROSS JOIN submitted_assignment AS work ON work.assignment_id = assignment.id
    CROSS JOIN notebook ON notebook.assignment_id = assignment.id
    CROSS JOIN submitted_notebook AS copy
        ON copy.notebook_id = notebook.id AND copy.assignment_id = work.id"""
_EACH_CELL = "CROSS JOIN base_cell AS cell ON cell.notebook_id = notebook.id"
_PLACE = "notebook.name || '/' || cell.name"


@contextlib.contextmanager
def transaction(path: Path, writing: bool = False) -> Iterator["Gradebook"]:
    """All that is read in it is of one moment, and all that is written is kept, or none of it."""
    with contextlib.closing(sqlite3.connect(path, _PATIENCE, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield Gradebook(connection)
        connection.commit()


def copy(path: Path, to: Path) -> None:
    with (
        contextlib.closing(sqlite3.connect(path)) as source,
        contextlib.closing(sqlite3.connect(to)) as target,
    ):
        source.backup(target)


def copy_tables(new: Path, to: Path) -> None:
    """Add the tables of a new gradebook of nbgrader's, unless another command was first."""
    with contextlib.closing(sqlite3.connect(new)) as source:
        statements = [x for x in source.iterdump() if x.startswith(("CREATE", "INSERT"))]
    with transaction(to, writing=True) as gradebook:
        if not gradebook.has_nbgraders_tables():
            for statement in statements:
                gradebook._run(statement.replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS"))


def is_damaged(path: Path) -> bool:
    """Whether it is sure to be. A file that is busy or out of reach is not."""
    if not path.is_file():
        return False
    try:
        with contextlib.closing(sqlite3.connect(path)) as connection:
            connection.text_factory = bytes
            run = connection.execute
            if run("PRAGMA integrity_check(1)").fetchone() != (b"ok",):
                return True
            if run("SELECT 1 FROM sqlite_master WHERE name = 'lmcourse_version'").fetchone():
                for table in _TABLES:
                    run(f"SELECT 1 FROM {table}")
                for table in _OF_FACTS:  # SQLite keeps no checksum of a text
                    for (facts,) in run(f"SELECT facts FROM {table}"):
                        json.loads(facts)
                for (facts,) in run("SELECT digest FROM lmcourse_made WHERE digest GLOB '[[{]*'"):
                    json.loads(facts)
                for (packed,) in run(_COMPRESSED):
                    zlib.decompress(packed)
    except sqlite3.DatabaseError as error:
        return error_code(error) in {
            sqlite3.SQLITE_NOTADB,
            sqlite3.SQLITE_CORRUPT,
            sqlite3.SQLITE_ERROR,
        }
    except (ValueError, TypeError, zlib.error):
        return True
    return False


def error_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class Gradebook:
    """An open transaction. `open_gradebook` gives one."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        self.changed: set[tuple[str, str]] = set()  # by assignment, the facts for the logbook

    def version(self) -> int:
        """That of our tables, or 0 if there are none."""
        is_there = self._has_table("lmcourse_version")
        return int(self._one("SELECT version FROM lmcourse_version") if is_there else 0)

    def add_our_tables(self) -> None:
        for statement in _SCHEMA:
            self._run(statement)

    def has_nbgraders_tables(self) -> bool:
        return self._has_table("grade")

    def has_graded_work(self) -> bool:
        query = "SELECT 1 FROM submitted_assignment"
        return self.has_nbgraders_tables() and bool(self._one(query))

    # Students

    def roster(self) -> Roster:
        rows = self._run("SELECT facts FROM lmcourse_person ORDER BY rowid")
        return Roster(Person(**json.loads(facts)) for (facts,) in rows)

    def save_roster(self, roster: Roster) -> None:
        self._run("DELETE FROM lmcourse_person")
        for person in roster.people.values():
            self._put("lmcourse_person", id=person.id, facts=_json(person))

    def student_ids(self) -> set[str]:
        """Everyone whom nbgrader knows."""
        return {student for (student,) in self._run("SELECT id FROM student")}

    def save_student(self, student: str, first: str = "", last: str = "", email: str = "") -> None:
        """Add a student to nbgrader's table, or update them. What is not given is kept."""
        self._run("INSERT OR IGNORE INTO student (id) VALUES (?)", [student])
        self._run(
            """UPDATE student SET first_name = coalesce(?, first_name),
                last_name = coalesce(?, last_name), email = coalesce(?, email) WHERE id = ?""",
            [first or None, last or None, email or None, student],
        )

    def move_work(self, assignment: str, old: str, new: str) -> None:
        """File one student's rows for an assignment under another id."""
        self.save_student(new)
        self.changed.add((assignment, "receipts"))
        for table in ["lmcourse_receipt", "lmcourse_grading"]:
            self._run(
                f"UPDATE OR REPLACE {table} SET student = ? WHERE student = ? AND assignment = ?",
                [new, old, assignment],
            )
        self._run(
            """UPDATE submitted_assignment SET student_id = ? WHERE student_id = ?
                AND assignment_id = (SELECT id FROM assignment WHERE name = ?)""",
            [new, old, assignment],
        )
        self._run(
            """DELETE FROM student WHERE id = ?
                AND id NOT IN (SELECT student_id FROM submitted_assignment)
                AND id NOT IN (SELECT id FROM lmcourse_person)""",
            [old],
        )

    def drop_marks(self, assignment: str, student: str) -> None:
        """Remove all that grading and marking stored about one student's work."""
        for _, work, copy in self._of_copies(assignment, student, "work.id, copy.id"):
            own = "SELECT id FROM grade WHERE notebook_id = ?"
            for table in ["lmcourse_mark", "lmcourse_note"]:
                self._run(f"DELETE FROM {table} WHERE grade_id IN ({own})", [copy])
            self._run("DELETE FROM grade WHERE notebook_id = ?", [copy])
            self._run("DELETE FROM comment WHERE notebook_id = ?", [copy])
            self._run("DELETE FROM submitted_notebook WHERE id = ?", [copy])
            self._run("DELETE FROM submitted_assignment WHERE id = ?", [work])
        query = "DELETE FROM lmcourse_grading WHERE assignment = ? AND student = ?"
        self._run(query, [assignment, student])

    # Collecting

    def receipts(self, assignment: str) -> dict[str, Receipt]:
        """By the name of the student's folder."""
        query = "SELECT student, facts FROM lmcourse_receipt WHERE assignment = ? ORDER BY student"
        return {x: Receipt(**json.loads(facts)) for x, facts in self._run(query, [assignment])}

    def save_receipts(self, assignment: str, receipts: Mapping[str, Receipt]) -> None:
        for student, receipt in receipts.items():
            row = {"assignment": assignment, "student": student, "facts": _json(receipt)}
            self._put_logged("receipts", "lmcourse_receipt", **row)

    def arrivals(self, assignment: str) -> dict[str, str]:
        """When each attempt came to the exchange, by its digest."""
        query = "SELECT attempt, time FROM lmcourse_arrival WHERE assignment = ?"
        return dict(self._run(query, [assignment]))

    def save_arrivals(self, assignment: str, arrivals: Mapping[str, str]) -> None:
        for attempt, time in arrivals.items():
            row = {"assignment": assignment, "attempt": attempt, "time": time}
            self._put_logged("arrivals", "lmcourse_arrival", **row)

    # Assignments

    def made_from(self, assignment: str, what: str) -> str:
        """What its "autotests", "feedback" and so on were last made from: a digest, or JSON."""
        query = "SELECT digest FROM lmcourse_made WHERE assignment = ? AND what = ?"
        return self._one(query, assignment, what) or ""

    def save_made_from(self, assignment: str, what: str, digest: str) -> None:
        self._put_logged(what, "lmcourse_made", assignment=assignment, what=what, digest=digest)

    def extensions(self, assignment: str) -> dict[str, str]:
        """Moodle's, by participant. Those who have handed in nothing have no receipt for theirs."""
        return dict(json.loads(self.made_from(assignment, "extensions") or "{}"))

    def save_extensions(self, assignment: str, extensions: Mapping[str, str]) -> None:
        self.save_made_from(assignment, "extensions", json.dumps(extensions))

    def sheet_age(self, assignment: str) -> SheetAge:
        return SheetAge(*json.loads(self.made_from(assignment, "worksheet") or "[]"))

    def save_sheet_age(self, assignment: str, age: SheetAge) -> None:
        self.save_made_from(assignment, "worksheet", json.dumps(age))

    def unfiled(self, assignment: str) -> set[tuple[str, str]]:
        """Each folder that an unfinished `collect` set out to fill, with that attempt's digest."""
        return {(x, y) for x, y in json.loads(self.made_from(assignment, "unfiled") or "[]")}

    def save_unfiled(self, assignment: str, attempts: set[tuple[str, str]]) -> None:
        self.save_made_from(assignment, "unfiled", json.dumps(sorted(attempts)))

    def due(self, assignment: str) -> datetime.datetime | None:
        """nbgrader's own due date, in UTC."""
        return _time(self._one("SELECT duedate FROM assignment WHERE name = ?", assignment))

    def keys(self, assignment: str) -> dict[str, Key]:
        """By the notebook's file name."""
        keys: dict[str, Key] = {}
        for _, _, notebook, cell, _, points in self._run(_CELLS, [assignment]):
            if points is not None:
                keys.setdefault(f"{notebook}.ipynb", Key({}, {})).points[cell] = points
        for file, cell, source in self.tracked_cells(assignment):
            if source is not None:
                keys.setdefault(file, Key({}, {})).sources[cell] = source
        return keys

    def tracked_cells(self, assignment: str) -> list[tuple[str, str, str | None]]:
        """The file name and grade id of each cell, with its source if it is locked."""
        query = """
            SELECT notebook.name || '.ipynb', cell.name, CASE WHEN cell.locked THEN cell.source END
            FROM source_cell AS cell
            JOIN notebook ON notebook.id = cell.notebook_id
            JOIN assignment ON assignment.id = notebook.assignment_id
            WHERE assignment.name = ?"""
        return list(self._run(query, [assignment]))

    # Marks

    def submission(self, assignment: str, student: str) -> Submission:
        """It is empty if this student has never been graded."""
        return self.submissions(assignment, student).get(student, Submission(student))

    def submissions(self, assignment: str, student: str | None = None) -> dict[str, Submission]:
        """Everyone who has been graded, or one of them, in a few queries however many they are."""
        found: dict[str, Submission] = {}

        def rows(columns: str, joins: str = "") -> Iterator[tuple[Any, ...]]:
            for who, *row in self._of_copies(assignment, student, columns, joins):
                yield found.get(who) or found.setdefault(who, Submission(who)), *row

        lateness = "work.timestamp, work.extension, copy.late_submission_penalty"
        for own, timestamp, extension, penalty in rows(lateness):
            until = _time(extension)
            own.timestamp, own.extension = _time(timestamp), until - _EPOCH if until else None
            own.penalty += penalty or 0
        for own, place, facts, *mark in rows(
            f"""{_PLACE}, lmcourse_note.facts,
                grade.id, coalesce(grade_cells.max_score, task_cells.max_score),
                auto_score, manual_score, extra_credit, needs_manual_grade,
                subject, given_for, coalesce(is_doubted, 0)""",
            f"""{_EACH_CELL}
                CROSS JOIN grade ON grade.cell_id = cell.id AND grade.notebook_id = copy.id
                LEFT JOIN grade_cells ON grade_cells.id = cell.id
                LEFT JOIN task_cells ON task_cells.id = cell.id
                LEFT JOIN lmcourse_mark ON lmcourse_mark.grade_id = grade.id
                LEFT JOIN lmcourse_note ON lmcourse_note.grade_id = grade.id""",
        ):
            own.marks[place] = _with_note(Mark(*mark), facts)
        for own, place, text, automatic in rows(*_comments("manual_comment, auto_comment")):
            if text:
                own.comments[place] = text
            if automatic:
                own.blanks.add(place)
        query = "SELECT student, facts FROM lmcourse_grading WHERE assignment = :assignment"
        query += " AND student = :student" * (student is not None)
        for who, facts in self._run(query, {"assignment": assignment, "student": student}):
            found.setdefault(who, Submission(who)).grading = Grading(**json.loads(facts))
        return found

    def add_submission(self, assignment: str, student: str) -> None:
        """Make a student's empty rows, as nbgrader would, unless they are there."""
        if self._of_copies(assignment, student, "1"):
            return
        self.save_student(student)
        own = self._one("SELECT id FROM assignment WHERE name = ?", assignment)
        work = self._add("submitted_assignment", assignment_id=own, student_id=student)
        query = "SELECT id FROM notebook WHERE assignment_id = ?"
        copies = {
            x: self._add("submitted_notebook", assignment_id=work, notebook_id=x, flagged=False)
            for (x,) in self._run(query, [own]).fetchall()
        }
        for cell, notebook, _, _, kind, points in self._run(_CELLS, [assignment]).fetchall():
            row = {"notebook_id": copies[notebook], "cell_id": cell}
            if points is not None:
                self._add("grade", **row, needs_manual_grade=True)
            if kind != "GradeCell":
                self._add("comment", **row)

    def save_mark(self, mark: Mark) -> None:
        """Saving one that is not flagged binds it to its subject."""
        self._run(
            """UPDATE grade SET auto_score = ?, manual_score = ?, needs_manual_grade = ?
                WHERE id = ?""",
            [mark.automatic, mark.manual, mark.is_flagged, mark.ticket],
        )
        given_for = mark.given_for if mark.is_flagged else mark.subject
        self._run(
            """INSERT INTO lmcourse_mark VALUES (?, ?, ?, ?, NULL)
                ON CONFLICT (grade_id) DO UPDATE SET subject = excluded.subject,
                    given_for = excluded.given_for, is_doubted = excluded.is_doubted""",
            [mark.ticket, mark.subject, given_for, mark.is_doubted],
        )

    def save_given(self, mark: Mark) -> None:
        """Save a person's mark, with its extra credit and its note."""
        query = "UPDATE grade SET extra_credit = ? WHERE id = ?"
        self._run(query, [mark.extra_credit, mark.ticket])
        self.save_mark(mark)
        note = dataclasses.replace(
            mark.note, subject=mark.subject, manual=mark.manual, extra_credit=mark.extra_credit
        )
        self._put("lmcourse_note", grade_id=mark.ticket, facts=_json(note))

    def note_shown(self, copy: str) -> None:
        """Formgrader is showing this copy of a notebook, and marks given there are for that."""
        own = "SELECT id FROM grade WHERE notebook_id = ?"
        self._run(f"UPDATE lmcourse_mark SET shown = subject WHERE grade_id IN ({own})", [copy])

    def save_comment(self, assignment: str, student: str, place: str, text: str) -> None:
        for _, own, row in self._of_copies(assignment, student, *_comments("comment.id")):
            if own == place:
                self._run("UPDATE comment SET manual_comment = ? WHERE id = ?", [text or None, row])

    def save_blanks(self, assignment: str, student: str, blanks: Collection[str]) -> None:
        for _, place, row in self._of_copies(assignment, student, *_comments("comment.id")):
            text = NO_RESPONSE if place in blanks else None
            self._run("UPDATE comment SET auto_comment = ? WHERE id = ?", [text, row])

    def save_lateness(
        self,
        assignment: str,
        student: str,
        timestamp: datetime.datetime | None,
        penalties: Mapping[str, float],
    ) -> None:
        """nbgrader's own: when the work came, in UTC, and the penalty on each notebook by name."""
        text = timestamp and timestamp.isoformat(" ", "microseconds")
        rows = self._of_copies(assignment, student, "work.id, copy.id, notebook.name")
        for _, work, copy, name in rows:
            self._run("UPDATE submitted_assignment SET timestamp = ? WHERE id = ?", [text, work])
            self._run(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                [penalties.get(name), copy],
            )

    def save_grading(self, assignment: str, student: str, grading: Grading) -> None:
        row = {"assignment": assignment, "student": student, "facts": _json(grading)}
        self._put("lmcourse_grading", **row)

    def _of_copies(
        self, assignment: str, student: str | None, columns: str, joins: str = ""
    ) -> list[Any]:
        """Rows that begin with the student's id."""
        query = f"SELECT work.student_id, {columns} {_COPIES} {joins}"
        query += " WHERE assignment.name = :assignment"
        query += " AND work.student_id = :student" * (student is not None)
        return self._run(query, {"assignment": assignment, "student": student}).fetchall()

    def _has_table(self, name: str) -> bool:
        return bool(self._one("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def _one(self, query: str, *values: str) -> Any:
        return (self._run(query, values).fetchone() or [None])[0]

    def _add(self, table: str, **row: object) -> str:
        """Add a row to one of nbgrader's tables, and return its id."""
        row["id"] = key = uuid.uuid4().hex
        self._run(f"INSERT {_into(table, row)}", row)
        return key

    def _put(self, table: str, **row: object) -> None:
        """Add a row to one of our tables, in place of any with its key."""
        self._run(f"REPLACE {_into(table, row)}", row)

    def _put_logged(self, fact: str, table: str, **row: str) -> None:
        is_same = " AND ".join(f"{column} = ?" for column in row)
        if not self._one(f"SELECT 1 FROM {table} WHERE {is_same}", *row.values()):
            self._put(table, **row)
            self.changed.add((row["assignment"], fact))


def _into(table: str, columns: Collection[str]) -> str:
    return f"INTO {table} ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"


def _comments(columns: str) -> tuple[str, str]:
    join = "CROSS JOIN comment ON comment.cell_id = cell.id AND comment.notebook_id = copy.id"
    return f"{_PLACE}, {columns}", f"{_EACH_CELL} {join}"


def _with_note(mark: Mark, text: str | None) -> Mark:
    if not text:
        return mark
    facts = json.loads(text)
    note = Note(**facts | {"rubric": tuple(Item(*item) for item in facts["rubric"])})
    return dataclasses.replace(mark, note=note.about(mark))


def _json(facts: Person | Receipt | Grading | Note) -> str:
    return json.dumps(dataclasses.asdict(facts))


def _time(text: str | None) -> datetime.datetime | None:
    return datetime.datetime.fromisoformat(text) if text else None
