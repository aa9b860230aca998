"""Turn what people pass in into plain numbers, or say what is wrong with it."""

from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]

NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}
DATE_KINDS = {"datetime64", "datetime", "date", "period"}
DURATION_KINDS = {"timedelta64", "timedelta"}


def is_text(column: "pd.Series[Any]") -> bool:
    """Whether a column holds labels, as opposed to numbers, dates or durations."""
    return pd.api.types.infer_dtype(column) not in NUMBER_KINDS | DATE_KINDS | DURATION_KINDS


def as_numbers(values: Any, name: str) -> Array:
    """One variable as floats, NaN where missing. Dates and durations are counted in days."""
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = pd.DataFrame(values).iloc[:, 0]
    if np.ndim(values) != 1:
        raise ValueError(f"{name} must be one column of numbers, but has shape {np.shape(values)}.")
    column = pd.Series(values, copy=False)
    if column.dtype == object and column.hasnans:
        column = column.where(column.notna(), None)  # one mark for missing, in place of four
    kind = pd.api.types.infer_dtype(column)
    if kind == "period":
        column = column.astype(object).map(lambda period: period.start_time, na_action="ignore")
    if kind in DATE_KINDS:
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    if kind in DATE_KINDS | DURATION_KINDS:
        column = pd.to_timedelta(column) / pd.Timedelta(days=1).as_unit("s")
    elif kind not in NUMBER_KINDS and column.notna().any():
        present = column.dropna().tolist()
        example = next((value for value in present if isinstance(value, str)), present[0])
        raise ValueError(
            f"{name} must hold numbers, but holds {kind} values such as {example!r}. "
            "Convert it with pd.to_numeric or, if these are groups, use lm with it as a predictor."
        )
    numbers: Array = column.to_numpy(dtype=float, na_value=np.nan)
    refuse_infinity(numbers, name, column.index)
    return numbers


def refuse_infinity(numbers: Array, name: str, rows: "pd.Index[Any]") -> None:
    if (infinite := np.isinf(numbers)).any():
        raise ValueError(
            f"{name} is infinite in row {rows[infinite.argmax()]}. The log of 0 and division by 0 "
            "both do this. Correct that value, leave out the row, or use another transform."
        )


def shared_index(**variables: Any) -> "pd.Index[Any]":
    """The row labels of variables that are to be paired row by row."""
    lengths = {name: len(values) for name, values in variables.items() if values is not None}
    if len(set(lengths.values())) > 1:
        found = " and ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"Each row needs one value of each variable, but {found}.")
    labelled = {k: v.index for k, v in variables.items() if isinstance(v, pd.Series | pd.DataFrame)}
    index = next(iter(labelled.values()), pd.RangeIndex(max(lengths.values())))
    if not all(index.equals(other) for other in labelled.values()):
        raise ValueError(
            f"{' and '.join(labelled)} do not have the same index, so their rows may not belong "
            "together. Take them from one data frame, or pair by position with .to_numpy()."
        )
    return index


def unknown(name: Hashable, known: Iterable[Hashable], what: str) -> ValueError:
    """The error for a name that is not there, with the nearest one that is."""
    names = {str(each).lower(): each for each in known}
    if nearest := get_close_matches(str(name).lower(), names, n=1, cutoff=0.5):
        return ValueError(f"There is no {what} {name!r}. Did you mean {names[nearest[0]]!r}?")
    return ValueError(f"There is no {what} {name!r}. Choose from {list(names.values())[:30]}.")


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_level(level: float, name: str = "level") -> None:
    if not 0 < level < 1:
        hint = f" For {level:g}%, write {level / 100:g}." if 1 < level < 100 else ""
        raise ValueError(f"{name} must lie between 0 and 1, not {level}.{hint}")


def read_only(numbers: Array) -> Array:
    numbers.flags.writeable = False
    return numbers
