"""Turns users' containers into what the library takes, and its answers back into them."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import InputError, Observations

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Input:
    known: Observations
    #: Puts a filled array into the user's form.
    restore: Callable[[Floats], Any] = np.asarray
    #: For messages: the names of each mode's indices, where it has any.
    labels: list[list[str]] = field(default_factory=list)


def input_of(x: Any) -> Input:
    if isinstance(x, str | os.PathLike):
        raise TypeError(f"got the name {x!r}; load the data first, or give the file to `lacuna complete`")
    if is_sparse(x):
        return Input(_sparse_observations(x))
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(x, pandas.DataFrame):
        return _frame_input(x, pandas)
    if np.ma.isMaskedArray(x):
        return Input(Observations(floats_of(x)), lambda filled: np.ma.masked_invalid(filled, copy=False))
    return Input(Observations(floats_of(x)))


def is_sparse(x: Any) -> bool:
    # Whoever holds such a matrix has imported SciPy; nobody else should wait for it.
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(x))


def floats_of(x: Any) -> Floats:
    """`x` as real numbers, with NaN under any mask."""
    array = np.asanyarray(x)
    if array.dtype.kind not in "biufO":
        raise InputError(f"the data have type {array.dtype}; real numbers are needed")
    floats = array.astype(np.float64, copy=False)
    return np.asarray(floats.filled(np.nan) if isinstance(floats, np.ma.MaskedArray) else floats)


def offsets_of(indices: Any, shape: Sequence[int]) -> NDArray[np.intp]:
    """Column-major offsets, from a tuple with each mode's indices, a row of indices per entry, or a mask."""
    if isinstance(indices, tuple):
        by_mode = indices
    elif (rows := np.asarray(indices)).dtype == bool:
        if rows.shape != tuple(shape):
            raise InputError(f"the mask has shape {rows.shape}, not {tuple(shape)}")
        by_mode = rows.nonzero()
    elif rows.size == 0:
        return np.empty(0, np.intp)
    else:
        by_mode = tuple(np.moveaxis(rows, -1, 0))
    if len(by_mode) != len(shape):
        raise InputError(f"an entry has {len(shape)} indices, not {len(by_mode)}")
    try:
        return np.asarray(np.ravel_multi_index(by_mode, tuple(shape), order="F"))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"indices must be integers from 0, within the shape {tuple(shape)}: {error}"
        ) from None


def parameter_texts(parameters: Mapping[str, Any]) -> dict[str, str]:
    """Each value as `--set` takes it, so that the library parses and checks it. None leaves one out."""
    return {name: _text(value) for name, value in parameters.items() if value is not None}


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(_text, value))
    return str(value)


def _sparse_observations(matrix: Any) -> Observations:
    entries = matrix.tocoo()
    values = floats_of(entries.data)
    known = ~np.isnan(values)
    # SciPy has `coords`, and orders above 2, from version 1.13.
    indices = entries.coords if entries.ndim != 2 else (entries.row, entries.col)
    return Observations(entries.shape, offsets_of(indices, entries.shape)[known], values[known])


def _frame_input(frame: Any, pandas: Any) -> Input:
    kinds = [dtype.kind for dtype in frame.dtypes]
    is_data = np.array(
        [kind in "biuf" or _holds_numbers(frame.iloc[:, i], pandas) for i, kind in enumerate(kinds)], bool
    )
    numbers = frame.iloc[:, is_data]
    if "O" in kinds:
        numbers = numbers.apply(pandas.to_numeric)

    if numbers.shape[1] == 0:
        raise InputError("the frame has no column of numbers")
    values = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    # A column without gaps keeps its type: as floats, long integers such as identifiers would lose digits.
    is_kept = ~is_data
    is_kept[is_data] = ~np.isnan(values).any(axis=0) & (numbers.dtypes != np.float64).to_numpy()

    def restore(filled: Floats) -> Any:
        result = pandas.DataFrame(filled, columns=np.flatnonzero(is_data), copy=False)
        if is_kept.any():
            kept = frame.iloc[:, is_kept].set_axis(np.flatnonzero(is_kept), axis="columns")
            parts = [result.loc[:, ~is_kept[is_data]], kept.reset_index(drop=True)]
            result = pandas.concat(parts, axis="columns").sort_index(axis="columns")
        result.index, result.columns = frame.index, frame.columns
        return result

    return Input(Observations(values), restore, [[], [str(name) for name in numbers.columns]])


def _holds_numbers(column: Any, pandas: Any) -> bool:
    """Whether a column of another type holds numbers, as opposed to labels or dates."""
    if column.dtype.kind in "mM" or column.dtype == "category":
        return False
    numbers = pandas.to_numeric(column.astype(object), errors="coerce")
    if numbers.dtype.kind == "c":
        raise InputError(f"column {column.name!r} is complex; real numbers are needed")
    texts = column[numbers.isna() & column.notna()]
    if len(texts) and numbers.notna().any():
        raise InputError(
            f"column {column.name!r} mixes numbers with text, such as {texts.iloc[0]!r} "
            f"in row {texts.index[0]!r}; replace the text with NaN, or make the column the index"
        )
    return len(texts) == 0
