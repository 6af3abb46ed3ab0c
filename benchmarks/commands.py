"""Whole commands from the shell, each beside the time that it should stay under."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import glassward
from benchmarks.results import Disagreement, Timing, fastest

HOURLY = {
    "preset": "quick",
    "source": {"layout": "tables"},
    "cohort": {"predict_at": "hourly"},
    "outcome": {"builtin": "mortality", "horizon": 24},
}
SECONDS_A_MILLION_HOURS = 20


def run() -> Iterator[Timing]:
    with TemporaryDirectory(prefix="glassward-bench-") as name:
        yield timed("--help", 0.3, name, "--help", repeats=5)
        yield timed("demo", 90, name, "demo")
        folder = Path(name)
        glassward.run(HOURLY, glassward.simulate(1_000, folder / "training"), folder / "run")
        yield from predictions(folder)


def predictions(folder: Path) -> Iterator[Timing]:
    command = ("predict", "run", "--data", "data", "--out", "risks.parquet")
    glassward.simulate(1, folder / "data", seed=1)
    yield timed("predict one stay", 1.5, folder, *command, repeats=5)
    glassward.predict(folder / "run", folder / "data", folder / "python.parquet")
    if (folder / "risks.parquet").read_bytes() != (folder / "python.parquet").read_bytes():
        raise Disagreement("The command and the function give other risks.")

    glassward.simulate(20_000, folder / "data", seed=2)
    timing = timed("predict many stays", SECONDS_A_MILLION_HOURS, folder, *command)
    millions = pd.read_parquet(folder / "risks.parquet")["risk"].count() / 1e6
    target = millions * SECONDS_A_MILLION_HOURS
    yield Timing(f"predict {millions:.2f} million hours", "target", timing.ours_seconds, target)


def timed(work: str, target: float, folder: Path | str, *words: str, repeats: int = 1) -> Timing:
    print(work, flush=True)
    command = [Path(sys.executable).with_name("glassward"), *words]
    call = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
    return Timing(work, "target", fastest(call, repeats)[0], target)
