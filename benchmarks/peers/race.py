"""Times `lacuna complete` and its peers, and prints a Markdown table. Start it through `run`.

It does not import NumPy, since a child's peak memory is never less than its parent's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from peer_cases import CASES

HERE = Path(__file__).resolve().parent
COLUMNS = (
    "Tool",
    "Solve, s",
    "With files, s",
    "Peak MB",
    "Held-out error",
    "Lacuna's lead",
    "Gain on 2 threads",
)
# A run is repeated up to this often while the total stays under these seconds, and the fastest counts.
MOST_RUNS = 5
REPEAT_UNDER_SECONDS = 8


@dataclass
class Timing:
    seconds: float
    error: float
    megabytes: float
    with_files: float | None = None
    cut_off: bool = False
    two_threads: float | None = None


def execute(command: list[object], threads: int) -> tuple[str, float, float]:
    """Returns the output, the seconds and the peak megabytes."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment["OMP_NUM_THREADS"] = str(threads)
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        started = time.perf_counter()
        process = subprocess.Popen(words, stdout=output, stderr=messages, env=environment)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        messages.seek(0)
        if process.returncode != 0:
            sys.exit(f"{messages.read()}this failed: {' '.join(words)}")
        return output.read(), seconds, usage.ru_maxrss * 1024 / 1e6


def fastest(measure: Callable[[], Timing]) -> Timing:
    timings = [measure()]
    while len(timings) < MOST_RUNS and sum(timing.seconds for timing in timings) < REPEAT_UNDER_SECONDS:
        timings.append(measure())
    return min(timings, key=lambda timing: timing.seconds)


class Race:
    def __init__(self, name: str, options: argparse.Namespace, folder: Path) -> None:
        self.case = CASES[name].scaled(options.scale)
        self.options = options
        self.folder = folder
        self.worker: list[object] = [
            sys.executable,
            "-B",
            HERE / "peer_worker.py",
            name,
            options.scale,
            folder,
        ]
        execute([*self.worker, "make"], options.threads)

    def lacuna(self, algorithm: str, threads: int) -> Timing:
        case, summary = self.case, self.folder / "summary.json"
        settings = {**case.settings, **({"rank": case.rank} if case.rank else {})}
        if case.target:
            # It cannot see the hidden entries, so it stops by its own rule, with a margin.
            settings["tolerance"] = case.target / (100 if algorithm == "em-als" else 3)
        else:
            settings.update(tolerance=0, max_iterations=case.iterations)
        command: list[object] = [self.options.program, "complete", self.folder / f"observed{case.suffix}"]
        command += ["-o", self.folder / f"completed{case.suffix}", "--summary", summary]
        command += ["--algorithm", algorithm, "--threads", threads]
        if algorithm != "auto":
            command += [f"--set={name}={value}" for name, value in settings.items()]
        if not case.dense:
            command += ["--at", self.folder / f"hidden{case.suffix}"]
        _, seconds, megabytes = execute(command, threads)
        error = json.loads(execute([*self.worker, "score"], 1)[0])["error"]
        missed = case.target > 0 and not error < case.target
        return Timing(json.loads(summary.read_text())["solve_seconds"], error, megabytes, seconds, missed)

    def peer(self, name: str) -> Timing:
        case, options = self.case, self.options
        command = [*self.worker, "peer", name, options.limit]
        if name.startswith("reference"):
            command.append(options.reference)
        elif name.startswith("softImpute"):
            command = [Path(sys.executable).with_name("Rscript"), HERE / "softimpute.R", self.folder]
            command += [name.split()[1], *case.shape, case.rank, case.target, options.limit]
        output, _, megabytes = execute(command, options.threads)
        result = json.loads(output.splitlines()[-1])
        with_files = result["seconds"] + result["reading"] if "reading" in result else None
        return Timing(result["seconds"], result["error"], megabytes, with_files, bool(result.get("cut_off")))

    def rows(self) -> Iterator[list[str]]:
        yield [f"**{self.case.heading()}**"] + [""] * (len(COLUMNS) - 1)
        finished = []
        for algorithm in self.case.ours:
            timing = fastest(partial(self.lacuna, algorithm, self.options.threads))
            if self.options.threads == 1:
                timing.two_threads = timing.seconds / fastest(partial(self.lacuna, algorithm, 2)).seconds
            if not timing.cut_off:
                finished.append(timing.seconds)
            yield cells(f"Lacuna `{algorithm}`", timing, "target missed" if timing.cut_off else "")
        for name in self.case.peers:
            if self.options.reference or not name.startswith("reference"):
                timing = fastest(partial(self.peer, name))
                yield cells(name, timing, lead(timing, finished))


def lead(peer: Timing, ours: list[float]) -> str:
    """The peer's time over that of Lacuna's fastest method that reached the target."""
    if not ours:
        return "none" if peer.cut_off else "**lost**"
    ratio = peer.seconds / min(ours)
    if peer.cut_off:
        return f"more than {ratio:.1f}x"
    return f"{ratio:.1f}x" if ratio >= 1 else f"{ratio:.2f}x, **lost**"


def cells(tool: str, timing: Timing, verdict: str) -> list[str]:
    bound = "more than " if timing.cut_off else ""
    return [
        tool,
        f"{bound}{timing.seconds:.3g}",
        "" if timing.with_files is None else f"{bound}{timing.with_files:.3g}",
        f"{timing.megabytes:.0f}",
        f"{timing.error:.2e}",
        verdict,
        "" if timing.two_threads is None else f"{timing.two_threads:.2f}x",
    ]


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    records = [path.stem.rsplit("-", 2) for path in sorted(Path(sys.prefix, "conda-meta").glob("*.json"))]
    shown = {"numpy", "scipy", "tensorly", "libopenblas", "r-base", "r-softimpute"}
    versions = ", ".join(f"{name} {version}" for name, version, _ in records if name in shown)
    return f"{names[0] if names else os.uname().machine}, {os.cpu_count()} cores; {versions}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/peers/run", add_help=False)
    parser.add_argument("cases", nargs="*", metavar="CASE")
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--limit", type=float, default=50)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--reference", type=Path)
    options = parser.parse_intermixed_args()
    for name in options.cases:
        if name not in CASES:
            parser.error(f"unknown case '{name}'. Known: {', '.join(CASES)}")
    for path in (options.program, options.reference):
        if path and not path.is_file():
            parser.error(f"there is no file {path}")
    if not (options.threads > 0 and options.scale > 0):
        parser.error("--threads and --scale must be above 0")
    options.program = options.program.resolve()

    print(f"{machine()}. Threads: {options.threads}.\n")
    print("|", " | ".join(COLUMNS), "|")
    print("|---" + "|---:" * (len(COLUMNS) - 1) + "|", flush=True)
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory(prefix="lacuna-peers-") as folder:
            for row in Race(name, options, Path(folder)).rows():
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
