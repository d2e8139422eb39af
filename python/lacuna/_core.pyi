import os
from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

_Path = str | os.PathLike[str]

version: str

class InputError(ValueError): ...

class Observations:
    @overload
    def __init__(self, dense: NDArray[np.float64], /) -> None: ...
    @overload
    def __init__(
        self, shape: Sequence[int], offsets: NDArray[np.intp], values: NDArray[np.float64], /
    ) -> None: ...
    @property
    def shape(self) -> list[int]: ...

class Predictor:
    def __init__(self, path: _Path, /) -> None: ...
    def save(self, path: _Path, /) -> None: ...
    def at(self, offsets: NDArray[np.intp], /) -> NDArray[np.float64]: ...
    def parts(self) -> dict[str, Any]: ...
    @property
    def shape(self) -> list[int]: ...

class Parameter:
    def __init__(self, name: str, type: str, fallback: str | None, required: bool, /) -> None: ...

def algorithms() -> str: ...
def complete(
    data: Observations,
    algorithm: str,
    parameters: dict[str, str],
    at: NDArray[np.intp] | None,
    seed: int,
    threads: int,
    bounds: tuple[float, float],
    fallback: str,
    time_limit: float | None,
    holdout: bool,
    labels: list[list[str]],
    quiet_seconds: float,
) -> dict[str, Any]: ...
def record_lines(folder: _Path, /) -> list[str]: ...
def run(
    configs: list[str],
    algorithms: list[str],
    solvers: dict[str, tuple[Callable[..., Any], list[Parameter], str]],
    parameters: dict[str, str],
    problems: list[str],
    trials: int | None,
    jobs: int | None,
    threads: int,
    out: _Path,
    data: _Path | None,
    shipped: _Path,
    verbose: bool,
) -> dict[str, Any]: ...
