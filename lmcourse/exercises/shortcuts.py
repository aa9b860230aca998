"""Noticing a call to a ready-made function, under whatever name it was imported."""

import contextlib
import sys
from collections.abc import Collection, Iterator
from types import FrameType

from lmcourse.exercises.verdicts import WrongAnswer

FITTERS = (
    *("fit_line", "lm", "ols", "ridge", "simulate", "bootstrap", "cross_validate"),
    *("lstsq", "polyfit", "linregress", "linear_regression", "fit"),
    *("curve_fit", "least_squares", "leastsq", "lsq_linear", "lsqr", "lsmr"),
)
_LIBRARIES = {"lmcourse", "numpy", "scipy", "statistics", "statsmodels", "sklearn"}


@contextlib.contextmanager
def forbidding(names: Collection[str]) -> Iterator[None]:
    """Raise `WrongAnswer` afterwards if the block called a library function of such a name."""
    if not names:
        yield
        return
    called = []

    def watch(frame: FrameType, event: str, _argument: object) -> None:
        if event == "call" and frame.f_code.co_name in names:
            library = frame.f_globals.get("__name__", "").partition(".")[0]
            if library in _LIBRARIES:
                called.append(f"`{frame.f_code.co_name}` from {library}")

    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(before)
    if called:
        raise WrongAnswer(
            f"This calls {called[0]}. The question asks you to do that work yourself."
        )
