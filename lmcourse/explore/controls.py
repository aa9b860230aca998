"""Labelled controls for an `Explorer`. Each has a `value`, and works from the keyboard."""

import math
from collections.abc import Sequence
from typing import Any

import ipywidgets
import traitlets

_LOOK = {"layout": {"width": "400px"}}  # plots/live.css fits the labels


def slider(label: str, low: float, high: float, value: float, step: float = 1) -> ipywidgets.Widget:
    """A slider over a range. Its values are ints if `step` is an int.

    It holds only `low` plus whole steps, or `high`. Any other value goes to the nearest of these.
    """
    value = _nearest_step(value, low, high, step)
    settings = {"description": label, "min": low, "max": high, "value": value, "step": step}
    if isinstance(step, int):
        return ipywidgets.IntSlider(**settings, **_LOOK)
    decimals = len(f"{math.modf(step)[0]:g}".partition(".")[2])
    return ipywidgets.FloatSlider(**settings, readout_format=f".{decimals}f", **_LOOK)


def steps(label: str, options: Sequence[Any], value: Any) -> ipywidgets.Widget:
    """A slider over a few chosen values, such as sample sizes."""
    control = ipywidgets.SelectionSlider(description=label, options=options, value=value, **_LOOK)
    return control.add_class("lmcourse-steps")  # for plots/live.js


def menu(label: str, options: Sequence[Any]) -> ipywidgets.Widget:
    """A choice that starts at the first option."""
    return ipywidgets.Dropdown(description=label, options=options, **_LOOK)


def switch(label: str, value: bool = False) -> ipywidgets.Widget:
    """A tick box."""
    return ipywidgets.Checkbox(description=label, value=value, **_LOOK)


def on_step(control: ipywidgets.Widget, value: Any) -> Any:
    """The value that a control stands for, once a browser has shown it.

    A browser rounds a slider to its step and sends that back, often with an error in the last
    digit, such as 1e-16 for zero.
    """
    if isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        return type(control.value)(_nearest_step(value, control.min, control.max, control.step))
    return value


def _nearest_step(value: float, low: float, high: float, step: float) -> float:
    if value >= high:
        return high
    count = max(0, round((value - low) / step))
    return min(high, round(low + count * step, 12) + 0)  # adding 0 turns -0.0 into 0.0


class Counter(ipywidgets.Button):
    """A button whose value counts its clicks. As a seed, it holds the draws still until asked."""

    value = traitlets.Int()

    def __init__(self, label: str = "New sample") -> None:
        super().__init__(description=label)
        self.on_click(self._count)

    def _count(self, _button: object) -> None:
        self.value += 1
