"""Fixtures for the tests that drive the program or the Python module."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def program():
    """The path of the `lacuna` program."""
    return Path(os.environ.get("LACUNA", REPOSITORY / "build/release/bin/lacuna")).resolve()


@pytest.fixture
def cli(program, tmp_path):
    """Runs the program in tmp_path and checks its exit code, unless `expect` is None."""

    def run(*arguments, expect=0, env=None):
        done = subprocess.run(
            [program, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert expect is None or done.returncode == expect, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def tool():
    """Finds another program on PATH, or skips the test."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture
def ctrl_c():
    """Sends Ctrl-C to this process, which would ignore it if it was started in the background."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, previous)


def folder_named_by(variable):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"{variable} names no folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def data_folder():
    """The real data sets."""
    return folder_named_by("LACUNA_DATA")


@pytest.fixture(scope="session")
def formats_folder():
    """Sample files written by other programs."""
    return folder_named_by("LACUNA_FORMATS")
