"""One notebook's run, which outlives the student's process.

When a statement hangs or kills the process, a new one runs the earlier cells again, and that cell
up to that statement. The notebook then goes on as if the statement had raised an error.
"""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any

from nbformat import NotebookNode

from lmcourse.exercises.students import VARIABLE
from lmcourse.exercises.verdicts import Unanswered, WrongAnswer
from lmcourse.exercises.work import Plain, to_plain
from lmcourse.grading import outputs
from lmcourse.grading.sandbox import wire
from lmcourse.grading.sandbox.limits import MEGABYTE, Limits, Ungradable
from lmcourse.grading.sandbox.process import Died, Process
from lmcourse.grading.sandbox.runner import Runner
from lmcourse.grading.sandbox.wire import Files, Message

STOPPED = "Stopped"  # the name of the error that a cell shows when it passed a limit
_SPARE_RESTARTS = 10


@dataclass
class Ran:
    """How a cell ended."""

    code: str
    is_instructors: bool
    error: NotebookNode | None = None
    passed_over: list[tuple[str, NotebookNode]] = field(default_factory=list)  # code and error
    result: str | None = None  # the text of its last value
    complaint: str = ""  # what the instructor's code wrote to stderr
    statements: int = 0  # that were begun
    stop_at: int | None = field(default=None, repr=False)


class Session:
    """Runs cells in order, and is the `Work` that a question asks for answers.

    `questions` is how many cells may each cost a restart before the notebook is given up.
    """

    def __init__(self, runner: Runner, files: Files, questions: int) -> None:
        self._runner, self._files = runner, files
        self._restarts = questions + _SPARE_RESTARTS
        self._process: Process | None = None
        self._history: list[Ran] = []
        self._spent = 0.0
        self.outputs = outputs.Outputs()
        self.stops: list[str] = []  # what was stopped during calls, for the instructor
        self.logins: list[Plain] = []  # each answer to the question whose data these are

    @property
    def _limits(self) -> Limits:
        return self._runner.limits  # a runner with a deadline tightens them

    @property
    def last_run(self) -> Ran:
        return self._history[-1]

    def close(self) -> None:
        if self._process:
            process, self._process = self._process, None
            process.close()

    def run(self, code: str, is_instructors: bool) -> Ran:
        ran = Ran(code, is_instructors)
        self._execute(self._ready(), ran, is_replay=False)
        self._history.append(ran)
        return ran

    def begin_question(self) -> None:
        """The calls that follow share one cell's time."""
        self._spent = 0.0

    def value(self, name: str) -> Plain:
        found = self._ask("value", name)
        if name == VARIABLE:
            self.logins.append(found)
        return found

    def call(self, name: str, arguments: Sequence[Any], **options: Any) -> Plain:
        return self._ask("call", name, arguments, **options)

    def new_files(self) -> dict[str, bytes]:
        """The files that the notebook wrote in its folder."""
        process = self._ready()
        process.watch.allow(self._limits.seconds)
        try:
            most = 2 * self._limits.disk_mb * MEGABYTE
            reply = process.ask({"do": "files"}, most, lambda _: None)
            return {name: wire.unpack(text) for name, text in reply.items() if _stays_inside(name)}
        except (Died, TypeError, ValueError):
            return {}

    def _ready(self) -> Process:
        while self._process is None:
            process = self._process = self._runner.start(self._files)
            all(self._execute(process, ran, is_replay=True) for ran in self._history)
        return self._process

    def _execute(self, process: Process, ran: Ran, is_replay: bool) -> bool:
        """Run the cell, and return whether the process lived."""
        if ran.stop_at == 0:
            return True
        reached = 0

        def heed(message: Message) -> None:
            nonlocal reached
            if isinstance(message.get("at"), int):
                reached = message["at"]
                ran.statements = max(ran.statements, reached + 1)
            elif not is_replay:
                match message:
                    case {"passed_over": str(code), "error": dict(error)}:
                        ran.passed_over.append((code, _error(error)))
                    case _:
                        self.outputs.heed(message)

        request = {"do": "run", "code": ran.code, "stop_at": ran.stop_at}
        request["is_instructors"] = ran.is_instructors
        # A cell that was just in time must not be late when it runs again.
        process.watch.allow(self._limits.seconds * (2 if is_replay else 1))
        try:
            reply = process.ask(request, self._limits.output_mb * MEGABYTE, heed)
        except Died as died:
            # A second death in one cell comes from something it left running: drop all of it.
            ran.stop_at = reached if ran.stop_at is None else 0
            what = self._limits.passed(died.cause)
            if is_replay:
                self.stops.append(f"A cell was stopped when it was run again: it {what}.")
            ran.error = outputs.error(STOPPED, f"This cell was stopped: it {what}.")
            self._restart()
            return False
        if not is_replay:
            match reply:
                case {"error": dict(error)}:
                    ran.error = _error(error)
                case {"result": str() | None as result, "statements": int(statements)}:
                    ran.result, ran.statements = result, statements
                    ran.complaint = outputs.clean(reply.get("complaint") or "")
                case _:
                    ran.error = outputs.error(STOPPED, "This cell did not run.")
        return True

    def _ask(self, method: str, name: str, *arguments: Any, **options: Any) -> Plain:
        packed = wire.pack(pickle.dumps(((name, *arguments), options)))
        request = {"do": "ask", "method": method, "arguments": packed}
        process = self._ready()
        process.watch.allow(max(1, self._limits.seconds - self._spent))
        try:
            reply = process.ask(request, self._limits.output_mb * MEGABYTE, self.outputs.heed)
        except Died as died:
            self._restart()
            self.stops.append(f"`{name}` was stopped: it {self._limits.passed(died.cause)}.")
            raise WrongAnswer(self.stops[-1]) from None
        self._spent += process.watch.charged
        if "value" not in reply:
            kind = Unanswered if reply.get("status") == "unanswered" else WrongAnswer
            raise kind(outputs.clean(reply.get("message"))[:2000])
        try:
            return _shallow(to_plain(reply["value"]))
        except (OverflowError, RecursionError):
            raise WrongAnswer(f"`{name}` is too large a number, or nested too deep.") from None

    def _restart(self) -> None:
        self.close()
        self._restarts -= 1
        if self._restarts < 0:
            raise Ungradable(
                "The notebook hung or crashed more often than it has questions. "
                "Remove the cells that do so from the submitted file, and grade again."
            )


def _error(told: Message) -> NotebookNode:
    return outputs.error(*map(told.get, ["ename", "evalue", "traceback"]))


def _shallow(value: Plain, depth: int = 32) -> Plain:
    """The value, unless it is nested deep enough to upset a check."""
    if depth < 0:
        raise RecursionError
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            _shallow(item, depth - 1)
    return value


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # the stricter reading: either slash, and drive letters
    is_plain = name.isprintable() and 0 < len(name.encode()) < 200
    return is_plain and bool(path.parts) and not path.anchor and ".." not in path.parts
