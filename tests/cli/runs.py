"""What the tests of `lacuna run` share."""

import json
import time

TUCKER = {"generator": "tucker", "shape": [12, 10, 8], "rank": 2, "observed": 0.5, "hints": {"rank": True}}
VARYING = ("seconds", "cpu_seconds", "startup_seconds", "tuning_seconds", "jobs")


def write_config(folder, name="demo", **keys):
    config = {"trials": 2, "problems": TUCKER, "algorithms": ["ifhht"], "max_iterations": 30} | keys
    path = folder / f"{name}.json"
    path.write_text(json.dumps(config))
    return path


def records(folder, out="runs", name="demo"):
    return [json.loads(line) for line in (folder / out / name / "trials.jsonl").read_text().splitlines()]


def numbers(trials):
    """The records without what differs from one run to the next."""
    return [{key: value for key, value in trial.items() if key not in VARYING} for trial in trials]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
