import json
import re
import time

import numpy as np
import pandas as pd
import pytest

import lacuna

CONFIG = {
    "name": "small",
    "trials": 3,
    "max_iterations": 50,
    "problems": {
        "generator": "gaussian",
        "shape": [30, 20],
        "rank": 2,
        "observed": 0.6,
        "hints": {"rank": True},
    },
    "algorithms": ["als"],
}


@pytest.fixture(autouse=True)
def small_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.json").write_text(json.dumps(CONFIG))


def zero_fill(observed):
    return np.nan_to_num(observed)


def hard_impute(observed, rank, max_iterations, step=1.0):
    model = np.zeros(observed.shape)
    for _ in range(max_iterations):
        u, s, vt = np.linalg.svd(model + step * np.nan_to_num(observed - model), full_matrices=False)
        model = u[:, :rank] * s[:rank] @ vt[:rank]
    return model


def test_functions_meet_the_built_in_methods_on_the_same_instances():
    records = lacuna.run("small.json", {"mine": hard_impute, "zeros": zero_fill, "als": None})
    frame = pd.json_normalize(records)
    errors = frame.pivot(index="instance", columns="label", values="metrics.hidden.error")
    assert errors.shape == (3, 3)
    assert (errors["mine"] < 0.05).all() and (errors["zeros"] == 1).all()
    by_label = {record["label"]: record for record in records}
    assert by_label["mine"]["from_truth"] == ["rank"] and "from_truth" not in by_label["zeros"]
    assert by_label["mine"]["language"] == "Python" and "language" not in by_label["als"]


def test_listed_functions_go_by_their_own_names():
    assert {record["label"] for record in lacuna.run("small.json", [zero_fill, "als"])} == {
        "zero_fill",
        "als",
    }
    with pytest.raises(lacuna.InputError, match="name of its own"):
        lacuna.run("small.json", [lambda x: x, lambda x: -x])


def test_keywords_are_parameters():
    seen = []

    def spy(observed, step=1.0, **given):
        seen.append(given | {"step": step})
        return zero_fill(observed)

    lacuna.run("small.json", {"spy": spy}, parameters={"step": 0.5})
    assert len({given.pop("seed") for given in seen}) == 3
    assert seen == 3 * [{"rank": 2, "max_iterations": 50, "step": 0.5}]


def test_trials_are_reused_only_under_a_version():
    calls = []

    def counted(observed):
        calls.append(1)
        return zero_fill(observed)

    for version, total in [(None, 3), (None, 6), ("a", 9), ("a", 9), ("b", 12)]:
        assert len(lacuna.run("small.json", {"counted": counted}, version=version)) == 3
        assert len(calls) == total


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: 1 / 0, "ZeroDivisionError"),
        (lambda x: x, "NaN"),
        (lambda x: zero_fill(x).T, "shape"),
        (lambda x: None, "shape|NaN"),
    ],
)
def test_a_broken_function_fails_its_trials_and_says_why(function, cause):
    with pytest.warns(UserWarning, match=cause):
        records = lacuna.run("small.json", {"broken": function, "als": None})
    assert {(record["label"], record["status"]) for record in records} == {
        ("broken", "failed"),
        ("als", "ok"),
    }


def test_bad_options_raise():
    with pytest.raises(lacuna.InputError, match="ifctc-fig2"):
        lacuna.run("ifctc-fig22")
    for option in ("trials", "jobs", "threads"):
        with pytest.raises(lacuna.InputError, match=option):
            lacuna.run("small.json", **{option: 0})


def test_ctrl_c_stops_a_function_and_keeps_the_finished_trials(ctrl_c):
    calls = []

    def stalls_on_its_second_call(observed):
        calls.append("started")
        if len(calls) == 2:
            ctrl_c()
            for _ in range(3000):
                time.sleep(0.01)
            calls.append("never stopped")
        return zero_fill(observed)

    with pytest.raises(KeyboardInterrupt):
        lacuna.run("small.json", {"slow": stalls_on_its_second_call})
    assert calls == ["started", "started"]
    assert [record["status"] for record in lacuna.read_records("runs/small")] == ["ok"]


def test_a_shipped_experiment_pairs_with_its_stored_results():
    records = lacuna.run("ifctc-fig2", {"zeros": zero_fill}, trials=1)
    stored = lacuna.read_records(lacuna.RESULTS / "ifctc-fig2")
    assert {record["instance"] for record in records} == {r["instance"] for r in stored if r["trial"] == 0}


def test_the_manual_runs(repository):
    blocks = re.findall(r"```python\n(.*?)```", (repository / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert np.allclose(names["result"].data, names["truth"], atol=1e-3)
    assert len(names["frame"]) > 0
