"""The parts of the race that need NumPy, each run as a process of its own so that its peak memory is its own.

Usage: peer_worker.py CASE SCALE FOLDER (make | score | peer NAME LIMIT [REFERENCE])
"""

import importlib.util
import json
import math
import sys
import time
from pathlib import Path

import numpy as np
import scipy.io
from peer_cases import CASES, Case
from peer_methods import PEERS, Array, Model, multi_product, run_reference

HELD_OUT = 100_000
CHUNK = 100_000


def truth_at(case: Case, indices: tuple[Array, ...], random: np.random.Generator) -> Array:
    rank = case.rank or case.shape[0]
    factors = [random.standard_normal((length, rank)) for length in case.shape]
    if case.truth == "decaying":
        bases = [(np.linalg.qr(factor)[0] * np.arange(1, rank + 1) ** -1.5).T for factor in factors]
        tensor = multi_product(random.standard_normal((rank,) * 3), bases)
        entries: Array = tensor[indices] / np.linalg.norm(tensor)
        return entries
    if case.truth == "tucker":
        # The core with modes 1 and 2 contracted: one short vector for each fibre.
        fibres = multi_product(
            random.standard_normal((rank,) * 3), [np.eye(rank), factors[1].T, factors[2].T]
        )
        factors = [factors[0], np.ascontiguousarray(fibres.reshape(rank, -1).T)]
        indices = (indices[0], indices[1] * case.shape[2] + indices[2])
    chunks = [
        math.prod(
            factor[index[first : first + CHUNK]] for factor, index in zip(factors, indices, strict=True)
        )
        for first in range(0, len(indices[0]), CHUNK)
    ]
    return np.concatenate([np.sum(chunk, axis=1) for chunk in chunks])


def write_entries(path: Path, case: Case, indices: tuple[Array, ...], values: Array) -> None:
    with path.open("w") as file:
        if case.suffix == ".mtx":
            file.write("%%MatrixMarket matrix coordinate real general\n")
            print(*case.shape, len(values), file=file)
        for first in range(0, len(values), CHUNK):
            part = slice(first, first + CHUNK)
            table = np.empty((len(values[part]), len(indices) + 1), dtype=object)
            table.T[:] = [*((index[part] + 1).tolist() for index in indices), values[part].tolist()]
            file.write(("%d " * len(indices) + "%.10g\n") * len(table) % tuple(table.flat))


def make(case: Case, folder: Path) -> None:
    """Writes the observed entries and some hidden ones, in each form that a tool reads."""
    random = np.random.default_rng(0)
    entries = math.prod(case.shape)
    count = round(case.observed * entries)
    drawn = random.choice(entries, min(count + HELD_OUT, entries), replace=False)
    offsets = np.concatenate([np.sort(drawn[:count]), np.sort(drawn[count:])])
    indices = np.unravel_index(offsets, case.shape, order="F")
    values = truth_at(case, indices, random)
    for name, part in (("observed", slice(count)), ("hidden", slice(count, None))):
        chosen = tuple(index[part] for index in indices)
        if name == "hidden" or len(case.shape) == 2:
            np.stack([*chosen, values[part]]).tofile(folder / f"{name}.bin")
        if not case.dense:
            write_entries(folder / f"{name}{case.suffix}", case, chosen, values[part] * (name == "observed"))
    if case.dense:
        data = np.full(case.shape, np.nan)
        data[tuple(index[:count] for index in indices)] = values[:count]
        np.save(folder / "observed.npy", data)


class Hidden:
    def __init__(self, case: Case, folder: Path) -> None:
        table = np.fromfile(folder / "hidden.bin").reshape(len(case.shape) + 1, -1)
        self.indices = tuple(table[:-1].astype(int))
        self.values = table[-1]

    def error(self, guesses: Array) -> float:
        return float(np.linalg.norm(guesses - self.values) / np.linalg.norm(self.values))

    def model_error(self, model: Array | tuple[Array, Array]) -> float:
        if isinstance(model, tuple):
            return self.error(np.einsum("ij,ij->i", model[0][self.indices[0]], model[1][self.indices[1]]))
        return self.error(model[self.indices])


def score(case: Case, folder: Path) -> dict[str, float]:
    """The error of what `lacuna complete` wrote."""
    hidden, path = Hidden(case, folder), folder / f"completed{case.suffix}"
    if case.dense:
        return {"error": hidden.model_error(np.load(path))}
    table = np.loadtxt(path, comments=("%", "#"))[-len(hidden.values) :].T
    return {"error": hidden.error(table[-1, np.lexsort(table[:-1])])}


def time_peer(case: Case, folder: Path, name: str, limit: float, reference: str = "") -> dict[str, float]:
    hidden = Hidden(case, folder)
    if reference:
        spec = importlib.util.spec_from_file_location("reference", reference)
        if spec is None or spec.loader is None:
            sys.exit(f"{reference} is not a Python module")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    started = time.perf_counter()
    path = folder / f"observed{case.suffix}"
    data = np.load(path) if case.dense else scipy.io.mmread(path, spmatrix=False)
    result = {"reading": time.perf_counter() - started, "seconds": 0.0, "error": math.inf}
    calls = 0

    def done(model: Model) -> bool:
        nonlocal calls, started
        result["seconds"] += time.perf_counter() - started
        calls += 1
        over = calls == case.iterations or result["seconds"] > limit
        if case.target or over:
            result["error"] = hidden.model_error(model())
        result["cut_off"] = result["seconds"] > limit and not result["error"] < case.target
        started = time.perf_counter()
        return over or result["error"] < case.target

    started = time.perf_counter()
    if name in PEERS:
        PEERS[name](data, case, done)
    else:
        completed = run_reference(module, name.split()[1], data, case)
        result.update(seconds=time.perf_counter() - started, error=hidden.model_error(completed))
    return result


def main(name: str, scale: str, folder: str, job: str, *rest: str) -> None:
    case = CASES[name].scaled(float(scale))
    if job == "make":
        make(case, Path(folder))
    elif job == "score":
        print(json.dumps(score(case, Path(folder))))
    else:
        print(json.dumps(time_peer(case, Path(folder), rest[0], float(rest[1]), *rest[2:])))


if __name__ == "__main__":
    main(*sys.argv[1:])
