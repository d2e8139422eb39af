"""`lacuna compare`, on real runs and on Google Benchmark's files."""

import json
import shlex
import statistics

import pytest
from runs import TUCKER, records, write_config

ACCURACY = ("--measures", "error,success")


def edit_records(folder, out, change):
    trials = records(folder, out)
    for trial in trials:
        change(trial)
    (folder / out / "demo/trials.jsonl").write_text("".join(json.dumps(trial) + "\n" for trial in trials))


@pytest.fixture
def config(cli, tmp_path):
    path = write_config(tmp_path, trials=5, max_iterations=200, trace=True, algorithms=["ifhht", "mean"])
    cli("run", path, "--out", "stored")
    return path


def test_identical_results_pass_even_with_one_trial(cli, config):
    cli("run", config, "--trials", 1)
    assert "Pass" in cli("compare", "runs", "runs").stdout
    assert "Pass" in cli("compare", "stored/demo", "runs/demo", *ACCURACY).stdout


def test_a_broken_solver_trips_the_gate(cli, config):
    cli("run", config, "--algorithm", "ifhht", "--set", "max_iterations=2")
    assert "WORSE" in cli("compare", "stored/demo", "runs/demo", *ACCURACY, expect=1).stdout
    cli("compare", "stored/demo", "runs/demo", "--measures", "error", "--threshold", "1e11")
    cli("compare", "runs/demo", "stored/demo", *ACCURACY)


def test_a_broken_solver_trips_the_gate_on_the_stored_baselines(cli, repository):
    cli("run", "ifctc-fig2", "--trials", 3, "--set", "max_iterations=5")
    cli("compare", repository / "results", "runs", *ACCURACY, expect=1)


def test_a_crash_trips_the_gate(cli, config):
    cli("run", config, "--external", "ifhht=false", expect=1)
    assert "failed in 5" in cli("compare", "stored", "runs", expect=1).stdout


def test_one_differing_trial_cannot_tell(cli, config):
    cli("run", config, "--trials", 1, "--algorithm", "ifhht", "--set", "max_iterations=2")
    assert "Too few trials" in cli("compare", "stored", "runs", expect=3).stdout


def test_other_instances_are_refused(cli, config, tmp_path):
    cli("run", write_config(tmp_path, seed=9))
    assert "another instance" in cli("compare", "stored", "runs", expect=2).stderr


def test_one_id_with_other_values_is_refused(cli, config, tmp_path):
    cli("run", config)
    edit_records(
        tmp_path, "runs", lambda trial: trial.update(probes=[1.001 * probe for probe in trial["probes"]])
    )
    assert "another instance" in cli("compare", "stored", "runs", expect=2).stderr


def test_a_renamed_problem_pairs_by_its_instances(cli, config, tmp_path):
    cli("run", write_config(tmp_path, problems=TUCKER | {"name": "other"}, max_iterations=200))
    assert "other" in cli("compare", "stored", "runs", *ACCURACY).stdout


def test_a_new_algorithm_is_ranked_with_the_ratio_of_geometric_means(cli, config, tmp_path):
    cli("run", config, "--algorithm", "ifhst")
    (ranked,) = json.loads(cli("compare", "stored", "runs", "--format", "json").stdout)["experiments"][0][
        "ranked"
    ]
    assert (ranked["label"], ranked["place"]) == ("ifhst", 2)
    best, worst = ranked["against"]
    assert best["baseline"]["from_truth"] == ["rank"]
    assert (best["overall"]["error"]["losses"], worst["overall"]["error"]["wins"]) == (1, 1)

    def mean_error(out, label):
        errors = [
            trial["metrics"]["hidden"]["error"] for trial in records(tmp_path, out) if trial["label"] == label
        ]
        return statistics.geometric_mean(errors)

    assert worst["overall"]["error"]["ratio"] == pytest.approx(
        mean_error("runs", "ifhst") / mean_error("stored", "mean")
    )
    assert "seconds-to-target" in best["overall"]
    assert "| ifhht†" in cli("compare", "stored", "runs", "--format", "markdown").stdout


def test_seconds_from_another_machine_are_not_judged_until_timed_again(cli, config, tmp_path):
    edit_records(tmp_path, "stored", lambda trial: trial.update(machine="an abacus", seconds=1e-9))
    cli("run", config, "--algorithm", "ifhst")

    def compared():
        experiment = json.loads(cli("compare", "stored", "runs", "--format", "json").stdout)["experiments"][0]
        return experiment, experiment["ranked"][0]["against"][0]["overall"]

    experiment, overall = compared()
    assert "seconds" not in overall
    assert "an abacus" in experiment["notes"][-1]
    cli(*shlex.split(experiment["commands"][0])[1:])
    experiment, overall = compared()
    assert overall["seconds"]["pairs"] == 5
    assert not experiment["commands"]


def benchmark_file(path, times, unit="ms", host="here", aggregates_only=False):
    entries = [
        {"name": "solve", "run_type": "iteration", "real_time": time, "time_unit": unit} for time in times
    ]
    if aggregates_only:
        entries = [
            {"name": f"solve_{name}", "run_name": "solve", "aggregate_name": name, "repetitions": len(times)}
            | {"real_time": value, "time_unit": unit}
            for name, value in [("mean", statistics.mean(times)), ("stddev", statistics.stdev(times))]
        ]
    path.write_text(
        json.dumps({"context": {"host_name": host, "executable": "./bench"}, "benchmarks": entries})
    )
    return path


@pytest.mark.parametrize("aggregates_only", [False, True])
def test_google_benchmark_files(cli, tmp_path, aggregates_only):
    def write(name, times, **options):
        return benchmark_file(tmp_path / name, times, aggregates_only=aggregates_only, **options)

    before = write("before.json", [10, 11, 9, 10.5])
    cli("compare", before, write("same.json", [10400, 9500, 10900, 9900], unit="us"))
    cli("compare", before, write("slow.json", [20, 21, 19, 22]), expect=1)
    assert (
        "./bench"
        in cli("compare", before, write("far.json", [20, 21, 19, 22], host="there"), expect=3).stdout
    )
    cli("compare", before, benchmark_file(tmp_path / "once.json", [20]), expect=3)


def test_bad_input_names_the_file(cli, config, tmp_path):
    assert "nowhere" in cli("compare", "stored", "nowhere", expect=2).stderr
    assert "demo.json" in cli("compare", config, config, expect=2).stderr
    assert "demo.json" in cli("compare", "stored", config, expect=2).stderr
