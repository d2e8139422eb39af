"""`lacuna complete` where other tools let their users down, and what it offers to defend a result."""

import csv
import json
import os
import resource
import signal
import subprocess
import zipfile

import numpy as np
import pytest

SHAPE = (14, 11, 9)
RANDOM = np.random.default_rng(0)
TRUTH = np.einsum("ia,ja,ka->ijk", *[RANDOM.normal(size=(length, 2)) for length in SHAPE])
SEEN = RANDOM.random(SHAPE) < 0.6
NOISY = TRUTH + 0.1 * RANDOM.normal(size=SHAPE)
TUCKER = ("-a", "ifhht", "--set", "rank=2")


def gaps(values=TRUTH):
    return np.where(SEEN, values, np.nan)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.fixture
def fill(cli, tmp_path):
    """Completes an array. The last run's summary and messages are kept as attributes."""

    def run(array, *options):
        np.save(tmp_path / "x.npy", array)
        run.said = cli(
            "complete", "x.npy", "-o", "y.npy", "--summary", "s.json", "--threads", 1, *options
        ).stderr
        run.summary = json.loads((tmp_path / "s.json").read_text())
        return np.load(tmp_path / "y.npy")

    return run


@pytest.fixture
def refusal(cli, tmp_path):
    def run(*options, array=None):
        np.save(tmp_path / "x.npy", gaps() if array is None else array)
        return cli("complete", "x.npy", "-o", "y.npy", *options, expect=2).stderr

    return run


def test_nan_is_missing_and_observations_come_back_exactly(fill):
    filled = fill(gaps())
    assert np.array_equal(filled[SEEN], TRUTH[SEEN])
    assert rms(filled - TRUTH) < 1e-5
    assert f"Shape 14 x 11 x 9: {(~SEEN).sum()} of 1386 entries are missing" in fill.said
    assert {"algorithm", "iterations", "stop_reason", "solve_seconds", "expected_rmse"} <= fill.summary.keys()


def test_what_lies_under_a_mask_changes_no_bit(fill, tmp_path):
    np.save(tmp_path / "seen.npy", SEEN)
    np.save(tmp_path / "unseen.npy", ~SEEN)
    expected = fill(gaps(NOISY)).tobytes()
    for poison in [np.nan, -999, np.inf]:
        assert fill(np.where(SEEN, NOISY, poison), "--mask", "seen.npy").tobytes() == expected
    assert fill(NOISY, "--mask", "unseen.npy", "--invert-mask").tobytes() == expected


@pytest.mark.parametrize("method", [(), TUCKER, ("-a", "lrtc-tnn")])
def test_units_do_not_change_the_relative_error(fill, method):
    errors = [rms(fill(gaps(NOISY) * scale, *method) / scale - TRUTH) for scale in [1, 1e-9, 1e9]]
    assert errors[0] < 0.3 * rms(TRUTH)
    assert errors == pytest.approx([errors[0]] * 3, rel=0.01)


def test_empty_slices_stay_missing_and_are_listed_unless_there_is_a_fallback(fill):
    array = gaps()
    array[:, [3, 10]] = np.nan
    filled = fill(array)
    assert np.array_equal(np.isnan(filled), np.broadcast_to(np.isin(np.arange(11), [3, 10])[:, None], SHAPE))
    assert "along mode 1: 3, 10" in fill.said
    assert "--fallback" in fill.said
    assert fill.summary["empty_slices"] == [[], [3, 10], []]
    both = fill(array, "--fallback", "mean")
    assert np.array_equal(both[:, 3], fill(array, "-a", "mean", "--fallback", "mean")[:, 3])
    assert np.array_equal(both[:, :3], filled[:, :3])


def test_disconnected_groups_are_named_and_not_bridged(fill):
    array = np.full((8, 6), np.nan)
    array[:4, :3], array[4:, 3:] = TRUTH[:4, :3, 0], TRUTH[4:8, 3:6, 0]
    expected = np.isnan(array)
    array[0, 0] = np.nan
    assert np.array_equal(np.isnan(fill(array)), expected)
    assert "2 disconnected groups" in fill.said


def test_zero_is_data_until_it_is_named(fill):
    array = np.where(SEEN, TRUTH, 0)
    assert np.array_equal(fill(array), array)
    assert "--missing 0" in fill.said
    array[:5][~SEEN[:5]] = -999
    fill(array, "--missing", 0, *TUCKER)
    assert "--missing -999" in fill.said
    assert rms(fill(array, "--missing", 0, "--missing", -999) - TRUTH) < 1e-5


