"""Put a figure in a notebook: small on disk, and described for readers who cannot see it."""

import html
import io
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image


def show(drawn: Any, alt: str) -> None:
    """Show a figure, or the figure that holds these axes, with `alt` as alt text and caption."""
    figure = drawn if isinstance(drawn, Figure) else np.ravel(drawn)[0].get_figure(root=True)
    plt.close(figure)  # or the notebook would show it a second time
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    display(
        {"image/png": compact_png(pixels(canvas)), "text/plain": "<Figure>"},
        metadata={"image/png": {"alt": alt}},
        raw=True,
    )
    # JupyterLab drops an image's alt text, so the words also stand under it.
    caption = f'<p style="max-width: 46em; font-size: 90%; opacity: 0.8">{html.escape(alt)}</p>'
    display({"text/html": caption, "text/plain": alt}, raw=True)


def pixels(canvas: FigureCanvasAgg) -> Image.Image:
    """What is on the canvas now."""
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def compact_png(image: Image.Image) -> bytes:
    """A PNG of 256 colours, about a third the size of a full one."""
    file = io.BytesIO()
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(file, "png", optimize=True)
    return file.getvalue()
