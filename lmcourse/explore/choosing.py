"""Widgets for choosing a model: training against test error, and paths of shrinking slopes."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from lmcourse.explore.canvas import Explorer
from lmcourse.explore.controls import Counter, slider, steps, switch
from lmcourse.plots.basic import finish
from lmcourse.plots.style import BLUE, COLOURS, DASHES, GREEN, GREY, INK, RED, figure
from lmcourse.stats import Array
from lmcourse.stats.fit import Fit

_BETA = np.array([0, 0.8, 0.6, 0.4, 0.3, 0.2, 0.1] + [0] * 9)  # the intercept first
_PENALTIES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000]


def draw_sample(n: int, seed: int) -> tuple[Array, Array]:
    """X and y, with independent standard normal predictors and errors."""
    draws = np.random.default_rng([14, seed]).normal(size=(n, len(_BETA)))
    X = np.column_stack([np.ones(n), draws[:, 1:]])
    return X, X @ _BETA + draws[:, 0]


def nested_errors(X: Array, y: Array) -> tuple[Array, Array, Array]:
    """The training, test and leave-one-out errors of the first 1, 2, ... columns."""
    Q, R = np.linalg.qr(X)
    effects = Q.T @ y
    residuals = y[:, None] - np.cumsum(Q * effects, axis=1)
    leverages = np.cumsum(Q**2, axis=1)
    estimates = np.cumsum(np.linalg.inv(R) * effects, axis=1)
    # A new row has E[xx′] = I, so its expected squared error is σ² + ‖β̂ − β‖².
    test = 1 + np.sum((estimates - _BETA[:, None]) ** 2, axis=0)
    return np.mean(residuals**2, axis=0), test, np.mean((residuals / (1 - leverages)) ** 2, axis=0)


def training_and_test() -> Explorer:
    """The errors of ever larger models, on the rows that they were fitted to and on new ones."""
    sizes = np.arange(len(_BETA))
    fig, ax = figure(size=(8.4, 3.4))
    ax.axhline(1, color=GREY, linewidth=1)
    looks = {"training": (BLUE, "o-"), "test": (RED, "s--"), "leave-one-out": (GREEN, "^:")}
    lines = [
        ax.plot([], [], style, color=colour, markersize=4, label=label, animated=True)[0]
        for label, (colour, style) in looks.items()
    ]
    ax.set(xlim=(-0.5, 15.5), ylim=(0, 4), xticks=sizes)
    finish(ax, "predictors in the model", "mean squared error")
    ax.legend(loc="upper center", ncols=3, fontsize=9, edgecolor="none")

    def update(size: int, n: int, loo: bool, sample: int) -> str:
        errors = dict(zip(looks, nested_errors(*draw_sample(n, sample)), strict=True))
        for line, heights in zip(lines, errors.values(), strict=True):
            line.set_data(sizes[: size + 1], heights[: size + 1])
        lines[2].set_visible(loo)
        shown = list(errors.items())[: 3 if loo else 2]
        here = ", ".join(f"{name} {heights[size]:.2f}" for name, heights in shown)
        best = ", ".join(f"{name} {heights[: size + 1].argmin()}" for name, heights in shown)
        return f"Error with {size} of the predictors: {here}.\nBest number so far: {best}."

    controls = {
        "size": slider("predictors", 0, 15, 2),
        "n": steps("n", [40, 50, 100, 400], 50),
        "loo": switch("show leave-one-out"),
        "sample": Counter(),
    }
    alt = (
        "Training and test error against the number of predictors, drawn as far as the slider. "
        "A level line marks the error variance, which is 1."
    )
    return Explorer(fig, controls, update, alt)


def ridge_fits(X: Array, y: Array) -> tuple[Array, Array, Array]:
    """The standardised slopes, leave-one-out error and effective df, at each penalty.

    `ridge_path` gives the same, but it needs a whole `Fit`, which is too slow to make at a click.
    """
    sd = X.std(axis=0)
    U, d, Vt = np.linalg.svd((X - X.mean(axis=0)) / np.where(sd > 0, sd, 1), full_matrices=False)
    effects = U.T @ (y - y.mean())
    weights = d / (d**2 + np.array(_PENALTIES)[:, None])
    kept = weights * d
    residuals = y - y.mean() - (kept * effects) @ U.T
    leverages = 1 / len(y) + kept @ U.T**2
    loo = np.mean((residuals / (1 - leverages)) ** 2, axis=1)
    return (weights * effects) @ Vt, loo, 1 + kept.sum(axis=1)


def _path_figure(
    slopes: pd.DataFrame, named: Sequence[str], error_name: str, largest_error: float
) -> tuple[Figure, Callable[[Array, Array, int], None]]:
    """Axes that suit these slopes, and a function that draws a path as far as one penalty."""
    penalties = slopes.index.to_numpy()
    fig, (left, right) = figure(2, size=(8.4, 3.4), width_ratios=[1.5, 1])
    left.axhline(0, color=INK, linewidth=0.5)
    # One line with gaps draws all the unnamed slopes, far faster than a line for each.
    (rest,) = left.plot([], [], color=GREY, linewidth=0.7, animated=True)
    unnamed = ~slopes.columns.isin(named)
    lines = {
        slopes.columns.get_loc(name): left.plot(
            [], [], color=colour, ls=dash, label=name, animated=True
        )[0]
        for name, colour, dash in zip(named, COLOURS, DASHES, strict=False)
    }
    (error,) = right.plot([], [], color=BLUE, animated=True)
    tallest = np.abs(slopes.to_numpy()).max()
    left.set(ylim=(-0.8 * tallest, 1.7 * tallest))
    right.set(ylim=(0, largest_error))
    marks = []
    for ax, label in (left, "slope per standard deviation"), (right, error_name):
        ax.set(xscale="log", xlim=(penalties[0] / 1.3, penalties[-1] * 1.3))
        finish(ax, "penalty λ", label)
        marks.append(ax.plot([], [], "o", color=INK, markersize=3, animated=True)[0])
    left.legend(loc="upper right", fontsize=9, edgecolor="none", ncols=2)

    def draw(path: Array, errors: Array, here: int) -> None:
        x, heights = penalties[: here + 1], path[: here + 1]
        gapped = np.vstack([heights, np.full(len(unnamed), np.nan)])[:, unnamed]
        rest.set_data(np.tile([*x, np.nan], unnamed.sum()), gapped.T.ravel())
        for column, line in lines.items():
            line.set_data(x, heights[:, column])
        error.set_data(x, errors[: here + 1])
        marks[0].set_data([x[-1]] * len(unnamed), heights[-1])
        marks[1].set_data([x[-1]], [errors[here]])

    return fig, draw


def shrinking(fit: Fit, named: Sequence[str] = ()) -> Explorer:
    """The ridge path of a fit with an intercept, for all its rows or a random four fifths.

    Up to six `named` predictors are picked out in colour: by default, the first six.
    """
    X, y = fit.X.iloc[:, 1:], np.asarray(fit.y, dtype=np.float64)
    predictors, named = X.to_numpy(), list(named) or list(X.columns[: len(COLOURS)])

    @lru_cache(maxsize=8)
    def path(sample: int) -> tuple[int, Array, Array, Array]:
        rows = np.random.default_rng([14, sample]).permutation(len(y))
        rows = rows[: len(y) * 4 // 5] if sample else rows
        return len(rows), *ridge_fits(predictors[rows], y[rows])

    first = pd.DataFrame(path(0)[1], _PENALTIES, X.columns)
    fig, draw = _path_figure(first, named, "leave-one-out error", 1.35 * y.var())

    def update(penalty: float, sample: int) -> str:
        n, slopes, loo, df = path(sample)
        here = _PENALTIES.index(penalty)
        draw(slopes, loo, here)
        now = dict(zip(X.columns, slopes[here], strict=True))
        listed = ", ".join(f"{name} {now[name]:z.2f}" for name in named)
        return (
            f"{n} rows, λ = {penalty:g}: {listed}.\n"
            f"Effective degrees of freedom {df[here]:.1f}, leave-one-out error {loo[here]:.2f}."
        )

    controls = {
        "penalty": steps("penalty λ", _PENALTIES, _PENALTIES[0]),
        "sample": Counter("Drop a random fifth"),
    }
    alt = (
        "Left: each ridge slope against the penalty. Right: the leave-one-out error against the "
        "penalty. Both are drawn as far as the slider."
    )
    return Explorer(fig, controls, update, alt)


def lasso_path(slopes: pd.DataFrame, errors: ArrayLike, named: Sequence[str]) -> Explorer:
    """A lasso path: `slopes` has a row for each penalty, and `errors` has a score for each."""
    penalties, path, scores = slopes.index.tolist(), slopes.to_numpy(), np.asarray(errors, float)
    fig, draw = _path_figure(slopes, named, "cross-validation error", 1.1 * scores.max())

    def update(penalty: float) -> str:
        here = penalties.index(penalty)
        draw(path, scores, here)
        listed = ", ".join(f"{name} {slopes[name].iloc[here]:z.2f}" for name in named)
        return (
            f"λ = {penalty:g}: {listed}.\n"
            f"{np.count_nonzero(path[here])} of the {path.shape[1]} slopes are not zero. "
            f"Cross-validation error {scores[here]:.2f}."
        )

    alt = (
        "Left: each lasso slope against the penalty. Right: the cross-validation error against "
        "the penalty. Both are drawn as far as the slider."
    )
    return Explorer(fig, {"penalty": steps("penalty λ", penalties, penalties[0])}, update, alt)
