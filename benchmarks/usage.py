"""The time and memory of a process and all that it started."""

import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread

import psutil

from benchmarks.results import fastest
from glassward.study.memory import megabytes_in_use

_SECONDS = 0.2


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    start_mb: float
    peak_mb: float


def of_call(task: Callable[[], object]) -> Usage:
    """Samples as it goes, since Ray's workers take their CPU times with them when they end."""
    before, start_mb, done = _cpu_seconds(), megabytes_in_use(), Event()
    latest, megabytes = dict(before), [start_mb]

    def sample() -> None:
        finished = False
        while not finished:
            finished = done.wait(_SECONDS)
            latest.update(_cpu_seconds())
            megabytes.append(megabytes_in_use())

    sampler = Thread(target=sample)
    sampler.start()
    try:
        seconds, _ = fastest(task)
    finally:
        done.set()
        sampler.join()
    return Usage(seconds, sum(latest.values()) - sum(before.values()), start_mb, max(megabytes))


def of_command(name: str, *command: str | Path, env: Mapping[str, str] | None = None) -> Usage:
    """Watched from a new, small process, so that what this one has loaded does not count."""
    watcher = [sys.executable, "-m", __name__, *command]
    report = subprocess.run(watcher, env=env, check=True, stdout=subprocess.PIPE).stdout
    used = Usage(**json.loads(report))
    figures = f"{used.seconds:7.1f} s, CPU {used.cpu_seconds:.1f} s, peak {used.peak_mb:,.0f} MB"
    print(f"  {name:10}{figures}", flush=True)
    return used


def _cpu_seconds() -> dict[psutil.Process, float]:
    me, seconds = psutil.Process(), {}
    for process in (me, *me.children(recursive=True)):
        with suppress(psutil.Error):
            times = process.cpu_times()
            seconds[process] = times.user + times.system
    return seconds


def _run_quietly(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


if __name__ == "__main__":
    print(json.dumps(asdict(of_call(partial(_run_quietly, sys.argv[1:])))))
