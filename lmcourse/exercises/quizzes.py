"""Multiple-choice quizzes that explain every option, right or wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import ipywidgets

from lmcourse.exercises.verdicts import Verdict


@dataclass(frozen=True)
class Item:
    """One quiz question, in plain text. `options` maps each option to its explanation."""

    prompt: str
    options: Mapping[str, str]
    right: str

    def judge(self, option: str) -> Verdict:
        return Verdict("right" if option == self.right else "wrong", self.options[option])


class Quiz(ipywidgets.VBox):
    """Radio buttons that answer at once; with no kernel, a list with folded answers."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        super().__init__([_ask(number, item) for number, item in enumerate(items, 1)])

    def __repr__(self) -> str:
        return f"A quiz of {len(self.items)} questions."

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        page = "".join(_on_paper(number, item) for number, item in enumerate(self.items, 1))
        return {**super()._repr_mimebundle_(**kwargs), "text/html": page}


def _ask(number: int, item: Item) -> ipywidgets.VBox:
    options = ipywidgets.RadioButtons(
        options=list(item.options), value=None, layout={"width": "auto", "margin": "0 0 0 16px"}
    )
    reply = ipywidgets.HTML()

    def answer(change: Any) -> None:
        reply.value = item.judge(change.new)._repr_html_()

    options.observe(answer, "value")
    prompt = ipywidgets.HTML(f"<b>{number}. {escape(item.prompt)}</b>")
    return ipywidgets.VBox([prompt, options, reply], layout={"margin": "0 0 12px 0"})


def _on_paper(number: int, item: Item) -> str:
    options = "".join(f"<li>{escape(option)}</li>" for option in item.options)
    return (
        f"<p><b>{number}. {escape(item.prompt)}</b></p><ul>{options}</ul>"
        f"<details><summary>Answer</summary><p><b>{escape(item.right)}</b></p>"
        f"<p>{escape(item.options[item.right])}</p></details>"
    )
