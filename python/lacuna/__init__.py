"""Low-rank matrix and tensor completion: `complete` fills gaps, and `run` benchmarks an algorithm."""

import json
from typing import Any

from . import _core
from ._complete import Factors, Model, Result, complete, load_model
from ._core import InputError
from ._run import EXPERIMENTS, RESULTS, read_records, run

__all__ = [
    "EXPERIMENTS",
    "RESULTS",
    "Factors",
    "InputError",
    "Model",
    "Result",
    "algorithms",
    "complete",
    "load_model",
    "read_records",
    "run",
]
__version__ = _core.version


def algorithms() -> dict[str, dict[str, Any]]:
    """Each algorithm's purpose and parameters by its name, as `lacuna list --json` gives them."""
    return {entry["name"]: entry for entry in json.loads(_core.algorithms())}
