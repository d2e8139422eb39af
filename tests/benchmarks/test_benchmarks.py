"""That the benchmarks run and cover the registry. No time is judged."""

import csv
import json
import subprocess


def algorithm_names(cli):
    return {entry["name"] for entry in json.loads(cli("list", "--json").stdout)}


def test_every_kernel_and_algorithm_runs_at_its_small_size(cli, program):
    options = ["--benchmark_filter=/(small|20|100)$", "--benchmark_min_time=0", "--benchmark_format=json"]
    output = subprocess.check_output([program.with_name("lacuna_benchmarks"), *options])
    runs = json.loads(output)["benchmarks"]
    assert [run["name"] for run in runs if run.get("error_occurred")] == []
    timed = {run["name"] for run in runs}
    assert {f"algorithm/{name}/small" for name in algorithm_names(cli)} <= timed
    assert {"kernel/product/100", "kernel/product/eigen/100"} <= timed


def test_the_sweep_takes_each_route_and_draws(program, repository, tmp_path):
    options = [
        "--algorithm=als",
        "--algorithm=tsvd",
        "--case=tiny-matrix",
        "--case=tiny-tensor",
        "--limit=60",
    ]
    build = program.parent.parent
    subprocess.run(
        [repository / "benchmarks/sweep", *options, "--build", build, "--out", tmp_path], check=True
    )
    rows = list(csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines()))
    finished = {(row["algorithm"], row["case"], row["route"]) for row in rows if row["outcome"] == "ok"}
    for route in ("library", "command", "python"):
        assert {("als", "tiny-matrix", route), ("tsvd", "tiny-tensor", route)} <= finished
    for picture in ("seconds.svg", "megabytes.svg"):
        assert "tsvd" in (tmp_path / picture).read_text()
