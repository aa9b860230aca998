"""Holding a question to its own key: the right answer passes, and each named mistake is named."""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lmcourse.exercises import side_files
from lmcourse.exercises.checks import Example
from lmcourse.exercises.keys import ChoiceKey, Key
from lmcourse.exercises.questions import Question, questions_in
from lmcourse.exercises.students import VARIABLE, Student
from lmcourse.exercises.verdicts import Verdict
from lmcourse.exercises.work import Namespace, to_plain

LOGINS = 60
_MOST_NEAR = 0.1  # of logins, for whom a mistake may be so near that rounding would hide it


def on_many_logins(source: str) -> list[list[Question]]:
    """A test cell's questions for each of many made-up students, or for one if they are alike.

    They are the same in every course, so no assignment is sound under one seed and not another.
    """
    return _on_many_logins(source, side_files.in_use.get())


@functools.lru_cache(maxsize=64)
def _on_many_logins(source: str, files: str) -> list[list[Question]]:
    samples = []
    for number in range(LOGINS):
        samples.append(questions_in(source, Namespace({VARIABLE: Student(f"made-up{number}", 1)})))
        if not any(question.has_own_data for question in samples[-1]):
            break
    return samples


def lasting_faults(source: str) -> list[str]:
    """The faults of an instructor's test cell, on any student's data."""
    samples = on_many_logins(source)
    questions = [question for sample in samples for question in sample]
    found = Counter(fault for question in questions for fault in faults(question))
    near = Counter(fault for question in questions for fault in near_mistakes(question))
    found |= Counter({x: n for x, n in near.items() if n > _MOST_NEAR * len(samples)})
    if len(samples) == 1:
        return list(found)
    return [f"{fault} That is so for {n} of {len(samples)} logins." for fault, n in found.items()]


def faults(question: Question) -> Iterator[str]:
    """What is wrong with a question's keys, a sentence each."""

    def judge(answer: Any) -> Verdict:
        # A key may well use a fitter that the student may not.
        unrestricted = Question(question.name)
        unrestricted.keys, unrestricted.visible = question.keys, question.visible
        return unrestricted.judge(Namespace({question.name: answer}))

    for key in question.keys:
        for right in [key.right, *(key.also_right if isinstance(key, ChoiceKey) else [])]:
            if (verdict := judge(right)).status != "right":
                yield f"`{question.name}`: the key's own answer fails. {verdict.message}"
        for message, answer in named_mistakes(key).items():
            verdict = judge(answer)
            if verdict.status == "right" or _within_chance(question.name, key, message):
                yield _earns(question, message)
            elif not verdict.message.startswith(message):
                yield f"`{question.name}`: the mistake {message!r} is told {verdict.message!r}"
    for example in question.visible:
        if isinstance(example, Example) and judge(lambda *_, e=example: e.gives).status == "right":
            yield f"`{question.name}`: returning the example's result earns the mark."


def near_mistakes(question: Question) -> Iterator[str]:
    """The mistakes that lie within the tolerance. They lose the mark only if left unrounded."""
    for key in question.keys:
        cases = [] if isinstance(key, ChoiceKey) else key.cases(question.name)
        for message in key.mistakes if cases else []:
            if all(x.tolerance.accepts(x.mistakes[message], x.right) for x in cases):
                yield _earns(question, message)


def named_mistakes(key: Key) -> dict[str, Any]:
    """Each message of a key, with the wrong answer that earns it."""
    if isinstance(key, ChoiceKey):
        return {message: letter for letter, message in key.mistakes.items()}
    return dict(key.mistakes)


def _earns(question: Question, message: str) -> str:
    return f"`{question.name}`: this mistake can earn the mark: {message!r}"


def _within_chance(name: str, key: Key, message: str) -> bool:
    """Whether a simulated mistake, with Monte Carlo error of its own, could pass by luck."""
    cases = [] if isinstance(key, ChoiceKey) else key.cases(name)
    return any(x.tolerance.se for x in cases) and all(
        replace(x.tolerance, se=to_plain(2 * np.asarray(x.tolerance.se))).accepts(
            x.mistakes[message], x.right
        )
        for x in cases
    )
