"""Which settings of a widget's controls the book draws."""

import itertools
import math
import re
from dataclasses import dataclass
from typing import Any

import ipywidgets
import numpy as np

from lmcourse.explore.canvas import Explorer
from lmcourse.explore.controls import Counter, on_step
from lmcourse.study.publish.live.course_grids import GRIDS, Grid

MOST_FRAMES = 600  # of a widget that has no grid of its own
_PRESSES = 10
_MOST_STEPS = 1000
_FEWEST_VALUES = 3
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
_CODE = re.compile(r"`([^`\n]+)`")


@dataclass(frozen=True)
class Settings:
    """The values that each control offers, and the combinations of them that are drawn."""

    values: dict[str, list[Any]]
    drawn: list[tuple[int, ...]]  # each holds a place in every control's values
    opening: int  # a place in `drawn`

    def at(self, places: tuple[int, ...]) -> dict[str, Any]:
        return {name: self.values[name][i] for name, i in zip(self.values, places, strict=True)}


def settings_of(explorer: Explorer, text: str) -> Settings:
    """The widget's own grids or, for any other, one that favours the values named in `text`."""
    controls, opening = explorer.controls, explorer.values
    grids = GRIDS.get(_name(explorer)) or [_thinned(explorer, text)]
    rows = [tuple(opening.values())]
    for grid in grids:
        axes = [
            [on_step(control, x) for x in grid[name]] if name in grid else _all_values(control)
            for name, control in controls.items()
        ]
        rows += itertools.product(*axes)
    values = {
        name: _in_order(control, [row[i] for row in rows])
        for i, (name, control) in enumerate(controls.items())
    }
    places = [tuple(map(list.index, values.values(), row)) for row in rows]
    drawn = sorted(set(places))
    return Settings(values, drawn, drawn.index(places[0]))


def kind(control: ipywidgets.Widget) -> str:
    """Which of the page's four controls stands for this one."""
    if isinstance(control, Counter):
        return "button"
    if _has_range(control) or isinstance(control, ipywidgets.SelectionSlider):
        return "slider"
    return "switch" if isinstance(control.value, bool) and not _options(control) else "menu"


def label(control: ipywidgets.Widget, value: Any) -> str:
    """A value, as the control shows it in a notebook."""
    if value in _options(control):
        return str(control._options_labels[_options(control).index(value)])
    if _has_range(control):
        return format(value, control.readout_format).replace("-", "−")
    return str(value)


def _name(explorer: Explorer) -> str:
    """The module and the function that made one of the course's widgets."""
    module = getattr(explorer.update, "__module__", "")
    if not module.startswith("lmcourse.explore."):
        return ""
    return f"{module.rpartition('.')[2]}.{explorer.update.__qualname__.partition('.')[0]}"


def _has_range(control: ipywidgets.Widget) -> bool:
    return isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider)


def _options(control: ipywidgets.Widget) -> list[Any]:
    return list(getattr(control, "_options_values", []))


def _all_values(control: ipywidgets.Widget) -> list[Any]:
    if _has_range(control):
        steps = min(math.ceil((control.max - control.min) / control.step), _MOST_STEPS)
        spread = np.linspace(control.min, control.max, 2 * steps + 1).tolist()
        return sorted({on_step(control, x) for x in spread})
    if kind(control) == "button":
        return list(range(control.value, control.value + _PRESSES + 1))
    return [False, True] if kind(control) == "switch" else _options(control) or [control.value]


def _in_order(control: ipywidgets.Widget, values: list[Any]) -> list[Any]:
    if _options(control):
        return [option for option in _options(control) if option in values]
    return list(dict.fromkeys(values)) if kind(control) == "menu" else sorted(set(values))


def _thinned(explorer: Explorer, text: str) -> Grid:
    """All the values if they are few. Otherwise the longest sliders and buttons lose some."""
    grid = {name: _by_need(control, text) for name, control in explorer.controls.items()}
    long = [grid[name] for name, x in explorer.controls.items() if kind(x) in ("slider", "button")]
    while long and math.prod(map(len, grid.values())) > MOST_FRAMES:
        longest = max(long, key=len)
        if len(longest) <= _FEWEST_VALUES:
            break
        longest.pop()
    return dict(grid)


def _by_need(control: ipywidgets.Widget, text: str) -> list[Any]:
    """A control's values, with those that a reader needs most at the front."""
    values = _all_values(control)
    if isinstance(control, ipywidgets.Text):
        return list(dict.fromkeys([*values, *_CODE.findall(text)]))
    if kind(control) != "slider":
        return values
    numbers = _NUMBER.findall(re.sub(r"(?<=\d)(,|\{,\})(?=\d{3})", "", text.replace("−", "-")))
    named = [values.index(x) for x in map(float, numbers) if x in values]
    opening = on_step(control, control.value)
    places = np.arange(len(values))
    chosen = [values.index(opening)] if opening in values else []
    chosen = list(dict.fromkeys([*chosen, *named, 0, len(values) - 1]))
    gaps = np.abs(places[:, None] - chosen).min(axis=1)
    while gaps.any():  # each further value halves the widest gap
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.abs(places - chosen[-1]))
    return [values[i] for i in chosen]
