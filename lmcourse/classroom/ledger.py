"""Writes automatic marks to nbgrader's gradebook, one transaction for each student.

It uses nbgrader's tables and not its objects: loading one of those adds up the whole class's
marks, so each student would take longer than the last.
"""

import contextlib
import datetime
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import Base, new_uuid
from nbgrader.preprocessors import AssignLatePenalties

from lmcourse.classroom.course import Course
from lmcourse.classroom.marks import Marks

_TABLES = ["student", "submitted_assignment", "submitted_notebook", "grade", "comment"]
_STUDENT, _SUBMISSION, _NOTEBOOK, _GRADE, _COMMENT = (Base.metadata.tables[x] for x in _TABLES)


@dataclass(frozen=True)
class Entry:
    """A student's rows in the gradebook. Grades and comments are by "notebook/cell"."""

    submission: Any
    notebooks: dict[str, Any]
    grades: dict[str, Any]
    comments: dict[str, Any]

    @property
    def automatic(self) -> dict[str, float | None]:
        return {place: grade.auto_score for place, grade in self.grades.items()}


class Ledger:
    """One assignment in an open gradebook."""

    def __init__(self, course: Course, gradebook: Any, assignment: str) -> None:
        self._db = gradebook.db
        found = gradebook.find_assignment(assignment)
        self._assignment, self.due = found.id, found.duedate
        self._notebooks = {notebook.name: notebook.id for notebook in found.notebooks}
        self._graded, self._commented, self._points = {}, {}, {}
        for notebook in found.notebooks:
            for cell in notebook.grade_cells + notebook.task_cells:
                self._graded[f"{notebook.name}/{cell.name}"] = cell.id
                self._points[f"{notebook.name}/{cell.name}"] = cell.max_score
            for cell in notebook.solution_cells + notebook.task_cells:
                self._commented[f"{notebook.name}/{cell.name}"] = cell.id
        self._db.commit()
        penalties = AssignLatePenalties(config=course.config)
        penalties.init_plugin()
        self._lateness = penalties.plugin_inst

    def entry(self, student: str) -> Entry | None:
        submission = self._rows(_SUBMISSION, assignment_id=self._assignment, student_id=student)
        if not submission:
            return None
        entry = Entry(submission[0], {}, {}, {})
        for name, key in self._notebooks.items():
            for notebook in self._rows(_NOTEBOOK, notebook_id=key, assignment_id=submission[0].id):
                entry.notebooks[name] = notebook
                entry.grades.update(self._cells(_GRADE, self._graded, notebook.id))
                entry.comments.update(self._cells(_COMMENT, self._commented, notebook.id))
        return entry

    def marks(self, entry: Entry) -> Marks:
        scores = {place: _score(grade) for place, grade in entry.grades.items()}
        penalty = sum(row.late_submission_penalty or 0 for row in entry.notebooks.values())
        return Marks(
            earned=sum(score or 0 for score in scores.values()) - penalty,
            out_of=sum(self._points[x] for x, score in scores.items() if score is not None),
            waiting=sum(self._points[x] for x, score in scores.items() if score is None),
        )

    def has_student(self, student: str) -> bool:
        return bool(self._rows(_STUDENT, id=student))

    def save(
        self,
        student: str,
        scores: Mapping[str, float | None],
        blanks: set[str],
        review: set[str],
        timestamp: datetime.datetime | None,
    ) -> Entry:
        """Replace the automatic marks. Manual ones stay; those in `review` are flagged again."""
        entry = self.entry(student) or self._add(student)
        grades, comments = [], []
        for place, grade in entry.grades.items():
            is_unmarked = scores.get(place) is None and grade.manual_score is None
            is_flagged = grade.manual_score is not None and grade.needs_manual_grade
            needs = is_unmarked or is_flagged or place in review
            grades.append((grade, {"auto_score": scores.get(place), "needs_manual_grade": needs}))
        for place, comment in entry.comments.items():
            comments.append(
                (comment, {"auto_comment": "No response." if place in blanks else None})
            )
        self._update(_GRADE, grades)
        self._update(_COMMENT, comments)
        if timestamp:
            self._update(_SUBMISSION, [(entry.submission, {"timestamp": timestamp})])
        self._penalise(student)
        saved = self.entry(student)
        self._db.commit()
        assert saved
        return saved

    def _add(self, student: str) -> Entry:
        if not self.has_student(student):
            self._db.execute(_STUDENT.insert(), {"id": student})
        submission = {"id": new_uuid(), "assignment_id": self._assignment, "student_id": student}
        self._db.execute(_SUBMISSION.insert(), submission)
        for name, key in self._notebooks.items():
            notebook = {"id": new_uuid(), "assignment_id": submission["id"], "notebook_id": key}
            self._db.execute(_NOTEBOOK.insert(), notebook)
            for table, cells in [(_GRADE, self._graded), (_COMMENT, self._commented)]:
                own = [cell for place, cell in cells.items() if place.startswith(f"{name}/")]
                if rows := [{"notebook_id": notebook["id"], "cell_id": cell} for cell in own]:
                    self._db.execute(table.insert(), rows)
        entry = self.entry(student)
        assert entry
        return entry

    def _penalise(self, student: str) -> None:
        """As nbgrader does: its plugin's penalty for each notebook, at most the score so far."""
        entry = self.entry(student)
        assert entry
        late, handed_in = 0.0, entry.submission.timestamp
        if self.due and handed_in:
            due = self.due + (entry.submission.extension or datetime.timedelta())
            late = (handed_in - due).total_seconds()
        for name, notebook in entry.notebooks.items():
            own = [grade for place, grade in entry.grades.items() if place.startswith(f"{name}/")]
            score, penalty = sum(_score(grade) or 0 for grade in own), None
            if late > 0:
                penalty = self._lateness.late_submission_penalty(student, score, late)
            penalty = None if penalty is None else max(0, min(penalty, score))
            self._update(_NOTEBOOK, [(notebook, {"late_submission_penalty": penalty})])

    def _rows(self, table: Any, **equal: str) -> list[Any]:
        return list(self._db.execute(table.select().filter_by(**equal)))

    def _cells(self, table: Any, cells: dict[str, str], notebook: str) -> dict[str, Any]:
        places = {cell: place for place, cell in cells.items()}
        # The tables' only index starts with the cell.
        query = table.select().where(table.c.cell_id.in_(places), table.c.notebook_id == notebook)
        return {places[row.cell_id]: row for row in self._db.execute(query)}

    def _update(self, table: Any, changes: list[tuple[Any, dict[str, Any]]]) -> None:
        for row, values in changes:
            if any(getattr(row, column) != value for column, value in values.items()):
                self._db.execute(table.update().where(table.c.id == row.id), values)


def back_up(course: Course) -> Path | None:
    """Copy the gradebook into backups/, unless it is on a database server."""
    scheme, _, place = course.layout.db_url.partition(":///")
    if not scheme.startswith("sqlite") or not Path(place).is_file():
        return None
    copy = course.root / "backups" / f"gradebook-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.db"
    copy.parent.mkdir(exist_ok=True)
    draft = copy.with_name("unfinished")
    draft.unlink(missing_ok=True)
    with (
        contextlib.closing(sqlite3.connect(place)) as gradebook,
        contextlib.closing(sqlite3.connect(draft)) as target,
    ):
        gradebook.backup(target)
    return draft.replace(copy)


def _score(grade: Any) -> float | None:
    points = grade.auto_score if grade.manual_score is None else grade.manual_score
    return None if points is None else float(points + (grade.extra_credit or 0))
