"""Widgets for least squares: move a line over fixed points, or move points under the best line."""

from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from lmcourse.explore.canvas import Explorer, Pointer
from lmcourse.explore.controls import Counter, slider, switch
from lmcourse.plots.basic import finish
from lmcourse.plots.style import BLUE, GREY, INK, ORANGE, RED, figure
from lmcourse.stats.line import fit_line

_INCOMES, _SPENDING = (0, 2400), (0, 1600)
_LABELS = ("income (francs a year)", "food (francs a year)")


def move_a_line(income: ArrayLike, food: ArrayLike) -> Explorer:
    """A line of your choice with its squares, beside its place on the SSE surface."""
    x, y = np.asarray(income, dtype=float), np.asarray(food, dtype=float)
    best = fit_line(x, y)
    fig, (data, surface) = figure(2, width_ratios=[1.35, 1])

    data.plot(x, y, "o", color=BLUE, zorder=3, animated=True)
    squares = PolyCollection([], facecolor=ORANGE, edgecolor=RED, alpha=0.35, animated=True)
    data.add_collection(squares)
    (line,) = data.plot([], [], color=RED, linewidth=2, animated=True)
    data.set(xlim=_INCOMES, ylim=_SPENDING, aspect="equal")
    finish(data, *_LABELS, "Your line and its squares")

    b0, b1 = np.meshgrid(np.linspace(-400, 800, 150), np.linspace(-0.2, 1.2, 150))
    heights = ((y - b0[..., None] - b1[..., None] * x) ** 2).sum(axis=-1) / 1000
    contours = surface.contour(b0, b1, heights, [150, 400, 1000, 3000, 8000], colors=GREY)
    surface.clabel(contours, fontsize=8, colors=INK)
    (place,) = surface.plot([], [], "o", color=RED, markersize=8, animated=True)
    (lowest,) = surface.plot(best.intercept, best.slope, "*", color=INK, ms=12, animated=True)
    finish(surface, "intercept $b_0$", "slope $b_1$", "SSE of every line, in thousands")

    def update(intercept: float, slope: float, reveal: bool) -> str:
        on_line = intercept + slope * x
        across = x - (y - on_line)  # so that a rising line does not cut through its squares
        corners = np.array([[x, y], [x, on_line], [across, on_line], [across, y]])
        squares.set_verts(list(corners.transpose(2, 0, 1)))
        line.set_data(_INCOMES, intercept + slope * np.array(_INCOMES))
        place.set_data([intercept], [slope])
        lowest.set_visible(reveal)
        text = f"Your line: intercept {intercept:.0f}, slope {slope:.2f}, "
        text += f"SSE = {np.sum((y - on_line) ** 2):,.0f}."
        if reveal:
            text += f"\nThe best: intercept {best.intercept:.0f}, slope {best.slope:.2f}, "
            text += f"SSE = {best.sse:,.0f}."
        return text

    def drag(pointer: Pointer) -> dict[str, float]:
        intercept, slope = pointer.values["intercept"], pointer.values["slope"]
        across, up = pointer.place_in(data)
        if pointer.began_in(surface):
            intercept, slope = pointer.place_in(surface)
        elif pointer.start[0] < data.bbox.x0 + data.bbox.width / 3:
            intercept = up - slope * across
        else:
            slope = (up - intercept) / max(across, 1)
        return {"intercept": round(intercept), "slope": round(slope, 2)}  # as the readout says

    controls = {
        "intercept": slider("intercept", -400, 800, 500, 5),
        "slope": slider("slope", -0.2, 1.2, 0.1, 0.01),
        "reveal": switch("show the best line's place"),
    }
    alt = (
        "Left: households and a line, with a square on each residual. Right: contours of SSE over "
        "intercept and slope, long tilted ellipses around one lowest point, and a dot for the line."
    )
    return Explorer(fig, controls, update, alt, drag)


def drag_points(income: ArrayLike, food: ArrayLike) -> Explorer:
    """Households that can be moved, and the least-squares line that follows them."""
    first = np.column_stack([income, food]).astype(float)
    points = first.copy()
    before = fit_line(*first.T)
    fig, ax = figure(size=(8.4, 3.6))

    ax.plot(_INCOMES, before.predict(_INCOMES), ":", color=INK, label="line at the start")
    (line,) = ax.plot([], [], color=RED, linewidth=2, label="line now", animated=True)
    (dots,) = ax.plot([], [], "o", color=BLUE, markersize=7, animated=True)
    (ring,) = ax.plot([], [], "o", color=INK, fillstyle="none", markersize=14, animated=True)
    (centre,) = ax.plot([], [], "P", color=INK, label=r"$(\bar x, \bar y)$", animated=True)
    ax.set(xlim=_INCOMES, ylim=_SPENDING)
    finish(ax, *_LABELS).legend(loc="upper left", edgecolor="none")

    controls = {
        "household": slider("household", 1, len(first), len(first)),
        "x": slider("its income", *_INCOMES, round(first[-1, 0]), 10),
        "y": slider("its food", *_SPENDING, round(first[-1, 1]), 10),
        "reset": Counter("Put them back"),
    }

    def update(household: int, x: int, y: int, reset: int) -> str:
        if (x, y) != tuple(points[household - 1].round()):
            points[household - 1] = x, y
        dots.set_data(*points.T)
        ring.set_data([x], [y])
        centre.set_data(*points.mean(axis=0)[:, None])
        if np.ptp(points[:, 0]) == 0:
            line.set_data([], [])
            return "Every income is the same, so Sxx = 0 and no slope is better than another."
        fit = fit_line(*points.T)
        line.set_data(_INCOMES, fit.predict(_INCOMES))
        return (
            f"Intercept {fit.intercept:.0f}, slope {fit.slope:.3f} "
            f"(at the start: {before.intercept:.0f} and {before.slope:.3f}). SSE = {fit.sse:,.0f}."
        )

    def drag(pointer: Pointer) -> dict[str, Any]:
        if pointer.now == pointer.start:
            distances = np.linalg.norm(ax.transData.transform(points) - pointer.start, axis=1)
            return {"household": int(distances.argmin()) + 1}
        x, y = pointer.place_in(ax)
        return {"x": round(x), "y": round(y)}

    def move_sliders_to_household(change: Any) -> None:
        if change.owner is controls["reset"]:
            points[:] = first
        x, y = points[controls["household"].value - 1]
        explorer.set(x=round(x), y=round(y))

    # Before the explorer's own observers, which would put the new household at the old place.
    controls["household"].observe(move_sliders_to_household, "value")
    controls["reset"].observe(move_sliders_to_household, "value")
    alt = "Households that can be dragged. Their least-squares line passes through their means."
    explorer = Explorer(fig, controls, update, alt, drag)
    return explorer
