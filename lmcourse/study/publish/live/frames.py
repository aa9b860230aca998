"""A widget's frames, as files that a page can load even from a disk.

A frame holds only the pixels that differ from the figure's background. Frames are packed into
scripts, because a page that was opened from a disk may load a script but may not fetch data.
"""

import base64
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.typing import NDArray
from PIL import Image

from lmcourse.explore.canvas import Explorer
from lmcourse.plots.display import compact_png, pixels
from lmcourse.study.publish.live.grids import Settings

PER_FILE = 8
_COLOURS = 127


def file_names(settings: Settings) -> list[str]:
    packs = range(0, len(settings.drawn), PER_FILE)
    return ["opening.png", "background.png", *(f"{first // PER_FILE}.js" for first in packs)]


def draw_frames(explorer: Explorer, settings: Settings, folder: Path) -> None:
    """Write the files of `file_names`, and leave the widget as it opened."""
    opening, canvas = explorer.values, explorer.figure.canvas
    assert isinstance(canvas, FigureCanvasAgg)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "opening.png").write_bytes(compact_png(pixels(canvas)))
    explorer.figure.set_layout_engine("none")  # or drawing again could shift the axes
    canvas.draw()  # this leaves out the animated artists
    (folder / "background.png").write_bytes(compact_png(pixels(canvas)))
    background = _colours(canvas).copy()

    frames = []
    for places in settings.drawn:
        _move(explorer, settings.at(places), opening)
        frames.append([explorer.readout, _overlay(_colours(canvas), background)])
    _move(explorer, opening, opening)
    for first in range(0, len(frames), PER_FILE):
        pack = json.dumps(frames[first : first + PER_FILE])
        script = f"document.currentScript.frames = {pack};\n"
        (folder / f"{first // PER_FILE}.js").write_text(script, encoding="ascii")


def resets(explorer: Explorer, settings: Settings) -> list[list[int]]:
    """For each control, the others that it puts back, as a new line-up hides the answer again."""
    opening = explorer.values
    moved = {
        name: next((x for x in values if x != opening[name]), opening[name])
        for name, values in settings.values.items()
    }
    found = []
    for name in opening:
        _move(explorer, moved | {name: opening[name]}, opening)
        before = explorer.values
        explorer.set(**{name: moved[name]})
        after = explorer.values
        found.append([i for i, x in enumerate(opening) if before[x] != after[x] == opening[x]])
    _move(explorer, opening, opening)
    return found


def _move(explorer: Explorer, values: dict[str, Any], opening: dict[str, Any]) -> None:
    try:
        # A widget may remember what was done to each choice of its first control, such as each
        # household's move. So that is undone before the next choice.
        for first in list(values)[:1]:
            if explorer.values[first] != values[first]:
                explorer.set(**{name: x for name, x in opening.items() if name != first})
        explorer.set(**values)
        if explorer.values != values:  # one control has put another back
            explorer.set(**values)
        if explorer.values != values:
            raise ValueError("its controls do not stay at these values")
    except Exception as error:
        setting = ", ".join(f"{name} = {value!r}" for name, value in values.items())
        raise RuntimeError(f"The widget fails at {setting}: {error}") from error


def _colours(canvas: FigureCanvasAgg) -> NDArray[np.uint32]:
    """One number for each pixel."""
    return np.asarray(canvas.buffer_rgba()).view(np.uint32)[..., 0]


def _overlay(frame: NDArray[np.uint32], background: NDArray[np.uint32]) -> str:
    """A PNG in base 64, clear wherever the frame is the same as the background."""
    differs = frame != background
    changed = np.append(frame[differs], frame[0, 0])  # an image cannot be empty
    strip = Image.fromarray(changed.view(np.uint8).reshape(1, -1, 4)).convert("RGB")
    reduced = strip.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    indexes = np.full(frame.shape, _COLOURS, dtype=np.uint8)
    indexes[differs] = np.asarray(reduced)[0, :-1]
    image = Image.fromarray(indexes)
    palette = reduced.getpalette() or []
    image.putpalette([*palette, *[255] * 3 * (_COLOURS + 1)][: 3 * (_COLOURS + 1)])
    file = io.BytesIO()
    image.save(file, "png", transparency=_COLOURS)
    return base64.b64encode(file.getvalue()).decode()
