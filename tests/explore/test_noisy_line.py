import numpy as np
import pytest

from lmcourse.explore import noisy_line


def drawn(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_data()


@pytest.mark.parametrize("design", ["normal", "normal quantiles", "0 or 1"])
def test_the_share_is_that_of_the_points_drawn(design):
    widget = noisy_line.draw_data()
    widget.set(slope=2, sigma=1, design=design)
    x, _ = drawn(widget.figure.axes[0], "data")
    assert np.var(x) == pytest.approx(0.25, abs=0.06)
    assert f"share is {4 * np.var(x) / (4 * np.var(x) + 1):.0%}" in widget.readout


def test_a_new_sample_keeps_x_and_changes_y():
    widget = noisy_line.draw_data()
    x, y = drawn(widget.figure.axes[0], "data")
    widget.set(seed=1)
    x_after, y_after = drawn(widget.figure.axes[0], "data")
    assert np.array_equal(x, x_after)
    assert not np.allclose(y, y_after)


@pytest.mark.parametrize("degree", [0, 1, 5, 11])
def test_the_miss_on_old_data_is_that_of_polyfit(degree):
    widget = noisy_line.overfit()
    widget.set(degree=degree)
    x, y = drawn(widget.figure.axes[0], "old data")
    miss = np.sqrt(np.mean((y - np.polyval(np.polyfit(x, y, degree), x)) ** 2))
    assert f"typical miss {miss:.2f} on the 12 old points" in widget.readout


def test_the_miss_on_new_data_is_noise_plus_the_gap_to_the_truth():
    widget = noisy_line.overfit()
    grid, curve = drawn(widget.figure.axes[0], "fitted curve")
    _, misses = drawn(widget.figure.axes[1], "on new data")
    miss = misses[widget.values["degree"]]
    assert miss == pytest.approx(np.sqrt(1 + np.mean((curve - 4 * grid) ** 2)), rel=0.05)
    assert f"{miss:.2f} on new ones" in widget.readout
