"""Runs in a notebook's kernel, and shows each widget and quiz as HTML that needs no kernel."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import comm
import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from lmcourse.exercises.quizzes import Item, Quiz
from lmcourse.explore.canvas import Explorer
from lmcourse.study.publish.live import frames, grids

FRAMES = "_frames"  # in the site, with a folder for each widget


@dataclass
class Recorder:
    """Draws frames into the new site, or copies them from the last one if nothing has changed."""

    site: str
    last_site: str
    root: str  # the way from the page up to the site's folder
    text: str = ""  # on either side of the cell that is running
    inputs: str = ""  # a digest of the code that has run, and of the files that it could read
    shown: int = 0

    def start(self) -> "Recorder":
        comm.create_comm = lambda **_: comm.DummyComm()  # no page is listening for the frames
        shell: Any = get_ipython()
        formats = shell.display_formatter.ipython_display_formatter
        formats.for_type(Explorer, lambda explorer: _show(self._explorer(explorer)))
        formats.for_type(Quiz, lambda quiz: _show(self._quiz(quiz)))
        return self

    def before_cell(self, text: str, inputs: str) -> None:
        self.text, self.inputs, self.shown = text, inputs, 0

    def _explorer(self, explorer: Explorer) -> str:
        settings = grids.settings_of(explorer, self.text)
        controls = [
            _describe(explorer.controls[name], name, values)
            for name, values in settings.values.items()
        ]
        self.shown += 1
        facts = json.dumps([self.inputs, self.shown, controls, settings.drawn, explorer.readout])
        name = (
            f"{FRAMES}/{hashlib.sha256(facts.encode() + explorer.picture.frame).hexdigest()[:16]}"
        )
        if all(Path(self.last_site, name, x).is_file() for x in frames.file_names(settings)):
            shutil.copytree(Path(self.last_site, name), Path(self.site, name), dirs_exist_ok=True)
        else:
            frames.draw_frames(explorer, settings, Path(self.site, name))
        plan = {
            "folder": self.root + name,
            "perFile": frames.PER_FILE,
            "controls": controls,
            "drawn": settings.drawn,
            "opening": settings.opening,
            "resets": frames.resets(explorer, settings),
            "draggable": explorer.picture.draggable,
        }
        width, height = explorer.figure.canvas.get_width_height()
        return (
            f"<div class='explorer' data-plan='{escape(json.dumps(plan, separators=(',', ':')))}'>"
            f'<img src="{self.root}{name}/opening.png" alt="{escape(explorer.picture.alt)}" '
            f'width="{width}" height="{height}">'
            f'<p class="readout" role="status">{escape(explorer.readout)}</p></div>'
        )

    def _quiz(self, quiz: Quiz) -> str:
        self.shown += 1
        return "".join(
            _question(number, item, f"quiz-{self.inputs[:8]}-{self.shown}-{number}")
            for number, item in enumerate(quiz.items, 1)
        )


def _show(page: str) -> None:
    display({"text/html": page}, raw=True)


def _describe(control: ipywidgets.Widget, name: str, values: list[object]) -> dict[str, object]:
    return {
        "kind": grids.kind(control),
        "label": (control.description or name).removesuffix(" (press Enter)"),
        "values": [grids.label(control, value) for value in values],
    }


def _question(number: int, item: Item, name: str) -> str:
    """The style sheet shows the explanation of whichever option is chosen."""
    options = "".join(
        f'<div class="option"><label><input type="radio" name="{name}">{escape(option)}</label>'
        f'<div class="reply">{item.judge(option)._repr_html_()}</div></div>'
        for option in item.options
    )
    prompt = f"<legend>{number}. {escape(item.prompt)}</legend>"
    return f'<fieldset class="quiz">{prompt}{options}</fieldset>'
