"""Runs the commands of docs/your-data.md on files like those that it describes."""

import json
import os
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.io
from images import png


@pytest.fixture
def follow(program, repository, tool, tmp_path):
    """Runs the shell blocks under one heading."""
    tool("gnuplot")

    def run(heading):
        section = (repository / "docs/your-data.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
        script = "\n".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
        path = {"PATH": f"{program.parent}:{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}
        subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | path, check=True)

    return run


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_a_sheet_of_sensor_readings(follow, tmp_path):
    random = np.random.default_rng(0)
    times = pd.date_range("2026-03-02", periods=14 * 24, freq="60min").strftime("%Y-%m-%d %H:%M")
    truth = np.outer(1.02 - np.cos(np.arange(len(times)) * np.pi / 12), [40, 25, 60, 15])
    sheet = pd.DataFrame(random.poisson(truth), times, ["north", "east", "south", "west"])
    luck = random.random(truth.shape)
    luck[100:108] = 0
    damaged = sheet.mask(luck < 0.15, -999).mask(luck < 0.1).drop(times[100:108])
    damaged.to_csv(tmp_path / "readings.csv", index_label="timestamp", float_format="%.0f")
    follow("A sheet of sensor readings")
    filled, which = (pd.read_csv(tmp_path / name, index_col=0) for name in ["filled.csv", "which.csv"])
    gaps = luck < 0.15
    assert list(filled.index) == list(times)
    assert np.array_equal(which, gaps)
    assert np.array_equal(filled.to_numpy()[~gaps], sheet.to_numpy()[~gaps])
    assert filled.to_numpy().min() >= 0
    assert rms((filled.to_numpy() - truth)[gaps]) < rms(sheet.to_numpy() - truth) / 2
    assert list(pd.read_csv(tmp_path / "errors.csv", index_col=0).index) == list(sheet.columns)
    assert (tmp_path / "readings.png").read_bytes().startswith(b"\x89PNG")


def test_a_tensor_in_a_mat_file(follow, tmp_path):
    random = np.random.default_rng(0)
    truth = np.einsum("ia,ja,ka->ijk", *[random.random((length, 3)) for length in (8, 30, 20)])
    observed = np.where(random.random(truth.shape) < 0.5, truth, np.nan)
    scipy.io.savemat(tmp_path / "spectra.mat", {"X": observed, "Y": np.ones((8, 3))})
    follow("A tensor in a MAT file")
    for name in ["completed.mat", "tucker.mat"]:
        np.testing.assert_allclose(scipy.io.loadmat(tmp_path / name)["X"], truth, atol=1e-3)
    assert json.loads((tmp_path / "summary.json").read_text())["findings"]["rank"] == 3
    answers = np.loadtxt(tmp_path / "answers.tns")[:, 3]
    np.testing.assert_allclose(answers, [truth[0, 1, 2], truth[4, 19, 9]], atol=1e-5)


def test_an_image(cli, follow, tmp_path):
    rows, columns, channels = np.indices((48, 64, 3))
    photo = np.round(128 + 100 * np.sin(rows / 9 + channels) * np.cos(rows * columns / 500))
    scratches = ((rows + 2 * columns) % 23 < 3) | (rows == 20)
    (tmp_path / "photo.png").write_bytes(png(np.where(scratches, 255, photo), 8))
    (tmp_path / "scratches.png").write_bytes(png(255 * scratches, 8))
    follow("An image")
    cli("complete", "restored.png", "-o", "restored.npy", "-a", "mean")
    restored = np.load(tmp_path / "restored.npy")
    assert np.array_equal(restored[~scratches], photo[~scratches])
    assert rms((restored - photo)[scratches]) < 2
