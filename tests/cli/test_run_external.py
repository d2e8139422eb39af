"""Algorithms in other languages."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from runs import TUCKER, records, wait_until, write_config

PYTHON = shlex.quote(sys.executable)
PREAMBLE = """
import json, os, shutil, sys
import numpy as np
os.chdir(sys.argv[1])
observed = np.load("observed.npy")
"""


def script(folder, body):
    (folder / "mine.py").write_text(PREAMBLE + body)
    return f"mine={PYTHON} mine.py"


def alive(pid_file):
    return Path("/proc", pid_file.read_text().strip()).exists()


@pytest.mark.parametrize("language", ["Python", "Octave"])
def test_the_examples_recover_a_tensor_and_give_a_curve(cli, tmp_path, repository, tool, language):
    examples = shlex.quote(str(repository / "examples"))
    command = f"{PYTHON} {examples}/python/solver.py"
    if language == "Octave":
        tool("octave-cli")
        command = f"{examples}/octave/launch octave {examples}/octave/solver.m"
    config = write_config(tmp_path, trials=1, max_iterations=300, trace=True)
    cli("run", config, "--external", f"mine={command}", "--set", "step=1.2")
    (trial,) = records(tmp_path)
    assert (trial["label"], trial["language"], trial["stop_reason"]) == ("mine", language, "converged")
    assert trial["metrics"]["hidden"]["error"] < 1e-4
    assert trial["hints"] == {"rank": 2}
    assert min(trial["startup_seconds"], trial["cpu_seconds"], trial["seconds"]) > 0
    assert trial["trace"]["iterations"][8:11] == [9, 10, 20]
    assert trial["trace"]["iterations"][-1] == trial["iterations"]
    assert trial["trace"]["model_db"] == sorted(trial["trace"]["model_db"], reverse=True)


def test_an_external_in_a_config_is_tuned(cli, tmp_path, repository):
    command = f"{PYTHON} {shlex.quote(str(repository))}/examples/python/solver.py"
    algorithms = [{"name": "mine", "command": command, "tune": {"rank": [1, 2]}}]
    cli("run", write_config(tmp_path, trials=1, algorithms=algorithms))
    (trial,) = records(tmp_path)
    assert (trial["parameters"]["rank"], trial["origin"]) == (2, "validated")
    assert "hints" not in trial


def test_the_folder_and_the_scores_against_numpy(cli, tmp_path):
    truth = np.random.default_rng(3).random((7, 5, 4)) + 1
    truth[0, 0] = -9
    np.save(tmp_path / "truth.npy", truth)
    body = f"""
