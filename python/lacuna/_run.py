"""Running experiments, with Python functions among the algorithms."""

import inspect
import json
import os
import uuid
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._inputs import Floats, floats_of, parameter_texts
from ._messages import CALLER, errors_in_python_terms, is_interactive

_PACKAGE = Path(__file__).parent
#: The shipped experiments' configs, and their stored results.
EXPERIMENTS = _PACKAGE / "experiments"
RESULTS = _PACKAGE / "results"

# What an experiment hands to any algorithm that takes it, with each one's type.
_OFFERED = {"rank": "tuple", "rank_bound": "tuple", "max_iterations": "int", "tolerance": "float"}

Function = Callable[..., Any]
PathLike = str | os.PathLike[str]


@errors_in_python_terms()
def run(
    config: PathLike,
    algorithms: Mapping[str, Function | None] | Iterable[str | Function] | Function = (),
    *,
    out: PathLike = "runs",
    trials: int | None = None,
    problems: Iterable[str] = (),
    parameters: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    threads: int = 1,
    data: PathLike | None = None,
    version: str | None = None,
    verbose: bool | None = None,
) -> list[dict[str, Any]]:
    """Runs an experiment as `lacuna run` does, and returns the records of its result folder.

    Args:
        config: A file, or a shipped experiment's name such as "ifctc-fig2".
        algorithms: The only ones to run: a list of built-in names and your functions, or a mapping from a
            name to your function (or to None for a built-in one). A function takes the array with NaN at the
            gaps and returns an estimate of the whole. It also gets those of `rank`, `rank_bound`,
            `max_iterations`, `tolerance` and `seed` that it names and the experiment has.
        out: The result folder is made in here.
        trials: Replaces the config's number.
        problems: The only ones to run, by name or by coordinates such as "rank=5".
        parameters: For each algorithm that takes them.
        jobs: Trials at a time. By default 1 with a function, since waiting for the GIL would be timed.
        threads: For each solve of a built-in algorithm.
        data: The folder of data sets; by default LACUNA_DATA.
        version: Reuses the functions' stored trials while this text is the same. Without it they run anew,
            since nothing can tell whether a function's helpers or globals have changed.
        verbose: Prints progress and verdicts. By default, only in a notebook or at a prompt.
    """
    named = _by_name(algorithms)
    fingerprint = uuid.uuid4().hex if version is None else version
    solvers = {
        name: (*_adapt(function), fingerprint) for name, function in named.items() if function is not None
    }
    done = _core.run(
        [os.fspath(config)],
        list(named),
        solvers,
        parameter_texts(parameters or {}),
        [problems] if isinstance(problems, str) else list(problems),
        trials=trials,
        jobs=1 if jobs is None and solvers else jobs,
        threads=threads,
        out=out,
        data=data,
        shipped=_PACKAGE,
        verbose=is_interactive() if verbose is None else verbose,
    )
    if done["interruption"]:
        raise done["interruption"]
    records = read_records(done["folders"][0])
    asked = [
        record for record in records if not named or named.keys() & {record["label"], record["algorithm"]}
    ]
    if failed := [record for record in asked if record["status"] == "failed"]:
        first = failed[0]
        warnings.warn(f"{len(failed)} trials failed. {first['label']}: {first['note']}", stacklevel=CALLER)
    return records


def read_records(folder: PathLike) -> list[dict[str, Any]]:
    """The trials of a result folder, such as `RESULTS / "ifctc-fig2"`."""
    return [json.loads(line) for line in _core.record_lines(folder)]


def _by_name(algorithms: Any) -> dict[str, Function | None]:
    if isinstance(algorithms, Mapping):
        return dict(algorithms)
    listed = [algorithms] if isinstance(algorithms, str) or callable(algorithms) else list(algorithms)
    named = dict(
        (one, None) if isinstance(one, str) else (getattr(one, "__name__", ""), one) for one in listed
    )
    if "" in named or len(named) < len(listed):
        raise _core.InputError('each algorithm needs a name of its own, as in {"mine": function}')
    return named


def _adapt(function: Function) -> tuple[Callable[..., Floats], list[_core.Parameter]]:
    """The function as the runner calls it, and the parameters that its signature declares."""
    keywords: dict[str, Any] = {}
    for keyword in list(inspect.signature(function).parameters.values())[1:]:
        if keyword.kind is keyword.VAR_KEYWORD:
            keywords = dict.fromkeys([*_OFFERED, "seed"]) | keywords
        elif keyword.kind is not keyword.VAR_POSITIONAL:
            keywords[keyword.name] = keyword.default

    def solve(observed: Floats, settings: dict[str, Any], seed: int) -> Floats:
        for name in settings.keys() & {"rank", "rank_bound"}:
            settings[name] = tuple(settings[name]) if len(settings[name]) > 1 else settings[name][0]
        if "seed" in keywords:
            settings["seed"] = seed % 2**32  # The most that every generator of NumPy takes.
        return floats_of(function(observed, **settings))

    declared = []
    for name, default in keywords.items():
        required = default is inspect.Parameter.empty
        plain = type(default) in (bool, int, float, str)
        if name != "seed" and (name in _OFFERED or plain or required):
            kind = _OFFERED.get(name, type(default).__name__ if plain else "float")
            fallback = parameter_texts({name: default})[name] if plain else None
            declared.append(_core.Parameter(name, kind, fallback, required))
    return solve, declared
