"""The buttons that mend a notebook from inside JupyterLab."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import traitlets

from lmcourse.plots.live import Scripted, stand_in
from lmcourse.study.checked import CheckError
from lmcourse.study.copies.mending import mend

_SCRIPT = Path(__file__).with_suffix(".js")
_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")


class Buttons(Scripted):
    """`choices` are notebooks, each with its line in the menu. A single one needs no menu."""

    choices: "traitlets.List[list[str]]" = traitlets.List().tag(sync=True)
    label = traitlets.Unicode().tag(sync=True)
    reply = traitlets.Dict().tag(sync=True)

    def __init__(self, choices: Mapping[Path, str], label: str) -> None:
        self._paths = {path.as_posix(): path for path in choices}
        listed = [[path.as_posix(), line] for path, line in choices.items()]
        super().__init__(_SCRIPT, _STYLE, choices=listed, label=label)
        self.on_msg(self._follow)

    def _follow(self, _buttons: object, request: dict[str, Any], _buffers: object) -> None:
        written, report = [], ["Something went wrong. JupyterLab's log console has the details."]
        try:
            mended = mend(self._paths[request["path"]], request["afresh"])
            written, report = [path.as_posix() for path in mended.written], mended.report
        except CheckError as error:
            report = [str(error)]
        except OSError as error:
            remedy = "Close any other program that has the file open, and check the disk for room."
            report = [f"Nothing was lost, but the notebook could not be mended: {error}.", remedy]
        finally:  # the page waits for a reply
            self.reply = {"ticket": request["ticket"], "written": written, "report": report}

    def __repr__(self) -> str:
        return f"[{self.label}]"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        stand_in(self, "")
        return super()._repr_mimebundle_(**kwargs)
