#!/usr/bin/env python3
"""An external algorithm: fill the gaps from a truncated higher-order SVD, again and again.

lacuna run ts1-table1 --external 'mine=python3 examples/python/solver.py'
"""

import json
import sys
import time
from pathlib import Path

import numpy as np


def truncate(tensor: np.ndarray, bases: list[np.ndarray]) -> np.ndarray:
    """Turns each mode's basis towards its leading singular vectors by one power step, and projects on it."""
    for mode in range(tensor.ndim):
        moved = np.moveaxis(tensor, mode, 0)
        unfolding = moved.reshape(len(moved), -1)
        basis = bases[mode] = np.linalg.qr(unfolding @ (unfolding.T @ bases[mode]))[0]
        tensor = np.moveaxis((basis @ (basis.T @ unfolding)).reshape(moved.shape), 0, mode)
    return tensor


def main(folder: Path) -> None:
    problem = json.loads((folder / "problem.json").read_text())
    observed = np.load(folder / "observed.npy")
    known = ~np.isnan(observed)
    ranks = np.broadcast_to(problem.get("rank", problem.get("rank_bound", 5)), observed.ndim)
    step = problem["parameters"].get("step", 1.5)
    tolerance = problem["parameters"].get("tolerance", 1e-6)

    random = np.random.default_rng(problem["seed"])
    bases = [random.normal(size=size) for size in zip(observed.shape, ranks, strict=True)]
    estimate = np.zeros(observed.shape)
    seconds = 0.0
    checkpoints = []
    for iteration in range(1, problem["max_iterations"] + 1):
        start = time.perf_counter()
        previous = estimate
        estimate = truncate(estimate + step * np.where(known, observed - estimate, 0), bases)
        converged = np.linalg.norm(estimate - previous) < tolerance * np.linalg.norm(estimate)
        seconds += time.perf_counter() - start
        # Optional, and off the clock: points for the convergence curves.
        if problem["trace"] and (iteration < 10 or iteration % 10 == 0):
            name = f"checkpoint-{iteration}.npy"
            np.save(folder / name, estimate)
            checkpoints.append({"file": name, "iteration": iteration, "seconds": seconds})
        if converged:
            break

    np.save(folder / "estimate.npy", estimate)
    result = {
        "seconds": seconds,
        "iterations": iteration,
        "stop_reason": "converged" if converged else "iteration-limit",
        "checkpoints": checkpoints,
    }
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
