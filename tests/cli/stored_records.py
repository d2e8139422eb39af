"""Writes result folders by hand, so that every number in them is known."""

import csv
import json
import math


def record(problem, label, trial, error, seconds=1.0, iterations=10, curve=None, **more):
    """One trial. `problem` is its coordinates, and `curve` its errors at iterations 1, 2 and so on."""
    name = " ".join(f"{key}={value}" for key, value in problem.items())
    line = {
        "format": 1,
        "experiment": "demo",
        "problem": name,
        "coordinates": problem,
        "trial": trial,
        "instance": f"{name}/{trial}",
        "label": label,
        "algorithm": label,
        "status": "ok",
        "iterations": len(curve) if curve else iterations,
        "metrics": {scope: {"error": error} for scope in ("model", "filled", "hidden")},
        "seconds": seconds,
        "commit": "abc123",
        "machine": "one machine",
        "build": "one build",
    }
    if curve:
        steps = range(1, len(curve) + 1)
        decibels = [20 * math.log10(value) for value in curve]
        times = [seconds * step / len(curve) for step in steps]
        line["trace"] = {
            "iterations": list(steps),
            "seconds": times,
            "model_db": decibels,
            "filled_db": decibels,
        }
    return line | more


def store(folder, records, **config):
    folder.mkdir(parents=True)
    (folder / "experiment.json").write_text(json.dumps({"name": "demo"} | config))
    (folder / "trials.jsonl").write_text("".join(json.dumps(line) + "\n" for line in records))
    return folder


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))
