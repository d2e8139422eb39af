"""Filling the gaps of an array."""

import json
import math
import os
import tempfile
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._inputs import Floats, input_of, is_sparse, offsets_of, parameter_texts
from ._messages import CALLER, errors_in_python_terms, in_python_terms, is_interactive

# 800 MB as a dense array.
_MOST_ENTRIES_FROM_SPARSE = 10**8
_QUIET_SECONDS = 2.0


@dataclass(frozen=True)
class Factors:
    """A model as named arrays. A `blend` or a `folded` model holds others in `children`."""

    form: str
    shape: tuple[int, ...]
    arrays: dict[str, Floats]
    children: list["Factors"]

    def __repr__(self) -> str:
        arrays = [f"{name}: {' x '.join(map(str, array.shape))}" for name, array in self.arrays.items()]
        return f"<{self.form} {self.shape}: {', '.join(arrays + list(map(repr, self.children)))}>"


def _factors_of(parts: dict[str, Any]) -> Factors:
    children = [_factors_of(child) for child in parts["children"]]
    return Factors(parts["form"], tuple(parts["shape"]), parts["arrays"], children)


class Model:
    """A fitted model, before the observed entries are put back."""

    def __init__(self, predictor: _core.Predictor) -> None:
        self._predictor = predictor

    @cached_property
    def factors(self) -> Factors:
        return _factors_of(self._predictor.parts())

    def predict(self, indices: Any) -> Floats:
        """The entries at a tuple as `numpy.nonzero` gives, a row of indices per entry, or a Boolean mask."""
        offsets = offsets_of(indices, self._predictor.shape)
        return self._predictor.at(offsets.ravel()).reshape(offsets.shape)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an .npz file for `load_model` or the command line."""
        self._predictor.save(path)

    def __getstate__(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "model.npz")
            self.save(file)
            return file.read_bytes()

    def __setstate__(self, saved: bytes) -> None:
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            Path(file.name).write_bytes(saved)
            self._predictor = _core.Predictor(file.name)


@dataclass(frozen=True, eq=False)
class Result:
    """What `complete` returns."""

    #: The completed data in the form of the input, or the entries asked for with `at`.
    #: None for sparse input of more than 1e8 entries: ask `model.predict` for those wanted.
    data: Any = field(repr=False)
    model: Model = field(repr=False)
    #: As `lacuna complete --summary` writes it.
    summary: dict[str, Any]

    @property
    def factors(self) -> Factors:
        return self.model.factors


def load_model(path: str | os.PathLike[str]) -> Model:
    """Reads a model that `Model.save` or the command line wrote."""
    return Model(_core.Predictor(path))


@errors_in_python_terms()
def complete(
    x: Any,
    algorithm: str = "auto",
    *,
    at: Any = None,
    seed: int = 0,
    threads: int | None = None,
    bounds: tuple[float | None, float | None] | None = None,
    fallback: str | None = None,
    time_limit: float | None = None,
    holdout: bool = False,
    verbose: bool | None = None,
    **parameters: Any,
) -> Result:
    """Fills the gaps of a matrix or tensor. `x` is never changed.

    Args:
        x: An array with NaN at the gaps, a masked array, a SciPy sparse matrix or a pandas frame.
        algorithm: A name from `algorithms()`.
        at: The only entries wanted, as for `Model.predict`.
        seed: Feeds every random draw.
        threads: By default, every core.
        bounds: Filled values are kept within these, such as `(0, None)`.
        fallback: The algorithm for entries that no observation bears on. Without one they stay missing.
        time_limit: In seconds. The estimate so far is kept.
        holdout: Measures `expected_rmse` by a second fit, for algorithms that do not estimate it.
        verbose: Prints to standard error what the command line would. By default only a notebook or a
            prompt shows anything: the progress of a solve that lasts over two seconds.
        parameters: The algorithm's own, such as `rank=5` or `rank=(4, 4, 2)`.

    Raises:
        InputError: A ValueError, for bad data or parameters.
        RuntimeError: If the algorithm diverges.
        KeyboardInterrupt: On Ctrl-C. Its attribute `result` holds the estimate so far.
    """
    if not isinstance(algorithm, str):
        raise TypeError(f"algorithm: got {algorithm!r}; expected a name, with parameters as keywords")
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**64:
        raise _core.InputError(f"seed: got {seed!r}; expected an integer from 0 to 2**64 - 1")
    low, high = (None, None) if bounds is None else bounds
    given = input_of(x)
    data = given.known
    quiet_seconds = 0 if verbose else _QUIET_SECONDS if verbose is None and is_interactive() else math.inf
    offsets = None if at is None else offsets_of(at, data.shape)
    model_only = at is None and is_sparse(x) and math.prod(data.shape) > _MOST_ENTRIES_FROM_SPARSE
    done = _core.complete(
        data,
        algorithm,
        parameter_texts(parameters),
        at=np.empty(0, np.intp) if model_only else None if offsets is None else offsets.ravel(),
        seed=seed,
        threads=threads or 0,
        bounds=(-math.inf if low is None else low, math.inf if high is None else high),
        fallback=fallback or "",
        time_limit=time_limit,
        holdout=holdout,
        labels=given.labels,
        quiet_seconds=quiet_seconds,
    )
    if offsets is not None:
        filled = done["filled"].reshape(offsets.shape)
    else:
        filled = None if model_only else given.restore(done["filled"])
    result = Result(filled, Model(done["predictor"]), json.loads(done["summary"]))
    if interruption := done["interruption"]:
        interruption.result = result
        raise interruption
    for warning in done["warnings"]:
        warnings.warn(in_python_terms(warning), stacklevel=CALLER)
    return result
