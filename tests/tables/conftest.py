"""Runs `lacuna complete` on a table given as text."""

from dataclasses import dataclass

import numpy as np
import pytest


@dataclass
class Tables:
    cli: object
    folder: object

    def run(self, text, *options, output="out.csv", name="in.csv", algorithm="mean", expect=0):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.cli(
            "complete", name, "-o", output, "-a", algorithm, "--threads", 1, *options, expect=expect
        )

    def read(self, text, *options):
        """The array that the program reads, with NaN at its gaps."""
        self.run(text, "--filled-mask", "filled.npy", *options, output="out.npy")
        return np.where(np.load(self.folder / "filled.npy"), np.nan, np.load(self.folder / "out.npy"))

    def fill(self, text, *options, output="out.csv", **more):
        self.run(text, *options, output=output, **more)
        return (self.folder / output).read_bytes().decode()

    def notes(self, text, *options):
        return self.run(text, *options).stderr

    def refusal(self, text, *options):
        message = self.run(text, *options, output="refused.csv", expect=2).stderr
        assert "in.csv: " in message
        assert not (self.folder / "refused.csv").exists()
        return message


@pytest.fixture
def tables(cli, tmp_path):
    return Tables(cli, tmp_path)
