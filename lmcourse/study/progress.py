"""`lmcourse progress` and the start page: what is done, what is weak, and what to do next."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from lmcourse import materials
from lmcourse.exercises.drills import mastery
from lmcourse.exercises.journal import Entry, History, Journal
from lmcourse.exercises.practice import REFRESHERS, Practice
from lmcourse.grading.notebook.cells import grade_id, is_task, role
from lmcourse.study.copies import handouts
from lmcourse.study.copies.standing import every_copy
from lmcourse.study.lectures import installed
from lmcourse.study.shipped import read_installed

_DRILLS, _WARM_UP = "drills.ipynb", "Warm-up"
_HEAD = ["Notebook", "Done", "Right first time", "To put right"]
_MEND = "To put that right, go to “Mend a notebook” on the start page."
_NO_WORKSPACE = "Run this cell in a workspace made by `lmcourse start` to see your progress."


@dataclass(frozen=True)
class Unit:
    """A lecture, a refresher or a homework, and how each of its questions stands."""

    title: str
    file: str  # from the workspace's root
    lectures: list[int]  # its own number, or those that the homework goes with
    questions: dict[str, Entry | None]  # by what the learner knows them as
    is_homework: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.questions.values() if entry]

    @property
    def is_done(self) -> bool:
        return all(entry and entry.is_done for entry in self.questions.values())

    @property
    def row(self) -> list[str]:
        done = sum(entry.is_done for entry in self.entries)
        marked = [x for x in self.entries if x.latest in ("right", "wrong", "shown")]
        at_once = sum(entry.first == "right" for entry in marked)
        return [
            self.title,
            f"{'✓ ' if self.is_done else ''}{done} of {len(self.questions)}",
            f"{at_once} of {len(marked)}" if marked else "not marked",
            ", ".join(name for name, x in self.questions.items() if x and not x.is_done),
        ]


class Progress:
    """How the learner stands in the workspace around `folder`. It shows as a table."""

    def __init__(self, folder: Path = Path()) -> None:
        journal = Journal(folder)
        history = journal.read()
        self.workspace, self.trouble = journal.workspace, journal.trouble
        self.units = [*_lectures(history), *_homework(history)]
        # Refreshers are optional, so they are shown once begun, but never counted or asked for.
        self.refreshers = [
            _unit(Practice(refresher=name, beside=materials.NOTEBOOKS), history)
            for name in REFRESHERS
            if (materials.NOTEBOOKS / f"refresher-{name}.ipynb").is_file()
        ]
        self.grips = {kind: mastery.grip(kind, history) for kind in mastery.kinds().values()}
        copies = every_copy(self.workspace) if self.workspace else []
        self.notices = [x.notice for x in copies if x.notice and (x.recorded() or x.notebook)]

    @property
    def rows(self) -> list[list[str]]:
        """The notebooks that are begun."""
        return [unit.row for unit in [*self.refreshers, *self.units] if unit.entries]

    @property
    def summary(self) -> str:
        def finished(is_homework: bool) -> str:
            asked = [unit for unit in self.units if unit.questions and unit.title != _WARM_UP]
            units = [unit for unit in asked if unit.is_homework == is_homework]
            return f"{sum(unit.is_done for unit in units)} of {len(units)}"

        solid = list(self.grips.values()).count("solid")
        return (
            f"Lectures done: {finished(False)}. Assignments done: {finished(True)}. "
            f"Ideas solid: {solid} of {len(self.grips)}."
        )

    @property
    def weak(self) -> list[str]:
        """The weak ideas, a line for each lecture."""
        titles: dict[int, list[str]] = {}
        for kind, grip in self.grips.items():
            if grip == "weak":
                titles.setdefault(kind.lecture, []).append(kind.title)
        return [f"Lecture {lecture:02}: {'; '.join(names)}" for lecture, names in titles.items()]

    @property
    def next_steps(self) -> list[tuple[str, str]]:
        """What to do, each with the notebook to do it in."""
        lectures = [unit for unit in self.units if not unit.is_homework]
        homework = [unit for unit in self.units if unit.is_homework]
        order = [unit.lectures[0] for unit in lectures]

        def place(unit: Unit) -> int:
            """Where a unit comes in the course. Homework that names no lecture comes last."""
            return max((order.index(x) for x in unit.lectures if x in order), default=len(order))

        # Whoever has done a homework need not be sent to its lectures, or to earlier ones.
        done = (place(x) for x in homework if x.entries and x.is_done)
        covered = max((x for x in done if x < len(order)), default=-1)
        furthest = max((place(x) for x in lectures if x.entries), default=0)
        first = max(furthest, covered + 1, any(x.entries for x in homework))
        current = next((x for x in lectures[first:] if not x.is_done), None)
        reached = place(current) if current else len(order) + 1
        skipped = next((x for x in lectures[max(covered + 1, 1) : first] if not x.is_done), None)
        open_homework = sorted((x for x in homework if not x.is_done), key=place)
        due = next((x for x in open_homework if x.entries or place(x) < reached), None)

        has_drills = (materials.NOTEBOOKS / _DRILLS).is_file()
        steps = [("Drill your weak ideas", _DRILLS)] if self.weak and has_drills else []
        go_back = [(f"Go back to {skipped.title}", skipped.file)] if skipped else []
        if skipped and due and not due.entries and place(skipped) <= place(due):
            steps, go_back = steps + go_back, []  # the homework rests on it
        if due:
            verb = "Finish" if due.entries else "Begin"
            steps.append((f"{verb} {due.title}, and run the check in its last cell", due.file))
        # Nothing shows whether a lecture with no questions has been read.
        steps += [(f"Read {x.title}", x.file) for x in lectures[first:reached] if not x.questions]
        if current:
            steps.append(
                (f"{'Finish' if current.entries else 'Begin'} {current.title}", current.file)
            )
        if steps or go_back or not has_drills:
            return steps + go_back
        return [("Nothing is waiting. Keep in practice with the drills", _DRILLS)]

    def __repr__(self) -> str:
        if not self.workspace:
            return _NO_WORKSPACE
        if self.trouble:
            return self.trouble
        lines = [*self.notices, _MEND, "", self.summary] if self.notices else [self.summary]
        for title, done, at_once, left in self.rows:
            lines += ["", title, f"  Done: {done}. Right first time: {at_once}."]
            lines += [f"  To put right: {left}"] if left else []
        lines += ["", "Weak ideas:", *(f"  - {idea}" for idea in self.weak or ["None so far."])]
        lines += ["", "Next:", *(f"  - {step} ({file})" for step, file in self.next_steps)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        if not self.workspace or self.trouble:
            return f"<p>{escape(repr(self).replace('`', ''))}</p>"

        def cells(tag: str, row: list[str]) -> str:
            return "".join(f'<{tag} style="text-align: left">{escape(x)}</{tag}>' for x in row)

        body = "".join(f"<tr>{cells('td', row)}</tr>" for row in self.rows)
        table = f'<table style="margin-left: 0"><tr>{cells("th", _HEAD)}</tr>{body}</table>'
        weak = "".join(f"<li>{escape(idea)}</li>" for idea in self.weak or ["None so far."])
        steps = "".join(
            f'<li><a href="{quote(file)}">{escape(step)}</a></li>' for step, file in self.next_steps
        )
        notices = "".join(f"<p><b>{escape(notice)}</b></p>" for notice in self.notices)
        return (
            f"{notices and f'{notices}<p>{_MEND}</p>'}"
            f"<p>{self.summary}</p>{table if body else ''}"
            f"<p><b>Weak ideas</b></p><ul>{weak}</ul><p><b>Next</b></p><ul>{steps}</ul>"
        )


def _lectures(history: History) -> Iterator[Unit]:
    return (_unit(Practice(x, beside=materials.NOTEBOOKS), history) for x in materials.lectures())


def _unit(practice: Practice, history: History) -> Unit:
    answers = history.answers.get(practice.source, {})
    questions = {name: answers.get(name) for name in practice.exercises}
    for place, name in enumerate(practice.quiz_names, 1):
        questions[f"quiz question {place}"] = answers.get(name)
    path = installed(practice, materials.NOTEBOOKS)
    title = materials.title_of(read_installed(path), path)
    if practice.lecture is None:
        return Unit(title, path.name, [], questions)
    title = f"Lecture {practice.lecture:02} · {title}" if practice.lecture else _WARM_UP
    return Unit(title, path.name, [practice.lecture], questions)


def _homework(history: History) -> Iterator[Unit]:
    for handout in handouts.homework():
        answers, cells = history.answers.get(handout.path.stem, {}), handout.blank.cells
        names = [grade_id(cell) for cell in cells if role(cell).get("grade") and not is_task(cell)]
        yield Unit(
            handout.path.stem,
            handout.name,
            materials.goes_with(cells[0].source) if cells else [],
            {name: answers.get(name) for name in names},
            is_homework=True,
        )