@pytest.mark.parametrize("method", [(), (*TUCKER, "--holdout")])
def test_the_expected_error_is_near_the_real_one(fill, method):
    error = rms((fill(gaps(NOISY), *method) - NOISY)[~SEEN])
    assert fill.summary["expected_rmse"] == pytest.approx(error, rel=0.3)


@pytest.mark.parametrize("seed", [100, 102])
def test_ifhws_does_not_take_its_own_noise_for_signal(fill, seed):
    random = np.random.default_rng(seed)
    core = random.normal(size=(60, 60, 60))
    bases = [np.linalg.qr(random.normal(size=(60, 60)))[0] * np.arange(1, 61) ** -1.5 for _ in range(3)]
    truth = np.einsum("abc,ia,jb,kc->ijk", core, *bases, optimize=True)
    filled = fill(np.where(random.random(truth.shape) < 0.03, truth, np.nan), "-a", "ifhws")
    assert rms(filled - truth) < 0.1 * rms(truth)


def test_ranks_are_checked_before_the_run(fill, refusal):
    assert "mode 2 of shape 14 x 11 x 9; the limit there is 9" in refusal(
        "-a", "ifhht", "--set", "rank=3,3,10"
    )
    for method in ["ifhht", "tmac", "geomcg"]:
        assert "full in every mode" in refusal("-a", method, "--set", "rank=14,11,9")
    assert "full in every mode" in refusal("-a", "scaled-asd", "--set", "rank=11", array=gaps()[:, :, 0])
    assert np.isfinite(fill(gaps(), "-a", "em-als", "--set", "rank=15", "--set", "max_iterations=5")).all()


@pytest.mark.parametrize("level", [0, 7.5])
def test_constant_data(fill, level):
    for method in [(), TUCKER, ("-a", "halrtc")]:
        assert (fill(gaps(level), *method) == level).all()


def test_one_seed_feeds_every_draw(fill):
    method = ("-a", "fpca", "--set", "svd=sampled", "--set", "max_iterations=3")
    array = np.tile(gaps(NOISY).reshape(42, 33), (3, 3))
    first, again, other = (fill(array, *method, "--seed", seed).tobytes() for seed in [5, 5, 6])
    assert first == again != other


def test_progress_comes_first_and_ctrl_c_keeps_the_estimate(program, tmp_path):
    np.save(tmp_path / "x.npy", gaps())
    endless = ["--set", "tolerance=0", "--set", "max_iterations=100000000", "--threads", "1"]
    command = [program, "complete", "x.npy", "-o", "y.npy", "--summary", "s.json", *TUCKER, *endless]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "Reading x.npy\n"
        assert any("iteration" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "estimate so far" in process.stderr.read()
    assert json.loads((tmp_path / "s.json").read_text())["stop_reason"] == "interrupted"
    assert np.isfinite(np.load(tmp_path / "y.npy")).all()


def test_a_time_limit_keeps_the_estimate(fill):
    endless = ("--set", "tolerance=0", "--set", "max_iterations=100000000")
    assert np.isfinite(fill(gaps(), *TUCKER, *endless, "--time-limit", 0.05)).all()
    assert fill.summary["stop_reason"] == "time-limit"


def test_every_core_is_used_by_default(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    np.save(tmp_path / "x.npy", gaps())
    cli("complete", "x.npy", "-o", "y.npy", "-a", "mean", "--summary", "s.json")
    assert json.loads((tmp_path / "s.json").read_text())["threads"] == len(os.sched_getaffinity(0))


def test_sparse_input_stays_sparse_and_too_much_is_refused_with_a_way_out(cli, tmp_path):
    side = 300_000
    lines = [f"{i} {j} {i * j}" for i in range(1, 6) for j in range(1, 6) if i != j]
    banner = f"%%MatrixMarket matrix coordinate real general\n{side} {side} {len(lines)}\n"
    (tmp_path / "x.mtx").write_text(banner + "\n".join(lines))
    (tmp_path / "at.tns").write_text(f"3 3\n1 2\n{side} 1\n")
    message = cli("complete", "x.mtx", "-o", "y.tns", "-a", "halrtc", expect=2).stderr
    assert "B of memory" in message
    assert "--at" in message
    assert "als at rank" in message
    cli("complete", "x.mtx", "-o", "y.tns", "--at", "at.tns", "-a", "als", "--set", "rank=1", "--threads", 1)
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "y.tns"), [[3, 3, 9], [1, 2, 2], [side, 1, np.nan]], rtol=1e-2
    )


