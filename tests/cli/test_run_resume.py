"""No work is lost or mixed: interruptions, changes, shards and runs at once."""

import resource
import signal
import subprocess

import pytest
from runs import TUCKER, numbers, records, wait_until, write_config

TWO = ["ifhht", "ifhst"]


@pytest.fixture
def start(program, tmp_path):
    return lambda *arguments, **options: subprocess.Popen(
        [program, "run", *arguments],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        **options,
    )


@pytest.fixture
def expected(cli, tmp_path):
    """The numbers of an undisturbed run of demo.json, with 100 trials."""
    cli("run", write_config(tmp_path, trials=50, algorithms=TWO, tolerance=0), "--out", "whole", "--jobs", 1)
    return numbers(records(tmp_path, "whole"))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_goes_on(cli, tmp_path, start, how):
    config = write_config(tmp_path, trials=12, max_iterations=1000, tolerance=0)
    cli("run", config, "--out", "whole")
    stored = tmp_path / "runs/demo/trials.jsonl"
    with start(config, "--jobs", "1") as run:
        wait_until(lambda: stored.exists() and b"\n" in stored.read_bytes())
        run.send_signal(how)
        assert run.wait() == (1 if how == signal.SIGINT else -how)
    kept = records(tmp_path)
    assert 0 < len(kept) < 12
    cli("run", config)
    assert records(tmp_path)[: len(kept)] == kept
    assert numbers(records(tmp_path)) == numbers(records(tmp_path, "whole"))


@pytest.mark.parametrize("options", [[], ["--shard", "0/1"]])
def test_a_full_disk_tears_a_line_and_loses_nothing_else(cli, tmp_path, start, expected, options):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    with start("demo.json", *options, preexec_fn=limit_files) as run:
        assert b"cannot write" in run.stderr.read()
        assert run.wait() == 1
    cli("run", "demo.json", *options)
    assert "reusing" in cli("run", "demo.json").stderr
    assert numbers(records(tmp_path)) == expected


def test_two_runs_on_one_folder(tmp_path, start, expected):
    with start("demo.json") as first, start("demo.json", "--jobs", "3") as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert numbers(records(tmp_path)) == expected


def test_shards_split_the_trials_and_a_plain_run_merges(cli, tmp_path, start, expected):
    with start("demo.json", "--shard", "0/3") as first, start("demo.json", "--shard", "2/3") as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert [len(path.read_text().splitlines()) for path in sorted(tmp_path.glob("runs/demo/shards/*"))] == [
        34,
        33,
    ]
    assert "reusing 67 " in cli("run", "demo.json").stderr
    assert numbers(records(tmp_path)) == expected
    assert not (tmp_path / "runs/demo/shards").exists()


def test_only_what_is_new_runs(cli, tmp_path):
    cli("run", write_config(tmp_path))
    first = records(tmp_path)
    grown = write_config(
        tmp_path, trials=3, algorithms=TWO[::-1], problems=TUCKER | {"grid": {"rank": [3, 2]}}
    )
    assert "reusing 2 " in cli("run", grown).stderr
    after = records(tmp_path)
    assert len(after) == 12
    same = [trial for trial in after if trial["key"] in {old["key"] for old in first}]
    assert same == [old | {"problem": "rank=2"} for old in first]


def test_changed_settings_are_set_aside_and_come_back(cli, tmp_path):
    cli("run", write_config(tmp_path, algorithms=TWO))
    first = records(tmp_path)
    changed = write_config(tmp_path, algorithms=[{"name": "ifhht", "parameters": {"psi": 0.1}}, "ifhst"])
    message = cli("run", changed).stderr
    assert "2 stored trial(s) moved to" in message
    assert "reusing 2 " in message
    assert {trial["parameters"]["psi"] for trial in records(tmp_path) if trial["label"] == "ifhht"} == {0.1}
    cli("run", write_config(tmp_path, algorithms=TWO))
    assert records(tmp_path) == first


def test_named_algorithms_run_alone_and_stay_while_the_terms_hold(cli, tmp_path):
    def labels():
        return [trial["label"] for trial in records(tmp_path) if trial["trial"] == 0]

    config = write_config(tmp_path, algorithms=TWO)
    cli("run", config, "--algorithm", "mean")
    assert labels() == ["mean"]
    assert "keeping 2 " in cli("run", config, "--algorithm", "ifhst").stderr
    assert labels() == ["ifhst", "mean"]
    assert len({trial["instance"] for trial in records(tmp_path)}) == 2
    cli("run", write_config(tmp_path, algorithms=TWO, max_iterations=5))
    assert labels() == TWO


def test_a_stored_config_runs_again_under_its_name(cli, tmp_path):
    cli("run", write_config(tmp_path))
    cli("run", "runs/demo/experiment.json", "--out", "again")
    assert numbers(records(tmp_path, "again")) == numbers(records(tmp_path))


def test_a_dry_run_writes_nothing(cli, tmp_path):
    assert "2 trials, of which 2" in cli("run", write_config(tmp_path), "--dry-run").stdout
    assert not (tmp_path / "runs").exists()


def test_a_time_limit_stops_and_scores_our_own_methods(cli, tmp_path):
    cli("run", write_config(tmp_path, max_iterations=10**9, tolerance=0, time_limit=0.02, trials=1))
    (trial,) = records(tmp_path)
    assert (trial["status"], trial["stop_reason"]) == ("ok", "time-limit")