shutil.copytree(".", {str(tmp_path / "seen")!r})
np.save("estimate.npy", np.full(observed.shape, float(os.environ["OPENBLAS_NUM_THREADS"])))
"""
    problems = {"path": "truth.npy", "missing": -9, "observed": 0.25, "peak": 4, "hints": {"rank": [3, 2, 2]}}
    config = write_config(tmp_path, problems=problems, trials=1, metrics=["rmse", "mape", "psnr"])
    cli(
        "run",
        config,
        "--external",
        script(tmp_path, body),
        "--threads",
        2,
        "--set",
        "kind=x",
        "--set",
        "weight=2",
    )
    assert sorted(os.listdir(tmp_path / "seen")) == ["observed.mat", "observed.npy", "problem.json"]
    problem = json.loads((tmp_path / "seen/problem.json").read_text())
    assert (problem["shape"], problem["rank"], problem["max_iterations"]) == ([7, 5, 4], [3, 2, 2], 30)
    assert problem["parameters"] == {"kind": "x", "weight": 2, "max_iterations": 30}

    observed = np.load(tmp_path / "seen/observed.npy")
    seen, known = ~np.isnan(observed), truth != -9
    assert seen.sum() == known.sum() / 4
    assert np.array_equal(observed[seen], truth[seen & known])
    scopes = {"model": (2, known), "filled": (np.where(seen, truth, 2), known), "hidden": (2, known & ~seen)}
    for scope, (estimate, scored) in scopes.items():
        errors = (estimate - truth)[scored]
        rmse = np.sqrt(np.mean(errors**2))
        assert records(tmp_path)[0]["metrics"][scope] == pytest.approx(
            {
                "error": np.linalg.norm(errors) / np.linalg.norm(truth[scored]),
                "rmse": rmse,
                "mape": 100 * np.mean(np.abs(errors / truth[scored])),
                "psnr": 20 * np.log10(4 / rmse),
            }
        )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("sys.exit(3)", "exited with code 3"),
        ("os.abort()", "signal 6"),
        ("pass", "neither estimate.npy nor"),
        ("np.save('estimate.npy', observed)", "NaN in 480 of its 960"),
        ("np.save('estimate.npy', np.zeros((8, 10, 12)))", "shape 8 x 10 x 12"),
        ("open('estimate.npy', 'w').write('junk')", "estimate.npy"),
        (
            "np.save('estimate.npy', np.isnan(observed) * 1.0); open('result.json', 'w').write('{')",
            "result.json",
        ),
    ],
)
def test_a_bad_solver_fails_its_trial_and_the_run_goes_on(cli, tmp_path, body, cause):
    external = script(tmp_path, f"os.write(2, b'last words \\xff')\n{body}")
    cli("run", write_config(tmp_path, trials=1), "--external", external, "--algorithm", "ifhht", expect=1)
    good, failed = records(tmp_path)
    assert (good["status"], failed["status"]) == ("ok", "failed")
    assert cause in failed["note"]
    assert "last words" in failed["stderr"]
    assert "metrics" not in failed


HANGING = (
    "setsid sh -c 'echo $$ > child; mv child child.pid; exec sleep 100' &\necho hanging >&2\nsleep 100\n"
)


def test_a_hang_is_cut_off_with_all_that_it_started(cli, tmp_path):
    (tmp_path / "hang.sh").write_text(HANGING)
    cli("run", write_config(tmp_path, trials=1), "--external", "mine=sh hang.sh", "--time-limit", 1, expect=1)
    (trial,) = records(tmp_path)
    assert (trial["status"], trial["stop_reason"], trial["stderr"]) == ("failed", "time-limit", "hanging\n")
    assert not alive(tmp_path / "child.pid")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_child_outlives_the_run(program, tmp_path, how):
    (tmp_path / "hang.sh").write_text(HANGING)
    arguments = [program, "run", write_config(tmp_path, trials=1), "--external", "mine=sh hang.sh"]
    with subprocess.Popen(arguments, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}) as run:
        wait_until((tmp_path / "child.pid").exists)
        run.send_signal(how)
    wait_until(lambda: not alive(tmp_path / "child.pid"))
    assert records(tmp_path) == []


def test_failures_are_tried_again_and_an_edit_is_noticed(cli, tmp_path):
    (tmp_path / "my solver.sh").write_text('echo >> calls; cp answer.npy "$1/estimate.npy"')

    def calls_after(expect):
        cli("run", write_config(tmp_path), "--external", "mine=sh 'my solver.sh'", expect=expect)
        assert len(records(tmp_path)) == 2
        return len((tmp_path / "calls").read_text())

    assert calls_after(expect=1) == 2
    np.save(tmp_path / "answer.npy", np.ones(TUCKER["shape"]))
    assert calls_after(expect=0) == 4
    assert calls_after(expect=0) == 4
    with (tmp_path / "my solver.sh").open("a") as file:
        file.write("\n# edited")
    assert calls_after(expect=0) == 6


def test_an_answer_that_overflows_is_a_diverged_result(cli, tmp_path):
    external = script(tmp_path, "np.save('estimate.npy', np.full(observed.shape, 1e300))")
    cli("run", write_config(tmp_path, trials=1), "--external", external)
    (trial,) = records(tmp_path)
    assert (trial["status"], trial["metrics"]["model"]["error"]) == ("diverged", 1)


@pytest.mark.parametrize(
    ("main", "text", "loaded"),
    [
        ("main.py", "import helper", "helper.py"),
        ("main.py", "from package import (\n  part,\n)", "package/deep/part.py"),
        ("main.m", "x = shrink(y);", "shrink.m"),
        ("main.m", "addpath(genpath('lib'));", "lib/svd/lansvd.m"),
        ("main.sh", 'python3 "$here/my-solver.py"', "my-solver.py"),
    ],
)
def test_an_edit_to_code_that_the_command_loads_is_noticed(cli, tmp_path, main, text, loaded):
    (tmp_path / "code" / loaded).parent.mkdir(parents=True)
    (tmp_path / "code" / main).write_text(text + "\nplot = 1")
    np.save(tmp_path / "answer.npy", np.ones(TUCKER["shape"]))
    (tmp_path / "copy.sh").write_text('cp answer.npy "$2/estimate.npy"')

    def reused_after_editing(name):
        with (tmp_path / "code" / name).open("a") as file:
            file.write("\n")
        external = f"mine=sh copy.sh code/{main} >> log"
        return "reusing" in cli("run", write_config(tmp_path, trials=1), "--external", external).stderr

    assert [reused_after_editing(name) for name in (loaded, "plot.py", loaded)] == [False, True, False]


def test_an_edit_during_the_run_stops_it(cli, tmp_path):
    np.save(tmp_path / "answer.npy", np.ones(TUCKER["shape"]))
    (tmp_path / "mine.sh").write_text(
        'cp answer.npy "$1/estimate.npy"; [ -e once ] && echo >> $0; touch once\n'
    )
    stopped = cli(
        "run", write_config(tmp_path, trials=3), "--external", "mine=sh mine.sh", "--jobs", 1, expect=1
    )
    assert "mine.sh was edited during the run" in stopped.stderr
    assert len(records(tmp_path)) == 1