@pytest.mark.parametrize(
    "method", [(), TUCKER, ("-a", "als", "--set", "rank=2"), ("-a", "iftt", "--set", "rank=2")]
)
def test_a_saved_model_gives_the_same_entries_later(cli, fill, tmp_path, method):
    array = gaps(NOISY)
    array[4] = np.nan
    filled = fill(array, *method, "--save-model", "m.npz", "--bounds", "-1,1", "--fallback", "mean")
    wanted = np.argwhere(np.isnan(array))[::-7]
    np.savetxt(tmp_path / "at.tns", wanted + 1, "%d")
    cli("predict", "m.npz", "--at", "at.tns", "-o", "p.tns")
    answers = np.loadtxt(tmp_path / "p.tns")
    assert np.array_equal(answers[:, :3], wanted + 1)
    np.testing.assert_allclose(answers[:, 3], filled[tuple(wanted.T)], atol=1e-9)
    cli("predict", "m.npz", "-o", "p.npy")
    assert np.array_equal(np.load(tmp_path / "p.npy")[np.isnan(array)], filled[np.isnan(array)])


def test_a_model_written_as_the_manual_describes_is_read(cli, tmp_path):
    """Pins version 1 of the format."""
    members = {"lacuna_model_version": [1], "model/shape": [2, 3], "bounds": [0, 9], "first_index": [1]}
    members |= {"model/arrays/factor0": [[1], [2]], "model/arrays/factor1": [[3], [5], [7]]}
    np.savez(tmp_path / "m.npz", **members, **{"groups/0": [0, 0], "groups/1": [0, 0, -1]})
    with zipfile.ZipFile(tmp_path / "m.npz", "a") as archive:
        archive.writestr("model/form", "low-rank")
    cli("predict", "m.npz", "-o", "p.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "p.npy"), [[3, 5, np.nan], [6, 9, np.nan]])


def test_bounds_hold_filled_values_only(fill, tmp_path):
    filled = fill(gaps(), "--bounds", "0,inf", "--filled-mask", "mask.npy")
    np.testing.assert_allclose(filled, np.where(SEEN, TRUTH, TRUTH.clip(0)), atol=1e-4)
    assert np.array_equal(np.load(tmp_path / "mask.npy"), ~SEEN)


def test_the_error_table_finds_the_noisy_sensor(fill, tmp_path):
    array = gaps()
    array[:, 6] += np.random.default_rng(1).normal(size=array[:, 6].shape)
    fill(array, *TUCKER, "--errors", "e.csv", "--errors-by", 1)
    rows = list(csv.DictReader((tmp_path / "e.csv").read_text().splitlines()))
    assert [int(row["observed"]) for row in rows] == list(SEEN.sum(axis=(0, 2)))
    assert np.argmax([float(row["rmse"]) for row in rows]) == 6


def test_the_plot_shows_both_states_and_the_convergence(fill, tool, tmp_path):
    tool("gnuplot")
    for array in [gaps(), gaps()[:, :, 0], gaps(1.0)]:
        fill(array, *TUCKER, "--plot", "p.svg")
        assert all(
            word in (tmp_path / "p.svg").read_text() for word in ["Observed", "Completed", "iteration"]
        )


def test_no_output_replaces_an_input_unasked(cli, refusal, tmp_path):
    assert "another output" in refusal("--filled-mask", "./y.npy")
    before = (tmp_path / "x.npy").read_bytes()
    (tmp_path / "link.npy").symlink_to("x.npy")
    assert "--overwrite" in cli("complete", "x.npy", "-o", "link.npy", expect=2).stderr
    assert (tmp_path / "x.npy").read_bytes() == before
    cli("complete", "x.npy", "-o", "x.npy", "--overwrite", *TUCKER)
    assert np.isfinite(np.load(tmp_path / "x.npy")).all()


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat", "tns"])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(program, tmp_path, suffix):
    def allow_small_files_only():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    np.save(tmp_path / "x.npy", gaps())
    output = tmp_path / f"y.{suffix}"
    output.write_text("old")
    command = [program, "complete", "x.npy", "-o", output, "-a", "mean"]
    done = subprocess.run(
        command, cwd=tmp_path, preexec_fn=allow_small_files_only, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "cannot write" in done.stderr
    assert output.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x.npy", output.name]
